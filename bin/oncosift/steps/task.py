"""The entry point of every task, and the places where a task finds its files."""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

from oncosift import runtime
from oncosift.errors import InputError

INPUT_FAULT = 65  # EX_DATAERR


def staged_inputs() -> dict[str, Path]:
    """The user's files by parameter, which a process stages as ``inputs/<parameter>/<file name>``."""
    return {path.parent.name: path for path in Path("inputs").glob("*/*")}


def staged(parameter: str) -> Path | None:
    return staged_inputs().get(parameter)


def main(analysis: str) -> None:
    """Call ``run(job, *arguments)`` of the step named on the command line, with the job on standard input."""
    runtime.prepare()
    step, *arguments = sys.argv[1:]
    run = import_module(f"oncosift.steps.{analysis}.{step}").run
    job = get_type_hints(run)["job"].model_validate(json.load(sys.stdin)["job"])
    try:
        run(job, *arguments)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(INPUT_FAULT)
