"""The classifiers' input: z-scores that follow from a sample's own markers and its batch alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from oncosift.model_folder import Arrays
from oncosift.records import Record
from oncosift.settings.subtype import NewData
from oncosift.stats.nan_quantiles import medians
from oncosift.subtype.scaling import Scaling

_ALIKE = 0.05  # between two samples' departures, which are log ratios
_FEWEST_TO_REFIT = 20
_WILD = 2  # times the limits


@dataclass(frozen=True)
class Measured(Record):
    """Samples x features on the log scale, as they were read.

    ``offsets`` is batches x features, and ``batch`` has each sample's row in it, or -1. ``counts`` says
    that the values are log2(1 + x) of numbers x in proportion to counts, and ``low`` that a gap means a
    low value. With several layers, ``layer`` numbers each feature's, and ``kinds`` has ``counts`` and
    ``low`` for those after the first, which is 0.
    """

    values: np.ndarray
    batch: np.ndarray
    offsets: np.ndarray
    counts: bool
    low: bool
    layer: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    kinds: Sequence[Sequence[bool]] = ()

    @property
    def layers(self) -> np.ndarray:
        """Each feature's layer, even if there is only one."""
        return self.layer if self.kinds else np.zeros(self.values.shape[1], int)

    def beside(self, others: Sequence[Self]) -> Self:
        """With further layers of the same samples."""
        if not others:
            return self
        parts = [self, *others]
        return replace(
            self,
            values=np.hstack([part.values for part in parts]),
            offsets=np.hstack([part.offsets for part in parts]),
            layer=np.repeat(np.arange(len(parts)), [part.values.shape[1] for part in parts]),
            kinds=[[part.counts, part.low] for part in others],
        )

    def present(self) -> np.ndarray:
        """Which samples have any value."""
        return ~np.isnan(self.values).all(axis=1)

    def rows(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows], batch=self.batch[rows])

    def columns(self, columns: np.ndarray) -> Self:
        layer = self.layer[columns] if self.kinds else self.layer
        return replace(self, values=self.values[:, columns], offsets=self.offsets[:, columns], layer=layer)


@dataclass(frozen=True)
class Panel:
    """``depth`` has each feature's typical normalised count, and is empty unless the values are counts.

    ``unusual`` has the departures of the training samples that go beyond the scaling's reach.
    With several layers, these three describe the first. ``layer`` then numbers each feature's, and
    ``others`` has the panel of each further layer that has features here.
    """

    scaling: Scaling
    depth: np.ndarray
    unusual: np.ndarray
    layer: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    others: Mapping[int, "Panel"] = field(default_factory=dict)

    @classmethod
    def fit(cls, samples: Measured) -> Self:
        layer, others = samples.layers, {}
        for number in np.unique(layer[layer > 0]).tolist():
            own, (counts, low) = samples.columns(layer == number), samples.kinds[number - 1]
            others[number] = cls._fit_layer(replace(own.rows(own.present()), counts=counts, low=low))
        if not others:
            return cls._fit_layer(samples)
        return replace(cls._fit_layer(samples.columns(layer == 0)), layer=layer, others=others)

    def refit(self, samples: Measured) -> Self:
        """The panel of another cohort. A layer that few of its samples have keeps the training scaling."""
        others = dict(self.others)
        for number, trained in self.others.items():
            own = samples.columns(self.layer == number)
            if own.present().sum() >= _FEWEST_TO_REFIT:
                own = replace(own, counts=bool(trained.depth.size), low=trained.scaling.fills_low)
                others[number] = self._fit_layer(own.rows(own.present()))
        first = replace(self._first(samples), low=samples.low and self.scaling.fills_low)
        return replace(self._fit_layer(first), layer=self.layer, others=others)

    @classmethod
    def _fit_layer(cls, samples: Measured) -> Self:
        depth = np.empty(0)
        if samples.counts:
            depth = medians(np.where(samples.values > 0, np.exp2(samples.values) - 1, np.nan), axis=0)
        values = _comparable(samples, depth)
        scaling = Scaling.fit(values, samples.low)
        departures = scaling.departures(values)
        return cls(scaling, depth, departures[(np.abs(departures) > scaling.reach).any(axis=1)])

    def standardise(self, samples: Measured) -> np.ndarray:
        """A layer that a sample lacks is at the training mean."""
        first = self.scaling.standardise(_comparable(self._first(samples), self.depth))
        if not self.others:
            return first
        z = np.zeros(samples.values.shape, first.dtype)
        z[:, self.layer == 0] = first
        for panel, columns, own in self._further(samples):
            z[:, columns] = panel.standardise(own) * own.present()[:, None]
        return z

    def observed(self, samples: Measured) -> np.ndarray:
        """The first layer's z-scores, with the gaps left as gaps."""
        z = np.where(np.isnan(samples.values), np.nan, self.standardise(samples))
        return z[:, self.layer == 0] if self.others else z

    def departures(self, samples: Measured) -> np.ndarray:
        """Those of the first layer."""
        return self.scaling.departures(_comparable(self._first(samples), self.depth))

    def accepts_others(self, samples: Measured, rules: NewData) -> np.ndarray:
        """Which samples are on scale in every further layer that they have."""
        accepted = np.ones(len(samples.values), bool)
        for panel, _, own in self._further(samples):
            rows = own.present()
            if rows.any():
                accepted[rows] &= panel.accepts(panel.departures(own.rows(rows)), rules)
        return accepted

    def saved_others(self, prefix: str) -> dict[str, Arrays]:
        """The parts of a model folder that hold the further layers."""
        return {
            f"{prefix}layer{number}": panel.scaling.arrays()
            | {"depth": panel.depth, "unusual": panel.unusual, "columns": self.layer == number}
            for number, panel in self.others.items()
        }

    def with_others(self, parts: Mapping[str, Arrays], prefix: str) -> Self:
        """The inverse of ``saved_others``."""
        others, layers = {}, []
        for name in sorted(name for name in parts if name.startswith(f"{prefix}layer")):
            number, arrays = int(name.removeprefix(f"{prefix}layer")), dict(parts[name])
            depth, unusual, columns = (arrays.pop(key) for key in ("depth", "unusual", "columns"))
            others[number] = Panel(Scaling(**arrays), depth, unusual)
            layers.append(number * columns)
        return replace(self, layer=np.sum(layers, axis=0), others=others) if others else self

    def _first(self, samples: Measured) -> Measured:
        return samples.columns(self.layer == 0) if self.others else samples

    def _further(self, samples: Measured) -> Iterator[tuple["Panel", np.ndarray, Measured]]:
        for number, panel in self.others.items():
            yield panel, self.layer == number, samples.columns(self.layer == number)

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
