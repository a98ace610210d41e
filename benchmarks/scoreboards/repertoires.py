"""The default sample score on five questions, beside kernel ridge regression on square roots of frequencies.

Only ``combined`` is fitted for each seed, because the other default models do not enter it. The last columns
show what it would gain from them: its mean with the clone means of ``kmer`` and ``boost``, in log-odds.
"""

import numpy as np
import pandas as pd
from scipy.special import logit
from timing import DATA

from oncosift.repertoire.analysis import read_samples, run_analysis
from oncosift.repertoire.columns import filled_columns
from oncosift.repertoire.families import clonal_families
from oncosift.repertoire.frequencies import GENE_SPECTRA, JUNCTION_SPECTRA, MATURATION_SPECTRA
from oncosift.repertoire.plan import make_plan
from oncosift.settings.parameters import RepertoireSettings, parse_settings
from oncosift.stats.auc import weighted_auc

BOARD = DATA / "scoreboard" / "repertoire"
QUESTIONS = {
    "pancreas": (DATA / "bcr" / "pdac", {}),
    "colorectal": (BOARD / "colorectal", {}),
    "secreting": (BOARD / "sorted_cells", {"positive": "secreting"}),
    "lupus": (BOARD / "sorted_cells", {"subset": "tissue=memory", "label": "disease", "negative": "healthy"}),
    "ovarian": (BOARD / "ovarian", {}),
}
BASELINE_PENALTY = 0.3


def clones_of(settings, paths):
    """Each sample's patient, label and table with one row a clone."""
    plan = make_plan(settings, paths)
    for patient, rows in plan.patients.items():
        for sample in read_samples(rows, settings, paths):
            table = sample.table.sort_values("duplicate_count", ascending=False)
            mismatches = 3 if table["v_gene"].str.startswith("IG").any() else 0
            clones = clonal_families(table, mismatches, filled_columns(table))
            yield (
                patient,
                sample.group == plan.design.positive,
                table[~pd.Series(clones).duplicated().to_numpy()],
            )


def baseline_auc(samples, seed=None):
    """With a seed, every sample is first cut to the tenth percentile's number of clones."""
    patients, labels, tables = (
        np.array(part) if at < 2 else part for at, part in enumerate(zip(*samples, strict=True))
    )
    if seed is not None:
        most = int(np.quantile([len(table) for table in tables], 0.1))
        tables = [table.sample(min(most, len(table)), random_state=seed) for table in tables]
    kernels = []
    for spectrum in GENE_SPECTRA + MATURATION_SPECTRA + JUNCTION_SPECTRA:
        if all(spectrum.column in filled_columns(table) for table in tables):
            cells = [{spectrum.key: spectrum.describe(table, np.ones(len(table)))} for table in tables]
            roots = np.sqrt(spectrum.matrix(pd.DataFrame(cells)).to_numpy())
            roots -= roots.mean(axis=0)
            kernels.append(roots @ roots.T / np.square(roots).sum(axis=1).mean())
    kernel, scores = np.mean(kernels, axis=0), np.zeros(len(labels))
    for patient in set(patients):
        seen = patients != patient
        system = kernel[np.ix_(seen, seen)] + BASELINE_PENALTY * np.eye(seen.sum())
        scores[~seen] = kernel[np.ix_(~seen, seen)] @ np.linalg.solve(
            system, labels[seen] - labels[seen].mean()
        )
    return weighted_auc(labels, scores)


def with_sequence_models(options, paths):
    settings = parse_settings(options | {"models": "combined,kmer,boost"}, RepertoireSettings)
    scores = run_analysis(settings, paths).tissue_scores.query("label >= 0")
    scores = scores.assign(score=logit(scores["clone_mean"].fillna(scores["mean"])))
    wide = scores.pivot(index=["patient", "sample", "label"], columns="model", values="score")
    labels = wide.index.get_level_values("label")
    return {
        "`kmer`": weighted_auc(labels, wide["kmer"]),
        "`boost`": weighted_auc(labels, wide["boost"]),
        "mean of the three": weighted_auc(labels, (wide / wide.std()).mean(axis=1)),
    }


def main(seeds):
    rows = {}
    for question, (folder, options) in QUESTIONS.items():
        paths = {"samplesheet": folder / "samplesheet.csv"}
        each = [
            parse_settings(options | {"models": "combined", "seed": seed}, RepertoireSettings)
            for seed in seeds
        ]
        summaries = [run_analysis(settings, paths).summary for settings in each]
        samples = list(clones_of(each[0], paths))
        rows[question] = {
            "oncosift": np.mean([summary["sample_auc"] for summary in summaries]),
            "p": np.median([summary["p_value"] for summary in summaries]),
            "baseline": baseline_auc(samples),
            "baseline at equal depth": np.mean([baseline_auc(samples, seed) for seed in seeds]),
            **with_sequence_models(options, paths),
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.drop(columns="p").mean()
    print("Sample AUC, each patient held out in turn\n", table.round(3).to_string(na_rep=""), sep="\n")
