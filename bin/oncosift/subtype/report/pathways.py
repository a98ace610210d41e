"""The report's part on pathways."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from oncosift.report.page import Page
from oncosift.report.style import new_figure, shorten
from oncosift.subtype.evaluation.findings import Findings
from oncosift.subtype.report.charts import add_key, subtype_colours

_PATHWAYS_EACH = 8


def add_pathways(page: Page, findings: Findings, fdr: float) -> None:
    enriched = findings.enrichment[findings.enrichment["fdr"] < fdr]
    if enriched.empty:
        why = (
            findings.context["why_no_enrichment"]
            or f"none is enriched at a false discovery rate under {fdr:g}"
        )
        page.text(f"No pathways are shown, because {why}.")
        return
    page.figure(
        "pathways",
        _bars(enriched.groupby("subtype").head(_PATHWAYS_EACH), findings.summary["k"]),
        "Pathways among the features that are higher in each subtype",
        "A longer bar is stronger evidence of enrichment. Beside it are the pathway's genes that are "
        "higher, out of those that were measured. All pathways are in enrichment.tsv.",
    )


def _bars(enriched: pd.DataFrame, k: int) -> Figure:
    figure, axes = new_figure(height=1.0 + 0.19 * len(enriched))
    colours, places = subtype_colours(k), range(len(enriched))
    heights = -np.log10(enriched["fdr"].clip(lower=1e-300))
    bars = axes.barh(places, heights, color=enriched["subtype"].map(colours))
    axes.bar_label(
        bars, [f"{row.overlap}/{row.set_size}" for row in enriched.itertuples()], padding=2, size=6
    )
    axes.set_yticks(places, [shorten(name, 58) for name in enriched["gene_set"]], size=7)
    axes.set(xlabel="\N{MINUS SIGN}log10 false discovery rate", ylim=(len(enriched) - 0.4, -0.6))
    axes.set_xlim(0, 1.15 * heights.max())
    add_key(figure, {name: colours[name] for name in enriched["subtype"]})
    return figure
