"""A user's file as lines of text, whether or not it is compressed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO

from oncosift.compressed import open_content
from oncosift.errors import InputError, raise_if_passing
from oncosift.inputs.tables import limits

_CODEC = re.compile("zlib|isal|lzma|zstd|zipfile")


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn a failure to open, decompress or decode into a fault of the file, unless it is a passing one."""
    try:
        yield
    except UnicodeDecodeError:
        raise not_text(name) from None
    except Exception as error:
        raise_if_passing(error)
        if isinstance(error, FileNotFoundError):
            raise InputError(f"{name}: there is no such file.") from None
        if isinstance(error, IsADirectoryError | NotADirectoryError | PermissionError):
            raise InputError(f"{name} cannot be opened: {error.strerror}.") from None
        # Which decompressors xopen has depends on the platform, and their errors share no base class.
        if not isinstance(error, OSError | EOFError) and not _CODEC.search(type(error).__module__):
            raise
        raise InputError(f"{name} is damaged or cut short ({error}). Copy or export it again.") from None


def not_text(name: str) -> InputError:
    return InputError(f'{name} is not text in the UTF-8 encoding. Save it as "CSV UTF-8" or as .xlsx.')


@contextmanager
def open_text(path: Path, name: str) -> Iterator[IO[str]]:
    with (
        readable(name),
        open_content(path) as content,
        TextIOWrapper(content, encoding="utf-8-sig") as stream,
    ):
        yield stream


def first_bytes(path: Path, name: str) -> bytes:
    """The start of the content, which tells reads, workbooks and Parquet from a text table."""
    with readable(name), open_content(path) as stream:
        return stream.read(256)


def next_line(stream: IO[str], name: str) -> str:
    """One line, or the empty string at the end. An endless line is refused without being read."""
    line = stream.readline(limits.LINE_CHARACTERS + 1)
    limits.check_limit(name, len(line), limits.LINE_CHARACTERS, "characters on one line")
    if "\0" in line:
        raise not_text(name)
    return line


def version(path: Path) -> tuple[int, int, int]:
    """What changes when a file does, for a cache of what was read from it."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
