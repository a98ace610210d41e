"""The plan's tasks for the files of a sample sheet."""

import re
import shlex
from pathlib import PurePosixPath
from typing import Any

from oncosift.errors import InputError
from oncosift.identity import task_key
from oncosift.inputs.samplesheet import SampleSheet, SheetRow
from oncosift.settings.parameters import Settings
from oncosift.steps.repertoire.annotate import AnnotateJob
from oncosift.steps.spec import task_spec

# CHECK cannot open the files, and MiXCR itself tells their format by name.
_READS = re.compile(r"\.(fastq|fq|fasta|fa)(\.gz)?$", re.IGNORECASE)


def named_files(sheet: SampleSheet, sheet_name: str) -> list[dict[str, str]]:
    """Every file's URI, and how a message names its place in the sheet."""
    return [
        {"uri": uri, "where": f'{sheet_name}, patient "{row.patient}", tissue "{row.tissue}"'}
        for row in sheet.rows
        for uri in row.files
    ]


def file_tasks(sheet: SampleSheet, settings: Settings) -> list[dict[str, Any]]:
    """One task a row. It knows neither patient nor tissue, so a relabelled file is not read again."""
    return [
        {
            "key": task_key(PurePosixPath(row.names[0]).name, *row.names),
            "uris": row.files,
            "mixcr": (mixcr := _mixcr_arguments(row, settings)),
            "spec": task_spec(
                "repertoire.annotate", AnnotateJob, settings, names=row.names, from_mixcr=bool(mixcr)
            ),
        }
        for row in sheet.rows
    ]


def _mixcr_arguments(row: SheetRow, settings: Settings) -> str | None:
    """The preset and the user's arguments, quoted so that the shell passes them on as they are."""
    if settings.annotator != "mixcr" or not (len(row.files) == 2 or _READS.search(row.files[0])):
        return None
    try:
        return shlex.join([settings.mixcr_preset, *shlex.split(settings.mixcr_args)])
    except ValueError as error:
        raise InputError(f"--mixcr_args {settings.mixcr_args}: {error}.") from error
