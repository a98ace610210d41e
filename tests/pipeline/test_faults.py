"""Mistakes end the run before any training, with their cause and no traceback."""

import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from engines import strict_launcher, write_launcher
from runs import ONCOSIFT, QUICK, ROOT, call, run

from oncosift.cli import engine

pytestmark = pytest.mark.xdist_group("reference")

MISTAKES = {
    "missing file": (lambda rows: rows.replace({rows["file"][3]: "nowhere.tsv"}), (), "nowhere.tsv"),
    "missing column": (lambda rows: rows.drop(columns="tissue"), (), 'has no column "tissue"'),
    "one tissue": (lambda rows: rows.assign(tissue="tumour"), (), 'there is only one tissue, "tumor"'),
    "unclear labels": (
        lambda rows: rows.assign(tissue=["left", "right"] * 5),
        (),
        'unclear which of "left", "right" is the one to detect',
    ),
    "too few patients": (lambda rows: rows[:2], (), "Too few patients"),
    "misspelt parameter": (
        lambda rows: rows,
        ("--modles", "vj"),
        "--modles is not a parameter. Did you mean --models?",
    ),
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


def test_the_users_files_among_the_results_survive_a_run(reference, cohort, tmp_path):
    folder = shutil.copytree(reference.outdir, tmp_path / "results") / "repertoire"
    (folder / "figures" / "mine.svg").write_text("mine")
    rows = pd.read_csv(cohort / "samplesheet.csv", dtype=str)
    rows.assign(file=[cohort / name for name in rows["file"]]).to_csv(folder / "sheet.csv", index=False)
    done = run(tmp_path, "--samplesheet", folder / "sheet.csv", *QUICK).succeeded()
    assert (folder / "figures" / "mine.svg").read_text() == "mine"
    assert (folder / "sheet.csv").exists()
    assert done.table("repertoire/fold_auc.tsv").equals(reference.table("repertoire/fold_auc.tsv"))
    assert [path for path in folder.rglob("*.*") if bytes(tmp_path) in path.read_bytes()] == [
        folder / "sheet.csv"
    ]


@pytest.mark.parametrize("strict", [False, True])
def test_nextflow_alone_ignores_no_option(strict, cohort, tmp_path):
    folder = tmp_path / "engine"
    launcher = strict_launcher(folder) if strict else write_launcher(folder, engine.provision())
    alone = {"command": ("nextflow", "run", ROOT), "path": f"{launcher}:{Path(sys.executable).parent}"}
    options = (
        "--positive",
        "it's --negative x",
        "--negative",
        "b",
        "--seed",
        "1",
        "--seed=2",
        "--max_k",
        "5",
    )
    faults = run(tmp_path, "--samplesheet", cohort / "samplesheet.csv", *options, **alone).output
    assert "--seed is given 2 times" in faults and "--negative is given" not in faults
    assert "--max_k is a parameter of the subtype analysis" in faults
    faults = run(
        tmp_path, "--models", "vj", "shm", "--max_cpus", "1000000000000", "--queue", "long", **alone
    ).output
    assert '"shm" belongs to no option' in faults and "--max_cpus 1000000000000: give" in faults
    assert "--queue has no effect without a -profile" in faults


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
