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
from oncosift.inputs.receptor_table import pool, sum_repeats, to_airr, to_frame

__all__ = ["Receptors", "is_reads", "pool", "read_airr", "read_receptors"]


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
    name = name or files[0].name
    reads = excluded = None
    if all([is_reads(files[0], name), *map(is_reads, files[1:])]):
        from oncosift.reads.annotate import annotate_reads

        annotated, counts = annotate_reads(files, germline, constant_genes, locus, threads, fold_errors)
        reads = {label: value for label, value in counts.items() if label not in ("excluded", "notes")}
        excluded = counts["excluded"]
        account = Account("reads", count_unit="reads", notes=list(counts["notes"]))
        parts = collect([_annotated_fields(annotated)] if len(annotated) else [], locus, account)
    elif len(files) > 1:
        raise InputError(
            f"{name} is given with a second file, but they are not both FASTA or FASTQ. Only reads come in "
            "pairs: put each clone table on a row of its own."
        )
    else:
        parts, account = read_clone_table(files[0], name, locus)
        if notes := realign(parts, locus, germline, constant_genes, threads):
            account.notes += notes
            parts = sum_repeats(parts.pop(0) for _ in range(len(parts)))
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
    read = read_receptors(files, locus, germline, constant_genes, threads, fold_errors, name)
    commonest_first = read.table.sort_values("duplicate_count", ascending=False, kind="stable")
    return to_airr(commonest_first).assign(count_unit=read.summary["count_unit"]), read.summary


def _annotated_fields(annotated: pd.DataFrame) -> Fields:
    fields = Fields(count=pa.array(annotated["duplicate_count"].to_numpy("int64")))
    for name in annotated.columns.intersection(list(AIRR.fields)).drop("germline_alignment", errors="ignore"):
        if name.startswith("mut_"):
            fields[name] = pa.array(annotated[name].astype("float64"), from_pandas=True)
        else:
            cells = pa.chunked_array(pa.array(annotated[name])).combine_chunks().cast(pa.string())
            fields[name] = only(cells, lengths(cells) > 0)
    return fields


def _why_empty(account: Account, locus: str) -> str:
    if not account.rows:
        return "no rows"
    others = {other: rows for other, rows in account.loci.most_common() if other}
    if others and locus not in others:
        found = ", ".join(f"{rows:,} {other}" for other, rows in others.items())
        return f"no rows of the locus {locus}: the file has {found} (see --locus)"
    reasons = ", ".join(f"{rows:,} {reason}" for reason, rows in (+account.dropped).most_common())
    return f"no productive {locus} rows ({reasons})"
