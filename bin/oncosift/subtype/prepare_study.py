"""From a study to its splits, and the description of it that the assessment reads."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from oncosift.errors import examples
from oncosift.inputs.cohort import Cohort
from oncosift.settings.subtype import NewData, PreparationSettings
from oncosift.stats.survival import Survival
from oncosift.subtype.new_samples import standardise_new
from oncosift.subtype.preparation import (
    SMALLEST_BATCH,
    Discovery,
    Fitted,
    cluster_evidence,
    detected_features,
    make_splits,
    normalise,
)
from oncosift.subtype.results import Prepared
from oncosift.subtype.study import Study


def prepare_study(
    study: Study, settings: PreparationSettings, checksums: Mapping[str, str]
) -> tuple[Prepared, list[Fitted]]:
    """The first split is the whole discovery set, and its new samples are the validation set."""
    training = ~study.set_aside.to_numpy()
    values = study.cohort.expression.values
    kept = values.columns[detected_features(values.to_numpy(float)[training], settings.min_detected)]
    notes = [
        f"{len(kept):,} of {values.shape[1]:,} features are detected in at least "
        f"{settings.min_detected:.0%} of the discovery samples."
    ]
    batch = _batches(study.cohort, settings.batch_column, notes)
    centred = normalise(values[kept], batch, training)
    validation, usable = centred[~training], kept
    if study.second:
        other = study.second.expression.values.reindex(columns=kept)
        validation = normalise(
            other, _batches(study.second, settings.batch_column, notes), np.ones(len(other), bool)
        )
        usable = kept[validation.count() >= max(1, int(settings.min_detected * len(validation)))]
        notes.append(
            f"{len(usable):,} of those are measured in the validation cohort, and only they are used."
        )

    samples = _samples(study)
    own = samples.loc[centred.index[training]]
    low = _imputes_low(study.cohort, settings)
    survival = Survival(own["time"], own["event"])
    discovery = Discovery(
        centred.loc[training, usable], survival, own["detected"].to_numpy(), batch[training], low
    )
    whole, *folds = make_splits(discovery, settings)
    notes += _preparation_notes(whole, folds, discovery)
    if study.validation:
        whole = _with_validation(whole, validation, _imputes_low(study.validation, settings), settings, notes)

    expression = centred[training]
    features = {
        "symbol": study.cohort.expression.symbols[kept],
        "fill": expression.min() if low else expression.median(),
        "clustered": kept.isin(whole.split.features),
    }
    prepared = Prepared(
        samples=samples,
        columns=_columns(study).reindex(samples.index),
        features=pd.DataFrame(features, kept),
        expression=expression.T,
        validation_expression=validation.T,
        time_unit=study.cohort.clinical.time_unit,
        batch_column=settings.batch_column,
        validation_kind="cohort" if study.second else "split" if len(validation) else None,
        structure_p=cluster_evidence(whole.split, settings),
        near_complete=whole.near_complete and settings.near_complete == "auto",
        inputs=study.summary(),
        notes=[*study.notes, *notes],
        checksums=dict(checksums),
    )
    return prepared, [whole, *folds]


def _imputes_low(cohort: Cohort, settings: PreparationSettings) -> bool:
    return settings.impute == "low" or (settings.impute == "auto" and cohort.expression.kind == "intensities")


def _batches(cohort: Cohort, column: str | None, notes: list[str]) -> np.ndarray:
    """Each sample's batch number, or -1."""
    if column not in cohort.clinical.columns:
        return np.full(len(cohort.clinical.outcome), -1)
    batch = cohort.clinical.columns[column]
    sizes = batch.value_counts()
    large = sizes[sizes >= SMALLEST_BATCH]
    rest = len(batch) - large.sum()
    exception = f", but not {rest} samples in no batch of {SMALLEST_BATCH} or more" if rest else ""
    notes.append(f'Centred {len(large)} batches of column "{column}"{exception}.')
    return pd.factorize(batch, sort=True)[0]


def _cohorts(study: Study) -> list[Cohort]:
    return [study.cohort, study.second] if study.second else [study.cohort]


def _samples(study: Study) -> pd.DataFrame:
    tables = [
        one.clinical.outcome.assign(detected=one.expression.values.count(axis=1)) for one in _cohorts(study)
    ]
    samples = _stack(tables).sort_index()
    samples.insert(
        0, "set", np.where(study.set_aside.reindex(samples.index, fill_value=True), "validation", "discovery")
    )
    return samples


def _columns(study: Study) -> pd.DataFrame:
    """The named columns of both cohorts, as text where only one cohort has them as numbers."""
    columns = _stack([one.clinical.columns for one in _cohorts(study)])
    for name in columns.select_dtypes(object):
        columns[name] = columns[name].map(
            lambda value: f"{value:g}" if isinstance(value, float) else value, "ignore"
        )
    return columns


def _stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate so that a column which is empty in one table takes its type from the other."""
    names = list(dict.fromkeys(name for table in tables for name in table))
    return pd.concat([table.dropna(axis=1, how="all") for table in tables]).reindex(columns=names)


def _preparation_notes(whole: Fitted, folds: list[Fitted], discovery: Discovery) -> list[str]:
    count = len(whole.split.features)
    gaps = discovery.values[whole.split.features].isna().to_numpy().mean()
    kind = "near-complete features" if whole.near_complete else "features"
    notes = [f"Samples were centred, and clustered on the {count:,} most variable {kind}."]
    if gaps:
        fill = "least value" if discovery.low and not whole.near_complete else "median"
        notes.append(f"Gaps, {gaps:.1%} of those values, were filled with the feature's {fill}.")
    restricted = sum(fold.near_complete for fold in folds)
    if restricted != whole.near_complete * len(folds):
        notes.append(f"{restricted} of the {len(folds)} held-out folds used only near-complete features.")
    return notes


def _with_validation(
    whole: Fitted, values: pd.DataFrame, low: bool, rules: NewData, notes: list[str]
) -> Fitted:
    matrix = values[whole.split.features].to_numpy()
    new = standardise_new(matrix, low, whole.scaling, rules, "Validation set")
    notes.append(new.rescaled or "The validation set is on the discovery set's scale, and takes its scaling.")
    if new.off_scale.any():
        notes.append(
            f"The validation samples {examples(values.index[new.off_scale])} are unlike the rest in scale."
        )
    return whole._replace(split=replace(whole.split, new_samples=values.index.to_numpy(str), new_z=new.z))
