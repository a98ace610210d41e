"""Call a function in a process of its own.

An analysis limits threads, points caches at folders and loads libraries that edit the environment. In a
worker none of that reaches the caller, and the numbers are those of a pipeline task.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from oncosift import runtime
from oncosift.errors import InputError


def call(function: str, *arguments: Any) -> Any:
    """Return or raise what ``"module:name"`` does. Unlike multiprocessing, this reruns no user's script."""
    with tempfile.TemporaryDirectory() as scratch:
        reply = Path(scratch, "reply")
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__, function, reply],
            input=pickle.dumps(arguments),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            capture_output=True,
        )
        if done.returncode:
            raise RuntimeError(
                f"oncosift's worker process ended with status {done.returncode}; -9 usually means that "
                f"memory ran out.\n{done.stderr.decode(errors='replace')[-4000:]}"
            )
        error, value = pickle.loads(reply.read_bytes())
    if error:
        raise error
    return value


def _serve(function: str, reply: str) -> None:
    runtime.prepare()
    outcome: tuple[Exception | None, Any]
    try:
        outcome = None, resolve_name(function)(*pickle.load(sys.stdin.buffer))
    except InputError as error:
        outcome = error, None
    except OSError as error:
        error.add_note(traceback.format_exc())
        outcome = error, None
    Path(reply).write_bytes(pickle.dumps(outcome))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
