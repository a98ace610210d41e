"""Cohorts whose structure is known: noise, gradients, and clusters beside a gradient."""

import numpy as np
import pandas as pd

from oncosift.subtype.simulate import simulate_cohort

GRADIENTS = {
    "uniform": lambda rng, size: rng.uniform(-1.7, 1.7, size),
    "Gaussian": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: rng.exponential(size=size),
}


def planted(patients, features, seed, k=0, gradient=None):
    """With k of 0 there are no clusters, and without a gradient too the features are independent."""
    cohort = simulate_cohort(patients, float(k > 0), seed, features, max(k, 2), missing=0.1 * (k > 0))
    rng, values = np.random.default_rng(seed), cohort.values
    if not k:
        noise = rng.normal(24, 2, features) + rng.uniform(0.4, 0.9, features) * rng.normal(size=values.shape)
        values = pd.DataFrame(noise, values.index, values.columns)
    if gradient:
        values = values + np.outer(GRADIENTS[gradient](rng, patients), rng.normal(size=features))
    return values, cohort.clinical, cohort.labels
