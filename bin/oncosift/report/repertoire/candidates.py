"""Each patient's leading antibody candidate."""

from oncosift.report.page import Page
from oncosift.report.repertoire.study import Study, headed

_MOST_UNFOLDED = 20


def add_candidates(page: Page, study: Study) -> None:
    clones, cohort, model = study.findings.top_clones, study.cohort, study.findings.scoring_model
    if clones.empty:
        return
    ranking = f"their mean {model} score" if model else "how much more of that sample they make up"
    page.section("Antibody candidates")
    page.text(
        f"The clones of each {cohort.positive} sample are ranked by {ranking}, and top_clones.tsv lists the "
        f"first {study.settings.top_clones} with their sequences. A high rank does not show that an antibody "
        "binds anything, and a rank by score means nothing if the model did not beat chance."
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
    page.table(headed(first, headings), "Each patient's first clone", folded=len(first) > _MOST_UNFOLDED)
