"""Everything that a group's folds share, learnt from the patients outside the group."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from oncosift.hashing import derive_seed
from oncosift.repertoire.design import Design
from oncosift.repertoire.models.base import Choice, Context, ScoringModel
from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.records import RepertoireCohort, Tuned
from oncosift.repertoire.scoring import ModelSet, mean_log_odds
from oncosift.repertoire.stacking import Stack, stack_plainly, stack_samples, stack_with_restraint
from oncosift.repertoire.training import TrainingData, features
from oncosift.settings.repertoire import TuneStage

_SURVIVORS = 1 / 3  # The share of candidates that a trial keeps.
_TRIAL_ROWS = 1 / 4  # The share of --tuning_rows that it uses.


def tune(cohort: RepertoireCohort, training: TrainingData, group: list[str], settings: TuneStage) -> Tuned:
    """Choose hyperparameters by two-fold validation over patients, stack, and fit the warm starts."""
    outside = training.without(group)
    seed = derive_seed(settings.seed, "tune", *group)
    halves = [
        outside.only(patients).at_most(settings.tuning_rows, seed)
        for patients in cohort.design.tuning_halves(outside.samples, seed)
    ]
    if not all(half.has_both_classes(bool(cohort.sequence_models)) for half in halves):
        return Tuned(group, _untuned(cohort, outside, settings, seed).saved())
    stacked = {name for inputs in cohort.ensembles.values() for name in inputs}
    choices, starts, inner = {}, {}, {}
    for name in (name for name in cohort.models if name in MODELS):
        kind, context = MODELS[name], Context(settings, derive_seed(seed, name))
        candidates = kind.candidates(outside, context)
        choices[name] = candidates[0]
        if len(candidates) > 1 or name in stacked:
            choices[name], inner[name] = _search(kind, candidates, halves, cohort.design, context)
        if settings.warm_start and kind.starts_warm(outside):
            starts[name] = kind.fit(outside, choices[name], context)
    return Tuned(group, ModelSet(starts, _stack(cohort, inner, halves, settings), choices).saved())


def _untuned(cohort: RepertoireCohort, outside: TrainingData, settings: TuneStage, seed: int) -> ModelSet:
    """First candidates and equal weights, for when exclusions leave too few patients to validate on."""
    kinds = {name: MODELS[name] for name in cohort.models if name in MODELS}
    choices = {name: kind.candidates(outside, Context(settings, seed))[0] for name, kind in kinds.items()}
    stacks = {
        name: Stack(dict.fromkeys(inputs, 1 / len(inputs)), 0.0, False)
        for name, inputs in cohort.ensembles.items()
    }
    return ModelSet({}, stacks, choices)


def _search(
    kind: type[ScoringModel],
    candidates: list[Choice],
    halves: Sequence[TrainingData],
    design: Design,
    context: Context,
) -> tuple[Choice, list[ScoringModel]]:
    """The best candidate, and its fits that did not see the first and the second half."""
    settings = context.settings
    if settings.halving and len(candidates) > 3:
        few = [half.at_most(int(settings.tuning_rows * _TRIAL_ROWS), context.seed) for half in halves]
        merits = [_merit([kind.fit(few[1], choice, context)], few[:1], design) for choice in candidates]
        best_first = np.argsort(np.negative(merits), kind="stable")
        candidates = [candidates[at] for at in sorted(best_first[: int(np.ceil(len(merits) * _SURVIVORS))])]
    fits = ((choice, [kind.fit(half, choice, context) for half in halves[::-1]]) for choice in candidates)
    return next(fits) if len(candidates) == 1 else max(fits, key=lambda fit: _merit(fit[1], halves, design))


def _merit(models: Sequence[ScoringModel], unseen: Sequence[TrainingData], design: Design) -> float:
    return sum(
        design.merit(model.examples(data), model.score(model.inputs(data)))
        for model, data in zip(models, unseen, strict=True)
    )


def _stack(
    cohort: RepertoireCohort,
    inner: dict[str, list[ScoringModel]],
    halves: Sequence[TrainingData],
    settings: TuneStage,
) -> dict[str, Stack]:
    def out_of_fold(name: str, tables: Sequence[pd.DataFrame]) -> np.ndarray:
        return np.concatenate([fit.score(table) for fit, table in zip(inner[name], tables, strict=True)])

    ensembles = {
        name: inputs for name, inputs in cohort.ensembles.items() if cohort.models[name] == "sequence"
    }
    inputs = {name for names in ensembles.values() for name in names}
    scores = {name: out_of_fold(name, [half.features for half in halves]) for name in sorted(inputs)}
    labels, weights = (
        np.hstack([half.labels for half in halves]),
        np.hstack([half.weights for half in halves]),
    )
    restrained = partial(stack_with_restraint, patients=sum(len(half.patients) for half in halves))
    combine = stack_plainly if settings.stacking == "plain" else restrained
    stacks = {
        ensemble: combine({name: scores[name] for name in names}, labels, weights)
        for ensemble, names in ensembles.items()
    }
    labels = np.hstack([half.samples["label"] for half in halves])

    def of_samples(name: str) -> np.ndarray:
        """Each sample's out-of-fold log-odds. Of a sequence model, the mean over a few of its reads."""
        if cohort.models[name] != "sequence":
            return out_of_fold(name, [MODELS[name].inputs(half) for half in halves])
        reads = [features(half.reads) for half in halves]
        parts = {part: out_of_fold(part, reads) for part in ensembles.get(name, [name])}
        each = stacks[name].score(parts) if name in ensembles else parts[name]
        return np.array([mean_log_odds(own) for own in np.split(each, len(labels))])

    return stacks | {
        ensemble: stack_samples({name: of_samples(name) for name in names}, labels)
        for ensemble, names in cohort.ensembles.items()
        if ensemble not in ensembles
    }
