import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from oncosift.repertoire.families import clonal_families

EVERYTHING = frozenset({"v_gene", "j_gene", "junction", "junction_aa", "clone_id"})


def table(junctions, column="junction", v="V1", j="J1"):
    return pd.DataFrame({column: junctions, "v_gene": v, "j_gene": j}).astype("string[pyarrow]")


@pytest.mark.parametrize("seed", range(8))
def test_families_match_scipys_components_of_all_pairs(seed):
    rng = np.random.default_rng(seed)
    most, length = seed % 4, rng.choice([12, 15], 400)
    bases = rng.integers(0, 4, (12, 15))[rng.integers(0, 12, 400)]
    bases = np.where(rng.random(bases.shape) < 0.2, rng.integers(0, 4, bases.shape), bases)
    genes = rng.choice(["V1", "V2"], 400)
    rows = table(["".join("ACGT"[b] for b in row[:n]) for row, n in zip(bases, length, strict=True)], v=genes)
    distance = ((bases[:, None] != bases) & (np.arange(15) < length[:, None, None])).sum(axis=2)
    linked = (distance <= most) & (genes[:, None] == genes) & (length[:, None] == length)
    expected = pd.factorize(connected_components(linked)[1])[0]
    assert clonal_families(rows, most, EVERYTHING).tolist() == expected.tolist()


def test_a_chain_links_junctions_that_are_far_apart():
    rows = table(["AAAAAAAAAAAA", "CCCCCCAAAAAA", "CCCAAAAAAAAA", "AAAAAAAAGGGG", None, None])
    assert clonal_families(rows, 3, EVERYTHING).tolist() == [0, 0, 0, 1, 2, 3]


def test_a_supplied_clone_id_stands_in_for_the_junction_within_a_gene_pair():
    rows = table(["1", "1", "2", "1"], "clone_id", v=["V1", "V1", "V1", "V2"])
    assert clonal_families(rows, 3, EVERYTHING - {"junction"}).tolist() == [0, 0, 1, 2]


def test_amino_acid_junctions_link_at_one_mismatch():
    rows = table(["CARDYW", "CARDFW", "CAKEYW"], "junction_aa")
    assert clonal_families(rows, 3, EVERYTHING - {"junction", "clone_id"}).tolist() == [0, 0, 1]
