"""Held-out scores of the frequency models under any labels, and the permutation test that rests on them."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.models.ridge import Frequencies, Ridge, label_scale

_TIE = 1e-9


def can_refit(name: str) -> bool:
    return name in MODELS and issubclass(MODELS[name], Frequencies)


def refitted_scores(
    name: str, samples: pd.DataFrame, folds: Sequence[Collection[str]], labels: np.ndarray
) -> np.ndarray:
    """For each row of ``labels``, every sample's log-odds from the model fitted without its fold."""
    kind = MODELS[name]
    assert issubclass(kind, Frequencies)
    matrices = [matrix.to_numpy() for _, matrix in kind.matrices(samples)]
    labels, scores = labels.astype(float), np.zeros(labels.shape)
    for fold in folds:
        held_out = samples["patient"].isin(list(fold)).to_numpy()
        if held_out.any() and not held_out.all():
            smoother = np.mean([Ridge(one[~held_out]).smoother(one[held_out]) for one in matrices], axis=0)
            weights = np.zeros((len(samples), len(smoother)))
            weights[~held_out] = (smoother - smoother.mean(axis=1, keepdims=True)).T
            scale = label_scale(labels @ ~held_out, int((~held_out).sum()))
            scores[:, held_out] = scale[:, None] * (labels @ weights)
    return scores


def refit_test(
    name: str, samples: pd.DataFrame, folds: Sequence[Collection[str]], permuted: np.ndarray
) -> float:
    """The share of labellings under which held-out scores follow the labels at least as closely as they do.

    Every fold is refitted for each row of ``permuted``, so the test needs no correction for folds that share
    training patients. The statistic is the covariance of scores with labels, within people who have both.
    """
    observed = samples["label"].to_numpy()
    # The true labelling counts once, whether the permutations are all that there are or a random draw.
    is_listed = len(np.unique(permuted, axis=0)) == len(permuted) and (permuted == observed).all(axis=1).any()
    labels = np.vstack([observed, permuted]).astype(float)
    people = pd.factorize(samples["patient"])[0]
    has_both = samples.groupby("patient")["label"].transform("nunique").to_numpy() == 2
    stratum = pd.factorize(np.where(has_both, people, -1))[0]
    members = np.eye(stratum.max() + 1)[stratum]
    contrasts = labels - (labels @ members / members.sum(axis=0))[:, stratum]
    statistic = (refitted_scores(name, samples, folds, labels) * contrasts).sum(axis=1)
    return float(np.mean(statistic[int(is_listed) :] >= statistic[0] - _TIE))
