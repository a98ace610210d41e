"""Numbers in an expression table that are no sample's expression."""

import re
from collections.abc import Collection

import numpy as np

from oncosift.errors import InputError, examples
from oncosift.inputs.expression import formats
from oncosift.inputs.expression.counts import are_counts
from oncosift.inputs.expression.matrix import Matrix
from oncosift.inputs.expression.scale import LARGEST_LOG
from oncosift.inputs.tables.headings import GAPS, key

_FEWEST_ROWS = 10
_LARGEST_CODE = 10_000
_FEW_COLUMNS = 0.4


def check_layout(matrix: Matrix, name: str, samples: Collection[str]) -> None:
    """Refuse one sample's file of several quantities, and a table whose ids are really values."""
    if len(measures := [h for h in matrix.columns if formats.QUANTITY_HEADING.fullmatch(key(h))]) > 1:
        raise InputError(
            f"{name} is one sample's file: {examples(measures)} are quantities, not samples. Join one of "
            "them from every sample's file into a table of genes by samples, as tximport does."
        )
    ids = [row for row in matrix.rows if row.lower() not in GAPS]
    if not key(matrix.corner) or not all(re.fullmatch(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?", row) for row in ids):
        return
    headings = (
        formats.FEATURE_HEADING,
        formats.SAMPLE_HEADING,
        formats.ANNOTATION,
        re.compile(".*id|mz|mass"),
    )
    if any(heading.fullmatch(key(matrix.corner)) for heading in headings):
        return
    corner, *others = (re.sub(r"\d.*", "0", heading) for heading in (matrix.corner, *matrix.columns))
    are_fractions = 2 * sum(not row.isdecimal() for row in ids) > len(ids)
    if are_fractions or matrix.corner in samples or corner in others:
        raise InputError(
            f'{name} has no column of ids: its first, "{matrix.corner}", holds values such as '
            f"{examples(matrix.rows[:2])}. Save it with the ids in the first column (in R, row.names = TRUE)."
        )


def clinical_columns(matrix: Matrix, named: Collection[str]) -> set[str]:
    """With samples in rows, those about the patient: by heading, or as whole numbers among fractions."""
    keys = set(map(key, named))
    found = {h for h in matrix.columns if key(h) in keys or formats.CLINICAL_HEADING.fullmatch(key(h))}
    values = np.nan_to_num(matrix.values)
    is_code = ((values % 1 == 0) & (np.abs(values) < _LARGEST_CODE)).all(axis=0) & values.any(axis=0)
    if len(values) >= _FEWEST_ROWS and 0 < is_code.mean() < _FEW_COLUMNS:
        rest = values[:, ~is_code]
        if rest.max() <= LARGEST_LOG or not are_counts(rest[rest > 0]):
            # A feature that is constant, as at a floor, is still a feature.
            varies = np.fmax.reduce(matrix.values) > np.fmin.reduce(matrix.values)
            found |= set(np.array(matrix.columns, object)[is_code & varies])
    return found


def beyond_logarithms(values: np.ndarray) -> np.ndarray:
    """Of samples by features that are mostly logarithms, the rows that cannot be, such as positions."""
    large = (values > LARGEST_LOG).sum(axis=1)
    is_beyond = 2 * large > np.isfinite(values).sum(axis=1)
    return is_beyond & ((large == 0).mean() > 0.5)
