"""Annotate reads or sequences against a germline, as AIRR tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd


def annotate_reads(
    files: Sequence[Path],
    germline: Path | None = None,
    constant_genes: Path | None = None,
    locus: str = "IGH",
    threads: int = 1,
    fold_errors: bool = False,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """One AIRR row for each distinct V-to-J sequence in one FASTA or FASTQ file, or in two mates.

    ``productive`` and ``rev_comp`` are booleans; ``mut_fr`` and ``mut_cdr`` count substitutions in FR1-3 and
    CDR1-2. The counts are ``reads_in``, ``merged``, ``aligned``, ``productive``, ``median_v_identity``,
    ``excluded`` (None, or why the sample cannot be analysed) and ``notes``.
    """
    raise NotImplementedError


def annotate_sequences(
    sequences: Sequence[str],
    germline: Path | None = None,
    constant_genes: Path | None = None,
    threads: int = 1,
    locus: str = "IGH",
) -> pd.DataFrame:
    """The same columns, row for row with ``sequences``; missing for what a sequence does not cover."""
    raise NotImplementedError
