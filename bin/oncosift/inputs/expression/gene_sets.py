"""Gene sets in GMT format."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from oncosift.errors import InputError
from oncosift.inputs.tables import limits
from oncosift.inputs.tables.files import next_line, open_text, readable
from oncosift.inputs.tables.headings import clean


def read_gene_sets(path: Path) -> dict[str, list[str]]:
    """Each set's name and its sorted gene symbols, from a plain, gzipped or zipped GMT file.

    Different sets that share a name are told apart by their second field, such as Reactome's id.
    """
    found: dict[str, dict[tuple[str, ...], str]] = {}
    with _open(path) as stream:
        for number, line in enumerate(iter(lambda: next_line(stream, path.name), ""), 1):
            limits.check_limit(path.name, number, limits.GENE_SETS, "gene sets")
            cells = [clean(cell).removeprefix('"').removesuffix('"') for cell in line.split("\t")]
            if not any(cells) or (len(cells) < 3 and line.startswith("#")):
                continue
            if len(cells) < 2 or not cells[0]:
                raise InputError(
                    f"{path.name}, line {number}: this is not a gene set. A GMT file has a name, "
                    "a description and the genes on each line, separated by tabs."
                )
            if genes := tuple(sorted(set(cells[2:]) - {""})):
                found.setdefault(cells[0], {})[genes] = cells[1]
    if not found:
        raise InputError(f"{path.name} has no gene sets: no line has a name, a description and genes.")
    sets = {}
    for name, versions in sorted(found.items()):
        is_described = len(set(versions.values())) == len(versions)
        for number, (genes, description) in enumerate(sorted(versions.items()), 1):
            suffix = f" ({description if is_described else number})" if len(versions) > 1 else ""
            sets[name + suffix] = list(genes)
    return sets


@contextmanager
def _open(path: Path) -> Iterator[IO[str]]:
    if not zipfile.is_zipfile(path):
        with open_text(path, path.name) as stream:
            yield stream
        return
    try:
        with readable(path.name), zipfile.ZipFile(path) as archive:
            members = [m for m in archive.namelist() if m.endswith(".gmt") and not m.startswith("__MACOSX")]
            if len(members) != 1:
                raise InputError(f"{path.name} holds {len(members)} .gmt files. Give one GMT file.")
            with zipfile.Path(archive, members[0]).open(encoding="utf-8-sig") as stream:
                yield stream
    except zipfile.BadZipFile as error:
        raise InputError(f"{path.name} is a damaged zip archive ({error}). Download it again.") from None
