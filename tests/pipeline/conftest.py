import shutil

import pytest
from runs import QUICK, run, simulate


@pytest.fixture(scope="session")
def pristine_cohort(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("cohort"), "repertoire", "--patients", "5", "--clones", "120")


@pytest.fixture
def cohort(pristine_cohort, tmp_path):
    """A small repertoire cohort that the test may change."""
    return shutil.copytree(pristine_cohort, tmp_path / "cohort")


@pytest.fixture(scope="session")
def reference(pristine_cohort, tmp_path_factory):
    """An undisturbed run on that cohort with the quick models."""
    folder = tmp_path_factory.mktemp("reference")
    return run(folder, "--samplesheet", pristine_cohort / "samplesheet.csv", *QUICK).succeeded()
