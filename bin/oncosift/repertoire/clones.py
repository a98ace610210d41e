"""One patient's samples: clones, equal depth, and the sequences drawn for training."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from oncosift.hashing import derive_seed
from oncosift.inputs.receptors.table import empty_table, pool
from oncosift.repertoire.columns import filled_columns
from oncosift.repertoire.coverage import measure
from oncosift.repertoire.depth import clonal_entropy, downsample, has_counts
from oncosift.repertoire.design import NEGATIVE, OTHER, POSITIVE, Design
from oncosift.repertoire.families import clonal_families, clone_basis
from oncosift.repertoire.records import AnnotatedFile, Patient
from oncosift.settings.repertoire import Clones, ClonesStage


@dataclass(frozen=True)
class Sample:
    """One tissue's pooled receptor table, and the summaries of the files that it came from."""

    tissue: str
    table: pd.DataFrame
    format: str = "AIRR"
    count_unit: str = "reads"
    batch: str | None = None
    excluded: str | None = None
    files: list[dict[str, Any]] = field(default_factory=list)


def pool_files(files: Iterable[tuple[str, str | None, AnnotatedFile]]) -> list[Sample]:
    """One sample for each tissue among a patient's files, which are given as (tissue, batch, file)."""
    lanes: dict[str, list[tuple[str | None, AnnotatedFile]]] = {}
    for tissue, batch, file in files:
        lanes.setdefault(tissue, []).append((batch, file))
    return [_pooled(tissue, *zip(*own, strict=True)) for tissue, own in lanes.items()]


def _pooled(tissue: str, batches: Sequence[str | None], files: Sequence[AnnotatedFile]) -> Sample:
    usable = [file for file in files if not (file.summary["faults"] or file.summary.get("excluded"))]
    summaries = [file.summary for file in usable or files]
    return Sample(
        tissue=tissue,
        table=pool([file.receptors for file in usable]) if usable else empty_table(),
        format=_joined(summary.get("format") for summary in summaries),
        count_unit=_joined(summary.get("count_unit") for summary in summaries),
        batch=_joined(batches) or None,
        excluded=None if usable else _joined(summary.get("excluded") for summary in summaries),
        files=[file.summary for file in files],
    )


def _joined(values: Iterable[str | None]) -> str:
    return " + ".join(sorted({value for value in values if value}))


def build_patient(patient: str, samples: Sequence[Sample], design: Design, settings: ClonesStage) -> Patient:
    """Cluster a patient's samples together, equalise their depth and draw the training sequences."""
    samples = sorted(samples, key=lambda sample: sample.tissue)
    rows = pd.concat([sample.table for sample in samples], ignore_index=True)
    origin = np.repeat(np.arange(len(samples)), [len(sample.table) for sample in samples])
    sample_labels = [design.label(sample.tissue) for sample in samples]
    labels = np.array(sample_labels, np.int8)[origin]
    counts = rows["duplicate_count"].to_numpy()
    offered = [filled_columns(sample.table) for sample in samples if len(sample.table)]
    columns = frozenset.intersection(*offered) if offered else frozenset()
    clones = clonal_families(rows, settings.clone_mismatches, columns)

    described = [
        _describe(sample, sample_labels[index], clones[origin == index], settings.min_clones)
        | {"clone_basis": clone_basis(columns)}
        for index, sample in enumerate(samples)
    ]
    usable = [index for index, sample in enumerate(described) if sample["excluded"] is None]
    compared = [index for index in usable if sample_labels[index] != OTHER]
    equalised = counts.copy()
    if settings.equalise_depth and compared:
        if not all(described[index]["has_counts"] for index in compared):
            equalised[:] = 1  # All that the samples have in common is their distinct sequences.
        depth = design.target_depth(equalised[origin == index].sum() for index in compared)
        for index in usable:
            equalised[origin == index] = downsample(equalised[origin == index], depth, settings.seed)

    # A deeper sample has more of the intermediates that link a clone, so what was drawn is linked afresh.
    drawn = np.isin(origin, usable) & (equalised > 0)
    fair = clones.copy()
    if not drawn.all():
        fair[drawn] = clonal_families(rows[drawn], settings.clone_mismatches, columns)
    for index in usable:
        own = drawn & (origin == index)
        described[index]["equalised_reads"] = equalised[own].sum()
        described[index]["clonal_entropy"] = clonal_entropy(fair[own], equalised[own])

    training = np.full(len(rows), -1)
    if not design.lacking([sample_labels[index] for index in compared]):
        own = drawn & (labels != OTHER)
        rng = np.random.default_rng(derive_seed(settings.seed, "training rows", patient))
        training[own], smallest = _draw_training(fair[own], labels[own], equalised[own], settings, rng)
        for index in compared:
            described[index]["smallest_clone"] = smallest

    rank = np.argsort(np.argsort(-np.bincount(clones, counts), kind="stable"))
    sequences = rows.assign(
        tissue=pd.array([sample.tissue for sample in samples], "string[pyarrow]").take(origin),
        label=labels,
        clone=rank[clones] + 1,
        equalised_count=equalised,
        training_clone=training,
    )
    return Patient(
        patient,
        sequences[np.isin(origin, usable)].reset_index(drop=True),
        pd.DataFrame([{"patient": patient, **sample} for sample in described]),
        [
            {"patient": patient, "tissue": sample.tissue, **file}
            for sample in samples
            for file in sample.files
        ],
    )


