"""One sample's receptors, from a clone table or from reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from oncosift.errors import InputError
from oncosift.inputs.cells import lengths, only
from oncosift.inputs.clone_formats import AIRR, Fields
from oncosift.inputs.clone_table import Account, collect, read_clone_table
from oncosift.inputs.files import first_bytes
from oncosift.inputs.realign import realign
from oncosift.inputs.receptor_table import MUTATIONS, pool, sum_repeats, to_airr, to_frame, unique_ids

__all__ = ["Receptors", "is_reads", "pool", "read_airr", "read_receptors"]

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Receptors:
    """A table with ``receptor_table.COLUMNS`` (text is ``string[pyarrow]``), and how it was read."""

    table: pd.DataFrame
    summary: dict[str, Any]


def is_reads(path: Path, name: str | None = None) -> bool:
    """Whether the content is FASTA or FASTQ. A file with nothing in it is an empty file of reads."""
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*([>@]|$)", first_bytes(path, name or path.name)))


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
    return _read(files, locus, germline, constant_genes, threads, fold_errors, name)[0]


def read_airr(
    files: Sequence[Path],
    locus: str = "IGH",
    germline: Path | None = None,
    constant_genes: Path | None = None,
    threads: int = 1,
    fold_errors: bool = False,
    name: str | None = None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A valid AIRR table, for ``write_tsv(..., missing="")``, that reads back to the same receptors.

    From reads it has every distinct sequence with its alignment, productive or not. The summary is second.
    """
    read, annotated = _read(files, locus, germline, constant_genes, threads, fold_errors, name)
    if annotated is not None:
        flags = annotated.select_dtypes("boolean").columns
        letters = {flag: annotated[flag].map({True: "T", False: "F"}) for flag in flags}
        return annotated.assign(**letters, sequence_id=unique_ids(annotated["sequence_id"])), read.summary
    commonest_first = read.table.sort_values("duplicate_count", ascending=False, kind="stable")
    return to_airr(commonest_first).assign(count_unit=read.summary["count_unit"]), read.summary


def _read(
    files: Sequence[Path],
    locus: str,
    germline: Path | None,
    constant_genes: Path | None,
    threads: int,
    fold_errors: bool,
    name: str | None,
) -> tuple[Receptors, pd.DataFrame | None]:
    """The receptors and, if the files are reads, the annotator's whole table."""
    name = name or files[0].name
    if all([is_reads(files[0], name), *map(is_reads, files[1:])]):
        from oncosift.reads.annotate import annotate_reads

        annotated, counts = annotate_reads(files, germline, constant_genes, locus, threads, fold_errors)
        account = Account("reads", count_unit="reads", notes=list(counts.pop("notes")))
        starts = range(0, len(annotated), _ROWS_AT_ONCE)
        parts = collect((_fields(annotated.iloc[at : at + _ROWS_AT_ONCE]) for at in starts), locus, account)
        return _summarised(parts, account, locus, counts.pop("excluded"), counts), annotated
    if len(files) > 1:
        raise InputError(
            f"{name} is given with a second file, but they are not both FASTA or FASTQ. Only reads come in "
            "pairs: put each clone table on a row of its own."
        )
    parts, account = read_clone_table(files[0], name, locus)
    if not account.is_annotated and (notes := realign(parts, locus, germline, constant_genes, threads)):
        account.notes += notes
        parts = sum_repeats(parts.pop(0) for _ in range(len(parts)))
    return _summarised(parts, account, locus, None, None), None


def _fields(annotated: pd.DataFrame) -> Fields:
    fields = Fields(count=pa.array(annotated["duplicate_count"].to_numpy("int64")))
    names = [name for name in AIRR.fields if name in annotated and not name.endswith("_alignment")]
    columns = pa.Table.from_pandas(annotated[names], preserve_index=False)
    for name in names:
        cells = columns[name].combine_chunks().cast(pa.float64() if name in MUTATIONS else pa.string())
        fields[name] = cells if name in MUTATIONS else only(cells, lengths(cells) > 0)
    return fields


def _summarised(
    parts: list[pa.Table], account: Account, locus: str, excluded: str | None, reads: dict[str, Any] | None
) -> Receptors:
    table = to_frame(parts)
    summary = {
        "format": account.format,
        "count_column": account.count_column,
        "count_unit": account.count_unit,
        "rows": account.rows,
        "kept": account.rows - account.dropped.total(),
        "sequences": len(table),
        "count": int(table["duplicate_count"].sum()),
        "dropped": dict((+account.dropped).most_common()),
        "reads": reads,
        "excluded": excluded or (None if len(table) else _why_empty(account, locus)),
        "notes": account.notes,
    }
    return Receptors(table, summary)


def _why_empty(account: Account, locus: str) -> str:
    if not account.rows:
        return "no rows"
    others = {other: rows for other, rows in account.loci.most_common() if other}
    if others and locus not in others:
        found = ", ".join(f"{rows:,} {other}" for other, rows in others.items())
        return f"no rows of the locus {locus}: the file has {found} (see --locus)"
    reasons = ", ".join(f"{rows:,} {reason}" for reason, rows in (+account.dropped).most_common())
    return f"no productive {locus} rows ({reasons})"
