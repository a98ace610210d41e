"""Find each read's strand and V allele.

All alleles lie in one set of columns, with the conserved cysteine in the same one. A *shift* is a read's
position less its column. Shared words vote for the shift, and one pass down the columns scores every allele
on it. Only a read that another shift would help to explain pays for alignment with gaps.
"""

from typing import NamedTuple

import numpy as np

from oncosift.reads.genetic_code import N
from oncosift.reads.packed import CODE_BITS, LOOSE_END, MOST_GAPS, QUALITY_SHIFT, Alignments, kernel
from oncosift.reads.reference import OUTSIDE, PROFILE_MATCH, V_WORD, Reference, Segment, Words

_MATCH, _MISMATCH, _GAP_OPEN = 2, -3, 14  # A gap also costs 1 a base.
_SURE_SCORE = 130  # More than another locus reaches.
_LEAST_SCORE = 40  # Enough if the alignment spans most of what the read could hold.
_REACH = 30  # An alignment is extended this far to the cysteine, or to the start if that resembles germline.
_SHORT_INDEL, _LONG_INDEL = 15, 60  # Found without, and with, shared words on both sides.
_BAND = 64
_SHIFTS = 4
_LENGTHS = 3  # Alleles of this many lengths are tried with gaps.
_BLOCK = 16
_POOR_FIT = 4 * (_MATCH - _MISMATCH)
_PROMISE = 4 * PROFILE_MATCH
_ANCHOR_BONUS = 10  # For reaching the cysteine, as nearly every V does.
_LEGIBLE = 4 << QUALITY_SHIFT  # Poorer bases have no say in the choice of allele.
_LONGEST_READ = 30_000


_Row = tuple[np.ndarray, np.ndarray]


class _Work(NamedTuple):
    votes: np.ndarray
    shifts: np.ndarray
    row: np.ndarray  # The read's base in each column.
    scores: np.ndarray  # Four rows of a score for each allele.
    window: np.ndarray
    cells: np.ndarray
    deleting: np.ndarray
    path: np.ndarray  # The (column, size) of each gap, from the last to the first.


def align_v(found: Alignments, offsets: np.ndarray, reference: Reference) -> None:
    """Fill in the V fields and ties, and reverse-complement in place the reads that need it."""
    columns, _, alleles = reference.v_profile.shape
    work = _Work(
        votes=np.empty(_LONGEST_READ + columns, np.int16),
        shifts=np.empty(_SHIFTS, np.int64),
        row=np.empty(columns, np.uint8),
        scores=np.empty((4, alleles), np.int16),
        window=np.empty(columns + _BAND, np.int16),
        cells=np.zeros((columns + 1, _BAND + 1), np.int16),
        deleting=np.zeros((columns + 1, _BAND + 1), np.int16),
        path=np.empty((MOST_GAPS, 2), np.int64),
    )
    _align(found, offsets, reference.v, reference.v_words, reference.v_profile, work)


@kernel
def _align(
    found: Alignments, offsets: np.ndarray, v: Segment, words: Words, profile: np.ndarray, work: _Work
) -> None:
    for index in range(len(found.hits)):
        read, hit = found.bases[offsets[index] : offsets[index + 1]], found.hits[index]
        if len(read) > _LONGEST_READ:
            continue
        forward, backward = _shared_words(read, words.first)
        for attempt in range(2 if 2 * min(forward, backward) > max(forward, backward) else 1):
            if attempt or backward > forward:
                _turn(read)
                hit.reversed = 1 - hit.reversed
            shifts = _vote(read, words, len(work.row), work)
            if shifts and _place(read, shifts, v, profile, work, hit, found.ties[index]):
                break


@kernel
def _shared_words(read: np.ndarray, first: np.ndarray) -> tuple[int, int]:
    word = opposite = forward = backward = 0
    for i in range(len(read)):
        code = read[i] & 3
        word = (word << 2 | code) & (4**V_WORD - 1)
        opposite = opposite >> 2 | (code ^ 3) << (2 * V_WORD - 2)
        if i & 1:
            forward += first[word + 1] > first[word]
            backward += first[opposite + 1] > first[opposite]
    return forward, backward


@kernel
def _turn(read: np.ndarray) -> None:
    for i in range((len(read) + 1) >> 1):
        left, right = read[i], read[len(read) - 1 - i]
        read[i], read[len(read) - 1 - i] = (
            (right if right == N else right ^ 3),
            (left if left == N else left ^ 3),
        )


