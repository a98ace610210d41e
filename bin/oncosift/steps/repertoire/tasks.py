"""The plan as the tasks that Nextflow runs: their keys, and what each is told."""

import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from oncosift.errors import InputError
from oncosift.hashing import task_key
from oncosift.inputs.receptors.samplesheet import SheetRow
from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.plan import listed_samples, make_plan
from oncosift.settings.inputs import Annotation
from oncosift.settings.parameters import RepertoireSettings
from oncosift.settings.repertoire import ClonesStage, CohortStage, EvaluateStage, FoldStage, TuneStage
from oncosift.steps.spec import task_spec

# CHECK cannot open the files, and MiXCR itself tells their format by name.
_READS = re.compile(r"\.(fastq|fq|fasta|fa)(\.gz)?$", re.IGNORECASE)


def list_tasks(
    settings: RepertoireSettings,
    paths: Mapping[str, Path],
    sheet_folder: str,
    sheet_files: list[dict[str, str]],
) -> dict[str, Any]:
    """The tasks. The sheet's files are added to ``sheet_files`` for Nextflow to look for, whatever fails."""
    with suppress(InputError):
        sheet_files += [
            {
                "uri": uri,
                "where": f'{paths["samplesheet"].name}, patient "{row.patient}", tissue "{row.tissue}"',
            }
            for row in listed_samples(settings, paths, sheet_folder).rows
            for uri in row.files
        ]
    plan = make_plan(settings, paths, sheet_folder)
    groups = {task_key("group", *group): group for group in plan.groups}
    group_of = {patient: key for key, group in groups.items() for patient in group}
    patients = []
    for patient, rows in plan.patients.items():
        files = {_file_key(row): (row.tissue, row.batch) for row in rows}
        spec = task_spec(
            "repertoire.clones", ClonesStage, settings, patient=patient, design=plan.design, files=files
        )
        patients.append(
            {
                "key": task_key(patient),
                "group": group_of[patient],
                "files": list(files),
                "spec": spec,
                "fold_spec": task_spec("repertoire.fold", FoldStage, settings),
            }
        )
    keys = [patient["key"] for patient in patients]
    return {
        "files": [_file_task(row, settings) for row in plan.sheet.rows],
        "patients": patients,
        "cohort": task_spec(
            "repertoire.cohort",
            CohortStage,
            settings,
            design=plan.design,
            locus=settings.locus,
            patients=keys,
        ),
        "groups": [
            {"key": key, "spec": task_spec("repertoire.tune", TuneStage, settings, group=group)}
            for key, group in groups.items()
        ],
        "final": {
            "key": task_key("final", "nobody held out"),
            "group": next(reversed(groups)),
            "fold_spec": task_spec("repertoire.fold", FoldStage, settings, final=True),
        },
        "network": any(MODELS[name].network for name in plan.models if name in MODELS),
        "evaluate": task_spec("repertoire.evaluate", EvaluateStage, settings),
    }


def _file_key(row: SheetRow) -> str:
    return task_key(PurePosixPath(row.names[0]).name, *row.names)


def _file_task(row: SheetRow, settings: RepertoireSettings) -> dict[str, Any]:
    """It knows neither patient nor tissue, so a relabelled file is not read again."""
    mixcr = _mixcr_arguments(row, settings)
    spec = task_spec("repertoire.annotate", Annotation, settings, names=row.names, from_mixcr=bool(mixcr))
    return {"key": _file_key(row), "uris": row.files, "mixcr": mixcr, "spec": spec}


def _mixcr_arguments(row: SheetRow, settings: RepertoireSettings) -> str | None:
    """The preset and the user's arguments, quoted so that the shell passes them on as they are."""
    if settings.annotator != "mixcr" or not (len(row.files) == 2 or _READS.search(row.files[0])):
        return None
    return shlex.join([settings.mixcr_preset, *shlex.split(settings.mixcr_args)])
