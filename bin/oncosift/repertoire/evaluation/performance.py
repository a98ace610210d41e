"""Every model against chance, and against each other."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from oncosift.hashing import derive_seed
from oncosift.repertoire.design import POSITIVE, Design
from oncosift.repertoire.evaluation.findings import SUMMARIES
from oncosift.repertoire.inference import (
    compare_sequences,
    compare_tissues,
)
from oncosift.repertoire.records import RepertoireCohort, score_column
from oncosift.settings.repertoire import EvaluateStage
from oncosift.stats.auc import roc_curve, weighted_auc

_MODEL_COLUMNS = [
    *("model", "mean_auc", "ci_low", "ci_high", "p_value", "tissue_auc", "tissue_ci_low", "tissue_ci_high"),
    *("paired_accuracy", "skipped", "level", "swap_p", "tissue_p", "patients", "tissue_patients"),
    *(f"tissue_auc_{summary}" for summary in SUMMARIES[1:]),
]
_COMPARISON_COLUMNS = [
    *("level", "model_a", "model_b", "difference", "wilcoxon_p", "p_value", "p_adjusted"),
    *("delong_p", "correlation"),
]


def judge_models(
    cohort: RepertoireCohort,
    fold_auc: pd.DataFrame,
    tissue_scores: pd.DataFrame,
    judged: pd.DataFrame,
    settings: EvaluateStage,
) -> pd.DataFrame:
    """A row for each model, those that were skipped included. ``judged`` has all patients' judged rows."""
    design, calibrated = cohort.design, settings.tests == "calibrated"
    rows = []
    for model, level in cohort.models.items():
        draws = settings.permutations, derive_seed(settings.seed, "permutations", model)
        scores = tissue_scores[tissue_scores["model"] == model]
        row: dict[str, Any] = {"model": model, "level": level}
        row |= design.test_samples(scores, "mean", *draws, calibrated)
        if level == "tissue":
            row |= {"patients": row["tissue_patients"], "p_value": row["tissue_p"], "swap_p": row["tissue_p"]}
        else:
            aucs = fold_auc.loc[fold_auc["model"] == model, "auc"].to_numpy(float)
            row |= {"patients": len(aucs), **design.test_sequences(aucs, *draws, calibrated)}
            row["p_value"] = row["swap_p"] if calibrated else _published_p(judged, model, *draws)
            for summary in SUMMARIES[1:]:
                row[f"tissue_auc_{summary}"] = weighted_auc(*design.labelled(scores, summary))
        rows.append(row)
    rows += [{"model": model, "skipped": reason} for model, reason in cohort.skipped.items()]
    types = {"patients": "Int64", "tissue_patients": "Int64", "skipped": "string"}
    return pd.DataFrame(rows, columns=_MODEL_COLUMNS).astype(types)


def compare_models(
    fold_auc: pd.DataFrame, tissue_scores: pd.DataFrame, design: Design, calibrated: bool
) -> pd.DataFrame:
    """Each pair of models at each level, with Bonferroni's correction within the level."""
    aucs = {model: rows["auc"].to_numpy(float) for model, rows in fold_auc.groupby("model", sort=False)}
    pairs = {
        model: design.compared(rows, "mean") for model, rows in tissue_scores.groupby("model", sort=False)
    }
    rows = [
        {"level": "sequence", "model_a": a, "model_b": b, **compare_sequences(aucs[a], aucs[b], calibrated)}
        for a, b in combinations(aucs, 2)
    ]
    for a, b in combinations(pairs, 2):
        first, second = (side.to_numpy(float) for side in pairs[a].align(pairs[b], join="inner"))
        rows.append(
            {"level": "tissue", "model_a": a, "model_b": b, **compare_tissues(first, second, calibrated)}
        )
    table = pd.DataFrame(rows, columns=_COMPARISON_COLUMNS)
    tests = table.groupby("level")["level"].transform("size")
    return table.assign(p_adjusted=np.minimum(table["p_value"].astype(float) * tests, 1))


def tissue_curves(tissue_scores: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The ROC curve of each model, under each summary of a sample's scores that it has."""
    rows = [
        (model, summary, *point)
        for model, scores in tissue_scores.groupby("model", sort=False)
        for summary in SUMMARIES
        for point in zip(*roc_curve(*design.labelled(scores, summary)), strict=True)
    ]
    return pd.DataFrame(rows, columns=["model", "summary", "false_rate", "true_rate"]).dropna()


def _published_p(judged: pd.DataFrame, model: str, permutations: int, seed: int) -> float:
    from oncosift.stats.shuffles import shuffle_test

    patients = judged[["patient", "label", score_column(model)]].groupby("patient")
    shuffled = ((rows["label"] == POSITIVE, rows[score_column(model)]) for _, rows in patients)
    return shuffle_test(shuffled, permutations, seed)
