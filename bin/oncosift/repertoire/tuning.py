"""Everything that a group's folds share, learnt from the patients outside the group."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from oncosift.identity import derive_seed
from oncosift.repertoire.fitted import Fitted, mean_log_odds
from oncosift.repertoire.groups import deal
from oncosift.repertoire.jobs import TuneJob
from oncosift.repertoire.models.base import Choice, Context, Model
from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.results import Cohort
from oncosift.repertoire.stacking import Stack, stack_plainly, stack_samples, stack_with_restraint
from oncosift.repertoire.training import Training, features
from oncosift.stats.auc import weighted_auc

_SURVIVORS = 1 / 3  # The share of candidates that a trial keeps.
_TRIAL_ROWS = 1 / 4  # The share of --tuning_rows that it uses.


def tune(cohort: Cohort, training: Training, job: TuneJob) -> Fitted:
    """Choose hyperparameters by two-fold validation over patients, stack, and fit the warm starts."""
    outside = training.without(job.group)
    seed = derive_seed(job.seed, "tune", *job.group)
    if len(outside.patients) < 2:
        return _untuned(cohort, outside, job, seed)
    halves = [
        outside.only(patients).at_most(job.tuning_rows, seed) for patients in deal(outside.patients, 2, seed)
    ]
    stacked = {name for inputs in cohort.ensembles.values() for name in inputs}
    choices, starts, inner = {}, {}, {}
    for name in (name for name in cohort.models if name in MODELS):
        kind, context = MODELS[name], Context(job, derive_seed(seed, name))
        candidates = kind.candidates(outside, context)
        choices[name] = candidates[0]
        if len(candidates) > 1 or name in stacked:
            choices[name], inner[name] = _search(kind, candidates, halves, context)
        if job.warm_start and kind.starts_warm(outside):
            starts[name] = kind.fit(outside, choices[name], context)
    return Fitted(starts, _stack(cohort, inner, halves, job), choices, {"group": job.group})


def _untuned(cohort: Cohort, outside: Training, job: TuneJob, seed: int) -> Fitted:
    """First candidates and equal weights, for when exclusions leave too few patients to validate on."""
    kinds = {name: MODELS[name] for name in cohort.models if name in MODELS}
    choices = {name: kind.candidates(outside, Context(job, seed))[0] for name, kind in kinds.items()}
    stacks = {
        name: Stack(dict.fromkeys(inputs, 1 / len(inputs)), 0.0, False)
        for name, inputs in cohort.ensembles.items()
    }
    return Fitted({}, stacks, choices, {"group": job.group})


def _search(
    kind: type[Model], candidates: list[Choice], halves: Sequence[Training], context: Context
) -> tuple[Choice, list[Model]]:
    """The best candidate, and its fits that did not see the first and the second half."""
    settings = context.settings
    if settings.halving and len(candidates) > 3:
        few = [half.at_most(int(settings.tuning_rows * _TRIAL_ROWS), context.seed) for half in halves]
        merits = [_merit([kind.fit(few[1], choice, context)], few[:1]) for choice in candidates]
        best_first = np.argsort(np.negative(merits), kind="stable")
        candidates = [candidates[at] for at in sorted(best_first[: int(np.ceil(len(merits) * _SURVIVORS))])]
    fits = ((choice, [kind.fit(half, choice, context) for half in halves[::-1]]) for choice in candidates)
    return next(fits) if len(candidates) == 1 else max(fits, key=lambda fit: _merit(fit[1], halves))


def _merit(models: Sequence[Model], unseen: Sequence[Training]) -> float:
    """The patients' mean AUC, each weighted by how many clones stand behind it."""
    total = 0.0
    for model, data in zip(models, unseen, strict=True):
        scores = model.score(data.features)
        for rows in data.rows.groupby("patient").indices.values():
            auc = weighted_auc(data.labels[rows], scores[rows], data.weights[rows])
            total += np.nan_to_num(auc - 0.5) * np.sqrt(data.weights[rows].sum())
    return total


def _stack(
    cohort: Cohort, inner: dict[str, list[Model]], halves: Sequence[Training], job: TuneJob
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
    combine = stack_plainly if job.stacking == "plain" else restrained
    stacks = {
        ensemble: combine({name: scores[name] for name in names}, labels, weights)
        for ensemble, names in ensembles.items()
    }
    if "ensemble_entropy" in cohort.ensembles:
        reads = [features(half.reads) for half in halves]
        ensemble = stacks["ensemble"].score(
            {name: out_of_fold(name, reads) for name in ensembles["ensemble"]}
        )
        samples = pd.concat([half.samples for half in halves])
        means = np.array([mean_log_odds(own) for own in np.split(ensemble, len(samples))])
        entropy = out_of_fold("entropy", [half.samples for half in halves])
        stacks["ensemble_entropy"] = stack_samples(
            {"ensemble": means, "entropy": entropy}, samples["label"].to_numpy()
        )
    return stacks
