"""What is said of a cohort stays short however many files it has."""

import pytest

from oncosift.cli.check import main as check
from oncosift.errors import Faults, InputError
from oncosift.repertoire.analysis import run_analysis
from oncosift.settings.parameters import RepertoireSettings

FILES = 30
HEADER = "v_call,j_call,junction_aa,duplicate_count\n"


def cohort(folder, content, name="s {}.csv".format):
    rows = [f"P{n // 2},{('tumor', 'normal')[n % 2]},{name(n)}\n" for n in range(FILES)]
    for n in range(FILES if content else 0):
        (folder / name(n)).write_text(content(n))
    (folder / "sheet.csv").write_text("patient,tissue,file\n" + "".join(rows))
    return folder / "sheet.csv"


def good(n):
    return HEADER + "".join(f"IGHV3-23,IGHJ4,CAR{'G' * size}W,2\n" for size in range(n + 1))


def bad_count(n):
    return good(n) + f"IGHV3-23,IGHJ4,CARW,{'x' * (n + 1)}\n"


@pytest.mark.parametrize("content", [bad_count, lambda n: f"a,b{n}\n1,2\n", None])
def test_one_fault_in_every_file_is_one_line(tmp_path, content):
    sheet = cohort(tmp_path, content)
    for start in (
        lambda: check(["--samplesheet", str(sheet)]),
        lambda: run_analysis(RepertoireSettings(), {"samplesheet": sheet}),
    ):
        with pytest.raises(InputError) as raised:
            start()
        (fault,) = raised.value.faults
        assert f"Likewise for {FILES - 1} more" in fault


@pytest.mark.parametrize("name", [r"C:\s{}.csv".format, "$HOME/s{}.csv".format, "all.csv".format])
def test_one_fault_on_every_row_of_a_sheet_is_one_line(tmp_path, name):
    with pytest.raises(InputError) as raised:
        check(["--samplesheet", str(cohort(tmp_path, None, name))])
    assert len(raised.value.faults) == 1


def test_different_faults_stay_apart():
    faults = Faults()
    for name, column in ("ax", "ay", "bx", "bx", "cz"):
        faults.add(f'{name} has no column "{column}".', name)
    assert faults == [
        'a has no column "x". Likewise for 1 more: "b".',
        'a has no column "y".',
        'c has no column "z".',
    ]


def test_good_files_share_a_line(tmp_path, capsys):
    check(["--samplesheet", str(cohort(tmp_path, lambda n: good(n) if n else HEADER))])
    lines = capsys.readouterr().out.splitlines()
    assert lines[2:4] == [
        '  29 files: AIRR, 464 of 464 rows kept; counts are reads from "duplicate_count"; the locus is IGH. '
        "They hold from 2 sequences (s 1.csv) to 30 (s 29.csv).",
        "  s 0.csv: left out: no rows.",
    ]
