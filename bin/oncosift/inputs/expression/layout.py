"""Where an expression table has its header and ids, and which format it is of, unless the user says."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import pyarrow as pa

from oncosift.errors import InputError
from oncosift.inputs.expression import formats
from oncosift.inputs.expression.formats import ExpressionFormat
from oncosift.inputs.tables.columns import matches
from oncosift.inputs.tables.headings import key
from oncosift.inputs.tables.table import Table, first_full_row
from oncosift.settings.inputs import MatrixLayout

_GCT_VERSIONS = ("#1.2", "#1.3")
_PERSEUS_TYPES = "#!{Type}"
_CLINICAL_SHARE = 0.1  # of the headings of a sheet that is about patients


def find_header(top: Sequence[list[str]]) -> int | None:
    """None for a workbook's sheets of notes and of patients, so that the next sheet is tried."""
    firsts = [cells[0] for cells in top]
    if firsts[0] in _GCT_VERSIONS and len(top) > 2:
        return 2
    if "Assay" in firsts and "OlinkID" in firsts:
        return firsts.index("Assay")
    if (at := first_full_row(top)) is None or formats.recognise(top[at]):
        return at
    cells = [cell for row in top[at + 1 : at + 21] for cell in row[1:] if cell]
    are_numbers = 2 * sum(bool(re.fullmatch(r"[-+\d.,eE]+|NA|NaN", cell)) for cell in cells) > len(cells)
    clinical = sum(bool(formats.CLINICAL_HEADING.fullmatch(key(heading))) for heading in top[at])
    return at if are_numbers and clinical <= _CLINICAL_SHARE * len(top[at]) else None


def find_format(table: Table, layout: MatrixLayout, prefix: str) -> ExpressionFormat:
    """The table's format, with whatever the user states in place of its own ids and samples."""
    form = formats.recognise(table.header) or formats.PLAIN
    first = table.rows[0].cells if table.rows else [""]
    if len(table.above) > 1 and table.above[0][0] in _GCT_VERSIONS:
        form = formats.GCT
    elif table.header[0] == "Assay" and any(row.cells[0] == "OlinkID" for row in table.rows[:5]):
        form = formats.OLINK_WIDE
    elif first[0].startswith(_PERSEUS_TYPES):
        typed = list(zip(table.header, (cell.removeprefix(_PERSEUS_TYPES) for cell in first), strict=False))
        main = "|".join(re.escape(heading) for heading, kind in typed if kind == "E")
        ids = (*form.ids, "Majority protein IDs", *(heading for heading, kind in typed if kind == "T"))
        pattern = rf"(?=(?:{main})$)(?:(?:LFQ intensity|Intensity|iBAQ) )?(.+)"
        form = replace(formats.PERSEUS, ids=ids, quantities={"main columns": pattern})
    if layout.samples_in == "rows" and form is not formats.GCT and not form.has_samples_in_rows:
        form = formats.PLAIN
    if layout.id_column:
        table.require(layout.id_column, f"--{prefix}id_column")
        form = replace(form, ids=(layout.id_column,))
    if layout.sample_pattern:
        if form.runs or form.has_samples_in_rows or layout.samples_in == "rows":
            raise InputError(
                f"{table.name} has no column for each sample. Leave out --{prefix}sample_pattern."
            )
        form = replace(form, quantities={f"--{prefix}sample_pattern": layout.sample_pattern})
        if not form.samples(table.header):
            raise InputError(
                f"{table.name}: no whole heading fits --{prefix}sample_pattern. {table.listing()}"
            )
    return form


def check_header(table: Table, is_sample: Callable[[str], bool]) -> None:
    measured = [cell for cell in table.header if re.fullmatch(r"-?\d+[.,]\d+", cell) and not is_sample(cell)]
    is_headed = not table.header[0] or formats.FEATURE_HEADING.fullmatch(table.keys[0])
    if 2 * len(measured) >= len(table.header) and not is_headed:
        raise InputError(
            f"{table.name}, line {table.line}: the header has values such as {measured[0]} in place of ids. "
            "Start the table with one row that has a heading for every column."
        )


def id_column(table: Table, columns: dict[int, pa.Array]) -> int:
    """The first column, unless it only numbers the rows or holds measurements."""
    first = columns[0].to_pylist()
    counts = first in ([str(n) for n in range(start, start + len(first))] for start in (0, 1))
    if len(columns) > 2 and (counts or (not table.header[0] and all(map(str.isdecimal, first)))):
        is_text = not matches(columns[1], r"^([-+\d.,eE]*|NA|NaN)$").all()
        headings = (formats.FEATURE_HEADING, formats.SAMPLE_HEADING)
        is_headed = table.keys[1].isalpha() and any(heading.fullmatch(table.keys[1]) for heading in headings)
        if (is_text or is_headed) and not formats.SAMPLE_HEADING.fullmatch(table.keys[0]):
            return 1
    if not matches(columns[0], r"^([-+]?\d+[.,]\d+|)$").mean() > 0.5:
        return 0
    texts = (
        at for at, cells in columns.items() if matches(cells, "[A-DF-Za-df-z]{2}|^[A-Z]\\d").mean() > 0.9
    )
    return next(texts, 0)
