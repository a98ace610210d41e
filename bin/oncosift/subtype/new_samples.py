"""Z-scores for samples that a scaling was not fitted to, which may come from another platform."""

from typing import NamedTuple

import numpy as np

from oncosift.errors import InputError
from oncosift.settings.subtype import NewData
from oncosift.stats.gaps import medians
from oncosift.subtype.scaling import Scaling


class Standardised(NamedTuple):
    """``rescaled`` says why the samples were standardised among themselves, if they were.

    ``off_scale`` marks the samples that are unlike those whose scaling they were given.
    """

    z: np.ndarray
    rescaled: str | None
    off_scale: np.ndarray


def standardise_new(
    values: np.ndarray, low: bool, scaling: Scaling, rules: NewData, source: str
) -> Standardised:
    """Use the training scaling if the samples are on its scale, or else their own if they are enough.

    On another platform the training scaling can put every sample in one subtype. ``low`` says that a
    gap in these samples means a low value.
    """
    departure = medians(scaling.departures(values), axis=0)
    rescaled = None
    if not (np.abs(departure) <= scaling.limits(len(values), rules)).all():
        distance, spread, residual = np.exp(departure)
        finding = (
            f"{source}: the values are not on the scale of the training samples (median |z| {distance:.2f} "
            f"times theirs, interquartile range {spread:.2f} times, residual {residual:.2f} times)."
        )
        if len(values) < rules.rescale_samples:
            raise InputError(
                f"{finding} If the scale was misread, state it. Samples from another platform can be called "
                f"only in one matrix of {rules.rescale_samples} or more, and this has {len(values)}."
            )
        scaling = Scaling.fit(values, low and scaling.fills_low)
        rescaled = (
            f"{finding} The {len(values)} samples were standardised among themselves, which assumes a mix "
            "of subtypes like that in training."
        )
    within = np.abs(scaling.departures(values)) <= scaling.limits(1, rules)
    return Standardised(scaling.standardise(values), rescaled, ~within.all(axis=1))
