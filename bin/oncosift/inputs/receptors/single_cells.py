"""Single-cell rows: one chain of the locus for each cell, and that cell's partner chain."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.inputs.receptors.adapters import Fields
from oncosift.inputs.receptors.table import LIGHT, run_starts

_RANK = [
    ("cell", "ascending"),
    ("support", "descending"),
    ("junction_aa", "ascending"),
    ("v_gene", "ascending"),
]


def with_cells(table: pa.Table, fields: Fields) -> pa.Table:
    """Add each row's cell, and its molecules or reads. Barcodes repeat between the libraries of a table."""
    cell = pc.binary_join_element_wise(fields["sample"].fill_null(""), fields["cell_id"], "\t")
    return table.append_column("cell", cell).append_column("support", fields["count"])


def _is_best(blocks: list[pa.Table]) -> np.ndarray:
    """For all the blocks' rows, whether each is the best supported of its cell."""
    ranks = pa.concat_tables(block.select([name for name, _ in _RANK]) for block in blocks)
    order = pc.sort_indices(ranks, _RANK).to_numpy()
    best = np.zeros(len(ranks), bool)
    best[order[run_starts(ranks.select(["cell"]).take(order))]] = True
    return best


def one_per_cell(chains: list[pa.Table], partners: list[pa.Table]) -> Iterator[pa.Table]:
    """The blocks of ``chains``, which it empties as it goes, with each cell once and its light chain."""
    if not chains:
        return
    best = _is_best(chains)
    if partners:
        light = pa.concat_tables(partners).filter(_is_best(partners))
        cells = pa.chunked_array([chunk for block in chains for chunk in block["cell"].chunks], pa.string())
        places = pc.index_in(cells, light["cell"])
    start = 0
    while chains:
        block = chains.pop(0)
        end = start + len(block)
        if partners:
            for name in LIGHT:
                column = light[name.removeprefix("light_")].take(places[start:end])
                block = block.set_column(block.column_names.index(name), name, column)
        yield block.filter(best[start:end]).drop_columns(["cell", "support"])
        start = end
