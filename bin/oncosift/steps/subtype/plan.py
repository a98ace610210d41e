"""The tasks of a subtype analysis, and what was understood of its inputs."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from oncosift.errors import Faults, InputError
from oncosift.identity import task_key
from oncosift.settings.parameters import SubtypeSettings
from oncosift.steps.spec import task_spec
from oncosift.steps.subtype.assess_job import AssessJob
from oncosift.steps.subtype.jobs import ClassifyJob, ConsensusJob, EmbedJob
from oncosift.steps.subtype.prepare_job import PrepareJob
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.embeddings.registry import requested_embeddings
from oncosift.subtype.split import split_names
from oncosift.subtype.study import Study, read_study

_FEWEST_SAMPLES = 20
_SAMPLES_A_CLUSTER = 4
_FEWEST_EVENTS = 5
_TASK_WORK = 1e12  # multiplications: several times the cost of importing Keras


def plan(settings: SubtypeSettings, paths: Mapping[str, Path]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tasks' keys and specs, and ``Study.summary`` with the embeddings' names; or every fault."""
    faults = Faults()
    with faults.collect():
        embeddings = requested_embeddings(settings)
    with faults.collect():
        study = read_study(settings, paths)
        _check_size(study, settings)
        _check_fold_change(study, settings)
    faults.raise_any()
    embeddings = _possible(embeddings, study, settings)
    names = [embedding.name for embedding in embeddings]
    samples, features = study.discovery.expression.values.shape
    features = min(features, settings.max_features or features)
    tasks = {
        "prepare": task_spec("subtype.prepare", PrepareJob, settings),
        "embeddings": [_tasks(embedding, samples, features, settings) for embedding in embeddings],
        "classify": task_spec("subtype.classify", ClassifyJob, settings, embeddings=names),
        "assess": task_spec("subtype.assess", AssessJob, settings),
    }
    return tasks, study.summary() | {"embeddings": names}


def _check_size(study: Study, settings: SubtypeSettings) -> None:
    samples = len(study.discovery.expression.values)
    k = max(settings.max_k, settings.k or 0)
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


def _tasks(embedding: Embedding, samples: int, features: int, settings: SubtypeSettings) -> dict[str, Any]:
    """An embedding's CONSENSUS task, and its fits shared among as many EMBED tasks as they are worth."""
    members = settings.autoencoder_seeds if embedding.network else 1
    fits = list(product(split_names(settings.heldout_folds), range(members)))
    count = np.clip(round(len(fits) * embedding.work(samples, features, settings) / _TASK_WORK), 1, len(fits))
    key = task_key(embedding.name)
    batches = []
    for number, places in enumerate(np.array_split(np.arange(len(fits)), count), 1):
        batch: dict[str, list[int]] = {}
        for place in places:
            batch.setdefault(fits[place][0], []).append(fits[place][1])
        spec = task_spec("subtype.embed", EmbedJob, settings, embedding=embedding.name, members=batch)
        batches.append({"key": f"{key}-{number}", "splits": list(batch), "spec": spec})
    described = {"method": embedding.describe(members, settings), "saw_survival": embedding.sees_survival}
    spec = task_spec("subtype.consensus", ConsensusJob, settings, embedding=embedding.name, **described)
    return {"key": key, "network": embedding.network, "batches": batches, "spec": spec}
