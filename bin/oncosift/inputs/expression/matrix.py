"""The numbers of an expression table as the file has them: which cells are values, and whose they are."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.errors import InputError, examples
from oncosift.formatting import counted
from oncosift.inputs.expression import formats
from oncosift.inputs.expression.formats import ExpressionFormat
from oncosift.inputs.expression.layout import check_header, find_format, find_header, id_column
from oncosift.inputs.tables import limits
from oncosift.inputs.tables.columns import matches, numbers, plain_numbers
from oncosift.inputs.tables.headings import clean, is_total, key
from oncosift.inputs.tables.stream import Block, blocks
from oncosift.inputs.tables.table import Table, is_remark, open_table
from oncosift.settings.inputs import MatrixLayout

UNSTATED = MatrixLayout()


@dataclass
class Matrix:
    """``values`` has a row for each of ``rows`` and a column for each of ``columns``; either may repeat.

    ``corner`` heads the rows' ids, and ``left_out`` the columns that describe the rows.
    """

    form: ExpressionFormat
    values: np.ndarray
    rows: list[str]
    columns: list[str]
    symbols: list[str] | None
    quantity: str = "values"
    corner: str = ""
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def without(self, unwanted: Callable[[str], object]) -> "Matrix":
        """The matrix with the columns that have such headings left out."""
        kept = [at for at, heading in enumerate(self.columns) if not unwanted(heading)]
        if len(kept) == len(self.columns):
            return self
        left_out = self.left_out + list(filter(unwanted, self.columns))
        return replace(
            self, values=self.values[:, kept], columns=[self.columns[at] for at in kept], left_out=left_out
        )


def read_matrix(
    path: Path, is_sample: Callable[[str], bool], layout: MatrixLayout = UNSTATED, prefix: str = ""
) -> Matrix:
    """Read any format. A column that ``is_sample`` vouches for is never taken for an annotation."""
    table = open_table(path, find_header)
    form = find_format(table, layout, prefix)
    if not form.runs and (peptide := table.find(*formats.PEPTIDE_HEADINGS)) is not None:
        raise InputError(
            f"{table.place(peptide)}: the rows are peptides. Give the table of proteins instead."
        )
    limits.check_limit(table.name, len(table.header), limits.FEATURES, "columns")
    try:
        matrix = _long(table, form) if form.runs else _wide(table, form, is_sample, bool(layout.id_column))
    except InputError as error:
        raise InputError(*error.faults, *table.notes) from None
    matrix.notes[:0] = table.notes
    return matrix


def no_expression(name: str, cause: str) -> InputError:
    return InputError(
        f"{name} has no expression in it: {cause}. Give a table of proteins or genes by samples, "
        "with the ids in its first row and first column, or name them with --id_column and --sample_pattern."
    )


def _kept(table: Table, form: ExpressionFormat, block: Block, ids: int, dropped: Counter[str]) -> np.ndarray:
    rules = [(table.find(heading), pattern, reason) for heading, pattern, reason in form.drops]
    keep = np.ones(len(block.lines), bool)
    rules += [(ids, *rule) for rule in (*formats.ID_DROPS, (formats.READ_TOTALS, "unassigned reads"))]
    for column, pattern, reason in rules:
        if column is not None:
            hits = matches(block.columns[column], pattern) & keep
            dropped[reason] += int(hits.sum())
            keep &= ~hits
    for heading, most in form.most.items():
        if (column := table.find(heading)) is not None:
            keep &= ~(numbers(block.columns[column], table.place(column), table.separator)[0] > most)
    return keep


def _rule_columns(table: Table, form: ExpressionFormat) -> list[int]:
    headings = [heading for heading, _, _ in form.drops] + list(form.most)
    return [column for heading in headings if (column := table.find(heading)) is not None]


def _drop_notes(dropped: Counter[str]) -> list[str]:
    return [f"Dropped {counted(rows, 'row')} of {reason}." for reason, rows in dropped.items() if rows]


def _symbol_column(table: Table, form: ExpressionFormat) -> int | None:
    """The column of gene symbols, or else one of UniProt's descriptions, which name the gene."""
    wanted = [key(name) for name in (*form.symbols, *formats.SYMBOLS)]
    named = (table.keys.index(name) for name in wanted if name in table.keys)
    described = (
        at
        for row in table.rows[:5]
        for at, cell in enumerate(row.cells[: len(table.header)])
        if " GN=" in cell
    )
    return next(chain(named, described), None)


