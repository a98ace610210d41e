"""The sheets of a workbook, as cells."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from oncosift.compressed import open_content
from oncosift.errors import InputError, examples
from oncosift.inputs.file_names import split_sheet
from oncosift.inputs.tables import limits
from oncosift.inputs.tables.files import readable

STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_workbook(path: Path, name: str) -> Iterator[tuple[str, list[str], list[list[Any]]]]:
    """The sheet that the path names, or else each: its title, the other sheets' titles, and its cells."""
    wanted = split_sheet(path.name)[1]
    try:
        with readable(name), open_content(path) as stream:
            if zipfile.is_zipfile(stream):
                with zipfile.ZipFile(stream) as archive:
                    size = sum(member.file_size for member in archive.infolist())
                limits.check_limit(name, size, limits.WORKBOOK_BYTES, "bytes once unpacked")
            stream.seek(0)
            book = CalamineWorkbook.from_filelike(stream)
        titles = [own for own in book.sheet_names if wanted.strip().lower() in ("", own.strip().lower())]
        if wanted and not titles:
            raise InputError(
                f'{name}: there is no sheet "{wanted}". Name one of {examples(book.sheet_names, 30)}.'
            )
        for title in titles:
            others = [other for other in titles if other != title]
            yield title, others, _grid(book.get_sheet_by_name(title, load_merged_cells=True))
    except CalamineError as error:
        raise InputError(
            f"{name} is not a workbook that can be read ({error}). Unpack it if it is a zip archive of "
            "several files, or save it again as .xlsx without a password."
        ) from None


def _grid(sheet: CalamineSheet) -> list[list[Any]]:
    """The cells, with a value that is merged down a column in each of its rows."""
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for cells in grid[top + 1 : bottom + 1] if left == right else ():
            cells[left : left + 1] = grid[top][left : left + 1]
    return grid
