"""A clone table's counts, which may be given as frequencies."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.errors import InputError
from oncosift.inputs.receptors.layout import GAPS
from oncosift.inputs.tables.columns import mask, numbers, only
from oncosift.inputs.tables.stream import Block
from oncosift.inputs.tables.table import Table

_DEEPEST_ESTIMATE = 1e8  # The most reads that frequencies are taken to stand for.


def amounts(table: Table, block: Block, column: int) -> np.ndarray:
    cells = block.columns[column]
    given = only(pc.utf8_rtrim(cells, "% "), ~mask(pc.is_in(cells, pa.array(sorted(GAPS)))))
    values, bad = numbers(given, table.place(column), table.separator, True)
    if (bad := bad | (values < 0) | (values > 1e12)).any():
        at = int(bad.argmax())
        raise InputError(
            f'{table.place(column)}, line {block.lines[at]}: "{cells[at].as_py()}" is not a count. '
            "Counts are numbers from 0 up."
        )
    return values


def are_frequencies(values: np.ndarray) -> bool:
    """Fractions, percentages or counts per million, and not counts of which a tool has split a few."""
    return bool(np.mean(values[values > 0] % 1 > 0) > 0.5)


def one_read(frequencies: Iterable[np.ndarray]) -> float:
    """The frequency that stands for a count of 1: the rarest row's."""
    values = np.concatenate([own[own > 0] for own in frequencies])
    return float(max(values.min(), values.sum() / _DEEPEST_ESTIMATE))


def whole_counts(values: np.ndarray) -> pa.Array:
    return pa.array(np.maximum(np.nan_to_num(values).round(), values > 0).astype(np.int64))
