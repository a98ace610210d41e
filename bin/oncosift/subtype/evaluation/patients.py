"""A set of patients with one subtype each: what every clinical question is asked of."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import studentized_range

from oncosift.stats.constants import ALPHA, FOLD_VARIANCE, Z_95
from oncosift.stats.cox import CoxModel
from oncosift.stats.survival import Survival
from oncosift.subtype.records import subtype_names

NO_RATIO = {"hazard_ratio": np.nan, "ci_low": np.nan, "ci_high": np.nan}


@dataclass(frozen=True)
class Patients:
    """``name`` is discovery, heldout (the discovery patients, each called without its fold) or validation.

    ``subtype`` runs from 0, the best prognosis in training, to ``k - 1``. ``treated`` is 1, 0 or NaN.
    ``covariates`` has floats, text and gaps. ``horizon`` and ``landmark`` are in the unit of ``survival``,
    or None if they cannot be placed because that unit is unknown.
    """

    name: str
    k: int
    subtype: np.ndarray
    survival: Survival
    treated: np.ndarray
    covariates: pd.DataFrame
    horizon: float | None
    landmark: float | None = 0.0
    known_names: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The subtypes' names, by label."""
        return subtype_names(self.k, self.known_names)

    def __len__(self) -> int:
        return len(self.subtype)

    def __getitem__(self, rows: np.ndarray) -> "Patients":
        return replace(
            self,
            subtype=self.subtype[rows],
            survival=self.survival[rows],
            treated=self.treated[rows],
            covariates=self.covariates[rows],
        )

    @property
    def variance_factor(self) -> float:
        """By how much the usual variance of a contrast between subtypes must be widened."""
        return FOLD_VARIANCE if self.name == "heldout" else 1.0

    @property
    def standard_errors(self) -> float:
        """How many standard errors a 95% interval between subtypes reaches to either side.

        In discovery, survival itself picked which subtype is best and which worst. Only intervals that hold
        for every pair at once (Tukey's) keep their level for a pair that was picked so.
        """
        if self.name == "discovery":
            return _for_every_pair(self.k)
        return Z_95 * float(np.sqrt(self.variance_factor))

    @property
    def in_arms(self) -> np.ndarray:
        """Who enters the treatment analyses: those with a known arm, still followed after the landmark.

        A patient must live to be treated, so earlier deaths would all count against the untreated.
        """
        if self.landmark is None:
            return np.zeros(len(self), dtype=bool)
        followed = self.survival.time > self.landmark if self.landmark else self.survival.known
        return followed & ~np.isnan(self.treated)

    def indicators(self) -> np.ndarray:
        """Patients x subtypes, with a one for each patient's own."""
        return np.eye(self.k)[self.subtype]


@cache
def _for_every_pair(k: int) -> float:
    return float(studentized_range.ppf(1 - ALPHA, max(k, 2), np.inf) / np.sqrt(2))


def nearest_subtypes(risk: np.ndarray, k: int) -> np.ndarray:
    """Held-out ranks from 0 to 1 as ``k`` subtypes, since a fold may have chosen another k."""
    return np.round(risk * (k - 1)).astype(int)


def hazard_ratio(model: CoxModel, term: int, standard_errors: float = Z_95) -> dict[str, float]:
    """A term's hazard ratio with its 95% Wald interval."""
    coef, margin = model.coef[term], standard_errors * model.se[term]
    with np.errstate(over="ignore"):
        return dict(zip(NO_RATIO, np.exp([coef, coef - margin, coef + margin]).tolist(), strict=True))


def why_no_ratio(model: CoxModel, term: int) -> str | None:
    if model.collinear[term]:
        return "its effect cannot be told from that of the other terms"
    return (
        "the hazard ratio is zero or infinite, as when a group has no events"
        if model.infinite[term]
        else None
    )


def reasons(*given: str | None) -> str | None:
    """The distinct reasons for a row's gaps, as one cell."""
    return "; ".join(dict.fromkeys(filter(None, given))) or None
