"""What ``oncosift check`` understands of a repertoire study."""

import pandas as pd
import pytest

from oncosift.cli import check
from oncosift.errors import InputError
from oncosift.repertoire.simulate.cohort import simulate_repertoire


@pytest.fixture
def sheet(tmp_path):
    simulate_repertoire(tmp_path, 8, unpaired=True, locus="TRB", clones=30)
    return tmp_path / "samplesheet.csv"


def test_check_states_the_design_and_the_locus(sheet, capsys):
    check.main(["--samplesheet", str(sheet), "--validation", "patient=P08"])
    shown = capsys.readouterr().out
    assert 'Design: unpaired, by "tissue": 3 patients with only tumor, 4 patients with only normal' in shown
    assert "Set aside for validation: 1 patient." in shown
    assert shown.count("the locus is TRB") == 8


def test_check_refuses_mixed_loci_and_a_table_of_several_patients(sheet):
    table = pd.DataFrame({"junction_aa": ["CAKDRGYFDYW", "CARVLTGDYW"], "sample": ["P01", "P02"]})
    table.to_csv(sheet.parent / "samples/P01_normal.tsv.gz", sep="\t", index=False)
    with pytest.raises(InputError, match=r"(?s)would be pooled.*main chains differ"):
        check.main(["--samplesheet", str(sheet)])
