"""Open a file by its content, whatever its name says about compression."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen


@contextmanager
def open_content(path: Path) -> Iterator[BinaryIO]:
    # A file opened by descriptor has no name, so xopen goes by its first bytes.
    with (
        path.open("rb") as named,
        open(named.fileno(), "rb", closefd=False) as nameless,
        xopen(nameless, "rb", threads=0) as stream,
    ):
        yield stream
