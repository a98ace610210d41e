"""Find the table in a text, Excel, Parquet or R file: its separator, its header and its rows."""

import csv
import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from oncosift.errors import InputError, examples
from oncosift.formatting import counted
from oncosift.inputs.file_names import input_path
from oncosift.inputs.tables import limits, workbook
from oncosift.inputs.tables.files import first_bytes, next_line, open_text
from oncosift.inputs.tables.headings import clean, is_total, key

_TOP_LINES = 200
_TOP_CHARACTERS = 300_000
_OTHER_FORMATS = {
    rb"RD[XAB][23]\n": "an R workspace. Load it, and save the one table with saveRDS or write.csv.",
    rb"\x89HDF": "an HDF5 file, such as .h5ad or .gctx. Export its matrix as text or Parquet.",
    rb"(\xef\xbb\xbf)?(!Checksum.*\s+)?\^HEADER": "a SomaScan ADAT file. Read it with SomaDataIO's "
    "read_adat, and save SampleId and the seq. columns of the study's samples with write.csv.",
}
csv.field_size_limit(limits.LINE_CHARACTERS)


class Row(NamedTuple):
    line: int
    cells: list[str]


FindHeader = Callable[[Sequence[list[str]]], int | None]


@dataclass(frozen=True)
class Table:
    """A header and the rows under it that have been read: a workbook's all, a long text file's first few."""

    path: Path
    name: str
    kind: Literal["text", "workbook", "parquet"]
    header: list[str]
    line: int = 1
    rows: list[Row] = field(default_factory=list)
    above: list[list[str]] = field(default_factory=list)
    separator: str = ""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def keys(self) -> list[str]:
        return [key(heading) for heading in self.header]

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the table has, in any case and punctuation."""
        for name in names:
            wanted = key(name)
            found = [at for at, known in enumerate(self.keys) if known == wanted and wanted]
            if len(found) > 1 or not wanted:
                found = [at for at, heading in enumerate(self.header) if heading == name] or found
            if len(found) > 1:
                raise InputError(f'{self.name} has {len(found)} columns called "{name}". Keep one of them.')
            if found:
                return found[0]
        return None

    def require(self, name: str, purpose: str) -> int:
        if (found := self.find(name)) is None:
            close = difflib.get_close_matches(key(name), self.keys, n=1, cutoff=0.75)
            hint = f' Did you mean "{self.header[self.keys.index(close[0])]}"?' if close else ""
            raise InputError(f'{self.name} has no column "{name}" ({purpose}). {self.listing()}{hint}')
        return found

    def listing(self) -> str:
        return f"Its columns are {examples(filter(None, self.header), 20)}."

    def place(self, column: int) -> str:
        return f'{self.name}, column "{self.header[column]}"'

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def ragged(self, line: int, width: int) -> InputError:
        cause = "A cell may hold an unquoted separator" if width > len(self.header) else "It may be cut short"
        return InputError(
            f"{self.name}, line {line}: the row has {counted(width, 'cell')} and the header "
            f"{len(self.header)}, so this is not a valid table. {cause}; correct it or export it again."
        )


def open_table(path: Path, find_header: FindHeader, name: str | None = None, whole: bool = False) -> Table:
    """Read as far as the header, or with ``whole`` to the end. Title rows above the header are passed over.

    ``find_header`` picks the header from the first rows. If it finds none, on any sheet of a workbook, the
    first full row stands in, so that the caller can say what it looked for and what there is.
    """
    path, name = input_path(path), name or path.name
    start = first_bytes(path, name)
    if start.startswith(b"PAR1"):
        from oncosift.inputs.tables.parquet import read_parquet

        header, *body = (list(map(as_text, cells)) for cells in read_parquet(path, name, whole))
        return Table(path, name, "parquet", header, rows=[Row(*row) for row in enumerate(body, 2)])
    if start.startswith(b"X\n\0\0\0"):
        from oncosift.inputs.tables.rds import read_rds

        header, *body = (list(map(as_text, cells)) for cells in read_rds(path, name))
        return Table(path, name, "workbook", header, rows=[Row(*row) for row in enumerate(body, 2)])
    for mark, refusal in _OTHER_FORMATS.items():
        if re.match(mark, start):
            raise InputError(f"{name} is {refusal}")
    sheets: Iterable[tuple[Table, list[Row]]]
    if start.startswith(workbook.STARTS):
        sheets = _workbook_sheets(path, name)
    else:
        sheets = [_text_rows(path, name, whole)]
    fallback = None
    for table, rows in sheets:
        top = [row.cells for row in rows[:_TOP_LINES]]
        if top and (at := find_header(top)) is not None:
            return _headed(table, rows, at)
        if top and fallback is None:
            fallback = _headed(table, rows, first_full_row(top) or 0)
    if fallback is None:
        raise InputError(f"{name} is empty.")
    return fallback


def read_sheet(path: Path, is_heading: Callable[[str], object]) -> Table:
    """All of a small table whose header is the row with the most known headings. Short rows are filled."""

    def find_header(top: Sequence[list[str]]) -> int | None:
        words = [{cell for cell in cells if cell.strip("0123456789.,-")} for cells in top]
        headings = {word for word in set().union(*words) if is_heading(key(word))}
        known = [len(set(map(key, own & headings))) for own in words]
        best = max(range(len(top)), key=lambda at: (known[at], not top[at][0].startswith("#"), -at))
        # A lone known word further down, such as "dead", is a value.
        return best if known[best] > (best > (first_full_row(top) or 0)) else None

    table = open_table(path, find_header, whole=True)
    limits.check_limit(table.name, len(table.rows), limits.SHEET_ROWS, "rows")
    width = len(table.header)
    rows, remarks = [], []
    for line, cells in table.rows:
        filled = (cells + [""] * width)[:width]
        if is_remark(cells) or (is_total(cells[0]) and line == table.rows[-1].line):
            remarks.append(str(line))
        elif any(cells[width:]):
            raise table.ragged(line, len(cells))
        elif filled != table.header:
            rows.append(Row(line, filled))
    notes = [f"{table.name}: passed over a comment or total on line {', '.join(remarks)}."] * bool(remarks)
    return replace(table, rows=rows, notes=table.notes + notes)


def is_remark(cells: Sequence[str]) -> bool:
    """Whether a row is a comment or a footnote: a sentence in its first cell, and nothing else."""
    if any(cells[1:]):
        return cells[0].startswith(("# ", "#!{"))
    return cells[0].startswith(("#", "!")) or len(cells[0].split()) > 2 or not key(cells[0])


def first_full_row(top: Sequence[list[str]]) -> int | None:
    """The first row that is about as full as the fullest. Titles and comments are not."""
    filled = [sum(map(bool, cells)) for cells in top]
    # One line that starts with # may be the header, but a run of full ones, as cBioPortal has, is not.
    hashed = [cells[0].startswith("#") and any(cells[1:]) for cells in top]
    is_preamble = hashed[:2] == [True, True] and not all(hashed)
    for at, cells in enumerate(top):
        is_comment = cells[0].startswith(("# ", "##", "!", "sep=")) or (is_preamble and all(hashed[: at + 1]))
        if not is_comment and any(cells[1:]) and filled[at] >= 0.75 * (max(filled) - 1):
            return at
    return None


def _headed(table: Table, rows: list[Row], at: int) -> Table:
    header, body = list(rows[at].cells), rows[at + 1 :]
    sample = [row.cells for row in body[:_TOP_LINES] if len(row.cells) > 1]
    width = Counter(map(len, sample)).most_common(1)[0][0] if sample else len(header)
    if width == len(header) + 1 and _has_row_names(sample, width, table.separator):
        header.insert(0, "")
    elif not any(header[width:]) and not any(any(cells[len(header) :]) for cells in sample):
        header = (header + [""] * width)[:width]
    above = [row.cells for row in rows[:at]]
    return replace(table, header=header, line=rows[at].line, rows=body, above=above)


def _has_row_names(rows: list[list[str]], width: int, separator: str) -> bool:
    """Whether the header is one cell short as R's write.table leaves it, and not by a decimal comma."""
    split_numbers = all(any(a.isdigit() and b.isdigit() for a, b in pairwise(cells)) for cells in rows)
    return (
        all(len(cells) == width for cells in rows)
        and any(cells[-1] for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows)
        and not (separator == "," and split_numbers)
    )


