"""Real tools' files, with each answer reached again by a few lines of pandas."""

import numpy as np
import pandas as pd
import pytest
from inputs.writing import refusal

from oncosift.inputs.cohort import match_cohorts, read_cohort
from oncosift.inputs.expression.gene_sets import read_gene_sets
from oncosift.inputs.expression.read import read_expression
from oncosift.inputs.receptors.read import read_receptors
from oncosift.settings.inputs import CohortFiles


def raw(path, **options):
    return pd.read_csv(path, sep="," if ".csv" in path.name else "\t", low_memory=False, **options)


def coding(table, protein):
    return table[table[protein].fillna("").str.fullmatch("[AC-IK-NP-TVWY]+")]


def cells(table):
    heavy = table.query("is_cell and high_confidence and chain == 'IGH'")
    return heavy.loc[heavy["productive"].astype(str) == "True", "barcode"].nunique()


def productive(table):
    return table[table["productive"].isin(["T", "yes"])]


def in_frame(table):
    return table[table["junction"].str.len() % 3 == 0]


COUNTS = {
    "10x/human_airr_rearrangement_IGH.tsv.gz": lambda t: productive(t)["cell_id"].nunique(),
    "10x/melanoma_filtered_contig_annotations.csv.gz": cells,
    "10x/mouse_filtered_contig_annotations.csv.gz": cells,
    "10x/new_human_all_contig_annotations.csv.gz": cells,
    "airr/alakazam_example_airr.tsv.gz": lambda t: len(in_frame(productive(t))),
    "airr/enchantr_db_let_12.tsv.gz": lambda t: in_frame(productive(t))["cell_id"].nunique(),
    "airr/igblast_outfmt19.tsv.gz": lambda t: t["junction"].count(),
    "airr_standard/good_rearrangement.tsv": lambda t: productive(t)["duplicate_count"].sum(),
    "airr_standard/bad_rearrangement.tsv": lambda t: productive(t)["duplicate_count"].sum(),
    "changeo_legacy/ExampleDbChangeo.tsv.gz": lambda t: t["DUPCOUNT"].sum(),
    "immunoseq/IGH_MVQ194745A_BL.tsv.gz": lambda t: t.query("sequenceStatus == 'In'")["count (reads)"].sum(),
    "mixcr/v2_style_exportClones_TRB.txt.gz": lambda t: coding(t, "AA. seq. CDR3")["Clone count"].sum(),
    "mixcr/v3_exportClones_IGH.txt.gz": lambda t: coding(t, "aaSeqImputedCDR3")["cloneCount"].sum(),
    "mixcr/v4_exportClones_fulllength_IGH.tsv.gz": lambda t: coding(t, "aaSeqCDR3")["uniqueUMICount"].sum(),
    "trust4/TRUST_example_airr.tsv": lambda t: productive(t)["consensus_count"].sum(),
    "trust4/TRUST_example_report.tsv": lambda t: coding(t, "CDR3aa")["#count"].sum(),
}


@pytest.mark.parametrize("name", COUNTS)
def test_clone_tables(public_data, name):
    path = public_data / "bcr/tables" / name
    summary = read_receptors([path], "TRB" if "TRB" in name else "IGH").summary
    assert (summary["rows"], summary["count"]) == (len(raw(path)), COUNTS[name](raw(path)))


def test_what_cannot_be_read_has_a_true_reason(public_data):
    tables = public_data / "bcr/tables"
    assert '2 columns called "junction"' in refusal(
        read_receptors, [tables / "airr_standard/extra_rearrangement.tsv"]
    )
    mouse = read_receptors([tables / "10x/mouse_filtered_contig_annotations.csv.gz"])
    assert mouse.table["mut_total"].isna().all() and "another species" in mouse.summary["notes"][-1]
    for name in ("supplement_title_rows_purity.xlsx", "cbioportal_brca_data_clinical_patient.txt.gz"):
        assert "no expression in it" in refusal(read_expression, public_data / "omics/tables" / name)


def test_pancreas_cells_and_mutations(public_data):
    for path in (public_data / "bcr/pdac/samples").iterdir():
        rows, table = coding(productive(raw(path)), "junction_aa"), read_receptors([path]).table
        assert table["duplicate_count"].sum() == len(rows)
        assert table["duplicate_count"] @ table["mut_total"] == rows["v_mutation_count"].sum()
        assert set(table["clone_id"].dropna()) <= set(rows["clone_id"]) and table["clone_id"].notna().any()


