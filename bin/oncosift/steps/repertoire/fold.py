"""FOLD: fit without one patient and score them or, with nobody held out, fit the model that is saved."""

from pathlib import Path

from oncosift.repertoire.folds import fit_final, hold_out
from oncosift.repertoire.records import Patient, RepertoireCohort, Tuned
from oncosift.repertoire.training import TrainingData
from oncosift.settings.repertoire import FoldStage


def run(settings: FoldStage, key: str, final: bool = False) -> None:
    cohort, training = RepertoireCohort.read(Path("cohort")), TrainingData.read(Path("cohort/training"))
    tuned = Tuned.read(Path("tuned"))
    if final:
        fit_final(cohort, training, tuned, settings).write(Path(key))
    else:
        hold_out(Patient.read(Path("patient")), cohort, training, tuned, settings).write(Path(key))
