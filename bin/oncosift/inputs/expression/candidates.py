"""The list of features that can be assayed."""

import csv
from pathlib import Path

import pandas as pd

from oncosift.errors import InputError, examples
from oncosift.inputs.expression.features import members
from oncosift.inputs.tables import workbook
from oncosift.inputs.tables.files import first_bytes, next_line, open_text
from oncosift.inputs.tables.headings import clean
from oncosift.inputs.tables.table import as_text

FEWEST_CANDIDATES = 3


def read_candidates(path: Path, symbols: pd.Series) -> pd.Index:
    """The features that a list names by id or symbol, in any case. Of a table, the column that names most.

    ``symbols`` is indexed by the matrix's features.
    """
    features: dict[str, set[str]] = {}
    for feature, symbol in symbols.items():
        for name in filter(None, [*members(str(feature)), symbol]):
            features.setdefault(name.upper(), set()).add(str(feature))
    rows = _rows(path)
    columns: dict[int, set[str]] = {}
    for row in rows:
        for place, cell in enumerate(filter(None, row) if len(rows) == 1 else row):
            named = (features.get(name.upper(), ()) for name in members(cell) if name)
            columns.setdefault(place * (len(rows) > 1), set()).update(*named)
    found = max(columns.values(), key=len, default=set())
    if len(found) < FEWEST_CANDIDATES:
        listed = examples([cell for row in rows[:3] for cell in row if cell], 3) or "nothing"
        raise InputError(
            f"{path.name} names {len(found)} of the matrix's features, and --candidates needs "
            f"{FEWEST_CANDIDATES} or more. It lists {listed}; the matrix has {examples(symbols.index, 3)}. "
            "List the matrix's ids or gene symbols, one on each line."
        )
    return symbols.index[symbols.index.isin(list(found))]


def _rows(path: Path) -> list[list[str]]:
    if first_bytes(path, path.name).startswith(workbook.STARTS):
        _, _, sheet = next(workbook.read_workbook(path, path.name))
        return [[as_text(cell) for cell in row] for row in sheet if any(row)]
    with open_text(path, path.name) as stream:
        lines = [line for line in iter(lambda: next_line(stream, path.name), "") if line.strip()]
    separator = next((mark for mark in "\t,;" if lines and mark in lines[0]), "\t")
    return [list(map(clean, row)) for row in csv.reader(lines, delimiter=separator)]
