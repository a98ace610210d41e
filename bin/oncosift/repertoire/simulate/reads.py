"""MiSeq-like 2x300 read pairs of given sequences."""

import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from oncosift.reads.constant import load_constant_genes

READ_LENGTH = 300
_BASES = np.frombuffer(b"ACGT", np.uint8)
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
# What a mate runs into when the fragment is shorter than the read.
_ADAPTERS = ("AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC", "AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGT")
# The share of poor base calls in the last cycle; the second mate is the worse.
_POOR_AT_END = (0.3, 0.55)
_CHUNK = 10_000


def with_constant_genes(sequences: Sequence[str], isotypes: Sequence[str], bases: int) -> list[str]:
    """Heavy chains that end with J, each followed by up to 36 bases of its isotype's class."""
    starts = {gene.name: gene.sequence[:bases] for gene in reversed(load_constant_genes(None, "IGH"))}
    return [
        sequence + starts[isotype[: len("IGHG")]]
        for sequence, isotype in zip(sequences, isotypes, strict=True)
    ]


def write_read_pairs(
    sequences: Sequence[str],
    counts: Sequence[int],
    r1: Path,
    r2: Path,
    rng: np.random.Generator,
    random_start: bool = True,
) -> None:
    """Write ``counts[i]`` gzipped pairs of ``sequences[i]``, shuffled, named ``read<n>:<i>``.

    Each mate starts with two to six random bases. Poor base calls grow common along a read, and every base is
    wrong with the probability that its quality states. The same generator state gives the same bytes.
    Without ``random_start`` the first mate starts at the sequence's first base, as it does at a UMI.
    """
    sources = rng.permutation(np.repeat(np.arange(len(sequences)), counts))
    with (
        r1.open("wb") as raw1,
        r2.open("wb") as raw2,
        gzip.GzipFile("", "wb", 1, raw1, mtime=0) as out1,
        gzip.GzipFile("", "wb", 1, raw2, mtime=0) as out2,
    ):
        for start in range(0, len(sources), _CHUNK):
            chunk = sources[start : start + _CHUNK]
            forward = _with_random_ends([sequences[source] for source in chunk], rng, random_start)
            backward = [fragment.translate(_COMPLEMENT)[::-1] for fragment in forward]
            for mate, (fragments, out) in enumerate([(forward, out1), (backward, out2)]):
                reads = zip(chunk, *_sequence(fragments, mate, rng), strict=True)
                out.write(
                    b"".join(
                        b"@read%d:%d/%d\n%b\n+\n%b\n" % (number, source, mate + 1, bases, qualities)
                        for number, (source, bases, qualities) in enumerate(reads, start)
                    )
                )


def _with_random_ends(sequences: list[str], rng: np.random.Generator, at_start: bool) -> list[str]:
    ends = rng.choice(_BASES, (len(sequences), 12)).view("S12").ravel().astype(str).tolist()
    lengths = rng.integers(2, 7, (len(sequences), 2)).tolist()
    return [
        end[: left * at_start] + sequence + end[-right:]
        for sequence, end, (left, right) in zip(sequences, ends, lengths, strict=True)
    ]


def _sequence(fragments: list[str], mate: int, rng: np.random.Generator) -> tuple[list[bytes], list[bytes]]:
    """One mate's bases and Phred+33 qualities."""
    text = "".join(
        (fragment + _ADAPTERS[mate])[:READ_LENGTH].ljust(READ_LENGTH, "A") for fragment in fragments
    )
    bases = np.frombuffer(text.encode(), np.uint8).reshape(-1, READ_LENGTH).copy()
    cycle = np.linspace(0, 1, READ_LENGTH, dtype=np.float32)
    cluster = rng.lognormal(-0.2, 0.6, (len(bases), 1)).astype(np.float32)
    poor = rng.random(bases.shape, np.float32) < cluster * (0.01 + _POOR_AT_END[mate] * cycle**4)
    quality = (38.5 - 5 * cycle**2).astype(np.uint8) - rng.integers(0, 3, bases.shape, np.uint8)
    quality[poor] = rng.integers(7, 25, np.count_nonzero(poor))
    wrong = rng.random(bases.shape, np.float32) < (10 ** (-np.arange(41, dtype=np.float32) / 10))[quality]
    shifts = rng.integers(1, 4, np.count_nonzero(wrong))
    bases[wrong] = _BASES[(np.searchsorted(_BASES, bases[wrong]) + shifts) % 4]
    row = f"S{READ_LENGTH}"
    return bases.view(row).ravel().tolist(), (quality + 33).view(row).ravel().tolist()
