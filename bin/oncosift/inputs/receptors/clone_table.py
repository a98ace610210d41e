"""Read a clone table of any format, a block at a time, and keep account of every row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.errors import InputError, examples
from oncosift.inputs.receptors import clone_rows
from oncosift.inputs.receptors.adapters import Fields
from oncosift.inputs.receptors.counts import amounts, are_frequencies, one_read, whole_counts
from oncosift.inputs.receptors.genes import unknown_v_genes
from oncosift.inputs.receptors.layout import GAPS, Layout, find_layout
from oncosift.inputs.receptors.loci import MAIN_CHAINS, main_locus, row_loci
from oncosift.inputs.receptors.many_samples import sample_rows
from oncosift.inputs.receptors.single_cells import one_per_cell, with_cells
from oncosift.inputs.receptors.table import sum_repeats
from oncosift.inputs.receptors.tissues import is_tumour
from oncosift.inputs.tables.columns import mask, matches, only, present
from oncosift.inputs.tables.stream import Block
from oncosift.inputs.tables.table import Table
from oncosift.settings.columns import parse_columns

_GAPS = pa.array(sorted(GAPS))
_ALPHABETS = {"DNA": "(?i)^[ACGTN]{15,}$", "amino acids": "^[A-Z*_]*[EFILPQ][A-Z*_]*$"}
_ROWS_JUDGED = 1000
_IDS = ("sequence_id", "sample")
_UNITS = ("cells", "molecules", "reads", "sequences", "frequency")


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
    locus: str | None = None
    table_samples: list[str] = field(default_factory=list)
    """The names in the table's own column of samples, which ``sample_column`` names if there are several."""
    sample_column: str | None = None
    unread_calls: set[str] = field(default_factory=set)

    def summary(self) -> dict[str, Any]:
        stated = ("format", "count_column", "count_unit", "rows", "reads", "excluded", "notes", "locus")
        counted = {"kept": self.rows - self.dropped.total(), "dropped": dict((+self.dropped).most_common())}
        loci = {"loci": {locus: rows for locus, rows in self.loci.most_common() if locus}}
        pooled = ("sample_column", "table_samples") if self.sample_column else ()
        return {name: getattr(self, name) for name in (*stated, *pooled)} | counted | loci


def read_clone_table(
    path: Path, name: str, locus: str | None, columns: str | None = None, part: str | None = None
) -> tuple[list[pa.Table], Account]:
    """The receptors of the table, or of its sample called ``part``. Without a locus, of its main one."""
    headings = parse_columns(columns)
    rows: Callable[[], Iterable[Block]]
    if part is None:
        layout = find_layout(path, name, headings)
        rows = layout.blocks
    else:
        layout, own = sample_rows(path, name, headings, part)
        rows = own.copy
    account = Account(layout.form.name, count_unit=layout.row_unit, notes=list(layout.table.notes))
    parts = collect(_read_fields(layout, rows, account), locus, account)
    if len(account.table_samples) > 1:
        _check_pooling(layout, account, "sample" in headings)
    if locus is None and (main := main_locus(account.loci)) != account.locus:  # The first block misled.
        return read_clone_table(path, name, main, columns, part)
    if parts and account.locus is None:
        raise InputError(
            f"{name}: neither its genes nor its junctions show which chain it holds. Give --locus."
        )
    account.notes += _gene_notes(parts, account)
    return parts, account


def _gene_notes(parts: list[pa.Table], account: Account) -> Iterator[str]:
    if account.unread_calls:
        yield (
            f"These gene names were not understood: {examples(sorted(account.unread_calls))}. "
            "Write them as IMGT does, as in IGHV3-23."
        )
    genes = {gene for part in parts for gene in part["v_gene"].drop_null().unique().to_pylist()}
    if unknown := unknown_v_genes(genes, account.locus):
        yield f"These V genes are not known to the bundled human germline, but are kept: {examples(unknown)}."


def _check_pooling(layout: Layout, account: Account, is_declared: bool) -> None:
    named, column = account.table_samples, layout.columns["sample"]
    account.sample_column = layout.table.header[column]
    several = f"{layout.table.place(column)} names {len(named)} samples"
    if is_declared or len(set(map(is_tumour, named))) > 1:
        harm = "they would be pooled" if is_declared else "tumour would be pooled with other tissue"
        raise InputError(
            f"{several}, {examples(named)}, and {harm}. List the file in a sample sheet once for each, with "
            f'its name in a column "sample", and give --columns "sample={account.sample_column}".'
        )
    account.notes.append(f"{several}, read as one.")


