"""A matrix read for a saved model, so that nothing about a sample depends on the others in the file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.inputs.clinical.sample_ids import match_ids, read_sample_map
from oncosift.inputs.cohort import match_features
from oncosift.inputs.expression.features import members, name_features, read_symbols
from oncosift.inputs.expression.matrix import UNSTATED, Matrix, read_matrix
from oncosift.inputs.expression.not_expression import check_layout
from oncosift.inputs.expression.read import Expression, mapped_names, oriented, sample_names
from oncosift.inputs.expression.scale import LARGEST_LOG, TO_LOG2
from oncosift.settings.inputs import MatrixLayout


@dataclass(frozen=True)
class LoneSamples:
    """``written`` is runs by the model's features, as the file has them. ``runs`` is any sample map.

    ``layers`` has the samples' features from other files, already on the log2 scale.
    """

    written: pd.DataFrame
    runs: Mapping[str, str]
    name: str
    notes: list[str]
    layers: pd.DataFrame | None = None

    def on_scale(self, scale: str, zero_is_gap: bool) -> pd.DataFrame:
        """Samples by features on the log2 scale. A run that cannot be on this scale has no values."""
        values = self.written
        if scale == "linear":
            values = np.log2(values.where(values > 0))
        elif scale == "counts":
            values = np.log2(1 + values[~(values < 0).any(axis=1)])
        else:
            values = values[~(values.abs() > 4 * LARGEST_LOG).any(axis=1)] * TO_LOG2[scale]
            values = values.mask((values == 0) & zero_is_gap)
        values = values.reindex(self.written.index)
        values = mapped_names(values, self.runs, [], "--sample_map", self.name)[0] if self.runs else values
        return values if self.layers is None else values.join(self.layers)


def read_lone_samples(
    path: Path,
    symbols: pd.Series,
    feature_symbols: Path | None = None,
    sample_map: Path | None = None,
    layout: MatrixLayout = UNSTATED,
) -> LoneSamples:
    """Read the features that index ``symbols``, matched by id or else by symbol."""
    runs = read_sample_map(sample_map) if sample_map else {}
    given = read_symbols(feature_symbols) if feature_symbols else {}
    known = {*symbols.index, *symbols, *given}
    matrix = read_matrix(path, runs.__contains__, layout)
    if not matrix.form.quantities and not layout.id_column:
        check_layout(matrix, path.name, set(runs))
    matrix = oriented(matrix, path.name, runs, known, (), layout.samples_in)
    samples = pd.Index(sample_names(matrix, path.name), name="sample")
    written = pd.DataFrame(_matched(matrix, symbols, given), samples, symbols.index).sort_index()
    unmapped = sorted(set(samples) - set(match_ids(samples, runs)))
    notes = matrix.notes + (
        mapped_names(written, runs, unmapped, "--sample_map", path.name)[1] if runs else []
    )
    return LoneSamples(written, runs, path.name, notes)


def _matched(matrix: Matrix, symbols: pd.Series, given: Mapping[str, str]) -> np.ndarray:
    """Where several rows could be one feature, each sample chooses as it would in a file of its own."""
    repeats = Counter(matrix.rows)
    places = {name: at for at, name in enumerate(matrix.rows) if repeats[name] == 1}
    plain = symbols.index.isin(list(places))
    values = np.full((len(matrix.columns), len(symbols)), np.nan)
    values[:, plain] = matrix.values[[places[name] for name in symbols.index[plain]]].T
    wanted = symbols[~plain]
    if wanted.empty:
        return values

    # A row of distinct numbers gives every row its symbol, with none taken for a copy of another.
    named, rows, _ = name_features(np.arange(len(matrix.rows))[None], matrix.rows, matrix.symbols, given)
    ids, genes = {name for feature in wanted.index for name in members(feature)}, set(wanted.str.upper())
    taken = set(symbols.index[plain])
    rows = [
        row
        for row, (feature, symbol) in zip(rows, named.items(), strict=True)
        if feature not in taken and (symbol.upper() in genes or ids & set(members(feature)))
    ]
    own = [matrix.symbols[row] for row in rows] if matrix.symbols else None
    for found, sample in zip(values, matrix.values[rows].T if rows else (), strict=False):
        named, columns, _ = name_features(sample[None], [matrix.rows[row] for row in rows], own, given)
        table = pd.DataFrame(sample[None, columns], columns=named.index)
        lone = Expression(table, named, "", "", "log", "", "intensities", [])
        found[~plain] = match_features(wanted, lone).reindex(columns=wanted.index).to_numpy()[0]
    return values
