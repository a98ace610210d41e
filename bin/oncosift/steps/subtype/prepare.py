"""PREPARE: ``inputs/`` to ``prepared/`` and ``splits/<split>.zip``."""

from pathlib import Path

from oncosift.settings.subtype import PrepareStage
from oncosift.steps.subtype.files import write_split
from oncosift.steps.task import staged_inputs
from oncosift.subtype.prepare_study import prepare_study
from oncosift.subtype.study import read_study


def run(settings: PrepareStage, checksums: dict[str, str]) -> None:
    """``checksums`` only makes the task rerun if two files change places, which Nextflow would not see."""
    prepared, splits = prepare_study(read_study(settings, staged_inputs()), settings)
    prepared.write(Path("prepared"))
    for split in splits:
        write_split(split)
