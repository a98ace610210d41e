"""Base codes and the standard genetic code as look-up tables. Nothing here needs Numba."""

from itertools import product

import numpy as np

GENETIC_CODE = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"  # Bases in the order TCAG.

N = 4  # The code of an unknown base. A, C, G and T are 0 to 3.
CODES = np.full(256, N, np.uint8)
CODES[list(b"ACGTUacgtu")] = [0, 1, 2, 3, 3] * 2


def _residues() -> np.ndarray:
    """By three base codes. A codon with an N is X unless every base in its place gives the same residue."""
    order = ["TCAG".index(base) for base in "ACGT"]
    plain = np.frombuffer(GENETIC_CODE.encode(), np.uint8).reshape(N, N, N)[np.ix_(order, order, order)]
    table = np.empty((N + 1,) * 3, np.uint8)
    for codon in product(range(N + 1), repeat=3):
        options = set(plain[tuple(slice(None) if code == N else code for code in codon)].flat)
        table[codon] = options.pop() if len(options) == 1 else ord("X")
    return table


RESIDUES = _residues()
