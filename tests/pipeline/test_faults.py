"""Mistakes end the run before any training, with their cause and no traceback."""

import shutil

import pandas as pd
import pytest
from runs import ONCOSIFT, QUICK, call, run

pytestmark = pytest.mark.xdist_group("reference")

MISTAKES = {
    "missing file": (lambda rows: rows.replace({rows["file"][3]: "nowhere.tsv"}), (), "nowhere.tsv"),
    "missing column": (lambda rows: rows.drop(columns="tissue"), (), "tissue"),
    "one tissue": (lambda rows: rows.assign(tissue="tumour"), (), "tissue"),
    "unclear labels": (lambda rows: rows.assign(tissue=["left", "right"] * 5), (), "--positive"),
    "too few patients": (lambda rows: rows[:2], (), "patients"),
    "misspelt parameter": (lambda rows: rows, ("--modles", "vj"), "--models"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_by_run_and_by_check(mistake, cohort, tmp_path):
    change, options, cause = MISTAKES[mistake]
    sheet = cohort / "samplesheet.csv"
    change(pd.read_csv(sheet, dtype=str)).to_csv(sheet, index=False)
    failed = run(tmp_path, "--samplesheet", sheet, *options)
    assert failed.status != 0
    assert cause in failed.output.split("cannot start")[1]
    assert failed.tasks() == ["CHECK"]
    checked = call(ONCOSIFT, "check", "--samplesheet", sheet, *options)
    assert checked.returncode == 1
    assert cause in checked.stdout
    assert "Traceback" not in failed.output + checked.stdout


def test_broken_files_are_reported_together(cohort, tmp_path):
    first, second = (cohort / name for name in pd.read_csv(cohort / "samplesheet.csv")["file"][[0, 5]])
    first.write_bytes(first.read_bytes()[:300])
    second.write_text("some\tother\ttable\n1\t2\t3\n")
    failed = run(tmp_path, "--samplesheet", cohort / "samplesheet.csv", *QUICK)
    assert failed.status != 0
    assert first.name in failed.output.split(" failed:")[1]
    assert second.name in failed.output.split(" failed:")[1]
    assert "Traceback" not in failed.output
    assert "TUNE" not in failed.processes()


def test_no_file_of_the_users_is_deleted(reference, cohort, tmp_path):
    results = shutil.copytree(reference.outdir, tmp_path / "results")
    (results / "repertoire" / "figures" / "mine.svg").write_text("mine")
    refused = run(tmp_path, "--samplesheet", cohort / "samplesheet.csv", *QUICK)
    assert refused.status != 0
    assert "figures/mine.svg" in refused.output
    assert (results / "repertoire" / "figures" / "mine.svg").read_text() == "mine"
    assert refused.tables() == reference.tables()


def test_results_that_are_inputs_are_not_replaced(reference, cohort, tmp_path):
    results = shutil.copytree(reference.outdir, tmp_path / "results")
    rows = pd.read_csv(cohort / "samplesheet.csv", dtype=str)
    rows.loc[0, "file"] = str(next((results / "repertoire" / "sequences").iterdir()))
    rows.to_csv(cohort / "samplesheet.csv", index=False)
    refused = run(tmp_path, "--samplesheet", cohort / "samplesheet.csv", *QUICK)
    assert refused.status != 0
    assert "inputs of this run" in refused.output


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (("-profile", "test,awsbatch", "-process.executor=local"), "--container"),
        (("--clinical", "gone.csv"), "gone.csv"),
    ],
)
def test_what_is_missing_is_named_at_launch(options, remedy, tmp_path):
    failed = run(tmp_path, *options)
    assert failed.status != 0
    assert remedy in failed.output.split("cannot start")[1]
