"""Which column of a clone table holds which field: by its format, and by --columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oncosift.errors import Faults, InputError
from oncosift.inputs.receptors.formats import FORMATS, PLAIN, CloneFormat, recognise, resembled
from oncosift.inputs.tables import limits
from oncosift.inputs.tables.headings import NULLS, key
from oncosift.inputs.tables.stream import Block, blocks
from oncosift.inputs.tables.table import Table, open_table

GAPS = NULLS | {"*", "region_not_covered", "unresolved", "unknown", "no data"}
_JUNCTIONS = {"junction", "junction_aa"}
_UNIT_WORDS = {"molecules": r"(?<![a-z])umi|templates|molecul", "cells": "cells|cell.?count"}


@dataclass(frozen=True)
class Layout:
    """``columns`` has each field's column, and ``counts`` each count column's unit, best first."""

    table: Table
    form: CloneFormat
    columns: dict[str, int]
    counts: dict[int, str]
    row_unit: str = "sequences"
    """What a row stands for if there are no counts."""

    def blocks(self) -> Iterator[Block]:
        return blocks(self.table, [*self.columns.values(), *self.counts], limits.CLONE_ROWS)


def find_layout(path: Path, name: str, headings: Mapping[str, str]) -> Layout:
    """The format's own columns, except where ``headings`` names another for a field."""
    wanted = set(map(key, headings.values()))

    def find_header(top: Sequence[list[str]]) -> int | None:
        named = (at for at, cells in enumerate(top) if wanted and wanted <= set(map(key, cells)))
        known = (at for at, cells in enumerate(top) if recognise(cells))
        return next(known, next(named, None))

    table = open_table(path, find_header, name)
    form = recognise(table.header)
    # In a cohort of mixed formats, the headings describe only some of the files.
    if form and form is not PLAIN and _JUNCTIONS & headings.keys() and not wanted & set(table.keys):
        note = f"{name} has none of the headings in --columns, and is read as {form.name}."
        table, headings = replace(table, notes=[*table.notes, note]), {}
    if form is None and not _JUNCTIONS & headings.keys():
        raise InputError(
            f"{name} {_unrecognised(table)}. {table.listing()} "
            "Name its columns, as in --columns junction_aa=HEADING,duplicate_count=HEADING."
        )
    form, named, faults = form or PLAIN, {}, Faults()
    for field, heading in headings.items():
        with faults.collect():
            named[field] = table.require(heading, f"--columns {field}")
    faults.raise_any()
    columns = {
        field: found
        for field, names in form.fields.items()
        if field not in named
        and (found := _filled(table, names.split())) is not None
        and found not in named.values()
    } | named
    if not columns.keys() & {*_JUNCTIONS, "cdr3", "cdr3_aa", "clone_id", "chain1"}:
        raise InputError(
            f"{name} has V and J genes, but no junction, CDR3 or clone_id. Export one of those, or name it "
            "with --columns junction_aa=HEADING."
        )
    counts = {at: unit for heading, unit in form.counts.items() if (at := table.find(heading)) is not None}
    if (count := columns.pop("duplicate_count", None)) is not None:
        units = (unit for unit, words in _UNIT_WORDS.items() if re.search(words, table.header[count].lower()))
        counts = {count: counts.get(count) or next(units, "reads")}
    return Layout(table, form, columns, counts)


def _unrecognised(table: Table) -> str:
    if form := resembled(table.keys):
        (mark,) = form.lacking(table.keys)
        what = {"v_call": "the V gene", "j_call": "the J gene", "cell_id": "the cell"}.get(mark, mark)
        headings = " or ".join(form.fields[mark].split())
        return f"looks like a table of {form.name}, but lacks the column of {what} ({headings})"
    known = ", ".join(form.name for form in FORMATS if form is not PLAIN)
    return f"is neither reads nor a clone table: no row is the header of {known}"


def _filled(table: Table, names: Sequence[str]) -> int | None:
    """The first of these columns with a value in the first rows, or else the first that there is."""
    found = [column for name in names if (column := table.find(name)) is not None]
    filled = (c for c in found if any(set(row.cells[c : c + 1]) - GAPS for row in table.rows))
    return next(filled, found[0] if found else None)
