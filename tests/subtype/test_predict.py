import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from oncosift.errors import InputError
from oncosift.model_folder import SavedModel
from oncosift.settings.prediction import SubtypePrediction
from oncosift.subtype.predict import predict
from oncosift.subtype.simulate import simulate_cohort
from subtype import cohorts
from subtype.studies import QUICK, other_platform, subtyping_of, write_cohort, write_matrix

FIXTURE = Path(__file__).parent / "format_1"
NEW = simulate_cohort(40, 1.2, seed=2, features=400)
TRUTH = [f"S{label + 1}" for label in NEW.labels]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    cohort = simulate_cohort(100, 1.2, seed=1, features=400)
    files = write_cohort(folder, cohort.values, cohort.clinical)
    files |= write_cohort(folder, NEW.values, NEW.clinical, "validation_")
    return subtyping_of(**QUICK | files, scale="log2", validation_scale="log2")


@pytest.fixture
def call(results, tmp_path):
    return lambda values, **options: predict(
        results.classified.model, [write_matrix(values, tmp_path / "new.tsv")], SubtypePrediction(**options)
    )


def assert_as_released(calls, name):
    released = pd.read_csv(FIXTURE / name, sep="\t").assign(risk=np.nan, predicted_survival=np.nan)
    assert (calls["panel"][calls["subtype"].notna()] == "full").all()
    pd.testing.assert_frame_equal(calls.drop(columns=["panel", "risk_panel"]), released, atol=1e-5)


def test_predictions_are_the_validation_calls(results, call):
    calls, _ = call(NEW.values)
    assert list(calls.columns) == [
        "sample",
        "subtype",
        "probability",
        "risk",
        "predicted_survival",
        "panel",
        "risk_panel",
    ]
    assert list(calls["subtype"]) == TRUTH
    validation = results.classified.assignments.query("set == 'validation'")
    np.testing.assert_allclose(calls["probability"], validation["probability"], atol=1e-5)


def test_a_lone_sample_gets_the_call_that_it_gets_in_a_cohort(call):
    together, _ = call(NEW.values)
    alone = pd.concat([call(NEW.values.iloc[[row]].dropna(axis=1))[0] for row in range(8)], ignore_index=True)
    pd.testing.assert_frame_equal(alone, together[:8])


def test_linear_values_and_more_material_give_the_same_calls(call):
    pd.testing.assert_frame_equal(call(2 ** (NEW.values[:3] + 2))[0], call(NEW.values[:3])[0], atol=1e-5)


def test_another_platform_needs_twenty_samples_and_a_request_to_standardise(call):
    values = other_platform(NEW.values, np.random.default_rng(0))
    calls, messages = call(values, scale="log2", standardise=True)
    assert np.mean(calls["subtype"] == TRUTH) > 0.95
    assert any("assumes a mix of subtypes" in message for message in messages)
    for count in (1, 19, 40):
        with pytest.raises(InputError, match=r"not on the scale.*--standardise"):
            call(values[:count], scale="log2")
    with pytest.raises(InputError, match="needs 20 or more"):
        call(values[:19], standardise=True)


def test_a_wrongly_stated_log_base_is_refused(call):
    with pytest.raises(InputError, match="not on the scale"):
        call(NEW.values[:1], scale="log10")


def test_an_odd_sample_among_good_ones_gets_no_call(call):
    values = NEW.values.copy()
    values.iloc[0] = other_platform(values, np.random.default_rng(0)).iloc[0]
    values.iloc[1, 100:] = np.nan
    calls, messages = call(values)
    assert calls[:2][["subtype", "probability"]].isna().all(axis=None)
    assert list(calls["subtype"][2:]) == TRUTH[2:]
    assert all(any(sample in message for message in messages) for sample in values.index[:2])


def test_a_few_absent_markers_are_imputed_and_many_are_refused(results, call):
    markers = results.classified.markers["feature"]
    calls, messages = call(NEW.values.drop(columns=markers[:5]))
    assert list(calls["subtype"]) == TRUTH
    assert any("5 of the 50 markers" in message for message in messages)
    in_panels = results.classified.panel_markers["feature"]
    with pytest.raises(InputError, match="markers are absent"):
        call(NEW.values.drop(columns=[*markers[:20], *in_panels]))


def test_other_ids_are_matched_through_their_symbols(call, tmp_path):
    renamed = NEW.values.rename(columns=lambda name: name.replace("PROT", "Q"))
    with pytest.raises(InputError, match="--feature_symbols"):
        call(renamed)
    pd.DataFrame({"feature": renamed.columns, "symbol": NEW.values.columns}).to_csv(
        tmp_path / "map.csv", index=False
    )
    assert list(call(renamed, feature_symbols=str(tmp_path / "map.csv"))[0]["subtype"]) == TRUTH


def test_no_sample_of_another_platform_is_called_by_chance(tmp_path, public_data):
    results = subtyping_of(**QUICK | cohorts.files_of("ACRG"), scale="log10", heldout_folds=2, k=4)
    with pytest.raises(InputError, match="not on the scale"):
        predict(
            results.classified.model,
            [cohorts.files_of("GSE26901")["expression"]],
            SubtypePrediction(scale="log2"),
        )


def test_acrg_gets_its_own_subtypes_in_any_company_and_another_platform_gets_none(tmp_path, public_data):
    files = cohorts.files_of("ACRG")
    results = subtyping_of(**QUICK | files, scale="log10", heldout_folds=2)
    trained = "S" + (results.classified.assignments.set_index("sample")["label"] + 1).astype(str)
    calls, _ = predict(results.classified.model, [files["expression"]], SubtypePrediction())
    assert list(calls["subtype"]) == list(trained)
    poor = write_matrix(cohorts.load("ACRG")[0][trained == "S2"][:20], tmp_path / "poor.tsv")
    assert list(predict(results.classified.model, [poor], SubtypePrediction())[0]["subtype"]) == ["S2"] * 20
    # Read as log10, ACRG has nearly the spread of GSE26901, whose samples its scaling would call poor.
    with pytest.raises(InputError, match="not on the scale"):
        predict(
            results.classified.model,
            [cohorts.files_of("GSE26901")["expression"]],
            SubtypePrediction(scale="log2"),
        )


def test_a_sample_in_two_files_is_refused(results, tmp_path):
    files = [write_matrix(NEW.values[:2], tmp_path / name) for name in ("a.tsv", "b.tsv")]
    with pytest.raises(InputError, match="more than one file"):
        predict(results.classified.model, files, SubtypePrediction())


@pytest.mark.parametrize("scale", ["auto", "log2"])
def test_a_model_of_format_version_1_still_predicts(scale):
    calls, _ = predict(
        SavedModel.read(FIXTURE / "model"), [FIXTURE / "samples.tsv"], SubtypePrediction(scale=scale)
    )
    assert_as_released(calls, "predictions.tsv")


def test_a_damaged_model_is_refused_by_name(tmp_path):
    shutil.copytree(FIXTURE / "model", tmp_path / "model")
    (tmp_path / "model" / "scaling.npz").write_bytes(b"")
    with pytest.raises(InputError, match=r"scaling\.npz"):
        SavedModel.read(tmp_path / "model")


def test_a_forest_of_format_version_1_still_predicts():
    calls, _ = predict(SavedModel.read(FIXTURE / "forest"), [FIXTURE / "samples.tsv"], SubtypePrediction())
    assert_as_released(calls, "forest.tsv")
