"""CPU time and peak memory of EVALUATE and REPORT on a paper-sized study, with drawn scores.

Each step runs in a process of its own, as in the pipeline.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from repertoire.evaluation.scored import final_fit, scored_cohort, scored_fold, with_sequences  # noqa: E402

MODELS = "vj length shm cnn kmer boost ensemble ensemble_paper ensemble_no_cnn entropy ensemble_entropy"


def stage(folder, patients, sequences):
    """Every patient has the same drawn sequences, under other scores."""
    effects = dict.fromkeys(MODELS.split(), 0.3)
    fold = scored_fold("", effects, 1, sequences)
    scores = fold.sequences.filter(like="score_").columns
    names = [f"P{number}" for number in range(patients)]
    for number, name in enumerate(names):
        drawn = fold.sequences.groupby("tissue", sort=False)[scores].sample(frac=1, random_state=number)
        rows = fold.sequences.assign(**{column: drawn[column].to_numpy() for column in scores})
        with_sequences(replace(fold, patient=name), rows).write(folder / "folds" / name)
    cohort = scored_cohort([replace(fold, patient=name) for name in names], effects)
    cohort.write(folder / "cohort")
    final_fit(cohort, fold).write(folder / "final")


def measure(folder, step):
    command = [sys.executable, ROOT / "bin" / "repertoire.py", step]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, text=True) as process:
        process.stdin.write(json.dumps({"settings": {}, "arguments": {}}))
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{step} failed")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"| {step} | {usage.ru_utime + usage.ru_stime:.0f} | {gigabytes:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=90)
    parser.add_argument("--sequences", type=int, default=20_000, help="in each sample")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stage(folder, options.patients, options.sequences)
        print(f"{options.patients} patients, {2 * options.patients * options.sequences:,} scored sequences\n")
        print("| step | CPU-s | peak memory, GB |\n|---|---|---|")
        measure(folder, "evaluate")
        measure(folder, "report")
        print(f"\nreport.html is {(folder / 'repertoire' / 'report.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
