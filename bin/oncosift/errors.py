"""The one error that users see without a traceback."""

import errno
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# What differs between files with the same fault: numbers, and quoted values other than a column's heading.
_PARTICULARS = re.compile(r'(column "[^"]*")|"[^"]*"(?:, "[^"]*")*(?: and \d+ more)?|\d[\d,.]*')


class InputError(Exception):
    """Faults in what the user gave. Each names the file, the place, the rule and the remedy."""

    def __init__(self, *faults: str) -> None:
        super().__init__("\n".join(faults))
        self.faults = list(faults)


class Faults(list[str]):
    """Faults gathered from independent checks, so that the user sees them all at once."""

    def __init__(self, faults: Iterable[str] = ()) -> None:
        super().__init__(faults)
        self._kinds: dict[str, tuple[int, str, dict[str, str]]] = {}

    def add(self, fault: str, subject: str, *aliases: str) -> None:
        """Keep a fault of one of many files or rows. All that have the same fault share the first's line."""
        names = "|".join(map(re.escape, sorted({subject, *aliases}, key=len, reverse=True)))
        kind = _PARTICULARS.sub(r"\1", re.sub(rf"(?<!\w)({names})(?!\w)", "", fault))
        at, first, subjects = self._kinds.setdefault(kind, (len(self), fault, {}))
        if subjects and subject not in subjects:
            subjects[subject] = fault
            others = list(subjects)[1:]
            self[at] = f"{first} Likewise for {len(others):,} more: {examples(others)}."
        elif subjects.get(subject) != fault:
            subjects[subject] = fault
            self.append(fault)

    @contextmanager
    def collect(self, *subject: str) -> Iterator[None]:
        """Keep the faults of an ``InputError`` raised in the block, and go on after it.

        ``subject`` is what they may call the file, if the block reads one of many.
        """
        try:
            yield
        except InputError as error:
            raise_if_passing(error)
            for fault in error.faults:
                if subject:
                    self.add(fault, *subject)
                else:
                    self.append(fault)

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
