import numpy as np
import pandas as pd
import pytest

from oncosift.stats.survival import Survival, logrank
from oncosift.subtype.simulate import simulate_cohort, simulate_subtype


@pytest.mark.parametrize("effect", [0, 1])
def test_the_effect_plants_markers_prognosis_and_benefit(effect):
    cohort = simulate_cohort(2000, effect, seed=1, features=40, missing=0)
    survival = Survival(cohort.clinical["time"], cohort.clinical["event"])
    treated = cohort.clinical["treatment"].to_numpy()
    benefit = [
        logrank(treated[rows], survival[rows]).p_value for rows in (cohort.labels == 0, cohort.labels == 1)
    ]
    assert (logrank(cohort.labels, survival).p_value < 0.001) == effect
    assert (benefit[0] < 0.001) == effect
    assert benefit[1] > 0.001
    shifts = cohort.values.groupby(cohort.labels).mean().diff().iloc[1].abs()
    assert set(shifts.index[shifts > 0.3]) == set(cohort.markers["feature"])


def test_the_files_hold_the_cohort_and_faint_values_are_the_ones_lost(tmp_path):
    simulate_subtype(tmp_path, 30, 1, seed=1, features=200)
    values = pd.read_csv(tmp_path / "expression.tsv", sep="\t", index_col=0)
    assert values.shape == (200, 30)
    assert values.isna().mean(axis=None) == pytest.approx(0.15, abs=0.01)
    assert values.count(axis=1).corr(values.mean(axis=1)) > 0.5
    clinical, truth = pd.read_csv(tmp_path / "clinical.csv"), pd.read_csv(tmp_path / "truth.tsv", sep="\t")
    assert np.array_equal(clinical["sample"], values.columns)
    assert truth["subtype"].value_counts().to_dict() == {"S1": 15, "S2": 15}
