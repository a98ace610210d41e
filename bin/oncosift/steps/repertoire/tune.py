"""TUNE: choose hyperparameters, stack and fit warm starts, without one group of patients."""

from pathlib import Path

from oncosift.repertoire.jobs import TuneJob
from oncosift.repertoire.results import Cohort
from oncosift.repertoire.training import FOLDER, Training
from oncosift.repertoire.tuning import tune


def run(job: TuneJob, key: str) -> None:
    tune(Cohort.read(Path("cohort")), Training.read(Path("cohort", FOLDER)), job).save(Path("tuned"))
