"""What EVALUATE hands to the report."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from oncosift.repertoire.evaluation.confounders import is_confounded
from oncosift.repertoire.records import RepertoireCohort
from oncosift.results import Results

SUMMARIES = ("mean", "median", "mode", "clone_mean")
QUANTILES = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95}


@dataclass(frozen=True)
class Findings(Results):
    """The users' tables, which docs/outputs-repertoire.md describes, and then the data of the figures."""

    TABLES = (
        *("samples", "fold_auc", "tissue_scores", "models", "comparisons", "confounders", "features"),
        *("top_clones", "auc_by_length", "coefficients", "drivers", "overlap", "covariates", "expansion"),
    )

    samples: pd.DataFrame
    fold_auc: pd.DataFrame
    tissue_scores: pd.DataFrame
    models: pd.DataFrame
    comparisons: pd.DataFrame
    confounders: pd.DataFrame
    features: pd.DataFrame
    top_clones: pd.DataFrame
    auc_by_length: pd.DataFrame
    coefficients: pd.DataFrame
    drivers: pd.DataFrame
    covariates: pd.DataFrame
    expansion: pd.DataFrame

    cohort: RepertoireCohort
    sample_features: pd.DataFrame
    """patient, label, group, feature, value: what ``features`` compares."""
    distributions: pd.DataFrame
    """patient, sample, label and ``QUANTILES`` of the scoring model's scores, each clone counting once."""
    curves: pd.DataFrame
    """model, summary, false_rate, true_rate: the ROC curves of whole samples."""
    length_aucs: pd.DataFrame
    """patient, length, auc: what ``auc_by_length`` summarises."""
    logos: pd.DataFrame
    """label, call, region, sequences, position, residue, bits: letter heights in each confidence group."""
    sharing: pd.DataFrame
    """label, mean, sd: the share of a sample's CDR3 amino-acid sequences that another patient has too."""
    skillings_mack: dict[str, Any]
    """statistic, degrees and p_value of the test that the AUC depends on CDR3 length."""
    tuned_models: list[str]
    """The models that have hyperparameters."""
    sequence_model: str | None
    """The model of the logos and of the AUC by length: the CNN if it ran, or else the scoring model."""
    folds: int
    on_sequences: bool
    """Whether the verdict rests on patients' AUCs on sequences, as the paper's does, and not on samples."""
    smallest_p: float
    """The lowest p-value that permutations of these people's labels can give."""

    @property
    def overlap(self) -> pd.DataFrame:
        return self.cohort.overlap

    @property
    def primary(self) -> pd.Series:
        """The verdict's row of ``models``."""
        return self.models.set_index("model", drop=False).loc[self.cohort.primary]

    @property
    def p_value(self) -> float:
        """The verdict's."""
        return float(self.primary["swap_p" if self.on_sequences else "tissue_p"])

    @property
    def confounded(self) -> bool:
        """Whether nothing was tested, because the groups differ in a depth that cannot be equalised."""
        return is_confounded(self.confounders)
