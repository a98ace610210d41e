"""Tables as portals and vendors serve them, and the parameters that overrule what is found."""

import gzip
import pickle
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
from inputs.writing import refusal, text_of, workbook, write

from oncosift.cli.describe import describe_cohort
from oncosift.hashing import checksum
from oncosift.inputs.clinical.read import read_clinical
from oncosift.inputs.clinical.sample_ids import bare_names, read_sample_map
from oncosift.inputs.cohort import read_cohort
from oncosift.inputs.expression.read import read_expression
from oncosift.inputs.file_names import bare_name, input_path
from oncosift.inputs.tables.stream import blocks
from oncosift.inputs.tables.table import first_full_row, open_table
from oncosift.request import local_files
from oncosift.settings.inputs import CohortFiles, MatrixLayout
from oncosift.settings.parameters import parse_settings
from oncosift.subtype.study import read_study

CASES = Path(__file__).parents[1] / "cases"
BOOK = CASES / "supplement-readme-sheet-first/TableS1.xlsx"
ROWS = [["gene", "A", "B"], ["TP53", 1.5, 2.5], ["EGFR", 3.5, ""], ["MYC", 5.5, 6.5]]


@pytest.mark.parametrize(
    ("file", "shape", "scale", "cell", "value"),
    [
        ("cptac-tmt/proteome.tmt10.tsv", (24, 24), "log2", ("CPT9900010003", "TP53"), 0.189),
        ("olink-long/npx.csv", (8, 24), "log2", ("S00", "OID90001"), 5.857),
        ("olink-wide/npx.csv", (8, 24), "log2", ("S00", "EGFR"), 11.103),
        ("perseus-annotation-rows/matrix.txt", (6, 24), "log", ("S01", "P90001"), 24.68),
        (
            "trailing-empty-cells-trimmed/proteinGroups.txt",
            (4, 5),
            "linear",
            ("S00", "P90001"),
            np.log2(8932660),
        ),
    ],
)
def test_matrices(file, shape, scale, cell, value):
    found = read_expression(CASES / file)
    assert (found.values.shape, found.scale, found.values.loc[cell]) == (shape, scale, pytest.approx(value))
    assert "trimmed" in file or "TP53" in set(found.symbols)


@pytest.mark.parametrize(
    ("case", "files"),
    [
        ("cptac-tmt", ["proteome.tmt10.tsv", "clinical.csv"]),
        ("featurecounts-bam-names", ["counts.txt", "clinical.csv"]),
        ("supplement-readme-sheet-first", ["TableS1.xlsx", "TableS1.xlsx"]),
        (
            "cbioportal-sample-file-as-map",
            ["data_protein.txt", "data_clinical_patient.txt", "data_clinical_sample.txt"],
        ),
    ],
)
def test_cohorts(case, files):
    paths = {
        name: CASES / case / file
        for name, file in zip(("expression", "clinical", "sample_map"), files, strict=False)
    }
    found = read_cohort(CohortFiles(), paths)
    assert (found.expression.values.shape, found.summary["matching"]["events"]) == ((24, 24), 12)


@pytest.mark.parametrize(
    ("file", "cause"),
    [("somascan-adat/study.adat", "ADAT"), ("matrix-empty-id-column/expression.csv", '"gene" is empty')],
)
def test_refusals_name_the_cause(file, cause):
    assert cause in refusal(read_expression, CASES / file)


def test_the_gdc(tmp_path):
    path = CASES / "gdc-2025-clinical/clinical.tsv"
    table = pd.read_csv(path, sep="\t").assign(**{"diagnoses.diagnosis_is_primary_disease": "true"})
    earlier = table.tail(1).assign(**dict.fromkeys(table.columns[[6, 9]], "'--"))
    pd.concat([table, earlier]).to_csv(tmp_path / "more", sep="\t", index=False)
    named = CohortFiles(time_column="diagnoses.days_to_last_follow_up")
    for file, files in ((path, CohortFiles()), (path, named), (tmp_path / "more", CohortFiles())):
        outcome = read_clinical(file, files).outcome
        assert (list(outcome["time"]), outcome["event"].sum()) == ([400, 820, 150, 1200, 900, 2400], 3)


