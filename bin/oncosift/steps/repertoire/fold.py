"""FOLD: fit without some patients and score them; with nobody held out, score those who were set aside."""

from pathlib import Path

from oncosift.repertoire.folds import FittedFold
from oncosift.repertoire.records import Patient, RepertoireCohort, Tuned
from oncosift.repertoire.training import TrainingData
from oncosift.settings.repertoire import FoldStage


def run(settings: FoldStage, key: str, held_out: list[str]) -> None:
    cohort, training = RepertoireCohort.read(Path("cohort")), TrainingData.read(Path("cohort/training"))
    tuned = Tuned.read(Path("tuned"))
    fit = FittedFold.fit(held_out, cohort, training, tuned, settings)
    if not held_out:
        fit.final(training).write(Path(key))
    for folder in sorted(Path().glob("patients/*")):
        fit.score(Patient.read(folder)).write(Path(key, "people", folder.name))
