"""Mutations and CDRs for the rows of a clone table that have a sequence and nothing else to give them."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.inputs.cells import lengths, matches, only, present
from oncosift.inputs.receptor_table import SCHEMA
from oncosift.inputs.words import counted

_LEAST_BASES = 220  # From the start of CDR1 to the end of the junction.
_LEAST_IDENTITY = 0.85  # Median. Human sets are above 0.9, and camelid and mouse ones near 0.8 or below.
_TRIAL = 200


def _lacking(part: pa.Table) -> np.ndarray:
    lacks = ~present(part["mut_fr"]) | ~present(part["cdr1_aa"]) | ~present(part["cdr2_aa"])
    return lacks & (lengths(part["sequence"]) >= _LEAST_BASES)


def realign(
    parts: list[pa.Table], locus: str, germline: Path | None, constant_genes: Path | None, threads: int
) -> list[str]:
    """Fill the gaps of the parts in place, and return notes. Genes and junctions stay as the file has them."""
    wanted = [_lacking(part) for part in parts]
    if not (total := sum(int(rows.sum()) for rows in wanted)):
        return []
    if germline is None and locus != "IGH":
        return [f"Mutations and CDR1-2 could be derived from the sequences with the {locus} --germline."]
    from oncosift.reads.annotate import annotate_sequences

    def annotate(sequences: pa.ChunkedArray) -> pa.Table:
        found = annotate_sequences(sequences.to_pylist(), germline, constant_genes, threads, locus)
        return pa.Table.from_pandas(found, preserve_index=False)

    trial = [part["sequence"].take(np.arange(0, len(part), len(part) // _TRIAL + 1)) for part in parts]
    sample = pa.chunked_array([chunk for column in trial for chunk in column.chunks])
    identity = annotate(sample.filter(lengths(sample) >= _LEAST_BASES))["v_identity"]
    if (pc.approximate_median(identity.fill_null(0)).as_py() or 0) < _LEAST_IDENTITY:
        return [
            "The sequences do not match the germline, perhaps being of another species, so no mutations or "
            "CDRs were derived from them. Give that species' --germline."
        ]
    for number, rows in enumerate(wanted):
        if rows.any():
            parts[number] = _filled(parts[number], rows, annotate(parts[number]["sequence"].filter(rows)))
    return [f"{counted(total, 'sequence')} lacked mutations or CDR1-2, and were aligned to the germline."]


def _filled(part: pa.Table, rows: np.ndarray, found: pa.Table) -> pa.Table:
    places = pa.array(np.cumsum(rows) - 1, mask=~rows)
    new = {name: found[name].cast(SCHEMA.field(name).type).take(places) for name in ("mut_fr", "mut_cdr")}
    for name in ("cdr1_aa", "cdr2_aa"):
        protein = found[name].cast(pa.string()).take(places)
        new[name] = only(protein, matches(protein, "^[AC-IK-NP-TVWY]+$"))
    new["mut_total"] = pc.add(new["mut_fr"], new["mut_cdr"])
    for name, values in new.items():
        part = part.set_column(SCHEMA.get_field_index(name), name, pc.coalesce(part[name], values))
    return part
