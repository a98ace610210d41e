"""Fit every model without one patient, and score that patient."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from oncosift.identity import derive_seed
from oncosift.repertoire.columns import model_inputs
from oncosift.repertoire.coverage import Span
from oncosift.repertoire.fitted import Fitted
from oncosift.repertoire.isotypes import isotype_shares
from oncosift.repertoire.jobs import FoldJob
from oncosift.repertoire.models.base import DRIVERS, Context, probability
from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.results import Cohort, Fold, Patient, score_column
from oncosift.repertoire.training import Training, mark_training, profile


def fit_fold(cohort: Cohort, training: Training, tuned: Fitted, job: FoldJob) -> Fitted:
    """Fit on everyone but ``job.patient``, with the choices, starts and stacks of the patient's group."""
    group = tuned.facts["group"]
    if job.patient is not None and job.patient not in group:
        raise ValueError(f"{job.patient} is outside the group, so the tuning has seen them")
    data = training.without([] if job.patient is None else [job.patient])
    fresh = tuple(patient for patient in data.patients if patient in group)
    models = {}
    for name, choice in tuned.choices.items():
        context = Context(job, derive_seed(job.seed, "fold", job.patient, name), fresh)
        start = tuned.models.get(name)
        models[name] = start if start and not fresh else MODELS[name].fit(data, choice, context, start)
    facts = {
        "primary": cohort.primary,
        "positive": cohort.positive,
        "negative": cohort.negative,
        "columns": cohort.columns,
        "span": cohort.span,
        "isotypes": isotype_shares(data.rows),
        "patients": len(data.patients),
        "depth": int(data.samples["depth"].median()) if job.equalise_depth else None,
        **job.model_dump(include={"clone_mismatches", "min_clones", "snippet_junctions", "seed"}),
    }
    return Fitted(models, tuned.stacks, tuned.choices, facts)


def score_fold(cohort: Cohort, fitted: Fitted, patient: Patient | None, job: FoldJob) -> Fold:
    """Score every usable sample of the patient who was held out, if there is one."""
    sequences, tissues = (pd.DataFrame(), []) if patient is None else _score(cohort, fitted, patient, job)
    coefficients = [
        (name, *term) for name, stack in fitted.stacks.items() for term in stack.coefficients.items()
    ]
    return Fold(
        job.patient,
        sequences,
        pd.DataFrame(tissues, columns=["tissue", "label", "model", "score"]),
        pd.DataFrame(coefficients, columns=["ensemble", "model", "coefficient"]),
        pd.DataFrame(_drivers(fitted), columns=["model", "feature", "value", "measure"]),
        fitted.choices,
    )


def _score(
    cohort: Cohort, fitted: Fitted, patient: Patient, job: FoldJob
) -> tuple[pd.DataFrame, list[tuple[str, int, str, float]]]:
    samples = cohort.samples[
        (cohort.samples["patient"] == patient.patient) & cohort.samples["excluded"].isna()
    ]
    usable = patient.sequences[patient.sequences["tissue"].isin(list(samples["tissue"]))]
    sequences = mark_training(
        Span(**cohort.span).apply_to_patient(usable.reset_index(drop=True), samples.to_dict("records")),
        cohort.dropped["key"].to_numpy()[(cohort.dropped["patient"] == patient.patient).to_numpy(bool)],
        cohort.columns,
        bool(samples["training_clones"].any()),
        job.balance_tissues,
    )
    columns = {name: np.zeros(len(sequences)) for name, level in cohort.models.items() if level == "sequence"}
    tissues = []
    for sample in samples.itertuples():
        own = (sequences["tissue"] == sample.tissue).to_numpy(bool)
        rows = sequences[own]
        scores = fitted.score_sequences(model_inputs(rows, cohort.columns))
        for name, log_odds in scores.items():
            columns[name][own] = probability(log_odds)
        described = profile(
            rows[~rows["shared"]], sample.clonal_entropy, cohort.models, job.snippet_junctions
        )
        counts = (rows["duplicate_count"] * ~rows["shared"]).to_numpy()
        tissues += [
            (sample.tissue, sample.label, *item)
            for item in fitted.score_tissue(described, scores, counts).items()
        ]
    return sequences.assign(**{score_column(name): scores for name, scores in columns.items()}), tissues


def _drivers(fitted: Fitted) -> Iterator[tuple[str, str, float, str]]:
    for name, model in fitted.models.items():
        strongest = sorted(model.drivers().items(), key=lambda item: -abs(item[1]))[:DRIVERS]
        yield from (
            (name, str(feature), float(value), model.measure) for feature, value in strongest if value
        )
