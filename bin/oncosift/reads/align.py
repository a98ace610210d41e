"""Align reads: V first, then J, D and the constant gene, which are short enough to need no gaps."""

import numpy as np

from oncosift.reads.align_v import align_v
from oncosift.reads.genetic_code import N
from oncosift.reads.packed import CODE_BITS, HIT, LOOSE_END, Alignments, Reads, kernel
from oncosift.reads.reference import D_WORD, Reference, Segment, Words, load_reference

_NATS = 0.38  # The unit of scores.
_MATCH, _MISMATCH = 3, -4  # Log odds when a sixth of bases are mutated.
_LEAST_J, _LEAST_D = 34, 21
_IN_FRAME_BONUS = 4
_SHORTEST_JUNCTION, _LONGEST_JUNCTION = 12, 240
_J_CANDIDATES = 3
_SPLICE_SLACK = 3  # References differ in whether the codon that spans the splice site is J's or C's.
_LOOKS_LIKE = {"IGK": "IGL", "IGL": "IGK"}  # Near enough to align, so a read goes to the better fit.
_GIVE_UP = 16  # How far a score may fall before an extension stops.


def align(reads: Reads, reference: Reference) -> Alignments:
    """A hit for every read. Reads that lie on the other strand are reverse-complemented in place."""
    found = _with_v(reads, reference)
    if rival := _LOOKS_LIKE.get(reference.germline.locus):
        ours, theirs = (
            found.hits,
            _with_v(reads._replace(bases=reads.bases.copy()), load_reference(None, None, rival)).hits,
        )
        lost = theirs["v_score"] > ours["v_score"]
        ours["v"][lost] = ours["v_anchor"][lost] = -1
    scores = np.empty(len(reference.names), np.int64)
    priors = np.round(reference.j_log_prior / _NATS).astype(np.int64)
    votes = np.empty(_LONGEST_JUNCTION, np.uint8)
    _align_j(found, reads.offsets, reference.j, reference.j_consensus, priors, votes, scores)
    _align_d(found, reference.d, reference.d_words, scores)
    if len(reference.c.codes):
        _align_c(found, reads.offsets, reference.j, reference.c, reference.least_c, scores)
    return found


