"""The commands that need no Nextflow."""

import json
import os
import shutil
import subprocess
import sys

import airr
import pytest
from runs import ROOT, read_table

from oncosift.cli import main
from oncosift.model_folder import SavedModel

REPERTOIRE, SUBTYPE = ROOT / "assets/test/repertoire", ROOT / "assets/test/subtype"


@pytest.fixture
def oncosift(capsys):
    def call(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("option", "path", "section", "counts"),
    [
        ("--samplesheet", REPERTOIRE / "samplesheet.csv", "repertoire", {"patients": 6, "samples": 12}),
        ("--expression", SUBTYPE / "expression.tsv.gz", "expression", {"features": 200, "samples": 200}),
        ("--clinical", SUBTYPE / "clinical.csv", "clinical", None),
    ],
)
def test_check_counts_each_input_alone(oncosift, option, path, section, counts):
    events = sum(line.split(",")[2] == "1" for line in (SUBTYPE / "clinical.csv").read_text().splitlines())
    status, out, _ = oncosift("check", option, path, "--json", "-resume", "-profile", "docker")
    assert status == 0
    assert json.loads(out)[section] == (counts or {"samples": 200, "events": events})


def test_check_lists_the_faults_of_both_analyses_at_once(oncosift, tmp_path):
    cohort = shutil.copytree(REPERTOIRE, tmp_path / "cohort")
    (cohort / "samples" / "P03_tumor.tsv.gz").unlink()
    (cohort / "samples" / "P04_tumor.tsv.gz").write_text("a\tb\n1\t2\n")
    options = ["--expression", SUBTYPE / "expression.tsv.gz", "--clinical", SUBTYPE / "clinical.csv"]
    status, _, err = oncosift(
        "check", f"--samplesheet={cohort / 'samplesheet.csv'}", *options, "--covariates", "grade"
    )
    assert status == 1
    assert all(cause in err for cause in ("P03_tumor", "P04_tumor", "grade"))


def test_annotate_writes_valid_airr_from_reads_and_from_its_own_table(oncosift, tmp_path):
    mates = sorted((REPERTOIRE / "samples").glob("P01_normal_R*"))
    assert oncosift("annotate", *mates, "-o", tmp_path / "first.tsv")[0] == 0
    assert oncosift("annotate", tmp_path / "first.tsv", "-o", tmp_path / "second.tsv")[0] == 0
    first, second = (read_table(tmp_path / name) for name in ("first.tsv", "second.tsv"))
    assert set(second["junction"]) == set(first.query("productive == 'T'")["junction"]) != set()
    for name in ("first.tsv", "second.tsv"):
        with (tmp_path / name).open() as stream:
            assert len(list(airr.io.RearrangementReader(stream, validate=True))) > 100


def test_no_command_overwrites_a_file_of_the_users(oncosift, tmp_path):
    table = shutil.copy(REPERTOIRE / "samples" / "P02_tumor.tsv.gz", tmp_path / "table.tsv.gz")
    before = table.read_bytes()
    assert "one of the inputs" in oncosift("annotate", table, "-o", table)[2]
    assert oncosift("annotate", SUBTYPE / "clinical.csv", "-o", table)[0] == 1
    assert table.read_bytes() == before

    simulate = ("simulate", "subtype", "--outdir", tmp_path, "--patients", "30", "--features", "20")
    assert oncosift(*simulate)[0] == oncosift(*simulate, "--seed", "2")[0] == 0
    (tmp_path / "clinical.csv").write_text("mine")
    assert "would be overwritten" in oncosift(*simulate)[2]
    assert (tmp_path / "clinical.csv").read_text() == "mine"


def test_predict_names_a_folder_that_is_no_model(oncosift, tmp_path):
    status, _, err = oncosift("predict", tmp_path, SUBTYPE / "expression.tsv.gz")
    assert status == 1
    assert "no model.json" in err


MODEL = ROOT / "tests/subtype/format_1"
PREDICT = ("predict", MODEL / "model", MODEL / "samples.tsv")


def printed(oncosift, folder):
    assert oncosift(*PREDICT, "-o", folder / "plain.tsv")[0] == 0
    text = (folder / "plain.tsv").read_text()
    assert [line.split("\t")[:3] for line in text.splitlines()] == [
        line.split("\t") for line in (MODEL / "predictions.tsv").read_text().splitlines()
    ]
    return text


def test_predict_writes_into_a_redirected_stream_where_it_stands(oncosift, tmp_path):
    # A link of our own, so that a fault here cannot replace /dev/stdout.
    (tmp_path / "stdout").symlink_to("/dev/fd/1")
    command = [sys.executable, "-c", "from oncosift.cli import main; raise SystemExit(main())", *PREDICT]
    with (tmp_path / "out.tsv").open("wb", buffering=0) as stream:
        stream.write(b"before\n")
        subprocess.run([*command, "-o", tmp_path / "stdout"], stdout=stream, check=True)
        stream.write(b"after\n")
    assert (tmp_path / "out.tsv").read_text() == f"before\n{printed(oncosift, tmp_path)}after\n"
    assert (tmp_path / "stdout").is_symlink()


def test_output_goes_through_a_link_and_into_a_pipe(oncosift, tmp_path):
    expected = printed(oncosift, tmp_path).encode()
    (tmp_path / "link.tsv").symlink_to("real.tsv")
    for _ in ("absent", "present"):
        assert oncosift(*PREDICT, "-o", tmp_path / "link.tsv")[0] == 0
        assert (tmp_path / "link.tsv").is_symlink()
        assert (tmp_path / "real.tsv").read_bytes() == expected
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert oncosift(*PREDICT, "-o", tmp_path / "pipe")[0] == 0
        assert pipe.read() == expected


def test_annotate_writes_into_an_open_stream(oncosift, tmp_path):
    table = REPERTOIRE / "samples" / "P02_tumor.tsv.gz"
    with (tmp_path / "stream.tsv").open("w+b") as stream:
        assert oncosift("annotate", table, "-o", f"/dev/fd/{stream.fileno()}")[0] == 0
        assert oncosift("annotate", table, "-o", tmp_path / "file.tsv")[0] == 0
        stream.seek(0)
        assert stream.read() == (tmp_path / "file.tsv").read_bytes()


def test_predict_does_not_overwrite_a_file_that_the_sheet_names(oncosift, tmp_path):
    table = shutil.copy(REPERTOIRE / "samples" / "P02_tumor.tsv.gz", tmp_path / "table.tsv.gz")
    before = table.read_bytes()
    (tmp_path / "sheet.csv").write_text("file\ntable.tsv.gz\n")
    (tmp_path / "link").symlink_to(table)
    SavedModel("repertoire", {}, {}).write(tmp_path / "model")
    for output in (table, tmp_path / "link"):
        _, _, err = oncosift(
            "predict", tmp_path / "model", "--samplesheet", tmp_path / "sheet.csv", "-o", output
        )
        assert "one of the inputs" in err
    assert table.read_bytes() == before
