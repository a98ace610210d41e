"""What EVALUATE hands to the report."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from oncosift.repertoire.results import Result

SUMMARIES = ("mean", "median", "mode", "clone_mean")
QUANTILES = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95}


@dataclass(frozen=True)
class Findings(Result):
    """The users' tables, which docs/outputs-repertoire.md describes, and then the data of the figures."""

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

    sample_features: pd.DataFrame
    """patient, label, group, feature, value: what ``features`` compares."""
    distributions: pd.DataFrame
    """patient, tissue, label and ``QUANTILES`` of the scoring model's scores, each clone counting once."""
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
    scoring_model: str | None
    """The model that ranks sequences and clones: the verdict's, or else the nearest that scores sequences."""
    sequence_model: str | None
    """The model of the logos and of the AUC by length: the CNN if it ran, or else the scoring model."""
