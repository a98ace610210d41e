"""Translate many stretches of DNA at once."""

from itertools import product

import numpy as np

from oncosift.reads.germline import GENETIC_CODE
from oncosift.reads.packed import CODES, N, Reads, kernel, offsets_of


def _residues() -> np.ndarray:
    """By three base codes. A codon with an N is X unless every base in its place gives the same residue."""
    order = ["TCAG".index(base) for base in "ACGT"]
    plain = np.frombuffer(GENETIC_CODE.encode(), np.uint8).reshape(N, N, N)[np.ix_(order, order, order)]
    table = np.empty((N + 1,) * 3, np.uint8)
    for codon in product(range(N + 1), repeat=3):
        options = set(plain[tuple(slice(None) if code == N else code for code in codon)].flat)
        table[codon] = options.pop() if len(options) == 1 else ord("X")
    return table


_RESIDUES = _residues()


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
            protein[i] = _RESIDUES[CODES[dna[3 * i]], CODES[dna[3 * i + 1]], CODES[dna[3 * i + 2]]]
