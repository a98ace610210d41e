"""One sample's receptors, from a clone table or from reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from oncosift.inputs.receptor_table import pool

__all__ = ["Receptors", "pool", "read_airr", "read_receptors"]


@dataclass(frozen=True)
class Receptors:
    """A table with ``receptor_table.COLUMNS`` (text is ``string[pyarrow]``), and how it was read."""

    table: pd.DataFrame
    summary: dict[str, Any]


def read_receptors(
    files: Sequence[Path],
    locus: str = "IGH",
    germline: Path | None = None,
    constant_genes: Path | None = None,
    threads: int = 1,
    fold_errors: bool = False,
    name: str | None = None,
) -> Receptors:
    """Read one clone table, one FASTA or FASTQ file, or two mates. Messages call the file ``name``."""
    raise NotImplementedError


def read_airr(
    files: Sequence[Path],
    locus: str = "IGH",
    germline: Path | None = None,
    constant_genes: Path | None = None,
    threads: int = 1,
    fold_errors: bool = False,
    name: str | None = None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The same receptors as a valid AIRR table, for ``write_tsv(..., missing="")``, and the summary."""
    raise NotImplementedError
