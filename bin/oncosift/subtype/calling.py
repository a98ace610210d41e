"""A model's probabilities for new samples: each one alone, or a cohort standardised within itself."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from oncosift.errors import InputError
from oncosift.inputs.expression.lone_samples import LoneSamples
from oncosift.subtype.model import SubtypeModel
from oncosift.subtype.normalisation import normalise
from oncosift.subtype.panel import Measured, Panel

SPARSE, OFF_SCALE, UNLIKE, BATCH = "sparse", "off scale", "unlike", "batch"
LAYER = "layer off scale"
_LOGS = ("log", "log2", "log10", "ln")
_NEGATIVE_SHARE = 0.2  # of the features' means, in a model of log ratios


class Called(NamedTuple):
    """``withheld`` has the reason why a sample gets no call, or "". ``departures`` are from the scale."""

    values: pd.DataFrame
    probabilities: np.ndarray
    departures: np.ndarray
    withheld: np.ndarray


def call_alone(
    model: SubtypeModel, samples: LoneSamples, scale: str, batches: pd.Series
) -> tuple[Called, np.ndarray]:
    """The calls, and the scale that each sample was read on: the first that puts it on the model's."""
    tried = []
    for reading, only_positive in _readings(model, scale):
        values = samples.on_scale(reading, model.zero_is_gap)
        if only_positive:
            written = replace(samples, layers=None).on_scale("log", zero_is_gap=False)
            values = values[~(written <= 0).any(axis=1)].reindex(values.index)
        batch = model.batch_numbers(batches.reindex(values.index))
        tried.append((reading, _call_in_batches(model, values, batch)))
    readings, calls = zip(*tried, strict=True)
    faults = np.array([(one.withheld == OFF_SCALE) + 2 * (one.withheld == SPARSE) for one in calls])
    best = faults.argmin(axis=0)
    matrix, *rest = (np.array(field)[best, np.arange(len(best))] for field in zip(*calls, strict=True))
    return Called(pd.DataFrame(matrix, values.index, values.columns), *rest), np.array(readings)[best]


def _readings(model: SubtypeModel, scale: str) -> list[tuple[str, bool]]:
    """The scales to try, likeliest first, and whether each is only for samples with all values positive.

    A guess from the file's values would let one sample's call depend on the others.
    """
    if scale == "auto" and model.scale not in _LOGS:
        return [(model.scale, False), ("log2", False)]
    if scale == "auto":
        ratios = np.mean(model.caller.panel.scaling.mean < 0) >= _NEGATIVE_SHARE
        return [("linear", True)] * bool(ratios) + [(model.scale, False), ("linear", False)]
    if scale in _LOGS and "log" in (scale, model.scale) and model.scale in _LOGS:
        # Where either base is unknown, the two are most likely the same.
        return [(model.scale, False), (scale, False)]
    return [("counts" if (scale, model.scale) == ("linear", "counts") else scale, False)]


def _call_in_batches(model: SubtypeModel, values: pd.DataFrame, batch: np.ndarray) -> Called:
    """A sample of unknown batch is called only if it would get the same call in every training batch."""
    called = _call(model, model.caller.panel, values, model.measured(values.to_numpy(), batch))
    unknown = np.flatnonzero((batch < 0) & (called.withheld != SPARSE))
    if len(unknown) and model.batches:
        own = values.iloc[unknown]
        supposed = [
            _call(model, model.caller.panel, own, model.measured(own.to_numpy(), np.full(len(own), number)))
            for number in range(-1, len(model.batches))
        ]
        labels = np.array([one.probabilities.argmax(axis=1) for one in supposed])
        fits = np.any([one.withheld == "" for one in supposed], axis=0)
        by_layer = ~fits & (called.withheld[unknown] == LAYER)
        faults = [by_layer, ~fits, np.ptp(labels, axis=0) > 0]
        called.withheld[unknown] = np.select(faults, [LAYER, OFF_SCALE, BATCH], "")
    return called


def call_together(
    model: SubtypeModel, values: pd.DataFrame, kind: str, batches: pd.Series, source: str
) -> Called:
    """Centre the samples' batches and standardise them among themselves, as a validation cohort is."""
    usable = ~model.lacks_markers(values.to_numpy())
    if not usable.any():
        return _call_in_batches(model, values, np.full(len(values), -1))
    if usable.sum() < model.rules.rescale_samples:
        raise InputError(
            f"{source}: --standardise needs {model.rules.rescale_samples} or more samples that have the "
            f"markers, and this has {usable.sum()}. Give the whole cohort in one matrix."
        )
    panel, samples = standardised_together(model.caller.panel, values, kind, batches, usable)
    return _call(model, panel, values, samples)


def standardised_together(
    trained: Panel, values: pd.DataFrame, kind: str, batches: pd.Series, usable: np.ndarray
) -> tuple[Panel, Measured]:
    """The panel of the ``usable`` samples, to stand in for the ``trained`` one, and all the samples."""
    batch = pd.factorize(batches.reindex(values.index), sort=True)[0]
    low = kind == "intensities" and trained.scaling.fills_low
    samples = Measured(
        values.to_numpy(),
        batch,
        normalise(values, batch, usable, trained.layer).offsets,
        kind == "counts",
        low,
    )
    return trained.refit(samples.rows(usable)), samples


def _call(model: SubtypeModel, panel: Panel, values: pd.DataFrame, samples: Measured) -> Called:
    departures = panel.departures(samples)
    faults = [
        model.lacks_markers(samples.values),
        ~panel.accepts(departures, model.rules),
        ~panel.accepts_others(samples, model.rules),
    ]
    withheld = np.select(faults, [SPARSE, OFF_SCALE, LAYER], "").astype(object)
    return Called(values, model.caller.predict(panel.standardise(samples)), departures, withheld)
