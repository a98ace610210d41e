"""Where a fold is fitted: every model without one patient, who is then scored."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from oncosift.hashing import derive_seed
from oncosift.repertoire.coverage import Span
from oncosift.repertoire.isotypes import isotype_shares
from oncosift.repertoire.models.base import DRIVERS, Context
from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.records import FinalFit, Fold, Patient, RepertoireCohort, Tuned, score_column
from oncosift.repertoire.scoring import ModelSet, score_sample
from oncosift.repertoire.training import TrainingData, mark_training
from oncosift.settings.repertoire import FoldStage


def fit_fold(held_out: str | None, training: TrainingData, tuned: Tuned, settings: FoldStage) -> ModelSet:
    """Fit on everyone but ``held_out``, with the choices, starts and stacks of that patient's group."""
    if held_out is not None and held_out not in tuned.group:
        raise ValueError(f"{held_out} is outside the group, so the tuning has seen them")
    data = training.without([] if held_out is None else [held_out])
    fresh = tuple(patient for patient in data.patients if patient in tuned.group)
    starts, models = ModelSet.from_saved(tuned.models), {}
    for name, choice in starts.choices.items():
        context = Context(settings, derive_seed(settings.seed, "fold", held_out, name), fresh)
        start = starts.models.get(name)
        models[name] = start if start and not fresh else MODELS[name].fit(data, choice, context, start)
    return ModelSet(models, starts.stacks, starts.choices)


def hold_out(
    patient: Patient, cohort: RepertoireCohort, training: TrainingData, tuned: Tuned, settings: FoldStage
) -> Fold:
    """Fit without the patient, and score each of their usable samples."""
    fitted = fit_fold(patient.patient, training, tuned, settings)
    samples = cohort.scored[cohort.scored["patient"] == patient.patient]
    usable = patient.sequences[patient.sequences["tissue"].isin(list(samples["tissue"]))]
    sequences = mark_training(
        Span(**cohort.span).apply_to_patient(usable.reset_index(drop=True), samples.to_dict("records")),
        cohort.dropped["key"].to_numpy()[(cohort.dropped["patient"] == patient.patient).to_numpy(bool)],
        cohort.columns,
        bool(samples["training_clones"].any()),
        cohort.design,
        settings,
    )
    columns = {name: np.zeros(len(sequences)) for name in cohort.sequence_models}
    tissues = []
    for sample in samples.itertuples():
        own = (sequences["tissue"] == sample.tissue).to_numpy(bool)
        whole, each = score_sample(fitted, sequences[own], sample.clonal_entropy, cohort.columns, settings)
        tissues += [(sample.tissue, sample.label, name, whole[name]) for name in cohort.models]
        for name, scores in each.items():
            columns[name][own] = scores
    return Fold(
        patient.patient,
        sequences.assign(**{score_column(name): scores for name, scores in columns.items()}),
        pd.DataFrame(tissues, columns=["tissue", "label", "model", "score"]),
        _coefficients(fitted),
    )


def fit_final(
    cohort: RepertoireCohort, training: TrainingData, tuned: Tuned, settings: FoldStage
) -> FinalFit:
    """Fit on everyone, for the model that is saved."""
    fitted = fit_fold(None, training, tuned, settings)
    return FinalFit(
        primary=fitted.only(cohort.primary).saved(),
        coefficients=_coefficients(fitted),
        drivers=pd.DataFrame(_drivers(fitted), columns=["model", "feature", "value", "measure"]),
        choices=fitted.choices,
        isotypes=isotype_shares(training.rows),
        patients=len(training.patients),
        depth=int(training.samples["depth"].median()),
    )


def _coefficients(fitted: ModelSet) -> pd.DataFrame:
    rows = [(name, *term) for name, stack in fitted.stacks.items() for term in stack.coefficients.items()]
    return pd.DataFrame(rows, columns=["ensemble", "model", "coefficient"])


def _drivers(fitted: ModelSet) -> Iterator[tuple[str, str, float, str]]:
    for name, model in fitted.models.items():
        strongest = sorted(model.drivers().items(), key=lambda item: -abs(item[1]))[:DRIVERS]
        yield from (
            (name, str(feature), float(value), model.measure) for feature, value in strongest if value
        )
