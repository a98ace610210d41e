"""Matrices and clinical tables that invite a wrong reading."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs.writing import refusal, write

from oncosift.inputs.clinical.read import read_clinical
from oncosift.inputs.cohort import read_cohort
from oncosift.inputs.expression.read import read_expression
from oncosift.settings.inputs import CohortFiles

CASES = Path(__file__).parents[1] / "cases"
GDC = CASES / "gdc-two-time-columns/clinical.tsv"


def saved(path, table, **options):
    table.to_csv(path, **options)
    return path


def test_an_ascii_locale():
    variables = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", "from oncosift.cli import main; main()", "check", "--clinical"]
    path = CASES / "ascii-locale-traceback/clinical.csv"
    printed = subprocess.run([*command, path], env=variables, capture_output=True, check=True).stdout.decode()
    assert "3 samples, 2 events" in printed and "Zoë1" in printed


@pytest.mark.parametrize(
    ("time", "event", "events"),
    [
        ("Disease Free (Months)", "Disease Free Status", 6),
        ("Progress Free Survival (Months)", "Progression Free Status", 7),
    ],
)
def test_cbioportal_endpoints(time, event, events):
    path = CASES / "cbioportal-endpoint-mispaired/clinical.tsv"
    for files in (CohortFiles(time_column=time), CohortFiles(event_column=event)):
        found = read_clinical(path, files).summary()
        assert (found["names"]["time"], found["names"]["event"], found["events"]) == (time, event, events)
    mixed = CohortFiles(time_column=time, event_column="Overall Survival Status")
    assert "is the event of overall survival" in refusal(read_clinical, path, mixed)


@pytest.mark.parametrize(
    ("time", "event"),
    [
        ("PFI.time", "PFI"),
        ("DFS_MONTHS", "DFS_STATUS"),
        ("Months of disease-specific survival", "Disease-specific Survival status"),
        ("Relapse Free Status (Months)", "Relapse Free Status"),
        ("days_to_recurrence", "recurrence"),
        ("rfsTime", "rfsEvent"),
    ],
)
def test_other_endpoints_find_their_own_column(tmp_path, time, event):
    path = write(tmp_path / "c", [["sample", "OS.time", "OS", time, event], ["A", 9, 0, 4, 1]])
    for files in (CohortFiles(time_column=time), CohortFiles(event_column=event)):
        assert read_clinical(path, files).outcome.loc["A"].tolist() == [4, 1]


def test_an_unknown_endpoint_is_not_given_the_deaths(tmp_path):
    path = write(tmp_path / "c", "sample,os_months,os_status,ttnt\nA,9,0,4\n")
    assert "--event_column" in refusal(read_clinical, path, CohortFiles(time_column="ttnt"))


def test_a_table_of_one_endpoint_needs_one_name(tmp_path):
    path = write(tmp_path / "c", "sample,time,relapse\nA,9,1\n")
    assert read_clinical(path, CohortFiles(event_column="relapse")).outcome.loc["A"].tolist() == [9, 1]


@pytest.mark.parametrize("named", [None, "days_to_death", "days_to_last_follow_up"])
def test_gdc_times(named):
    table = pd.read_csv(GDC, sep="\t", index_col=0, na_values="'--")
    expected = table["days_to_death"].fillna(table["days_to_last_follow_up"])
    found = read_clinical(GDC, CohortFiles(time_column=named))
    assert found.outcome["time"].to_dict() == expected.to_dict()
    assert (found.outcome["event"].sum(), found.time_unit) == (12, "days")


def test_gdc_with_prefixes_and_a_row_for_each_therapy(tmp_path):
    table = pd.read_csv(GDC, sep="\t").drop(columns="project_id")
    table.columns = [
        "cases.submitter_id",
        "demographic.days_to_death",
        "demographic.vital_status",
        "diagnoses.days_to_last_follow_up",
    ]
    twice = pd.concat(table.assign(treatment_type=kind) for kind in ("Radiation", "Drug"))
    found = read_clinical(saved(tmp_path / "c", twice, index=False), CohortFiles())
    pd.testing.assert_frame_equal(found.outcome, read_clinical(GDC, CohortFiles()).outcome)


def test_the_last_contact_alone_is_refused(tmp_path):
    path = saved(tmp_path / "c", pd.read_csv(GDC, sep="\t").drop(columns="days_to_death"), index=False)
    message = refusal(read_clinical, path, CohortFiles(time_column="days_to_last_follow_up"))
    assert "8 of the 12 samples with an event have no time" in message


def test_clinical_columns_are_no_features(tmp_path):
    path = CASES / "clinical-columns-as-features/cohort.csv"
    table = pd.read_csv(path, index_col=0)
    genes = sorted(table.columns[6:])
    assert list(read_expression(path).values) == genes
    both = saved(tmp_path / "both", table.assign(marker=np.linspace(80.5, 900.5, 30)))
    files = CohortFiles(time_column="survival", event_column="eventdeath")
    found = read_cohort(files, {"expression": both, "clinical": both}, ["marker"]).expression
    assert (list(found.values), found.scale) == (genes, "log")


@pytest.mark.parametrize("name", ["htseq.tsv", "star.tsv"])
def test_unassigned_reads_are_no_genes(name):
    found = read_expression(CASES / "count-summary-rows" / name)
    assert (found.values.shape, found.kind) == ((6, 24), "counts")


def test_a_matrix_needs_its_ids(tmp_path):
    assert "no column of ids" in refusal(read_expression, CASES / "matrix-without-id-column/expression.csv")
    assert "no column of ids" in refusal(read_expression, write(tmp_path / "m", "T1,T2\n50,7\n0,9\n31,2\n"))
    for corner in ("Entrez", "ID_REF", "", "probe", "EG"):
        entrez = write(tmp_path / "m", f"{corner},T1,T2\n7157,5.5,7\n672,1,9\n25,3,2\n")
        assert list(read_expression(entrez).values) == ["25", "672", "7157"]


def test_one_sample_s_file_is_refused(tmp_path):
    kallisto = write(tmp_path / "k", "target_id,length,eff_length,est_counts,tpm\nT1,900,750,31,2.5\n")
    for path in (CASES / "salmon-quant/quant.sf", kallisto):
        assert "one sample's file" in refusal(read_expression, path)


@pytest.mark.parametrize("heading", ["Pos", "Residue", "N.Sequences", "N.Proteotypic.Sequences"])
def test_a_column_that_is_no_sample_does_not_decide_the_scale(tmp_path, heading):
    table = pd.read_csv(CASES / "position-column/phospho.csv", index_col=0)
    path = saved(tmp_path / "m", table.rename(columns={"Pos": heading}))
    expected = table.drop(columns="Pos").T.sort_index(axis=1)
    for known in ((), list(expected.index)):
        found = read_expression(path, known_samples=known)
        pd.testing.assert_frame_equal(found.values, expected, check_names=False)


def test_a_sample_on_another_scale_is_refused(tmp_path):
    table = pd.read_csv(CASES / "position-column/phospho.csv", index_col=0).drop(columns="Pos")
    path = saved(tmp_path / "m", table.assign(S03=2 ** table["S03"]))
    assert '"S03" are too large' in refusal(read_expression, path, known_samples=list(table))


def test_diann_gene_matrix(tmp_path):
    text = "Genes,N.Sequences,N.Proteotypic.Sequences,a.raw,b.raw\nTP53,4,3,1e5,2e5\nALB,90,80,3e8,4e8\n"
    assert list(read_expression(write(tmp_path / "m", text)).values.index) == ["a", "b"]
