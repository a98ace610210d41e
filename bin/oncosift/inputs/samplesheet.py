"""The sample sheet: which file holds which patient's tissue."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


class SheetSettings(Protocol):
    @property
    def positive(self) -> str | None: ...
    @property
    def negative(self) -> str | None: ...
    @property
    def subset(self) -> str | None: ...
    @property
    def batch_column(self) -> str | None: ...


@dataclass(frozen=True)
class SheetRow:
    """One file or pair of mates. ``files`` are absolute paths or URLs, and ``names`` are the same as typed.

    In a sheet read without labels, ``patient`` and ``tissue`` may be empty. ``sample`` is the sheet's
    column of that name, or else the first file as typed; rows that share it are lanes of one sample.
    """

    patient: str
    tissue: str
    batch: str | None
    files: tuple[str, ...]
    names: tuple[str, ...]
    sample: str


@dataclass(frozen=True)
class SampleSheet:
    """Sorted rows, and the two tissues to compare, spelt as in the rows (empty if read without labels)."""

    rows: list[SheetRow]
    positive: str
    negative: str
    notes: list[str]


def read_samplesheet(path: Path, base: str, settings: SheetSettings, labelled: bool = True) -> SampleSheet:
    """Read a sheet whose files are relative to the folder or URI ``base``, without touching those files."""
    raise NotImplementedError
