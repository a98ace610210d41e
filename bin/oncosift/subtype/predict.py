"""Call the subtypes of new samples with a saved model."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.errors import Faults, InputError, examples
from oncosift.inputs.cohort import match_features
from oncosift.inputs.expression import Expression, read_expression
from oncosift.subtype.model import SubtypeModel
from oncosift.subtype.new_samples import standardise_new
from oncosift.subtype.results import subtype_name


def predict(
    folder: Path,
    files: Sequence[Path],
    scale: str = "auto",
    feature_symbols: Path | None = None,
    sample_map: Path | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """A table of sample, subtype and probability, and messages for the user.

    Each file is judged alone, since files may come from different platforms. A sample that cannot be
    called, in a file that otherwise can, has no subtype and is named in a message.
    """
    model = SubtypeModel.load(folder)
    faults, tables, messages = Faults(), [], []
    for path in files:
        with faults.collect():
            table, notes = _predict_file(model, path, scale, feature_symbols, sample_map)
            tables.append(table)
            messages += notes
    faults.raise_any()
    calls = pd.concat(tables, ignore_index=True)
    if (repeated := calls["sample"].duplicated()).any():
        raise InputError(
            f"The samples {examples(calls['sample'][repeated].unique())} are in more than one file. "
            "Give each sample its own name, or call the files one at a time."
        )
    if model.batches:
        messages.append("The model was trained with its batches centred. New samples' batches are not.")
    return calls, messages


def _predict_file(
    model: SubtypeModel, path: Path, scale: str, feature_symbols: Path | None, sample_map: Path | None
) -> tuple[pd.DataFrame, list[str]]:
    known = {*model.symbols.index, *model.symbols}
    read = partial(
        read_expression, path, feature_symbols=feature_symbols, sample_map=sample_map, known_features=known
    )
    expression = read(scale=scale)
    try:
        return call_samples(model, expression, path.name)
    except InputError:
        # A few samples say little about their log base, so the training file's gets a try.
        if scale == "auto" and expression.scale != model.scale:
            with suppress(InputError):
                return call_samples(model, read(scale=model.scale), path.name)
        raise


def call_samples(model: SubtypeModel, expression: Expression, source: str) -> tuple[pd.DataFrame, list[str]]:
    """The calls for one file's samples, and messages that name it as ``source``."""
    matched = match_features(model.symbols, expression).reindex(columns=model.symbols.index)
    values, samples = matched.to_numpy(float), matched.index
    measured = ~np.isnan(values[:, model.markers])
    sparse = measured.sum(axis=1) < model.markers_needed(1)
    present, needed = measured.any(axis=0), model.markers_needed(len(values))
    if present.sum() < needed or sparse.all():
        absent = model.symbols.index[model.markers[~measured[measured.sum(axis=1).argmax()]]]
        raise InputError(
            f"{source}: too many of the model's {len(present)} markers are absent. The fullest sample lacks "
            f"{examples(absent)}. If the file names features in another way, give --feature_symbols."
        )
    low = expression.kind == "intensities"
    new = standardise_new(values[~sparse], low, model.scaling, model.rules, source)
    found = pd.DataFrame(model.probabilities(new.z), samples[~sparse])[~new.off_scale]
    calls = pd.DataFrame(
        {"subtype": found.idxmax(axis=1).map(subtype_name), "probability": found.max(axis=1)}
    )

    messages = [f"{source}: {note}" for note in (expression.scale_reason, *expression.notes)]
    if new.rescaled:
        messages.append(new.rescaled)
    if not present.all():
        messages.append(
            f"{source}: {np.sum(~present)} of the {len(present)} markers are absent, and imputed."
        )
    withheld = {"lack too many markers": samples[sparse], "are off scale": samples[~sparse][new.off_scale]}
    messages += [
        f"{source}: no call for {examples(names)}, whose values {reason}."
        for reason, names in withheld.items()
        if len(names)
    ]
    return calls.reindex(samples).rename_axis("sample").reset_index(), messages
