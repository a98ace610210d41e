"""The whole evaluation. Folds are read one at a time, and only their summaries are kept."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from oncosift.identity import derive_seed
from oncosift.repertoire.evaluation import candidates, features, motifs, performance, scores
from oncosift.repertoire.evaluation.confounders import check_confounders, is_confounded
from oncosift.repertoire.evaluation.findings import QUANTILES, SUMMARIES, Findings
from oncosift.repertoire.results import NEGATIVE, POSITIVE, Cohort, Fold, score_column
from oncosift.settings.evaluation import Evaluation
from oncosift.stats.paired import skillings_mack

READ_STAGES = ["reads_in", "merged", "aligned", "productive"]
_PATIENT_TABLES = {
    "fold_auc": ["patient", "model", "auc", "n_positive", "n_negative"],
    "tissue_scores": ["patient", "tissue", "model", *SUMMARIES, "label"],
    "distributions": ["patient", "tissue", "label", *QUANTILES],
    "features": ["patient", "label", "group", "feature", "value"],
    "coefficients": ["patient", "ensemble", "model", "coefficient"],
}


def sequence_models(cohort: Cohort) -> list[str]:
    return [model for model, level in cohort.models.items() if level == "sequence"]


def scoring_model(cohort: Cohort) -> str | None:
    """The model that ranks sequences. It follows from which models ran, never from how they did."""
    models = sequence_models(cohort)
    return next((model for model in (cohort.primary, "ensemble", *models) if model in models), None)


def evaluate(cohort: Cohort, folds: Iterable[Fold], final: Fold, settings: Evaluation, seed: int) -> Findings:
    """Judge the models on each patient's fold, given in any order. ``final`` held nobody out."""
    calibrated = settings.tests == "calibrated"
    ranker = scoring_model(cohort)
    reader = "cnn" if "cnn" in cohort.models else ranker
    tables = _gather(cohort, folds, settings.top_clones)
    fold_auc, tissue_scores, judged = tables["fold_auc"], tables["tissue_scores"], tables["judged"]
    sample_features = features.paired_features(tables["features"], cohort.samples)
    length_aucs = motifs.length_aucs(judged, reader)
    draws = settings.permutations, derive_seed(seed, "permutations")
    trained = cohort.samples[cohort.samples["label"].isin([POSITIVE, NEGATIVE])]
    sharing = trained[trained["excluded"].isna()].groupby("label")["shared_aa_fraction"]
    confounders = check_confounders(cohort.samples, *draws)
    models = performance.judge_models(cohort, fold_auc, tissue_scores, judged, settings, seed)
    differences = features.compare_features(sample_features)
    lengths = motifs.judge_lengths(length_aucs, *draws, calibrated)
    if is_confounded(confounders):
        models[["p_value", "swap_p", "tissue_p"]] = np.nan
        differences[["p_value", "fdr"]] = np.nan
        lengths["swap_p"] = np.nan
    return Findings(
        samples=_with_read_stages(cohort),
        fold_auc=fold_auc,
        tissue_scores=tissue_scores,
        models=models,
        comparisons=performance.compare_models(fold_auc, tissue_scores, calibrated),
        confounders=confounders,
        features=differences,
        top_clones=tables["top_clones"],
        auc_by_length=lengths,
        coefficients=_with_fold_range(final.coefficients, tables["coefficients"]),
        drivers=final.drivers,
        sample_features=sample_features,
        distributions=tables["distributions"],
        curves=performance.tissue_curves(tissue_scores),
        length_aucs=length_aucs,
        logos=motifs.confident_logos(judged, reader, settings.logo_confidence),
        sharing=sharing.agg(mean="mean", sd="std").dropna(subset="mean").reset_index(),
        skillings_mack=skillings_mack(length_aucs.pivot(index="patient", columns="length"))._asdict(),
        scoring_model=ranker,
        sequence_model=reader,
    )


def _gather(cohort: Cohort, folds: Iterable[Fold], most_clones: int) -> dict[str, pd.DataFrame]:
    """``_PATIENT_TABLES``, top_clones and judged, each sorted by patient."""
    parts = {str(fold.patient): _summarise(cohort, fold, most_clones) for fold in folds}
    patients = [parts[patient] for patient in sorted(parts)]
    return {name: _stack([tables.pop(name) for tables in patients]) for name in list(patients[0])}


def _stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def _summarise(cohort: Cohort, fold: Fold, most_clones: int) -> dict[str, pd.DataFrame]:
    models, ranker = sequence_models(cohort), scoring_model(cohort)
    regions = [column for column, _, _ in motifs.REGIONS.values()]
    judged = scores.judged_rows(fold, [*regions, *map(score_column, models)])
    rows: dict[str, list[scores.Row]] = defaultdict(list)
    rows["fold_auc"] += scores.patient_aucs(judged, models)
    rows["coefficients"] += fold.coefficients.to_dict("records")
    for names, sample in scores.own_samples(fold):
        rows["tissue_scores"] += [names | row for row in scores.sample_scores(sample, models)]
        whole = fold.tissue_scores[fold.tissue_scores["tissue"] == names["tissue"]]
        rows["tissue_scores"] += whole.rename(columns={"score": "mean"}).to_dict("records")
        rows["features"] += [names | row for row in features.describe_sample(sample, cohort.columns)]
        if ranker:
            rows["distributions"].append(names | scores.score_quantiles(sample, ranker))
    tables = {name: pd.DataFrame(rows[name], columns=columns) for name, columns in _PATIENT_TABLES.items()}
    tables |= {"judged": judged, "top_clones": candidates.top_clones(fold, ranker, most_clones)}
    return {name: table.assign(patient=fold.patient) for name, table in tables.items()}


def _with_read_stages(cohort: Cohort) -> pd.DataFrame:
    """The samples, and for those that came as reads, how many passed each stage."""
    annotated = [file | file["reads"] for file in cohort.files if file.get("reads")]
    if not annotated:
        return cohort.samples
    stages = pd.DataFrame(annotated, columns=["patient", "tissue", *READ_STAGES])
    totals = (
        stages.astype(dict.fromkeys(READ_STAGES, "Int64")).groupby(["patient", "tissue"]).sum(min_count=1)
    )
    return cohort.samples.join(totals, on=["patient", "tissue"])


def _with_fold_range(final: pd.DataFrame, folds: pd.DataFrame) -> pd.DataFrame:
    ranges = folds.groupby(["ensemble", "model"])["coefficient"].agg(fold_low="min", fold_high="max")
    return final.join(ranges, on=["ensemble", "model"])
