import gzip
import json
import zipfile

import pytest
from inputs.writing import refusal, write

from oncosift.inputs.cohort import match_cohorts, match_features, read_cohort, select
from oncosift.inputs.expression.gene_sets import read_gene_sets
from oncosift.settings.inputs import CohortFiles

GENES = [f"G{number}" for number in range(12)]


@pytest.fixture
def cohort(tmp_path):
    """Each sample's values are its place in the matrix, counted from 10."""

    def cohort(in_matrix, in_clinical, features=GENES, symbols=None, prefix="", **options):
        values = [10 + place for place in range(len(in_matrix))]
        matrix = [
            ["id", "symbol", *in_matrix],
            *([f, s, *values] for f, s in zip(features, symbols or features, strict=True)),
        ]
        clinical = [
            ["sample", "time", "event", "site"],
            *([s, 24, 1, n % 3] for n, s in enumerate(in_clinical)),
        ]
        paths = {
            "expression": write(tmp_path / "e.tsv", matrix),
            "clinical": write(tmp_path / "c.tsv", clinical),
        }
        return read_cohort(CohortFiles(**options), paths, ["site"], prefix)

    return cohort


def places(found):
    assert found.expression.values.index.equals(found.clinical.outcome.index)
    assert found.expression.values.index.equals(found.clinical.columns.index)
    return (found.expression.values.iloc[:, 0] - 10).to_dict()


def test_samples_are_matched_sorted_and_the_rest_listed(cohort):
    found = cohort(["NA", "127", "pool", "0127"], ["0127", "lost", "127", "NA"])
    assert list(places(found).items()) == [("0127", 3), ("127", 1), ("NA", 0)]
    matching = json.loads(json.dumps(found.summary))["matching"]
    assert (matching["only_expression"], matching["only_clinical"], matching["events"]) == (
        ["pool"],
        ["lost"],
        3,
    )


def test_ids_that_r_or_a_spreadsheet_changed(cohort):
    found = cohort(["X11BR047", "C3L.00006", "0127", "P1-11"], ["11BR047", "C3L-00006", "127", "P11-1"])
    assert places(found) == {"11BR047": 0, "C3L-00006": 1, "127": 2}
    assert any("write differently" in note for note in found.summary["matching"]["notes"])


def test_tcga_patients_get_their_primary_tumour(cohort):
    barcodes = [
        "TCGA-A1-0001-11A",
        "TCGA-A1-0001-01A-11R",
        "TCGA-A1-0001-06A",
        "TCGA.A1.0002.01",
        "TCGA-A1-0003-11",
    ]
    patients = [f"TCGA-A1-000{number}" for number in "123"]
    assert places(cohort(barcodes, patients)) == {patients[0]: 1, patients[1]: 3}


def test_few_matches_show_examples_of_each(cohort):
    message = refusal(cohort, ["run1", "run2", "A"], ["P1", "P2", "A"], prefix="validation_")
    assert all(part in message for part in ('"run1"', '"P1"', "--validation_sample_map"))


def test_faults_of_both_files_come_together(cohort):
    message = refusal(cohort, ["A", "A"], ["B", "B"])
    assert "e.tsv" in message and "c.tsv" in message


def test_one_file_can_be_both_tables(tmp_path):
    genes = [f"G{number}" for number in range(30)]
    path = write(tmp_path / "both", [["sample", "lived", "event", *genes], ["A", 3, 1, *range(30)]])
    found = read_cohort(CohortFiles(time_column="lived"), {"expression": path, "clinical": path})
    assert sorted(found.expression.values) == sorted(genes)


def test_selection(cohort):
    found = cohort(list("ABCD"), list("ABCD"))
    assert places(found.take(select(found, "site=0,2"))) == {"A": 0, "C": 2, "D": 3}
    assert '--validation: the clinical column "site" has no "7"' in refusal(
        select, found, "site=7", "--validation"
    )


def test_cohorts_meet_by_symbol_and_share_a_unit(cohort):
    accessions = [f"P{number}" for number in range(12)]
    first = cohort(["A", "B"], ["A", "B"], accessions, GENES, time_unit="years")
    second = cohort(["C", "D"], ["C", "D"], [gene.lower() for gene in GENES[1:]], time_unit="months")
    matched = match_cohorts(first, second)
    assert list(matched.expression.values) == sorted(accessions[1:])
    assert matched.clinical.outcome["time"].tolist() == pytest.approx([2, 2])
    assert matched.summary["shared_features"] == 11
    message = refusal(match_cohorts, first, cohort(["B", "C"], ["B", "C"], [f"Q{n}" for n in range(12)]))
    assert '"B" is in both cohorts' in message and "share only 0 features" in message


def test_groups_meet_by_a_member_and_each_feature_is_used_once(cohort):
    ours = cohort(["A"], ["A"], ["P1;P2", "P3", "P4"], ["X", "Y", "Y"]).expression
    theirs = cohort(["B"], ["B"], ["P2", "Q9"], ["", "Y"]).expression
    assert list(match_features(ours.symbols, theirs)) == ["P1;P2", "P3"]


def test_gene_sets(tmp_path):
    text = "=1+1 <b>\tR-1\tTP53\tNA\t\r\n\nTwin\tR-2\tA\nTwin\tR-3\tB\nEmpty\tR-4\n"
    (tmp_path / "gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive:
        archive.writestr("ReactomePathways.gmt", text)
    for path in (write(tmp_path / "plain", text), tmp_path / "gz", tmp_path / "zip"):
        assert read_gene_sets(path) == {"=1+1 <b>": ["NA", "TP53"], "Twin (R-2)": ["A"], "Twin (R-3)": ["B"]}
    assert "line 1: this is not a gene set" in refusal(read_gene_sets, write(tmp_path / "page", "<html>\n"))
