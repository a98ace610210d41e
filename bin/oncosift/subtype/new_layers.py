"""The layers of new samples, read for a saved model."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from oncosift.errors import InputError, examples
from oncosift.inputs.clinical.sample_ids import read_sample_map
from oncosift.inputs.cohort import match_features
from oncosift.inputs.expression.lone_samples import read_lone_samples
from oncosift.inputs.expression.read import read_expression
from oncosift.inputs.layers import layer_scales, of_samples
from oncosift.settings.layers import parse_layers
from oncosift.settings.prediction import SubtypePrediction
from oncosift.subtype.model import SubtypeModel


def read_new_layers(model: SubtypeModel, settings: SubtypePrediction, samples: pd.Index) -> pd.DataFrame:
    """Samples x every feature that the model reads from a further layer, on the log2 scale or NaN.

    Without ``--standardise`` a layer is on its training scale or the one stated, since a guess from the
    file's values would let one sample's call depend on the others.
    """
    files, scales = parse_layers(settings.layers), layer_scales(settings)
    if unknown := files.keys() - {layer["name"] for layer in model.layers}:
        known = examples([layer["name"] for layer in model.layers]) if model.layers else "none"
        raise InputError(f"--layers: the model has no layer {examples(sorted(unknown))}. It has {known}.")
    runs = read_sample_map(Path(settings.sample_map).expanduser()) if settings.sample_map else {}
    tables = [pd.DataFrame(index=samples)]
    for number, layer in enumerate(model.layers, 1):
        name, symbols = layer["name"], model.layer_symbols(number)
        if name not in files or symbols.empty:
            tables.append(pd.DataFrame(index=samples, columns=symbols.index, dtype=float))
            continue
        path, scale = Path(files[name]).expanduser(), scales.get(name, "auto")
        bare = symbols.str.removeprefix(f"{name}:").set_axis(symbols.index.str.removeprefix(f"{name}:"))
        if settings.standardise:
            read = read_expression(path, scale, known_features={*bare.index, *bare}, layer=name)
            values = match_features(bare, read).reindex(columns=bare.index)
        else:
            values = _alone(path, bare, layer["scale"], scale, layer["zero_is_gap"])
        if values.isna().all(axis=None):
            raise InputError(
                f"--layers {name}: {path.name} has none of the model's features, such as "
                f"{examples(bare.index, 3)}, on the scale {layer['scale']}. Check it and --layer_scales."
            )
        tables.append(of_samples(values, samples, runs, name, path.name).add_prefix(f"{name}:"))
    return pd.concat([table.reindex(samples) for table in tables], axis=1)


def _alone(path: Path, symbols: pd.Series, trained: str, stated: str, zero_is_gap: bool) -> pd.DataFrame:
    samples = read_lone_samples(path, symbols)
    scale = trained if stated == "auto" or (stated, trained) == ("linear", "counts") else stated
    if scale == "counts":
        samples = replace(samples, written=samples.written.clip(lower=0))
    return samples.on_scale(scale, zero_is_gap)
