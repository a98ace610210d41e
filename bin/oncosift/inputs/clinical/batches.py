"""The batches of new samples, from a table that needs no follow-up."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from oncosift.errors import InputError, examples
from oncosift.inputs.clinical.columns import SAMPLE
from oncosift.inputs.clinical.sample_ids import match_samples
from oncosift.inputs.tables.headings import GAPS, key, label
from oncosift.inputs.tables.table import read_sheet


def batch_name(text: str) -> str:
    """One spelling for a batch, whether its column was read as text or as numbers: 01 and 1.0 are 1."""
    try:
        return f"{float(text):.15g}"
    except ValueError:
        return label(text)


def read_batches(path: Path, column: str, sample_column: str | None, samples: Collection[str]) -> pd.Series:
    """The batch of each of the ``samples`` that has one."""
    table = read_sheet(path, {*map(key, (*SAMPLE, column, sample_column or column))}.__contains__)
    cells = table.cells(table.require(column, "the batch; --batch_column names another"))
    at = table.require(sample_column, "--sample_column") if sample_column else table.find(*SAMPLE)
    ids = table.cells(at or 0)
    listed = {
        (sample, batch_name(cell)) for sample, cell in zip(ids, cells, strict=True) if label(cell) not in GAPS
    }
    batches = pd.Series([batch for _, batch in listed], [sample for sample, _ in listed], object)
    if len(twice := batches.index[batches.index.duplicated()]):
        raise InputError(f"{table.name} gives more than one batch for {examples(sorted(twice))}. Keep one.")
    # One at a time, since a TCGA patient's row would otherwise go to the first of its samples in the file.
    known = set(ids)
    matched = {sample: sample for sample in samples if sample in known}
    for sample in sorted(set(samples) - known):
        matched |= match_samples([sample], known)
    if not matched:
        raise InputError(
            f"{table.place(at or 0)} has none of the samples. It lists {examples(ids, 3)}, and they are "
            f"{examples(samples, 3)}. Name the column of ids with --sample_column."
        )
    return pd.Series(matched).map(batches).dropna()
