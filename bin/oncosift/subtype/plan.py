"""What a subtype analysis will do with its inputs, or every fault that they have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oncosift.errors import Faults, InputError
from oncosift.hashing import checksum
from oncosift.inputs.expression.gene_sets import read_gene_sets
from oncosift.settings.layers import STAGED
from oncosift.settings.parameters import SubtypeSettings, declared
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.embeddings.registry import requested_embeddings
from oncosift.subtype.study import Study, read_study

_FEWEST_SAMPLES = 20
_SAMPLES_A_CLUSTER = 4
_FEWEST_EVENTS = 5


@dataclass(frozen=True)
class Plan:
    """The first of ``embeddings`` gives the subtypes, and there are none if those are known.

    ``checksums`` has each file's, by its parameter.
    """

    study: Study
    embeddings: list[Embedding]
    gene_sets: Mapping[str, Sequence[str]] | None
    checksums: dict[str, str]

    def summary(self) -> dict[str, Any]:
        """What ``oncosift check`` prints."""
        return self.study.summary() | {"embeddings": [embedding.name for embedding in self.embeddings]}


def make_plan(settings: SubtypeSettings, paths: Mapping[str, Path]) -> Plan:
    """Read the files that ``paths`` has under their parameters' names."""
    faults = Faults()
    with faults.collect():
        gene_sets = read_gene_sets(paths["gene_sets"]) if "gene_sets" in paths else None
    with faults.collect():
        if settings.subtypes and settings.k:
            raise InputError("--subtypes and --k both set the number of subtypes. Give only one.")
        embeddings = [] if settings.subtypes else requested_embeddings(settings)
    with faults.collect():
        study = read_study(settings, paths)
        _check_size(study, settings)
        _check_layers(study)
        _check_fold_change(study, settings)
    faults.raise_any()
    own = sorted(
        name for name in paths if name in declared("file", SubtypeSettings) or name.startswith(STAGED)
    )
    checksums = {name: checksum(paths[name]) for name in own}
    return Plan(study, _possible(embeddings, study, settings), gene_sets, checksums)


def _check_size(study: Study, settings: SubtypeSettings) -> None:
    samples = len(study.discovery.expression.values)
    k = max(settings.max_k, settings.k or 0) if study.known is None else study.known.nunique()
    needed = max(_FEWEST_SAMPLES, _SAMPLES_A_CLUSTER * k)
    if samples < needed:
        chosen = [f"--{name}" for name in ("subset", "validation") if getattr(settings, name)]
        remedy = (
            f"Change {' or '.join(chosen)}." if chosen else "To call a few samples, use oncosift predict."
        )
        raise InputError(
            f"--expression: the discovery set has {samples} samples, and looking for up to {k} subtypes "
            f"takes at least {needed}. {remedy}"
        )


def _check_layers(study: Study) -> None:
    discovery = study.discovery.expression.values.index
    Faults(
        f"--layers {name}: it has {count} of the discovery samples, and a layer needs {_FEWEST_SAMPLES}. "
        "Check its sample ids, or leave it out."
        for name, layer in study.layers.items()
        if (count := int(discovery.isin(layer.values.index).sum())) < _FEWEST_SAMPLES
    ).raise_any()


def _check_fold_change(study: Study, settings: SubtypeSettings) -> None:
    default = SubtypeSettings.model_fields["fold_change"].default
    if study.cohort.expression.scale == "log" and settings.fold_change != default:
        raise InputError(
            "--fold_change needs the base of the logarithms, which a matrix does not show. "
            "Give --scale log2, log10 or ln."
        )


def _possible(embeddings: list[Embedding], study: Study, settings: SubtypeSettings) -> list[Embedding]:
    """With too few events, an embedding that needs them is a fault, unless it was only a default."""
    events = int(study.discovery.clinical.outcome["event"].sum())
    if events >= _FEWEST_EVENTS:
        return embeddings
    for embedding in embeddings if settings.compare else embeddings[:1]:
        if embedding.sees_survival:
            raise InputError(
                f"The {embedding.name} embedding needs {_FEWEST_EVENTS} events, and the discovery set "
                f"has {events}. Choose another with --embedding or --compare."
            )
    return [embedding for embedding in embeddings if not embedding.sees_survival]
