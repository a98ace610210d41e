"""Clone tables in other tools' layouts, which are easy to read wrongly without noticing."""

from pathlib import Path

import pytest
from inputs.writing import write

from oncosift.errors import InputError
from oncosift.inputs.receptors.read import read_receptors

CASES = Path(__file__).parents[1] / "cases"


def counts(found):
    return found.table.groupby("junction_aa")["duplicate_count"].sum().to_dict()


def test_barcodes_may_repeat_between_libraries():
    found = read_receptors([CASES / "airr-sample-column-barcodes/merged.tsv"])
    assert (found.summary["count"], found.summary["count_unit"]) == (4, "cells")


def test_tumour_and_normal_in_one_table_are_not_pooled():
    with pytest.raises(InputError, match='column "sample" names 2 samples, "P1_normal", "P1_tumor"'):
        read_receptors([CASES / "airr-sample-column-barcodes/bulk.tsv"])


def test_observed_antibody_space_counts_are_its_redundancy():
    assert sorted(counts(read_receptors([CASES / "oas-redundancy/unit.csv"])).values()) == [2, 5, 37, 120]


def test_parse_biosciences_rows_are_cells():
    found = read_receptors([CASES / "parse-cell-barcode/bcr_annotation_airr.tsv"])
    assert counts(found) == {"CAKDRGYFDYW": 2, "CARGSSYGMDVW": 1}
    assert found.table["light_junction_aa"].dropna().tolist() == ["CQQYNSYPLTF"]


def test_a_junction_column_without_anchors_gets_them():
    normal, tumour = (
        read_receptors([CASES / f"junction-anchor-mix/P1_{name}.tsv"]).table for name in ("normal", "tumor")
    )
    assert "CARGTKPLSKDDYW" in set(normal["junction_aa"])
    assert set(normal["junction_aa"].str.len()) == set(tumour["junction_aa"].str.len()) == {14}


@pytest.mark.parametrize(("start", "end"), [(0, 0), (1, 0), (0, 1), (1, 1)])
@pytest.mark.parametrize("nucleotides", ["none", "cut alike", "whole"])
def test_either_anchor_is_restored(tmp_path, start, end, nucleotides):
    whole = {f"CAR{'G' * n}DYW": f"TGTGCGAGA{'GGG' * n}GACTACTGG" for n in range(12)}
    rows = [
        {
            "v_call": "IGHV3-23",
            "j_call": "IGHJ4",
            "junction_aa": protein[start : len(protein) - end],
            "junction": {"none": "", "cut alike": dna[3 * start : len(dna) - 3 * end], "whole": dna}[
                nucleotides
            ],
        }
        for protein, dna in whole.items()
    ]
    table = read_receptors([write(tmp_path / "sample", rows)]).table
    assert set(table["junction_aa"]) == set(whole)
    assert set(table["junction"].dropna()) == (set() if nucleotides == "none" else set(whole.values()))
