"""A saved model in another cohort: the report, reproduction, and samples unlike the training set."""

import json

import numpy as np
import pandas as pd
import pytest

from oncosift import analyses
from oncosift.errors import InputError
from oncosift.model_folder import SavedModel
from oncosift.subtype.analysis import run_analysis
from oncosift.subtype.evaluation.reproduction import reproduction
from oncosift.subtype.model import SubtypeModel
from oncosift.subtype.simulate import simulate_cohort
from subtype import cohorts
from subtype.studies import QUICK, request_of, subtyping_of, write_cohort, write_matrix
from subtype.test_predict import FIXTURE

NEW = simulate_cohort(80, 1.2, seed=2, features=400)
OFF_SCALE = "P2-00068"  # by chance, on the full model's markers
SCOREBOARD = cohorts.FOLDER.parents[1] / "scoreboard" / "subtype"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, cohort = tmp_path_factory.mktemp("run"), simulate_cohort(100, 1.2, seed=1, features=400)
    files = write_cohort(folder, cohort.values, cohort.clinical)
    files |= write_cohort(folder, NEW.values.drop(OFF_SCALE), NEW.clinical, "validation_")
    return run_analysis(*request_of(**QUICK | files, validation_time_unit="months", covariates="age"))


def validated(model, files, folder, **options):
    given = {"clinical": str(files["clinical"]), "outdir": str(folder / "out")} | options
    calls, _ = analyses.predict(model, [files["expression"]], given)
    return calls, json.loads((folder / "out" / "summary.json").read_bytes())


def test_the_report_has_a_run_s_figures_and_counts_each_patient_once(run, tmp_path):
    again = NEW.values[:5].rename(lambda name: f"{name}x")
    again += np.random.default_rng(0).normal(0, 0.5, again.shape)
    clinical = NEW.clinical.assign(patient=NEW.clinical.index)
    clinical = pd.concat([clinical, clinical[:5].rename(lambda name: f"{name}x")])
    files = write_cohort(
        tmp_path, pd.concat([NEW.values, again.mask(again > again.stack().quantile(0.95))]), clinical
    )
    calls, summary = validated(run.model, files, tmp_path, time_unit="months", covariates="age")
    assert list(calls["sample"]) == list(NEW.values.index)
    assert list(calls["sample"][calls["subtype"].isna()]) == [OFF_SCALE]
    assert summary["validation_logrank_p"] == pytest.approx(run.summary["validation_logrank_p"])
    for part, figure in (
        ("prognosis", "p_value"),
        ("added_value", "p_value"),
        ("treatment", "interaction_p"),
    ):
        assert summary[part]["validation"][figure] == pytest.approx(run.summary[part]["validation"][figure])
    assert summary["risk"]["validation_c_index"] == pytest.approx(run.summary["risk"]["validation_c_index"])
    assert summary["reproduction"]["reproduces"]
    assert not (tmp_path / "out" / "model").exists()
    assert str(tmp_path) not in "".join(
        (tmp_path / "out" / name).read_text() for name in ("report.html", "run.json")
    )


def test_a_run_s_results_are_not_replaced_and_no_option_is_ignored(run, tmp_path):
    files = write_cohort(tmp_path, NEW.values, NEW.clinical)
    (tmp_path / "out").mkdir()
    run.complete_folder(tmp_path / "out", {})
    with pytest.raises(InputError, match="holds a run's results"):
        validated(run.model, files, tmp_path)
    with pytest.raises(InputError, match="--landmark is an option of the validation report"):
        analyses.predict(run.model, [files["expression"]], {"landmark": "0"})


@pytest.mark.parametrize("standardise", [False, True])
def test_each_sample_gets_the_largest_panel_that_it_has(run, tmp_path, standardise):
    panels = {len(one.symbols): one.symbols.index for one in SubtypeModel.from_saved(run.model).panels}
    values = NEW.values[:60].copy()
    values.loc[values.index[:30], ~values.columns.isin(panels[20])] = np.nan
    values.loc[values.index[:5], ~values.columns.isin(panels[10])] = np.nan

    def call(own):
        path = write_matrix(own, tmp_path / "new.tsv")
        return analyses.predict(run.model, [path], {"standardise": standardise})[0]

    calls = call(values)
    assert list(calls["panel"]) == list(calls["risk_panel"]) == ["10"] * 5 + ["20"] * 25 + ["full"] * 30
    assert np.mean(calls["subtype"] == [f"S{label + 1}" for label in NEW.labels[:60]]) > 0.9
    if not standardise:
        pd.testing.assert_frame_equal(call(values[panels[10]][:5]), calls[:5], atol=1e-5)


