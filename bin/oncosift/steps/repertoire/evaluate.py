"""EVALUATE: from ``cohort/``, ``folds/`` and ``final/`` to the users' tables and the figures' data."""

from pathlib import Path

from oncosift.repertoire.evaluation.evaluate import evaluate
from oncosift.repertoire.records import FinalFit, Fold, RepertoireCohort
from oncosift.settings.repertoire import EvaluateStage
from oncosift.steps.task import staged_inputs


def run(settings: EvaluateStage) -> None:
    cohort, final = RepertoireCohort.read(Path("cohort")), FinalFit.read(Path("final"))
    folds = map(Fold.read, sorted(Path("folds").iterdir()))
    findings = evaluate(cohort, folds, final, settings, staged_inputs(), Path("evaluation"))
    findings.write(Path("evaluation/findings"))
