"""Learn to call the subtypes from markers: in each held-out fold, and for the saved model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from oncosift.identity import derive_seed
from oncosift.model_folder import Arrays
from oncosift.settings.subtype import Classification, ClassificationSettings
from oncosift.stats.auc import weighted_auc
from oncosift.stats.survival import Survival, logrank
from oncosift.subtype.classifiers.arrays import probabilities
from oncosift.subtype.classifiers.fitting import CLASSIFIERS, stratified_folds
from oncosift.subtype.markers import Markers, choose_markers, cox_markers, separating_markers
from oncosift.subtype.split import Split, random_ranks

_AUC_DIGITS = 3  # AUCs that agree this far are a tie


def call_held_out(split: Split, labels: np.ndarray, settings: ClassificationSettings) -> np.ndarray:
    """The labels of a fold's held-out samples, from markers and a classifier fitted without them."""
    columns = choose_markers(split.z, labels, split.survival, settings).columns
    name = settings.heldout_classifier
    fit, grid = CLASSIFIERS[name]
    arrays = fit(split.z[:, columns], labels, derive_seed(settings.seed, name, split.name), **grid[0])
    return probabilities(name, arrays, split.new_z[:, columns], labels.max() + 1).argmax(axis=1)


def held_out_table(split: Split, labels: np.ndarray, settings: ClassificationSettings) -> pd.DataFrame:
    """One fold's rows of ``results.Classified.held_out``."""
    everyone = np.concatenate([labels, call_held_out(split, labels, settings)])
    return pd.DataFrame(
        {
            "fold": split.fold,
            "k": labels.max() + 1,
            "sample": np.concatenate([split.samples, split.new_samples]),
            "is_held_out": np.arange(len(everyone)) >= len(labels),
            "label": everyone,
            "risk": everyone / labels.max(),
        }
    )


@dataclass(frozen=True)
class Trained:
    """One classifier at its best settings.

    ``discovery`` has each sample's probabilities from a fit without it: out of fold in the training
    part, and from the whole training part in the test part. They are NaN for a sample whose subtype is
    too small to divide. ``new`` has the final fit's probabilities for the split's new samples.
    """

    choice: dict[str, Any]
    cv_auc: float
    test_auc: float
    discovery: np.ndarray
    arrays: Arrays
    new: np.ndarray


@dataclass(frozen=True)
class Trial:
    """Every classifier, the markers of their final fits, and which samples were in the test part."""

    trained: dict[str, Trained]
    markers: Markers
    is_test: np.ndarray


def train_classifiers(split: Split, labels: np.ndarray, settings: ClassificationSettings) -> Trial:
    """Search each classifier's grid by cross-validation in the training part, test it, and fit it for use.

    Markers that are chosen to separate the subtypes are chosen again inside every fit that is scored.
    """
    k, z = labels.max() + 1, split.z
    ranks = random_ranks(split.samples, settings.seed, "classifier folds")
    is_test = _test_part(labels, ranks, settings.test_share)
    folds = np.full(len(z), -1)
    folds[~is_test] = stratified_folds(labels[~is_test], ranks[~is_test], settings.cv_folds)

    def markers(rows: np.ndarray) -> Markers:
        if settings.markers == "cox":
            return cox_markers(z, split.survival, settings)
        return separating_markers(z[rows], labels[rows], settings.marker_count)

    def fit(name: str, choice: dict[str, Any], rows: np.ndarray, columns: np.ndarray) -> Arrays:
        seed = derive_seed(settings.seed, name)
        return CLASSIFIERS[name].fit(z[np.ix_(rows, columns)], labels[rows], seed, **choice)

    def score(name: str, choice: dict[str, Any], parts: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        found = np.full((len(z), k), np.nan)
        for scored, columns in parts:
            arrays = fit(name, choice, ~is_test & ~scored, columns)
            found[scored] = probabilities(name, arrays, z[np.ix_(scored, columns)], k)
        return found

    inner = [(folds == fold, markers(~is_test & (folds != fold)).columns) for fold in range(folds.max() + 1)]
    outer = [(is_test, markers(~is_test).columns)]
    final_rows = ~is_test | (settings.model_samples == "all")
    final = markers(final_rows)
    trained = {}
    for name, (_, grid) in CLASSIFIERS.items():
        tried = [(choice, score(name, choice, inner)) for choice in grid]
        choice, cv = max(tried, key=lambda pair: _merit(labels, pair[1]))
        test = score(name, choice, outer)
        arrays = fit(name, choice, final_rows, final.columns)
        new = probabilities(name, arrays, split.new_z[:, final.columns], k)
        aucs = class_auc(labels, cv), class_auc(labels, test)
        trained[name] = Trained(choice, *aucs, np.where(is_test[:, None], test, cv), arrays, new)
    return Trial(trained, final, is_test)


def choose_classifier(trial: Trial, validation: Survival, settings: Classification) -> tuple[str, str]:
    """The classifier for the model, and what it was chosen on."""
    if settings.classifier in CLASSIFIERS:
        return settings.classifier, "request"
    if settings.classifier == "validation" and validation.events:
        tests = {name: logrank(one.new.argmax(axis=1), validation) for name, one in trial.trained.items()}
        return min(tests, key=lambda name: np.nan_to_num(tests[name].p_value, nan=1)), "validation"
    aucs = {name: round(np.nan_to_num(one.cv_auc), _AUC_DIGITS) for name, one in trial.trained.items()}
    return max(aucs, key=aucs.__getitem__), "cross-validation"


def class_auc(labels: np.ndarray, found: np.ndarray) -> float:
    """The mean AUC of each subtype against the rest, over the samples that have probabilities."""
    scored = ~np.isnan(found[:, 0])
    present = np.unique(labels[scored])
    if len(present) < 2:
        return np.nan
    return float(np.mean([weighted_auc(labels[scored] == label, found[scored, label]) for label in present]))


def _merit(labels: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    """AUC, and then the likelihood, which still tells settings apart when all of them rank perfectly."""
    likelihood = np.nansum(np.log(found[np.arange(len(labels)), labels].clip(1e-3)))
    return round(np.nan_to_num(class_auc(labels, found)), _AUC_DIGITS), float(likelihood)


def _test_part(labels: np.ndarray, ranks: np.ndarray, share: float) -> np.ndarray:
    """The same share of each subtype, leaving every subtype at least one training sample."""
    is_test = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        is_test[members[np.argsort(ranks[members])[: round(share * len(members))]]] = True
    return is_test
