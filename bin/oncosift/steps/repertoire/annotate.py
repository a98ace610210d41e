"""ANNOTATE: one file, or a pair of mates, to a receptor table."""

from pathlib import Path

from oncosift.repertoire.annotation import annotate_file
from oncosift.settings.inputs import Annotation
from oncosift.steps.task import staged_inputs


def run(
    settings: Annotation, key: str, names: list[str], from_mixcr: bool = False, part: str | None = None
) -> None:
    paths = staged_inputs()
    files = [paths[name] for name in ("file", "file2") if name in paths]
    annotate_file(files, names, settings, paths, from_mixcr, part).write(Path(key))
