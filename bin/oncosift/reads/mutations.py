"""Set sequences beside their germline, and count their substitutions."""

from typing import NamedTuple

import numpy as np

from oncosift.reads.genetic_code import N
from oncosift.reads.packed import CODE_BITS, LETTERS, QUALITY_SHIFT, TRUSTED, Alignments, kernel, offsets_of
from oncosift.reads.reference import Reference, Segment

UNSEEN, SAME = 0, 1  # Any other entry of ``Comparison.columns`` is 2 + the base that replaced the germline's.
_PLAUSIBLE = 8 << QUALITY_SHIFT  # Phred 16.
_DOUBTFUL = 2  # Added to a site until its mismatch is known to count.
_MUTATED = 0.04  # Above this rate, a mismatch of Phred 16 to 19 is more often a mutation than an error.


class Comparison(NamedTuple):
    """``letters`` and ``germline`` match base for base, with N for what no germline gene gives."""

    offsets: np.ndarray
    letters: np.ndarray
    germline: np.ndarray
    columns: np.ndarray  # [sequence, position in its V allele], up to the cysteine, at trusted bases.
    bounds: np.ndarray  # [sequence, start of FR1 ... CDR3] in the sequence, or -1.
    substitutions: np.ndarray  # [sequence, framework or CDR]
    identity: np.ndarray  # Of V, as a fraction.
    sites: np.ndarray  # [sequence, distance from the end of FR3]: 1 + in a CDR, where one was counted.
    covered: np.ndarray  # Bases of V that were compared, from any primer to the end of FR3.


def sequence_ends(hits: np.ndarray) -> np.ndarray:
    return np.where(hits["j"] >= 0, hits["j_end"], hits["v_end"])


def compare(found: Alignments, reference: Reference) -> Comparison:
    """Compare sequences that have a V. Primer bases, Ns and doubtful bases are never substitutions."""
    count = len(found.hits)
    offsets = offsets_of(sequence_ends(found.hits) - found.hits["v_start"])
    out = Comparison(
        offsets,
        letters=np.empty(offsets[-1], np.uint8),
        germline=np.full(offsets[-1], LETTERS[N]),
        columns=np.zeros((count, reference.v.anchor + 3), np.uint8),
        bounds=np.full((count, 6), -1),
        substitutions=np.zeros((count, 2), np.int64),
        identity=np.empty(count),
        sites=np.zeros((count, reference.v.anchor + 4), np.uint8),
        covered=np.empty(count, np.int64),
    )
    _compare(found, reference.v, reference.d, reference.j, reference.v_bounds, out)
    return out


@kernel
def _compare(
    found: Alignments, v: Segment, d: Segment, j: Segment, bounds: np.ndarray, out: Comparison
) -> None:
    for row in range(len(found.hits)):
        hit = found.hits[row]
        letters = out.letters[out.offsets[row] : out.offsets[row + 1]]
        bases, germline = found.bases[hit.origin + hit.v_start :], out.germline[out.offsets[row] :]
        for i in range(len(letters)):
            letters[i] = LETTERS[bases[i] & CODE_BITS]
        if hit.d >= 0:
            codes = d.codes[hit.d][hit.d_germline_start :]
            _spell(codes, germline[hit.d_start - hit.v_start : hit.d_end - hit.v_start])
        if hit.j >= 0:
            codes = j.codes[hit.j][j.start[hit.j] + hit.j_germline_start :]
            _spell(codes, germline[hit.j_start - hit.v_start : hit.j_end - hit.v_start])
        _compare_v(bases, hit, v.codes[hit.v][v.start[hit.v] :], bounds[hit.v], germline, row, out)


@kernel
def _spell(codes: np.ndarray, letters: np.ndarray) -> None:
    for i in range(len(letters)):
        letters[i] = LETTERS[codes[i]]


@kernel
def _compare_v(
    bases: np.ndarray,
    hit: np.record,
    codes: np.ndarray,
    bounds: np.ndarray,
    germline: np.ndarray,
    row: int,
    out: Comparison,
) -> None:
    columns, counts, sites = out.columns[row], out.substitutions[row], out.sites[row]
    at, position, length = 0, np.int64(hit.v_germline_start), hit.v_end - hit.v_start
    known = same = doubtful_fr = doubtful_cdr = 0
    for gap in range(hit.gaps + 1):
        run = hit.gap_at[gap] - position if gap < hit.gaps else length - at
        size = int(hit.gap_size[gap]) if gap < hit.gaps else 0
        for region in range(6):
            # A boundary inside a deletion moves to its edge, and an insertion at a boundary joins the CDR.
            if position <= bounds[region] <= position + run - min(size, 0) and (
                out.bounds[row, region] < 0 or region % 2 == 0
            ):
                out.bounds[row, region] = at + min(bounds[region] - position, run)
        _spell(codes[position:], germline[at : at + run])
        for i in range(run):
            base, place = bases[at + i], position + i
            if base == N or codes[place] == N:
                continue
            matches = base & CODE_BITS == codes[place]
            known, same = known + 1, same + matches
            if place >= bounds[5] or at + i < hit.primer or base < _PLAUSIBLE:
                continue
            if base >= TRUSTED:
                columns[place] = SAME if matches else 2 + (base & CODE_BITS)
            if not matches:
                in_cdr = int(bounds[1] <= place < bounds[2] or bounds[3] <= place < bounds[4])
                sites[bounds[5] - place] = 1 + in_cdr + _DOUBTFUL * (base < TRUSTED)
                if base >= TRUSTED:
                    counts[in_cdr] += 1
                else:
                    doubtful_fr, doubtful_cdr = doubtful_fr + 1 - in_cdr, doubtful_cdr + in_cdr
        at, position, known = at + run + max(size, 0), position + run - min(size, 0), known + abs(size)
    is_mutated = counts[0] + counts[1] > _MUTATED * length
    if is_mutated:
        counts[0] += doubtful_fr
        counts[1] += doubtful_cdr
    if doubtful_fr + doubtful_cdr:
        for distance in range(len(sites)):
            if sites[distance] > _DOUBTFUL:
                sites[distance] = sites[distance] - _DOUBTFUL if is_mutated else 0
    out.covered[row] = max(bounds[5] - hit.v_germline_start - hit.primer, 0)
    out.identity[row] = same / known
