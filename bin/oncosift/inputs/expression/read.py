"""An expression table of any supported format, as samples by features on the log2 scale."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from oncosift.errors import Faults, InputError, examples
from oncosift.formatting import counted
from oncosift.inputs.clinical.sample_ids import bare_names, match_ids, match_samples, read_sample_map
from oncosift.inputs.expression import formats
from oncosift.inputs.expression.counts import depths
from oncosift.inputs.expression.features import name_features, read_symbols
from oncosift.inputs.expression.matrix import UNSTATED, Matrix, no_expression, read_matrix
from oncosift.inputs.expression.not_expression import beyond_logarithms, check_layout, clinical_columns
from oncosift.inputs.expression.scale import (
    LARGEST_LOG,
    Kind,
    Scale,
    are_proportions,
    find_kind,
    find_layer_scale,
    find_scale,
    to_log2,
)
from oncosift.inputs.tables import limits
from oncosift.inputs.tables.headings import key
from oncosift.settings.inputs import MatrixLayout

_FEWEST_FEATURES = 20  # Beside text columns, fewer numeric ones than this describe samples.


@dataclass(frozen=True)
class Expression:
    """``values`` is samples by features, both sorted, in log2 with NaN for not detected.

    ``symbols`` has a gene symbol for every feature, indexed by feature, and the id itself where none is
    known. ``scale`` is the file's scale, and ``scale_reason`` a sentence on how it was found or assumed.
    Where it is "log", nobody stated the base and the values are the file's, so differences are no log2 fold
    changes. Where it is "counts", they are normalised for library size, and 0 is a value.
    ``unlisted`` are the file's samples that match no known one. Their values are not read.
    ``depths``, for counts, has the mean count of each run that was read.
    """

    values: pd.DataFrame
    symbols: pd.Series
    format: str
    quantity: str
    scale: Scale
    scale_reason: str
    kind: Kind
    notes: list[str]
    unlisted: list[str] = field(default_factory=list)
    depths: pd.Series | None = None

    def summary(self) -> dict[str, Any]:
        """JSON-able: features, samples, format, quantity, scale, scale_reason, kind, missing, notes."""
        described = ("format", "quantity", "scale", "scale_reason", "kind", "notes")
        return {
            "features": self.values.shape[1],
            "samples": len(self.values) + len(self.unlisted),
            "missing": round(float(np.isnan(self.values.to_numpy()).mean()), 4),
        } | {name: getattr(self, name) for name in described}


def read_expression(
    path: Path,
    scale: str = "auto",
    feature_symbols: Path | None = None,
    sample_map: Path | None = None,
    known_samples: Collection[str] = (),
    known_features: Collection[str] = (),
    prefix: str = "",
    clinical_headings: Collection[str] = (),
    layer: str = "",
    layout: MatrixLayout = UNSTATED,
) -> Expression:
    """Read a table. Known sample ids, or feature ids and symbols, settle which way round a matrix is.

    With samples in rows, the columns under ``clinical_headings`` are no features. ``layer`` is the
    matrix's name in ``--layers``, if it is one of those.
    """
    faults = Faults()
    runs: dict[str, str] = {}
    given: dict[str, str] = {}
    with faults.collect():
        runs = read_sample_map(sample_map) if sample_map else {}
    with faults.collect():
        given = read_symbols(feature_symbols) if feature_symbols else {}
    known = set(runs or known_samples)
    with faults.collect():
        matrix = read_matrix(path, known.__contains__, layout, prefix)
        if not matrix.form.quantities and not layout.id_column:
            check_layout(matrix, path.name, known)
        matrix = oriented(
            matrix, path.name, known, {*known_features, *given}, clinical_headings, layout.samples_in
        )
        samples = sample_names(matrix, path.name)
    faults.raise_any()

    notes = list(matrix.notes)
    option = f"--layer_scales ({layer})" if layer else f"--{prefix}scale"
    listed = (match_ids if runs else match_samples)(samples, known)
    unlisted = sorted(set(samples) - set(listed)) if listed else []
    order = sorted((at for at, s in enumerate(samples) if s in listed or not listed), key=samples.__getitem__)
    values, index = matrix.values.T[order], pd.Index(samples, name="sample")[order]
    if scale not in ("linear", "counts") and (beyond := beyond_logarithms(values)).any():
        if listed:
            raise InputError(
                f"{path.name}: the values of {examples(index[beyond])} are too large for logarithms, unlike "
                f"the other samples'. Put all on one scale, or if none are logarithms set {option} linear."
            )
        notes.append(f"Left out {examples(index[beyond])}: too large for logarithms, unlike the samples.")
        values, index = values[~beyond], index[~beyond]
    is_declared = scale == "auto" and matrix.form.is_log2 and not (np.abs(values) > LARGEST_LOG).any()
    found, reason = (
        (cast(Scale, "log2"), f"{matrix.form.name} values are log2.")
        if is_declared
        else (find_layer_scale if layer else find_scale)(values, matrix.form.is_mass_spectrometry, option)
        if scale == "auto"
        else (cast(Scale, scale), f"Set by {option}.")
    )
    if layer and found == "counts" and (negative := int((values < 0).sum())):
        values = values.clip(0)
        notes.append(f"{counted(negative, 'negative count')} read as 0.")
    depth = pd.Series(depths(values), index).dropna() if found == "counts" else None
    values, scale_notes = to_log2(values, found, matrix.form.is_mass_spectrometry, f"{path.name} ({option})")
    symbols, columns, feature_notes = name_features(values, matrix.rows, matrix.symbols, given)
    table = pd.DataFrame(values[:, columns], index, symbols.index)
    notes += scale_notes + feature_notes
    if feature_symbols:
        notes.append(_symbol_note(symbols, given, feature_symbols.name, path.name))
    if len(blank := table.index[table.isna().all(axis=1)]):
        notes.append(f"Left out {counted(len(blank), 'sample')} with nothing detected: {examples(blank)}.")
        table = table.drop(index=blank)
    if table.empty:
        raise no_expression(path.name, "nothing is detected in any sample")
    if sample_map:
        table, map_notes = mapped_names(table, runs, unlisted, sample_map.name, path.name)
        notes, unlisted = notes + map_notes, []
    kind: Kind = "counts" if found == "counts" else find_kind(table.to_numpy())
    if layer and found == "log" and are_proportions(table.to_numpy()):
        kind = "ratios"
    return Expression(
        table, symbols, matrix.form.name, matrix.quantity, found, reason, kind, notes, unlisted, depth
    )


def oriented(
    matrix: Matrix,
    name: str,
    samples: Collection[str],
    features: set[str],
    clinical: Collection[str],
    samples_in: str = "auto",
) -> Matrix:
    """The matrix with features in rows. Unless it is stated, only a plain one can be the other way round."""
    is_open = samples_in == "auto" and matrix.form.name == formats.PLAIN.name and not matrix.form.quantities
    is_stated = samples_in == "rows" or matrix.form.has_samples_in_rows
    is_turned = is_stated or (is_open and _samples_are_rows(matrix, samples, features))
    if is_turned:
        others = clinical_columns(matrix, clinical) - features
        matrix = matrix.without(lambda heading: heading in others or re.match(formats.READ_TOTALS, heading))
    elif not matrix.form.quantities:
        # MAX and IDS are also genes, so these two cannot be left out any sooner.
        matrix = matrix.without(lambda heading: key(heading) in ("max", "ids") and heading not in samples)
    if matrix.left_out:
        matrix.notes.append(f"Columns that hold no expression: {examples(matrix.left_out, 20)}.")
    if not is_turned:
        return matrix
    if not is_stated and matrix.left_out and len(matrix.columns) < _FEWEST_FEATURES:
        columns = examples(filter(None, matrix.left_out + matrix.columns), 8)
        raise no_expression(name, f"its rows are samples, which {columns} describe")
    notes = [*matrix.notes, "The rows are read as samples, and the columns as features."]
    return replace(
        matrix, values=matrix.values.T, rows=matrix.columns, columns=matrix.rows, symbols=None, notes=notes
    )


def _samples_are_rows(matrix: Matrix, samples: Collection[str], features: set[str]) -> bool:
    sides = (matrix.rows, matrix.columns)
    if samples:
        rows, columns = (len(match_samples(bare_names(side), samples)) / len(side) for side in sides)
        if rows != columns:
            return rows > columns
    rows, columns = (len(features.intersection(side)) / len(side) for side in sides)
    if rows != columns:
        return columns > rows
    if formats.SAMPLE_HEADING.fullmatch(key(matrix.corner)):
        # Xena heads its column of genes "sample" too.
        return len(matrix.rows) < 1_000 or bool(matrix.left_out) or len(matrix.rows) < len(matrix.columns)
    if formats.FEATURE_HEADING.fullmatch(key(matrix.corner)) or matrix.symbols:
        return False
    return len(matrix.rows) < len(matrix.columns)


def sample_names(matrix: Matrix, name: str) -> list[str]:
    samples = bare_names(matrix.columns)
    limits.check_limit(name, len(samples), limits.SAMPLES, "samples")
    if "" in samples:
        raise InputError(
            f"{name}: a sample has values but no id. Give every sample its id, on one header row."
        )
    if twice := sorted(sample for sample, count in Counter(samples).items() if count > 1):
        raise InputError(
            f"{name}: the sample {examples(twice)} is listed twice. Keep one, or give repeated runs their "
            "own names and average them with --sample_map."
        )
    return samples


def _symbol_note(symbols: pd.Series, given: Mapping[str, str], source: str, name: str) -> str:
    named = int((symbols.isin(set(given.values())) & (symbols != symbols.index)).sum())
    if not named and not symbols.index.isin(list(given)).any():
        raise InputError(
            f"{source} has none of the features of {name}. It lists {examples(list(given)[:3])}, "
            f"and they are like {examples(symbols.index[:3])}."
        )
    return f"{source} gives symbols for {named:,} of {counted(len(symbols), 'feature')}."


def average(values: pd.DataFrame, samples: Mapping[str, str]) -> pd.DataFrame:
    """The mapped rows under their samples' names. Replicates are averaged in log2, where detected."""
    own = values.loc[sorted(samples)].rename(index=samples)
    return own.sort_index() if own.index.is_unique else own.groupby(level=0).mean()


def mapped_names(
    table: pd.DataFrame, runs: Mapping[str, str], unmapped: list[str], source: str, name: str
) -> tuple[pd.DataFrame, list[str]]:
    matched = match_ids(table.index, runs)
    if not matched:
        raise InputError(
            f"{source} has none of the runs of {name}. It lists {examples(sorted(runs), 3)}, "
            f"and they are {examples(table.index, 3)}."
        )
    samples = {run: runs[listed] for run, listed in matched.items()}
    notes = []
    if unmapped:
        notes.append(f"Left out {counted(len(unmapped), 'run')} not in {source}: {examples(unmapped, 50)}.")
    if absent := sorted(set(runs) - set(matched.values())):
        notes.append(f"Runs of {source} that are not in {name}: {examples(absent, 50)}.")
    if repeated := sorted(sample for sample, count in Counter(samples.values()).items() if count > 1):
        notes.append(f"Averaged the runs of {counted(len(repeated), 'sample')}: {examples(repeated)}.")
    return average(table, samples), notes
