"""Libraries with UMIs: molecules of known sequence, amplified unevenly and with errors."""

import numpy as np

from oncosift.repertoire.simulate.reads import write_read_pairs

PCR_ERROR = 1e-5  # For each base in each copying.
CYCLES = 25


def amplify(rng, sequences, umi_length, depth, linker=""):
    """The fragments that are read. Every molecule has at least one.

    A molecule's share of the reads is log-normal. An error in cycle ``c`` is in ``2**-c`` of its copies, so
    errors of the first cycles recur among its reads, in the UMI as elsewhere.
    """
    reads = 1 + rng.poisson((depth - 1) * rng.lognormal(-0.5, 1, len(sequences)))
    umis = np.frombuffer(b"ACGT", np.uint8)[rng.integers(0, 4, (len(sequences), umi_length))]
    fragments = []
    for sequence, umi, count in zip(sequences, umis, reads, strict=True):
        template = umi.tobytes().decode() + linker + sequence
        copies, lineages = [template] * count, rng.integers(0, 2**CYCLES, count)
        for _ in range(rng.poisson(PCR_ERROR * CYCLES * len(template) * count)):
            ancestors = lineages >> rng.integers(CYCLES)
            heirs = np.flatnonzero(ancestors == ancestors[rng.integers(count)])
            if rng.random() * len(heirs) < 1:  # Any of them could have drawn this error.
                place, base = rng.integers(len(template)), "ACGT"[rng.integers(4)]
                for heir in heirs:
                    copies[heir] = copies[heir][:place] + base + copies[heir][place + 1 :]
        fragments += copies
    return fragments


def misread_umis(rng, fragments, umi_length, rate):
    """Further errors in the UMIs, which their qualities do not betray."""
    fragments = list(fragments)
    for row, place in zip(*np.nonzero(rng.random((len(fragments), umi_length)) < rate), strict=True):
        old = fragments[row]
        fragments[row] = old[:place] + "ACGT".replace(old[place], "")[rng.integers(3)] + old[place + 1 :]
    return fragments


def sequence_pairs(rng, fragments, folder):
    """MiSeq-like mates, of which the first starts at its fragment's first base."""
    pair = [folder / "umi_R1.fastq.gz", folder / "umi_R2.fastq.gz"]
    write_read_pairs(fragments, [1] * len(fragments), *pair, rng, random_start=False)
    return pair
