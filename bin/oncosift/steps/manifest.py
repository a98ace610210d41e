"""``run.json``: what made a results folder, and which files in it are the pipeline's."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from oncosift.settings.base import Group


class ReportJob(Group):
    """The job of an analysis's last task."""

    parameters: dict[str, Any]
    versions: dict[str, str]


def write_manifest(folder: Path, job: ReportJob, inputs: Mapping[str, str], verdict: Sequence[str]) -> None:
    """Finish a results folder. ``inputs`` maps each input's name to its SHA-256."""
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    manifest = {
        "verdict": list(verdict),
        "parameters": job.parameters,
        "versions": job.versions,
        "inputs": dict(sorted(inputs.items())),
        "files": sorted(files | {"run.json"}),
    }
    (folder / "run.json").write_text(json.dumps(manifest, indent=1), encoding="utf-8")
