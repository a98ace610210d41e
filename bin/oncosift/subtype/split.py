"""A split of the discovery set: all of it, or all but one held-out fold."""

from dataclasses import dataclass

import numpy as np

from oncosift.hashing import derive_seed
from oncosift.records import Record
from oncosift.stats.survival import Survival
from oncosift.subtype.panel import Measured

WHOLE = "whole"


def split_names(folds: int) -> list[str]:
    return [WHOLE, *(f"fold{number}" for number in range(1, folds + 1))]


def random_ranks(samples: np.ndarray, seed: int, purpose: str) -> np.ndarray:
    """Each sample's place in an order that follows from the ids and the seed alone."""
    draws = np.array([derive_seed(seed, purpose, sample) for sample in samples])
    return np.argsort(np.lexsort((samples, draws)))


@dataclass(frozen=True)
class Split(Record):
    """The samples to cluster, and the new samples to call: the held-out fold, or the validation set.

    ``z`` is samples x features, and ``spread`` weighs each feature in the clustering. ``structure``,
    ``structure_p`` and ``separate`` are the kind, p-value and labels of a ``Structure``. ``detected``
    counts each sample's features, and ``batch`` numbers its batch. ``known`` has the user's labels, and
    is empty if subtypes are to be discovered. The predictors read the ``candidates``: the features that are
    clustered, unless an assay or a validation cohort limits them. ``candidate_z``, ``own`` and ``new`` have
    their values, and markers are taken from the ``eligible`` ones. ``new_rescaled`` says that the new samples
    are off scale, and are to be standardised among themselves. Their outcomes are not here, so no step that
    reads a split can use them.
    """

    name: str
    samples: np.ndarray
    features: np.ndarray
    z: np.ndarray
    spread: np.ndarray
    structure: str
    structure_p: float
    separate: np.ndarray
    time: np.ndarray
    event: np.ndarray
    detected: np.ndarray
    batch: np.ndarray
    known: np.ndarray
    candidates: np.ndarray
    candidate_z: np.ndarray
    eligible: np.ndarray
    own: Measured
    new_samples: np.ndarray
    new: Measured
    new_rescaled: bool = False

    @property
    def values(self) -> np.ndarray:
        """What is clustered."""
        return self.z * self.spread

    @property
    def survival(self) -> Survival:
        return Survival(self.time, self.event)

    @property
    def fold(self) -> int:
        return int(self.name.removeprefix("fold"))
