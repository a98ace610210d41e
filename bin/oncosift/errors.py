"""The one error that users see without a traceback."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Faults in what the user gave. Each names the file, the place, the rule and the remedy."""

    def __init__(self, *faults: str) -> None:
        super().__init__("\n".join(faults))
        self.faults = list(faults)


class Faults(list[str]):
    """Faults gathered from independent checks, so that the user sees them all at once."""

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Keep the faults of an ``InputError`` raised in the block, and go on after it."""
        try:
            yield
        except InputError as error:
            raise_if_passing(error)
            self.extend(error.faults)

    def raise_any(self) -> None:
        if self:
            raise InputError(*self)


def raise_if_passing(error: BaseException | None) -> None:
    """Raise the failure of the disk, network or memory that led to this error, if there was one.

    It is no fault of the file, and a task that recorded it as one would be reused by ``-resume``.
    """
    while error:
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and _is_passing(error)):
            raise error from None
        error = error.__context__


def _is_passing(error: OSError) -> bool:
    if isinstance(error, FileNotFoundError | PermissionError):
        return bool(error.filename) and os.access(error.filename, os.R_OK)
    # A decompressor gives no number, and a damaged archive can ask for an invalid position.
    return error.errno not in (None, errno.EINVAL, errno.EISDIR, errno.ENOTDIR)


def examples(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values for a message: ``"a", "b" and 3 more``."""
    quoted = [f'"{value}"' for value in values]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
