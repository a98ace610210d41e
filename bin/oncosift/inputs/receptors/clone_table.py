"""Read a clone table of any format, a block at a time, and keep account of every row."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.errors import InputError, examples
from oncosift.inputs.receptors import clone_rows
from oncosift.inputs.receptors.formats import FORMATS, CloneFormat, Fields, recognise
from oncosift.inputs.receptors.single_cells import one_per_cell, with_cells
from oncosift.inputs.receptors.table import sum_repeats
from oncosift.inputs.receptors.tissues import is_tumour
from oncosift.inputs.tables import limits
from oncosift.inputs.tables.columns import mask, numbers, only, present
from oncosift.inputs.tables.headings import NULLS
from oncosift.inputs.tables.stream import Block, blocks
from oncosift.inputs.tables.table import Table, open_table

_GAPS = pa.array(sorted(NULLS | {"*", "region_not_covered", "unresolved", "unknown", "no data"}))
_IDS = ("sequence_id", "sample")
_UNITS = ("cells", "molecules", "reads", "sequences")


@dataclass
class Account:
    """What became of a file's rows. ``is_annotated`` marks one that has all that aligning would give."""

    format: str
    count_column: str | None = None
    count_unit: str = "sequences"
    is_annotated: bool = False
    rows: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    loci: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    reads: dict[str, Any] | None = None
    excluded: str | None = None

    def summary(self) -> dict[str, Any]:
        stated = ("format", "count_column", "count_unit", "rows", "reads", "excluded", "notes")
        counted = {"kept": self.rows - self.dropped.total(), "dropped": dict((+self.dropped).most_common())}
        return {name: getattr(self, name) for name in stated} | counted


def read_clone_table(path: Path, name: str, locus: str) -> tuple[list[pa.Table], Account]:
    table = open_table(path, _find_header, name)
    form = recognise(table.header)
    if form is None:
        raise InputError(
            f"{name} is neither reads nor a clone table: no row is the header of "
            f"{', '.join(form.name for form in FORMATS)}. {table.listing()} "
            "An AIRR table needs v_call, j_call and a junction."
        )
    columns = {
        role: found
        for role, names in form.fields.items()
        if (found := _filled(table, names.split())) is not None
    }
    if not columns.keys() & {"junction", "junction_aa", "cdr3", "cdr3_aa", "clone_id", "chain1"}:
        raise InputError(f"{name} has V and J genes, but no junction, CDR3 or clone_id. Export one of those.")
    account = Account(form.name, notes=list(table.notes))
    return collect(_read_fields(table, form, columns, account), locus, account), account


def _find_header(top: Sequence[list[str]]) -> int | None:
    return next((at for at, cells in enumerate(top) if recognise(cells)), None)


def _filled(table: Table, names: Sequence[str]) -> int | None:
    """The first of these columns with a value in the first rows, or else the first that there is."""
    found = [column for name in names if (column := table.find(name)) is not None]
    gaps = set(_GAPS.to_pylist())
    filled = (c for c in found if any(set(row.cells[c : c + 1]) - gaps for row in table.rows))
    return next(filled, found[0] if found else None)


def _read_fields(
    table: Table, form: CloneFormat, columns: dict[str, int], account: Account
) -> Iterator[Fields]:
    counts = {column: unit for name, unit in form.counts.items() if (column := table.find(name)) is not None}
    count: int | None = None
    samples: set[str | None] = set()
    for number, block in enumerate(blocks(table, [*columns.values(), *counts], limits.CLONE_ROWS)):
        fields = Fields({role: _field(table, block, role, column) for role, column in columns.items()})
        if number == 0:
            count = _choose_count(table, block, counts, fields, account)
        if count is None:
            fields["count"] = pa.array(np.ones(fields.rows, np.int64))
        else:
            values = _amounts(table, block, count)
            fields["count"] = pa.array(np.maximum(np.nan_to_num(values).round(), values > 0).astype(np.int64))
        account.is_annotated |= "cdr1_aa" in fields and bool(present(fields["mut_fr"]).any())
        samples.update(fields["sample"].unique().to_pylist())
        yield form.adapt(fields)
    if len(named := sorted(filter(None, samples))) > 1:
        several = f"{table.place(columns['sample'])} names {len(named)} samples"
        if len(set(map(is_tumour, named))) > 1:
            raise InputError(
                f"{several}, {examples(named)}, and tumour would be pooled with other tissue. "
                "Give each sample its own file."
            )
        account.notes.append(f"{several}, read as one.")


