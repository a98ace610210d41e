import json
from pathlib import Path

import airr
import numpy as np
import pandas as pd
import pytest

from oncosift.model_folder import SavedModel
from oncosift.repertoire.simulate.cohort import simulate_repertoire
from repertoire.analyses import (
    results_folder,
)
from repertoire.evaluation.scored import AWKWARD

PARAMETERS = {"models": "ensemble_no_cnn,entropy", "positive": "tumor", "negative": "normal"}
COLUMNS = {
    "samples": "patient tissue reads sequences clones training_clones "
    "top_clone_fraction clonal_entropy excluded",
    "fold_auc": "patient model auc n_positive n_negative",
    "tissue_scores": "patient tissue model mean median mode clone_mean",
    "models": "model mean_auc ci_low ci_high p_value tissue_auc tissue_ci_low tissue_ci_high "
    "paired_accuracy skipped",
    "comparisons": "level model_a model_b difference wilcoxon_p p_value p_adjusted",
}


def read(path):
    return pd.read_csv(path, sep="\t", converters={"patient": str})


def simulated_sheet(folder, patients, change_table=None):
    simulate_repertoire(folder, patients, effect=2, clones=60)
    sheet = pd.read_csv(folder / "samplesheet.csv")
    for file in sheet["file"] if change_table else ():
        change_table(pd.read_csv(folder / file, sep="\t")).to_csv(folder / file, sep="\t", index=False)
    return sheet


def run(folder, sheet, **parameters):
    sheet.to_csv(folder / "samplesheet.csv", index=False)
    return results_folder(folder / "samplesheet.csv", folder / "results", **parameters)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Awkward names; a patient with nothing, one with one tissue, and a third tissue."""
    folder = tmp_path_factory.mktemp("study")
    sheet = simulated_sheet(folder, len(AWKWARD))
    sheet["patient"] = np.repeat(AWKWARD, 2)
    sheet.loc[4, ["patient", "tissue"]] = "0127", "lymph/node"
    for file in sheet["file"][-2:]:
        pd.read_csv(folder / file, sep="\t", nrows=0).to_csv(folder / file, sep="\t", index=False)
    return run(folder, sheet, **PARAMETERS)


def test_tables_have_their_columns_and_the_manual_names_them_all(results):
    manual = (Path(__file__).parents[3] / "docs" / "outputs-repertoire.md").read_text()
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(read(results / f"{name}.tsv"))
    for path in results.glob("*.tsv"):
        assert not [name for name in (path.name, *read(path)) if f"`{name}`" not in manual]


def test_every_sample_is_listed_and_every_usable_one_scored(results):
    samples, scores = read(results / "samples.tsv"), read(results / "tissue_scores.tsv")
    assert set(samples.patient) == {"'=1+1" if name == "=1+1" else name for name in AWKWARD}
    assert samples.excluded.notna().sum() == samples.sequences_file.isna().sum() == 2
    assert set(scores.groupby("model").size()) == {20}
    assert set(read(results / "models.tsv").tissue_patients) == {10}


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_sequences_are_valid_airr_and_give_the_tissue_scores(results):
    samples = read(results / "samples.tsv").dropna(subset="sequences_file")
    means = (
        read(results / "tissue_scores.tsv")
        .query("model == 'ensemble_no_cnn'")
        .set_index(["patient", "tissue"])
    )
    assert (
        len({name.lower() for name in samples.sequences_file}) == len(list(results.glob("sequences/*"))) == 20
    )
    for sample in samples.itertuples():
        assert airr.validate_rearrangement(str(results / sample.sequences_file))
        rows = read(results / sample.sequences_file)
        assert (len(rows), rows.clone_id.nunique()) == (sample.sequences, sample.clones)
        mean = np.average(rows.score, weights=rows.duplicate_count * (rows.shared == "F"))
        assert mean == pytest.approx(means["mean"][sample.patient, sample.tissue], abs=1e-5)


def test_the_folder_is_complete_and_holds_real_files(results):
    manifest = json.loads((results / "run.json").read_text())
    assert "samples better than chance" in manifest["verdict"][0]
    assert {"report.html", "figures/tissue_roc.svg", "model/model.json"} <= set(manifest["files"])
    assert not any(path.is_symlink() for path in results.rglob("*"))
    assert len(SavedModel.read(results / "model").content["facts"]["held_out"]["positive"]) == 10


def test_the_summary_has_the_figures_of_the_main_model(results):
    summary = json.loads((results / "summary.json").read_text())
    row = read(results / "models.tsv").set_index("model").loc["ensemble_no_cnn"]
    assert (summary["design"], summary["model"], summary["patients"]) == ("mixed", "ensemble_no_cnn", 10)
    assert [summary["sample_auc"], summary["p_value"]] == pytest.approx(
        [row.tissue_auc, row.tissue_p], rel=1e-5
    )
    assert summary["verdict"] == json.loads((results / "run.json").read_text())["verdict"]


def test_three_patients_with_only_genes_and_clone_ids_under_the_published_tests(tmp_path):
    sheet = simulated_sheet(
        tmp_path, 3, lambda rows: rows[["sequence_id", "v_call", "j_call", "clone_id", "duplicate_count"]]
    )
    results = run(tmp_path, sheet, tests="published", permutations=1000, **PARAMETERS)
    models = read(results / "models.tsv").set_index("model")
    assert models.skipped[["shm", "length"]].notna().all()
    assert models.p_value["vj"] < 1 / 8 <= models.swap_p["vj"]
    assert "The shm model was skipped" in (results / "report.html").read_text()
