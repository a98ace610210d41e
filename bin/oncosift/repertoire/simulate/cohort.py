"""Paired tumour and normal repertoires, built from the germline, with a planted difference."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oncosift.errors import InputError
from oncosift.hashing import derive_seed
from oncosift.inputs.receptors.table import COLUMNS, DTYPES, to_airr
from oncosift.repertoire.simulate.antibodies import CODONS, Antibodies, gene_names, rearrange
from oncosift.repertoire.simulate.reads import write_read_pairs
from oncosift.tsv import write_tsv

TISSUES = ("normal", "tumor")
_ISOTYPES = ("IGHM", "IGHA1", "IGHG1")
_IN_BOTH = 0.1  # The share of clones that reach the other tissue too.
_SIZE_SPREAD = 1.5  # Of a clone's log frequency.


@dataclass(frozen=True)
class Simulation:
    """What to simulate, beyond the number of patients and the size of the effect."""

    clones: int = 300
    """Clones in each tissue. About four give three training sequences."""
    reads_per_clone: float = 20
    """The mean, in the normal sample."""
    depth_ratio: float = 1
    """The tumour sample's depth over the normal sample's."""
    noise: float = 1
    """The scale of the differences between patients, and between samples, that are not the tissue's."""
    size_mutations: float = 0
    """How much a clone's log mutation rate rises with each standard deviation of its log size."""
    motif: str = ""
    """Up to six amino acids, written over the start of the CDR3 in some tumour clones."""
    motif_share: float = 0.4


def simulate_repertoire(
    outdir: Path,
    patients: int = 12,
    effect: float = 1,
    seed: int = 1,
    reads: bool = False,
    read_patients: int | None = None,
    **design: Any,
) -> None:
    """Write ``samplesheet.csv``, an AIRR table a sample and ``truth.json``, for a ``Simulation``'s fields.

    With ``reads``, the first ``read_patients`` (or all) have paired FASTQ files in place of tables.
    """
    (outdir / "samples").mkdir(parents=True, exist_ok=True)
    with_reads = (patients if read_patients is None else read_patients) if reads else 0
    sheet = []
    for index, (patient, tissue, table) in enumerate(simulate_samples(patients, effect, seed, **design)):
        stem = f"samples/{patient}_{tissue}"
        if index // len(TISSUES) < with_reads:
            files = [f"{stem}_R1.fastq.gz", f"{stem}_R2.fastq.gz"]
            rng = np.random.default_rng(derive_seed(seed, "reads", patient, tissue))
            sequences, counts = list(table["sequence"]), list(table["duplicate_count"])
            write_read_pairs(sequences, counts, outdir / files[0], outdir / files[1], rng)
        else:
            files = [f"{stem}.tsv.gz"]
            write_tsv(to_airr(table), outdir / files[0], missing="")
        sheet.append(
            dict(zip(("patient", "tissue", "file", "file2"), (patient, tissue, *files), strict=False))
        )
    pd.DataFrame(sheet).to_csv(outdir / "samplesheet.csv", index=False, lineterminator="\n")
    planted = _tissue_effect(seed).scaled(effect)
    truth = {
        "patients": patients,
        "effect": effect,
        "seed": seed,
        **asdict(Simulation(**design)),
        "tumor_log_mutation_rate": planted.mutation_rate,
        "tumor_log_inserted_bases": planted.insertions,
        "tumor_log_isotype_use": dict(zip(_ISOTYPES, planted.isotypes.tolist(), strict=True)),
        "tumor_log_v_use": dict(zip(gene_names("V"), planted.v.tolist(), strict=True)),
    }
    (outdir / "truth.json").write_text(json.dumps(truth, indent=1), encoding="utf-8")


