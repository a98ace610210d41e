"""EVALUATE: from ``cohort/``, ``folds/`` and ``final/`` to the users' tables and the figures' data."""

from pathlib import Path

from oncosift.repertoire.evaluation.covariates import Covariates
from oncosift.repertoire.evaluation.evaluate import evaluate
from oncosift.repertoire.records import FinalFit, Fold, RepertoireCohort
from oncosift.repertoire.training import TrainingData
from oncosift.settings.repertoire import EvaluateStage
from oncosift.steps.task import staged_inputs


def run(settings: EvaluateStage, covariates: Covariates) -> None:
    cohort, final = RepertoireCohort.read(Path("cohort")), FinalFit.read(Path("final"))
    folds = map(
        Fold.read, [*sorted(Path("folds").glob("*/people/*")), *sorted(Path("final").glob("people/*"))]
    )
    training = TrainingData.read(Path("cohort/training")).samples
    findings = evaluate(
        cohort, folds, final, training, settings, staged_inputs(), Path("evaluation"), covariates
    )
    findings.write(Path("evaluation/findings"))
