"""Whether clusters follow how the samples were measured."""

import numpy as np
import pandas as pd

from oncosift.settings.subtype import Confounding
from oncosift.stats.association import Association, association_with_classes, association_with_numbers
from oncosift.subtype.split import Split


def follows(association: Association, rules: Confounding) -> bool:
    return association.p_value < rules.confounding_p and association.effect > rules.confounding_effect


def confounding_table(labels: np.ndarray, split: Split, rules: Confounding) -> pd.DataFrame:
    """Factor, effect, p_value and follows, for whichever of detection and batch vary."""
    tests = {
        "detected": (association_with_numbers, split.detected),
        "batch": (association_with_classes, split.batch),
    }
    found = {factor: test(labels, values) for factor, (test, values) in tests.items() if np.ptp(values)}
    rows = [(factor, *association, follows(association, rules)) for factor, association in found.items()]
    return pd.DataFrame(rows, columns=["factor", "effect", "p_value", "follows"])
