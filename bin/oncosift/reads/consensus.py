"""Collect aligned reads with their UMIs, and give back one consensus for each molecule."""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from oncosift.reads.align import align
from oncosift.reads.genetic_code import N
from oncosift.reads.molecules import TAG, group_reads
from oncosift.reads.packed import (
    BEST_QUALITY,
    CODE_BITS,
    HIT,
    QUALITY_SHIFT,
    TRUSTED,
    Alignments,
    Reads,
    gather,
    kernel,
    offsets_of,
)
from oncosift.reads.reference import Reference
from oncosift.reads.umis import require_random

_PRIMER = 30  # Copies of one molecule may have been primed by different V primers.
_CLEAR_LEAD = TRUSTED >> QUALITY_SHIFT


class Molecules(NamedTuple):
    """Each has the alignment and the id of its best read."""

    consensus: Reads
    hits: np.ndarray
    ties: np.ndarray
    reads: np.ndarray
    ids: pa.Array

    def aligned(self, reference: Reference) -> Alignments:
        """Those of several reads are aligned again, since the vote may have changed them."""
        (bases, offsets), rows = self.consensus, np.flatnonzero(self.reads > 1)
        again = align(gather(bases, offsets[rows], np.diff(offsets)[rows]), reference)
        again.hits["origin"] += len(bases)
        again.hits["reversed"] ^= self.hits["reversed"][rows]
        self.hits["origin"] = offsets[:-1]
        self.hits[rows], self.ties[rows] = again.hits, again.ties
        return Alignments(np.concatenate([bases, again.bases]), self.hits, self.ties)


class TaggedReads:
    """Every read of a sample, since a molecule's copies lie anywhere. Alignments wait in ``scratch``."""

    def __init__(self, umi_length: int, name: str, scratch: IO[bytes]) -> None:
        self._umi_length, self._name, self._scratch = umi_length, name, scratch
        self._bases, self._tags, self._lengths = (bytearray() for _ in range(3))
        self._ids: list[pa.Array] = []

    def add(
        self, reads: Reads, found: Alignments, umis: np.ndarray, ids: pa.Array, counts: np.ndarray
    ) -> None:
        """Add those of the reads that have both a V and a J."""
        kept = found.hits["j"] >= 0
        hits, lengths = found.hits[kept], np.diff(reads.offsets)[kept]
        bases, offsets = gather(reads.bases, hits["origin"], lengths)
        tags = np.empty(len(hits), TAG)
        tags["umi"], tags["count"] = umis[kept], counts[kept]
        tags["junction"] = len(self._bases) + offsets[:-1] + hits["v_anchor"]
        tags["length"] = hits["j_anchor"] + 3 - hits["v_anchor"]
        tags["before"] = np.maximum(hits["v_anchor"] - hits["v_start"] - _PRIMER, 0)
        self._bases += bases.tobytes()
        self._tags += tags.tobytes()
        self._lengths += lengths.tobytes()
        np.save(self._scratch, hits)
        np.save(self._scratch, found.ties[kept])
        self._ids.append(ids.filter(kept))

    def molecules(self) -> Iterator[Molecules]:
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
        starts = offsets_of(np.array([len(ids) for ids in self._ids]))
        parts = [slice(*ends) for ends in pairwise(np.searchsorted(rows, starts))]
        with tempfile.TemporaryFile() as file:
            for part in parts:
                for array in gather(bases, reads.offsets[rows[part]], lengths[rows[part]]):
                    np.save(file, array)
            del bases, tags, lengths, reads, best, order, self._bases, self._tags, self._lengths
            file.seek(0)
            self._scratch.seek(0)
            for part, start in zip(parts, starts, strict=False):
                own, consensus = rows[part] - start, Reads(np.load(file), np.load(file))
                # A saved record type loses its alignment, and Numba would compile every loop again for it.
                hits = np.load(self._scratch).view(HIT)
                ties, ids = np.load(self._scratch), self._ids.pop(0)
                if len(own):
                    yield Molecules(consensus, hits[own], ties[own], sizes[part], ids.take(own))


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
