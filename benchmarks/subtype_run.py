"""Default subtype runs through ``oncosift run``: the paper's size, simulated, and the public cohorts."""

import argparse
import json
import resource
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from oncosift.subtype.simulate import simulate_subtype
from subtype import cohorts

KEYS = ("k", "structure_p", "logrank_p", "heldout_p", "validation_logrank_p")


def simulated(folder, patients, features):
    simulate_subtype(folder, patients, 1, secrets.randbits(20), features)
    return {"expression": folder / "expression.tsv", "clinical": folder / "clinical.csv"}


def validated(name, other):
    return cohorts.files_of(name) | cohorts.files_of(other, "validation_")


STUDIES = {
    "833x2058": lambda folder: simulated(folder, 833, 2058),
    "ACRG+GSE26901": lambda _: validated("ACRG", "GSE26901"),
    "GSE26901+ACRG": lambda _: validated("GSE26901", "ACRG"),
    **{name: lambda _, name=name: cohorts.files_of(name) for name in cohorts.COHORTS},
}


def measure(folder, parameters):
    """CPU seconds, wall seconds and ``summary.json``."""
    options = [text for name, value in parameters.items() for text in (f"--{name}", str(value))]
    command = [
        Path(sys.executable).with_name("oncosift"),
        "run",
        "--seed",
        str(secrets.randbits(20)),
        *options,
    ]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    summary = json.loads((folder / "results" / "subtype" / "summary.json").read_bytes())
    return sum(after[:2]) - sum(before[:2]), time.monotonic() - start, summary


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    print(f"| study | CPU-s | wall s | {' | '.join(KEYS)} |\n|{'---|' * (3 + len(KEYS))}")
    for name in parser.parse_args().studies:
        with tempfile.TemporaryDirectory() as folder:
            parameters = STUDIES[name](Path(folder))
            if not parameters["expression"].exists():
                print(f"| {name} | not beside the checkout |")
                continue
            cpu, wall, summary = measure(Path(folder), parameters)
        found = " | ".join("" if summary[key] is None else f"{summary[key]:.2g}" for key in KEYS)
        print(f"| {name} | {cpu:.0f} | {wall:.0f} | {found} |", flush=True)


if __name__ == "__main__":
    main()
