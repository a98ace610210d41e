"""Whole samples: each patient's scores, and ROC curves."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oncosift.repertoire.design import NEGATIVE, OTHER, POSITIVE, VALIDATION, by_person
from oncosift.repertoire.evaluation.findings import QUANTILES, SUMMARIES
from oncosift.repertoire.report.charts import MOST_NAMED, patient_rows, strips, tissue_legend
from oncosift.repertoire.report.comparisons import add_comparisons
from oncosift.repertoire.report.source import COLOURS, ReportSource, describe
from oncosift.repertoire.verdict import interval
from oncosift.report.page import Page
from oncosift.report.style import BLACK, GREY, PALETTE, panels
from oncosift.report.tables import readable

_SUMMARY_NAMES = {"mean": "mean", "median": "median", "mode": "mode", "clone_mean": "mean over clones"}
_LINES = [(colour, style) for style in ("-", "--", ":") for colour in PALETTE[:6]]


def add_tissues(page: Page, source: ReportSource) -> None:
    findings, cohort = source.findings, source.cohort
    scores = findings.tissue_scores[findings.tissue_scores["model"] == cohort.primary]
    page.section("Whole samples")
    page.text(
        f"A score says how much a sample resembles {cohort.positive} rather than {cohort.negative}, from 0 "
        "to 1. Every score comes from models that never saw that patient. The AUC is the chance that a "
        f"{cohort.positive} sample scores higher than a {cohort.negative} sample of any patient."
    )
    if cohort.design_name != "unpaired" and scores["patient"].nunique() <= MOST_NAMED:
        figure, reading = (
            _patient_scores(source, scores),
            (
                f"The model ranks a patient's samples correctly where the {cohort.positive} dot lies to "
                "the right. Patients are sorted by that gap. A cross marks a sample with a dominant clone."
            ),
        )
    else:
        figure, reading = (
            _group_scores(source, scores),
            (
                "Each dot is a sample, and a black line a median. The dashed line is the median threshold, "
                f"above which a sample is called {cohort.positive}."
            ),
        )
    page.figure("patient_scores", figure, f"Each patient's samples, scored by {cohort.primary}", reading)
    _add_curves(page, source)
    page.table(_performance(source), "How well each model tells whole samples apart.")
    page.table(_validation(source), "The validation patients, scored by models fitted to everyone else.")
    covariates = findings.covariates.assign(sample_auc=findings.covariates["sample_auc"].map("{:.2f}".format))
    headings = {"predictors": "Predictors", "sample_auc": "AUC", "p_value": "p against chance"}
    page.table(
        readable(covariates, headings | {"gain": "Gain in AUC", "gain_p": "p for the gain"}),
        "What the covariates predict in held-out patients, without and with the score.",
    )
    if {"entropy", "ensemble_entropy"} & set(cohort.models):
        scored = cohort.samples[cohort.samples["excluded"].isna()]
        if not scored["count_unit"].isin(["cells", "molecules"]).all():
            page.note(
                "These counts are not cells or molecules, so clonal diversity also reflects how much "
                "material went into each library. That may differ between tissues for technical reasons."
            )
    add_comparisons(page, source, "tissue")
    page.table(
        readable(
            scores,
            source.who
            | {"threshold": "Threshold"}
            | {name: text.capitalize() for name, text in _SUMMARY_NAMES.items()},
        ),
        f"Every sample's score by {cohort.primary}",
        folded=True,
    )
    if 0 < findings.distributions["patient"].nunique() <= MOST_NAMED:
        page.figure(
            "score_distributions",
            _distributions(source),
            f"The spread of receptor scores within each sample, by {cohort.scoring_model}",
            "The dot is the median, the bar holds the middle half of the clones and the line holds 90% of "
            "them. Where the two groups' bars overlap widely, a single receptor says little about its "
            "group.",
        )


def _patient_scores(source: ReportSource, scores: pd.DataFrame) -> Figure:
    means = by_person(scores, "mean").reindex(scores["patient"].unique())
    gaps = (means[POSITIVE] - means[NEGATIVE]).sort_values(ascending=False, kind="stable")
    figure, places = patient_rows(
        list(gaps.index), f"Sample score (higher is more like {source.tissue(POSITIVE)})", 0.16
    )
    samples = scores.merge(source.cohort.samples[["patient", "sample", "dominated"]])
    for patient, rows in samples.groupby("patient"):
        axes, row = places[patient]
        pair = rows.loc[rows["label"] != OTHER, "mean"]
        axes.plot(pair, [row] * len(pair), color=GREY, linewidth=1)
        for score, label, dominated in rows[["mean", "label", "dominated"]].to_numpy():
            axes.plot(
                score, row, "X" if dominated else "o", color=COLOURS[label], markersize=7 if dominated else 5
            )
    tissue_legend(figure, source, scores["label"])
    return figure


def _group_scores(source: ReportSource, scores: pd.DataFrame) -> Figure:
    sets = scores.groupby("set")
    figure, grid = panels(len(sets), 2, 3)
    for axes, (name, rows) in zip(grid, sets, strict=True):
        axes.sharey(grid[0])
        strips(axes, source, rows["label"], rows["mean"])
        axes.axhline(rows["threshold"].median(), color=GREY, linestyle="--", linewidth=0.8)
        axes.set(ylabel="Sample score", title="Validation" if name == VALIDATION else "Held out in turn")
    return figure


def _validation(source: ReportSource) -> pd.DataFrame:
    models = source.findings.models.dropna(subset="validation_auc")
    table = models.assign(
        validation_auc=models["validation_auc"].map("{:.2f}".format),
        interval=list(map(interval, models["validation_ci_low"], models["validation_ci_high"])),
    )
    headings = {"model": "Model", "validation_auc": "AUC", "interval": "95% interval"}
    return readable(table, headings | {"validation_p": "p against chance"})


def _distributions(source: ReportSource) -> Figure:
    table = source.findings.distributions
    patients = table.groupby("patient", sort=False)
    label = f"Receptor score (higher is more like {source.tissue(POSITIVE)})"
    pitch = (0.1 if len(patients) <= 20 else 0.07) * min(max(patients.size().max(), 2), 4) + 0.04
    figure, places = patient_rows(list(patients.groups), label, pitch)
    for patient, rows in patients:
        axes, row = places[patient]
        rows = rows.sort_values("label", ascending=False, kind="stable")
        heights = row + (np.arange(len(rows)) - (len(rows) - 1) / 2) * 0.7 / len(rows)
        for height, tissue, values in zip(
            heights, rows["label"], rows[list(QUANTILES)].to_numpy(), strict=True
        ):
            axes.plot(values[[0, 4]], [height] * 2, color=COLOURS[tissue], linewidth=0.7)
            axes.plot(
                values[[1, 3]], [height] * 2, color=COLOURS[tissue], linewidth=3.5, solid_capstyle="butt"
            )
            axes.plot(values[2], height, "o", color=BLACK, markersize=2)
    tissue_legend(figure, source, table["label"])
    return figure


def _add_curves(page: Page, source: ReportSource) -> None:
    curves, primary = source.findings.curves, source.cohort.primary
    summaries = [summary for summary in SUMMARIES if (curves["summary"] == summary).any()]
    sequence_level = [model for model, level in source.cohort.models.items() if level == "sequence"]
    tissue_level = [model for model, level in source.cohort.models.items() if level == "tissue"]
    reading = (
        f"A curve shows how many {source.cohort.positive} samples are found as more {source.cohort.negative} "
        "samples are wrongly flagged. The nearer the top left corner, the better; the diagonal is chance. "
        "The legend gives each AUC."
    )
    if sequence_level:
        figure, grid = panels(len(summaries), 2, 2.7 + 0.07 * len(sequence_level))
        for axes, summary in zip(grid, summaries, strict=True):
            _draw_curves(axes, source, sequence_level, summary)
            axes.set_title(f"Sample score: {_SUMMARY_NAMES[summary]}")
        page.figure(
            "tissue_roc", figure, "ROC curves, under four ways of summing up a sample's receptors", reading
        )
    if tissue_level:
        figure, (axes,) = panels(1, 2, 3.6)
        _draw_curves(axes, source, list(dict.fromkeys([primary, *tissue_level])), "mean")
        page.figure(
            "tissue_roc_sample_models", figure, "ROC curves of models that judge a sample as a whole", reading
        )


def _draw_curves(axes: Axes, source: ReportSource, models: list[str], summary: str) -> None:
    curves = source.findings.curves[source.findings.curves["summary"] == summary]
    aucs = source.findings.models.set_index("model")[
        "tissue_auc" if summary == "mean" else f"tissue_auc_{summary}"
    ]
    others = [model for model in source.cohort.models if model != source.cohort.primary]
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    for model in models:
        chief = model == source.cohort.primary
        colour, style = (BLACK, "-") if chief else _LINES[others.index(model) % len(_LINES)]
        points = curves.loc[curves["model"] == model, ["false_rate", "true_rate"]].to_numpy()
        axes.plot(
            *points.T,
            color=colour,
            linestyle=style,
            linewidth=2 if chief else 1,
            zorder=3 if chief else 2,
            label=f"{model} {aucs[model]:.2f}",
        )
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, fontsize=7, labelspacing=0.2)


def _performance(source: ReportSource) -> pd.DataFrame:
    models = source.findings.models.dropna(subset="tissue_auc")
    table = models.assign(
        reads=models["model"].map(describe),
        tissue_auc=models["tissue_auc"].map("{:.2f}".format),
        interval=list(map(interval, models["tissue_ci_low"], models["tissue_ci_high"])),
        correct=models["paired_accuracy"].map("{:.0%}".format, na_action="ignore"),
    )
    headings = {"model": "Model", "reads": "What it uses", "tissue_auc": "AUC", "interval": "95% interval"}
    return readable(
        table, headings | {"correct": "Patients ranked correctly", "tissue_p": "p against chance"}
    )
