"""Put a results folder in a user's folder. Only files that an earlier ``run.json`` lists are deleted."""

import fcntl
import json
import os
import shutil
import tempfile
from pathlib import Path

from oncosift.errors import InputError, examples


def publish(results: Path, folder: Path) -> None:
    """Copy first and then only rename, so that a full disk leaves earlier results as they were.

    The folder itself stays, since it may be the working folder of the notebook that calls this.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        earlier, fresh = listed_files(folder), listed_files(results)
        if theirs := sorted(name for name in fresh - earlier if os.path.lexists(folder / name)):
            raise InputError(
                f"{folder} holds {examples(theirs)}, which oncosift did not write and would overwrite. "
                "Choose another folder."
            )
        with tempfile.TemporaryDirectory(dir=folder, prefix=".incoming-") as scratch:
            shutil.copytree(results, scratch, dirs_exist_ok=True)
            # The report goes first and comes last, so that it never stands beside another run's tables.
            for name in sorted(earlier - {"run.json"}, key=lambda name: name != "report.html"):
                (folder / name).unlink()
            for name in sorted(fresh, key=lambda name: (name != "run.json", name == "report.html")):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).replace(folder / name)
    finally:
        os.close(lock)


def listed_files(folder: Path) -> set[str]:
    """The files in the folder that its ``run.json`` names."""
    try:
        manifest = json.loads((folder / "run.json").read_bytes())
        names = set(manifest["files"]) if manifest["versions"]["oncosift"] else set()
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()
    inside = folder.resolve()
    return {n for n in names if (folder / n).is_file() and (folder / n).resolve().is_relative_to(inside)}
