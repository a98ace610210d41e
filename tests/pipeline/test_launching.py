"""Every way of starting the pipeline gives the same tables."""

import functools
import http.server
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import pytest
from engines import strict_launcher, write_launcher
from runs import ONCOSIFT, QUICK, ROOT, SHELL, call, commit_project, copy_project, install, run

from oncosift.cli import engine

pytestmark = pytest.mark.xdist_group("reference")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_outside_the_checkout(source, reference, cohort, tmp_path):
    if source == "wheel":
        project = copy_project(tmp_path / "project")
        assert call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=project).returncode == 0
        (requirement,) = (project / "dist").glob("*.whl")
    else:
        requirement = f"git+file://{commit_project(tmp_path)}"
    command = install(tmp_path / "env", requirement)
    done = run(
        tmp_path, "--samplesheet", cohort / "samplesheet.csv", *QUICK, command=(command, "run")
    ).succeeded()
    assert str(tmp_path / "env") in done.output and str(ROOT) not in done.output
    assert done.tables() == reference.tables()


def test_nextflow_alone_runs_a_git_url_with_rows_in_another_order(reference, cohort, tmp_path):
    sheet = cohort / "samplesheet.csv"
    pd.read_csv(sheet, dtype=str).sample(frac=1, random_state=0).to_csv(sheet, index=False)
    path = f"{write_launcher(tmp_path / 'engine', engine.provision())}:{Path(sys.executable).parent}"
    command = ("nextflow", "run", f"file:{commit_project(tmp_path)}", "-r", "main")
    options = ("--samplesheet", sheet, *QUICK, "--seed", "1")
    done = run(tmp_path, *options, command=command, path=path, NXF_HOME=str(tmp_path / "home"))
    assert done.succeeded().tables() == reference.tables()


def test_the_strict_parser_runs_both_analyses(reference, cohort, tmp_path):
    options = (
        "--samplesheet",
        cohort / "samplesheet.csv",
        *QUICK,
        "--embedding",
        "pca",
        "--compare",
        "none",
        "--k",
        "2",
    )
    done = run(tmp_path, "-profile", "test", *options, path=strict_launcher(tmp_path / "engine")).succeeded()
    assert "version 25.04" in done.output
    assert done.tables().items() > reference.tables().items()
    assert set(done.table("subtype/assignments.tsv")["subtype"]) == {"S1", "S2"}


def test_inputs_come_from_urls_by_copy(reference, cohort, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=cohort)
    (tmp_path / "copy.config").write_text("process { stageInMode = 'copy'; scratch = true }")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/samplesheet.csv"
        done = run(tmp_path, "--samplesheet", url, *QUICK, "-c", "copy.config")
        server.shutdown()
    assert done.succeeded().tables() == reference.tables()


def test_a_killed_run_resumes_and_a_killed_task_gets_more_memory(reference, cohort, tmp_path):
    options = ["--samplesheet", str(cohort / "samplesheet.csv"), *QUICK]
    with subprocess.Popen(
        [ONCOSIFT, "run", *options],
        cwd=tmp_path,
        env=SHELL,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as first:
        next(line for line in first.stdout if "FOLD" in line)
        time.sleep(0.3)
        os.killpg(first.pid, signal.SIGKILL)
    assert not (tmp_path / "results" / "repertoire").exists()

    kill = "process { withName: EVALUATE { beforeScript = { task.attempt == 1 ? 'bash -c \"kill -9 \\$\\$\"' : '' } } }"
    (tmp_path / "kill.config").write_text(kill)
    done = run(tmp_path, *options, "-resume", "-c", "kill.config").succeeded()
    assert "ANNOTATE" in done.processes("CACHED")
    attempts = done.trace[done.trace["name"].str.contains("EVALUATE")]
    assert attempts[["exit", "memory"]].to_numpy().tolist() == [[137, "4 GB"], [0, "8 GB"]]
    assert done.tables() == reference.tables()


def test_a_failed_download_of_the_engine_is_explained(tmp_path):
    closed = "http://127.0.0.1:9"
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
    done = call(
        ONCOSIFT, "nextflow", "-version", PATH=str(tmp_path), https_proxy=closed, HTTPS_PROXY=closed, **places
    )
    assert done.returncode == 1
    assert "could not be downloaded" in done.stdout and "Traceback" not in done.stdout
