"""How many of a file's first reads align to each locus of the germline."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from oncosift.reads.annotate import stream_reads
from oncosift.reads.files import copy_first_reads

_READS_TRIED = 1000


def aligned_shares(
    files: Sequence[Path], germline: Path | None, loci: Sequence[str]
) -> Iterator[tuple[str, float]]:
    """Each locus in turn, with the share of the merged reads that have its V and J genes."""
    with tempfile.TemporaryDirectory() as scratch:
        heads = copy_first_reads(files, _READS_TRIED, Path(scratch))
        for locus in loci:
            counts = stream_reads(heads, germline, None, locus)[1]
            yield locus, counts["aligned"] / max(counts["merged"], 1)