@kernel
def _vote(read: np.ndarray, words: Words, columns: int, work: _Work) -> int:
    """Put the best shift, and the best few near it, in ``work.shifts``; return how many there are.

    The last place is kept for the far side of a long indel, which genes of other lengths can outvote.
    """
    votes = work.votes[: len(read) + columns]
    for i in range(len(votes)):
        votes[i] = 0
    word = 0
    for i in range(len(read)):
        word = (word << 2 | read[i] & 3) & (4**V_WORD - 1)
        if i >= V_WORD - 1:
            for place in range(words.first[word], words.first[word + 1]):
                votes[i - (V_WORD - 1) - words.places[place] + columns] += 1
    low, high = 0, len(votes)
    for rank in range(_SHIFTS):
        if rank == _SHIFTS - 1:
            lowest = _band(work.shifts, rank, 0) + columns
            for i in range(max(lowest, 0), min(lowest + _BAND, len(votes))):
                votes[i] = 0
        best = low + _argmax(votes[low:high])
        if votes[best] < 3:
            return rank
        votes[best], work.shifts[rank] = 0, best - columns
        if rank == 0:
            low, high = max(best - _LONG_INDEL, 0), best + _LONG_INDEL + 1
    return _SHIFTS


@kernel
def _place(
    read: np.ndarray,
    shifts: int,
    v: Segment,
    profile: np.ndarray,
    work: _Work,
    hit: np.record,
    ties: np.ndarray,
) -> bool:
    """Align the read on the voted shifts and fill in ``hit``; False if it holds no V gene."""
    shift, stop, scores = work.shifts[0], v.anchor + 3, work.scores[0]
    low, high = max(-shift, 0), min(len(read) - shift, stop)
    _score_alleles(read, shift, low, high, profile, scores, np.bool_(True))
    allele = _argmax(scores[: len(v.start)])
    codes, low = v.codes[allele], max(low, v.start[allele])
    score, start, end = _ungapped(read, shift, codes, low, high)
    gaps, last_shift, complete = 0, shift, start == low
    broken = _flank_fits(read, shift, codes, low, start, _GAP_OPEN) or _flank_fits(
        read, shift, codes, end, high, _GAP_OPEN - _ANCHOR_BONUS // 2
    )
    # An indel can also give a read the length of another gene, which then fits from end to end, but poorly.
    suspect = broken or (shifts > 1 and _MATCH * (high - low) - score >= _POOR_FIT)
    promising = suspect and _estimate_gapped(read, shifts, v, profile, work) > scores[allele] + _PROMISE
    if broken or promising:
        complete = False
        for _ in range(_LENGTHS if promising else 1):
            other = _next_length(v, work.scores[1])
            if other < 0:
                break
            for rank in range(shifts):
                lowest = _band(work.shifts, shifts, rank)
                if rank and lowest == _band(work.shifts, shifts, 0):
                    continue
                fit = _gapped(read, lowest, v.codes[other][:stop], score, work)
                if fit[0] > score:
                    score, start, end, shift, last_shift, gaps = fit
                    allele = other
                    for gap in range(gaps):
                        hit.gap_at[gap] = work.path[gaps - 1 - gap, 0]
                        hit.gap_size[gap] = work.path[gaps - 1 - gap, 1]
        low, high = max(-shift, v.start[allele]), min(len(read) - last_shift, stop)
    if score < _LEAST_SCORE or (score < _SURE_SCORE and 2 * (end - start) <= high - low):
        return False

    if high - end <= _REACH:
        end = high
    if not complete or end < high:
        _score_path(read, shift, start, end, hit, gaps, profile, scores)
    allele, tail = _choose(read, last_shift, end == stop, v.start[allele] if gaps else -1, v, scores, ties)

    first = v.start[allele]
    start, low = max(start, first), max(-shift, first)
    extended = (
        low if start - low <= LOOSE_END or _resembles(read, shift, v.codes[allele], low, start) else start
    )
    hit.lead = start - extended
    hit.v, hit.v_score, hit.gaps, hit.v_germline_start = allele, score, gaps, extended - first
    hit.v_start, hit.v_end = extended + shift, end + tail + last_shift
    hit.v_anchor = v.anchor + last_shift if end == stop else -1
    for gap in range(gaps):
        hit.gap_at[gap] -= first
    return True


