"""Further matrices of a cohort's samples, such as RNA beside proteins. Each is read on its own scale."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from oncosift.errors import Faults, InputError, examples
from oncosift.inputs.clinical.sample_ids import match_ids, match_samples, read_sample_map
from oncosift.inputs.expression.read import Expression, average, read_expression
from oncosift.settings.layers import Layers, layer_paths, parse_layers


def layer_scales(settings: Layers) -> dict[str, str]:
    """The scales that the user stated."""
    scales = parse_layers(settings.layer_scales)
    if unknown := scales.keys() - parse_layers(settings.layers).keys():
        raise InputError(f"--layer_scales names {examples(sorted(unknown))}. Use the names in --layers.")
    return scales


def read_layers(settings: Layers, paths: Mapping[str, Path], samples: pd.Index) -> dict[str, Expression]:
    """Each layer's values in those of the ``samples`` that it has, under ids such as ``rna:EGFR``."""
    faults, layers, scales = Faults(), {}, layer_scales(settings)
    runs = read_sample_map(paths["sample_map"]) if "sample_map" in paths else {}
    for name, path in layer_paths(paths).items():
        with faults.collect():
            layer = read_expression(
                path, scales.get(name, "auto"), known_samples=[*samples, *runs], layer=name
            )
            values = of_samples(layer.values, samples, runs, name, path.name).add_prefix(f"{name}:")
            symbols = (f"{name}:" + layer.symbols).set_axis(values.columns)
            others = len(layer.values) - len(values)
            unlisted = [*layer.unlisted, *layer.values.index.difference(values.index)[:others]]
            layers[name] = replace(layer, values=values, symbols=symbols, unlisted=unlisted)
    faults.raise_any()
    return layers


def of_samples(
    values: pd.DataFrame, samples: pd.Index, runs: Mapping[str, str], name: str, source: str
) -> pd.DataFrame:
    """A layer's rows under the ids of the ``samples``. It may use those ids, or a sample map's ``runs``."""
    mapped = match_ids(values.index, runs) if runs else {}
    ids = {own: runs[mapped[own]] if own in mapped else own for own in values.index}
    matched = match_samples(sorted(set(ids.values())), list(samples))
    if not matched:
        raise InputError(
            f"--layers {name}: {source} has none of the samples. It has {examples(values.index, 3)}, and "
            f"they are {examples(samples, 3)}. Give a sample the same id in every matrix."
        )
    return average(values, {own: matched[sample] for own, sample in ids.items() if sample in matched})
