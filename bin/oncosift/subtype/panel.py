"""The classifiers' input: z-scores that follow from a sample's own markers and its batch alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from oncosift.records import Record
from oncosift.settings.subtype import NewData
from oncosift.stats.nan_quantiles import medians
from oncosift.subtype.scaling import Scaling

_ALIKE = 0.05  # between two samples' departures, which are log ratios
_WILD = 2  # times the limits


@dataclass(frozen=True)
class Measured(Record):
    """Samples x features on the log scale, as they were read.

    ``offsets`` is batches x features, and ``batch`` has each sample's row in it, or -1. ``counts`` says
    that the values are log2(1 + x) of numbers x in proportion to counts, and ``low`` that a gap means a
    low value.
    """

    values: np.ndarray
    batch: np.ndarray
    offsets: np.ndarray
    counts: bool
    low: bool

    def rows(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows], batch=self.batch[rows])

    def columns(self, columns: np.ndarray) -> Self:
        return replace(self, values=self.values[:, columns], offsets=self.offsets[:, columns])


@dataclass(frozen=True)
class Panel:
    """``depth`` has each feature's typical normalised count, and is empty unless the values are counts.

    ``unusual`` has the departures of the training samples that go beyond the scaling's reach.
    """

    scaling: Scaling
    depth: np.ndarray
    unusual: np.ndarray

    @classmethod
    def fit(cls, samples: Measured) -> Self:
        depth = np.empty(0)
        if samples.counts:
            depth = medians(np.where(samples.values > 0, np.exp2(samples.values) - 1, np.nan), axis=0)
        values = _comparable(samples, depth)
        scaling = Scaling.fit(values, samples.low)
        departures = scaling.departures(values)
        return cls(scaling, depth, departures[(np.abs(departures) > scaling.reach).any(axis=1)])

    def standardise(self, samples: Measured) -> np.ndarray:
        return self.scaling.standardise(_comparable(samples, self.depth))

    def observed(self, samples: Measured) -> np.ndarray:
        """The z-scores, with the gaps left as gaps."""
        return np.where(np.isnan(samples.values), np.nan, self.standardise(samples))

    def departures(self, samples: Measured) -> np.ndarray:
        return self.scaling.departures(_comparable(samples, self.depth))

    def accepts(self, departures: np.ndarray, rules: NewData) -> np.ndarray:
        """Which samples are within the limits, or are beyond them just as a training sample is.

        Limits wide enough for every training sample would also let other platforms in.
        """
        alike = (np.abs(departures[:, None] - self.unusual) <= _ALIKE).all(axis=2).any(axis=1)
        return self.scaling.accepts(departures / np.where(alike, _WILD, 1)[:, None], rules)


def _comparable(samples: Measured, depth: np.ndarray) -> np.ndarray:
    """The values without their batch's offsets, and counts at the library size that the panel implies.

    The whole library's size would not do, since a file of the markers alone does not have it.
    """
    values = samples.values
    if depth.size:
        counts = (np.exp2(values) - 1).clip(0)
        sizes = medians(np.where(counts > 0, counts / depth, np.nan), axis=1)
        values = np.log2(1 + counts / np.nan_to_num(sizes, nan=1)[:, None])
    return values - np.vstack([samples.offsets, np.zeros(values.shape[1])])[samples.batch]
