"""The commands that need no Nextflow."""

import json
import shutil

import airr
import pytest
from runs import ROOT, read_table

from oncosift.cli import main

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
