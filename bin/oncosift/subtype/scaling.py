"""From log2 values with gaps to z-scores, the same way in training and for new samples."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from oncosift.settings.subtype import NewData
from oncosift.stats.gaps import medians, quantiles

_LARGEST_Z = 5
_CONSTANT = 1e-6
_MARGIN = 1.25  # beyond the most unusual hundredth of the training samples


def centre_samples(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Shift each sample so that its median difference from the reference profile is zero.

    A sample's own median would not do: a deeper run detects more faint proteins, which lowers it.
    """
    return values - np.nan_to_num(medians(values - reference, axis=1))[:, None]


def reference_profile(values: np.ndarray) -> np.ndarray:
    """Each feature's median, once the samples are centred."""
    return medians(centre_samples(values, medians(values, axis=0)), axis=0)


@dataclass(frozen=True)
class Scaling:
    """By feature: the median, what fills a gap, and the mean and standard deviation once filled.

    ``typical`` is the training samples' median of the two ``shape`` statistics, and ``reach`` how far
    from it they go.
    """

    reference: np.ndarray
    fill: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    typical: np.ndarray
    reach: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, low: bool) -> Self:
        """With ``low``, a feature that has gaps is filled with its least value; otherwise its median."""
        reference = reference_profile(values)
        centred = centre_samples(values, reference)
        gaps = np.isnan(centred)
        fill = np.where(low & gaps.any(axis=0), np.fmin.reduce(centred, axis=0), reference)
        filled = np.where(gaps, fill, centred)
        sd = filled.std(axis=0)
        sd = np.where(sd > _CONSTANT, sd, np.nan)
        shapes = _shapes(centred, reference, sd)
        typical = medians(shapes, axis=0)
        reach = quantiles(np.abs(shapes - typical), (0.99,), axis=0)[0]
        return cls(reference, fill, filled.mean(axis=0), sd, typical, reach)

    def arrays(self) -> dict[str, np.ndarray]:
        return asdict(self)

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """Z-scores, limited so that no wild value decides a call; 0 for a feature that never varied."""
        centred = centre_samples(values, self.reference)
        z = (np.where(np.isnan(centred), self.fill, centred) - self.mean) / self.sd
        return np.nan_to_num(z).clip(-_LARGEST_Z, _LARGEST_Z).astype(np.float32)

    def departures(self, values: np.ndarray) -> np.ndarray:
        """Samples x 2: the log ratio of each sample's median |z|, and of its IQR, to those in training."""
        return _shapes(centre_samples(values, self.reference), self.reference, self.sd) - self.typical

    def limits(self, samples: int, rules: NewData) -> np.ndarray:
        """The largest median departures that are on scale, for this many samples."""
        lone = np.fmax(np.log([rules.lone_distance, rules.lone_spread]), _MARGIN * self.reach)
        return np.maximum(np.log([rules.off_scale_distance, rules.off_scale_spread]), lone / np.sqrt(samples))


def _shapes(centred: np.ndarray, reference: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Logs of each sample's median |z|, and of its IQR over that expected of the features that it has."""
    distance = medians(np.abs(centred - reference) / sd, axis=1)
    expected = np.tile(centred * 0, 2) + np.concatenate([reference - sd, reference + sd])
    spread = _iqr(centred) / _iqr(expected).clip(_CONSTANT)
    return np.log(np.column_stack([distance, spread]).clip(_CONSTANT))


def _iqr(values: np.ndarray) -> np.ndarray:
    lower, upper = quantiles(values, (0.25, 0.75), axis=1)
    return upper - lower
