"""Tables that hold many samples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from oncosift.errors import Faults, InputError, examples
from oncosift.inputs.receptors.formats import PLAIN
from oncosift.inputs.receptors.layout import Layout, find_layout
from oncosift.inputs.receptors.tissues import tissue_name
from oncosift.inputs.tables.files import version
from oncosift.inputs.tables.headings import clean
from oncosift.inputs.tables.stream import Block

REPERTOIRE_ID = "repertoire_id"  # AIRR's link between a table's rows and their sample's metadata.
_REPEATED_CELLS = 0.1  # A list of distinct receptors repeats a smaller share of its rows than one of cells.


def sample_rows(path: Path, name: str, headings: Mapping[str, str], part: str) -> tuple[Layout, list[Block]]:
    """The rows of the sample called ``part``. The table is parsed once for all its samples."""
    headings = {"sample": REPERTOIRE_ID, **headings}
    layout, samples = _by_sample(path, name, tuple(headings.items()), version(path))
    if "sample" not in layout.columns:
        return layout, list(layout.blocks())
    if part not in samples:
        raise InputError(
            f'{layout.table.place(layout.columns["sample"])} has no sample "{part}". Its samples are '
            f"{examples(sorted(samples), 10)}. Correct the name in the sample sheet, or take that row out."
        )
    return layout, samples[part]


@lru_cache(maxsize=2)
def _by_sample(
    path: Path, name: str, headings: tuple[tuple[str, str], ...], _version: object
) -> tuple[Layout, dict[str, list[Block]]]:
    layout = find_layout(path, name, dict(headings))
    if "sample" not in layout.columns:  # A file of another format, in a mixed cohort, is one sample.
        return layout, {}
    samples: dict[str, list[Block]] = {}
    for block in layout.blocks():
        coded = block.columns[layout.columns["sample"]].dictionary_encode()
        codes = coded.indices.to_numpy()
        places = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        for sample, rows in zip(coded.dictionary.to_pylist(), places, strict=True):
            own = Block({at: cells.take(rows) for at, cells in block.columns.items()}, block.lines[rows])
            samples.setdefault(clean(sample), []).append(own)
    if layout.form is PLAIN and not layout.counts and _repeated(samples.values()) >= _REPEATED_CELLS:
        layout = replace(layout, row_unit="cells")
    return layout, samples


def _repeated(samples: Iterable[list[Block]]) -> float:
    """The share of rows that repeat another of their sample."""
    rows = distinct = 0
    for blocks in samples:
        own = pa.concat_tables(pa.table({str(at): c for at, c in block.columns.items()}) for block in blocks)
        rows += len(own)
        distinct += len(own.group_by(own.column_names).aggregate([]))
    return 1 - distinct / max(rows, 1)


def pooled_table_faults(files: Sequence[Mapping[str, Any]]) -> Faults:
    """Refuse tables that were read whole, but whose own sample column names several of the study's.

    Each file is given as its summary, with the ``patient`` and ``sample`` that the sheet gives it.
    """
    known = {
        _spelt(name)
        for file in files
        for name in (file["patient"], file["sample"], f"{file['patient']} {file['sample']}")
    }
    faults = Faults()
    for file in files:
        if len(named := [name for name in file.get("table_samples", []) if _spelt(name) in known]) > 1:
            column = file["sample_column"]
            faults.add(
                f'{file["name"]}, column "{column}", names several of the sheet\'s samples or patients, '
                f'{examples(named)}, which would be pooled. Give --columns "sample={column}", and list the '
                'file once for each sample, with its name in a column "sample".',
                file["name"],
            )
    return faults


def _spelt(name: str) -> str:
    return tissue_name(name.replace("_", " ").replace("-", " "))
