"""How reads and their alignments lie in memory for the compiled loops.

A base is one byte: its code (A, C, G, T, N = 0 to 4) in the low three bits and half its Phred quality above.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from oncosift.reads.genetic_code import CODES, N

# The loops allocate nothing, so they can do without reference counts, and they release the GIL.
kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]

CODE_BITS = 7
QUALITY_SHIFT = 3
BEST_QUALITY = 31
TRUSTED = 10 << QUALITY_SHIFT  # Bytes from here up have a Phred quality of at least 20.
LETTERS = np.frombuffer(b"ACGTN", np.uint8)

MOST_GAPS = 8
LOOSE_END = 9  # An alignment that stops this near the end of its read or allele is extended to it.
# Positions are 0-based in the read, once it is turned to run from V to J; ends are exclusive.
HIT = np.dtype(
    [
        ("origin", "i8"),  # Where the read's position 0 is in the array of bases.
        ("reversed", "i2"),
        *[(segment, "i2") for segment in "vdj"],  # The best allele's index, or -1.
        *[(f"{segment}_{place}", "i2") for segment in "vdj" for place in ("start", "end", "germline_start")],
        ("v_score", "i2"),
        ("v_anchor", "i2"),  # The junction's first base, or -1 if V stops short of it.
        ("j_anchor", "i2"),  # The first base of the junction's last codon.
        ("lead", "i2"),  # Bases at the start of V, and at the end of J, that match too poorly to align
        ("trail", "i2"),  # by themselves: mutated germline, or bases added in making the library.
        ("primer", "i2"),  # Bases at the start of V that come from a primer.
        ("gaps", "i2"),
        ("gap_at", "i2", MOST_GAPS),  # In the V allele.
        ("gap_size", "i2", MOST_GAPS),  # Positive for an insertion, negative for a deletion.
    ],
    align=True,
)


class Reads(NamedTuple):
    """Read ``i`` is ``bases[offsets[i]:offsets[i + 1]]``."""

    bases: np.ndarray
    offsets: np.ndarray


class Alignments(NamedTuple):
    """``hits`` has a ``HIT`` for each sequence, and ``ties`` a row of bits: the alleles that fit it best."""

    bases: np.ndarray
    hits: np.ndarray
    ties: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Alignments":
        return Alignments(self.bases, self.hits[rows], self.ties[rows])

    def cut_out(self) -> "Alignments":
        """A copy that holds only the bases from each V's start to its J's end."""
        hits = self.hits.copy()
        bases, offsets = gather(self.bases, hits["origin"] + hits["v_start"], hits["j_end"] - hits["v_start"])
        hits["origin"] = offsets[:-1] - hits["v_start"]
        return Alignments(bases, hits, self.ties)


def encode(sequence: str) -> np.ndarray:
    return CODES[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


def pack(sequences: list[str], qualities: list[str] | None = None) -> Reads:
    """Without Phred+33 ``qualities``, every base but N is trusted."""
    letters = np.frombuffer("".join(sequences).encode("ascii", "replace"), np.uint8)
    scores = np.frombuffer("".join(qualities).encode() if qualities else b"~" * len(letters), np.uint8)
    bases = np.empty(len(letters), np.uint8)
    _pack(letters, scores, bases)
    return Reads(bases, offsets_of(np.fromiter(map(len, sequences), np.int64, len(sequences))))


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def gather(values: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Reads:
    """Copy stretches of ``values`` end to end."""
    offsets = offsets_of(lengths)
    out = np.empty(offsets[-1], np.uint8)
    _gather(values, starts.astype(np.int64), offsets, out)
    return Reads(out, offsets)


def text(letters: Reads, present: np.ndarray) -> pa.Array:
    """ASCII bytes as an Arrow column, without a copy."""
    buffers = (letters.offsets, letters.bases, np.packbits(present, bitorder="little"))
    return pa.LargeStringArray.from_buffers(len(present), *map(pa.py_buffer, buffers))


@kernel
def _pack(letters: np.ndarray, scores: np.ndarray, bases: np.ndarray) -> None:
    for i in range(len(letters)):
        code = CODES[letters[i]]
        quality = min((max(scores[i], 33) - 33) >> 1, BEST_QUALITY)
        bases[i] = code if code == N else code | quality << QUALITY_SHIFT


@kernel
def _gather(values: np.ndarray, starts: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(starts)):
        source, target = values[starts[row] :], out[offsets[row] : offsets[row + 1]]
        for i in range(len(target)):
            target[i] = source[i]
