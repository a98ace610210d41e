"""Read chosen columns of a long table as text, a block of rows at a time."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from oncosift.errors import InputError
from oncosift.inputs.tables import limits
from oncosift.inputs.tables.files import next_line, open_text
from oncosift.inputs.tables.headings import clean
from oncosift.inputs.tables.table import Table, is_remark, unclosed_quote

BLOCK_CHARACTERS = 16_000_000


@dataclass(frozen=True)
class Block:
    """Trimmed cells by column number, empty where the file has nothing, and each row's line in the file."""

    columns: dict[int, pa.Array]
    lines: np.ndarray


def blocks(table: Table, columns: Sequence[int], most_rows: int) -> Iterator[Block]:
    """The rows under the header, less empty rows and repeats of the header. Trimmed rows are filled."""
    wanted = sorted(set(columns))
    read = {"text": _text_blocks, "workbook": _workbook_blocks, "parquet": _parquet_blocks}[table.kind]
    rows = 0
    for arrays, lines in read(table, wanted):
        rows += len(lines)
        limits.check_limit(table.name, rows, most_rows, "rows")
        arrays = [pc.utf8_trim_whitespace(array) for array in arrays]
        skip = _all_equal(arrays, [""] * len(wanted)) | _all_equal(arrays, [table.header[c] for c in wanted])
        if skip.any():
            arrays, lines = [array.filter(~skip) for array in arrays], lines[~skip]
        if len(lines):
            yield Block(dict(zip(wanted, arrays, strict=True)), lines)


def _all_equal(arrays: list[pa.Array], values: list[str]) -> np.ndarray:
    same = np.ones(len(arrays[0]), bool)
    for array, value in zip(arrays, values, strict=True):
        same &= pc.equal(array, value).to_numpy(zero_copy_only=False)
        if not same.any():
            break
    return same


def _workbook_blocks(table: Table, wanted: list[int]) -> Iterator[tuple[list[pa.Array], np.ndarray]]:
    rows = [row for row in table.rows if not is_remark(row.cells)]
    arrays = [pa.array([row.cells[column] for row in rows], pa.string()) for column in wanted]
    yield arrays, np.array([row.line for row in rows], int)


def _parquet_blocks(table: Table, wanted: list[int]) -> Iterator[tuple[list[pa.Array], np.ndarray]]:
    from oncosift.inputs.tables.parquet import parquet_columns

    line = 2
    for arrays in parquet_columns(table.path, table.name, wanted):
        yield arrays, np.arange(line, line := line + len(arrays[0]))


def _text_blocks(table: Table, wanted: list[int]) -> Iterator[tuple[list[pa.Array], np.ndarray]]:
    with open_text(table.path, table.name) as stream:
        for _ in range(table.line):
            next_line(stream, table.name)
        line, widths, doubt = table.line + 1, Counter[int](), None
        while text := stream.read(BLOCK_CHARACTERS):
            content = (text + next_line(stream, table.name)).encode()
            count = int(np.count_nonzero(np.frombuffer(content, np.uint8)[:-1] == ord("\n"))) + 1
            if b"#!{" in content:  # Perseus's rows of annotations
                content = re.sub(rb'(?m)^"?#!\{.*', b"#", content)
            parsed, skipped, short = _parse(table, wanted, content, line)
            if short:
                widths.update(short.values())
                at, width = max(short.items())
                is_last, separator = at == count - 1, table.separator.encode()
                # Trimming shows in several rows, or else leaves no row that ends in an empty cell.
                if is_last and not content.endswith(b"\n") and widths[width] == 1:
                    raise table.ragged(line + at, width)
                if is_last or width <= wanted[-1] or separator + b"\n" in content:
                    doubt = table.ragged(line + at, width)
                rows = content.split(b"\n")
                for at, width in short.items():
                    rows[at] += separator * (len(table.header) - width)
                parsed, skipped, _ = _parse(table, wanted, b"\n".join(rows), line)
            if len(parsed) + len(skipped) != count:
                raise unclosed_quote(table.name, line)
            lines = np.delete(np.arange(line, line := line + count), skipped)
            yield [column.combine_chunks() for column in parsed.columns], lines
    if doubt and widths.total() == 1:
        raise doubt


def _parse(
    table: Table, wanted: list[int], content: bytes, first_line: int
) -> tuple[pa.Table, list[int], dict[int, int]]:
    """The block's full rows, the places of its blank lines and remarks, and the widths of its short rows."""
    short: dict[int, int] = {}
    skipped: list[int] = []
    faults: list[InputError] = []

    def other_width(row: arrow_csv.InvalidRow) -> str:
        line = first_line + row.number - 1
        if "\n" in row.text:
            faults.append(unclosed_quote(table.name, line))
            return "error"
        cells = [clean(cell) for cell in next(csv.reader([row.text[:10_000]], delimiter=table.separator))]
        if not any(cells) or is_remark(cells):
            skipped.append(row.number - 1)
        elif row.actual_columns < len(table.header):
            short[row.number - 1] = row.actual_columns
        else:
            faults.append(table.ragged(line, row.actual_columns))
            return "error"
        return "skip"

    names = [str(column) for column in range(len(table.header))]
    try:
        parsed = arrow_csv.read_csv(
            pa.py_buffer(content),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            arrow_csv.ParseOptions(
                delimiter=table.separator, ignore_empty_lines=False, invalid_row_handler=other_width
            ),
            arrow_csv.ConvertOptions(
                column_types={names[column]: pa.string() for column in wanted},
                include_columns=[names[column] for column in wanted],
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        raise faults[0] if faults else InputError(f"{table.name} is not a valid table ({error}).") from None
    return parsed, skipped, short