def _wide(
    table: Table, form: ExpressionFormat, is_sample: Callable[[str], bool], has_named_ids: bool
) -> Matrix:
    ids = table.find(*form.ids) or 0
    symbols = _symbol_column(table, form)
    quantity, named = form.samples(table.header) or ("values", dict(enumerate(table.header)))
    named.pop(ids if has_named_ids else -1, None)
    wanted = sorted({ids, symbols or 0, *named, *_rule_columns(table, form)})
    dropped: Counter[str] = Counter()
    pieces, lines = [], []
    for block in blocks(table, wanted, limits.FEATURES):
        keep = _kept(table, form, block, ids, dropped)
        pieces.append([cells if keep.all() else cells.filter(keep) for cells in block.columns.values()])
        lines += block.lines[keep].tolist()
        limits.check_limit(table.name, len(lines) * len(named), limits.MATRIX_CELLS, "values")
    if not lines:
        raise no_expression(table.name, "there are no rows under the header")
    columns = {column: pa.chunked_array([piece[at] for piece in pieces]) for at, column in enumerate(wanted)}
    if form.name == formats.GCT.name:
        first_row, first_column = _gct_corner(table, len(lines))
        columns, lines = {at: cells[first_row:] for at, cells in columns.items()}, lines[first_row:]
        named = {at: name for at, name in named.items() if at >= first_column}
    elif not form.quantities:
        check_header(table, is_sample)
        ids = ids if ids or has_named_ids else id_column(table, columns)
        named = {
            at: name
            for at, name in named.items()
            if at not in (ids, symbols) and (is_sample(name) or not _describes(table.keys[at], form))
        }
        if ids and matches(columns[0], r"^\d+$").all() and not is_sample(table.header[0]):
            named.pop(0, None)
    rows = [clean(cell) for cell in columns[ids].to_pylist()]
    values, samples = _values(table, columns, list(named), lines, bool(form.quantities))
    _name_blank_rows(table, columns, rows)
    if not any(rows) and (symbols is None or not any(columns[symbols].to_pylist())):
        raise InputError(
            f"{table.place(ids)} is empty. Fill in the ids, or name their column with --id_column."
        )
    is_row = ~_is_remark(rows, values)
    left_out = (
        [] if form.quantities else [table.header[at] for at in wanted if at != ids and at not in samples]
    )
    return Matrix(
        form,
        values[is_row],
        np.array(rows, object)[is_row].tolist(),
        [named[at] for at in samples],
        None if symbols is None else columns[symbols].filter(is_row).to_pylist(),
        quantity.strip(),
        table.header[ids],
        list(filter(None, left_out)),
        _drop_notes(dropped),
    )


def _describes(heading: str, form: ExpressionFormat) -> bool:
    return bool(formats.ANNOTATION.fullmatch(heading) or (form.others and re.fullmatch(form.others, heading)))


def _is_remark(rows: list[str], values: np.ndarray) -> np.ndarray:
    """Comments, and the totals and sentences without values that end a table."""
    footer = np.array([row.startswith("#") for row in rows]) & np.isnan(values).all(axis=1)
    for at in reversed(range(len(rows))):
        if not is_total(rows[at]) and not (is_remark([rows[at]]) and np.isnan(values[at]).all()):
            break
        footer[at] = True
    return footer


def _name_blank_rows(table: Table, columns: dict[int, pa.Array], rows: list[str]) -> None:
    if "" in rows and (entrez := table.find("Entrez_Gene_Id")) in columns:
        for at, number in enumerate(columns[entrez].to_pylist()):
            rows[at] = rows[at] or (f"Entrez:{number}" if number.isdecimal() else "")


def _gct_corner(table: Table, rows: int) -> tuple[int, int]:
    """The first row and column of values, from the sizes on the second line."""
    sizes = [int(cell) for cell in table.above[1] if cell.isdecimal()]
    features, samples, row_fields, column_fields = [*sizes, 1, 0, 0, 0][:4]
    if len(sizes) < 2 or (rows, len(table.header)) != (features + column_fields, 1 + row_fields + samples):
        raise InputError(
            f"{table.name}: line 2 gives the sizes {' '.join(table.above[1]).strip()}, but with annotations "
            f"the table has {rows:,} rows and {len(table.header):,} columns. It was edited or cut short."
        )
    return column_fields, 1 + row_fields


