"""What drives the scores: ensemble weights, each model's strongest features, and CDR logos."""

import logomaker
import pandas as pd
from matplotlib.figure import Figure

from oncosift.formatting import counted, listed
from oncosift.repertoire.design import NEGATIVE, POSITIVE
from oncosift.repertoire.report.charts import signed_bars, tissue_colours
from oncosift.repertoire.report.source import MEASURES, SHARES, ReportSource
from oncosift.report.page import Page
from oncosift.report.style import BLACK, BLUE, GREEN, GREY, PURPLE, SKY, VERMILION, new_figure, panels

_GROUPS = [(NEGATIVE, NEGATIVE), (POSITIVE, POSITIVE), (NEGATIVE, POSITIVE), (POSITIVE, NEGATIVE)]
_CHEMISTRY = {"GSTYC": GREEN, "QN": PURPLE, "KRH": BLUE, "DE": VERMILION, "AVLIPWFM": BLACK}
_MOST_FEATURES = 10
_VISIBLE_BITS = 0.004


def add_drivers(page: Page, source: ReportSource) -> None:
    findings, cohort = source.findings, source.cohort
    page.section("What drives the scores")
    if len(findings.coefficients):
        page.figure(
            "ensemble_coefficients",
            _coefficients(findings.coefficients),
            "The weight of each model in the ensembles",
            "A bar is the weight in the saved model, and its line the range over held-out patients' "
            "models. A weight multiplies a model's output, so a model whose scores vary little can have "
            "a large weight and yet little effect.",
        )
    if len(findings.drivers):
        page.figure(
            "drivers",
            _drivers(findings.drivers),
            "The features that matter most to each model",
            f"Log-odds to the right favour {cohort.positive}, and to the left {cohort.negative}; a share of "
            "gain has no direction. These describe the models, even useless ones, and are not tests.",
        )
    if findings.sequence_model and "junction_aa" in cohort.columns:
        _add_logos(page, source)


def _coefficients(coefficients: pd.DataFrame) -> Figure:
    ensembles = coefficients.groupby("ensemble", sort=False)
    most = ensembles.size().max()
    figure, grid = panels(len(ensembles), 2, 0.9 + 0.2 * most)
    for axes, (ensemble, rows) in zip(grid, ensembles, strict=True):
        signed_bars(axes, rows["model"], rows["coefficient"], SKY, most)
        axes.hlines(range(len(rows)), rows["fold_low"], rows["fold_high"], color=BLACK, linewidth=1)
        axes.set(title=ensemble, xlabel="Weight", ylabel="Model")
    return figure


def _drivers(drivers: pd.DataFrame) -> Figure:
    models = drivers.groupby("model", sort=False).head(_MOST_FEATURES).groupby("model", sort=False)
    most = models.size().max()
    figure, grid = panels(len(models), 2, 0.9 + 0.15 * most)
    for axes, (model, rows) in zip(grid, models, strict=True):
        measure = rows["measure"].iloc[0]
        colours = tissue_colours(rows["value"]) if measure == "log-odds" else GREEN
        signed_bars(axes, rows["feature"].replace(MEASURES | SHARES), rows["value"], colours, most)
        axes.set(title=model, xlabel=measure.capitalize(), ylabel="Feature")
    return figure


def _add_logos(page: Page, source: ReportSource) -> None:
    logos, model = source.findings.logos, source.findings.sequence_model
    confident = f"with a probability above {source.settings.logo_confidence:g}"
    visible = logos[logos["bits"] >= _VISIBLE_BITS]
    if visible.empty:
        page.text(
            f"There are no sequence logos: {model} called too few receptors {confident} to show a motif."
        )
        return
    present = set(zip(visible["label"], visible["call"], strict=True))
    page.figure(
        "logos",
        _logos(source, [group for group in _GROUPS if group in present]),
        f"The amino acids of receptors that {model} called {confident}",
        "A tall letter is an amino acid that most receptors of the group have there; a few receptors give no "
        "tall letters. Each region is shown at its median length, and CDR3 without its conserved ends and on "
        "its own scale. Green is polar, pink neutral, blue basic, orange acidic and black hydrophobic.",
    )
    if empty := [" ".join(_group_name(source, group)) for group in _GROUPS if group not in present]:
        page.text(f"These groups are empty, or too small to show a motif, and have no logo: {listed(empty)}.")


def _group_name(source: ReportSource, group: tuple[int, int]) -> tuple[str, str]:
    label, call = group
    return source.tissue(label), f"called {source.tissue(call)}"


def _logos(source: ReportSource, groups: list[tuple[int, int]]) -> Figure:
    logos = source.findings.logos
    regions = sorted(set(logos["region"]))
    height = 0.2 + 1.45 * len(groups)
    figure, grid = new_figure(len(groups), len(regions), height, 1 + 2.06 * len(regions), squeeze=False)
    for row, (label, call) in zip(grid, groups, strict=True):
        for axes, region in zip(row, regions, strict=True):
            letters = logos[logos["region"] == region]
            top = max(letters.groupby(["label", "call", "position"])["bits"].sum().max(), 0.5) * 1.05
            letters = letters[(letters["label"] == label) & (letters["call"] == call)]
            heights = letters[letters["bits"] >= _VISIBLE_BITS].pivot(
                index="position", columns="residue", values="bits"
            )
            positions = sorted(set(letters["position"]))
            if len(heights):
                heights = heights.fillna(0).rename(columns=str).rename_axis(columns=None)
                logomaker.Logo(heights, ax=axes, color_scheme=_CHEMISTRY, font_name="DejaVu Sans")
            else:
                axes.text(0.5, 0.5, "No motif to show", ha="center", transform=axes.transAxes, color=GREY)
            if positions:
                axes.set_xlim(positions[0] - 0.5, positions[-1] + 0.5)
            axes.set_xticks(positions[:: 1 + len(positions) // 12])
            count = letters["sequences"].max() if len(letters) else 0
            axes.set(
                ylim=(0, top),
                xlabel="Position",
                ylabel="Bits",
                title=f"{region}, {counted(count, 'receptor')}",
            )
        row[0].set_ylabel("\n".join([*_group_name(source, (label, call)), "Bits"]))
    return figure