def _describe(sample: Sample, label: int, clones: np.ndarray, min_clones: int) -> dict[str, Any]:
    counts = sample.table["duplicate_count"].to_numpy()
    sizes = np.bincount(clones, counts)
    found = np.count_nonzero(sizes)
    coverage, uncovered = measure(sample.table)
    too_few = f"too few clones to judge: {found}, and --min_clones is {min_clones}"
    return {
        "tissue": sample.tissue,
        "label": label,
        "format": sample.format,
        "count_unit": sample.count_unit,
        "has_counts": has_counts(counts, sample.count_unit),
        "batch": sample.batch,
        "reads": counts.sum(),
        "sequences": len(counts),
        "clones": found,
        "top_clone_fraction": sizes.max() / sizes.sum() if found else np.nan,
        "equalised_reads": 0,
        "clonal_entropy": np.nan,
        "smallest_clone": np.nan,
        "excluded": sample.excluded or (too_few if found < min_clones else None),
        "columns": " ".join(sorted(filled_columns(sample.table) - uncovered)),
        **coverage,
    }


def _draw_training(
    clones: np.ndarray, labels: np.ndarray, counts: np.ndarray, settings: Clones, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """Each drawn row's clone, with -1 for the rest, and the smallest clone size that was allowed."""
    reads = np.array([np.bincount(clones, counts * (labels == label)) for label in (NEGATIVE, POSITIVE)])
    size = reads.sum(axis=0)
    largest_first = np.argsort(-size)
    kept = reads[:, largest_first].cumsum(axis=1) >= settings.reads_kept * reads.sum(axis=1, keepdims=True)
    smallest = settings.smallest_clone
    if settings.reads_kept:
        smallest = min(smallest, int(size[largest_first[kept.all(axis=0).argmax()]]))

    specific = reads[labels, clones] / size[clones] >= settings.clone_purity
    eligible = np.flatnonzero(specific & (size[clones] >= smallest))
    # The earliest of exponential clocks that run at each row's count are a draw in proportion to reads.
    clocks = rng.exponential(size=len(eligible)) / counts[eligible]
    ordered = eligible[np.lexsort((clocks, clones[eligible]))]
    place = np.arange(len(ordered)) - np.searchsorted(clones[ordered], clones[ordered])
    chosen = ordered[place < settings.clone_sequences]
    training = np.full(len(clones), -1)
    training[chosen] = clones[chosen]
    return training, smallest
