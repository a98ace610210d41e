"""The default repertoire analysis through Nextflow, at the paper's size or another, by process."""

import argparse
import secrets
import tempfile
from pathlib import Path

import pandas as pd
from timing import ONCOSIFT, timed

RAW_TRACE = "trace.raw = true\n"


def measure(folder, patients, clones):
    size = ["--patients", patients, "--clones", clones, "--seed", secrets.randbits(20)]
    timed(folder, ONCOSIFT, "simulate", "repertoire", "--outdir", "cohort", *size)
    (folder / "raw.config").write_text(RAW_TRACE)
    cpu, wall = timed(folder, ONCOSIFT, "run", "--samplesheet", "cohort/samplesheet.csv", "-c", "raw.config")

    results = folder / "results"
    samples = pd.read_csv(results / "repertoire/samples.tsv", sep="\t")
    model = pd.read_csv(results / "repertoire/models.tsv", sep="\t", index_col="model").loc["ensemble"]
    print(
        f"{patients} patients, {samples['sequences'].sum():,} sequences, "
        f"{samples['training_sequences'].sum():,} for training: {cpu / 60:.1f} CPU minutes, "
        f"{wall / 60:.1f} minutes in all. Mean AUC {model['mean_auc']:.3f}.\n"
    )
    trace = pd.read_csv(results / "pipeline_info/trace.txt", sep="\t")
    print("| process | tasks | CPU-s | largest GB |\n|---|---|---|---|")
    for name, tasks in trace.groupby(trace["name"].str.extract(r"(\w+)(?: |$)")[0], sort=False):
        seconds = (tasks["realtime"] / 1000 * tasks["%cpu"] / 100).sum()
        print(f"| {name} | {len(tasks)} | {seconds:.0f} | {tasks['peak_rss'].max() / 1e9:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=90)
    parser.add_argument("--clones", type=int, default=5750, help="About 600,000 training sequences in all.")
    parser.add_argument("--keep", type=Path, help="Work in this folder, and leave it.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        measure(folder, options.patients, options.clones)


if __name__ == "__main__":
    main()