def _values(
    table: Table, columns: dict[int, pa.Array], candidates: list[int], lines: list[int], is_certain: bool
) -> tuple[np.ndarray, list[int]]:
    """The values of the candidate columns that are mostly numbers, and those columns."""
    if not candidates or not lines:
        raise no_expression(table.name, f"no column holds a sample's values. {table.listing()[:-1]}")
    values = np.empty((len(candidates), len(lines)))
    bad = np.zeros(values.shape, bool)
    others = []
    for at, column in enumerate(candidates):
        if (plain := plain_numbers(columns[column], table.separator == ";")) is None:
            others.append(at)
        else:
            values[at] = plain
    if others:
        cells = pa.chunked_array([chunk for at in others for chunk in columns[candidates[at]].chunks])
        read = numbers(cells, table.name, table.separator)
        values[others], bad[others] = (array.reshape(len(others), -1) for array in read)
    found = np.isfinite(values).sum(axis=1)
    is_sample = (found >= bad.sum(axis=1)) | is_certain
    is_sample &= (found > 0) | np.array([bool(table.header[at]) for at in candidates])
    if not found[is_sample].any():
        raise no_expression(table.name, f"no column holds numbers. {table.listing()[:-1]}")
    if bad[is_sample].any():
        places = np.argwhere((bad & is_sample[:, None]).T)
        row, at = places[0]
        more = f" ({len(places):,} such cells)" if len(places) > 1 else ""
        cell = columns[candidates[at]][row].as_py()
        raise InputError(
            f'{table.place(candidates[at])}, line {lines[row]}: "{cell}" is not a number{more}. '
            "Under its one header row a sample has numbers, and NA or nothing for not detected."
        )
    return values[is_sample].T, [at for at, kept in zip(candidates, is_sample, strict=True) if kept]


def _long(table: Table, form: ExpressionFormat) -> Matrix:
    """A report with a row for each run and protein, or for each precursor with its protein's value."""
    quantity, named = form.samples(table.header) or ("", {})
    ids, symbols = table.find(*form.ids) or 0, _symbol_column(table, form)
    roles = {"id": ids, "run": table.find(*form.runs) or 0, "value": next(iter(named))}
    roles["symbol"] = ids if symbols is None else symbols
    dropped: Counter[str] = Counter()
    pieces = []
    for block in blocks(table, [*roles.values(), *_rule_columns(table, form)], limits.REPORT_ROWS):
        rows = pa.table({role: block.columns[column] for role, column in roles.items()})
        pieces.append(
            rows.filter(_kept(table, form, block, ids, dropped)).group_by(list(roles)).aggregate([])
        )
    if not sum(map(len, pieces)):
        raise no_expression(table.name, "no row passes the filters for decoys and q-values")
    report = pa.concat_tables(pieces).group_by(list(roles)).aggregate([])
    cells = report["value"].combine_chunks()
    values, bad = numbers(cells, table.place(roles["value"]), table.separator)
    if bad.any():
        raise InputError(
            f"{table.place(roles['value'])}: {examples(cells.filter(bad).unique())} is not a number."
        )
    sizes = [pc.count_distinct(report[role]).as_py() for role in ("id", "run")]
    limits.check_limit(table.name, sizes[0] * sizes[1], limits.MATRIX_CELLS, "values")
    tidy = report.drop_columns("value").to_pandas().assign(value=values)
    found = tidy[tidy["value"].notna() & (tidy["value"].ne(0) | (not form.is_mass_spectrometry))]
    found = found.drop_duplicates(["id", "run", "value"])
    if len(twice := found[found.duplicated(["id", "run"])]):
        raise InputError(
            f'{table.name}: "{twice["id"].iloc[0]}" has several {quantity} in "{twice["run"].iloc[0]}". '
            "Give one value for each protein or gene in each sample."
        )
    names = tidy.groupby("id")["symbol"].max()
    wide = found.pivot(index="id", columns="run", values="value").reindex(names.index)
    limited = [f"{heading} {most}" for heading, most in form.most.items() if table.find(heading) is not None]
    notes = _drop_notes(dropped) + [f"Rows above {', '.join(limited)} were dropped."] * bool(limited)
    return Matrix(
        form, wide.to_numpy(float), list(wide.index), list(wide.columns), list(names), quantity, notes=notes
    )
