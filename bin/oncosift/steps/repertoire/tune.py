"""TUNE: choose hyperparameters, stack and fit warm starts, without one group of patients."""

from pathlib import Path

from oncosift.repertoire.records import RepertoireCohort
from oncosift.repertoire.training import TrainingData
from oncosift.repertoire.tuning import tune
from oncosift.settings.repertoire import TuneStage


def run(settings: TuneStage, key: str, group: list[str]) -> None:
    cohort, training = RepertoireCohort.read(Path("cohort")), TrainingData.read(Path("cohort/training"))
    tune(cohort, training, group, settings).write(Path("tuned"))
