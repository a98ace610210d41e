"""The tables and notes of ``Classified`` that describe the classifiers."""

from typing import Any

import numpy as np
import pandas as pd

from oncosift.settings.subtype import Classification
from oncosift.subtype.classifiers.search import Trial
from oncosift.subtype.markers import cox_threshold
from oncosift.subtype.records import subtype_name
from oncosift.subtype.split import Split


def describe_trial(
    trial: Trial, chosen: str, split: Split, members: pd.DataFrame, settings: Classification
) -> dict[str, Any]:
    """``members`` has the label and confidence of each of the split's samples."""
    labels = members["label"].to_numpy()
    rows = [
        (
            name,
            one.cv_auc,
            one.test_auc,
            ", ".join(f"{key} = {value or 'any'}" for key, value in one.choice.items()),
        )
        for name, one in trial.trained.items()
    ]
    return {
        "assignments": _assignments(trial, chosen, split, members),
        "markers": _markers(trial, split, labels),
        "classifiers": pd.DataFrame(rows, columns=["classifier", "cv_auc", "test_auc", "settings"]),
        "probabilities": _probabilities(trial, split, labels),
        "notes": _notes(trial, chosen, settings),
    }


def _assignments(trial: Trial, chosen: str, split: Split, members: pd.DataFrame) -> pd.DataFrame:
    new = trial.trained[chosen].new
    return pd.DataFrame(
        {
            "sample": np.concatenate([split.samples, split.new_samples]),
            "set": ["discovery"] * len(members) + ["validation"] * len(new),
            "part": [*np.where(trial.is_test, "test", "training").tolist(), *["validation"] * len(new)],
            "label": np.concatenate([members["label"], new.argmax(axis=1)]),
            "probability": np.concatenate([members["confidence"], new.max(axis=1)]),
        }
    )


def _markers(trial: Trial, split: Split, labels: np.ndarray) -> pd.DataFrame:
    columns, scores = trial.markers
    means = pd.DataFrame(split.candidate_z[:, columns]).groupby(labels).mean().T
    table = pd.DataFrame(
        {"feature": split.candidates[columns], "label": means.idxmax(axis=1), "score": scores}
    )
    return table.join(means.rename(columns=subtype_name))


def _probabilities(trial: Trial, split: Split, labels: np.ndarray) -> pd.DataFrame:
    unknown = len(split.new_samples)
    tables = []
    for name, one in trial.trained.items():
        found = np.vstack([one.discovery, one.new])
        columns = {
            "classifier": name,
            "part": [*np.where(trial.is_test, "test", "cv").tolist(), *["validation"] * unknown],
            "sample": np.concatenate([split.samples, split.new_samples]),
            "label": np.append(labels, np.full(unknown, -1)),
            "call": found.argmax(axis=1),
        }
        tables.append(pd.DataFrame(columns).join(pd.DataFrame(found).rename(columns=subtype_name)).dropna())
    return pd.concat(tables, ignore_index=True)


def _notes(trial: Trial, chosen: str, settings: Classification) -> list[str]:
    count = len(trial.markers.columns)
    passing = np.count_nonzero(np.abs(trial.markers.scores) > cox_threshold(settings))
    if settings.markers == "subtype":
        markers = f"The {count} markers best separate the subtypes, and were chosen anew in each scored fit."
    elif passing == count:
        markers = f"The {count} markers have a Cox score p under {settings.marker_p:g} in the discovery set."
    else:
        markers = (
            f"Of the {count} markers, {passing} have a Cox score p under {settings.marker_p:g}. The others "
            "are the next best, so that markers of both high and low risk are among them."
        )
    fitted = "all discovery samples" if settings.model_samples == "all" else "the training samples"
    search = (
        f"Each classifier's grid was searched by {settings.cv_folds}-fold cross-validation on "
        f"{np.sum(~trial.is_test)} samples. It was tested on the other {trial.is_test.sum()}, and fitted for "
        f"use to {fitted}."
    )
    changed = trial.trained[chosen].changed
    borderline = (
        f"The saved model calls {changed} of the discovery samples as another subtype than their own."
    )
    return [markers, search] + [borderline] * bool(changed)
