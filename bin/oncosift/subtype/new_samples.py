"""Whether a validation set is on the scale of the discovery set, or comes from another platform."""

from typing import NamedTuple

import numpy as np

from oncosift.errors import InputError
from oncosift.settings.subtype import NewData
from oncosift.stats.nan_quantiles import medians
from oncosift.subtype.scaling import Scaling


class Judged(NamedTuple):
    """``rescaled`` says why the samples are to be standardised among themselves, if they are.

    ``off_scale`` marks the samples that are unlike those whose scaling they take.
    """

    rescaled: str | None
    off_scale: np.ndarray


def describe_departures(departures: np.ndarray) -> str:
    distance, spread, residual = np.exp(medians(departures, axis=0))
    return (
        f"the values are not on the scale of the training samples (median |z| {distance:.2f} times theirs, "
        f"interquartile range {spread:.2f} times, residual {residual:.2f} times)"
    )


def judge_validation(values: np.ndarray, low: bool, scaling: Scaling, rules: NewData) -> Judged:
    """Use the training scaling if the samples are on its scale, or else their own if they are enough.

    On another platform the training scaling can put every sample in one subtype. ``low`` says that a
    gap in these samples means a low value.
    """
    departures = scaling.departures(values)
    rescaled = None
    if not (np.abs(medians(departures, axis=0)) <= scaling.limits(len(values), rules)).all():
        finding = f"Validation set: {describe_departures(departures)}."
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
    return Judged(rescaled, ~scaling.accepts(scaling.departures(values), rules))
