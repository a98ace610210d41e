"""Cut the UMI off each read, and say when the pattern does not describe the reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oncosift.errors import InputError
from oncosift.reads.genetic_code import N
from oncosift.reads.packed import CODE_BITS, Reads, encode, gather

_LINKER_MISMATCHES = 1
_UNREAD_BASES = 1  # Such a base stands as an A, and is then an error like any other.
_FEWEST_UMIS = 1000  # A quarter of what the shortest UMI offers, and far more than a set of primers does.
_CHANCE_PAIRS = 20
_REMEDY = (
    "Check the kit's layout and which mate has the UMI (R1: or R2:). For reads without UMIs, "
    "give --umi_pattern none."
)


class Umis(NamedTuple):
    codes: np.ndarray  # Two bits a base.
    fits: np.ndarray


def cut_umis(mates: Sequence[Reads], patterns: tuple[str, str], name: str) -> tuple[list[Reads], Umis]:
    """The reads without their patterns' bases, and their UMIs. A read that does not fit is left empty."""
    if patterns[1] and len(mates) == 1:
        raise InputError(
            f"{name}: --umi_pattern names read 2, but these are single reads. Give both mates, or a pattern "
            "for the start of these reads."
        )
    count = len(mates[0].offsets) - 1
    codes, fits, unread = np.zeros(count, np.int64), np.ones(count, bool), np.zeros(count, np.int64)
    for (bases, offsets), pattern in zip(mates, patterns, strict=False):
        fits &= np.diff(offsets) >= len(pattern)
        if not fits.any():
            break
        heads = bases.take(offsets[:-1, None] + np.arange(len(pattern)), mode="clip") & CODE_BITS
        linker = [place for place, letter in enumerate(pattern) if letter not in "NX"]
        fits &= (heads != encode(pattern))[:, linker].sum(axis=1) <= _LINKER_MISMATCHES
        for column in heads.T[[place for place, letter in enumerate(pattern) if letter == "N"]]:
            codes = codes << 2 | column & 3
            unread += column == N
    fits &= unread <= _UNREAD_BASES
    rest = [
        gather(bases, offsets[:-1] + len(pattern), (np.diff(offsets) - len(pattern)) * fits)
        for (bases, offsets), pattern in zip(mates, patterns, strict=False)
    ]
    return rest, Umis(codes, fits)


def require_fit(unfit: int, reads: int, name: str) -> None:
    if 2 * unfit > reads:
        raise InputError(
            f"{name}: {unfit:,} of {reads:,} reads do not fit --umi_pattern, because they lack its linker, "
            f"are too short or have N in the UMI. {_REMEDY}"
        )


def require_random(codes: np.ndarray, length: int, name: str) -> None:
    """``codes`` are the UMIs of unrelated molecules, which are seldom the same unless they are no UMIs."""
    umis, counts = np.unique(codes, return_counts=True)
    if (counts * (counts - 1)).sum() / 2 > len(codes) * (len(codes) - 1) / 2 / _FEWEST_UMIS + _CHANCE_PAIRS:
        commonest = "".join("ACGT"[umis[counts.argmax()] >> 2 * place & 3] for place in range(length))[::-1]
        raise InputError(
            f"{name}: the bases that --umi_pattern takes for the UMI are not random: {counts.max():,} of "
            f"{len(codes):,} different receptors have {commonest}. {_REMEDY}"
        )
