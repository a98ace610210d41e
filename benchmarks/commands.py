"""The commands that users wait for. Each short one is the best of three, after the demonstration."""

import secrets
import tempfile
from pathlib import Path

import pandas as pd
from timing import ONCOSIFT, ROOT, timed


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, seed = Path(scratch), secrets.randbits(20)
        print("| command | CPU-s | wall s |\n|---|---|---|")
        cpu, wall = timed(folder, ONCOSIFT, "run", "-profile", "test")
        print(f"| `run -profile test` | {cpu:.0f} | {wall:.0f} |", flush=True)

        one = ["simulate", "repertoire", "--patients", 1, "--clones", 3000, "--seed", seed]
        timed(folder, ONCOSIFT, *one, "--outdir", "tables")
        timed(folder, ONCOSIFT, *one, "--outdir", "reads", "--reads")
        timed(
            folder, ONCOSIFT, "simulate", "subtype", "--patients", 833, "--seed", seed, "--outdir", "matrix"
        )
        for name in ("tables", "reads"):
            pd.read_csv(folder / name / "samplesheet.csv")[:1].to_csv(folder / name / "one.csv", index=False)
        mates = sorted(folder.glob("reads/samples/*_normal_R*"))
        repertoire = ["predict", "results/repertoire/model", "-o", "out.tsv", "--samplesheet"]
        commands = {
            "`--help`": ["--help"],
            "`run --help`": ["run", "--help"],
            "`check`, one table": ["check", "--samplesheet", "tables/one.csv"],
            "`check`, one pair of FASTQ files": ["check", "--samplesheet", "reads/one.csv"],
            "`check`, 833 x 2,058": [
                "check",
                "--expression=matrix/expression.tsv",
                "--clinical=matrix/clinical.csv",
            ],
            "`annotate`, one pair of FASTQ files": ["annotate", *mates, "-o", "out.tsv"],
            "`predict`, one table": [*repertoire, "tables/one.csv"],
            "`predict`, one pair of FASTQ files": [*repertoire, "reads/one.csv"],
        }
        matrix = pd.read_csv(ROOT / "assets/test/subtype/expression.tsv.gz", sep="\t")
        matrix.iloc[:, :2].to_csv(folder / "one.csv", index=False)
        commands["`predict`, one proteome"] = ["predict", "results/subtype/model", "one.csv", "-o", "out.tsv"]
        for name, arguments in commands.items():
            # One sample is too few for a run, so check reads it and then says so.
            cpu, wall = min(
                timed(folder, ONCOSIFT, *arguments, check="one" not in name or "check" not in name)
                for _ in range(3)
            )
            print(f"| {name} | {cpu:.2f} | {wall:.2f} |", flush=True)


if __name__ == "__main__":
    main()
