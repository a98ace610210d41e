"""Kaplan-Meier curves, from lifelines."""

from dataclasses import dataclass

import numpy as np

from oncosift.stats.constants import ALPHA
from oncosift.stats.survival import Survival


@dataclass(frozen=True)
class Curve:
    """A Kaplan-Meier curve: its value from each distinct follow-up time on, with a 95% interval."""

    time: np.ndarray
    survival: np.ndarray
    low: np.ndarray
    high: np.ndarray
    at_risk: np.ndarray
    censored: np.ndarray

    def at(self, time: float) -> tuple[float, float, float]:
        """Survival and its interval; NaN beyond follow-up, unless every patient has had the event."""
        if not len(self.time) or not (time <= self.time[-1] or (time > 0 and not self.censored.any())):
            return np.nan, np.nan, np.nan
        step = np.searchsorted(self.time, time, side="right") - 1
        if step < 0:
            return 1.0, np.nan, np.nan
        return float(self.survival[step]), float(self.low[step]), float(self.high[step])

    @property
    def median(self) -> float:
        """The first time at which survival is a half or less; NaN if it never is.

        lifelines's own median skips a step at exactly a half whenever rounding leaves it just above.
        """
        reached = self.time[self.survival <= 0.5 + 1e-12]
        return float(reached[0]) if len(reached) else np.nan


def kaplan_meier(survival: Survival) -> Curve:
    """The product-limit estimate, with Greenwood's interval on the log-log scale (NaN at 0 and 1)."""
    from lifelines import KaplanMeierFitter

    known = survival[survival.known]
    if not len(known):
        return Curve(*np.empty((6, 0)))
    times = np.unique(known.time)
    with np.errstate(all="ignore"):  # lifelines changes NumPy's error handling and does not put it back
        fit = KaplanMeierFitter(ALPHA).fit(known.time, known.event, timeline=times)
    estimate = fit.survival_function_.to_numpy()[:, 0]
    low, high = np.where((estimate > 0) & (estimate < 1), fit.confidence_interval_.to_numpy().T, np.nan)
    at_risk, censored = fit.event_table.loc[times, ["at_risk", "censored"]].to_numpy(int).T
    return Curve(times, estimate, low, high, at_risk, censored)
