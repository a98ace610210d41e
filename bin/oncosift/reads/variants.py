"""Fold sequences that are other readings of one molecule into it. The input is used up."""

from typing import NamedTuple

import numpy as np

from oncosift.reads.distinct import Sequences, digests
from oncosift.reads.library import Ends
from oncosift.reads.packed import CODE_BITS, TRUSTED, kernel

_CHANCE_BASES = 8  # Random bases seldom continue an alignment further.
_ERROR_RATE = 0.02  # The largest share of a sequence's reads that one particular error takes.
_READS_PER_ERROR = 4  # What a parent needs for each trusted base in which a variant differs.
_MOST_TRUSTED, _MOST_DOUBTFUL = 3, 20
_COMPARED_FR4 = 9  # Further on, J primers write the sequence.
_ANY_LENGTH = 10_000
_MOVED_AT_ONCE = 4096


class _Spans(NamedTuple):
    """The bases to compare: from ``before`` ahead of each junction's start to ``after`` behind it."""

    junction: np.ndarray
    before: np.ndarray
    after: np.ndarray


class _Rule(NamedTuple):
    shorter: int  # By how much a variant may fall short of its parent at the 5' end,
    longer: int  # or exceed it,
    other_end: int  # or do either at the 3' end.
    trusted: int  # Differences allowed at trusted bases,
    doubtful: int  # and at the others.
    parents: int  # How many of the commonest candidates are tried.


def fold_ends(sequences: Sequences, ends: Ends) -> Sequences:
    """Join sequences that differ only in a primer, or in random bases that happen to match the germline."""
    if not (ends.leading or ends.trailing or ends.primer) or not len(sequences.counts):
        return sequences
    hits = sequences.found.hits
    spans = _spans(hits, ends, hits["j_end"] - (_CHANCE_BASES if ends.trailing else 0))
    shared = np.minimum(spans.before, max(int(np.median(spans.before)) - 2 * _CHANCE_BASES, 0))
    length = hits["j_anchor"] + 3 - hits["v_anchor"]
    keys = digests(sequences.found.bases, spans.junction - shared, shared + length)
    slack = 2 * _CHANCE_BASES if ends.leading or ends.primer else 0
    rule = _Rule(slack, slack, _CHANCE_BASES if ends.trailing else 0, 0, 0, 1024)
    return _fold(sequences, spans, [keys], rule)


def fold_errors(sequences: Sequences, ends: Ends) -> Sequences:
    """Join each sequence to a commoner one from which sequencing or PCR errors would explain it."""
    hits = sequences.found.hits
    spans = _spans(hits, ends, np.minimum(hits["j_end"], hits["j_anchor"] + _COMPARED_FR4))
    length = hits["j_anchor"] + 3 - hits["v_anchor"]
    # Two errors in a junction leave at least one of the three codon positions intact.
    keys = [digests(sequences.found.bases, spans.junction + phase, length - phase, 3) for phase in range(3)]
    rule = _Rule(_ANY_LENGTH, 4 * _CHANCE_BASES, _ANY_LENGTH, _MOST_TRUSTED, _MOST_DOUBTFUL, 64)
    return _fold(sequences, spans, keys, rule)


def _spans(hits: np.ndarray, ends: Ends, stop: np.ndarray) -> _Spans:
    ragged = _CHANCE_BASES * (ends.leading & (hits["v_germline_start"] + hits["lead"] > 0))
    before = np.maximum(hits["v_anchor"] - hits["v_start"] - np.maximum(hits["primer"], ragged), 0)
    after = np.maximum(stop, hits["j_anchor"] + 3) - hits["v_anchor"]
    return _Spans(hits["origin"] + hits["v_anchor"], before.astype(np.int64), after.astype(np.int64))


