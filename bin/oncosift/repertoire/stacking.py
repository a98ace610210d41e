"""Ensembles: linear models of other models' out-of-fold scores."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from oncosift.repertoire.models.base import probability
from oncosift.repertoire.models.linear import fit_standardised

_PULL = 100  # Clones' worth of evidence that it takes to move from equal weights.


@dataclass(frozen=True)
class Stack:
    """Each input's coefficient, on its log-odds or, if ``on_probabilities``, its probability."""

    coefficients: dict[str, float]
    intercept: float
    on_probabilities: bool

    def score(self, log_odds: Mapping[str, np.ndarray]) -> np.ndarray:
        matrix = _inputs(log_odds, list(self.coefficients), self.on_probabilities)
        return (matrix * list(self.coefficients.values())).sum(axis=1) + self.intercept


def stack_plainly(log_odds: Mapping[str, np.ndarray], labels: np.ndarray, weights: np.ndarray) -> Stack:
    """The paper's ensemble: XGBoost's linear booster with its defaults, on probabilities."""
    names = list(log_odds)
    *slopes, intercept = _linear_booster(_inputs(log_odds, names, True), labels, weights, 0, {}, 10)
    return Stack(dict(zip(names, slopes, strict=True)), intercept, True)


def stack_with_restraint(
    log_odds: Mapping[str, np.ndarray], labels: np.ndarray, weights: np.ndarray
) -> Stack:
    """The same booster on log-odds, shrunk towards their mean, with no negative coefficient.

    Out of fold, a useless model tends to score below chance, and a free fit would learn to invert it.
    """
    names = list(log_odds)
    prior = 1 / len(names)
    parameters = {"updater": "coord_descent", "eta": 1, "lambda": _PULL / 4 / weights.sum()}
    while names:
        matrix = _inputs(log_odds, names, False)
        *changes, _ = _linear_booster(matrix, labels, weights, prior * matrix.sum(axis=1), parameters, 40)
        if prior + min(changes) >= 0:
            slopes = {name: prior + change for name, change in zip(names, changes, strict=True)}
            # Every input is fitted to balanced tissues, so the sum needs no intercept.
            return Stack(dict.fromkeys(log_odds, 0.0) | slopes, 0.0, False)
        names.pop(int(np.argmin(changes)))
    return Stack(dict.fromkeys(log_odds, prior), 0.0, False)


def stack_samples(log_odds: Mapping[str, np.ndarray], labels: np.ndarray) -> Stack:
    """Logistic regression on whole samples' scores."""
    names = list(log_odds)
    *slopes, intercept = fit_standardised(
        _inputs(log_odds, names, True), labels, np.ones(len(labels))
    ).tolist()
    return Stack(dict(zip(names, slopes, strict=True)), intercept, True)


def _inputs(log_odds: Mapping[str, np.ndarray], names: Sequence[str], on_probabilities: bool) -> np.ndarray:
    matrix = np.column_stack([log_odds[name] for name in names])
    return probability(matrix) if on_probabilities else matrix


def _linear_booster(
    matrix: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    margin: np.ndarray | float,
    parameters: Mapping[str, object],
    rounds: int,
) -> list[float]:
    import xgboost

    table = xgboost.DMatrix(
        matrix, labels, weight=weights, base_margin=margin + np.zeros(len(labels)), nthread=1
    )
    fixed = {"booster": "gblinear", "objective": "binary:logistic", "nthread": 1}
    booster = xgboost.train(fixed | dict(parameters), table, rounds)
    return json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["weights"]
