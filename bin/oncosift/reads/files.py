"""Stream FASTA and FASTQ files, compressed or not, whatever their names."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, BinaryIO

import dnaio
from dnaio import SequenceRecord

from oncosift.compressed import open_content
from oncosift.errors import InputError, raise_if_passing

Batch = tuple[list[SequenceRecord], list[SequenceRecord] | None]

RECORD_BYTES = 20_000_000  # above the longest nanopore read with its qualities
_MATE_SUFFIX = re.compile(r"/[12]$")


def read_fasta(path: Path) -> list[tuple[str, str]]:
    """The headers and upper-case sequences of a small file."""
    return [(record.name, record.sequence.upper()) for record in _records(path)]


def read_batches(files: Sequence[Path], size: int) -> Iterator[Batch]:
    """Reads and their mates, from a second file or interleaved in the only one; None for single reads."""
    if len(files) not in (1, 2):
        raise InputError(f"Reads come as one file or as two mates, but {len(files)} files were given.")
    first = _records(files[0])
    if len(files) == 2:
        pairs = zip_longest(first, _records(files[1]))
    else:
        head = list(islice(first, 2))
        first = chain(head, first)
        if not _interleaved(head):
            while reads := list(islice(first, size)):
                yield reads, None
            return
        pairs = zip_longest(first, first)
    checked = _matching(pairs, " and ".join(file.name for file in files))
    while batch := list(islice(checked, size)):
        yield [read for read, _ in batch], [mate for _, mate in batch]


def copy_first_reads(files: Sequence[Path], count: int, folder: Path) -> list[Path]:
    """Write the first ``count`` reads or pairs, uncompressed, under their files' names in subfolders."""
    reads, mates = next(read_batches(files, count), ([], None))
    if mates and len(files) == 1:
        reads = list(chain.from_iterable(zip(reads, mates, strict=True)))
    copies = [folder / str(number) / file.name for number, file in enumerate(files)]
    for copy, records in zip(copies, [reads, mates or []], strict=False):
        copy.parent.mkdir()
        copy.write_bytes(b"".join(map(_as_text, records)))
    return copies


def _as_text(record: SequenceRecord) -> bytes:
    return (
        f">{record.name}\n{record.sequence}\n".encode() if record.qualities is None else record.fastq_bytes()
    )


def _interleaved(head: list[SequenceRecord]) -> bool:
    ids = {_MATE_SUFFIX.sub("", record.id) for record in head}
    return len(head) == 2 and len(ids) == 1 and head[0].qualities is not None


def _matching(
    pairs: Iterator[tuple[SequenceRecord | None, SequenceRecord | None]], names: str
) -> Iterator[tuple[SequenceRecord, SequenceRecord]]:
    remedy = "Give the two whole files of one run, with their reads in the same order."
    for number, (read, mate) in enumerate(pairs, 1):
        if read is None or mate is None:
            raise InputError(f"{names}: read {number:,} has no mate, because one file ends early. {remedy}")
        if not read.is_mate(mate):
            raise InputError(
                f'{names}: the mates do not match at read {number:,} ("{read.id}" and "{mate.id}"). {remedy}'
            )
        yield read, mate


class _Metered(io.RawIOBase):
    """A stream that stops feeding the parser, which would hold a record of any size in memory."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name = stream, name
        self.since_record = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.since_record > RECORD_BYTES:
            raise InputError(
                f"{self._name} has a record of more than {RECORD_BYTES:,} characters, which is the most "
                "that oncosift reads. Give reads or genes, not a genome, and check the file's line breaks."
            )
        count: int = self._stream.readinto(buffer)  # type: ignore[attr-defined]
        self.since_record += count
        return count


def _records(path: Path) -> Iterator[SequenceRecord]:
    try:
        with open_content(path) as stream:
            start = stream.peek(16)[:16]  # type: ignore[attr-defined]
            stream.read(len(start) - len(start.removeprefix(codecs.BOM_UTF8).lstrip()))
            metered = _Metered(stream, path.name)
            for record in dnaio.open(io.BufferedReader(metered)):
                metered.since_record = 0
                yield record
    except InputError:
        raise
    except (dnaio.FileFormatError, dnaio.UnknownFileFormat, ValueError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"{path.name}: this is not a whole FASTA or FASTQ file ({cause}). Copy or export it again."
        ) from error
    except Exception as error:  # Each decompressor that xopen may pick has an error class of its own.
        raise_if_passing(error)
        raise InputError(
            f"{path.name}: the file is truncated, damaged or unreadable ({error}). Copy or download it again."
        ) from error
