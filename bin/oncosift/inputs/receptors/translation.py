"""Translate whole columns of DNA."""

import pyarrow as pa

from oncosift.inputs.tables.columns import flat, lengths, only
from oncosift.reads.genetic_code import CODES, RESIDUES


def translate(dna: pa.Array) -> pa.Array:
    """Proteins, with X for a codon that may give several residues; missing unless the DNA is whole codons."""
    sizes = lengths(dna)
    whole = (sizes > 0) & (sizes % 3 == 0)
    bases, offsets = flat(only(dna, whole))
    codons = CODES[bases].reshape(-1, 3)
    residues = RESIDUES.ravel()[codons[:, 0] * 25 + codons[:, 1] * 5 + codons[:, 2]]
    proteins = pa.StringArray.from_buffers(len(dna), pa.py_buffer(offsets // 3), pa.py_buffer(residues))
    return only(proteins, whole)
