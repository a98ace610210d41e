"""When models read the isotypes of raw reads, and how they score a sample without isotypes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from oncosift.inputs.receptors.read import read_receptors
from oncosift.repertoire.columns import FEATURES, Offer, filled_columns, withheld_columns
from oncosift.repertoire.design import Design
from oncosift.repertoire.isotypes import over_isotypes
from oncosift.repertoire.simulate.cohort import simulate_repertoire, simulate_samples
from oncosift.repertoire.simulate.reads import with_constant_genes
from repertoire.analyses import of_sheet, predicted

FIXTURE = Path(__file__).parent / "data"


def fasta(path, table, bases):
    """``bases`` of the constant gene follow each sequence: one number for all, or one for each row."""
    records = [
        f">s{at};size={row.duplicate_count}\n{with_constant_genes([row.sequence], [row.isotype], reach)[0]}\n"
        for at, row in enumerate(table.itertuples())
        for reach in [bases if isinstance(bases, int) else bases[at]]
    ]
    path.write_text("".join(records))
    return path


def test_simulated_reads_give_the_isotypes_that_they_were_made_with(tmp_path):
    simulate_repertoire(tmp_path, 1, 1, 1, reads=True, constant_bases=20, clones=30)
    truth = next(iter(simulate_samples(1, 1, 1, clones=30)))[-1].drop_duplicates("junction")
    reads = read_receptors(sorted(tmp_path.glob("samples/P01_normal_R*")), fold_errors=True).table
    both = reads.merge(truth, on="junction")
    assert len(both) >= 30 and (both["isotype_x"] == both["isotype_y"].str[:4]).all()


@pytest.mark.parametrize(
    ("kind", "missing", "withheld"), [("reads", 2, False), ("reads", 12, True), ("airr", 12, False)]
)
def test_reads_that_stop_short_in_one_group_give_no_model_the_isotype(kind, missing, withheld):
    whole = pd.DataFrame("x", range(100), [*FEATURES, "junction", "clone_id"])
    short = whole.assign(isotype=[None] * missing + ["IGHM"] * (100 - missing))
    offers = [
        Offer(patient, tissue, kind, "reads", filled_columns(table))
        for patient in "ab"
        for tissue, table in (("tumor", whole), ("normal", short))
    ]
    assert ("isotype" in withheld_columns(offers, Design("tumor", "normal", "paired"))) == withheld


def test_a_missing_isotype_is_averaged_over_those_of_rows_with_as_many_mutations():
    shares = {"IGHG": [0.1] + [0.75] * 7, "IGHM": [0.9] + [0.25] * 7}
    log_odds = over_isotypes(
        lambda rows: np.where(rows["isotype"] == "IGHG", np.log(4), np.log(0.25)),
        pd.DataFrame({"mut_total": [0, 12]}),
        shares,
    )
    assert expit(log_odds) == pytest.approx([0.1 * 0.8 + 0.9 * 0.2, 0.75 * 0.8 + 0.25 * 0.2])


def test_a_new_model_reads_the_isotypes_of_reads_and_draws_none(tmp_path, monkeypatch):
    simulate_repertoire(tmp_path, 5, 2, 3, clones=100)
    of_sheet(tmp_path / "samplesheet.csv", models="boost").findings().model.write(tmp_path / "model")
    monkeypatch.setattr("oncosift.repertoire.predict.draw_isotypes", None)
    table = next(iter(simulate_samples(1, 2, 3, clones=100)))[-1]
    partial = [0 if at % 8 == 0 else 20 for at in range(len(table))]
    files = [fasta(tmp_path / f"{at}.fasta", table, bases) for at, bases in enumerate([20, 0, partial])]
    scores, _ = predicted(tmp_path / "model", [*files, tmp_path / "samples/P01_normal.tsv.gz"])
    reaching, short, some_short, of_table = scores["score"]
    assert scores["isotypes_imputed"].tolist() == [False, True, True, False]
    assert short == pytest.approx(some_short, abs=1e-9)
    assert abs(reaching - of_table) < abs(short - of_table)


def test_a_model_of_format_1_gives_reads_the_score_that_its_release_gave(tmp_path):
    table = pd.read_table(FIXTURE / "aligned.tsv").rename(columns={"c_call": "isotype"})
    scores, _ = predicted(FIXTURE / "model_v1", [fasta(tmp_path / "reads.fasta", table, 30)])
    assert scores["isotypes_imputed"].all()
    assert scores["score"][0] == pytest.approx(0.346473, abs=1e-5)