def test_linkedomics():
    outcome = read_clinical(CASES / "linkedomics-tsi/clinical.tsi", CohortFiles()).outcome
    assert (len(outcome), outcome["event"].sum(), list(outcome.loc["TCGA.ZZ.9001"])) == (24, 12, [1956, 1])


def test_gaps_in_covariates_are_shown():
    clinical = read_clinical(CASES / "covariate-gaps-not-shown/c.csv", CohortFiles(), ["age", "grade"])
    text = "\n".join(describe_cohort({"clinical": clinical.summary()}))
    assert '"age" is missing for 6 of 40' in text and '"grade" is missing for 40 of 40' in text


def test_a_metastasis_is_not_averaged_with_its_primary_tumour(tmp_path):
    rows = [["PATIENT_ID", "SAMPLE_ID", "SAMPLE_TYPE"], ["P", "P1", "Primary"], ["P", "P2", "Metastasis"]]
    assert read_sample_map(write(tmp_path / "m", [*rows, ["Q", "Q2", "Metastasis"]])) == {
        "P1": "P",
        "Q2": "Q",
    }


def test_names_of_alignments():
    assert bare_names(["x/A_Aligned.sortedByCoord.out.bam", "B.sorted.bam", "C.1"]) == ["A", "B", "C.1"]


def test_trimmed_rows_and_files_cut_short(tmp_path):
    table = open_table(CASES / "trailing-empty-cells-trimmed/airr.tsv", first_full_row)
    (block,) = blocks(table, [6, 7], 10)
    assert [cells.to_pylist() for cells in block.columns.values()] == [
        ["120", "37", "5", "2"],
        ["GGA", "", "", "C"],
    ]
    trimmed = "gene\tA\tB\tC\nG1\t1.5\t2.5\nG2\t1.5\t3.5\t4.5\nG3\t5.5\t6.5\nG4\t7.5\t8.5\t9.5\n"
    assert read_expression(write(tmp_path / "e", trimmed)).values.loc["C"].count() == 2
    whole = "gene\tA\tB\tC\nG1\t1.5\t2.5\t3.5\nG2\t1.5\t3.5\t4.5\n"
    for text in (trimmed + "G5\t1.", whole + "G3\t1.5\t2", whole + "G3\t1.5\n", whole.replace("\t2.5", "")):
        assert "cut short" in refusal(read_expression, write(tmp_path / "e", text))


