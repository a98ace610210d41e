"""Which chain a file holds, when --locus does not say."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.errors import InputError, examples
from oncosift.inputs.receptors.adapters import Fields
from oncosift.inputs.receptors.junctions import bases
from oncosift.inputs.receptors.translation import translate
from oncosift.inputs.tables.columns import matches, present

MAIN_CHAINS = ("IGH", "TRB")
STRAY_SHARE = 0.05  # A chain with a smaller share of a file has strayed into another's library.
# How junctions usually start or end, with or without their anchors. The first that fits decides.
_ENDS = (
    ("IGH", "^C.*W$"),
    ("TRB", "^C?(AS|SA|SV|ATS|AWS|AIS)"),
    ("IGH", "^C?[AVT][RK].*[^F]$"),
    ("IGK", "^C?[QMLH]Q"),
    ("IGL", "^C?(Q[SVA]|[SCN]S|GT|AAW)"),
    ("TRA", "^C?(A[VLMGAYFE]|VV|I[VL]|LV)"),
    ("TRB", "^C.*F$"),
)


def main_locus(rows: Mapping[str, float]) -> str | None:
    """IGH or TRB, whichever has more rows, unless both are strays; then the locus with the most."""
    found = sorted(locus for locus in rows if locus and rows[locus])
    least = STRAY_SHARE * sum(rows[locus] for locus in found)
    main = [locus for locus in found if locus in MAIN_CHAINS and rows[locus] >= least]
    return max(main or found, key=rows.__getitem__, default=None)


def one_locus(files: Iterable[tuple[str, str]]) -> str | None:
    """The locus of all these files or samples, which are given as (name, locus)."""
    names: dict[str, list[str]] = {}
    for name, locus in files:
        names.setdefault(locus, []).append(name)
    if len(names) > 1:
        found = "; ".join(f"{locus} in {examples(own, 3)}" for locus, own in sorted(names.items()))
        raise InputError(f"The files' main chains differ ({found}). Name the one to analyse with --locus.")
    return next(iter(names), None)


def row_loci(fields: Fields, asked: str | None) -> pa.Array:
    """The rows' loci. If no row names a gene or a locus, the junctions' ends give one for them all.

    The ends tell only IGH from TRB surely enough to overrule the locus that was asked for.
    """
    if present(fields["locus"]).any():
        return fields["locus"]
    dna = bases(pc.coalesce(fields["junction"], fields["cdr3"]))
    protein = pc.ascii_upper(pc.coalesce(fields["junction_aa"], fields["cdr3_aa"], translate(dna)))
    votes = np.select([matches(protein, ends) for _, ends in _ENDS], [locus for locus, _ in _ENDS], "")
    judged = next((str(locus) for locus, _ in Counter(votes[votes != ""]).most_common(1)), None)
    locus = judged if asked is None or {asked, judged} <= set(MAIN_CHAINS) else asked
    return pa.repeat(pa.scalar(locus, pa.string()), fields.rows)