def test_a_panel_alone_is_validated_under_the_user_s_names(tmp_path):
    cohort, names = simulate_cohort(100, 1.2, seed=1, features=400), np.array(["mild", "severe"])
    files = write_cohort(tmp_path / "run", cohort.values, cohort.clinical.assign(kind=names[cohort.labels]))
    model = run_analysis(*request_of(**QUICK | files, subtypes="kind")).model
    markers = SubtypeModel.from_saved(model).panels[-2].symbols.index
    calls, summary = validated(model, write_cohort(tmp_path, NEW.values[markers], NEW.clinical), tmp_path)
    assert np.mean(calls["subtype"] == names[NEW.labels]) > 0.85
    assert summary["panels"] == {"10": len(calls)}
    assert set(pd.read_csv(tmp_path / "out" / "survival.tsv", sep="\t")["subtype"]) == set(names)


def test_a_model_of_format_1_is_validated_without_a_risk_score(tmp_path):
    values = pd.read_csv(FIXTURE / "samples.tsv", sep="\t", index_col=0).T
    clinical = NEW.clinical[: len(values)].set_axis(values.index.rename("sample"))
    files = write_cohort(tmp_path, values, clinical)
    model = SavedModel.read(FIXTURE / "model")
    calls, summary = validated(model, files, tmp_path)
    assert list(calls["subtype"]) == list(analyses.predict(model, [files["expression"]], {})[0]["subtype"])
    assert "There is no risk score: the model holds none." in summary["verdict"]


@pytest.mark.parametrize("only_markers", [False, True])
def test_subtypes_reproduce_but_not_once_each_feature_is_shuffled(run, only_markers):
    values = NEW.values[run.model.content["markers"]] if only_markers else NEW.values
    values = values.sub(NEW.values.median(axis=1), axis=0)
    calls = pd.Series(NEW.labels, values.index)
    assert reproduction(run.model, values, calls, 1)["reproduces"]
    shuffled = (values.apply(np.random.default_rng(seed).permutation) for seed in range(10))
    assert sum(reproduction(run.model, one, calls, 1)["reproduces"] for one in shuffled) <= 2


def test_acrg_holds_in_gse26901_and_not_under_shuffled_gene_names(tmp_path, public_data):
    model = subtyping_of(**QUICK | cohorts.files_of("ACRG"), heldout_folds=2).classified.model
    _, summary = validated(model, cohorts.files_of("GSE26901"), tmp_path, standardise=True)
    assert summary["validation_logrank_p"] < 0.01
    assert summary["reproduction"]["reproduces"]
    values = cohorts.load("GSE26901")[0]
    values.columns = np.random.default_rng(0).permutation(values.columns)
    files = cohorts.files_of("GSE26901") | {"expression": write_matrix(values, tmp_path / "shuffled.tsv")}
    assert not validated(model, files, tmp_path, standardise=True)[1]["reproduction"]["reproduces"]


def test_a_stomach_model_calls_stomachs_and_few_gliomas(tmp_path, public_data):
    values = pd.read_csv(SCOREBOARD / "tcga_stad" / "expression.tsv.gz", sep="\t", index_col=0).T
    held_out = values.index[::4]
    training = write_matrix(values.drop(held_out), tmp_path / "training.tsv")
    files = {"expression": training, "clinical": SCOREBOARD / "tcga_stad" / "clinical.csv"}
    options = {name: value for name, value in QUICK.items() if name != "time_unit"}
    model = subtyping_of(**options | files, heldout_folds=2).classified.model

    def withheld(path):
        return analyses.predict(model, [path], {})[0]["subtype"].isna().mean()

    assert withheld(training) == 0
    assert withheld(write_matrix(values.loc[held_out], tmp_path / "new.tsv")) < 0.05
    assert withheld(SCOREBOARD / "tcga_gbm" / "expression.tsv.gz") > 0.7


def test_a_cohort_with_another_endpoint_is_refused(tmp_path):
    cohort = simulate_cohort(60, 1.2, seed=1, features=400)
    overall = cohort.clinical.rename(columns={"time": "os_time", "event": "os_event"})
    model = subtyping_of(
        **QUICK | write_cohort(tmp_path / "trained", cohort.values, overall)
    ).classified.model
    relapse = NEW.clinical.rename(columns={"time": "dfs_time", "event": "dfs_event"})
    columns = {"time_column": "dfs_time", "event_column": "dfs_event"}
    with pytest.raises(InputError, match="endpoint"):
        validated(model, write_cohort(tmp_path, NEW.values, relapse), tmp_path, **columns)
