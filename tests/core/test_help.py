import re
import subprocess
import sys

import pytest

from oncosift.cli import main
from oncosift.cli.parser import COMMANDS
from oncosift.cli.run_arguments import read_arguments
from oncosift.settings.parameters import Settings
from oncosift.settings.prediction import PREDICTION


@pytest.fixture
def listed(capsys):
    def options(*words):
        assert main(list(words)) == 0
        return re.findall(r"^  --(\w+)", capsys.readouterr().out, re.MULTILINE)

    return options


@pytest.mark.parametrize("command", ["run", "check"])
def test_help_is_short_and_full_help_has_every_parameter_once(listed, command):
    common = listed(command, "--help")
    assert 35 <= len(common) <= 45
    assert {"samplesheet", "expression", "clinical", "outdir"} <= set(common)
    assert listed(command) == common
    assert sorted(listed(command, "--help_full")) == sorted(Settings.model_fields)


def test_predict_has_the_options_of_both_kinds_of_model(listed):
    assert set(listed("predict", "--help")) == {
        name for kind in PREDICTION.values() for name in kind.model_fields
    }


def test_the_commands_are_listed_and_a_wrong_one_is_refused(capsys):
    assert main([]) == 0
    overview = capsys.readouterr().out
    assert all(purpose in overview for purpose in COMMANDS.values())
    assert main(["chekc"]) == 2
    assert "chekc" in capsys.readouterr().err


def test_help_imports_no_library():
    code = (
        "import sys; from oncosift.cli import main; main(['--help']); main(['run', '--help_full']); "
        "sys.exit(bool({'numpy', 'pydantic'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_check_reads_options_as_nextflow_does():
    words = ["--halving", "-resume", "--event_value", "-1", "--subset=a=b", "--untreated_value", "-", "-bg"]
    words += ["--mixcr_args", "--species hsa", "-process.queue=long", "-with-report", "r.html", "--k", ""]
    assert read_arguments(words) == {
        "halving": "true",
        "event_value": "-1",
        "subset": "a=b",
        "untreated_value": "-",
        "mixcr_args": "--species hsa",
        "k": "",
    }