def _with_v(reads: Reads, reference: Reference) -> Alignments:
    hits = np.zeros(len(reads.offsets) - 1, HIT)
    hits["origin"] = reads.offsets[:-1]
    hits["v"] = hits["d"] = hits["j"] = hits["v_anchor"] = -1
    found = Alignments(reads.bases, hits, np.zeros((len(hits), -(-len(reference.names) // 8)), np.uint8))
    align_v(found, reads.offsets, reference)
    return found


@kernel
def _extend(
    read: np.ndarray, at: int, codes: np.ndarray, column: int, step: int, most: int
) -> tuple[int, int]:
    """The best score, and its length, of up to ``most`` bases from a position and a column onwards."""
    best = total = length = 0
    for i in range(most):
        code, germline = read[at + step * i] & CODE_BITS, codes[column + step * i]
        total += 0 if (code == N) | (germline == N) else _MATCH if code == germline else _MISMATCH
        if total > best:
            best, length = total, i + 1
        elif total < best - _GIVE_UP:
            break
    return best, length


@kernel
def _mark_ties(scores: np.ndarray, best: int, segment: Segment, ties: np.ndarray) -> None:
    for allele in range(len(segment.start)):
        if scores[allele] == best:
            bit = segment.first_tie + allele
            ties[bit >> 3] |= 1 << (bit & 7)


@kernel
def _align_j(
    found: Alignments,
    offsets: np.ndarray,
    j: Segment,
    consensus: np.ndarray,
    priors: np.ndarray,
    votes: np.ndarray,
    scores: np.ndarray,
) -> None:
    for index in range(len(found.hits)):
        read, hit = found.bases[offsets[index] : offsets[index + 1]], found.hits[index]
        first = hit.v_anchor + _SHORTEST_JUNCTION - 3
        places = min(len(read) - 2 - first, len(votes))
        if hit.v_anchor < 0 or places <= 0:
            continue
        for place in range(places):  # Columns past the read's end count as matching by chance.
            votes[place] = max(first + place + len(consensus) - j.anchor - len(read), 0) // 3
        for column in range(max(j.anchor - 9, 0), len(consensus)):
            bases, code = read[first + column - j.anchor :], np.uint8(consensus[column])
            for place in range(min(places, len(bases))):
                votes[place] += np.uint8(bases[place] & CODE_BITS) == code
        best, anchor = _LEAST_J - 1, -1
        for _ in range(_J_CANDIDATES):
            top = 0
            for place in range(places):
                if votes[place] > votes[top]:
                    top = place
            votes[top] = 0
            for allele in range(len(j.start)):
                score = _j_fit(read, first + top, hit.v_anchor, j, allele)[0]
                if score > best:
                    best, anchor = score, first + top
            if best >= 2 * _LEAST_J:
                break
        if anchor >= 0:
            _choose_j(read, anchor, j, priors, scores, hit, found.ties[index])


@kernel
def _j_fit(read: np.ndarray, anchor: int, v_anchor: int, j: Segment, allele: int) -> tuple[int, int, int]:
    """The score of an allele with its conserved codon at ``anchor``, and its bases before and from there."""
    codes = j.codes[allele]
    room = min(j.anchor - j.start[allele], anchor - v_anchor - 3)
    left, before = _extend(read, anchor - 1, codes, j.anchor - 1, np.int64(-1), room)
    right, after = _extend(
        read, anchor, codes, j.anchor, np.int64(1), min(j.end[allele] - j.anchor, len(read) - anchor)
    )
    return left + right + (_IN_FRAME_BONUS if (anchor - v_anchor) % 3 == 0 else 0), before, max(after, 3)


@kernel
def _choose_j(
    read: np.ndarray,
    anchor: int,
    j: Segment,
    priors: np.ndarray,
    scores: np.ndarray,
    hit: np.record,
    ties: np.ndarray,
) -> None:
    best = 0
    for allele in range(len(j.start)):
        scores[allele], before, after = _j_fit(read, anchor, hit.v_anchor, j, allele)
        scores[allele] += priors[allele]
        if scores[allele] > best:
            best = scores[allele]
            left_over = min(j.end[allele] - j.anchor, len(read) - anchor) - after
            hit.trail = left_over if left_over <= LOOSE_END else 0
            hit.j, hit.j_anchor, hit.j_start, hit.j_end = (
                allele,
                anchor,
                anchor - before,
                anchor + after + hit.trail,
            )
            hit.j_germline_start = j.anchor - j.start[allele] - before
    hit.v_end = min(hit.v_end, hit.j_start)
    _mark_ties(scores, best, j, ties)


@kernel
def _align_d(found: Alignments, d: Segment, words: Words, scores: np.ndarray) -> None:
    for index in range(len(found.hits)):
        hit = found.hits[index]
        if hit.j < 0:
            continue
        between = found.bases[hit.origin + hit.v_end : hit.origin + hit.j_start]
        for allele in range(len(d.start)):
            scores[allele] = 0
        best, word = _LEAST_D - 1, 0
        for i in range(len(between)):
            word = (word << 2 | between[i] & 3) & (4**D_WORD - 1)
            at = i - (D_WORD - 1)
            for place in range(words.first[word], words.first[word + 1] if at >= 0 else 0):
                allele, column = divmod(words.places[place], d.codes.shape[1])
                codes = d.codes[allele]
                if at and column and between[at - 1] & CODE_BITS == codes[column - 1]:
                    continue
                left, before = _extend(between, at - 1, codes, column - 1, np.int64(-1), min(at, column))
                room = min(len(between) - at, d.end[allele] - column)
                right, after = _extend(between, at, codes, column, np.int64(1), room)
                scores[allele] = max(scores[allele], left + right)
                if left + right > best or (left + right == best and allele < hit.d):
                    best, hit.d, hit.d_germline_start = left + right, allele, column - before
                    hit.d_start, hit.d_end = hit.v_end + at - before, hit.v_end + at + after
        if hit.d >= 0:
            _mark_ties(scores, best, d, found.ties[index])


@kernel
def _align_c(
    found: Alignments, offsets: np.ndarray, j: Segment, c: Segment, least: int, scores: np.ndarray
) -> None:
    for index in range(len(found.hits)):
        read, hit = found.bases[offsets[index] : offsets[index + 1]], found.hits[index]
        if hit.j < 0:
            continue
        splice, best = hit.j_anchor + j.end[hit.j] - j.anchor, least
        if _MATCH * (len(read) - splice + _SPLICE_SLACK) < least:
            continue
        for gene in range(len(c.start)):
            scores[gene] = 0
            for at in range(splice - _SPLICE_SLACK, splice + _SPLICE_SLACK + 1):
                skip = max(splice - at, 0)
                room = min(c.end[gene], len(read) - at) - skip
                scores[gene] = max(
                    scores[gene], _extend(read, at + skip, c.codes[gene], skip, np.int64(1), room)[0]
                )
            best = max(best, scores[gene])
        _mark_ties(scores, best, c, found.ties[index])
