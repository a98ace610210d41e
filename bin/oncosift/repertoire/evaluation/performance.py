"""Every model against chance, and against each other."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from oncosift.hashing import derive_seed
from oncosift.repertoire.design import (
    DISCOVERY,
    MOST_PERMUTATIONS,
    POSITIVE,
    VALIDATION,
    Design,
    compared,
    labelled,
)
from oncosift.repertoire.evaluation.findings import SUMMARIES
from oncosift.repertoire.inference import (
    compare_sequences,
    compare_tissues,
    judge_calls,
    judge_samples,
    judge_sequences,
)
from oncosift.repertoire.records import RepertoireCohort, score_column
from oncosift.repertoire.refitting import can_refit, refit_test
from oncosift.settings.repertoire import EvaluateStage
from oncosift.stats.auc import roc_curve, weighted_auc

_MODEL_COLUMNS = [
    *("model", "mean_auc", "ci_low", "ci_high", "p_value", "tissue_auc", "tissue_ci_low", "tissue_ci_high"),
    *("paired_accuracy", "skipped", "level", "swap_p", "tissue_p", "patients", "tissue_patients"),
    *(f"tissue_auc_{summary}" for summary in SUMMARIES[1:]),
    *("refitted", "accuracy", "sensitivity", "specificity"),
    *(f"validation_{name}" for name in ("patients", "auc", "ci_low", "ci_high", "p")),
    *(f"validation_{name}" for name in ("accuracy", "sensitivity", "specificity")),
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
    training: pd.DataFrame,
    folds: Sequence[Sequence[str]],
    settings: EvaluateStage,
) -> pd.DataFrame:
    """A row for each model, those that were skipped included.

    ``judged`` has all patients' judged rows, and ``training`` is the training data's samples.
    """
    calibrated, rows = settings.tests == "calibrated", []
    for model, level in cohort.models.items():
        draws = settings.permutations, derive_seed(settings.seed, "permutations", model)
        own = tissue_scores[tissue_scores["model"] == model]
        scores, set_aside = (own[own["set"] == name] for name in (DISCOVERY, VALIDATION))
        row: dict[str, Any] = {"model": model, "level": level, "refitted": can_refit(model)}
        row |= judge_samples(scores, "mean", *draws, calibrated) | judge_calls(scores)
        if can_refit(model):
            permuted = Design.permuted_labels(training, draws[1], min(draws[0], MOST_PERMUTATIONS))
            row["tissue_p"] = refit_test(model, training, folds, permuted)
        if len(set_aside):
            result = judge_samples(set_aside, "mean", *draws, True, held_out=False) | judge_calls(set_aside)
            row |= {f"validation_{name.removeprefix('tissue_')}": value for name, value in result.items()}
        if level == "tissue":
            row |= {"patients": row["tissue_patients"], "p_value": row["tissue_p"], "swap_p": row["tissue_p"]}
        else:
            aucs = fold_auc.loc[fold_auc["model"] == model, "auc"].to_numpy(float)
            row |= {"patients": len(aucs), **judge_sequences(aucs, *draws, calibrated)}
            row["p_value"] = (
                row["swap_p"] if calibrated or not len(aucs) else _published_p(judged, model, *draws)
            )
            for summary in SUMMARIES[1:]:
                row[f"tissue_auc_{summary}"] = weighted_auc(*labelled(scores, summary))
        rows.append(row)
    rows += [{"model": model, "skipped": reason} for model, reason in cohort.skipped.items()]
    types = dict.fromkeys(("patients", "tissue_patients", "validation_patients"), "Int64")
    return pd.DataFrame(rows, columns=_MODEL_COLUMNS).astype(
        types | {"skipped": "string", "refitted": "boolean"}
    )


def compare_models(fold_auc: pd.DataFrame, tissue_scores: pd.DataFrame, calibrated: bool) -> pd.DataFrame:
    """Each pair of models at each level, with Bonferroni's correction within the level."""
    aucs = {model: rows["auc"].to_numpy(float) for model, rows in fold_auc.groupby("model", sort=False)}
    scores = compared(tissue_scores, "mean").pivot(
        index=["patient", "sample", "label"], columns="model", values="mean"
    )
    labels = scores.index.get_level_values("label").to_numpy() == POSITIVE
    rows = [
        {"level": "sequence", "model_a": a, "model_b": b, **compare_sequences(aucs[a], aucs[b], calibrated)}
        for a, b in combinations(aucs, 2)
    ]
    for a, b in combinations(tissue_scores["model"].unique(), 2):
        result = compare_tissues(labels, scores[a].to_numpy(float), scores[b].to_numpy(float), calibrated)
        rows.append({"level": "tissue", "model_a": a, "model_b": b, **result})
    table = pd.DataFrame(rows, columns=_COMPARISON_COLUMNS)
    tests = table.groupby("level")["level"].transform("size")
    return table.assign(p_adjusted=np.minimum(table["p_value"].astype(float) * tests, 1))


def tissue_curves(tissue_scores: pd.DataFrame) -> pd.DataFrame:
    """The ROC curve of each model, under each summary of a sample's scores that it has."""
    rows = [
        (model, summary, *point)
        for model, scores in tissue_scores.groupby("model", sort=False)
        for summary in SUMMARIES
        for point in zip(*roc_curve(*labelled(scores, summary)), strict=True)
    ]
    return pd.DataFrame(rows, columns=["model", "summary", "false_rate", "true_rate"]).dropna()


def _published_p(judged: pd.DataFrame, model: str, permutations: int, seed: int) -> float:
    from oncosift.stats.shuffles import shuffle_test

    patients = judged[["patient", "label", score_column(model)]].groupby("patient")
    shuffled = (
        (rows["label"] == POSITIVE, rows[score_column(model)])
        for _, rows in patients
        if rows["label"].nunique() == 2
    )
    return shuffle_test(shuffled, permutations, seed)