def simulate_samples(
    patients: int, effect: float, seed: int, **design: Any
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield patient, tissue and receptor table, whose ``clone_id`` is the truth.

    The effect gives tumour clones fewer mutations, longer junctions, more IgG and other V genes.
    """
    plan = Simulation(**design)
    if len(plan.motif) > 6 or not set(plan.motif) <= set(CODONS):
        raise InputError(f'The motif "{plan.motif}" must be at most six amino acids, in capitals.')
    population = _Traits.random(np.random.default_rng(derive_seed(seed, "population")), 4, rates=0)
    planted = _tissue_effect(seed).scaled(effect)
    for number in range(1, patients + 1):
        patient = f"P{number:02}"
        rng = np.random.default_rng(derive_seed(seed, "patient", number))
        person = population + _Traits.random(rng, plan.noise)
        traits = [person + _Traits.random(rng, plan.noise / 2) + planted.scaled(tumor) for tumor in (0, 1)]
        for tissue, table in zip(TISSUES, _patient(traits, plan, rng), strict=True):
            yield patient, tissue, table


@dataclass(frozen=True)
class _Traits:
    """A repertoire's tendencies, on log scales, so that they add."""

    v: np.ndarray
    j: np.ndarray
    isotypes: np.ndarray
    mutation_rate: float
    insertions: float

    @classmethod
    def random(cls, rng: np.random.Generator, scale: float, rates: float = 1) -> "_Traits":
        v, j, isotypes = (
            rng.normal(0, scale / 4, len(names)) for names in (gene_names("V"), gene_names("J"), _ISOTYPES)
        )
        return cls(v, j, isotypes * rates, *(rng.normal(0, [0.15, 0.08]) * scale * rates))

    def __add__(self, other: "_Traits") -> "_Traits":
        return _Traits(*(value + vars(other)[name] for name, value in vars(self).items()))

    def scaled(self, factor: float) -> "_Traits":
        return _Traits(*(value * factor for value in vars(self).values()))


def _tissue_effect(seed: int) -> _Traits:
    v = np.random.default_rng(derive_seed(seed, "effect")).normal(0, 0.5, len(gene_names("V")))
    return _Traits(v, np.zeros(len(gene_names("J"))), np.array([-0.3, 0, 0.3]), -0.45, 0.2)


def _patient(traits: list[_Traits], plan: Simulation, rng: np.random.Generator) -> list[pd.DataFrame]:
    home = np.repeat([0, 1], plan.clones)

    def draw(name: str) -> np.ndarray:
        odds = (np.exp(getattr(own, name)) for own in traits)
        return np.concatenate([rng.choice(len(use), plan.clones, p=use / use.sum()) for use in odds])

    size = rng.normal(size=len(home))
    founders = rearrange(draw("v"), draw("j"), 7 * np.exp([own.insertions for own in traits])[home], rng)
    log_rate = np.array([own.mutation_rate for own in traits])[home] + plan.size_mutations * size
    founders = founders.mutated(rng.gamma(3, 5 * np.exp(log_rate)), 1, rng)
    founders = founders.with_motif(plan.motif, (home == 1) & (rng.random(len(home)) < plan.motif_share))

    clone = np.repeat(np.arange(len(home)), 1 + rng.poisson(2 * np.exp(size / 2)))
    variants = founders.take(clone).mutated(2, 0.3, rng)
    share = rng.exponential(size=len(clone)) ** 2
    share *= (np.exp(_SIZE_SPREAD * size) / np.bincount(clone, share))[clone]
    isotypes = np.array(_ISOTYPES)[draw("isotypes")]
    abroad = (rng.random(len(home)) < _IN_BOTH) * rng.random(len(home))
    tables = []
    for tissue, ratio in enumerate((1, plan.depth_ratio)):
        frequency = share * np.where(home == tissue, 1, abroad)[clone]
        depth = plan.clones * plan.reads_per_clone * ratio * rng.lognormal(0, 0.2 * plan.noise)
        counts = rng.multinomial(round(depth), frequency / frequency.sum())
        seen = np.flatnonzero(counts)
        tables.append(_table(variants.take(seen), clone[seen], isotypes[clone[seen]], counts[seen]))
    return tables


def _table(
    antibodies: Antibodies, clones: np.ndarray, isotypes: np.ndarray, counts: np.ndarray
) -> pd.DataFrame:
    columns = antibodies.columns() | {"isotype": isotypes, "clone_id": clones.astype(str)}
    index, _ = pd.factorize(columns["sequence"])
    first = np.unique(index, return_index=True)[1]
    columns = {name: values[first] for name, values in columns.items()}
    columns |= {
        "duplicate_count": np.bincount(index, counts),
        "sequence_id": np.char.add("s", first.astype(str)),
    }
    missing = np.full(len(first), None)
    return pd.DataFrame(
        {name: pd.Series(columns.get(name, missing)).astype(DTYPES[name]) for name in COLUMNS}
    )