@kernel
def _score_alleles(
    read: np.ndarray, shift: int, low: int, high: int, profile: np.ndarray, scores: np.ndarray, reset: bool
) -> None:
    if reset:
        for allele in range(len(scores)):
            scores[allele] = 0
    for column in range(max(low, -shift), min(high, len(read) - shift)):
        base = read[column + shift]
        if base >= _LEGIBLE:
            gains = profile[column, base & 3]
            for allele in range(len(scores)):
                scores[allele] += gains[allele]


@kernel
def _score_path(
    read: np.ndarray,
    shift: int,
    start: int,
    end: int,
    hit: np.record,
    gaps: int,
    profile: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Score every allele along one alignment, gaps and all."""
    for gap in range(gaps + 1):
        until = hit.gap_at[gap] if gap < gaps else end
        _score_alleles(read, shift, start, until, profile, scores, gap == 0)
        if gap < gaps:
            start, shift = until + max(-hit.gap_size[gap], 0), shift + hit.gap_size[gap]


@kernel
def _choose(
    read: np.ndarray, shift: int, anchored: bool, start: int, v: Segment, scores: np.ndarray, ties: np.ndarray
) -> tuple[int, int]:
    """The best allele and its bases past the cysteine, which count for as far as they help.

    Unless ``start`` is -1, only alleles that begin in that column compete.
    """
    best, chosen, chosen_tail = -(2**15), 0, 0
    floor = scores[_argmax(scores[: len(v.start)])] - 10 * PROFILE_MATCH if start < 0 else best
    for allele in range(len(v.start)):
        if scores[allele] < floor or (start >= 0 and v.start[allele] != start):
            scores[allele] = -(2**15)
            continue
        gain = total = tail = 0
        for column in range(v.anchor + 3, min(v.end[allele], len(read) - shift) if anchored else 0):
            total += PROFILE_MATCH if read[column + shift] & CODE_BITS == v.codes[allele, column] else -14
            if total > gain:
                gain, tail = total, column - v.anchor - 2
        scores[allele] += gain
        if scores[allele] > best:
            best, chosen, chosen_tail = scores[allele], allele, tail
    for allele in range(chosen, len(v.start)):
        if scores[allele] == best:
            ties[allele >> 3] |= 1 << (allele & 7)
    return chosen, chosen_tail


@kernel
def _argmax(values: np.ndarray) -> int:
    top = values[0]
    for i in range(len(values)):
        top = max(top, values[i])
    best = 0
    while values[best] != top:
        best += 1
    return best


@kernel
def _pair_score(code: int, germline: int) -> np.int16:
    return (
        np.int16(0) if code == np.int16(N) else np.int16(_MATCH) if code == germline else np.int16(_MISMATCH)
    )


@kernel
def _ungapped(read: np.ndarray, shift: int, codes: np.ndarray, low: int, high: int) -> tuple[int, int, int]:
    """The score, first column and end of the best stretch between two columns."""
    low, high = max(low, -shift), min(high, len(read) - shift)
    best = total = 0
    start = best_start = best_end = low
    for column in range(low, high):
        total += _pair_score(read[column + shift] & CODE_BITS, codes[column])
        if total <= 0:
            total, start = 0, column + 1
        elif total > best:
            best, best_start, best_end = total, start, column + 1
    return best, best_start, best_end


@kernel
def _resembles(read: np.ndarray, shift: int, codes: np.ndarray, low: int, high: int) -> bool:
    """Whether a short unaligned flank is more like heavily mutated germline than like chance."""
    same = 0
    for column in range(low, high):
        same += read[column + shift] & CODE_BITS == codes[column]
    return high - low <= _REACH and 5 * same >= 2 * (high - low)


@kernel
def _flank_fits(read: np.ndarray, shift: int, codes: np.ndarray, low: int, high: int, cost: int) -> bool:
    """Whether a gap might bring these unaligned columns into the alignment."""
    if high - low >= _LONG_INDEL:
        return True
    if _MATCH * (high - low) > _GAP_OPEN:
        for moved in range(shift - _SHORT_INDEL, shift + _SHORT_INDEL + 1):
            if moved != shift and _ungapped(read, moved, codes, low, high)[0] > cost + abs(moved - shift):
                return True
    return False


@kernel
def _estimate_gapped(read: np.ndarray, shifts: int, v: Segment, profile: np.ndarray, work: _Work) -> int:
    """Estimate gapped scores, in ``work.scores[1]``, by giving each block its best shift; return the best."""
    total, best, block = work.scores[1], work.scores[2], work.scores[3]
    for allele in range(len(total)):
        total[allele] = best[allele] = 0
    for low in range(0, v.anchor + 3, _BLOCK):
        for rank in range(shifts):
            high = min(low + _BLOCK, v.anchor + 3)
            _score_alleles(read, work.shifts[rank], low, high, profile, block, np.bool_(True))
            for allele in range(len(total)):
                best[allele] = max(best[allele], block[allele])
        for allele in range(len(total)):
            total[allele] += best[allele]
            best[allele] = 0
    top = total[_argmax(total)]
    for allele in range(len(total)):
        if total[allele] < top - 25 * PROFILE_MATCH:
            total[allele] = 0
    return top


@kernel
def _next_length(v: Segment, estimates: np.ndarray) -> int:
    """The most promising allele, or -1; those of its length, which would share its gaps, are struck off."""
    best = _argmax(estimates)
    if estimates[best] == 0:
        return -1
    for allele in range(len(v.start)):
        if v.start[allele] == v.start[best]:
            estimates[allele] = 0
    return best


@kernel
def _fill_row(above: _Row, here: _Row, bases: np.ndarray, germline: np.int16) -> tuple[int, int]:
    """Fill a row's scores, and its scores in a deletion; return the best score and its place.

    This is Gotoh's recurrence, except that an insertion opens only from the row's best cell. That frees the
    cells from each other, so they fill many at a time. The casts keep the vector lanes narrow.
    """
    (previous, was_deleting), (cells, deleting) = above, here
    ranked = np.int32(0)
    for band in range(_BAND):
        gap = np.int16(max(np.int16(previous[band + 1] - _GAP_OPEN), was_deleting[band + 1]) - 1)
        cell = max(np.int16(previous[band] + _pair_score(bases[band], germline)), gap, np.int16(0))
        cells[band], deleting[band] = cell, gap
        ranked = max(ranked, np.int32(cell * _BAND + band))
    top, source = ranked // _BAND, ranked % _BAND
    opened = np.int16(top + source - _GAP_OPEN)
    for band in range(_BAND):
        inserting = np.int16(opened - band) if np.int16(band) > np.int16(source) else np.int16(0)
        cells[band] = max(cells[band], inserting)
    return int(top), int(source)


@kernel
def _band(shifts: np.ndarray, count: int, rank: int) -> int:
    """The lowest shift of a band that holds the best shift and that of ``rank``; the first that does."""
    lowest = (shifts[0] + shifts[min(count - 1, 1)] - _BAND) // 2 + 1
    if lowest <= shifts[rank] < lowest + _BAND:
        return int(lowest)
    return int((shifts[0] + shifts[rank] - _BAND) // 2 + 1)


@kernel
def _gapped(
    read: np.ndarray, lowest: int, codes: np.ndarray, to_beat: int, work: _Work
) -> tuple[int, int, int, int, int, int]:
    """Banded local alignment: score, first column, end, first shift, last shift and number of gaps."""
    cells = work.cells  # [columns passed, shift - lowest]
    for i in range(len(codes) + _BAND):
        work.window[i] = read[i + lowest] & CODE_BITS if 0 <= i + lowest < len(read) else OUTSIDE + 1
    best, end, last = to_beat, 0, 0
    for column in range(len(codes)):
        above, here = (cells[column], work.deleting[column]), (cells[column + 1], work.deleting[column + 1])
        top, source = _fill_row(above, here, work.window[column:], np.int16(codes[column]))
        top += _ANCHOR_BONUS if column == len(codes) - 1 else 0
        if top > best:
            best, end, last = top, column + 1, source
    column, band, gaps = end, last, 0
    while cells[column, band] > 0:
        cell = cells[column, band]
        if cell == cells[column - 1, band] + _pair_score(work.window[column - 1 + band], codes[column - 1]):
            column -= 1
            continue
        if gaps == MOST_GAPS:
            return 0, 0, 0, 0, 0, 0
        for size in range(1, _BAND):
            if size <= band and cells[column, band - size] == cell + _GAP_OPEN + size:
                band -= size
                break
            if (
                size < column
                and band + size < _BAND
                and cells[column - size, band + size] == cell + _GAP_OPEN + size
            ):
                column, band, size = column - size, band + size, -size
                break
        work.path[gaps, 0], work.path[gaps, 1] = column, size
        gaps += 1
    return best, column, end, lowest + band, lowest + last, gaps
