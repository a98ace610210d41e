"""Where a sequence's substitutions lie, as the text of the ``mut_sites`` column.

A site is a distance in bases from the end of FR3, where the last base of the conserved cysteine is 1. It ends
in ``c`` if it lies in CDR1 or CDR2. So ``12 130c`` is two substitutions, and ``none`` is none.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NO_SITES = "none"
PATTERN = rf"^({NO_SITES}|\d{{1,4}}c?( \d{{1,4}}c?)*)$"
WHOLE_V = 285  # Bases to the end of FR3 in the shorter heavy-chain V genes.


def write_sites(rows: np.ndarray, distances: np.ndarray, in_cdr: np.ndarray, size: int) -> pa.Array:
    """The text for each of ``size`` sequences, from each substitution's row, in rising order of rows."""
    spelt = [f"{at}{mark}" for at in range(distances.max(initial=0) + 1) for mark in ("", "c")]
    offsets = np.searchsorted(rows, np.arange(size + 1)).astype(np.int32)
    sites = pa.ListArray.from_arrays(offsets, pa.array(spelt).take(2 * distances + in_cdr))
    return pc.if_else(np.diff(offsets) > 0, pc.binary_join(sites, " "), NO_SITES)


def count_sites(texts: pa.Array, span: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's substitutions within ``span`` bases of the end of FR3: all of them, and those in CDRs."""
    lists = pc.split_pattern(pc.if_else(pc.equal(texts, NO_SITES), None, texts), " ")
    rows, sites = pc.list_parent_indices(lists).to_numpy(), pc.list_flatten(lists)
    within = pc.ascii_rtrim(sites, "c").cast(pa.int32()).to_numpy() <= span
    in_cdr = pc.ends_with(sites, "c").to_numpy(zero_copy_only=False)
    return np.bincount(rows, within, len(texts)), np.bincount(rows, within & in_cdr, len(texts))