def _fold(sequences: Sequences, spans: _Spans, keys: list[np.ndarray], rule: _Rule) -> Sequences:
    """Compare sequences that share a key, the commonest first and among equals the best read."""
    found, ids, counts = sequences
    parent, trusted = np.arange(len(counts)), np.empty(len(counts), np.int64)
    _count_trusted(found.bases, spans, trusted)
    ranked = np.lexsort((-trusted, -counts))
    for key in keys:
        order = ranked[parent[ranked] == ranked]
        order = order[np.argsort(key[order], kind="stable")]
        _adopt(found.bases, spans, counts, key, order, rule, np.empty(rule.parents, np.int64), parent)
    while (parent[parent] != parent).any():
        parent = parent[parent]
    kept, first_rows = np.unique(parent, return_index=True)
    kept, first_rows = kept[np.argsort(first_rows)], np.sort(first_rows)
    totals = np.bincount(parent, counts)[kept].astype(np.int64)
    for start in range(0, len(kept), _MOVED_AT_ONCE):  # In place, since no row moves later.
        rows = kept[start : start + _MOVED_AT_ONCE]
        for array in (found.hits, found.ties):
            array[start : start + len(rows)] = array[rows]
    return Sequences(found.take(slice(len(kept))), ids.take(first_rows), totals)


@kernel
def _count_trusted(bases: np.ndarray, spans: _Spans, out: np.ndarray) -> None:
    for row in range(len(out)):
        stretch, total = bases[spans.junction[row] - spans.before[row] :], 0
        for i in range(spans.before[row] + spans.after[row]):
            total += stretch[i] >= TRUSTED
        out[row] = total


@kernel
def _adopt(
    bases: np.ndarray,
    spans: _Spans,
    counts: np.ndarray,
    keys: np.ndarray,
    order: np.ndarray,
    rule: _Rule,
    candidates: np.ndarray,
    parent: np.ndarray,
) -> None:
    held = 0
    for place in range(len(order)):
        row = order[place]
        if place and keys[row] != keys[order[place - 1]]:
            held = 0
        fewest = rule.trusted + 1
        for other in candidates[:held]:
            differences = _differences(bases, spans, row, other, fewest, rule)
            expected = counts[other] * _ERROR_RATE**differences
            rare = counts[other] >= _READS_PER_ERROR * differences and counts[row] <= 1 + expected
            if differences < fewest and rare:
                fewest, parent[row] = differences, other
                if fewest == 0:
                    break
        if parent[row] != row:
            ours, theirs = _overlap(bases, spans, row, parent[row])
            for i in range(len(ours)):
                if (ours[i] ^ theirs[i]) & CODE_BITS == 0:
                    theirs[i] = max(ours[i], theirs[i])
        elif held < len(candidates):
            candidates[held] = row
            held += 1


@kernel
def _overlap(bases: np.ndarray, spans: _Spans, row: int, other: int) -> tuple[np.ndarray, np.ndarray]:
    before, after = min(spans.before[row], spans.before[other]), min(spans.after[row], spans.after[other])
    ours, theirs = spans.junction[row], spans.junction[other]
    return bases[ours - before : ours + after], bases[theirs - before : theirs + after]


@kernel
def _differences(bases: np.ndarray, spans: _Spans, row: int, other: int, limit: int, rule: _Rule) -> int:
    """At how many of its trusted bases ``row`` differs from ``other``; ``limit`` if they are too unlike."""
    extra = spans.before[row] - spans.before[other]
    if (
        not -rule.shorter <= extra <= rule.longer
        or abs(spans.after[row] - spans.after[other]) > rule.other_end
    ):
        return limit
    ours, theirs = _overlap(bases, spans, row, other)
    trusted = doubtful = 0
    for i in range(len(ours)):
        if (ours[i] ^ theirs[i]) & CODE_BITS:
            trusted += ours[i] >= TRUSTED
            doubtful += ours[i] < TRUSTED
            if trusted >= limit or doubtful > rule.doubtful:
                return limit
    return trusted
