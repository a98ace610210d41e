"""Junctions with their two conserved residues, whether a table gives them so or gives the bare CDR3."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.inputs.receptors.adapters import Fields
from oncosift.inputs.receptors.translation import translate
from oncosift.inputs.tables.columns import lengths, matches, only, present

# Anchors mutate now and then, so a column lacks one only if most of its rows do. Bare T-cell CDR3s often
# end in Phe, which makes the last residue the weaker evidence.
_MOST = 0.5
_ROWS_FOR_ONE_END = 10


def bases(cells: pa.Array) -> pa.Array:
    """DNA in upper case and without gaps."""
    cells = pc.ascii_upper(cells)
    for gap in ".-":
        if (data := cells.buffers()[2]) and (np.frombuffer(data, np.uint8) == ord(gap)).any():
            cells = pc.replace_substring(cells, gap, "")
    return only(cells, lengths(cells) > 0)


def with_junctions(fields: Fields, locus: str) -> Fields:
    """Fill both forms of the junction from the junction columns, or else from the CDR3 columns."""
    junction, protein = _anchored(fields, fields["junction"], fields["junction_aa"], locus)
    if (bare := ~present(junction) & ~present(protein)).any():
        dna, residues = _anchored(fields, only(fields["cdr3"], bare), only(fields["cdr3_aa"], bare), locus)
        junction, protein = pc.coalesce(junction, dna), pc.coalesce(protein, residues)
    return Fields(fields | {"junction": junction, "junction_aa": protein})


def _anchored(fields: Fields, dna: pa.Array, protein: pa.Array, locus: str) -> tuple[pa.Array, pa.Array]:
    """Take missing anchors from the nucleotides or the whole sequence, or else assume the usual ones."""
    dna, protein = bases(dna), pc.ascii_upper(protein)
    if not present(protein).all():
        protein = pc.coalesce(protein, translate(only(dna, ~present(protein))))
    start, end = _missing_anchors(protein, locus)
    if not start and not end:
        return dna, protein
    added = 3 * (start + end)
    whole = lengths(dna) == 3 * lengths(protein) + added
    core = only(dna, ~whole)
    reads = bases(pc.coalesce(fields["sequence_alignment"], fields["sequence"]))
    found = [
        read[at - 3 * start : at - 3 * start + len(part) + added]
        if part and read and (at := read.find(part)) >= 3 * start
        else None
        for read, part in zip(reads.to_pylist(), core.to_pylist(), strict=True)
    ]
    flanked = pa.array(found, pa.string())
    flanked = pc.coalesce(only(dna, whole), only(flanked, lengths(flanked) == lengths(core) + added))
    codon, residue = ("TGG", "W") if locus == "IGH" else ("TTC", "F")
    return (
        pc.coalesce(flanked, pc.binary_join_element_wise("TGT" * start, core, codon * end, "")),
        pc.coalesce(translate(flanked), pc.binary_join_element_wise("C" * start, protein, residue * end, "")),
    )


def _missing_anchors(protein: pa.Array, locus: str) -> tuple[bool, bool]:
    """Whether the column lacks the first anchor, Cys, and whether it lacks the last, Trp or Phe."""
    protein = protein.filter(matches(protein, "^[A-Z]+$"))
    if not len(protein):
        return False, False
    start = bool(matches(protein, "^C").mean() <= _MOST)
    end = bool(matches(protein, "W$" if locus == "IGH" else "[FW]$").mean() <= _MOST)
    if start and (end or locus != "IGH"):
        return True, True
    return (start, end) if len(protein) >= _ROWS_FOR_ONE_END else (False, False)