def _text_rows(path: Path, name: str, whole: bool) -> tuple[Table, list[Row]]:
    lines: list[str] = []
    size = 0
    with open_text(path, name) as stream:
        while line := next_line(stream, name):
            lines.append(line)
            limits.check_limit(name, len(lines), limits.SHEET_ROWS * 10, "lines")
            size += len(line) * (line[0] != "!")
            if not whole and len(lines) > 4 and (size > _TOP_CHARACTERS or len(lines) >= _TOP_LINES):
                break
    separator = _separator([line for line in lines[:_TOP_LINES] if line.strip()])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    last = 0
    try:
        for cells in reader:
            if reader.line_num > last + 1 and _swallows_rows(cells, separator, rows):
                raise unclosed_quote(name, last + 1)
            last = reader.line_num
            if any(cells := [clean(cell) for cell in cells]):
                rows.append(Row(last, cells))
    except csv.Error:
        raise unclosed_quote(name, last + 1) from None
    return Table(path, name, "text", [], separator=separator), rows


def _swallows_rows(cells: list[str], separator: str, before: list[Row]) -> bool:
    """Whether a cell of several lines holds what look like whole rows."""
    most = max(len(before[-1].cells) - 1 if before else 0, len(cells) - 1, 1)
    return any(line.count(separator) >= most for cell in cells for line in cell.split("\n")[1:])


def unclosed_quote(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, from line {line}: a quotation mark opens a cell that runs on into the next lines. "
        "Remove the stray mark or the line break."
    )


def _separator(lines: list[str]) -> str:
    """The separator that gives the most lines one width. A decimal comma never splits the header too."""
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    bare = [re.sub(r'"[^"]*"', "x", line).strip() for line in lines]

    def agreement(separator: str) -> int:
        return max(Counter(filter(None, (line.count(separator) for line in bare))).values(), default=0)

    best = max("\t;,|", key=agreement)
    is_spaced = all(" " in line for line in bare) and agreement(" ") >= len(bare) - 1
    return " " if is_spaced and 2 * agreement(best) < len(bare) else best


def _workbook_sheets(path: Path, name: str) -> Iterator[tuple[Table, list[Row]]]:
    for title, others, grid in workbook.read_workbook(path, name):
        rows = [Row(line, [as_text(cell) for cell in cells]) for line, cells in enumerate(grid, 1)]
        note = (
            f'{name}: read the sheet "{title}", and not {examples(others, 10)}. {name}#SHEET names another.'
        )
        table = Table(
            path, f"{name}#{title}" if others else name, "workbook", [], notes=[note] * bool(others)
        )
        yield table, [row for row in rows if any(row.cells)]


def as_text(cell: object) -> str:
    """A typed cell as a CSV file would have it: the id 127 is not ``127.0``."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else clean(str(cell))
