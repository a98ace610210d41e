import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy import stats

from oncosift.inputs.expression.gene_sets import read_gene_sets
from oncosift.settings.parameters import SubtypeSettings, parse_settings
from oncosift.settings.subtype import Assessment
from oncosift.subtype.evaluation.biology import differential, enrichment
from oncosift.subtype.evaluation.pathways import matching_sentences, pathways

GENES = [f"Gene{number}" for number in range(400)]
SETS = {f"set {number}": [name.upper() for name in GENES[20 * number :][:20]] for number in range(10)}
HALVES = np.repeat([0, 1], 45)


def planted(subtype=HALVES):
    """In the last subtype, set 0 is higher and set 1 lower, by far less than two-fold."""
    values = np.random.default_rng(2).normal(0, 0.3, (400, 90))
    values[:40] += np.repeat([[0.3], [-0.3]], 20, axis=0) * (subtype == subtype.max())
    return pd.DataFrame(values, GENES).add_prefix("P")


def run(values, subtype=HALVES, sets=SETS, symbols=None, in_log2=True, **options):
    settings = Assessment(**options)
    symbols = pd.Series(values.index if symbols is None else symbols, values.index)
    differences = differential(values, symbols, subtype, settings, in_log2)
    return pathways(values, symbols, subtype, differences, sets, settings)


def significant(found):
    return found.enrichment.query("fdr < 0.01")[["subtype", "gene_set", "direction"]].to_numpy().tolist()


def test_small_shifts_are_found_once_under_the_subtype_in_which_they_are_higher():
    found = run(planted())
    assert significant(found) == [["S1", "set 1", "higher"], ["S2", "set 0", "higher"]]
    assert sorted(found.enrichment["gene_set"]) == list(SETS)
    assert found.enrichment.query("fdr < 0.01")["overlap"].min() >= 18
    assert run(planted(), pathway_test="overlap").enrichment.empty


def test_among_three_subtypes_a_set_can_be_lower():
    thirds = np.repeat([0, 1, 2], 30)
    last = sorted(row[1:] for row in significant(run(planted(thirds), thirds)) if row[0] == "S3")
    assert last == [["set 0", "higher"], ["set 1", "lower"]]


def test_a_score_is_the_mean_z_score_whatever_the_set_is_called():
    scores = run(planted(), sets={"sample": GENES[:20]}).pathway_scores
    assert list(scores) == ["sample", "subtype", "sample (gene set)"]
    assert scores.iloc[-1, :2].tolist() == ["P89", "S2"]
    expected = stats.zscore(planted().to_numpy()[:20], axis=1, ddof=1).mean(axis=0)
    assert scores.iloc[:, 2].to_numpy() == approx(expected, abs=1e-4)


def test_the_base_of_the_logarithm_does_not_matter():
    log2, log10 = run(planted()), run(planted() * np.log10(2), in_log2=False)
    assert_frame_equal(log2.enrichment, log10.enrichment)
    assert_frame_equal(log2.pathway_scores, log10.pathway_scores)


def test_a_gene_counts_once_and_a_constant_one_not_at_all():
    values = pd.concat([planted(), planted()[:10].add_suffix("b", axis="index")])
    values.loc["flat"] = 1.0
    found = run(values, symbols=[*GENES, *GENES[:10], "flat"])
    columns = ["gene_set", "set_size", "p_value"]
    assert_frame_equal(found.enrichment[columns], run(planted()).enrichment[columns])
    assert (found.summary["matched_features"], found.summary["matched_genes"]) == (210, 200)
    assert not found.summary["few_matched"]


def test_antibody_names_are_counted_and_not_guessed_at():
    found = run(planted().add_suffix("_pS473", axis="index"))
    said = " ".join(matching_sentences(found.summary))
    assert all(part in said for part in ("400 features, 0 matched", "Gene0_pS473", "--feature_symbols"))
    assert found.enrichment.empty
    assert found.pathway_scores.empty


@pytest.mark.parametrize(
    ("sets", "subtype", "reason"),
    [
        (None, HALVES, "--gene_sets"),
        ({"all": GENES}, HALVES, "no gene set"),
        (SETS, 0 * HALVES, "one subtype"),
    ],
)
def test_with_nothing_to_test_the_table_has_its_columns_and_a_reason(sets, subtype, reason):
    found = run(planted(), subtype, sets)
    assert reason in found.summary["reason"]
    assert (len(found.enrichment), list(found.enrichment)) == (0, list(run(planted()).enrichment))


def test_the_paper_preset_keeps_the_over_representation_table():
    values, symbols = 5 * planted(), pd.Series(GENES, GENES)
    settings = parse_settings({"preset": "paper"}, SubtypeSettings)
    differences = differential(values, symbols, HALVES, settings)
    found = pathways(values, symbols, HALVES, differences, SETS, settings)
    assert_frame_equal(found.enrichment, enrichment(differences, SETS, settings)[0])
    assert found.summary["significant"] == 2


def test_a_real_proteome_has_pathways_and_keeps_the_level_with_shuffled_labels(public_data):
    folder = public_data / "omics/cohorts/endometrial_cptac_ms"
    values = pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0).dropna()
    sets = read_gene_sets(public_data / "omics/gene_sets/ReactomePathways_2022.gmt.gz")
    labels = pd.read_csv(folder / "clinical.csv", index_col=0).loc[values.columns, "subtype_genomic"]
    subtype = (labels == labels.mode()[0]).to_numpy(dtype=int)
    symbols, settings, generator = values.index.to_series(), Assessment(), np.random.default_rng(1)
    differences = differential(values, symbols, subtype, settings)
    real, *nulls = (
        pathways(values, symbols, one, differences, sets, settings).enrichment
        for one in (subtype, *(generator.permutation(subtype) for _ in range(20)))
    )
    assert (real["fdr"] < 0.05).any()
    assert (pd.concat(nulls)["p_value"] < 0.05).mean() < 0.06
    assert sum((null["fdr"] < 0.05).any() for null in nulls) <= 2
