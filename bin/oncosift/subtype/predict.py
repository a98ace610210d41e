"""Call the subtypes of new samples, and score their risk, with a saved model."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.errors import Faults, InputError, examples
from oncosift.formatting import counted
from oncosift.inputs.clinical.batches import read_batches
from oncosift.inputs.cohort import match_features
from oncosift.inputs.expression.lone_samples import read_lone_samples
from oncosift.inputs.expression.read import read_expression
from oncosift.model_folder import SavedModel
from oncosift.settings.prediction import SubtypePrediction
from oncosift.subtype.calling import BATCH, OFF_SCALE, SPARSE, Called, call_alone, call_together
from oncosift.subtype.model import SubtypeModel
from oncosift.subtype.new_samples import describe_departures
from oncosift.subtype.predictors.risk import survival_from
from oncosift.subtype.risk_calling import Scored, score_alone, score_together

_BORDERLINE = 0.75  # of a limit of the scale


def predict(
    saved: SavedModel, files: Sequence[Path], settings: SubtypePrediction
) -> tuple[pd.DataFrame, list[str]]:
    """A table of sample, subtype, probability, risk and predicted_survival, and messages for the user.

    Without ``--standardise``, a sample's row depends on no other sample. One that cannot be
    called has no subtype and is named in a message, and a file in which none can be called is refused.
    """
    model = SubtypeModel.from_saved(saved)
    _check_batch_options(model, settings)
    faults, tables, messages = Faults(), [], []
    for path in files:
        with faults.collect():
            called, scored, notes = _call_file(model, path, settings)
            reasons = _reasons(model, called, path.name, settings.standardise)
            if (called.withheld != "").all() or _is_another_platform(model, called):
                raise InputError(*reasons)
            tables.append(_table(model, called, scored))
            notes += _risk_notes(model, called, scored) if scored else []
            messages += [f"{path.name}: {note}" for note in notes] + reasons
    faults.raise_any()
    calls = pd.concat(tables, ignore_index=True)
    if (repeated := calls["sample"].duplicated()).any():
        raise InputError(
            f"The samples {examples(calls['sample'][repeated].unique())} are in more than one file. "
            "Give each sample its own name, or call the files one at a time."
        )
    if model.risk and model.risk.baseline is not None and calls["risk"].notna().any():
        messages.append(f"predicted_survival is at {model.risk.horizon_years:g} years.")
    if model.batch_column == "" and not settings.standardise:
        messages.append(
            "The model was trained with its batches centred, but its format holds no batch offsets, so a "
            "batch effect can change these calls. Train it again to save them."
        )
    return calls, messages


def _check_batch_options(model: SubtypeModel, settings: SubtypePrediction) -> None:
    if not settings.clinical and (settings.batch_column or settings.sample_column):
        raise InputError("--batch_column and --sample_column name columns of --clinical. Give that table.")
    if settings.clinical and not (model.batches or settings.standardise):
        raise InputError(
            "--clinical gives the samples' batches, but the model holds no batch offsets. Leave it out, or "
            "train the model with --batch_column."
        )


def _call_file(
    model: SubtypeModel, path: Path, settings: SubtypePrediction
) -> tuple[Called, Scored | None, list[str]]:
    def batches_of(samples: pd.Index) -> pd.Series:
        if not settings.clinical:
            return pd.Series(dtype=object)
        column = settings.batch_column or model.batch_column or "batch"
        return read_batches(
            Path(settings.clinical).expanduser(), column, settings.sample_column, list(samples)
        )

    symbols, sample_map = (
        Path(name).expanduser() if name else None for name in (settings.feature_symbols, settings.sample_map)
    )
    risk, scored = model.risk, None
    if settings.standardise:
        known = {*model.symbols.index, *model.symbols}
        expression = read_expression(path, settings.scale, symbols, sample_map, known_features=known)
        values = match_features(model.symbols, expression).reindex(columns=model.symbols.index)
        batches = batches_of(values.index)
        called = call_together(model, values, expression.kind, batches, path.name)
        if risk:
            values = match_features(risk.symbols, expression).reindex(columns=risk.symbols.index)
            scored = score_together(model, risk, values, expression.kind, batches)
        notes = [
            expression.scale_reason,
            *expression.notes,
            "The samples were standardised among themselves, which assumes a mix of subtypes like that in "
            "training.",
        ]
    else:
        samples = read_lone_samples(path, model.symbols, symbols, sample_map)
        batches = batches_of(samples.on_scale("linear", zero_is_gap=False).index)
        called, scales = call_alone(model, samples, settings.scale, batches)
        if risk and (called.withheld == "").any():
            wide = read_lone_samples(path, risk.symbols, symbols, sample_map)
            values = pd.concat(
                wide.on_scale(scale, model.zero_is_gap).loc[called.values.index[scales == scale]]
                for scale in np.unique(scales)
            )
            scored, called = score_alone(model, risk, values.loc[called.values.index], batches, called)
        given = called.withheld == ""
        read = (f"{counted(count, 'sample')} as {scale}" for scale, count in Counter(scales[given]).items())
        notes = [f"Read {' and '.join(read)}.", *samples.notes]
        unknown = ~batches.reindex(called.values.index).isin(model.batches).to_numpy()
        if model.batches and (given & unknown).any():
            notes.append(
                f"No training batch is known for {examples(called.values.index[given & unknown])}. They were "
                "called without batch offsets, since no training batch's offsets would change their calls."
            )
    if absent := called.values.iloc[:, model.caller.markers].isna().all().sum():
        notes.append(f"{absent} of the {len(model.caller.markers)} markers are absent, and imputed.")
    return called, scored, notes


def _is_another_platform(model: SubtypeModel, called: Called) -> bool:
    """Whether most samples are off scale and the rest only just on it, which they then are by chance."""
    limits = _BORDERLINE * model.caller.panel.scaling.limits(1, model.rules)
    clearly_on = (np.abs(called.departures[called.withheld == ""]) <= limits).all(axis=1)
    return bool(np.mean(called.withheld == OFF_SCALE) > 0.5 and not clearly_on.any())


def _table(model: SubtypeModel, called: Called, scored: Scored | None) -> pd.DataFrame:
    samples = called.values.index
    found = pd.DataFrame(called.probabilities, samples)[called.withheld == ""]
    calls = {
        "subtype": found.idxmax(axis=1).map(dict(enumerate(model.names))),
        "probability": found.max(axis=1),
    }
    table = pd.DataFrame(calls).assign(risk=scored.risk[found.index] if scored else np.nan)
    baseline = model.risk.baseline if model.risk else None
    table["predicted_survival"] = np.nan if baseline is None else survival_from(table["risk"], baseline)
    return table.reindex(samples).rename_axis("sample").reset_index()


def _risk_notes(model: SubtypeModel, called: Called, scored: Scored) -> list[str]:
    """Why a sample that has a subtype has no risk."""
    causes = {
        SPARSE: "the score needs most of the features in risk_weights.tsv, not the markers alone.",
        BATCH: "the score depends on the batch, which is not known. Give each sample's training batch in "
        f'the column "{model.batch_column}" of --clinical, or pass --standardise for a whole cohort.',
    }
    withheld = scored.withheld[called.withheld == ""]
    return [
        f"No risk for {examples(withheld.index[withheld == cause])}: {text}"
        for cause, text in causes.items()
        if (withheld == cause).any()
    ]


def _reasons(model: SubtypeModel, called: Called, source: str, standardised: bool) -> list[str]:
    """For each cause of a missing call, the samples and the remedy."""
    give_batches = (
        f'Give each sample\'s batch in the column "{model.batch_column}" of --clinical. The training batches '
        f"are {examples(model.batches)}; a whole cohort from other batches takes --standardise too."
    )
    causes = {}
    if (rows := called.withheld == SPARSE).any():
        gaps = called.values.iloc[rows, model.caller.markers].isna()
        causes[SPARSE] = (
            f"too many of the model's {gaps.shape[1]} markers are absent or unreadable on this scale. "
            f"The fullest sample lacks {examples(gaps.columns[gaps.iloc[np.argmin(gaps.sum(axis=1))]])}. "
            "If the file names features in another way, give --feature_symbols."
        )
    if (rows := called.withheld == OFF_SCALE).any():
        causes[OFF_SCALE] = (
            "the values are unlike those of the file's other samples. Check how they were measured."
            if standardised
            else f"{describe_departures(called.departures[rows])}. If the scale was misread, state it with "
            f"--scale. For {model.rules.rescale_samples} or more samples from another platform, with a mix "
            "of subtypes like that in training, pass --standardise."
        )
    if (called.withheld == BATCH).any():
        causes[BATCH] = f"the subtype depends on the batch, which is not known. {give_batches}"
    return [
        f"{source}: no call for {examples(called.values.index[called.withheld == cause])}: {text}"
        for cause, text in causes.items()
    ]
