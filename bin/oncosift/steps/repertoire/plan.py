"""The repertoire tasks between ANNOTATE and EVALUATE: their keys, groups and jobs."""

from collections.abc import Sequence
from typing import Any

from oncosift.errors import InputError
from oncosift.identity import task_key
from oncosift.inputs.samplesheet import SampleSheet
from oncosift.repertoire.groups import FEWEST_PATIENTS, tuning_groups
from oncosift.repertoire.jobs import ClonesJob, CohortJob, FoldJob, ListedFile, TuneJob
from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.results import NEGATIVE, OTHER, POSITIVE
from oncosift.repertoire.selection import requested_models
from oncosift.settings.parameters import RepertoireSettings
from oncosift.steps.spec import task_spec


def plan(settings: RepertoireSettings, sheet: SampleSheet, file_keys: Sequence[str]) -> dict[str, Any]:
    """Plan the tasks for a sheet whose rows ANNOTATE knows by ``file_keys``."""
    models = requested_models(settings.models)
    labels = {sheet.positive: POSITIVE, sheet.negative: NEGATIVE}
    files: dict[str, list[ListedFile]] = {}
    for key, row in sorted(
        zip(file_keys, sheet.rows, strict=True), key=lambda pair: (pair[1].patient, pair[0])
    ):
        listed = ListedFile(key=key, tissue=row.tissue, label=labels.get(row.tissue, OTHER), batch=row.batch)
        files.setdefault(row.patient, []).append(listed)
    paired = {name for name, own in files.items() if {file.label for file in own} >= {POSITIVE, NEGATIVE}}
    if len(paired) < FEWEST_PATIENTS:
        raise InputError(
            f"Too few patients: the sample sheet has {len(paired)} with both {sheet.positive} and "
            f"{sheet.negative}, and holding one out needs at least {FEWEST_PATIENTS}. Add patients."
        )
    groups = tuning_groups(paired, files.keys() - paired, settings.tuning_groups, settings.seed)
    keyed = {task_key("group", *group): group for group in groups}
    group_of = {patient: key for key, group in keyed.items() for patient in group}
    tissues = {"positive": sheet.positive, "negative": sheet.negative}
    return {
        "patients": [
            {
                "key": task_key(patient),
                "group": group_of[patient],
                "files": [file.key for file in own],
                "spec": task_spec("repertoire.clones", ClonesJob, settings, patient=patient, files=own),
                "fold_spec": task_spec("repertoire.fold", FoldJob, settings, patient=patient),
            }
            for patient, own in files.items()
        ],
        "cohort": task_spec("repertoire.cohort", CohortJob, settings, **tissues),
        "groups": [
            {"key": key, "spec": task_spec("repertoire.tune", TuneJob, settings, group=group)}
            for key, group in keyed.items()
        ],
        "final": {
            "key": task_key("final", "nobody held out"),
            "group": next(reversed(keyed)),  # The smallest, so its tuning saw the most patients.
            "fold_spec": task_spec("repertoire.fold", FoldJob, settings, patient=None),
        },
        "network": any(MODELS[name].network for name in models if name in MODELS),
    }
