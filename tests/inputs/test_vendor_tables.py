"""Vendors' clone tables, with the headings that they write."""

import pytest
from inputs.test_clone_cases import CASES, counts

from oncosift.errors import InputError
from oncosift.inputs.receptors.read import read_receptors
from oncosift.inputs.receptors.samplesheet import read_samplesheet
from oncosift.settings.parameters import RepertoireSettings

COUNTS = {"CAKDRGYFDYW": 120, "CARGSSYGMDVW": 37, "CARVLTGDYW": 5, "CARDPNWFDPW": 2}


@pytest.fixture
def read(tmp_path):
    def read(*lines, **options):
        (tmp_path / "table").write_text("\n".join(lines) + "\n")
        return read_receptors([tmp_path / "table"], **options)

    return read


def test_irepertoire():
    found = read_receptors([CASES / "irepertoire-csv/sample.csv"])
    first = found.table.set_index("junction_aa").loc["CAKDRGYFDYW"]
    assert counts(found) == COUNTS
    assert first[["v_gene", "j_gene", "isotype"]].tolist() == ["IGHV3-23", "IGHJ4", "IGHG1"]
    assert first["junction"] == "TGTGCGAAAGACAGAGGGTACTTTGACTACTGG"


def test_irepertoire_anchors_come_from_the_joined_read(read):
    found = read(
        "CDR3(pep),V,VRefBegin,J,C,joinedSeq,CDR3(nuc),copy",
        "ASSLG,hTRBV5-1*01,200,hTRBJ2-7*01,hTRBC2*01,ctttgcgccagcagcttgggctttggg,gccagcagcttgggc,9",
        "*,hTRBV5-1*01,200,hTRBJ2-7*01,*,ctttgcgccagc,*,4",
    )
    assert found.table["junction"].tolist() == ["TGCGCCAGCAGCTTGGGCTTT"]
    assert found.summary["dropped"] == {"no junction": 1}


def test_immunarch():
    found = read_receptors([CASES / "immunarch-export/sample.tsv"])
    assert (counts(found), found.summary["count_column"]) == (COUNTS, "Clones")


def test_immunarch_paired_chains(read):
    found = read(
        "Clones\tProportion\tCDR3.nt\tCDR3.aa\tV.name\tD.name\tJ.name",
        "7\t0.7\tNA\tCAVRDF;CASSLGF\tTRAV3;TRBV9\tNone;TRBD1\tTRAJ4;TRBJ2-7",
        "3\t0.3\tNA\tCASSQF\tTRBV2\tNone\tTRBJ1-1",
    )
    assert counts(found) == {"CASSLGF": 7, "CASSQF": 3}
    assert set(found.table["v_gene"]) == {"TRBV9", "TRBV2"}


def test_imgt_summary():
    found = read_receptors([CASES / "imgt-highv-quest/1_Summary.txt"])
    assert counts(found) == dict.fromkeys(list(COUNTS)[:3], 1)
    assert found.summary["dropped"] == {"unproductive": 1}


def test_imgt_remarks_and_rows_without_results(read):
    found = read(
        "Sequence ID\tFunctionality\tV-GENE and allele\tJ-GENE and allele\tAA JUNCTION\t",
        "a\tproductive (see comment)\tHomsap IGHV3-23*01 F, or Homsap IGHV3-23D*01 F\t"
        "Homsap IGHJ4*02 F (see comment)\tCAKDYW (see V-DOMAIN Functionality comment)\t",
        "b\tNo results\t\t\t\t",
    )
    assert (counts(found), found.table["v_gene"].tolist()) == ({"CAKDYW": 1}, ["IGHV3-23"])


def test_bd_rhapsody_contigs():
    found = read_receptors([CASES / "bd-rhapsody-contigs/Dominant_Contigs.csv"])
    assert (counts(found), found.summary["count_unit"]) == (dict.fromkeys(COUNTS, 1), "cells")


def test_bd_rhapsody_cells(read):
    chains = ("BCR_Heavy", "BCR_Light", "TCR_Beta_Delta")
    names = [f"{chain}_{n}_Dominant" for chain in chains for n in ("V_gene", "J_gene", "CDR3_Translation")]
    lines = [
        ",".join(["Cell_Index", *names]),
        "1,IGHV3-23*01,IGHJ4*02,AKDY,IGKV1-5*01,IGKJ1*01,QQYT,,,",
        "2,IGHV3-23*01,IGHJ4*02,AKDY,,,,,,",
        "3,,,,,,,TRBV9*01,TRBJ2-7*01,ASSLG",
    ]
    found = read(*lines)
    assert (counts(found), found.table["light_junction_aa"].tolist()) == ({"CAKDYW": 2}, ["CQQYTF"])
    assert counts(read(*lines, locus="TRB")) == {"CASSLGF": 1}


def test_a_known_format_that_lacks_a_column_is_told_which():
    with pytest.raises(InputError, match=r"MiXCR, but lacks .* J gene \(allJHitsWithScore .*bestJGene"):
        read_receptors([CASES / "mixcr-missing-j-not-named/b.tsv"])


def test_odd_gene_names_are_named():
    summary = read_receptors([CASES / "unknown-gene-not-reported/b.tsv"]).summary
    unread, unknown = summary["notes"]
    assert (summary["kept"], summary["dropped"]) == (3, {"gene name not understood": 1})
    assert 'not understood: "VH3-23".' in unread
    assert unknown.endswith('are kept: "IGHV9-99".')


def test_a_sheet_selects_repertoires_by_their_id():
    folder = CASES / "many-samples-one-file"
    rows = read_samplesheet(folder / "sheet.csv", str(folder), RepertoireSettings()).rows
    assert [row.part for row in rows] == [f"P{n}_{tissue}" for n in "1234" for tissue in ("normal", "tumor")]
    for row in rows:
        table = read_receptors([folder / "download.tsv"], part=row.part).table
        assert table["sequence_id"].str.startswith(row.part).tolist() == [True] * 14
