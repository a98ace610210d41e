"""Each patient's leading antibody candidate."""

from oncosift.repertoire.report.source import ReportSource
from oncosift.report.page import Page
from oncosift.report.tables import readable

_MOST_UNFOLDED = 20


def add_candidates(page: Page, source: ReportSource) -> None:
    clones, cohort, model = source.findings.top_clones, source.cohort, source.cohort.scoring_model
    if clones.empty:
        return
    ranking = f"their mean {model} score" if model else "how much more of that sample they make up"
    page.section("Antibody candidates")
    page.text(
        f"The clones of each {cohort.positive} sample are ranked by {ranking}, and top_clones.tsv lists the "
        f"first {source.settings.top_clones} with their sequences. A high rank does not show that an "
        "antibody binds anything, and a rank by score means nothing if the model did not beat chance."
    )
    headings = {
        "patient": "Patient",
        "score": "Score",
        "junction_aa": "CDR3 with anchors",
        "isotype": "Isotype",
        "mut_total": "Mutations",
        "count_positive": f"Count in {cohort.positive}",
        "count_negative": f"Count in {cohort.negative}",
        "light_junction_aa": "Light-chain CDR3",
    }
    first = clones[clones["rank"] == 1]
    page.table(readable(first, headings), "Each patient's first clone", folded=len(first) > _MOST_UNFOLDED)
