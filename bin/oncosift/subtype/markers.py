"""The features that a classifier is given."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from oncosift.settings.subtype import Classification
from oncosift.stats.cox_screen import cox_scores
from oncosift.stats.survival import Survival

_FEWEST_COX_MARKERS = 10


class Markers(NamedTuple):
    """Columns of the matrix, and the statistic that chose each."""

    columns: np.ndarray
    scores: np.ndarray


def separating_markers(z: np.ndarray, labels: np.ndarray, count: int) -> Markers:
    """Let the subtypes take turns to pick the feature with the largest t statistic against the rest.

    Each picks its highest and its lowest feature in turn, so a shift of the whole sample favours none.
    """
    member = (labels == np.unique(labels)[:, None]).astype(z.dtype)
    sizes = member.sum(axis=1, keepdims=True)
    centred = z - z.mean(axis=0)
    covariance = (member @ centred) / np.sqrt(sizes * (len(z) - sizes) / len(z))
    residual = (np.square(centred).sum(axis=0) - covariance**2).clip(1e-3)
    t = covariance / np.sqrt(residual / max(len(z) - 2, 1))
    wishes = np.vstack([t, -t]) if len(t) > 2 else t
    turns = np.argsort(-wishes, axis=1, kind="stable")[:, :count].T.ravel()
    first = np.sort(np.unique(turns, return_index=True)[1])[:count]
    return Markers(turns[first], wishes[first % len(wishes), turns[first]])


def cox_threshold(settings: Classification) -> float:
    return float(-ndtri(settings.marker_p / 2))


def cox_markers(z: np.ndarray, survival: Survival, settings: Classification) -> Markers:
    """The features with a log-rank p under ``marker_p``, or the best few if too few have one."""
    scores = cox_scores(z, survival)
    passing = np.count_nonzero(np.abs(scores) > cox_threshold(settings))
    columns = np.argsort(-np.abs(scores), kind="stable")[: max(passing, _FEWEST_COX_MARKERS)]
    return Markers(columns, scores[columns])


def choose_markers(
    z: np.ndarray, labels: np.ndarray, survival: Survival, settings: Classification
) -> Markers:
    if settings.markers == "cox":
        return cox_markers(z, survival, settings)
    return separating_markers(z, labels, settings.marker_count)
