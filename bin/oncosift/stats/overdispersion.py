"""Do a clone's counts in two samples differ by more than those of the other clones do?

In each sample a clone's frequency is multiplied by its own gamma variable, with mean 1 and a coefficient of
variation ``cv``. Given the clone's total, its first count is then taken as binomial, with odds that are the
ratio of the depths times the ratio of the two variables. At equal depths this is the beta-binomial
distribution, and without variation it is the binomial limit of Fisher's exact test.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from scipy import special

_FEWEST_CLONES = 10  # With fewer, a sample says nothing about its reads per molecule.
_RARE = 0.8  # This share of a sample's clones, the smallest, are taken to come from about one molecule.
_INFORMATIVE = 10  # molecules, below which sampling noise hides a clone's variation
_FITTED_CLONES = 40, 1000  # The fewest and the most clones, largest first, on which the variation is fitted.
_TAIL = 0.25  # The fit matches the share of clones with a p-value below this.
_VARIATIONS = np.geomspace(0.2, 3.2, 33)  # No two samples of a person are taken to agree more closely.
_GRID = np.linspace(-16, 16, 321)  # standard deviations of the log ratio of the two variables


class CountTest(NamedTuple):
    p_value: np.ndarray
    """Two-sided, and missing for a clone with too few molecules to be tested."""
    cv: float


def reads_per_molecule(counts: np.ndarray) -> float:
    """The count of a clone that was sampled once: about 1 for cells or templates, and more after PCR.

    It is the median among the rare clones weighted by their reads, so sequencing errors do not lower it.
    """
    seen = counts[counts > 0]
    if len(seen) < _FEWEST_CLONES:
        return 1.0
    rare = np.sort(seen)[: int(_RARE * len(seen))]
    return float(np.quantile(rare, 0.5, weights=rare, method="inverted_cdf"))


def tails(first: np.ndarray, second: np.ndarray, odds: float, cv: float) -> tuple[np.ndarray, np.ndarray]:
    """The chances of a first count at most, and at least, as large. ``odds`` is the ratio of the depths."""
    shape = cv**-2
    shifts = _GRID * np.sqrt(2 * special.polygamma(1, shape))
    weights = special.softmax(shape * (special.log_expit(shifts) + special.log_expit(-shifts)))
    log_odds = np.log(odds) + shifts
    pairs, index = np.unique(np.column_stack([first, second]), axis=0, return_inverse=True)
    own, other = pairs[:, :1], pairs[:, 1:]
    at_most = special.bdtrc(other - 1, own + other, special.expit(-log_odds)) @ weights
    at_least = special.bdtrc(own - 1, own + other, special.expit(log_odds)) @ weights
    return at_most[index], at_least[index]


def fit_variation(first: np.ndarray, second: np.ndarray, odds: float) -> float:
    """The least ``cv`` that leaves no excess of large clones in the tails, with a standard error to spare.

    A clone that really changed counts once, however far it moved, so a minority of them do little harm.
    """
    totals = first + second
    count = np.clip((totals >= _INFORMATIVE).sum(), *_FITTED_CLONES)
    largest = np.argsort(-totals, kind="stable")[:count]
    allowed = _TAIL * len(largest) - np.sqrt(_TAIL * (1 - _TAIL) * len(largest))

    def fits(cv: float) -> bool:
        at_most, at_least = tails(first[largest], second[largest], odds, cv)
        # Counts are discrete, so a clone lies in a tail by the share of its own probability that does.
        own = np.maximum(at_most + at_least - 1, 1e-12)
        inside = sum(np.clip((_TAIL / 2 - side) / own + 1, 0, 1).sum() for side in (at_most, at_least))
        return bool(inside <= allowed)

    return float(_VARIATIONS[bisect_left(_VARIATIONS, True, hi=len(_VARIATIONS) - 1, key=fits)])


def compare_counts(first: np.ndarray, second: np.ndarray, fewest: int) -> CountTest:
    """Test each clone that has ``fewest`` molecules in all. The counts are those of two whole samples."""
    first, second = first / reads_per_molecule(first), second / reads_per_molecule(second)
    odds = first.sum() / second.sum()
    first, second = np.rint(first).astype(np.int64), np.rint(second).astype(np.int64)
    cv = fit_variation(first, second, odds)
    tested = first + second >= fewest
    p_value = np.full(len(first), np.nan)
    p_value[tested] = np.minimum(2 * np.minimum(*tails(first[tested], second[tested], odds, cv)), 1)
    return CountTest(p_value, cv)
