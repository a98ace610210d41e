"""COHORT: compare the patients, report every file's faults, and gather the training data."""

from pathlib import Path

from oncosift.repertoire.cohort import build_cohort
from oncosift.repertoire.design import Design
from oncosift.repertoire.records import Patient
from oncosift.settings.repertoire import CohortStage


def run(settings: CohortStage, design: Design, patients: list[str], validation: list[str]) -> None:
    """``patients`` are the keys of their folders, sorted by patient."""
    folders = [Path("patients", key) for key in patients]
    cohort, training = build_cohort(lambda: map(Patient.read, folders), design, settings, validation)
    cohort.write(Path("cohort"))
    training.write(Path("cohort/training"))
