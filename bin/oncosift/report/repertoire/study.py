"""What every section of the report reads, and the words that they share."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from oncosift.repertoire.columns import MUTATIONS
from oncosift.repertoire.coverage import Span
from oncosift.repertoire.evaluation.confounders import is_confounded
from oncosift.repertoire.evaluation.findings import Findings
from oncosift.repertoire.results import NEGATIVE, OTHER, POSITIVE, Cohort
from oncosift.report.style import BLUE, GREY, VERMILION, shorten
from oncosift.settings.parameters import RepertoireSettings

COLOURS = {POSITIVE: VERMILION, NEGATIVE: BLUE, OTHER: GREY}
MEASURES = {
    "mut_total": "Mutations",
    "mut_fr": "Framework mutations",
    "mut_cdr": "CDR mutations",
    "cdr3_length": "CDR3 length",
    "clonal_entropy": "Clonal entropy",
}
SHARES = {"isotype": "Isotype", "v_gene": "V gene", "j_gene": "J gene"}
_DESCRIPTIONS = {
    "vj": "V and J genes",
    "length": "CDR lengths",
    "shm": "Mutation counts",
    "cnn": "Neural network on the CDRs",
    "kmer": "Genes and short CDR motifs",
    "boost": "Trees on genes, isotype, mutations and chemistry",
    "ensemble": "All receptor models combined",
    "ensemble_paper": "The published models combined",
    "ensemble_no_cnn": "The published models without the network",
    "entropy": "Clonal diversity",
    "ensemble_entropy": "The ensemble with clonal diversity",
    "cnn_ends": "Neural network on CDRs cut at their ends",
    "svm": "Support vector machine on the CDRs",
    "forest": "Random forest on the CDRs",
    "snippet": "The sample's highest-scoring CDR3 6-mer",
}


@dataclass(frozen=True)
class Study:
    cohort: Cohort
    findings: Findings
    settings: RepertoireSettings

    @property
    def primary(self) -> pd.Series:
        """The verdict's row of the models table."""
        return self.findings.models.set_index("model", drop=False).loc[self.cohort.primary]

    @property
    def scored(self) -> pd.DataFrame:
        return self.cohort.samples[self.cohort.samples["excluded"].isna()]

    @property
    def confounded(self) -> bool:
        """Whether nothing was tested, because the tissues differ in a depth that cannot be equalised."""
        return is_confounded(self.findings.confounders)

    @property
    def calibrated(self) -> bool:
        return self.settings.tests == "calibrated"

    def tissue(self, label: int) -> str:
        """A tissue's name, short enough for a figure."""
        names = {POSITIVE: self.cohort.positive, NEGATIVE: self.cohort.negative, OTHER: "other tissue"}
        return shorten(names[label], 16)


def span_sentence(study: Study) -> str:
    """What was done about the coverage of the V gene, or nothing."""
    span, columns = Span(**study.cohort.span), set(study.cohort.columns)
    done = []
    if span.recount:
        done.append(f"mutations were counted over the {span.bases} bases before CDR3 that all samples cover")
    elif columns & set(MUTATIONS):
        done.append("mutations were counted over all of the V gene that each sequence covers")
    elif span.genes:
        done.append("no model read mutation counts")
    if span.genes:
        done.append("V genes that the shortest sequences cannot tell apart were merged")
    text = ", and ".join(done)
    return f"{text[0].upper()}{text[1:]}." if text else ""


def describe(model: str) -> str:
    return _DESCRIPTIONS.get(model, model)


def interval(low: float, high: float) -> str:
    return "not estimable" if pd.isna(low) else f"{low:.2f} to {high:.2f}"


def headed(table: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """The named columns that hold anything, under their readable headings."""
    present = [name for name in headings if name in table and table[name].notna().any()]
    return table[present].rename(columns=headings)
