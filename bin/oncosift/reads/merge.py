"""Join mates at the overlap that their bases and qualities make most likely."""

import numpy as np

from oncosift.reads.genetic_code import N
from oncosift.reads.packed import BEST_QUALITY, CODE_BITS, QUALITY_SHIFT, Reads, kernel

_SHORTEST_OVERLAP = 10
_EVIDENCE = 19.0  # Bits by which an overlap must beat chance,
_MARGIN = 6.0  # and any other overlap.
_PROBE = 32  # Bases compared to decide whether an overlap is worth scoring.


def merge_pairs(first: Reads, second: Reads) -> Reads:
    """The fragment of each pair, without any adapter read beyond it; empty where the mates do not overlap.

    Where the mates agree their qualities add. Where they differ the better base wins, by the difference.
    """
    merged = Reads(np.empty(len(first.bases) + len(second.bases), np.uint8), np.zeros_like(first.offsets))
    longest = max(np.diff(reads.offsets).max(initial=0) for reads in (first, second))
    _merge(first, second, _LOG_ODDS, np.empty((3, longest + _PROBE), np.uint8), merged)
    return merged


def _log_odds() -> np.ndarray:
    """For two packed bases, log2 of their probability if they read one position over that by chance."""
    code, quality = np.arange(256) & CODE_BITS, np.arange(256) >> QUALITY_SHIFT
    error = np.clip(10 ** (-(2 * quality + 0.5) / 10), 0.002, 0.75)
    agree = np.outer(1 - error, 1 - error) + np.outer(error, error) / 3
    odds = np.where(code[:, None] == code, 4 * agree, 4 * (1 - agree) / 3)
    return np.where((code[:, None] >= N) | (code >= N), 0, np.log2(odds)).astype(np.float32)


_LOG_ODDS = _log_odds()


@kernel
def _merge(first: Reads, second: Reads, log_odds: np.ndarray, work: np.ndarray, merged: Reads) -> None:
    read_codes, mate_codes = work[1], work[2]
    for pair in range(len(first.offsets) - 1):
        read = first.bases[first.offsets[pair] : first.offsets[pair + 1]]
        backward = second.bases[second.offsets[pair] : second.offsets[pair + 1]]
        mate = work[0][: len(backward)]
        for i in range(len(mate)):
            base = backward[len(mate) - 1 - i]
            mate[i] = base if base == N else base ^ 3
            mate_codes[i] = mate[i] & CODE_BITS
        for i in range(len(read)):
            read_codes[i] = read[i] & CODE_BITS
        length = _fragment_length(read, mate, read_codes, mate_codes, log_odds)
        merged.offsets[pair + 1] = merged.offsets[pair] + length
        _consensus(read, mate, merged.bases[merged.offsets[pair] : merged.offsets[pair + 1]])


@kernel
def _fragment_length(
    read: np.ndarray, mate: np.ndarray, read_codes: np.ndarray, mate_codes: np.ndarray, log_odds: np.ndarray
) -> int:
    best, second, best_length = 0.0, 0.0, 0
    for length in range(_SHORTEST_OVERLAP, len(read) + len(mate) - _SHORTEST_OVERLAP + 1):
        in_read, in_mate = max(length - len(mate), 0), max(len(mate) - length, 0)
        overlap = min(len(read) - in_read, len(mate) - in_mate)
        if overlap >= _PROBE:
            middle = (overlap - _PROBE) >> 1  # Furthest from both mates' poor ends.
            ours, theirs = read_codes[in_read + middle :], mate_codes[in_mate + middle :]
            same = np.uint8(0)
            for i in range(_PROBE):
                same = np.uint8(same + (ours[i] == theirs[i]))
            if 2 * same <= _PROBE:
                continue
        ours, theirs = read[in_read:], mate[in_mate:]
        score = 0.0
        for i in range(overlap):
            score += log_odds[ours[i], theirs[i]]
            if score < -40:
                break
        if score > best:
            best, second, best_length = score, best, length
        elif score > second:
            second = score
    return best_length if best >= _EVIDENCE and best - second >= _MARGIN else 0


@kernel
def _consensus(read: np.ndarray, mate: np.ndarray, fragment: np.ndarray) -> None:
    shift = len(mate) - len(fragment)
    for i in range(len(fragment)):
        ours = np.int64(read[i]) if i < len(read) else N
        theirs = np.int64(mate[i + shift]) if i + shift >= 0 else N
        better, worse = max(ours, theirs), min(ours, theirs)
        if ours == N or theirs == N:
            fragment[i] = theirs if ours == N else ours
        else:
            sign = 1 if (ours ^ theirs) & CODE_BITS == 0 else -1
            quality = min((better >> QUALITY_SHIFT) + sign * (worse >> QUALITY_SHIFT), BEST_QUALITY)
            fragment[i] = better & CODE_BITS | quality << QUALITY_SHIFT
