"""The risk score: its statistics against outside answers, its level, and the files that users get."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from pytest import approx

from oncosift.model_folder import SavedModel
from oncosift.settings.prediction import SubtypePrediction
from oncosift.stats.constants import ALPHA, FOLD_VARIANCE
from oncosift.stats.ridge_cox import baseline_hazard, ridge_cox
from oncosift.stats.survival import Survival
from oncosift.subtype.analysis import run_analysis
from oncosift.subtype.evaluation.risk import added_p, c_indices, prognosis_p
from oncosift.subtype.predict import predict
from oncosift.subtype.predictors.risk import risks_with_covariates
from oncosift.subtype.risk_verdict import adds_to_covariates
from oncosift.subtype.simulate import simulate_cohort
from subtype.studies import QUICK, other_platform, request_of, write_cohort, write_matrix

OLD = simulate_cohort(150, 1.5, seed=1, features=300)
NEW = simulate_cohort(60, 1.5, seed=2, features=300)
SCORES = ["risk", "predicted_survival"]


def follow_up(risk, rng):
    time, censoring = rng.exponential(np.exp(-risk)), rng.exponential(2, len(risk))
    return Survival(np.minimum(time, censoring), time < censoring)


@pytest.mark.parametrize("tied", [False, True])
def test_ridge_cox_is_that_of_lifelines(tied):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50, 70))
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    survival = follow_up(x[:, 0], rng)
    survival = Survival(np.ceil(4 * survival.time), survival.event) if tied else survival
    penalties = np.repeat([1.0, 40.0], [2, 68])
    table = pd.DataFrame(x).add_prefix("x").assign(time=survival.time, event=survival.event)
    theirs = CoxPHFitter(penalizer=penalties / len(x)).fit(table, "time", "event")
    coef = ridge_cox(x, survival, penalties)
    np.testing.assert_allclose(coef, theirs.params_, atol=1e-4)
    if not tied:
        hazard = theirs.baseline_cumulative_hazard_.loc[:0.5].iloc[-1, 0]
        assert baseline_hazard(x @ coef, survival, 0.5) == approx(hazard, rel=1e-3)
    assert np.isnan(baseline_hazard(x @ coef, survival, 1000))


def test_the_interval_of_a_c_index_covers_the_truth():
    rng = np.random.default_rng(1)
    risk = rng.normal(size=20_000)
    survival = follow_up(risk, rng)
    truth = concordance_index(survival.time, -risk, survival.event)
    studies = np.arange(len(risk)).reshape(200, -1)
    found = np.array([c_indices({"c": risk[rows]}, survival[rows], 1)["c"] for rows in studies])
    assert np.mean((found[:, 1] < truth) & (truth < found[:, 2])) == approx(0.95, abs=0.035)


def claims(seed, stage_effect, own_effect, n=100, features=40):
    """Whether a study whose features follow stage is said to predict survival, and to add to stage."""
    rng = np.random.default_rng(seed)
    stage, own = rng.normal(size=(2, n, 1))
    z = (np.hstack([stage, own]) @ rng.normal(size=(2, features)) + rng.normal(size=(n, features))) / 3**0.5
    survival = follow_up((stage_effect * stage + own_effect * own)[:, 0], rng)
    risk, alone, combined = np.zeros((3, n))
    for fold in range(5):
        held = np.arange(n) % 5 == fold
        risk[held] = risks_with_covariates(z, 0 * stage, survival, ~held)[1][held]
        alone[held], combined[held] = np.array(risks_with_covariates(z, stage, survival, ~held))[:, held]
    gain = c_indices({"alone": alone, "combined": combined}, survival, FOLD_VARIANCE)["gain"][0]
    adds = adds_to_covariates({"added_p": added_p(risk, stage, survival), "gain": gain})
    return prognosis_p(risk, survival, FOLD_VARIANCE) < ALPHA, adds


def test_claims_keep_their_level_and_find_a_real_effect():
    assert np.mean([claims(seed, 0, 0) for seed in range(40)], axis=0).max() <= ALPHA
    predicts, adds = np.mean([claims(seed, 1, 0) for seed in range(40)], axis=0)
    assert predicts > 0.9
    assert adds <= ALPHA
    assert all(claims(seed, 1, 1)[1] for seed in range(5))


def analyse(folder, cohort=OLD, **parameters):
    files = write_cohort(folder, cohort.values, cohort.clinical)
    return run_analysis(*request_of(**QUICK | files | {"scale": "log2", "max_k": 3} | parameters))


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("risk")
    files = write_cohort(folder, NEW.values, NEW.clinical, "validation_")
    options = {"validation_scale": "log2", "validation_time_unit": "months", "covariates": "stage,age"}
    found = analyse(folder, horizon=3, **files, **options)
    found.model.write(folder / "model")
    return replace(found, model=SavedModel.read(folder / "model"))


def scored(findings, values, folder, **options):
    calls, messages = predict(
        findings.model, [write_matrix(values, folder / "new.tsv")], SubtypePrediction(**options)
    )
    return calls.set_index("sample"), " ".join(messages)


def test_the_c_indices_follow_from_the_assignments(findings):
    risk, calls = findings.summary["risk"], findings.assignments.set_index("sample")
    for key, clinical in {"heldout_c_index": OLD.clinical, "validation_c_index": NEW.clinical}.items():
        own = calls.loc[clinical.index]
        assert risk[key] == approx(concordance_index(clinical["time"], -own["risk"], clinical["event"]))
        assert 0.5 < risk["intervals"][key][0] < risk[key] < risk["intervals"][key][1]
    assert risk["combined_c_index"] > risk["covariates_c_index"] + 0.03
    assert "It adds to stage and age" in " ".join(findings.verdict)
    thirds = findings.risk_thirds.query("set == 'heldout'")
    np.testing.assert_allclose(thirds["predicted_survival"], thirds["survival"], atol=0.15)


def test_a_patient_s_outcome_has_no_part_in_their_own_risk(tmp_path):
    clinical, first = OLD.clinical.copy(), OLD.clinical.index[0]
    clinical.loc[first, ["time", "event"]] = 0.5, 1
    before, after = (
        analyse(tmp_path, cohort).assignments.set_index("sample")[SCORES]
        for cohort in (OLD, replace(OLD, clinical=clinical))
    )
    assert list(before.loc[first]) == list(after.loc[first])
    assert (before["risk"] != after["risk"]).mean() == 0.8


def test_predict_gives_the_validation_scores_in_any_company(findings, tmp_path):
    together, messages = scored(findings, NEW.values, tmp_path)
    expected = findings.assignments.set_index("sample").loc[together.index, SCORES]
    pd.testing.assert_frame_equal(together[SCORES], expected, atol=1e-5)
    assert "at 3 years" in messages
    for row in range(3):
        alone, _ = scored(findings, 2 ** (NEW.values.iloc[[row]].dropna(axis=1) + 1), tmp_path)
        pd.testing.assert_frame_equal(alone, together.iloc[[row]], atol=1e-5)


@pytest.mark.parametrize("standardise", [False, True])
def test_markers_alone_give_a_subtype_and_only_a_panel_s_risk(findings, tmp_path, standardise):
    markers = NEW.values[findings.markers["feature"]]
    calls, _ = scored(findings, markers, tmp_path, standardise=standardise)
    assert calls["subtype"].notna().mean() > 0.9
    assert calls["risk_panel"].isin(["50", "20", "10", "5"]).equals(calls["subtype"].notna())
    no_panels = replace(findings.model, content=findings.model.content | {"panels": []})
    calls, messages = scored(replace(findings, model=no_panels), markers, tmp_path, standardise=standardise)
    assert calls[SCORES].isna().all(axis=None)
    assert "No risk for" in messages


def test_another_platform_that_lacks_some_features_keeps_the_order_of_risk(findings, tmp_path):
    values = other_platform(NEW.values, np.random.default_rng(0))
    calls, _ = scored(findings, values.drop(columns=values.columns[::10]), tmp_path, standardise=True)
    assert calls["risk"].corr(scored(findings, NEW.values, tmp_path)[0]["risk"]) > 0.95


def test_few_events_give_no_score_and_an_unknown_unit_no_prediction(tmp_path):
    clinical = OLD.clinical.assign(event=OLD.clinical["event"].where(OLD.clinical["event"].cumsum() < 10, 0))
    found = analyse(tmp_path, replace(OLD, clinical=clinical), covariates="stage")
    assert "There is no risk score: it needs 10 events" in " ".join(found.verdict)
    assert found.assignments[SCORES].isna().all(axis=None)
    assert scored(found, NEW.values, tmp_path)[0][SCORES].isna().all(axis=None)

    parameters = {name: value for name, value in QUICK.items() if name != "time_unit"}
    found = run_analysis(*request_of(**parameters, **write_cohort(tmp_path, OLD.values, OLD.clinical)))
    for table in (found.assignments, scored(found, NEW.values, tmp_path)[0]):
        assert table["risk"].count() > 0.9 * len(table)
        assert table["predicted_survival"].isna().all()


def test_a_cluster_of_outliers_at_another_k_stops_nothing(tmp_path):
    cohort = simulate_cohort(40, 0, seed=3, features=100, missing=0)
    cohort.values.iloc[:2] += np.random.default_rng(0).normal(0, 4, (2, 100))
    found = analyse(tmp_path, cohort, preset="paper", max_k=5, heldout_folds=2)
    assert found.clustering["smallest"].min() <= 2
    assert found.subtypes_by_k.groupby("k").size().to_dict() == dict.fromkeys(range(2, 6), 40)


def test_every_sample_has_a_subtype_at_every_k(findings):
    by_k = findings.subtypes_by_k.pivot(index="sample", columns="k", values="subtype")
    calls = findings.assignments.set_index("sample")["subtype"].sort_index()
    assert by_k.nunique().to_dict() == {2: 2, 3: 3}
    assert by_k.notna().all(axis=None)
    assert by_k[findings.summary["k"]].to_dict() == calls.to_dict()
    chosen = findings.clustering.query("chosen").iloc[0]
    assert chosen["heldout_p"] == approx(findings.summary["heldout_p"])
