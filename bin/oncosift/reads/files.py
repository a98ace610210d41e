"""Stream FASTA and FASTQ files, compressed or not, whatever their names."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dnaio
from xopen import xopen

from oncosift.errors import InputError


def read_fasta(path: Path) -> list[tuple[str, str]]:
    """The headers and upper-case sequences of a small file."""
    return [(record.name, record.sequence.upper()) for record in _records(path)]


def _records(path: Path) -> Iterator[dnaio.SequenceRecord]:
    with _faults_of(path), path.open("rb") as raw, xopen(raw, "rb", threads=0) as stream:
        yield from dnaio.open(stream)


@contextmanager
def _faults_of(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, zlib.error, dnaio.FileFormatError, dnaio.UnknownFileFormat) as error:
        raise InputError(f"{path.name}: this is not a whole FASTA or FASTQ file ({error}).") from error