def test_mutations_from_igblast_alignments_match_the_simulation(public_data):
    table = read_receptors([public_data / "bcr/annotation/igblast.airr.tsv.gz"]).table.set_index(
        "sequence_id"
    )
    truth = raw(public_data / "bcr/annotation/truth.tsv.gz", index_col=0).loc[table.index]
    for name in ("mut_fr", "mut_cdr"):
        assert ((table[name] - truth[name]).abs() <= 1).mean() > 0.97


def test_mixcr_mutations_match_its_own_regions_aligned_again(public_data, tmp_path):
    path = public_data / "bcr/tables/mixcr/v4_exportClones_fulllength_IGH.tsv.gz"
    raw(path).drop(columns="allVAlignments").to_csv(tmp_path / "bare", sep="\t", index=False)
    stated, aligned = (
        read_receptors([p]).table.set_index("sequence_id")[["mut_fr", "mut_cdr"]]
        for p in (path, tmp_path / "bare")
    )
    assert (((stated - aligned).abs() <= 2).mean() > 0.9).all()


def unflagged(table):
    return table[table[["Reverse", "Potential contaminant", "Only identified by site"]].isna().all(axis=1)]


VALUES = {
    "cbioportal_brca_data_expression_median.txt.gz": lambda t: 2 ** t.filter(like="TCGA"),
    "diann_report.pg_matrix.tsv.gz": lambda t: t.filter(like=".mzML"),
    "fragpipe_combined_protein.tsv.gz": lambda t: t[~t["Protein"].str.startswith("contam")].filter(
        like="Intensity"
    ),
    "fragpipe_tmt_abundance_gene.tsv.gz": lambda t: 2 ** t.filter(regex="^C3"),
    "gct13_cptac_brca_proteome.gct.gz": lambda t: 2 ** t.iloc[54:, 16:].astype(float),
    "maxquant_proteinGroups.txt.gz": lambda t: unflagged(t).filter(like="LFQ intensity"),
    "proteome_discoverer_Proteins.txt.gz": lambda t: t[~t["Contaminant"]].filter(
        like="Abundances Normalized"
    ),
    "spectronaut_pivot.csv.gz": lambda t: (
        t.filter(like="PG.Quantity").replace("Filtered", "nan").astype(float)
    ),
}


@pytest.mark.parametrize("name", VALUES)
def test_expression_tables(public_data, name):
    path = public_data / "omics/tables" / name
    expected = VALUES[name](raw(path, skiprows=2 * ("gct" in name))).to_numpy()
    found = read_expression(path).values.to_numpy()
    assert found.shape == expected.T.shape
    np.testing.assert_allclose(np.sort(2 ** found[np.isfinite(found)]), np.sort(expected[expected > 0]))


def test_cohorts(public_data):
    def cohort(folder):
        paths = {path.name.partition(".")[0]: path for path in (public_data / "omics" / folder).iterdir()}
        return read_cohort(CohortFiles(), paths)

    # The sizes are those that the cohorts' sources state.
    acrg, second = cohort("cohorts/gastric_acrg_gse62254"), cohort("cohorts/gastric_gse26901")
    assert (acrg.expression.values.shape, acrg.summary["clinical"]["events"]) == ((300, 1055), 152)
    assert second.summary["clinical"]["arms"]["treated"] == 39
    assert match_cohorts(acrg, second).summary["shared_features"] == 1050
    kinds = [cohort(f"cohorts/{name}_ms").expression.kind for name in ("hcc_jiang2019", "endometrial_cptac")]
    assert kinds == ["intensities", "ratios"]
    assert len(read_gene_sets(public_data / "omics/gene_sets/ReactomePathways_2022.gmt.gz")) == 2546


def test_cbioportal_patients_meet_their_samples(public_data):
    names = {"expression": "expression_median", "clinical": "clinical_patient"}
    paths = {
        role: public_data / f"omics/tables/cbioportal_brca_data_{name}.txt.gz" for role, name in names.items()
    }
    summary, patients = read_cohort(CohortFiles(), paths).summary, raw(paths["clinical"], comment="#")
    assert summary["clinical"]["samples"] == len(patients)
    assert summary["clinical"]["events"] == (patients["OS_STATUS"] == "1:DECEASED").sum()
    assert summary["matching"]["matched"] == 526
