"""``combined`` and its parts: the mean of ridge regressions, one on each spectrum of a sample's frequencies.

A score is linear in the frequencies, so a shallow sample's is noisier but not shifted. It is also linear in
the labels, so a permutation test can refit it thousands of times.
"""

from collections.abc import Iterator
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from oncosift.repertoire.frequencies import (
    GENE_SPECTRA,
    JUNCTION_SPECTRA,
    MATURATION_SPECTRA,
    Spectrum,
    detection_weights,
)
from oncosift.repertoire.models.base import Choice, Context, DrawnSample, SampleModel
from oncosift.repertoire.training import TrainingData
from oncosift.settings.repertoire import Snippets

_PENALTY = 0.3  # Of a sample's mean squared distance from the centre. A dozen patients cannot tune it.
_RARE = 0.1  # Of the mean frequency, added to each so that a level seen once does not stand out.
_LOG_ODDS = 2  # Near the boundary, least squares on labels of 1 and -1 gives half the log-odds.


def _columns(spectra: tuple[Spectrum, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(spectrum.column for spectrum in spectra))


class Ridge:
    """The regression on one spectrum, before any label is known. Distances are chi-squared."""

    def __init__(self, frequencies: np.ndarray) -> None:
        self.mean = frequencies.mean(axis=0)
        seen = self.mean > 0
        precision = seen / (self.mean + _RARE / max(seen.sum(), 1))
        self._weighted = (frequencies - self.mean) * precision
        kernel = self._weighted @ (frequencies - self.mean).T
        penalty = _PENALTY * max(np.trace(kernel) / len(kernel), 1e-12)
        self._system = kernel + penalty * np.eye(len(kernel))

    def coefficients(self, labels: np.ndarray) -> np.ndarray:
        return np.linalg.solve(self._system, labels) @ self._weighted

    def smoother(self, new: np.ndarray) -> np.ndarray:
        """New samples by training samples: what multiplies the labels to give the scores."""
        return np.linalg.solve(self._system, self._weighted @ (new - self.mean).T).T


def label_scale(positives: np.ndarray, samples: int) -> np.ndarray:
    """What multiplies labels of 1 and 0 so that the two groups weigh the same, and scores are log-odds."""
    pairs = positives * (samples - positives)
    return _LOG_ODDS * np.where(pairs > 0, samples**2 / 2 / np.maximum(pairs, 1), 0)


class Frequencies(SampleModel):
    """Scores are centred on the training samples, so that holding one out tilts them neither way."""

    spectra: ClassVar[tuple[Spectrum, ...]]

    @classmethod
    def describe(cls, sample: DrawnSample, settings: Snippets) -> dict[str, object]:
        rows = sample.everything
        weights = detection_weights(
            rows["clone"].to_numpy(), rows["duplicate_count"].to_numpy(), sample.depth
        )
        return {one.key: one.describe(rows, weights) for one in cls.spectra if one.column in rows}

    @classmethod
    def matrices(cls, samples: pd.DataFrame) -> Iterator[tuple[Spectrum, pd.DataFrame]]:
        return ((one, one.matrix(samples)) for one in cls.spectra if one.key in samples)

    @classmethod
    def fit(cls, data: TrainingData, choice: Choice, context: Context, start: Self | None = None) -> Self:
        labels, matrices = data.samples["label"].to_numpy(float), list(cls.matrices(data.samples))
        labels = (labels - labels.mean()) * label_scale(labels.sum(), len(labels)) / len(matrices)
        arrays = {}
        for spectrum, matrix in matrices:
            ridge = Ridge(matrix.to_numpy())
            arrays[f"{spectrum.name} levels"] = np.array(spectrum.levels or matrix.columns, str)
            arrays[f"{spectrum.name} mean"] = ridge.mean
            arrays[f"{spectrum.name} coefficients"] = ridge.coefficients(labels)
            arrays[f"{spectrum.name} spread"] = matrix.to_numpy().std(axis=0)
        return cls(arrays)

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        """A spectrum that the samples lack counts as the training samples' mean."""
        total = np.zeros(len(rows))
        for spectrum in (one for one in self._fitted() if one.key in rows):
            levels, mean, coefficients = self._parts(spectrum, "levels", "mean", "coefficients")
            total += (spectrum.matrix(rows, list(levels)).to_numpy() - mean) @ coefficients
        return total

    def drivers(self) -> dict[str, float]:
        """The change in the score for one standard deviation of each frequency."""
        return {
            f"{spectrum.name} {level}": coefficient * spread
            for spectrum in self._fitted()
            for level, coefficient, spread in zip(
                *self._parts(spectrum, "levels", "coefficients", "spread"), strict=True
            )
        }

    def _fitted(self) -> list[Spectrum]:
        return [one for one in self.spectra if f"{one.name} mean" in self.arrays]

    def _parts(self, spectrum: Spectrum, *names: str) -> list[np.ndarray]:
        return [self.arrays[f"{spectrum.name} {name}"] for name in names]


class GeneUsage(Frequencies):
    description = "Frequencies of V and J genes"
    spectra = GENE_SPECTRA
    reads = _columns(spectra)


class Maturation(Frequencies):
    description = "Frequencies of isotypes and mutation counts"
    spectra = MATURATION_SPECTRA
    reads = _columns(spectra)


class JunctionUsage(Frequencies):
    description = "Frequencies of junction lengths, amino acids and 3-mers"
    spectra = JUNCTION_SPECTRA
    reads = _columns(spectra)


class Combined(Frequencies):
    description = "All frequencies combined"
    spectra = GENE_SPECTRA + MATURATION_SPECTRA + JUNCTION_SPECTRA
    reads = _columns(spectra)
