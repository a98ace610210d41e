"""Whether the samples form separate clusters, lie on a continuum, or are noise. Survival plays no part."""

from typing import Literal, NamedTuple

import numpy as np

from oncosift.settings.subtype import ClusterRange
from oncosift.stats.components import principal_components
from oncosift.stats.constants import ALPHA
from oncosift.stats.separation import separation

SLICES = 3  # A continuum has no number of its own. Three agreed best with published subtypes.
_FEWEST_COMPONENTS, _MOST_COMPONENTS, _SAMPLES_A_COMPONENT = 10, 15, 8
_EMPTY_VALLEY = 0.05
_BEYOND_NOISE = 1.25
_BULK, _REACH = 0.9, 2

Kind = Literal["clusters", "overlapping", "continuum", "noise"]


class Structure(NamedTuple):
    """``labels`` are the separate clusters, which may be ``overlapping``; without any they are all 0."""

    kind: Kind
    p_value: float
    labels: np.ndarray


def find_structure(values: np.ndarray, settings: ClusterRange) -> Structure:
    """Take the most clusters with a valley between every pair, with Bonferroni's correction over k."""
    points, none = capped(main_components(values), _REACH), np.zeros(len(values), int)
    fewest = smallest_subtype(len(values), settings)
    ks = range(2, min(settings.max_k, len(values) // max(fewest, 3)) + 1)
    found = {k: separation(points, k, fewest) for k in ks}
    p_values = {k: min(one.p_value * len(ks), 1) for k, one in found.items()}
    k = max((k for k in ks if p_values[k] < ALPHA), default=None)
    if k is None:
        return Structure(
            "continuum" if _covaries(values) else "noise", min(p_values.values(), default=1), none
        )
    return Structure(
        "overlapping" if found[k].valley > _EMPTY_VALLEY else "clusters", p_values[k], found[k].labels
    )


def smallest_subtype(samples: int, settings: ClusterRange) -> int:
    return max(settings.min_subtype_size, int(np.ceil(settings.min_subtype_share * samples)))


def main_components(values: np.ndarray) -> np.ndarray:
    count = np.clip(len(values) // _SAMPLES_A_COMPONENT, _FEWEST_COMPONENTS, _MOST_COMPONENTS)
    return principal_components(values, min(int(count), len(values) // 2))


def capped(points: np.ndarray, reach: float) -> np.ndarray:
    """Cap outlying distances from the centre, or a few wild samples would decide the clusters."""
    centred = points - np.median(points, axis=0)
    radii = np.linalg.norm(centred, axis=1, keepdims=True)
    limit = reach * np.quantile(radii, _BULK)
    return centred * (limit / radii.clip(limit)) if limit else centred


def _covaries(values: np.ndarray) -> bool:
    """Whether the first component exceeds what independent features give (Marchenko and Pastur 1967)."""
    z = values / values.std(axis=0).clip(1e-9)
    edge = (1 + np.sqrt(z.shape[1] / (len(z) - 1))) ** 2
    return bool(principal_components(z, 1).var() > _BEYOND_NOISE * edge)
