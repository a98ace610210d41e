"""Tables as they come: the locus from the files, --columns, many samples in one table, and immunoSEQ."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs.writing import refusal, write

from oncosift.inputs.receptors import layout
from oncosift.inputs.receptors.loci import main_locus
from oncosift.inputs.receptors.many_samples import pooled_table_faults
from oncosift.inputs.receptors.read import read_receptors, stream_airr
from oncosift.inputs.receptors.translation import completed
from oncosift.inputs.tables import stream
from oncosift.reads.germline import load_germline
from oncosift.repertoire.simulate.cohort import simulate_repertoire, simulate_samples
from oncosift.settings.columns import parse_columns
from oncosift.settings.parameters import parse_settings
from oncosift.tsv import write_tsv

BETA = ["CASSLALAGGFDEQFF", "CASRDDYNSPLHF", "CSVEPTSGIINEQFF"]
CHAINS = {
    "TRB": BETA,
    "TRA": ["CAVVHRDDYKLSF", "CVVTSSGTYKYIF", "CASTGANNLFF"],
    "IGH": ["CAKDRGYFDYW", "CARGSSYGMDVW", "CARVLTGDYW"],
    "IGK": ["CQQYNSYPLTF", "CMQALQTPYTF"],
}
DNA, PROTEIN = "TGTGCCAGCAGTTACGGGAGGACAGGGGATGAGCAGTTCTTC", "CASSYGRTGDEQFF"


@pytest.fixture
def read(tmp_path):
    return lambda rows, **options: read_receptors([write(tmp_path / "table", rows)], **options)


def counts(found):
    return dict(zip(found.table["junction_aa"], found.table["duplicate_count"], strict=True))


def test_headings_may_hold_commas_brackets_and_backslashes():
    text = r"junction_aa=CDR3 (AA), beta, v_call=beta\delta V"
    assert parse_columns(text) == {"junction_aa": "CDR3 (AA), beta", "v_call": r"beta\delta V"}
    for wrong, cause in {
        "CDR3": "FIELD=HEADING",
        "cdr=A": "not a field",
        "sample=A,sample=B": "twice",
    }.items():
        assert cause in refusal(parse_settings, {"columns": wrong})


@pytest.mark.parametrize("locus", CHAINS)
@pytest.mark.parametrize("ends", [slice(None), slice(1, -1)])
def test_amino_acids_alone_are_enough(read, locus, ends):
    rows = [["CDR3", "N"], *([junction[ends], n] for n, junction in enumerate(CHAINS[locus], 1))]
    found = read(rows, columns="junction_aa=CDR3,duplicate_count=N")
    assert found.summary["locus"] == locus
    assert counts(found) == {junction: n for n, junction in enumerate(CHAINS[locus], 1)}
    assert found.table["v_gene"].isna().all()


def test_a_table_without_genes_survives_annotate(tmp_path):
    path = write(tmp_path / "table", [["CDR3", "%"], [BETA[0], 0.75], [BETA[1], 0.25]])
    parts, _ = stream_airr([path], columns="junction_aa=CDR3,duplicate_count=%")
    write_tsv(next(parts), tmp_path / "airr.tsv", missing="")
    again = read_receptors([tmp_path / "airr.tsv"])
    assert counts(again) == {BETA[0]: 3, BETA[1]: 1}
    assert (again.summary["locus"], again.summary["count_unit"]) == ("TRB", "frequency")


def test_t_cell_junctions_are_not_read_as_antibodies(read):
    found = read([["junction_aa", "count"], *([junction, 1] for junction in BETA)], locus="IGH")
    assert "the file has 3 TRB" in found.summary["excluded"]


def test_wrong_columns_are_named(read):
    rows = [["CDR3", "DNA", "Reads"], [PROTEIN, DNA, 3]]
    assert "--columns junction_aa=HEADING" in refusal(read, rows)
    assert 'Did you mean "Reads"' in refusal(read, rows, columns="junction_aa=CDR3,duplicate_count=Read")
    assert "but holds DNA" in refusal(read, rows, columns="junction_aa=DNA")
    assert "but holds amino acids" in refusal(read, rows, columns="junction=CDR3")
    assert counts(read(rows, columns="junction=DNA")) == {PROTEIN: 3}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ({"IGK": 60, "IGL": 20, "IGH": 20}, "IGH"),
        ({"TRA": 50, "TRB": 30, "IGH": 20}, "TRB"),
        ({"IGK": 990, "IGH": 10}, "IGK"),
        ({}, None),
    ],
)
def test_the_main_locus(rows, expected):
    assert main_locus(rows) == expected


def test_the_locus_is_the_whole_files(read, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK_CHARACTERS", 100)
    rows = [["TRAV21", "TRAJ29", CHAINS["TRA"][0]]] * 20 + [["TRBV2", "TRBJ2-1", BETA[0]]] * 5
    found = read([["v_call", "j_call", "junction_aa"], *rows])
    assert (found.summary["loci"], counts(found)) == ({"TRA": 20, "TRB": 5}, {BETA[0]: 5})


@pytest.mark.parametrize("locus", ["IGH", "IGK", "IGL"])
def test_the_locus_of_reads(read, locus):
    germline = load_germline(None, locus)
    j = germline.j[0].sequence
    text = "".join(f">{n}\n{v.sequence[: v.anchor + 6]}GGAGCT{j}\n" for n, v in enumerate(germline.v[:20]))
    assert read(text).summary["locus"] == locus


def test_one_table_of_many_samples_is_parsed_once(tmp_path, monkeypatch):
    cells = [["a", BETA[0]], ["b", BETA[1]], ["a", BETA[0]], ["a", BETA[2]], ["b", BETA[0]]]
    path = write(tmp_path / "cells", [["Biopsy", "CDR3"], *cells])
    passes = []
    monkeypatch.setattr(layout, "blocks", lambda *given: passes.append(1) or stream.blocks(*given))
    columns = "junction_aa=CDR3,sample=Biopsy"
    a, b = (read_receptors([path], columns=columns, part=part) for part in "ab")
    assert (counts(a), counts(b)) == ({BETA[0]: 2, BETA[2]: 1}, {BETA[0]: 1, BETA[1]: 1})
    assert (len(passes), b.summary["count_unit"]) == (1, "cells")
    assert 'no sample "c"' in refusal(read_receptors, [path], columns=columns, part="c")
    assert "would be pooled" in refusal(read_receptors, [path], columns=columns)


@pytest.mark.parametrize(
    ("names", "is_refused"), [(("P1", "P2"), True), (("P1_pre", "p1-post"), True), (("lib1", "lib2"), False)]
)
def test_a_table_that_names_several_of_the_sheets_samples_is_not_pooled(read, names, is_refused):
    summary = read([["sample", "junction_aa"], *zip(names, BETA, strict=False)]).summary
    files = [{"patient": patient, "sample": when} for patient in ("P1", "P2") for when in ("pre", "post")]
    files[0] |= summary | {"name": "table"}
    assert bool(pooled_table_faults(files)) == is_refused


def immunoseq(read, start=5, v="TCRBV07-09", ties=""):
    return {
        "nucleotide": read,
        "aminoAcid": PROTEIN,
        "count": 2,
        "cdr3Length": len(DNA),
        "vIndex": start,
        "vMaxResolved": v,
        "vFamilyTies": ties,
        "jMaxResolved": "TCRBJ02-01",
    }


def test_immunoseq_reads_that_end_inside_the_junction_keep_their_identity(read):
    synonym = DNA.replace("GGGAGG", "GGAAGG")
    table = read([immunoseq("ACTTC" + dna[:-7]) for dna in (DNA, synonym, DNA)]).table
    found = dict(zip(table["junction"].str[:-7], table["duplicate_count"], strict=True))
    assert found == {DNA[:-7]: 4, synonym[:-7]: 2}
    assert set(table["junction"].str.len()) == {len(DNA)}


def test_immunoseq_tied_families_and_a_start_that_is_off(read):
    table = read([immunoseq("ACSKC" + DNA + "GGG", 4, "unresolved", "TCRBV07,TCRBV11")]).table
    assert table[["v_gene", "v_call", "junction"]].to_numpy().tolist() == [["TRBV7", "TRBV7,TRBV11", DNA]]


@given(st.integers(len(DNA) - 15, len(DNA)))
def test_a_completed_junction_keeps_what_was_read(length):
    assert completed(DNA[:length], PROTEIN).startswith(DNA[:length])
    assert completed(DNA[:length], PROTEIN.replace("Y", "W")) is None


def test_simulated_t_cells_of_unpaired_people(tmp_path):
    samples = list(simulate_samples(4, 1, 1, unpaired=True, locus="TRB", clones=1000))
    assert [tissue for _, tissue, _ in samples] == ["normal", "tumor"] * 2
    first, second = (set(table["junction_aa"]) for *_, table in samples[:2])
    assert 0 < len(first & second) < 0.05 * len(first)
    simulate_repertoire(tmp_path, 1, unpaired=True, locus="TRB", clones=1000)
    found = read_receptors([tmp_path / "samples/P01_normal.tsv.gz"])
    assert (found.summary["locus"], found.summary["dropped"], set(counts(found))) == ("TRB", {}, first)
    assert "Leave out --reads" in refusal(simulate_repertoire, tmp_path, reads=True, locus="TRB")
