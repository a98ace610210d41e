"""Parameters of the repertoire statistics."""

from typing import Literal

from oncosift.settings.base import Group, param


class Evaluation(Group):
    tests: Literal["calibrated", "published"] = param(
        "calibrated",
        "`published` tests take sequences and folds as independent, and overstate significance.",
        paper="published",
    )
    permutations: int = param(100_000, "Permutations in the test against chance.", ge=100, le=1_000_000)
    top_clones: int = param(20, "Antibody candidates to list for each patient.", ge=1)
    logo_confidence: float = param(0.9, "Probability above which a call enters the logos.", ge=0.5, lt=1)
