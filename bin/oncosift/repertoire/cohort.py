"""All patients together: who can be trained on, with which columns, rows and models."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from oncosift.errors import Faults, examples
from oncosift.hashing import derive_seed
from oncosift.repertoire.columns import MUTATIONS, Offer, model_inputs
from oncosift.repertoire.coverage import Span, common_span
from oncosift.repertoire.design import OTHER, Design
from oncosift.repertoire.records import Patient, RepertoireCohort
from oncosift.repertoire.scoring import describe_sample
from oncosift.repertoire.selection import ModelSelection, select_models
from oncosift.repertoire.sharing import Junctions, Sharing, compare_samples
from oncosift.repertoire.training import TrainingData, mark_training
from oncosift.settings.repertoire import CohortStage

_READS_DRAWN = 300
_FEWEST_TRAINING_CLONES = 3
_MOST_WARNINGS = 20


def build_cohort(
    patients: Callable[[], Iterable[Patient]], design: Design, locus: str, settings: CohortStage
) -> tuple[RepertoireCohort, TrainingData]:
    """Compare the patients and gather the training data, or raise every fault.

    ``patients`` is called twice and yields them in a fixed order, so only one is in memory at a time.
    """
    samples, files, junctions, genes = _survey(patients())
    Faults(fault for file in files for fault in file.get("faults", ())).raise_any()
    usable = samples["excluded"].isna()
    eligible = design.eligible(samples[usable])
    _require_patients(samples, eligible, design, settings)
    sharing = compare_samples(junctions, settings, locus)
    samples = samples.join(sharing.fractions.set_axis(samples.index[usable]))
    compared = samples[usable & samples["patient"].isin(eligible) & (samples["label"] != OTHER)]
    span, incomparable = common_span(compared, genes, locus)
    selection = select_models(
        settings, design, [_offer(sample) for sample in compared.to_dict("records")], incomparable
    )
    if not set(MUTATIONS) & set(selection.columns):
        span = Span(genes=span.genes)

    records, parts = [], []
    for patient in patients():
        own = samples[samples["patient"] == patient.patient].to_dict("records")
        part = _settle(patient, own, sharing, selection, span, design, settings)
        records += own
        parts += [part] if part else []
    samples = (
        pd.DataFrame(records).drop(columns="columns").sort_values(["patient", "tissue"], ignore_index=True)
    )
    samples["dominated"] = (samples["top_clone_fraction"] >= settings.dominant_clone) & samples[
        "excluded"
    ].isna()
    parts.sort(key=lambda part: part.patients)
    _require_patients(samples, [part.patients[0] for part in parts], design, settings)

    cohort = RepertoireCohort(
        positive=design.positive,
        negative=design.negative,
        samples=samples,
        overlap=sharing.overlap,
        dropped=pd.DataFrame(
            {
                "patient": np.repeat(list(sharing.dropped), [len(keys) for keys in sharing.dropped.values()]),
                "key": np.concatenate(list(sharing.dropped.values())),
            }
        ),
        warnings=[*_warnings(samples, sharing), *selection.notes],
        models=selection.models,
        skipped=selection.skipped,
        primary=selection.primary,
        ensembles=selection.ensembles,
        columns=selection.columns,
        files=sorted(files, key=lambda file: (file["patient"], file["tissue"], file["name"])),
        checksums=dict(sorted(item for file in files for item in file["checksums"].items())),
        span=asdict(span),
    )
    tables = zip(*(vars(part).values() for part in parts), strict=True)
    return cohort, TrainingData(*(pd.concat(table, ignore_index=True) for table in tables))


def _survey(
    patients: Iterable[Patient],
) -> tuple[pd.DataFrame, list[dict[str, Any]], list[Junctions], list[str]]:
    samples, files, junctions, genes = [], [], [], set()
    for patient in patients:
        samples += patient.samples.to_dict("records")
        files += patient.files
        genes.update(patient.sequences["v_gene"].dropna().unique())
        slim = patient.sequences[["tissue", "junction", "junction_aa", "duplicate_count"]]
        junctions += [Junctions.of(patient.patient, *sample) for sample in slim.groupby("tissue", sort=False)]
    return pd.DataFrame(samples), files, junctions, sorted(genes)


def _offer(sample: Mapping[str, Any]) -> Offer:
    columns = frozenset(sample["columns"].split())
    return Offer(sample["patient"], sample["tissue"], sample["format"], sample["count_unit"], columns)


def _settle(
    patient: Patient,
    samples: list[dict[str, Any]],
    sharing: Sharing,
    selection: ModelSelection,
    span: Span,
    design: Design,
    settings: CohortStage,
) -> TrainingData | None:
    """Complete the records of a patient's samples, and return the patient's training data if any."""
    dropped = sharing.dropped.get(patient.patient, np.empty(0, np.uint64))
    slim = patient.sequences.drop(columns=["sequence_id", "sequence", "light_sequence"])
    slim = span.apply_to_patient(slim, samples)
    marked = mark_training(slim, dropped, selection.columns, True, design, settings)
    kept = {}
    for sample in samples:
        own = (marked["tissue"] == sample["tissue"]).to_numpy(bool)
        kept[sample["label"]] = rows = marked[own & ~marked["shared"]]
        sample["shared_dropped"] = own.sum() - len(rows)
        sample["training_clones"] = slim["training_clone"][own & marked["training"]].nunique()
        sample["training_sequences"] = rows["training"].sum()
        if pd.isna(sample["excluded"]):
            sample["excluded"] = _unfit(
                sample, rows["clone"].nunique(), selection.columns, settings.min_clones
            )
        if sample["excluded"] is None and span.for_sample(sample) is None:
            sample["excluded"] = span.mismatch(sample)

    compared = [sample for sample in samples if sample["label"] != OTHER and sample["excluded"] is None]
    reason = _why_not_trained(compared, design)
    for sample in samples:
        own_reason = "neither of the two tissues compared" if sample["label"] == OTHER else reason
        sample["not_trained"] = None if sample["excluded"] else own_reason
        if own_reason:
            sample["training_clones"] = sample["training_sequences"] = 0
    if reason:
        return None

    reads, profiles = [], []
    rng = np.random.default_rng(derive_seed(settings.seed, "reads", patient.patient))
    for sample in compared:
        rows, tags = kept[sample["label"]], {"patient": patient.patient, "label": sample["label"]}
        counts = rows["duplicate_count"].to_numpy()
        drawn = rng.choice(len(rows), _READS_DRAWN, p=counts / counts.sum())
        reads.append(model_inputs(rows, selection.columns).iloc[drawn].assign(**tags))
        described = describe_sample(
            rows, sample["clonal_entropy"], selection.columns, selection.models, settings
        )
        profiles.append(described | tags | {"depth": rows["equalised_count"].sum()})
    rows = marked.loc[marked["training"], ["label", "weight", *selection.columns]]
    return TrainingData(rows.assign(patient=patient.patient), pd.concat(reads), pd.DataFrame(profiles))


def _unfit(sample: Mapping[str, Any], clones: int, columns: Sequence[str], min_clones: int) -> str | None:
    if lacking := [name for name in columns if name not in sample["columns"].split()]:
        return f"it lacks {examples(lacking)}, which the models read"
    if clones < min_clones:
        return f"only {clones} clones are left without the junctions that other patients also have"
    return None


def _why_not_trained(compared: Sequence[Mapping[str, Any]], design: Design) -> str | None:
    if lacking := design.lacking([sample["label"] for sample in compared]):
        return f"the patient has no usable {lacking[0]} sample"
    for sample in compared:
        if sample["training_clones"] < _FEWEST_TRAINING_CLONES:
            return (
                f"the patient has {sample['training_clones']} clones of {sample['smallest_clone']:.0f} or "
                f"more {sample['count_unit']} that are specific to {sample['tissue']}"
            )
    return None


def _require_patients(
    samples: pd.DataFrame, eligible: Sequence[str], design: Design, settings: CohortStage
) -> None:
    reasons = samples.reindex(columns=["excluded", "not_trained"]).astype("string")
    listed = samples.assign(reason=reasons["excluded"].fillna(reasons["not_trained"])).dropna(subset="reason")
    lines = [f"\n  {row.patient} {row.tissue}: {row.reason}" for row in listed.itertuples()]
    remedy = "" if settings.reads_kept else "If clones are small, add --reads_kept 0.8. "
    remedy += "These samples cannot be trained on:" + "".join(lines[:_MOST_WARNINGS])
    design.require_enough(eligible, "the usable part of the study", remedy)


def _warnings(samples: pd.DataFrame, sharing: Sharing) -> Iterator[str]:
    yield from sharing.warnings[:_MOST_WARNINGS]
    if len(sharing.warnings) > _MOST_WARNINGS:
        yield f"{len(sharing.warnings) - _MOST_WARNINGS} more pairs of samples overlap suspiciously."
    unchecked = samples[samples["excluded"].isna() & samples["shared_aa_fraction"].isna()]
    if len(unchecked):
        names = examples(unchecked["patient"] + " " + unchecked["tissue"])
        yield f"Without junctions, {names} could not be checked for swaps or contamination."
    for sample in samples[samples["dominated"]].itertuples():
        yield (
            f"One dominant clone holds {sample.top_clone_fraction:.0%} of the {sample.count_unit} of "
            f"{sample.patient} {sample.tissue}, so its mean score is mostly that clone's."
        )
