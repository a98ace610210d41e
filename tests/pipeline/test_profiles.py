"""Profiles that cannot run here must at least resolve to the right settings, in either order."""

import re

import pytest
from runs import ONCOSIFT, ROOT, call


def resolved(profiles, folder):
    done = call(ONCOSIFT, "nextflow", "config", "-flat", "-sort", "-profile", profiles, ROOT, cwd=folder)
    assert done.returncode == 0, done.stdout
    return re.sub(r"@[0-9a-f]+$", "", done.stdout, flags=re.MULTILINE)  # a closure's address


@pytest.mark.parametrize(
    ("profiles", "expected"),
    [
        ("docker,gpu", ["docker.enabled = true", "--gpus all", "process.container ="]),
        (
            "slurm,singularity",
            ["singularity.enabled = true", "process.executor = 'slurm'", "process.container ="],
        ),
        ("conda,slurm", ["conda.enabled = true", "containers/environment.yml"]),
        ("awsbatch,gpu", ["process.executor = 'awsbatch'", "process.accelerator", "process.queue"]),
        ("gpu,googlebatch", ["process.executor = 'google-batch'", "process.accelerator"]),
    ],
)
def test_profiles_combine(profiles, expected, tmp_path):
    settings = resolved(profiles, tmp_path)
    assert [text for text in expected if text not in settings] == []
    assert resolved(",".join(reversed(profiles.split(","))), tmp_path) == settings
