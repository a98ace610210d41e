import csv

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from oncosift.hashing import task_key
from oncosift.tsv import write_tsv


def cells(table, folder):
    write_tsv(table, folder / "table.tsv")
    with (folder / "table.tsv").open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream, delimiter="\t"))


def test_formulas_are_disarmed_and_numbers_are_not(tmp_path):
    table = pd.DataFrame(
        {"=id": ["=1+1", "@x", "-A1", "0127", "-3", None], "n": [-1.5, 2, 3, 4, 1234567, None]}
    )
    assert cells(table, tmp_path) == [
        ["'=id", "n"],
        ["'=1+1", "-1.5"],
        ["'@x", "2"],
        ["'-A1", "3"],
        ["0127", "4"],
        ["-3", "1234567"],
        ["NA", "NA"],
    ]


@given(names=st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1), min_size=1))
def test_any_text_is_one_cell_that_no_spreadsheet_runs(tmp_path_factory, names):
    rows = cells(pd.DataFrame({"id": names, "n": 1}), tmp_path_factory.getbasetemp())[1:]
    assert [len(row) for row in rows] == [2] * len(names)
    assert not any(row[0].lstrip(" ").startswith(("=", "@")) for row in rows)


@given(st.sets(st.text(), min_size=2))
def test_task_keys_are_distinct_and_safe_in_a_shell(names):
    keys = {task_key(name).lower() for name in names}
    assert len(keys) == len(names)
    assert all(
        key.isascii() and key[0].isalnum() and key.replace("_", "").replace("-", "").isalnum() for key in keys
    )
