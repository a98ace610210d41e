"""The whole analysis in one process, by the functions that the pipeline's steps call."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from oncosift.inputs.receptors.samplesheet import SheetRow
from oncosift.repertoire.annotation import annotate_file
from oncosift.repertoire.clones import Sample, build_patient, pool_files
from oncosift.repertoire.cohort import build_cohort
from oncosift.repertoire.design import Design
from oncosift.repertoire.evaluation.evaluate import evaluate
from oncosift.repertoire.evaluation.findings import Findings
from oncosift.repertoire.folds import fit_final, hold_out
from oncosift.repertoire.plan import make_plan, missing_files
from oncosift.repertoire.records import FinalFit, Fold, Tuned
from oncosift.repertoire.tuning import tune
from oncosift.settings.base import Group
from oncosift.settings.parameters import RepertoireSettings
from oncosift.settings.repertoire import ClonesStage, CohortStage, EvaluateStage, FoldStage, TuneStage

_Stage = TypeVar("_Stage", bound=Group)


def run_analysis(
    settings: RepertoireSettings, paths: Mapping[str, Path], folder: Path | None = None
) -> Findings:
    """Analyse the sheet in ``paths``. Each sample's scored sequences are written under ``folder``, if any."""
    plan = make_plan(settings, paths)
    missing_files(plan.sheet.rows, paths["samplesheet"].name).raise_any()
    samples = ((patient, read_samples(rows, settings, paths)) for patient, rows in plan.patients.items())
    return CrossValidation(samples, plan.design, settings).findings(paths, folder)


def read_samples(
    rows: Sequence[SheetRow], settings: RepertoireSettings, paths: Mapping[str, Path]
) -> list[Sample]:
    """The samples of one patient's rows of the sheet."""
    return pool_files(
        (row.tissue, row.batch, annotate_file(list(map(Path, row.files)), row.names, settings, paths))
        for row in rows
    )


class CrossValidation:
    """The analysis of samples that are in memory, given as (patient, samples). Folds are fitted on demand."""

    def __init__(
        self, samples: Iterable[tuple[str, Sequence[Sample]]], design: Design, settings: RepertoireSettings
    ) -> None:
        self.settings = settings
        built = (build_patient(patient, own, design, self._read(ClonesStage)) for patient, own in samples)
        self.patients = {one.patient: one for one in sorted(built, key=lambda one: one.patient)}
        tissues = {name: set(one.samples["tissue"]) for name, one in self.patients.items()}
        self.groups = design.tuning_groups(tissues, settings.tuning_groups, settings.seed)
        self.cohort, self.training = build_cohort(
            self.patients.values, design, settings.locus, self._read(CohortStage)
        )
        self._tuned: dict[tuple[str, ...], Tuned] = {}

    def tuned(self, group: list[str]) -> Tuned:
        if (key := tuple(group)) not in self._tuned:
            self._tuned[key] = tune(self.cohort, self.training, group, self._read(TuneStage))
        return self._tuned[key]

    def fold(self, patient: str) -> Fold:
        tuned = self.tuned(next(group for group in self.groups if patient in group))
        return hold_out(self.patients[patient], self.cohort, self.training, tuned, self._read(FoldStage))

    def final(self) -> FinalFit:
        return fit_final(self.cohort, self.training, self.tuned(self.groups[-1]), self._read(FoldStage))

    def findings(self, paths: Mapping[str, Path] | None = None, folder: Path | None = None) -> Findings:
        folds = map(self.fold, self.patients)
        return evaluate(self.cohort, folds, self.final(), self._read(EvaluateStage), paths or {}, folder)

    def _read(self, stage: type[_Stage]) -> _Stage:
        """Only the parameters that the stage's task gets in the pipeline."""
        return stage(**self.settings.model_dump(include=set(stage.model_fields)))
