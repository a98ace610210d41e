"""A small study with ties and a time of zero, whose answers come from R, and random studies."""

import numpy as np
import pandas as pd

from oncosift.stats.survival import Survival
from oncosift.subtype.evaluation.patients import Patients

SURVIVAL = Survival(
    [0, 2, 2, 2, 3, 5, 5, 6, 7, 7, 7, 9, 10, 12, 12, 15, 15, 18, 20, 20],
    [1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1],
)
X = np.array([21, 14, -3, 2, 9, 17, -11, 4, 3, 8, -6, -2, 12, -15, 1, -9, 5, -18, -4, -10]) / 10
GROUP = np.array([2, 2, 1, 0, 2, 1, 2, 0, 1, 2, 0, 1, 0, 1, 2, 0, 1, 0, 0, 1])


def random_study(seed, n=60, features=3):
    """Features, of which the first shortens survival, and follow-up in whole months."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, features))
    death, censoring = rng.exponential(12 * np.exp(-0.7 * values[:, 0])), rng.uniform(0, 30, n)
    return values, Survival(np.ceil(np.minimum(death, censoring)), death <= censoring)


def trial(seed, n=600, ratios=(1, 1), confounded=False, horizon=60, prognosis=2.0):
    """Patients whose treatment has these hazard ratios by subtype; if confounded, late stages get it more."""
    rng = np.random.default_rng(seed)
    subtype, late = rng.integers(len(ratios), size=n), rng.random(n) < 0.5
    treated = rng.random(n) < (np.where(late, 0.8, 0.2) if confounded else 0.5)
    hazard = 0.004 * prognosis**subtype * 4.0**late * np.array(ratios, dtype=float)[subtype] ** treated
    death, censoring = rng.exponential(1 / hazard), rng.uniform(40, 120, n)
    covariates = pd.DataFrame({"stage": np.where(late, "III", "II").astype(object)})
    survival = Survival(np.minimum(death, censoring), death <= censoring)
    return Patients("discovery", len(ratios), subtype, survival, treated.astype(float), covariates, horizon)
