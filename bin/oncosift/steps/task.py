"""The entry point of every task, and the places where a task finds its files."""

import json
import sys
from importlib import import_module
from pathlib import Path

from pydantic import validate_call

from oncosift import runtime
from oncosift.errors import InputError

INPUT_FAULT = 65  # EX_DATAERR


def staged_inputs() -> dict[str, Path]:
    """The user's files by parameter, which a process stages as ``inputs/<parameter>/<file name>``."""
    return {path.parent.name: path for path in Path("inputs").glob("*/*")}


def staged(parameter: str) -> Path | None:
    return staged_inputs().get(parameter)


def main(analysis: str) -> None:
    """Call ``run(settings, *key, **arguments)`` of the step on the command line, as standard input says."""
    runtime.prepare()
    step, *key = sys.argv[1:]
    run = import_module(f"oncosift.steps.{analysis}.{step}").run
    spec = json.load(sys.stdin)
    try:
        validate_call(run)(spec["settings"], *key, **spec["arguments"])
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(INPUT_FAULT)
