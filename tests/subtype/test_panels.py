import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score

from oncosift.errors import InputError
from oncosift.inputs.expression.candidates import read_candidates
from oncosift.settings.prediction import SubtypePrediction
from oncosift.subtype.analysis import run_analysis
from oncosift.subtype.evaluation.panels import nearly_as_good
from oncosift.subtype.markers import complementary_markers
from oncosift.subtype.model import SubtypeModel
from oncosift.subtype.plan import make_plan
from oncosift.subtype.predict import predict
from oncosift.subtype.prepare_study import prepare_study
from oncosift.subtype.report.write import write_results
from oncosift.subtype.simulate import simulate_cohort
from subtype import cohorts
from subtype.studies import QUICK, request_of, subtyping_of, write_cohort, write_matrix

COHORT = simulate_cohort(120, 1.5, seed=1, features=300, k=3)
NEW = simulate_cohort(40, 1.5, seed=2, features=300, k=3)
NAMES = np.array(["Luminal A", "HER2+", "Basal"])
ASSAYED = sorted({*COHORT.markers["feature"][::2], *COHORT.values.columns[:20]})


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    clinical = COHORT.clinical.assign(kind=NAMES[COHORT.labels])
    clinical.loc[clinical.index[:10], "kind"] = ["rare"] * 2 + [None] * 8
    (folder / "assay.txt").write_text("\n".join(ASSAYED))
    sets = [f"set{label}\t\t" + "\t".join(own["feature"]) for label, own in COHORT.markers.groupby("subtype")]
    (folder / "sets.gmt").write_text("\n".join(sets))
    files = write_cohort(folder, COHORT.values, clinical) | {"gene_sets": folder / "sets.gmt"}
    options = {"subtypes": "kind", "candidates": folder / "assay.txt", "classes": "hospital"}
    settings, paths = request_of(**QUICK | files | options, covariates="stage", scale="log2")
    findings = run_analysis(settings, paths)
    write_results(findings, settings, folder / "out")
    return findings, folder / "out"


def test_known_subtypes_keep_their_names_everywhere(known):
    findings, folder = known
    given = findings.assignments.query("set == 'discovery'")
    assert list(given["subtype"]) == list(NAMES[COHORT.labels][10:])
    assert (given["heldout_subtype"] == given["subtype"]).mean() > 0.9
    for path in [*folder.glob("*.tsv"), *folder.glob("figures/*.svg"), folder / "summary.json"]:
        assert not re.search(r"[\s>_\"]S[123]\b", path.read_text()), path.name
    assert not re.search("cluster|embedding|consensus", (folder / "report.html").read_text(), re.IGNORECASE)


def test_samples_without_a_usable_label_are_called_and_not_tested(known):
    findings, _ = known
    called = findings.assignments.query("set == 'unlabelled'")
    assert list(called["subtype"]) == list(NAMES[COHORT.labels][:10])
    assert findings.summary["prognosis"]["discovery"]["n"] == 110


def test_classes_get_the_adjusted_rand_index(known):
    expected = adjusted_rand_score(COHORT.labels[10:], COHORT.clinical["hospital"][10:])
    assert known[0].summary["classes"]["discovery"]["hospital"]["adjusted_rand"] == pytest.approx(expected)


def test_candidates_limit_every_predictor(known):
    findings, _ = known
    for table in (findings.markers, findings.panel_markers, findings.risk_weights):
        assert set(table["feature"]) <= set(ASSAYED)
    assert list(findings.panel["markers"]) == [5, 10, 20, 50, len(findings.risk_weights)]


def test_a_file_with_only_a_panel_is_enough(known, tmp_path):
    findings, _ = known
    markers = findings.panel_markers.query("panel <= 10")["feature"]
    path = write_matrix(NEW.values[markers], tmp_path / "panel.tsv")
    calls, _ = predict(findings.model, [path], SubtypePrediction())
    assert (calls["subtype"] == NAMES[NEW.labels]).mean() > 0.75
    assert calls["predicted_survival"].notna().mean() > 0.75


