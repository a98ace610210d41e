"""What every section of the report reads, and the words that they share."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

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
    def calibrated(self) -> bool:
        return self.settings.tests == "calibrated"

    def tissue(self, label: int) -> str:
        """A tissue's name, short enough for a figure."""
        names = {POSITIVE: self.cohort.positive, NEGATIVE: self.cohort.negative, OTHER: "other tissue"}
        return shorten(names[label], 16)


def describe(model: str) -> str:
    return _DESCRIPTIONS.get(model, model)


def interval(low: float, high: float) -> str:
    return "not estimable" if pd.isna(low) else f"{low:.2f} to {high:.2f}"


def headed(table: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """The named columns that hold anything, under their readable headings."""
    present = [name for name in headings if name in table and table[name].notna().any()]
    return table[present].rename(columns=headings)
