"""T-cell reads with the user's germline. The germline here is synthetic: random codons in IMGT's layout."""

import pytest
from reads.library import SENSE

from oncosift.inputs.receptors.read import read_receptors
from oncosift.repertoire.simulate.reads import write_read_pairs

# IMGT positions that a beta chain leaves empty: in CDR1, CDR2 and FR3.
GAPS = {*range(30, 37), *range(59, 63), 73, 82}
CONSERVED = {23: "TGT", 41: "TGG", 102: "TAC", 103: "TTC", 104: "TGT", 105: "GCC", 106: "AGC"}


def codons(rng, count):
    return "".join(rng.choice(SENSE, count))


def gapped_v(rng):
    return "".join("..." if at in GAPS else CONSERVED.get(at) or codons(rng, 1) for at in range(1, 108))


@pytest.fixture
def library(tmp_path, rng):
    """The germline, the mates, and each clone's V gene, J gene, junction and reads."""
    v = {f"TRBV{number}": gapped_v(rng) for number in (2, 9, 13, 19, 27, 28)}
    j = {f"TRBJ2-{number}": f"{codons(rng, 5)}TTCGGGCCAGGC{codons(rng, 6)}G" for number in range(1, 5)}
    germline = tmp_path / "TRB.fasta"
    germline.write_text("".join(f">{name}*01\n{bases}\n" for name, bases in (v | j).items()))
    sequences, truth = [], []
    for _ in range(60):
        v_gene, j_gene, insert = rng.choice(list(v)), rng.choice(list(j)), codons(rng, rng.integers(2, 7))
        start = v[v_gene].replace(".", "")
        sequences.append(start + insert + j[j_gene])
        truth.append((v_gene, j_gene, start[-12:] + insert + j[j_gene][:18], int(rng.integers(5, 20))))
    pair = [tmp_path / "R1.fastq.gz", tmp_path / "R2.fastq.gz"]
    write_read_pairs(sequences, [clone[-1] for clone in truth], *pair, rng)
    return germline, pair, truth


def test_t_cell_reads_give_their_genes_junctions_and_counts(library):
    germline, pair, truth = library
    read = read_receptors(pair, germline=germline, fold_errors=True)
    assert (read.summary["locus"], read.summary["excluded"]) == ("TRB", None)
    found = read.table.groupby(["v_gene", "j_gene", "junction"])["duplicate_count"].sum()
    right = [found.get(clone[:3], 0) for clone in truth]
    assert min(right) > 0 and sum(right) >= 0.97 * sum(clone[-1] for clone in truth)
    assert read.table["isotype"].isna().all()


def test_without_a_germline_they_are_excluded_with_the_remedy(library):
    excluded = read_receptors(library[1]).summary["excluded"]
    assert "T-cell receptors" in excluded and "--germline" in excluded
