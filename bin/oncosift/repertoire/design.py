"""The study's design: every rule that depends on each patient having a sample of both tissues.

A table of samples has ``patient`` and ``label``: 1 for the positive tissue, 0 for the negative and -1 for any
other. The tests are imported where they are used, because most tasks need none.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from oncosift.errors import InputError
from oncosift.hashing import derive_seed
from oncosift.stats.auc import CHANCE, weighted_auc

POSITIVE, NEGATIVE, OTHER = 1, 0, -1
FEWEST_PATIENTS = 3  # One to hold out, and one for each half of the tuning.
_MOST_PAIRS = 0.75  # What differs within this share of the pairs follows the tissue.


@dataclass(frozen=True)
class Design:
    """Two tissues, compared within patients. Each fold holds out one patient."""

    positive: str
    negative: str
    name: ClassVar[str] = "paired"

    def label(self, tissue: str) -> int:
        return {self.positive: POSITIVE, self.negative: NEGATIVE}.get(tissue, OTHER)

    def lacking(self, labels: Collection[int]) -> list[str]:
        """The tissues that a patient with these samples still needs in order to be trained on."""
        return [tissue for tissue in (self.positive, self.negative) if self.label(tissue) not in labels]

    def eligible(self, samples: pd.DataFrame) -> list[str]:
        """The patients whom these samples allow to be trained on."""
        labels = samples.groupby("patient")["label"]
        return [patient for patient, own in labels if not self.lacking(set(own))]

    def require_enough(self, eligible: Collection[str], source: str, remedy: str) -> None:
        if len(eligible) < FEWEST_PATIENTS:
            raise InputError(
                f"Too few patients: {source} has {len(eligible)} with both {self.positive} and "
                f"{self.negative}, and holding one out needs at least {FEWEST_PATIENTS}. {remedy}"
            )

    def target_depth(self, depths: Iterable[int]) -> int:
        """The depth to which a patient's samples are cut, given those of their compared samples."""
        return min(depths)

    def balancing_weights(self, clones: np.ndarray) -> np.ndarray:
        """A factor for each label, from a patient's training clones of each.

        Each tissue then weighs the harmonic mean of the two counts, as a paired contrast would.
        """
        return 2 * clones[::-1] / clones.sum() if clones.all() else np.ones(2)

    def tuning_groups(self, tissues: Mapping[str, Collection[str]], most: int, seed: int) -> list[list[str]]:
        """Split patients, given with their tissues, into groups whose folds share a tuning task.

        With ``most`` 0 each has one eligible patient. Small cohorts get fewer groups, but three at least, so
        that tuning sees most patients. The last is the smallest.
        """
        paired = {name for name, own in tissues.items() if not self.lacking(set(map(self.label, own)))}
        self.require_enough(paired, "the sample sheet", "Add patients.")
        hands = min(len(paired), max(FEWEST_PATIENTS, min(most, len(paired) // 3))) if most else len(paired)
        dealt = (_deal(patients, hands, seed, "groups") for patients in (paired, tissues.keys() - paired))
        return [sorted(first + second) for first, second in zip(*dealt, strict=True)]

    def tuning_halves(self, patients: Collection[str], seed: int) -> list[list[str]]:
        return _deal(patients, 2, seed)

    def merit(self, examples: pd.DataFrame, scores: np.ndarray) -> float:
        """What tuning maximises: the sum of patients' AUCs above chance, each by the weight behind it."""
        labels, weights = examples["label"].to_numpy(), examples["weight"].to_numpy()
        return sum(
            np.nan_to_num(weighted_auc(labels[own], scores[own], weights[own]) - CHANCE)
            * np.sqrt(weights[own].sum())
            for own in examples.groupby("patient").indices.values()
        )

    def follows_label(self, values: Iterable[tuple[str, str]]) -> bool:
        """Whether a trait such as the file format, given as each sample's (patient, value), tells tissues."""
        seen: dict[str, set[str]] = {}
        for patient, value in values:
            seen.setdefault(patient, set()).add(value)
        return sum(len(own) > 1 for own in seen.values()) >= _MOST_PAIRS * max(len(seen), 1)

    def compared(self, samples: pd.DataFrame, column: str) -> pd.DataFrame:
        """A value of each sample as patients by (positive, negative), for the patients who have both."""
        sides = [
            samples[samples["label"] == label].set_index("patient")[column] for label in (POSITIVE, NEGATIVE)
        ]
        return pd.concat(sides, axis=1, keys=["positive", "negative"]).dropna().sort_index()

    def labelled(self, samples: pd.DataFrame, column: str) -> tuple[np.ndarray, np.ndarray]:
        """The labels and values of the samples that enter a sample AUC."""
        from oncosift.repertoire.inference import labelled

        return labelled(self.compared(samples, column).to_numpy())

    def test_sequences(
        self, aucs: np.ndarray, permutations: int, seed: int, calibrated: bool
    ) -> dict[str, float]:
        """The mean of patients' AUCs on sequences, its interval, and its test against chance."""
        from oncosift.repertoire.inference import judge_sequences

        return judge_sequences(aucs, permutations, seed, calibrated)

    def test_samples(
        self, samples: pd.DataFrame, column: str, permutations: int, seed: int, calibrated: bool
    ) -> dict[str, float]:
        """The AUC of the samples' scores, its interval, and its test against chance."""
        from oncosift.repertoire.inference import judge_tissues

        pairs = self.compared(samples, column).to_numpy(float)
        return {"tissue_patients": len(pairs), **judge_tissues(pairs, permutations, seed, calibrated)}

    def confounding_by_depth(self, samples: pd.DataFrame, column: str) -> dict[str, Any]:
        """How well a measure of depth alone tells the tissues apart."""
        from oncosift.stats.paired import wilcoxon_test

        depths = self.compared(samples, column).to_numpy(float)
        auc, log_ratios = weighted_auc(*self.labelled(samples, column)), np.log(depths[:, 0] / depths[:, 1])
        return {
            "patients": len(depths),
            "tissue_auc": max(auc, 1 - auc),
            "p_value": wilcoxon_test(log_ratios),
            "median_ratio": np.exp(np.median(log_ratios)),
        }

    def confounding_by_batch(self, samples: pd.DataFrame, permutations: int, seed: int) -> dict[str, Any]:
        """Score a sample by the share of positives among other patients' samples of its batch."""
        from oncosift.repertoire.inference import judge_tissues

        codes = pd.factorize(self.compared(samples, "batch").to_numpy().ravel())[0].reshape(-1, 2)
        same = codes[:, :, None, None] == codes
        positives, negatives = np.einsum("psqt,pq->tps", same, 1 - np.eye(len(codes)))
        result = judge_tissues((positives + 1) / (positives + negatives + 2), permutations, seed, True)
        return {"patients": len(codes), "tissue_auc": result["tissue_auc"], "p_value": result["tissue_p"]}


def _deal(patients: Collection[str], hands: int, *seed: object) -> list[list[str]]:
    """Shuffle the patients by their ids and the seed alone, and deal them out in turn."""
    shuffled = sorted(patients, key=lambda patient: (derive_seed(*seed, patient), patient))
    return [sorted(shuffled[hand::hands]) for hand in range(hands)]
