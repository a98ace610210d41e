"""Files' names as results show them: without the folders, hosts and credentials that lead to them."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PosixPath

_HOST = re.compile(r"[A-Za-z][A-Za-z0-9+]+://[^/]*|file:(?=/)")
_SHEET = re.compile(r"(.+?\.(?:xls[xmb]?|ods))#([^/]+)", re.IGNORECASE)  # as in modules/inputs.nf


def split_sheet(location: str) -> tuple[str, str]:
    """The file and the sheet of ``FILE.xlsx#Sheet``. Any other location has no sheet."""
    return (found[1], found[2]) if (found := _SHEET.fullmatch(location)) else (location, "")


class _SheetPath(PosixPath):
    """``FILE.xlsx#Sheet`` by name, and ``FILE.xlsx`` to whatever opens it."""

    def __fspath__(self) -> str:
        return split_sheet(str(self))[0]


def input_path(location: str | Path) -> Path:
    """The path of a user's file, which may name a sheet. In a task, the staged file has the whole name."""
    path = Path(str(location)).expanduser()
    return _SheetPath(path) if split_sheet(path.name)[1] and not path.exists() else path


def _steps(location: str) -> list[str]:
    if host := _HOST.match(location):
        location = location[host.end() :]
        if host[0].lower().startswith(("http", "ftp")):
            sheet = split_sheet(location)[1]
            location = re.split("[?#]", location)[0] + f"#{sheet}" * bool(sheet)
    return [step for step in re.split(r"[/\\]", location) if step] or ["download"]


def bare_name(location: str) -> str:
    """The last part of a path or URL."""
    return _steps(location)[-1]


def without_folders(text: str) -> str:
    """A command's arguments, with each absolute path or URL among them cut to its bare name."""
    located = r"""(?<=["'])~?/[^"']+|(?<![^\s=,"'])(~?/|\w+://)[^\s,"']+"""
    return re.sub(located, lambda found: bare_name(found[0]), text)


def shown_names(locations: Iterable[str]) -> dict[str, str]:
    """A different name for each file. A relative path stays; any other keeps the least that sets it apart."""
    shown = {location: location for location in sorted(locations)}
    steps = {place: _steps(place) for place in shown if place.startswith(("/", "\\")) or _HOST.match(place)}
    unclear = list(steps)
    for length in range(1, max(map(len, steps.values()), default=0) + 1):
        shown |= {place: "/".join(steps[place][-length:]) for place in unclear}
        uses = Counter(shown.values())
        unclear = [place for place in steps if uses[shown[place]] > 1]
    for number, place in enumerate(unclear, 1):  # they differ only in their hosts or queries
        shown[place] = f"{number}/{steps[place][-1]}"
    return shown
