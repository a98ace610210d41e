"""Translate many stretches of DNA at once."""

import numpy as np

from oncosift.reads.genetic_code import CODES, RESIDUES
from oncosift.reads.packed import Reads, kernel, offsets_of


def translate(letters: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Reads:
    """The whole codons of each stretch of ASCII ``letters``, with ``*`` for a stop."""
    offsets = offsets_of(lengths // 3)
    out = np.empty(offsets[-1], np.uint8)
    _translate(letters, starts.astype(np.int64), offsets, out)
    return Reads(out, offsets)


@kernel
def _translate(letters: np.ndarray, starts: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(starts)):
        dna, protein = letters[starts[row] :], out[offsets[row] : offsets[row + 1]]
        for i in range(len(protein)):
            protein[i] = RESIDUES[CODES[dna[3 * i]], CODES[dna[3 * i + 1]], CODES[dna[3 * i + 2]]]
