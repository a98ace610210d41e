"""From the parameters and the sample sheet to what will be done, or to every fault that they have."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from oncosift.errors import Faults
from oncosift.inputs.receptors.samplesheet import SampleSheet, SheetRow, read_samplesheet
from oncosift.repertoire.clones import Origin
from oncosift.repertoire.design import Design
from oncosift.repertoire.selection import requested_models
from oncosift.settings.parameters import RepertoireSettings


@dataclass(frozen=True)
class Plan:
    sheet: SampleSheet
    design: Design
    patients: dict[str, list[SheetRow]]
    """Each patient's rows of the sheet, sorted by patient."""
    validation: list[str]
    """The patients who are set aside, and are in no fold or group."""
    folds: list[list[str]]
    groups: list[list[str]]
    """The patients whose folds share a tuning task. The saved model uses the last group's tuning."""
    models: list[str]
    """The models that were asked for. The samples' columns decide which of them can run."""


def make_plan(
    settings: RepertoireSettings, paths: Mapping[str, Path], sheet_folder: str | None = None
) -> Plan:
    """Check all that can be checked without opening a sample's file."""
    faults = Faults()
    if "germline" in paths:
        from oncosift.reads.germline import load_germline

        with faults.collect():
            load_germline(paths["germline"])
    try:
        shlex.split(settings.mixcr_args)
    except ValueError as error:
        faults.append(f"--mixcr_args {settings.mixcr_args}: {error}.")
    with faults.collect():
        models = requested_models(settings.models)
    with faults.collect():
        sheet = listed_samples(settings, paths, sheet_folder)
        patients: dict[str, list[SheetRow]] = {}
        for row in sheet.rows:
            patients.setdefault(row.patient, []).append(row)
        validation = [patient for patient, rows in patients.items() if rows[0].set_aside]
        people = {
            name: {row.group for row in rows} for name, rows in patients.items() if name not in validation
        }
        design = Design(sheet.positive, sheet.negative).of(people)
        groups = design.tuning_groups(people, settings.tuning_groups, settings.seed)
    faults.raise_any()
    return Plan(sheet, design, patients, validation, design.folds(people, settings.seed), groups, models)


def origin(row: SheetRow) -> Origin:
    return Origin(row.sample, row.tissue, row.group, row.batch)


def listed_samples(
    settings: RepertoireSettings, paths: Mapping[str, Path], sheet_folder: str | None = None
) -> SampleSheet:
    """The sheet, whose files are relative to ``sheet_folder``: a path or URI, by default the sheet's own."""
    path = paths["samplesheet"]
    return read_samplesheet(path, sheet_folder or str(path.absolute().parent), settings).with_shown_names()


def missing_files(rows: Iterable[SheetRow], sheet_name: str) -> Faults:
    """For work that is done without Nextflow to fetch the files."""
    faults, remedy = Faults(), "Correct the path, or download it first."
    for row in rows:
        for name, file in zip(row.names, row.files, strict=True):
            if not Path(file).is_file():
                faults.add(f'{sheet_name}: "{name}" is not a file on this machine. {remedy}', name)
    return faults
