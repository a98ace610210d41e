"""The public cohorts beside the checkout, for tests and benchmarks."""

from pathlib import Path

from oncosift.inputs.cohort import read_cohort
from oncosift.settings.inputs import CohortFiles

FOLDER = Path(__file__).parents[3] / "shared" / "data" / "omics" / "cohorts"
COHORTS = {
    "ACRG": "gastric_acrg_gse62254",
    "GSE26901": "gastric_gse26901",
    "liver": "hcc_jiang2019_ms",
    "endometrial": "endometrial_cptac_ms",
}


def files_of(name, prefix=""):
    folder = FOLDER / COHORTS[name]
    return {f"{prefix}expression": folder / "expression.tsv.gz", f"{prefix}clinical": folder / "clinical.csv"}


def load(name):
    """The values, the outcomes, and whether a gap means a low value."""
    cohort = read_cohort(CohortFiles(), files_of(name))
    return cohort.expression.values, cohort.clinical.outcome, cohort.expression.kind == "intensities"
