"""Translate whole columns of DNA."""

import numpy as np
import pyarrow as pa

from oncosift.inputs.cells import flat, lengths, only
from oncosift.reads.germline import GENETIC_CODE

_BASES = np.full(256, 4, np.uint8)
_BASES[list(b"TCAG")] = range(4)
_RESIDUES = np.full((5, 5, 5), ord("X"), np.uint8)
_RESIDUES[:4, :4, :4] = np.frombuffer(GENETIC_CODE.encode(), np.uint8).reshape(4, 4, 4)


def translate(dna: pa.Array) -> pa.Array:
    """Proteins, with X for an unclear codon; missing where the DNA is missing or not whole codons."""
    sizes = lengths(dna)
    whole = (sizes > 0) & (sizes % 3 == 0)
    bases, offsets = flat(only(dna, whole))
    codons = _BASES[bases].reshape(-1, 3)
    residues = _RESIDUES.ravel()[codons[:, 0] * 25 + codons[:, 1] * 5 + codons[:, 2]]
    proteins = pa.StringArray.from_buffers(len(dna), pa.py_buffer(offsets // 3), pa.py_buffer(residues))
    return only(proteins, whole)