def test_held_out_agreement_with_random_labels_is_chance(tmp_path):
    labels = np.random.default_rng(0).permutation(np.arange(120) % 2)
    files = write_cohort(tmp_path, COHORT.values, COHORT.clinical.assign(kind=labels))
    classified = subtyping_of(**QUICK | files, subtypes="kind").classified
    assert list(classified.panels["markers"]) == [5, 10, 20, 50, 100]
    assert classified.panels["agreement"].max() < 0.63
    assert sorted(SubtypeModel.from_saved(classified.model).names) == ["0", "1"]


def test_a_measurement_is_no_column_of_subtypes(tmp_path):
    with pytest.raises(InputError, match="2 to 12 subtypes"):
        make_plan(*request_of(**write_cohort(tmp_path, COHORT.values, COHORT.clinical), subtypes="age"))


def test_a_validation_cohort_limits_the_markers_and_not_what_is_clustered(tmp_path):
    files = write_cohort(tmp_path, COHORT.values, COHORT.clinical)
    second = write_cohort(tmp_path, NEW.values[ASSAYED], NEW.clinical, "validation_")
    requests = [request_of(**QUICK | given, max_features=50) for given in (files, files | second)]
    alone, validated = (prepare_study(make_plan(*one).study, one[0])[1] for one in requests)
    for first, other in zip(alone, validated, strict=True):
        np.testing.assert_array_equal(first.values, other.values)
        assert set(other.candidates) <= set(ASSAYED)
        assert set(other.candidates) - set(other.features)


def test_forward_selection_is_that_of_a_ridge_regression():
    rng = np.random.default_rng(3)
    labels, spread = np.arange(60) % 3, rng.uniform(0.5, 2, 12)
    z = rng.normal(size=(60, 12)) + rng.normal(size=(3, 12))[labels]
    x = np.vstack([(z - z.mean(axis=0)) / np.sqrt(60), np.median(spread) / spread])
    y = np.vstack([np.eye(3)[labels] - 1 / 3, np.zeros(3)])

    def loss(columns):
        fit = Ridge(3, fit_intercept=False).fit(x[:, columns], y)
        return np.square(y - fit.predict(x[:, columns])).sum() + 3 * np.square(fit.coef_).sum()

    chosen = []
    for _ in range(6):
        chosen.append(min(set(range(12)) - set(chosen), key=lambda column: loss([*chosen, column])))
    assert list(complementary_markers(z, spread, labels, 6)) == chosen


@pytest.mark.parametrize(("indices", "size"), [([0.6, 0.65, 0.66, 0.66], 10), ([0.6, 0.6, 0.65, 0.66], 20)])
def test_nearly_as_good_needs_both_measures(indices, size):
    sizes = {"markers": [5, 10, 20, 50], "agreement": [0.8, 0.85, 0.9, 0.9], "c_index": indices}
    assert nearly_as_good(pd.DataFrame(sizes)) == size


@pytest.mark.parametrize(
    "text", ["tp53\nP2\n\nEGFR\n", 'note,gene\n"a, b",TP53\nKRAS,MYC\n,EGFR\n', "TP53, MYC, EGFR"]
)
def test_candidates_are_ids_or_symbols_in_a_list_or_a_column(tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    symbols = pd.Series(["TP53", "MYC", "EGFR", "KRAS"], ["P1", "P2;P9", "P3", "P4"])
    assert list(read_candidates(tmp_path / "list.txt", symbols)) == ["P1", "P2;P9", "P3"]
    with pytest.raises(InputError, match="names 1 of"):
        read_candidates(tmp_path / "list.txt", symbols[:1])


@pytest.mark.skipif(not cohorts.FOLDER.exists(), reason="needs the public cohorts")
def test_twenty_markers_are_nearly_as_good_as_a_hundred_in_acrg():
    panels = subtyping_of(
        **QUICK | cohorts.files_of("ACRG") | {"resamples": 1000}
    ).classified.panels.set_index("markers")
    assert panels["agreement"][20] > 0.85
    assert panels["agreement"][100] - panels["agreement"][20] <= 0.05
