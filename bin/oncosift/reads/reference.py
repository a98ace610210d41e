"""A germline as the arrays that the aligner searches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oncosift.reads.constant import load_constant_genes
from oncosift.reads.genetic_code import N
from oncosift.reads.germline import Allele, Germline, load_germline
from oncosift.reads.packed import encode

OUTSIDE = 5  # The code of a column that an allele does not reach.
V_WORD = 9
D_WORD = 5
PROFILE_MATCH = 10  # Profile scores are log odds, in eighths of a nat.
# Half of human heavy chains use IGHJ4. These odds against the others are weaker than their use would give:
# they settle near ties, and one more matching base outweighs them for all but the two rare genes.
_HUMAN_J_USAGE = {"IGHJ1": 0.2, "IGHJ2": 0.2, "IGHJ3": 0.5, "IGHJ5": 0.5, "IGHJ6": 0.7}
# A class is called from 15 matching bases, or 18 of 20. Fewer could be an adapter that goes on like another
# class, since IgG and IgE start alike. A user's genes are called from 12.
_LEAST_CLASS, _LEAST_OWN_GENE = 45, 36


class Segment(NamedTuple):
    """Alleles as rows of codes, with their conserved codon (V and J) or first base in column ``anchor``."""

    codes: np.ndarray
    start: np.ndarray
    end: np.ndarray
    anchor: int
    first_tie: int  # The bit of the first allele in a row of ties.


class Words(NamedTuple):
    """Word ``w`` occurs at ``places[first[w]:first[w + 1]]``."""

    first: np.ndarray
    places: np.ndarray


@dataclass(frozen=True)
class Reference:
    germline: Germline
    v: Segment
    d: Segment
    j: Segment
    c: Segment
    names: tuple[str, ...]  # Of every allele, in the order of the tie bits.
    v_words: Words  # Places are columns.
    d_words: Words  # Places are indices into the flattened codes.
    v_profile: np.ndarray  # The score of [column, base, allele].
    v_bounds: np.ndarray  # Each allele's region boundaries.
    j_consensus: np.ndarray
    j_log_prior: np.ndarray  # Zero for the commonest allele.
    least_c: int  # The score that calls a constant gene.


@cache
def load_reference(germline: Path | None, constant_genes: Path | None, locus: str) -> Reference:
    alleles = load_germline(germline, locus)
    constants = load_constant_genes(constant_genes, locus)
    groups: list[Sequence[Allele]] = [alleles.v, alleles.d, alleles.j, constants]
    first_ties = np.cumsum([0, *map(len, groups)]).tolist()
    v, d, j, c = map(_segment, groups, first_ties)
    bounds = np.array([allele.bounds for allele in alleles.v])
    v_words, _, v_columns = _words(v, V_WORD)
    d_words, d_alleles, d_columns = _words(d, D_WORD)
    j_bases = (j.codes[:, :, None] == np.arange(N)).sum(axis=0)
    return Reference(
        alleles,
        v,
        d,
        j,
        c,
        names=tuple(allele.name for group in groups for allele in group),
        v_words=_index(v_words, v_columns, V_WORD),
        d_words=_index(d_words, d_alleles * d.codes.shape[1] + d_columns, D_WORD),
        v_profile=_profile(v, bounds),
        v_bounds=bounds,
        j_consensus=np.where(2 * j_bases.max(axis=1) > len(alleles.j), j_bases.argmax(axis=1), OUTSIDE),
        j_log_prior=np.log([1 if germline else _HUMAN_J_USAGE.get(allele.gene, 1) for allele in alleles.j]),
        least_c=_LEAST_OWN_GENE if constant_genes else _LEAST_CLASS,
    )


def _segment(alleles: Sequence[Allele], first_tie: int) -> Segment:
    anchors = np.array([getattr(allele, "anchor", 0) for allele in alleles], np.int64)
    anchor = int(anchors.max(initial=0))
    start = anchor - anchors
    end = start + np.array([len(allele.sequence) for allele in alleles], np.int64)
    codes = np.full((len(alleles), end.max(initial=V_WORD)), OUTSIDE, np.uint8)
    for row, allele in enumerate(alleles):
        codes[row, start[row] : end[row]] = encode(allele.sequence)
    return Segment(codes, start, end, anchor, first_tie)


def _words(segment: Segment, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every word of ``size`` plain bases as a number, with its allele and column."""
    windows = sliding_window_view(segment.codes, size, axis=1)
    alleles, columns = np.nonzero(windows.max(axis=2) < N)
    return windows[alleles, columns] @ 4 ** np.arange(size)[::-1], alleles, columns


def _index(words: np.ndarray, places: np.ndarray, size: int) -> Words:
    pairs = np.unique(words << 32 | places)
    first = np.cumsum(np.bincount((pairs >> 32) + 1, minlength=4**size + 1))
    return Words(first.astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32))


def _profile(v: Segment, bounds: np.ndarray) -> np.ndarray:
    """A mismatch costs less where hypermutation is common: in CDRs, at hot spots, and as a transition."""
    a, c, g, t = (v.codes == code for code in range(N))
    weak, purine, pyrimidine = a | t, a | g, c | t
    wrc = c & np.roll(purine, 1, 1) & np.roll(weak, 2, 1)
    gyw = g & np.roll(pyrimidine, -1, 1) & np.roll(weak, -2, 1)
    wa = (a & np.roll(weak, 1, 1)) | (t & np.roll(weak, -1, 1))
    position = np.arange(v.codes.shape[1]) - v.start[:, None]
    region = (position[:, :, None] >= bounds[:, None, 1:]).sum(axis=2)
    rate = 0.04 * np.where(region % 2, 2, 1) * np.select([wrc | gyw, wa], [3, 2], 1)
    codes, base = v.codes[:, :, None], np.arange(N)
    share = np.where(codes ^ base == 2, 0.5, 0.25)
    scores = np.where(codes == base, PROFILE_MATCH, np.round(8 * np.log(4 * rate[:, :, None] * share)))
    scores = np.where(codes >= N, 0, scores).transpose(1, 2, 0)
    # A whole number of vector registers wide.
    return np.ascontiguousarray(np.pad(scores, [(0, 0), (0, 0), (0, -len(v.codes) % 32)]), np.int16)
