"""Small files for the tests, and the ways in which people save them."""

import csv
import gzip
import io
import re

import openpyxl
import pytest

from oncosift.errors import InputError


def text_of(rows, separator="\t", end="\n", quoting=csv.QUOTE_MINIMAL):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    return stream.getvalue()


def write(path, rows, separator="\t"):
    """Write rows: lists of cells, dicts with the same keys, or the whole text."""
    if not isinstance(rows, str):
        if rows and isinstance(rows[0], dict):
            rows = [list(rows[0]), *(list(row.values()) for row in rows)]
        rows = text_of(rows, separator)
    path.write_bytes(rows.encode())
    return path


def refusal(function, *arguments, **options):
    with pytest.raises(InputError) as caught:
        function(*arguments, **options)
    return str(caught.value)


def _commas(rows):
    return [
        [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows
    ]


def workbook(*sheets, merge=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def _titled(rows):
    blank = [""] * len(rows[0])
    return [["Export of 3 March; all sites", *blank[1:]], blank, *rows]


def _spaced(rows):
    return [[f" {cell} " for cell in row] for row in rows]


# Each takes a header and rows, and gives the file's bytes or text.
SAVED = {
    "commas": lambda rows: text_of(rows, ","),
    "semicolons and decimal commas": lambda rows: text_of(_commas(rows), ";"),
    "tabs and decimal commas": lambda rows: text_of(_commas(rows)),
    "quoted decimal commas": lambda rows: text_of(_commas(rows), ","),
    "all quoted": lambda rows: text_of(rows, ",", quoting=csv.QUOTE_ALL),
    "Excel's separator line": lambda rows: "sep=;\n" + text_of(_commas(rows), ";"),
    "byte-order mark and CRLF": lambda rows: "\ufeff" + text_of(rows, ",", "\r\n"),
    "CR": lambda rows: text_of(rows, end="\r"),
    "no last line end": lambda rows: text_of(rows).rstrip("\n"),
    "trailing separators": lambda rows: text_of([[*row, "", ""] for row in rows], ","),
    "trailing separator but for the header": lambda rows: text_of([rows[0], *([*r, ""] for r in rows[1:])]),
    "padded cells": lambda rows: text_of(_spaced(rows), ","),
    "title rows": lambda rows: text_of(_titled(rows), ","),
    "bare title and comment": lambda rows: "Cohort B, final\n# checked by AB\n\n" + text_of(rows),
    "empty rows": lambda rows: "\n" + text_of([*rows[:2], [], [""] * len(rows[0]), *rows[2:], [], []], ","),
    "footnote": lambda rows: text_of(rows) + "\nValues as of March.\n",
    "repeated header": lambda rows: text_of([*rows[:2], rows[0], *rows[2:]]),
    "rows reversed": lambda rows: text_of([rows[0], *rows[:0:-1]]),
    "R's write.table": lambda rows: text_of(
        [rows[0], *([str(n), *row] for n, row in enumerate(rows[1:], 1))], " ", quoting=csv.QUOTE_NONNUMERIC
    ),
    "pandas' index": lambda rows: text_of(
        [["", *rows[0]], *([n, *row] for n, row in enumerate(rows[1:]))], ","
    ),
    "gzip": lambda rows: gzip.compress(text_of(rows).encode()),
    "Excel": workbook,
    "Excel with a cover sheet and titles": lambda rows: workbook([["About this file"]], _titled(rows)),
}


def save(path, way, rows):
    content = SAVED[way](rows)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def shout(header):
    """Headings in another case and punctuation."""
    return [re.sub("_", " ", heading).upper() for heading in header]
