"""Samples that were measured, or copied, under two ids."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from oncosift.errors import InputError
from oncosift.formatting import counted

_FEWEST_SAMPLES = 10
_MOST_FEATURES = 2_000
_FEWEST_FEATURES = 20
_FEWEST_FOR_NOISE = 50  # With fewer features, unrelated tumours can be as close as repeated runs.
_LARGEST_Z = 3
_NEIGHBOUR = 4
_BLOCK = 1_000
_ROUNDING = 1e-5
# A pair's distance, as a share of the distance to their fourth nearest neighbours.
_NEAR = 0.3
_COPY = 0.03
_SAME_TIME = 0.01
_FEW_REPEATS = 0.02  # of the samples
_NAMED = 10


class Pair(NamedTuple):
    first: str
    second: str
    is_copy: bool


def near_identical(values: pd.DataFrame) -> list[Pair]:
    """The pairs of rows that are far closer to each other than either is to its other neighbours.

    Distance is one minus the correlation of z-scores. A tight subtype gives no pairs, since there the
    other neighbours are close too.
    """
    if len(values) < _FEWEST_SAMPLES:
        return []
    z = _profiles(values)
    if z.shape[1] < _FEWEST_FEATURES:
        return []
    nearest = np.empty((len(z), _NEIGHBOUR), int)
    distance = np.empty(nearest.shape)
    for rows in np.array_split(np.arange(len(z)), 1 + len(z) // _BLOCK):
        block = 1 - z[rows] @ z.T
        block[np.arange(len(rows)), rows] = np.inf
        nearest[rows] = np.argpartition(block, _NEIGHBOUR - 1)[:, :_NEIGHBOUR]
        distance[rows] = np.take_along_axis(block, nearest[rows], 1)
    reach = distance.max(axis=1).clip(_ROUNDING)
    share = np.where(distance < _ROUNDING, 0, distance / np.minimum(reach[:, None], reach[nearest]))
    pairs = set()
    for row, at in np.argwhere(share < (_NEAR if z.shape[1] >= _FEWEST_FOR_NOISE else _COPY)):
        first, second = sorted(values.index[[row, nearest[row, at]]])
        pairs.add(Pair(first, second, bool(share[row, at] < _COPY)))
    return sorted(pairs)


def _profiles(values: pd.DataFrame) -> np.ndarray:
    """Rows of unit length, from the z-scores of the most variable features that half the samples have."""
    common = values.loc[:, 2 * values.count() >= len(values)]
    centred = common - common.mean()
    centred = centred.sub(centred.mean(axis=1), axis=0)
    sd = centred.std().nlargest(_MOST_FEATURES)
    sd = sd[sd > _ROUNDING]
    z = (centred[sd.index] / sd).fillna(0).to_numpy().clip(-_LARGEST_Z, _LARGEST_Z)
    return z / np.linalg.norm(z, axis=1, keepdims=True).clip(_ROUNDING)


def near_identical_across(first: pd.DataFrame, second: pd.DataFrame) -> list[Pair]:
    """The pairs with a row in each table: as the values are, and with each table standardised in itself."""
    tables = [first[second.columns], second]
    pairs = near_identical(pd.concat(tables))
    if min(map(len, tables)) >= _FEWEST_SAMPLES:
        pairs += near_identical(pd.concat((table - table.mean()) / table.std() for table in tables))
    across = [pair for pair in sorted(pairs) if (pair.first in first.index) != (pair.second in first.index)]
    return list({pair[:2]: pair for pair in across}.values())


def check_pairs(pairs: list[Pair], outcome: pd.DataFrame, samples: int, place: str) -> list[str]:
    """Refuse copies, pairs with one follow-up, and more than a few repeats among this many samples.

    What remains are the odd mislabelled tubes that public cohorts have. Their follow-up is that of two
    patients, so no one counts twice, and they are named in the notes that are returned.
    """
    if not pairs:
        return []

    def is_one_patient(pair: Pair) -> bool:
        one, other = (outcome.loc[name, ["time", "event"]].to_numpy(float) for name in pair[:2])
        return pair.is_copy or np.allclose(one, other, rtol=_SAME_TIME)

    are_many = len({pair.second for pair in pairs}) > _FEW_REPEATS * samples
    if refused := pairs if are_many else list(filter(is_one_patient, pairs)):
        raise InputError(
            f"{place}: {_listed(refused)}. Each patient must count once. Remove one sample of each pair, or "
            'within a cohort give both the same id in a clinical column "patient".'
        )
    return [
        f"{place}: {_listed(pairs)}. Their follow-up differs, so they count as different patients. "
        "Check whether a sample was mislabelled."
    ]


def _listed(pairs: list[Pair]) -> str:
    names = "; ".join(f'"{pair.first}" and "{pair.second}"' for pair in pairs[:_NAMED])
    more = f"; and {len(pairs) - _NAMED:,} more" * (len(pairs) > _NAMED)
    return f"the profiles are near-identical in {counted(len(pairs), 'pair')} of samples ({names}{more})"
