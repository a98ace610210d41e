"""Names of input files that are safe to publish: a report is sent to others, and a path says too much."""

import re
from collections.abc import Collection, Sequence
from typing import Any

_ABSOLUTE = re.compile(r"[/~\\]|[A-Za-z]:[/\\]|[A-Za-z][\w+.-]*:/")


def without_folders(files: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """ANNOTATE's summaries, with each absolute path or address cut to the least that tells it apart."""
    names = {name for file in files for name in (file["name"], *file["checksums"])}
    short = {name: _shortened(name, names) for name in names}
    return [
        file
        | {
            "name": short[file["name"]],
            "checksums": {short[name]: checksum for name, checksum in file["checksums"].items()},
            "notes": [note.replace(file["name"], short[file["name"]]) for note in file.get("notes", ())],
        }
        for file in files
    ]


def _shortened(name: str, names: Collection[str]) -> str:
    if not _ABSOLUTE.match(name):
        return name
    parts = _parts(name)
    rivals = [_parts(other) for other in names if other != name and parts[-1] in other]
    kept = next((n for n in range(1, len(parts)) if all(other[-n:] != parts[-n:] for other in rivals)), 1)
    return "/".join(parts[-kept:])


def _parts(name: str) -> list[str]:
    """The folders and the file. An address loses its query, which may hold a token."""
    return re.split(r"[/\\]+", (name.partition("?")[0] if "://" in name else name).rstrip("/"))
