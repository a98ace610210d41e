"""Collect aligned reads with their UMIs, and give back one consensus for each molecule."""

import tempfile
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from oncosift.reads.genetic_code import N
from oncosift.reads.molecules import TAG, group_reads
from oncosift.reads.packed import (
    BEST_QUALITY,
    CODE_BITS,
    QUALITY_SHIFT,
    TRUSTED,
    Reads,
    gather,
    kernel,
    offsets_of,
)
from oncosift.reads.umis import require_random

_PRIMER = 30  # Copies of one molecule may have been primed by different V primers.
_CLEAR_LEAD = TRUSTED >> QUALITY_SHIFT


class Molecules(NamedTuple):
    """Each runs from V to J, and has the id of its best read."""

    consensus: Reads
    was_reversed: np.ndarray
    reads: np.ndarray
    ids: pa.Array


class TaggedReads:
    """Every read of a sample, since the copies of a molecule lie anywhere in the file."""

    def __init__(self, umi_length: int, name: str) -> None:
        self._umi_length, self._name = umi_length, name
        self._bases, self._tags, self._lengths, self._reversed = (bytearray() for _ in range(4))
        self._ids: list[pa.Array] = []

    def add(
        self, reads: Reads, hits: np.ndarray, umis: np.ndarray, ids: pa.Array, counts: np.ndarray
    ) -> None:
        """Add those of the reads that have both a V and a J."""
        kept = hits["j"] >= 0
        hits, lengths = hits[kept], np.diff(reads.offsets)[kept]
        bases, offsets = gather(reads.bases, hits["origin"], lengths)
        tags = np.empty(len(hits), TAG)
        tags["umi"], tags["count"] = umis[kept], counts[kept]
        tags["junction"] = len(self._bases) + offsets[:-1] + hits["v_anchor"]
        tags["length"] = hits["j_anchor"] + 3 - hits["v_anchor"]
        tags["before"] = np.maximum(hits["v_anchor"] - hits["v_start"] - _PRIMER, 0)
        self._bases += bases.tobytes()
        self._tags += tags.tobytes()
        self._lengths += lengths.tobytes()
        self._reversed += hits["reversed"].astype(bool).tobytes()
        self._ids.append(ids.filter(kept))

    def molecules(self, at_once: int) -> Iterator[Molecules]:
        """This uses the reads up. The consensuses wait on disk, which frees the memory for their tally."""
        if not self._tags:
            return
        bases, tags = np.frombuffer(self._bases, np.uint8), np.frombuffer(self._tags, TAG)
        lengths = np.frombuffer(self._lengths, np.int64)
        best, unrelated = group_reads(bases, tags, self._umi_length)
        require_random(tags["umi"][unrelated], self._umi_length, self._name)
        reads, order = Reads(bases, offsets_of(lengths)), np.argsort(best, kind="stable")
        rows, firsts = np.unique(best[order], return_index=True)
        _vote(reads, tags, rows, order, np.append(firsts, len(order)), np.empty((lengths.max(), 8), np.int64))
        sizes = np.add.reduceat(tags["count"][order], firsts)
        ids = pa.concat_arrays(self._ids).take(rows)
        was_reversed = np.frombuffer(self._reversed, bool)[rows]
        parts = [slice(start, start + at_once) for start in range(0, len(rows), at_once)]
        with tempfile.TemporaryFile() as file:
            for part in parts:
                for array in gather(bases, reads.offsets[rows[part]], lengths[rows[part]]):
                    np.save(file, array)
            del bases, tags, reads, best, order, self._bases, self._tags, self._ids
            file.seek(0)
            for part in parts:
                yield Molecules(
                    Reads(np.load(file), np.load(file)), was_reversed[part], sizes[part], ids[part]
                )


@kernel
def _vote(
    reads: Reads, tags: np.ndarray, rows: np.ndarray, order: np.ndarray, firsts: np.ndarray, votes: np.ndarray
) -> None:
    """Write each molecule's consensus over its best read. Copies are laid junction on junction."""
    for molecule, row in enumerate(rows):
        if firsts[molecule + 1] - firsts[molecule] == 1:
            continue
        consensus = reads.bases[reads.offsets[row] : reads.offsets[row + 1]]
        for i in range(len(consensus)):
            for code in range(N + 1):
                votes[i, code] = 0
        for copy in order[firsts[molecule] : firsts[molecule + 1]]:
            origin = tags[copy]["junction"] - tags[row]["junction"] + reads.offsets[row]
            start = max(reads.offsets[copy], origin)
            stretch = reads.bases[start : min(reads.offsets[copy + 1], origin + len(consensus))]
            columns, weight = votes[start - origin :], tags[copy]["count"]
            for i in range(len(stretch)):
                columns[i, stretch[i] & CODE_BITS] += (stretch[i] >> QUALITY_SHIFT) * weight
        for i in range(len(consensus)):
            consensus[i] = _elected(votes[i], consensus[i] & CODE_BITS)


@kernel
def _elected(votes: np.ndarray, own: int) -> int:
    """The base, with its lead as its quality. A tie keeps the best read's, so that no mosaic is made."""
    rival = 1 if own == 0 else 0
    for code in range(N):
        if code != own and votes[code] > votes[rival]:
            rival = code
    lead = votes[own] - votes[rival]
    if lead <= -_CLEAR_LEAD or (lead < 0 and votes[own] < _CLEAR_LEAD):
        own, lead = rival, -lead
    return own | min(max(lead, 0), BEST_QUALITY) << QUALITY_SHIFT
