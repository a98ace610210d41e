"""The steps between ANNOTATE and EVALUATE in one process, for tests and benchmarks."""

import json
import time
from collections import Counter
from contextlib import chdir
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

import numpy as np
import pandas as pd

from oncosift.inputs.samplesheet import read_samplesheet
from oncosift.repertoire.clones import Sample, build_patient
from oncosift.repertoire.cohort import build_cohort
from oncosift.repertoire.folds import fit_fold, score_fold
from oncosift.repertoire.groups import tuning_groups
from oncosift.repertoire.jobs import CohortJob, FoldJob, TuneJob
from oncosift.repertoire.results import NEGATIVE, OTHER, POSITIVE, Cohort, Fold, score_column
from oncosift.repertoire.tuning import tune
from oncosift.settings.parameters import parse_settings
from oncosift.stats.auc import weighted_auc
from oncosift.steps.repertoire.files import file_tasks
from oncosift.steps.repertoire.plan import plan

LABELS = {"tumor": POSITIVE, "normal": NEGATIVE}


@dataclass
class Study:
    """Where the steps wrote, and the CPU seconds of each kind."""

    cohort: Path
    folds: list[Path]
    final: Path
    seconds: Counter

    def read(self):
        return Cohort.read(self.cohort), [Fold.read(folder) for folder in self.folds]


def run_study(samplesheet, workdir, **parameters):
    """Plan a sheet and run each task in a folder of its own, staged as Nextflow stages it."""
    settings = parse_settings(parameters)
    sheet = read_samplesheet(samplesheet, str(samplesheet.parent), settings)
    files = file_tasks(sheet, settings)
    tasks = plan(settings, sheet, [file["key"] for file in files])
    seconds = Counter()

    def run(step, spec, staged, *key):
        folder = workdir.absolute().joinpath(step, *key)
        for name, source in staged.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(source)
        function = import_module(f"oncosift.steps.repertoire.{step}").run
        started = time.process_time()
        with chdir(folder):
            function(get_type_hints(function)["job"].model_validate(json.loads(spec)["job"]), *key)
        seconds[step] += time.process_time() - started
        return folder / {"cohort": "cohort", "tune": "tuned"}.get(step, "".join(key))

    annotated, patients = {}, {}
    for file, row in zip(files, sheet.rows, strict=True):
        staged = {
            f"inputs/{role}/{Path(path).name}": path
            for role, path in zip(("file", "file2"), row.files, strict=False)
        }
        annotated[file["key"]] = run("annotate", file["spec"], staged, file["key"])
    for patient in tasks["patients"]:
        staged = {f"files/{key}": annotated[key] for key in patient["files"]}
        patients[patient["key"]] = run("clones", patient["spec"], staged, patient["key"])
    cohort = run("cohort", tasks["cohort"], {f"patients/{key}": folder for key, folder in patients.items()})
    tuned = {
        group["key"]: run("tune", group["spec"], {"cohort": cohort}, group["key"])
        for group in tasks["groups"]
    }

    def fold(task, **staged):
        return run(
            "fold",
            task["fold_spec"],
            {"cohort": cohort, "tuned": tuned[task["group"]], **staged},
            task["key"],
        )

    folds = [fold(patient, patient=patients[patient["key"]]) for patient in tasks["patients"]]
    return Study(cohort, folds, fold(tasks["final"]), seconds)


def prepare(samples, **parameters):
    """Settings, patients, cohort, training data and groups, from ``(patient, tissue, table or Sample)``."""
    settings = parse_settings(parameters)
    own = {}
    for patient, tissue, table in samples:
        sample = table if isinstance(table, Sample) else Sample(tissue, LABELS.get(tissue, OTHER), table)
        own.setdefault(patient, []).append(sample)
    patients = {name: build_patient(name, own[name], settings, settings.seed) for name in sorted(own)}
    paired = {name for name in own if {sample.label for sample in own[name]} >= {POSITIVE, NEGATIVE}}
    groups = tuning_groups(paired, own.keys() - paired, settings.tuning_groups, settings.seed)
    job = job_of(CohortJob, settings, positive="tumor", negative="normal")
    return settings, patients, *build_cohort(patients.values, job), groups


def analyse(samples, held_out=None, **parameters):
    """The cohort and the folds of ``held_out`` (or everyone), without touching the disk."""
    settings, patients, cohort, training, groups = prepare(samples, **parameters)
    folds = []
    for group in groups:
        if wanted := [name for name in group if held_out is None or name in held_out]:
            tuned = tune(cohort, training, job_of(TuneJob, settings, group=group))
        for name in wanted:
            job = job_of(FoldJob, settings, patient=name)
            folds.append(score_fold(cohort, fit_fold(cohort, training, tuned, job), patients[name], job))
    return cohort, sorted(folds, key=lambda fold: fold.patient)


def job_of(kind, settings, **values):
    return kind(**{name: value for name, value in settings if name in kind.model_fields} | values)


def patient_aucs(folds, model):
    rows = (fold.sequences[fold.sequences["training"]] for fold in folds)
    return np.array(
        [weighted_auc(own["label"], own[score_column(model)], own["weight"]) for own in rows if len(own)]
    )


def tissue_means(folds, model):
    """The label and score of each sample of the two tissues."""
    scores = []
    for fold in folds:
        if score_column(model) in fold.sequences:
            for label, own in fold.sequences[~fold.sequences["shared"]].groupby("label"):
                scores.append((label, np.average(own[score_column(model)], weights=own["duplicate_count"])))
        scores += fold.tissue_scores.query("model == @model")[["label", "score"]].to_numpy().tolist()
    return pd.DataFrame(scores, columns=["label", "score"]).query("label >= 0")


def tissue_auc(folds, model):
    return weighted_auc(*tissue_means(folds, model).to_numpy().T)