def _field(table: Table, block: Block, role: str, column: int) -> pa.Array:
    cells = block.columns[column]
    if role.startswith(("mut_", "mu_count", "v_covered")) and role != "mut_sites":
        return pa.array(_amounts(table, block, column), from_pandas=True)
    return only(cells, ~mask(pc.equal(cells, "") if role in _IDS else pc.is_in(cells, _GAPS)))


def _amounts(table: Table, block: Block, column: int) -> np.ndarray:
    cells = block.columns[column]
    values, bad = numbers(
        only(cells, ~mask(pc.is_in(cells, _GAPS))), table.place(column), table.separator, True
    )
    if (bad := bad | (values < 0) | (values > 1e12)).any():
        at = int(bad.argmax())
        raise InputError(
            f'{table.place(column)}, line {block.lines[at]}: "{cells[at].as_py()}" is not a count. '
            "Counts are numbers from 0 up."
        )
    return values


def _choose_count(
    table: Table, block: Block, counts: dict[int, str], fields: Fields, account: Account
) -> int | None:
    """The best count column that has values. AIRR writers add columns that they leave empty."""
    filled = {column: values for column in counts if ((values := _amounts(table, block, column)) > 0).any()}
    if not filled:
        if counts and not present(fields["cell_id"]).any():
            empty = examples(table.header[column] for column in counts)
            account.notes.append(f"{table.name}: {empty} holds no counts, so each row counts once.")
        return None
    column = next(iter(filled))
    if np.nanmax(filled[column]) < 1:
        raise InputError(
            f"{table.place(column)} holds fractions. Export counts of reads, molecules or cells."
        )
    # Beside a count of the reads behind each consensus, pRESTO's duplicates are molecules.
    has_consensus = any(
        table.keys[other] in ("consensuscount", "conscount") for other in filled if other != column
    )
    stated = fields["count_unit"][0].as_py()
    account.count_column = table.header[column]
    account.count_unit = stated if stated in _UNITS else "molecules" if has_consensus else counts[column]
    return column


def collect(source: Iterable[Fields], locus: str, account: Account) -> list[pa.Table]:
    """The distinct productive sequences of the locus, in parts. Fields have AIRR's names and ``count``."""
    return sum_repeats(_receptor_blocks(source, locus, account))


def _receptor_blocks(source: Iterable[Fields], locus: str, account: Account) -> Iterator[pa.Table]:
    chains: list[pa.Table] = []
    partners: list[pa.Table] = []
    # Rows with a clone but no junction serve only if no row has a junction, so they wait until that is known.
    waiting: list[Fields] = []
    has_junctions = False

    def place(fields: Fields) -> Iterator[pa.Table]:
        in_cell = present(fields["cell_id"])
        if in_cell.any():
            chains.append(with_cells(clone_rows.receptors(cells := fields.where(in_cell)), cells))
        if not in_cell.all():
            yield clone_rows.receptors(fields.where(~in_cell))

    for fields in source:
        fields = clone_rows.name_genes(fields)
        account.rows += fields.rows
        account.loci.update({n["values"]: n["counts"] for n in fields["locus"].value_counts().to_pylist()})
        partners.extend(_partner_chains(fields, locus))
        kept = clone_rows.productive(fields, locus, account.dropped)
        has_junction = present(kept["junction_aa"])
        has_junctions |= bool(has_junction.any())
        waiting.append(kept.where(~has_junction))
        yield from place(kept.where(has_junction))
    for fields in waiting:
        if has_junctions:
            account.dropped["no junction"] += fields.rows
        else:
            yield from place(fields)
    if chains:
        account.count_column, account.count_unit = None, "cells"
        account.dropped["second chain in a cell"] += sum(map(len, chains))
    for block in one_per_cell(chains, partners):
        account.dropped["second chain in a cell"] -= len(block)
        yield block


def _partner_chains(fields: Fields, locus: str) -> Iterator[pa.Table]:
    for partner in clone_rows.PARTNERS.get(locus, []):
        if (rows := present(fields["cell_id"]) & mask(pc.equal(fields["locus"], partner))).any():
            light = clone_rows.productive(fields.where(rows), partner, Counter())
            columns = {name: light[name] for name in ("v_gene", "j_gene", "junction_aa", "sequence")}
            yield with_cells(pa.table(columns), light)
