"""The sample sheet: which file holds which patient's tissue."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol
from urllib.parse import quote, unquote, urljoin

from oncosift.errors import Faults, InputError, examples
from oncosift.formatting import counted
from oncosift.inputs.file_names import shown_names
from oncosift.inputs.receptors.tissues import is_tumour, tissue_name
from oncosift.inputs.tables.headings import NO_VALUE, key, label
from oncosift.inputs.tables.selection import selected
from oncosift.inputs.tables.table import Row, Table, read_sheet
from oncosift.settings.base import parse_selection

_HEADINGS = {
    "patient": ("patient", "patient_id", "subject", "subject_id", "donor", "donor_id"),
    "tissue": ("tissue", "tissue_type"),
    "file": ("file", "file1", "fastq_1", "filename", "path", "r1", "read1"),
    "file2": ("file2", "fastq_2", "filename_r2", "r2", "read2"),
    "sample": ("sample", "sample_id", "sample_name"),
}
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+]+://")
_LOCAL = re.compile(r"^file:(//(localhost)?)?(?=/)")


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

    def with_shown_names(self) -> "SampleSheet":
        """The sheet with ``names`` that are fit for a report."""
        shown = shown_names(name for row in self.rows for name in row.names)
        rows = [replace(row, names=tuple(shown[name] for name in row.names)) for row in self.rows]
        return replace(self, rows=rows)


def names_files(heading: str) -> bool:
    return key(heading) in map(key, _HEADINGS["file"] + _HEADINGS["file2"])


def is_heading(heading: str) -> bool:
    return any(heading == key(name) for names in _HEADINGS.values() for name in names)


def read_samplesheet(path: Path, base: str, settings: SheetSettings, labelled: bool = True) -> SampleSheet:
    """Read a sheet whose files are relative to the folder or URI ``base``, without touching those files."""
    table = read_sheet(path, is_heading)
    faults = Faults()
    needed = ("patient", "tissue", "file") if labelled else ("file",)
    columns = _columns(table, needed, settings.batch_column, faults)
    chosen = table.rows
    if not chosen:
        faults.append(f"{table.name} has a header but no rows.")
    elif settings.subset:
        with faults.collect():
            chosen = _subset(table, settings.subset, columns.get("tissue"))
    for role in (*needed, "batch"):
        if role in columns and (lines := [row.line for row in chosen if not row.cells[columns[role]]]):
            where = ", ".join(map(str, lines[:10])) + (" and more" if len(lines) > 10 else "")
            faults.append(f"{table.place(columns[role])}: empty on line {where}. Every row needs a {role}.")
    rows = {row.line: _sheet_row(row, columns, base) for row in chosen}
    faults.extend(_file_faults(table.name, rows))
    positive = negative = ""
    if labelled and (tissues := sorted({row.tissue for row in rows.values()} - {""})):
        with faults.collect():
            positive, negative = _two_tissues(table.place(columns["tissue"]), tissues, settings)
    faults.raise_any()
    ordered = sorted(rows.values(), key=lambda row: (row.patient, row.tissue, row.sample, row.names))
    notes = table.notes + (_notes(ordered, positive, negative) if labelled else [])
    if len(chosen) < len(table.rows):
        notes.append(f"--subset keeps {len(chosen)} of the {len(table.rows)} rows of {table.name}.")
    return SampleSheet(ordered, positive, negative, notes)


def _columns(table: Table, needed: tuple[str, ...], batch: str | None, faults: Faults) -> dict[str, int]:
    columns = {}
    for role, names in _HEADINGS.items():
        with faults.collect():
            if (found := table.find(*names)) is not None:
                columns[role] = found
            elif role in needed:
                table.require(role, f"a sample sheet needs {', '.join(needed)}")
    if batch:
        with faults.collect():
            columns["batch"] = table.require(batch, "--batch_column")
    return columns


def _subset(table: Table, selection: str, tissue: int | None) -> list[Row]:
    column = table.require(parse_selection(selection)[0], "--subset")
    spelling = tissue_name if column == tissue else label
    keep = selected(table.cells(column), selection, f"--subset: {table.place(column)}", spelling)
    return [row for row, kept in zip(table.rows, keep, strict=True) if kept]


def _sheet_row(row: Row, columns: dict[str, int], base: str) -> SheetRow:
    cells = defaultdict(str, {role: row.cells[column] for role, column in columns.items()})
    mate = "" if cells["file2"].lower() in NO_VALUE else cells["file2"]
    names = tuple(filter(None, (cells["file"], mate)))
    files = tuple(_resolve(name, base) for name in names)
    sample = cells["sample"] or cells["file"]
    return SheetRow(
        cells["patient"], tissue_name(cells["tissue"]), cells["batch"] or None, files, names, sample
    )


def _resolve(name: str, base: str) -> str:
    name, base = (unquote(_LOCAL.sub("", p)) if _LOCAL.match(p) else p for p in (name, base))
    if _URL.match(name):
        return name
    name = name.replace("\\", "/")
    if name.startswith("/") or not _URL.match(base):
        return posixpath.normpath(Path(base, name).absolute())
    if base.startswith(("http", "ftp")):
        return urljoin(base.rstrip("/") + "/", quote(name))
    scheme, _, folder = base.partition("://")
    return f"{scheme}://{posixpath.normpath(posixpath.join(folder, name))}"


def _file_faults(sheet: str, rows: dict[int, SheetRow]) -> list[str]:
    faults = []
    seen: dict[str, int] = {}
    for line, row in rows.items():
        for file, name in zip(row.files, row.names, strict=True):
            place = f'{sheet}, line {line}: "{name}"'
            if file in seen:
                faults.append(f"{place} is listed twice; it is also on line {seen[file]}. List a file once.")
            seen.setdefault(file, line)
            if variable := re.search(r"\$\{?\w+", file):
                faults.append(
                    f'{place} has "{variable[0]}" in its path, which Nextflow cannot stage. '
                    "Write the path in full, or rename the file or folder."
                )
            if re.match(r"~/|[A-Za-z]:[\\/]", name):
                faults.append(f"{place} is a path of another shell or system. Write it from / or the sheet.")
    return faults


def _two_tissues(place: str, tissues: list[str], settings: SheetSettings) -> tuple[str, str]:
    listed = examples(tissues, 10)
    if len(tissues) == 1:
        raise InputError(f"{place}: there is only one tissue, {listed}. The analysis compares two.")
    positive, negative = tissue_name(settings.positive or ""), tissue_name(settings.negative or "")
    Faults(
        f'--{option} "{given}" is not a tissue in {place}, which has {listed}.'
        for option, given in (("positive", positive), ("negative", negative))
        if given and given not in tissues
    ).raise_any()
    if positive and positive == negative:
        raise InputError(f'--positive and --negative are both "{positive}". Name two different tissues.')
    if not positive:
        others = [tissue for tissue in tissues if tissue != negative]
        tumours = [t for t in others if len(others) == 1 or is_tumour(t)]
        if len(tumours) != 1:
            raise InputError(
                f"{place}: it is unclear which of {listed} is the tumour. "
                "Name the two tissues to compare with --positive and --negative."
            )
        positive = tumours[0]
    others = [tissue for tissue in tissues if tissue != positive]
    if not negative and len(others) > 1:
        raise InputError(
            f'{place}: "{positive}" could be compared with any of {examples(others, 10)}. Say which with '
            "--negative, or correct the spelling. Any third tissue is then scored, but not trained on."
        )
    return positive, negative or others[0]


def _notes(rows: list[SheetRow], positive: str, negative: str) -> list[str]:
    tissues, spellings = defaultdict(list), defaultdict(set)
    for row in rows:
        tissues[row.patient].append(row.tissue)
        spellings[label(row.patient)].add(row.patient)
    notes = []
    if pooled := sum(own.count(tissue) > 1 for own in tissues.values() for tissue in set(own)):
        notes.append(f"Rows of the same patient and tissue are pooled, in {counted(pooled, 'sample')}.")
    if unpaired := [patient for patient, own in tissues.items() if not {positive, negative} <= set(own)]:
        notes.append(f"Without both tissues, so scored but not trained on: {examples(unpaired)}.")
    if third := sorted({row.tissue for row in rows} - {positive, negative}):
        notes.append(f"Other tissues are scored but not trained on: {examples(third)}.")
    if alike := sorted(name for names in spellings.values() if len(names) > 1 for name in names):
        notes.append(f"These ids differ only in case, and are read as different patients: {examples(alike)}.")
    return notes
