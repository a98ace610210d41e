"""Say why a sample of reads cannot be analysed, or what to know about one that can."""

import re
from dataclasses import dataclass, field

import numpy as np

from oncosift.reads.align import align
from oncosift.reads.genetic_code import N
from oncosift.reads.germline import BUNDLED_LOCI
from oncosift.reads.library import Ends
from oncosift.reads.packed import CODE_BITS, LETTERS, Reads, offsets_of
from oncosift.reads.protein import translate
from oncosift.reads.reference import load_reference

STRAYS = 300  # Unaligned reads kept to name what else a library holds.
_FEW_MERGED, _SOME_UNMERGED = 0.25, 0.7
_FEW_ALIGNED, _SOME_UNALIGNED = 0.05, 0.5
_FEW_SPANNING = 0.25
_LOW_IDENTITY = 0.85
_LOCI = {"IGH": "IGH (heavy chains)", "IGK": "IGK (kappa light chains)", "IGL": "IGL (lambda light chains)"}
_T_CELLS = "T-cell receptors"
_T_CELL_JUNCTION = re.compile(rb"Y[FLYI]C[AVSIL][A-Z]{5,22}FG[A-Z]G")


@dataclass
class Funnel:
    """How many reads, or pairs, passed each stage."""

    reads_in: int = 0
    merged: int = 0
    with_v: int = 0
    aligned: int = 0
    strays: list[np.ndarray] = field(default_factory=list)


def exclusion(funnel: Funnel, locus: str, identity: float | None, foreign: bool) -> str | None:
    if not funnel.reads_in:
        return "the file has no reads"
    if funnel.merged < _FEW_MERGED * funnel.reads_in:
        return (
            f"the mates do not overlap: only {funnel.merged:,} of {funnel.reads_in:,} pairs could be merged. "
            "Give the mate that spans the junction alone, or a clone table from MiXCR"
        )
    share = f"only {funnel.aligned:,} of {funnel.merged:,} reads have an {locus} V and J gene"
    if funnel.aligned < _FEW_SPANNING * funnel.with_v and funnel.with_v > _FEW_SPANNING * funnel.merged:
        return f"the reads do not span the junction: {share}. Give both mates, or longer reads"
    if funnel.aligned < _FEW_ALIGNED * funnel.merged:
        if other := _other_locus(funnel.strays, locus):
            remedy = ". Give their alleles with --germline" * (other == _T_CELLS)
            return f"another locus: the reads look like {other}, and {share}{remedy}"
        return f"not receptor sequences: {share}"
    if foreign:
        return (
            f"the reads look like another species: median V identity is {identity:.0%}, and unrelated clones "
            "differ from the germline in the same way. Give that species' alleles with --germline"
        )
    return None


def notes(funnel: Funnel, locus: str, identity: float, ends: Ends) -> list[str]:
    found = []
    if funnel.merged < _SOME_UNMERGED * funnel.reads_in:
        found.append(
            f"Only {funnel.merged / funnel.reads_in:.0%} of pairs overlap, which favours short receptors."
        )
    if funnel.aligned < _SOME_UNALIGNED * funnel.merged:
        other = _other_locus(funnel.strays, locus)
        rest = f"; others look like {other}" if other else ""
        found.append(
            f"Only {funnel.aligned / funnel.merged:.0%} of reads have an {locus} V and J gene{rest}."
        )
    if ends.primer:
        found.append(
            f"The reads start with V primers, so their first {ends.primer} bases count no mutations."
        )
    if identity < _LOW_IDENTITY:
        found.append(f"Median V identity is only {identity:.0%}; check the species of the germline.")
    return found


def _other_locus(strays: list[np.ndarray], locus: str) -> str | None:
    """What at least a tenth of the unaligned reads look like."""
    if not strays:
        return None
    reads = Reads(np.concatenate(strays), offsets_of(np.array([len(read) for read in strays])))
    enough = len(strays) / 10
    hits = {
        other: align(reads, load_reference(None, None, other)).hits
        for other in BUNDLED_LOCI
        if other != locus
    }
    if named := [_LOCI[other] for other in hits if np.count_nonzero(hits[other]["v"] >= 0) >= enough]:
        return " and ".join(named)
    return _T_CELLS if sum(map(_has_t_cell_junction, strays)) >= enough else None


def _has_t_cell_junction(read: np.ndarray) -> bool:
    codes = read & CODE_BITS
    strands = LETTERS[np.concatenate([codes, np.where(codes == N, N, codes ^ 3)[::-1]])]
    frames = translate(strands, np.arange(3), np.maximum(len(strands) - np.arange(3), 0))
    return _T_CELL_JUNCTION.search(frames.bases.tobytes()) is not None
