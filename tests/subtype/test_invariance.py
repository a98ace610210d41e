"""A sample's call follows from its own markers and its batch, whatever else is in the file."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from oncosift.cli import main
from oncosift.errors import InputError
from oncosift.settings.prediction import SubtypePrediction
from oncosift.subtype.predict import predict
from oncosift.subtype.records import Subtyping, subtype_name
from oncosift.subtype.simulate import simulate_cohort
from subtype.studies import QUICK, other_platform, subtyping_of, write_cohort, write_matrix

COHORT = simulate_cohort(90, 1.2, seed=1, features=200)
COMPLETE = simulate_cohort(90, 1.2, seed=1, features=200, missing=0)


class Trained(NamedTuple):
    values: pd.DataFrame
    results: Subtyping
    request: SubtypePrediction


def train(folder, kind):
    rng, clinical = np.random.default_rng(0), COHORT.clinical
    ratios = COMPLETE.values - COMPLETE.values.mean()
    if kind == "counts":
        means = 2 ** (ratios + rng.uniform(-1, 8, 200)) * rng.uniform(0.5, 4, (90, 1))
        values = pd.DataFrame(rng.poisson(means), ratios.index, ratios.columns)
    elif kind == "batches":
        clinical = clinical.assign(batch=np.arange(90) % 3 + 1)
        values = COHORT.values + rng.normal(0, 1.5, (3, 200))[clinical["batch"] - 1]
    elif kind == "repeated ids":
        values = COHORT.values.rename(
            columns=dict(zip(ratios.columns[:40], ratios.columns[40:], strict=False))
        )
    else:
        values = {"zeros": COHORT.values.fillna(0), "linear": 2**COHORT.values, "ratios": ratios}[kind]
    files = write_cohort(folder, values, clinical)
    results = subtyping_of(**QUICK | files, heldout_folds=2)
    return Trained(
        values, results, SubtypePrediction(clinical=str(files["clinical"]) if kind == "batches" else None)
    )


@pytest.fixture(scope="module", params=["zeros", "linear", "ratios", "counts", "batches", "repeated ids"])
def trained(request, tmp_path_factory):
    return train(tmp_path_factory.mktemp("run"), request.param)


@pytest.fixture(scope="module")
def batched(tmp_path_factory):
    return train(tmp_path_factory.mktemp("run"), "batches")


def call(trained, values, folder, request=None):
    files = [write_matrix(values, folder / "new.tsv")]
    return predict(trained.results.classified.model, files, request or trained.request)[0].set_index("sample")


def subtypes(trained):
    return trained.results.classified.assignments.set_index("sample")["label"].map(subtype_name)


def test_the_training_file_gets_the_training_calls(trained, tmp_path):
    calls = call(trained, trained.values, tmp_path)
    assert list(calls["subtype"]) == list(subtypes(trained))
    np.testing.assert_allclose(
        calls["risk"], trained.results.classified.risks.query("fold == 0")["risk"], atol=0.01
    )
    assert np.mean(trained.results.classified.assignments["label"] == COHORT.labels) > 0.95


def test_a_call_depends_on_no_other_sample_and_no_other_feature(trained, tmp_path):
    values, rng = trained.values, np.random.default_rng(0)
    expected = call(trained, values, tmp_path)
    markers = values.columns.isin(trained.results.classified.markers["feature"])
    of_markers = call(trained, values.loc[:, markers], tmp_path)
    assert of_markers["risk"].notna().any()
    assert "full" not in set(of_markers["risk_panel"].dropna())
    strangers = [values[:0], other_platform(values, rng), values.abs() * 1e4, -values, values * 0]
    for draw in range(15):
        pool = values.index[subtypes(trained) == "S2"] if draw % 2 else values.index
        chosen = rng.choice(pool, rng.choice([1, 2, 20, 25]), replace=False)
        company = strangers[draw % 5][: rng.integers(1, 60)].add_prefix("other-", axis=0)
        columns = markers | (rng.random(len(markers)) < draw % 3 / 2)
        found = call(trained, pd.concat([values.loc[chosen], company]).loc[:, columns], tmp_path)
        # The full risk score reads every feature, and a panel's only its markers.
        same = expected.loc[chosen, expected.columns if columns.all() else ["subtype", "probability"]]
        pd.testing.assert_frame_equal(found.loc[chosen, same.columns], same, atol=1e-9, rtol=0)
        if draw % 3 == 0:
            np.testing.assert_allclose(found.loc[chosen, "risk"], of_markers.loc[chosen, "risk"], atol=1e-9)


def test_which_of_several_rows_is_a_marker_does_not_depend_on_other_samples(batched, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.3, batched.values.shape)
    twice = pd.concat([batched.values, batched.values + noise], axis=1)[:12]
    for values in (twice, twice.rename(columns=str.lower)):
        alone = pd.concat([call(batched, values[row : row + 1], tmp_path) for row in range(4)])
        pd.testing.assert_frame_equal(alone, call(batched, values, tmp_path)[:4])


def test_counts_get_the_same_calls_at_any_library_size(tmp_path):
    counts = train(tmp_path, "counts")
    assert counts.results.prepared.inputs["expression"]["scale"] == "counts"
    zeros = counts.values.T.loc[counts.results.prepared.expression.index] == 0
    assert zeros.any(axis=None)
    assert (counts.results.prepared.expression.where(zeros, 0) == 0).mean(axis=None) > 0.99
    deeper = call(counts, counts.values * 50, tmp_path)
    pd.testing.assert_frame_equal(deeper, call(counts, counts.values, tmp_path), atol=1e-6)


def test_linear_ratios_get_the_calls_of_their_logarithms(tmp_path):
    ratios = train(tmp_path, "ratios")
    pd.testing.assert_frame_equal(
        call(ratios, 2**ratios.values, tmp_path), call(ratios, ratios.values, tmp_path), atol=1e-5
    )


def test_a_sample_of_unknown_batch_gets_the_right_call_or_none(tmp_path):
    cohort, batch = simulate_cohort(90, 0.8, seed=1, features=200, missing=0), np.arange(90) % 2
    means = cohort.values.groupby(cohort.labels).mean()
    # The second batch looks like the second subtype.
    values = cohort.values + np.outer(batch, means.loc[1] - means.loc[0])
    files = write_cohort(tmp_path, values, cohort.clinical.assign(batch=batch))
    trained = Trained(values, subtyping_of(**QUICK | files, heldout_folds=2), SubtypePrediction())
    calls, messages = predict(trained.results.classified.model, [files["expression"]], SubtypePrediction())
    given = calls.set_index("sample")["subtype"].dropna()
    assert 0 < len(given) < 80
    assert calls["risk"].isna().all()
    assert (given == subtypes(trained)[given.index]).all()
    assert any("depends on the batch" in message and "--clinical" in message for message in messages)


def test_batches_come_from_a_table_of_ids_and_batches_alone(batched, tmp_path):
    batches = pd.DataFrame({"run": [f"0{row % 3 + 1}" for row in range(90)]}, batched.values.index)
    batches.to_csv(tmp_path / "runs.csv")
    matrix = write_matrix(batched.values, tmp_path / "new.tsv")
    batched.results.classified.model.write(tmp_path / "model")
    arguments = [tmp_path / "model", matrix, "--clinical", tmp_path / "runs.csv", "--batch_column", "run"]
    assert main(["predict", *map(str, arguments), "-o", str(tmp_path / "out.tsv")]) == 0
    assert list(pd.read_csv(tmp_path / "out.tsv", sep="\t")["subtype"]) == list(subtypes(batched))
    with pytest.raises(InputError, match='no column "batch"'):
        call(batched, batched.values, tmp_path, SubtypePrediction(clinical=str(tmp_path / "runs.csv")))
