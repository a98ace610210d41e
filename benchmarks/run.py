"""Run the benchmarks named on the command line, or all of them, which takes a few hours."""

import subprocess
import sys
from pathlib import Path

from timing import DATA

FOLDER = Path(__file__).parent
ARGUMENTS = {"annotation": [DATA / "bcr"]}

if __name__ == "__main__":
    names = sys.argv[1:] or sorted({path.stem for path in FOLDER.glob("*.py")} - {"run", "timing"})
    failed = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, FOLDER / f"{name}.py", *ARGUMENTS.get(name, [])]).returncode:
            failed.append(name)
    sys.exit(f"Did not finish: {', '.join(failed)}" if failed else 0)
