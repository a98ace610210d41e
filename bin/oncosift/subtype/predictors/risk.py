"""The predictor that scores risk: a ridge Cox model of the features."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from oncosift.model_folder import Arrays
from oncosift.settings.subtype import ClassificationSettings
from oncosift.stats.cox_screen import cox_scores
from oncosift.stats.ridge_cox import ridge_cox
from oncosift.stats.survival import Survival
from oncosift.subtype.layer_weights import risk_shares
from oncosift.subtype.panel import Panel
from oncosift.subtype.predictors.base import Predictor
from oncosift.subtype.scaling import Scaling
from oncosift.subtype.split import Split

MOST_FEATURES = 2500
FEWEST_EVENTS = 10
LARGEST_Z = 3
PENALTY = 2  # for each feature; fixed, since tuning it on a few dozen events adds more noise than it removes
_COVARIATE_PENALTY = 1
_SPARSEST = 0.05  # the quantile of the training samples' coverage that a new sample's is compared with


@dataclass(frozen=True)
class RiskScore(Predictor):
    """A log hazard ratio against the average training patient.

    ``weights`` are per standard deviation, and ``centre`` is the training samples' mean sum.
    ``least_coverage`` is the ``coverage`` of a sparse training sample.
    """

    weights: np.ndarray
    centre: float
    least_coverage: float

    @classmethod
    def fit(cls, split: Split, labels: np.ndarray, settings: ClassificationSettings) -> Self:
        """Neither the subtypes nor any setting has a part in the score."""
        return cls.learn(split)

    @classmethod
    def learn(cls, split: Split, most: int = MOST_FEATURES) -> Self:
        """Only the ``most`` features with the highest Cox scores get a weight."""
        own = split.own.columns(split.eligible)
        panel = Panel.fit(own)
        z = panel.standardise(own)
        weights = _weights(_limited(z), split.survival, np.empty((len(z), 0)), most, own.layers)
        least = float(np.quantile(_coverage(own.values, weights, panel), _SPARSEST))
        centre = float(np.mean(_limited(z) @ weights))
        return cls(split.candidates[split.eligible].tolist(), panel, weights, centre, least)

    def predict(self, z: np.ndarray) -> np.ndarray:
        return (_limited(z) * self.weights).sum(axis=1) - self.centre

    def coverage(self, values: np.ndarray) -> np.ndarray:
        """The share of the score's features that each sample has, by count or by weight if that is less."""
        return _coverage(values, self.weights, self.panel)

    def saved(self) -> tuple[dict[str, Any], dict[str, Arrays]]:
        content = {"features": self.features, "centre": self.centre, "least_coverage": self.least_coverage}
        arrays = {"weights": self.weights, "depth": self.panel.depth, "unusual": self.panel.unusual}
        return {"risk": content}, {
            "risk": arrays,
            "risk_scaling": self.panel.scaling.arrays(),
            **self.panel.saved_others("risk_"),
        }

    @classmethod
    def from_saved(cls, content: dict[str, Any], parts: dict[str, Arrays]) -> Self:
        arrays = parts["risk"]
        panel = Panel(Scaling(**parts["risk_scaling"]), arrays["depth"], arrays["unusual"])
        return cls(panel=panel.with_others(parts, "risk_"), weights=arrays["weights"], **content["risk"])


def risks_with_covariates(
    z: np.ndarray,
    terms: np.ndarray,
    survival: Survival,
    training: np.ndarray,
    layer: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Everyone's risk from the covariates' ``terms`` alone and with the features, as ``training`` teaches.

    One joint fit leaves the features only what the covariates do not explain.
    """
    spread = np.where(np.ptp(terms[training], axis=0) > 0, terms[training].std(axis=0), np.inf)
    terms, z = (terms - terms[training].mean(axis=0)) / spread, _limited(z)
    alone = ridge_cox(terms[training], survival[training], np.full(terms.shape[1], _COVARIATE_PENALTY))
    joint = np.hstack([terms, z]) @ _weights(
        z[training], survival[training], terms[training], MOST_FEATURES, layer
    )
    return terms @ alone, joint - joint[training].mean()


def survival_from(risk: np.ndarray, baseline: float | np.ndarray) -> np.ndarray:
    """The chance of outliving the time at which the cumulative hazard at a risk of 0 is ``baseline``."""
    return np.exp(-baseline * np.exp(risk))


def _limited(z: np.ndarray) -> np.ndarray:
    return z.clip(-LARGEST_Z, LARGEST_Z).astype(float)


def _coverage(values: np.ndarray, weights: np.ndarray, panel: Panel) -> np.ndarray:
    if panel.others and weights.any():
        used = np.isin(panel.layer, panel.layer[weights != 0])
        values, weights = values[:, used], weights[used]
    sizes = np.abs(weights) if weights.any() else np.ones(len(weights))
    present = ~np.isnan(values)
    return np.minimum(present.mean(axis=1), present @ sizes / sizes.sum())


def _weights(
    z: np.ndarray, survival: Survival, terms: np.ndarray, most: int, layer: np.ndarray | None
) -> np.ndarray:
    """Coefficients of the terms, then of the features, which shrink less the higher their Cox score is."""
    strength = np.abs(cox_scores(z, survival))
    if layer is not None and layer.any():
        totals = np.bincount(layer, strength)[layer]
        strength *= risk_shares(strength, layer) / np.where(totals > 0, totals, 1)
    strength[np.argsort(-strength, kind="stable")[most:]] = 0
    gain = np.append(np.ones(terms.shape[1]), np.sqrt(strength / (strength.sum() or 1)))
    penalties = np.repeat([_COVARIATE_PENALTY, PENALTY], [terms.shape[1], z.shape[1]])
    return gain * ridge_cox(np.hstack([terms, z]) * gain, survival, penalties)