def test_a_zip_of_one_file(tmp_path):
    expected = read_expression(write(tmp_path / "plain", ROWS)).values
    text = text_of(ROWS).encode()
    for name, content in (("e.tsv", text), ("e.tsv.gz", gzip.compress(text)), ("e.xlsx", workbook(ROWS))):
        with zipfile.ZipFile(path := tmp_path / "e.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"folder/{name}", content)
            archive.writestr("__MACOSX/._e", "")
        assert read_expression(path).values.equals(expected)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other", "")
    assert "several files" in refusal(read_expression, path)
    path.write_bytes(path.read_bytes()[:-40])
    assert "cut short" in refusal(read_expression, path)


def test_rds(tmp_path):
    plain, path = write(tmp_path / "plain", ROWS), tmp_path / "e.rds"
    for index in (0, None):
        rdata.write_rds(path, pd.read_csv(plain, sep="\t", index_col=index))
        assert read_expression(path).values.equals(read_expression(plain).values)
    matrix = open_table(
        rdata.TESTDATA_PATH / "generated/test_full_named_matrix__xdr__version_3.rds", first_full_row
    )
    assert (matrix.header[:2], matrix.rows[1].cells) == (["", "dim1_0"], ["dim0_1", "4", "5", "6"])
    rdata.write_rds(path, [1, 2])
    assert "not a table" in refusal(read_expression, path)


def test_a_named_sheet(tmp_path):
    book = tmp_path / "b.xlsx"
    book.write_bytes(workbook(ROWS, [["gene", "C", "D"], *ROWS[1:]]))
    path = pickle.loads(pickle.dumps(local_files(CohortFiles(expression=f"{book}#sheet1"))["expression"]))
    assert [list(read_expression(one).values.index) for one in (book, path)] == [["A", "B"], ["C", "D"]]
    assert checksum(path) == checksum(book) and bare_name("https://host/b.xlsx#S 1") == "b.xlsx#S 1"
    assert '"B protein"' in refusal(read_expression, input_path(f"{BOOK}#C"))
    assert list(read_expression(book.rename(path.parent / path.name)).values.index) == ["C", "D"]


def test_a_stated_layout(tmp_path):
    rows = [["n", "name", "T_A", "T_B", "ratio"], ["x", "TP53", 1.5, 2.5, 0.1], ["y", "MYC", 3.5, 4.5, 0.2]]
    path = write(tmp_path / "e", rows)

    def read(**layout):
        return read_expression(path, "log2", layout=MatrixLayout(**layout)).values

    expected = {"MYC": {"A": 3.5, "B": 4.5}, "TP53": {"A": 1.5, "B": 2.5}}
    assert read(id_column="name", sample_pattern="T_(.+)").to_dict() == expected
    assert list(read(sample_pattern="T_.").index) == ["T_A", "T_B"]
    assert list(read(id_column="name", samples_in="rows").index) == ["MYC", "TP53"]
    assert list(read(id_column="name", samples_in="columns").index) == ["T_A", "T_B", "ratio"]
    assert "--sample_pattern" in refusal(read, sample_pattern="Z.*")
    assert "--id_column" in refusal(read, id_column="absent")
    assert "regular expression" in refusal(parse_settings, {"sample_pattern": "("})


def _files(folder, prefix, measured, followed, headings=("os_months", "os_event")):
    values = np.random.default_rng(len(prefix)).normal(20, 2, (30, len(measured))).round(2)
    matrix = [
        ["gene", *(f"{prefix}S{n}" for n in measured)],
        *([f"G{n}", *row] for n, row in enumerate(values)),
    ]
    clinical = [["sample", *headings], *([f"{prefix}S{n}", n + 1, n % 2] for n in followed)]
    tables = {f"{prefix}expression": matrix, f"{prefix}clinical": clinical}
    return {name: write(folder / name, rows) for name, rows in tables.items()}


def test_a_partial_overlap(tmp_path):
    matching = read_cohort(CohortFiles(), _files(tmp_path, "", range(100), range(70, 170))).summary[
        "matching"
    ]
    assert (
        matching["matched"] == 30
        and "30 of 100 samples with expression, and 15 of 50" in matching["notes"][-1]
    )
    assert "Only 5" in refusal(read_cohort, CohortFiles(), _files(tmp_path, "", range(100), range(95, 170)))


def test_a_validation_cohort_with_another_endpoint(tmp_path):
    def read(ours, theirs, **given):
        paths = _files(tmp_path, "", range(30), range(30), (f"{ours}_months", f"{ours}_event"))
        paths |= _files(
            tmp_path, "validation_", range(30), range(30), (f"{theirs}_months", f"{theirs}_event")
        )
        return read_study(parse_settings({"time_column": f"{ours}_months"} | given), paths)

    assert "validation cohort's is overall survival" in refusal(read, "dfs", "os")
    assert "disease-free" in refusal(read, "os", "dfs", validation_time_column="dfs_months")
    assert read("os", "os").second
    assert "recurrence-free" in " ".join(read("dfs", "rfs", validation_time_column="rfs_months").notes)


def test_a_wide_clinical_table_is_read_quickly(tmp_path):
    values = np.random.default_rng(1).normal(size=(181, 3832)).round(4).tolist()
    header = ["sample", "time", "event", *(f"G{n}" for n in range(3832))]
    path = write(tmp_path / "c", [header, *([f"S{n}", n, n % 2, *row] for n, row in enumerate(values))])
    start = time.process_time()
    assert read_clinical(path, CohortFiles()).summary()["events"] == 90
    assert time.process_time() - start < 3
