"""FOLD: fit without one patient and score them or, with nobody held out, fit the model that is saved."""

from pathlib import Path

from oncosift.repertoire.fitted import Fitted
from oncosift.repertoire.folds import fit_fold, score_fold
from oncosift.repertoire.jobs import FoldJob
from oncosift.repertoire.results import FITTED, Cohort, Patient
from oncosift.repertoire.training import FOLDER, Training


def run(job: FoldJob, key: str) -> None:
    cohort = Cohort.read(Path("cohort"))
    fitted = fit_fold(cohort, Training.read(Path("cohort", FOLDER)), Fitted.load(Path("tuned")), job)
    patient = None if job.patient is None else Patient.read(Path("patient"))
    score_fold(cohort, fitted, patient, job).write(Path(key))
    if patient is None:
        fitted.save(Path(key, FITTED))
