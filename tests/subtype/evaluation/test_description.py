import numpy as np
import pandas as pd
from pytest import approx

from oncosift.inputs.expression.scale import to_log2
from oncosift.settings.subtype import Assessment
from oncosift.stats.survival import Survival
from oncosift.subtype.evaluation.baseline import association_p, describe
from oncosift.subtype.evaluation.biology import differential, enrichment, prognostic
from oncosift.subtype.evaluation.figure_data import heat_maps

HALVES = np.repeat([0, 1], 5)
VALUES = pd.DataFrame(
    [[1, 2, 2, 3, 1, 5, 6, 6, 7, 4], 1 + np.arange(10) / 10, [3, 9, 1, 4, 6, 2, 8, 5, 7, 3], [2] * 10],
    index=["large", "small", "noise", "constant"],
)
SYMBOLS = pd.Series(None, VALUES.index, dtype=object)


def test_differential_matches_r_and_needs_both_thresholds():
    # wilcox.test(x[6:10], x[1:5], exact = FALSE), then p.adjust(p, "BH")
    found = differential(VALUES, SYMBOLS, HALVES, Assessment())
    assert list(found["p_value"]) == approx([0.01141203639, 0.01218578036, 0.91656264468, 1])
    assert list(found["fdr"]) == approx([0.02437156071, 0.02437156071, 1, 1])
    assert found["log2_fold_change"][0] == approx(3.8)
    assert found.set_index("feature")["higher_in"].dropna().to_dict() == {"large": "S2"}
    assert differential(-VALUES, SYMBOLS, HALVES, Assessment())["higher_in"][0] == "S1"


def test_with_three_subtypes_each_is_compared_with_the_rest():
    subtype = np.repeat([0, 1, 2], 20)
    values = pd.DataFrame(np.random.default_rng(1).normal(0, 0.1, (4, 60)), VALUES.index)
    values.loc["large"] += 1.5 * (subtype == 2)
    found = differential(values, SYMBOLS, subtype, Assessment())
    assert len(found) == 12
    assert found.dropna(subset="higher_in")[["feature", "against", "higher_in"]].values.tolist() == [
        ["large", "rest", "S3"]
    ]


def test_enrichment_matches_fisher_and_counts_each_measured_gene_once():
    genes = [f"Gene{number}" for number in range(100)]
    differences = pd.DataFrame({"symbol": [*genes, "Gene0"], "higher_in": ["S1"] * 10 + [None] * 90 + ["S1"]})
    differences["feature"] = [f"P{number}" for number in differences.index]
    upper = [gene.upper() for gene in genes]
    sets = {"hit": [*upper[:6], *upper[50:54], "UNMEASURED"], "miss": upper[60:70], "tiny": upper[:2]}
    found, reason = enrichment(differences, sets, Assessment())
    assert (reason, found[["gene_set", "overlap", "set_size"]].values.tolist()) == (None, [["hit", 6, 10]])
    # fisher.test(matrix(c(6, 4, 4, 86), 2), alternative = "greater"), and two sets were tested
    assert (found["p_value"][0], found["fdr"][0]) == approx((3.182315298e-05, 2 * 3.182315298e-05))
    assert "--feature_symbols" in enrichment(differences.assign(symbol=None), sets, Assessment())[1]


def test_the_screen_flags_a_diverging_feature_and_keeps_the_others():
    found = prognostic(VALUES, SYMBOLS, Survival(np.arange(10), np.ones(10))).set_index("feature")
    assert found["diverged"].to_dict() == {"large": False, "noise": False, "small": True, "constant": True}
    assert found["hazard_ratio"].isna().equals(found["diverged"])


def test_cross_table_tests_match_r():
    # chisq.test(matrix(c(20, 10, 12, 18), 2), correct = FALSE)
    stage = pd.Series(np.repeat(["II", "III", "II", "III"], [20, 10, 12, 18]))
    assert association_p(stage, np.repeat([0, 1], 30), 1) == approx(0.03843393024)
    # chisq.test(matrix(c(4, 1, 1, 5), 2), simulate.p.value = TRUE, B = 1e6); chi-square would give 0.036
    sparse = pd.Series(np.repeat([2.0, 3, 2, 3], [4, 1, 1, 5]))
    assert association_p(sparse, np.repeat([0, 1], [5, 6]), 1) == approx(0.0797, abs=0.008)
    # kruskal.test
    assert association_p(VALUES.loc["small"], HALVES, 1) == approx(0.009023438818)


def test_baseline_counts_gaps_and_pools_rare_levels():
    columns = pd.DataFrame(
        {"age": [*range(40, 59), np.nan], "ward": [f"w{number:02d}" for number in range(20)]}
    )
    rows = pd.DataFrame(describe(columns, {"all": np.ones(20, dtype=bool)}))
    assert rows.loc[0, ["n", "median"]].tolist() == [19, 49]
    assert rows.set_index("level").loc[["(missing)", "(other)"], "n"].tolist() == [1, 8]


def test_with_an_unknown_base_the_same_features_differ_in_any_base_and_no_fold_change_is_given():
    subtype, rng = np.repeat([0, 1], 40), np.random.default_rng(2)
    values = pd.DataFrame(rng.normal(8, 0.8, (200, 80)))
    values.iloc[:20] += 1.5 * subtype
    values.iloc[20:40] += 0.2 * subtype
    symbols, survival = pd.Series(None, values.index, dtype=object), Survival(rng.random(80), np.ones(80))
    z_scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
    for scaled in (values, values * np.log10(2), values * np.log(2), z_scores):
        found = differential(scaled, symbols, subtype, Assessment(), in_log2=False)
        assert set(found.dropna(subset="higher_in")["feature"]) == set(range(20))
        assert found["log2_fold_change"].isna().all()
        ratios = prognostic(scaled, symbols, survival, in_log2=False)["hazard_ratio"]
        assert list(ratios) == approx(list(prognostic(z_scores, symbols, survival)["hazard_ratio"]), rel=1e-3)


def test_a_gene_at_0_against_500_counts_has_a_large_fold_change():
    subtype = np.repeat([0, 1], 20)
    counts = np.random.default_rng(3).poisson(500.0, (40, 300)).astype(float)
    counts[:, 0] *= subtype
    values = pd.DataFrame(to_log2(counts, "counts", False, "counts.tsv")[0].T)
    found = differential(values, pd.Series(None, values.index, dtype=object), subtype, Assessment())
    ((feature, change),) = found.dropna(subset="higher_in")[["feature", "log2_fold_change"]].to_numpy()
    assert feature == 0
    assert 2**change > 100


def test_a_heat_map_groups_features_by_direction_when_two_subtypes_are_equal_in_size():
    labels, higher_in = np.arange(40) % 2, np.arange(30) % 2
    shifts = 3.0 * (higher_in[:, None] == labels)
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 40)) + shifts).rename(index=str)
    markers = pd.DataFrame({"feature": values.index, "symbol": None, "score": 1.0})
    heat = heat_maps(values, labels, markers, markers.assign(higher_in=None, p_value=1.0))
    assert list(higher_in[heat["name"].astype(int)]) == sorted(higher_in)
