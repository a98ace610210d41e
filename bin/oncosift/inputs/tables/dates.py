"""Dates as hospitals write them. The order of day and month is never guessed."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from oncosift.errors import InputError

_CLEAR = ("%Y %m %d", "%Y %b %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_ORDERS = (("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y"))
_REMEDY = "Write dates as 2020-03-25."
_EXCEL_EPOCH = date(1899, 12, 30)


def read_dates(cells: Sequence[str], place: str) -> dict[str, date]:
    """The date in each cell. One cell such as 25/03/2020 settles the order of day and month for all."""
    words = {cell: _words(cell) for cell in cells}
    dates = {cell: found for cell, text in words.items() if (found := _clear(text))}
    rest = [cell for cell in words if cell not in dates]
    readings = [{cell: _parse(words[cell], order) for cell in rest} for order in _ORDERS]
    if bad := [cell for cell in rest if not any(reading[cell] for reading in readings)]:
        raise InputError(f'{place}: "{bad[0]}" is not a date. {_REMEDY}')
    whole = [reading for reading in readings if all(reading.values())]
    if not whole:
        month_first, day_first = (next(cell for cell in rest if not reading[cell]) for reading in readings)
        raise InputError(f'{place}: "{day_first}" has the day first and "{month_first}" the month. {_REMEDY}')
    if unclear := [cell for cell in rest if whole[0][cell] != whole[-1][cell]]:
        raise InputError(
            f'{place}: "{unclear[0]}" is ambiguous, since either the day or the month could come first, '
            f"and no other date shows which. {_REMEDY}"
        )
    return dates | {cell: found for cell, found in whole[0].items() if found}


def _words(cell: str) -> str:
    """The day, month and year alone, separated by spaces."""
    text = re.sub(r"[ T]\d\d?:\d\d.*$|(?<=^\d{5})\.\d+$", "", cell)
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1 \2 \3", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    return " ".join(re.findall(r"[0-9]+|[A-Za-z]+", text))


def _clear(text: str) -> date | None:
    if re.fullmatch(r"[1-7]\d{4}", text):
        return _EXCEL_EPOCH + timedelta(int(text))
    return _parse(text, _CLEAR)


def _parse(text: str, patterns: Sequence[str]) -> date | None:
    for pattern in patterns:
        try:
            return datetime.strptime(text, pattern).date()
        except ValueError:
            continue
    return None
