"""The scale of a matrix, and its values on the log2 scale."""

import warnings
from typing import Literal

import numpy as np

from oncosift.errors import InputError
from oncosift.inputs.expression.counts import are_counts, log_counts

Scale = Literal["linear", "counts", "log", "log2", "log10", "ln"]
Kind = Literal["intensities", "ratios", "counts"]
TO_LOG2 = {"log": 1.0, "log2": 1.0, "log10": np.log2(10), "ln": np.log2(np.e)}
LARGEST_LOG = 64  # No instrument reports 2 ** 64.
_MOST_NEGATIVE = 0.3  # of the values of a linear matrix


def find_scale(values: np.ndarray, is_mass_spectrometry: bool, option: str) -> tuple[Scale, str]:
    """Counts, linear or logarithmic, from samples by features. Values do not show a logarithm's base."""
    known = values[np.abs(values) > 0]
    if not known.size:
        return "linear", "Read as linear."
    least, median, high, most = np.quantile(known, [0, 0.5, 0.99, 1], overwrite_input=True)
    has_tail = least > 0 and high > 4 * median
    is_linear = high > LARGEST_LOG or (has_tail and most > LARGEST_LOG)
    if least > 0 and (is_linear or has_tail) and not is_mass_spectrometry and are_counts(known):
        return "counts", (
            "Read as sequencing counts, since the values are small whole numbers: zeros are kept, and each "
            f"sample is scaled for its library size. For intensities, set {option} linear."
        )
    if is_linear:
        return "linear", f"Read as linear, since values reach {most:.3g}."
    if least > 0 and most <= 1 and high > 10 * median:
        return "linear", "Read as linear fractions, since values lie between 0 and 1 with a long upper tail."
    if least > 0 and 0.75 <= median <= 1.33:
        lower, upper = np.nanquantile(_medians(np.where(values > 0, values, np.nan)), [0.25, 0.75])
        if lower >= 0.6 and upper <= 1.67:
            return (
                "linear",
                f"Read as linear ratios, since values are positive and near 1; else set {option}.",
            )
    return "log", (
        f"Read as logarithms, since values run from {least:.3g} to {most:.3g}. Their base is unknown, so "
        f"no fold change is stated; {option} log2, log10 or ln gives it."
    )


def find_layer_scale(values: np.ndarray, is_mass_spectrometry: bool, option: str) -> tuple[Scale, str]:
    """As ``find_scale``, for a matrix that may also hold beta values or batch-corrected counts."""
    known = values[np.isfinite(values)]
    if are_proportions(values):
        return "log", "Read as proportions, such as methylation's beta values, which stay as they are."
    scale, reason = find_scale(values, is_mass_spectrometry, option)
    if scale == "linear" and not is_mass_spectrometry and 0 < np.mean(known < 0) <= _MOST_NEGATIVE:
        return "counts", "Read as batch-corrected counts, since values are large and some are negative."
    return scale, reason


def are_proportions(values: np.ndarray) -> bool:
    """Whether the values spread from 0 to 1. Shares of a sample's total stay near 0."""
    low, high = np.nanquantile(values, [0.01, 0.99])  # batch correction takes a few just outside
    return bool(low >= 0 and 0.5 < high <= 1 and np.nanmax(values) < 1.5)


def to_log2(
    values: np.ndarray, scale: str, is_mass_spectrometry: bool, place: str
) -> tuple[np.ndarray, list[str]]:
    """The values in log2, with NaN for not detected, and notes. ``place`` names the file and the option.

    Logarithms of an unknown base stay as they are.
    """
    known = values[np.isfinite(values)]
    negative, zeros = int((known < 0).sum()), int((known == 0).sum())
    if scale == "counts":
        if negative:
            raise InputError(f"{place}: {negative:,} values are negative, so these are not counts.")
        return log_counts(values), []
    if scale == "linear":
        if negative > _MOST_NEGATIVE * known.size:
            raise InputError(
                f"{place}: {negative / known.size:.0%} of the values are negative, so not linear."
            )
        notes = [f"{negative + zeros:,} values of 0 or less are read as not detected."] * bool(
            negative + zeros
        )
        return np.log2(np.where(values > 0, values, np.nan)), notes
    if np.abs(known).max(initial=0) > 4 * LARGEST_LOG:
        raise InputError(
            f"{place}: {known[np.abs(known).argmax()]:g} is too large for a logarithm. If it stands for a "
            "missing value, write NA; if the values are not logarithms, the scale is linear."
        )
    values = values * TO_LOG2[scale]
    if zeros and (known > 0).any():
        # A zero stands for a gap if it lies apart from the rest; among ratios or log counts it is a value.
        apart = np.quantile(known[known != 0], 0.01) * TO_LOG2[scale] > (0.5 if is_mass_spectrometry else 2)
        if apart:
            return np.where(values == 0, np.nan, values), [f"{zeros:,} zeros are read as not detected."]
    return values, []


def find_kind(values: np.ndarray) -> Kind:
    """Ratios, in log2, lie around 0 in every feature, so a gap among them says nothing about abundance."""
    known = values[np.isfinite(values)]
    if not known.size or not 0.2 <= (known < 0).mean() <= 0.8:
        return "intensities"
    if len(values) < 5:
        return "ratios"
    medians = _medians(values)
    between = np.nanmedian(np.abs(medians - np.nanmedian(medians)))
    return "intensities" if between > 2 * np.nanmedian(np.abs(values - medians)) else "ratios"


def _medians(values: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")
        return np.nanmedian(values, axis=0)
