"""Count the distinct V-to-J sequences of a stream of aligned reads."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from oncosift.reads.packed import CODE_BITS, HIT, Alignments, kernel
from oncosift.reads.reference import Reference


class Sequences(NamedTuple):
    """Distinct sequences in the order of their first reads, with those reads' ids."""

    found: Alignments
    ids: pa.ChunkedArray
    counts: np.ndarray


class Tally:
    """Keeps one copy of each sequence, with the best quality that any of its reads had at each base."""

    def __init__(self, reference: Reference) -> None:
        self._tie_bytes = -(-len(reference.names) // 8)
        self._constant = np.packbits(
            np.arange(8 * self._tie_bytes) >= reference.c.first_tie, bitorder="little"
        )
        # A bytearray grows in place, where joining arrays would need the memory twice.
        self._bases, self._hits, self._ties, self._counts = (bytearray() for _ in range(4))
        self._ids: list[pa.Array] = []
        self._keys, self._rows = np.empty(0, np.uint64), np.empty(0, np.int64)
        self._isotypes: Counter[tuple[int, bytes]] = Counter()

    def add(self, found: Alignments, ids: pa.Array, counts: np.ndarray) -> None:
        """Add reads that have both a V and a J."""
        starts, lengths = _core(found.hits)
        keys, first, inverse = np.unique(
            digests(found.bases, starts, lengths), return_index=True, return_inverse=True
        )
        places = np.searchsorted(self._keys, keys)
        known = places < len(self._keys)
        known[known] = self._keys[places[known]] == keys[known]
        rows, new = np.empty(len(keys), np.int64), np.sort(first[~known])
        rows[known] = self._rows[places[known]]
        rows[inverse[new]] = len(self._keys) + np.arange(len(new))
        self._keys = np.insert(self._keys, places[~known], keys[~known])
        self._rows = np.insert(self._rows, places[~known], rows[~known])
        self._append(found.take(new), ids.take(new))

        rows, kept = rows[inverse], self._view()
        np.add.at(np.frombuffer(self._counts, np.int64), rows, counts)
        _raise_qualities(kept.bases, _core(kept.hits[rows])[0], found.bases, starts, lengths)
        self._vote_isotypes(rows, found.ties & self._constant, kept.ties[rows] & self._constant, counts)

    def sequences(self) -> Sequences:
        """What was added. A sequence's constant gene is the one that most of its reads have."""
        found, counts = self._view(), np.frombuffer(self._counts, np.int64)
        agreeing = np.where((found.ties & self._constant).any(axis=1), counts, 0)
        for (row, _), count in self._isotypes.items():
            agreeing[row] -= count
        for (row, call), count in self._isotypes.items():
            if count > agreeing[row] and any(call):
                agreeing[row] = count
                found.ties[row] = found.ties[row] & ~self._constant | np.frombuffer(call, np.uint8)
        return Sequences(found, pa.chunked_array(self._ids, pa.large_string()), counts)

    def _view(self) -> Alignments:
        ties = np.frombuffer(self._ties, np.uint8).reshape(-1, self._tie_bytes)
        return Alignments(np.frombuffer(self._bases, np.uint8), np.frombuffer(self._hits, HIT), ties)

    def _append(self, found: Alignments, ids: pa.Array) -> None:
        bases, hits, _ = found.cut_out()
        hits["origin"] += len(self._bases)
        self._bases += bases.tobytes()
        self._hits += hits.tobytes()
        self._ties += found.ties.tobytes()
        self._counts += bytes(8 * len(hits))
        self._ids.append(ids)

    def _vote_isotypes(
        self, rows: np.ndarray, calls: np.ndarray, first: np.ndarray, counts: np.ndarray
    ) -> None:
        """Record the reads whose constant gene is not that of their sequence's first read."""
        for read in np.flatnonzero((calls != first).any(axis=1)):
            self._isotypes[int(rows[read]), calls[read].tobytes()] += int(counts[read])


def digests(bases: np.ndarray, starts: np.ndarray, lengths: np.ndarray, step: int = 1) -> np.ndarray:
    """A 64-bit hash of the length and every ``step``-th base of each stretch, whatever their qualities."""
    out = np.empty(len(starts), np.uint64)
    _digests(bases, starts, lengths.astype(np.int64), step, out)
    return out


def _core(hits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the bases that certainly belong to the receptor start, and how many they are."""
    start = hits["v_start"].astype(np.int64) + hits["lead"]
    return hits["origin"] + start, hits["j_end"] - hits["trail"] - start


@kernel
def _digests(bases: np.ndarray, starts: np.ndarray, lengths: np.ndarray, step: int, out: np.ndarray) -> None:
    for row in range(len(out)):
        stretch, state = bases[starts[row] :], np.uint64(lengths[row])
        for block in range(0, lengths[row], 21 * step):
            word = 0
            for i in range(block, min(block + 21 * step, lengths[row]), step):
                word = word << 3 | stretch[i] & CODE_BITS
            state = (state ^ (state >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
            state = (state ^ (state >> np.uint64(32)) ^ np.uint64(word)) * np.uint64(0x94D049BB133111EB)
        out[row] = state


@kernel
def _raise_qualities(
    kept: np.ndarray, kept_starts: np.ndarray, bases: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> None:
    for row in range(len(starts)):
        ours, theirs = kept[kept_starts[row] :], bases[starts[row] :]
        for i in range(lengths[row]):
            ours[i] = max(ours[i], theirs[i])
