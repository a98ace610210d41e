"""Open a file by its content, whatever its name says about compression."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from xopen import xopen


@contextmanager
def open_content(path: Path) -> Iterator[BinaryIO]:
    # A file opened by descriptor has no name, so xopen goes by its first bytes.
    with (
        path.open("rb") as named,
        open(named.fileno(), "rb", closefd=False) as nameless,
        ExitStack() as stack,
    ):
        content: BinaryIO = nameless
        if nameless.peek(4).startswith(b"PK\x03\x04"):
            content = _lone_member(nameless, stack) or nameless
        yield stack.enter_context(xopen(content, "rb", threads=0))


def _lone_member(file: BinaryIO, stack: ExitStack) -> BinaryIO | None:
    """The file in a zip archive that has only one. A workbook has several."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
        members = [name for name in archive.namelist() if not re.search(r"^__MACOSX/|/$|\.DS_Store$", name)]
        if len(members) == 1:
            return cast(BinaryIO, stack.enter_context(archive.open(members[0])))
    except (zipfile.BadZipFile, RuntimeError) as error:  # the second for a password or an unknown method
        raise OSError(f"as a zip archive: {error}") from None
    file.seek(0)
    return None
