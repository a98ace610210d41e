"""Write the simulated cohorts of `-profile test`."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.repertoire.simulate.cohort import simulate_repertoire
from oncosift.subtype.simulate import simulate_subtype
from oncosift.tsv import write_tsv

FOLDER = Path(__file__).parents[1] / "assets" / "test"


def write_gene_sets(folder: Path, features: pd.Series) -> None:
    """One set from each subtype's planted markers, and some drawn at random."""
    markers = pd.read_csv(folder / "truth_markers.tsv", sep="\t")
    rng = np.random.default_rng(1)
    sets = {
        f"Planted markers of {name}": list(own["feature"])
        for name, own in markers.query("log2_shift > 0").groupby("subtype")
    }
    sets |= {f"Random set {number}": list(rng.choice(features, 20, replace=False)) for number in range(1, 9)}
    lines = ["\t".join([name, "simulated", *members]) + "\n" for name, members in sets.items()]
    (folder / "gene_sets.gmt").write_text("".join(lines))


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    simulate_repertoire(
        FOLDER / "repertoire", 6, 1.5, 1, reads=True, read_patients=1, clones=200, reads_per_clone=4
    )
    subtype = FOLDER / "subtype"
    simulate_subtype(subtype, 200, 1.5, 1, features=200)
    matrix = pd.read_csv(subtype / "expression.tsv", sep="\t")
    write_tsv(matrix.round(2), subtype / "expression.tsv.gz")
    (subtype / "expression.tsv").unlink()
    write_gene_sets(subtype, matrix.iloc[:, 0])
