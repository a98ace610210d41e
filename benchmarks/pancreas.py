"""The pancreas cohort through Nextflow, beside immuneML's 3-mer logistic regression leaving one patient out.

immuneML is used if `immune-ml` is on PATH: pip install immuneML==3.0.27 'pandas<3', in its own environment.
"""

import json
import secrets
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score
from timing import DATA, ONCOSIFT, timed

SHEET = DATA / "bcr" / "pdac" / "samplesheet.csv"


def with_oncosift(folder, models, model):
    options = ["--samplesheet", SHEET, "--models", models, "--seed", secrets.randbits(20)]
    cpu, wall = timed(folder, ONCOSIFT, "run", *options)
    found = pd.read_csv(folder / "results/repertoire/models.tsv", sep="\t", index_col="model").loc[model]
    return f"{cpu:.0f} | {wall:.0f} | {found['mean_auc']:.3f} | {found['tissue_auc']:.3f}"


def with_immuneml(folder):
    sheet = pd.read_csv(SHEET)
    sheet["filename"] = sheet["patient"] + "_" + sheet["tissue"] + ".tsv"
    for row in sheet.itertuples():
        table = pd.read_csv(SHEET.parent / row.file, sep="\t").dropna(subset="junction_aa")
        table = table[["sequence_id", "locus", "productive", "v_call", "j_call", "junction", "junction_aa"]]
        table = table.assign(cdr3_aa=table["junction_aa"].str[1:-1], duplicate_count=1)
        table.to_csv(folder / row.filename, sep="\t", index=False)
    sheet[["filename", "patient", "tissue"]].to_csv(folder / "metadata.csv", index=False)
    source = {"path": str(folder), "is_repertoire": True, "metadata_file": str(folder / "metadata.csv")}
    by_patient = {"parameter": "patient", "min_count": 1}
    instruction = {
        "type": "TrainMLModel",
        "dataset": "pdac",
        "labels": ["tissue"],
        "settings": [{"encoding": "kmers", "ml_method": "logistic"}],
        "assessment": {
            "split_strategy": "leave_one_out_stratification",
            "split_count": sheet["patient"].nunique(),
            "leave_one_out_config": by_patient,
        },
        "selection": {"split_strategy": "random", "split_count": 1, "training_percentage": 1},
        "optimization_metric": "balanced_accuracy",
        "number_of_processes": 1,
    }
    definitions = {
        "datasets": {"pdac": {"format": "AIRR", "params": source}},
        "encodings": {"kmers": {"KmerFrequency": {"k": 3}}},
        "ml_methods": {"logistic": {"LogisticRegression": {"penalty": "l2"}}},
    }
    specification = {"definitions": definitions, "instructions": {"train": instruction}}
    (folder / "spec.yaml").write_text(json.dumps(specification))
    cpu, wall = timed(folder, "immune-ml", "spec.yaml", "out")
    calls = pd.concat(map(pd.read_csv, folder.glob("out/train/split_*/*_optimal/test_predictions.csv")))
    auc = roc_auc_score(calls["tissue_true_class"] == "tumor", calls["tissue_tumor_proba"])
    return f"{cpu:.0f} | {wall:.0f} | | {auc:.3f}"


def main():
    if not SHEET.exists():
        sys.exit(f"The pancreas cohort is not at {SHEET}. Set ONCOSIFT_DATA.")
    runs = {
        "immuneml": lambda folder: with_immuneml(folder) if shutil.which("immune-ml") else "not installed",
        "kmer": lambda folder: with_oncosift(folder, "kmer", "kmer"),
        "default": lambda folder: with_oncosift(folder, "default", "ensemble"),
    }
    print("| run | CPU-s | wall s | mean sequence AUC | tissue AUC |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or runs:
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {name} | {runs[name](Path(folder))} |", flush=True)


if __name__ == "__main__":
    main()
