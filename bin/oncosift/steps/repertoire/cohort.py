"""COHORT: compare the patients, report every file's faults, and gather the training data."""

from pathlib import Path

from oncosift.repertoire.cohort import build_cohort
from oncosift.repertoire.jobs import CohortJob
from oncosift.repertoire.results import Patient
from oncosift.repertoire.training import FOLDER


def run(job: CohortJob) -> None:
    folders = sorted(Path("patients").iterdir())
    cohort, training = build_cohort(lambda: map(Patient.read, folders), job)
    cohort.write(Path("cohort"))
    training.write(Path("cohort", FOLDER))
