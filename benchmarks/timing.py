"""Time whole commands, with all the processes that they start."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
ONCOSIFT = Path(sys.executable).with_name("oncosift")
DATA = Path(os.environ.get("ONCOSIFT_DATA", ROOT.parent / "shared" / "data"))


def timed(folder, *command, check=True):
    """Run a command in a folder, and return its CPU seconds and wall seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(done.stdout[-3000:] + done.stderr[-3000:])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.monotonic() - start