def _read_fields(layout: Layout, rows: Callable[[], Iterable[Block]], account: Account) -> Iterator[Fields]:
    table, count, unit = layout.table, None, 1.0
    samples: set[str | None] = set()
    for number, block in enumerate(rows()):
        fields = Fields({role: _field(table, block, role, at) for role, at in layout.columns.items()})
        if number == 0:
            _check_alphabets(layout, fields)
            count = _choose_count(table, block, layout.counts, fields, account)
            if count is not None and account.count_unit == "frequency":
                unit = one_read(amounts(table, own, count) for own in rows())
        values = np.ones(fields.rows) if count is None else amounts(table, block, count) / unit
        fields["count"] = whole_counts(values)
        account.is_annotated |= "cdr1_aa" in fields and bool(present(fields["mut_fr"]).any())
        samples.update(fields["sample"].unique().to_pylist())
        yield layout.form.adapt(fields)
    account.table_samples = sorted(filter(None, samples))


def _check_alphabets(layout: Layout, fields: Fields) -> None:
    """DNA is also valid protein, so a column of it under junction_aa would pass every other check."""
    for role, other, holds in (
        ("junction_aa", "junction", "DNA"),
        ("junction", "junction_aa", "amino acids"),
    ):
        cells = fields[role].drop_null()[:_ROWS_JUDGED]
        if len(cells) and matches(cells, _ALPHABETS[holds]).mean() > 0.5:
            raise InputError(
                f"{layout.table.place(layout.columns[role])} is read as {role}, but holds {holds}. "
                f'Give --columns "{other}={layout.table.header[layout.columns[role]]}".'
            )


def _field(table: Table, block: Block, role: str, column: int) -> pa.Array:
    cells = block.columns[column]
    if role.startswith(("mut_", "mu_count", "v_covered")) and role != "mut_sites":
        return pa.array(amounts(table, block, column), from_pandas=True)
    return only(cells, ~mask(pc.equal(cells, "") if role in _IDS else pc.is_in(cells, _GAPS)))


def _choose_count(
    table: Table, block: Block, counts: dict[int, str], fields: Fields, account: Account
) -> int | None:
    """The best count column that has values. AIRR writers add columns that they leave empty."""
    filled = {column: values for column in counts if ((values := amounts(table, block, column)) > 0).any()}
    if not filled:
        if counts and not present(fields["cell_id"]).any():
            empty = examples(table.header[column] for column in counts)
            account.notes.append(f"{table.name}: {empty} holds no counts, so each row counts once.")
        return None
    column = next(iter(filled))
    # Beside a count of the reads behind each consensus, pRESTO's duplicates are molecules.
    has_consensus = any(
        table.keys[other] in ("consensuscount", "conscount") for other in filled if other != column
    )
    stated = fields["count_unit"][0].as_py()
    account.count_column = table.header[column]
    account.count_unit = stated if stated in _UNITS else "molecules" if has_consensus else counts[column]
    if are_frequencies(filled[column]):
        account.count_unit = "frequency"
    return column


def collect(source: Iterable[Fields], locus: str | None, account: Account) -> list[pa.Table]:
    """The distinct productive sequences of the locus, in parts. Fields have AIRR's names and ``count``.

    Without a locus, the first block's main one is taken.
    """
    account.locus = locus
    return sum_repeats(_receptor_blocks(source, locus, account))


def _receptor_blocks(source: Iterable[Fields], locus: str | None, account: Account) -> Iterator[pa.Table]:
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
        fields["locus"] = row_loci(fields, locus)
        account.rows += fields.rows
        for calls in (fields["v_unread"], fields["j_unread"]):
            account.unread_calls.update(calls.drop_null().unique().to_pylist())
        account.loci.update({n["values"]: n["counts"] for n in fields["locus"].value_counts().to_pylist()})
        account.locus = account.locus or main_locus(account.loci)
        chain = account.locus or MAIN_CHAINS[0]
        partners.extend(_partner_chains(fields, chain))
        kept = clone_rows.productive(fields, chain, account.dropped)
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
