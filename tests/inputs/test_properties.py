"""Any input gives a table or a clear error, and what is written is read back."""

import contextlib
import datetime
import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from inputs import repertoires
from inputs.writing import text_of, write

from oncosift.errors import InputError
from oncosift.inputs.clinical.read import read_clinical
from oncosift.inputs.expression.gene_sets import read_gene_sets
from oncosift.inputs.expression.read import read_expression
from oncosift.inputs.receptors.read import read_receptors
from oncosift.inputs.receptors.samplesheet import read_samplesheet
from oncosift.inputs.receptors.translation import translate
from oncosift.inputs.tables.columns import numbers
from oncosift.inputs.tables.dates import read_dates
from oncosift.settings.inputs import CohortFiles
from oncosift.settings.parameters import Settings

SETTINGS = Settings()


def receptors(path):
    found = read_receptors([path])
    summary = json.loads(json.dumps(found.summary))
    assert summary["kept"] >= len(found.table) and (found.table["duplicate_count"] > 0).all()
    assert bool(summary["excluded"]) == found.table.empty


def expression(path):
    found = read_expression(path)
    json.dumps(found.summary(), allow_nan=False)
    assert found.values.index.is_unique and found.values.columns.is_unique
    assert not np.isinf(found.values.to_numpy()).any()


def clinical(path, **options):
    found = read_clinical(path, CohortFiles(**options), ["age"])
    json.dumps(found.summary(), allow_nan=False)
    assert found.outcome.index.is_unique and not (found.outcome["time"] < 0).any()


def sheet(path):
    found = read_samplesheet(path, "/data", SETTINGS)
    assert {found.positive, found.negative} <= {row.tissue for row in found.rows}


def as_rows(records):
    return [list(records[0]), *(list(record.values()) for record in records)]


def lines(text):
    return [line.split(",") for line in text.split("\n")]


CASES = {
    **{
        w.__name__: (receptors, as_rows([w(clone) for clone in repertoires.CLONES]))
        for w in repertoires.WRITERS
    },
    "10x": (receptors, as_rows(repertoires.ten_x(repertoires.CLONES[1:]))[-4:]),
    "matrix": (expression, lines("gene,A,B\nX,1.5,2\nY,3,NA\nZ,400,5")),
    "turned": (expression, lines("sample,X,Y,Z\nA,1.5,2,3\nB,3,NA,-1")),
    "gct": (expression, lines("#1.3\n2,2,1,1\nid,symbol,A,B\nplex,na,1,2\nX,x,1,2\nY,y,3,4")),
    "maxquant": (expression, lines("Protein IDs,Gene names,LFQ intensity A,Reverse\nP,X,900,\nQ,Y,0,+")),
    "long": (expression, lines("Run,Protein.Group,PG.MaxLFQ,Q.Value\nA,P,900,0\nA,Q,50,0\nB,P,70,0")),
    "clinical": (clinical, lines("sample,time,event,treatment,age\nA,1.5,1,0,60\nB,3,0,1,70")),
    "dates": (
        lambda path: clinical(path, start_column="a", end_column="b"),
        lines("sample,a,b,event,age\nA,2020-01-01,25/03/2021,1,5\nB,43864,20210101,0,6"),
    ),
    "sheet": (sheet, lines("patient,tissue,file,file2\nP,tumor,a,b\nP,blood,c,")),
    "gmt": (read_gene_sets, lines("A,x,G1,G2\nB,y,G3")),
}
CASES["10x"][1][0] = list(repertoires.contig("", repertoires.CLONES[0]))
ODD = ["", " ", "NA", "0", "-1", "1e400", "1,5", "1.234", "inf", '"', "\n", "\t", "#", "*", "é", "²", "Total"]
ODD += ["٣", "9" * 30, "file://[", "1|2|3|4|5|S9|1", "...", "-" * 400, "IGHV", "TGT", "\ufeff"]
CELLS = st.sampled_from(ODD) | st.text(max_size=6)
PLACES = st.integers(0, 999)
EDITS = st.lists(
    st.tuples(st.sampled_from(["cell", "column", "row", "drop"]), PLACES, PLACES, CELLS), max_size=4
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "file"


def edited(rows, edits):
    rows = [list(row) for row in rows]
    for kind, row, column, cell in edits:
        chosen = {"column": rows[1:]}.get(kind, [rows[row % len(rows)]])
        for cells in filter(None, chosen):
            at = column % len(cells)
            if kind == "row":
                cells[:] = [cell] * len(cells)
            else:
                cells[at : at + 1] = [] if kind == "drop" else [cell]
    return rows


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=30)
@given(edits=EDITS, separator=st.sampled_from("\t,;"), cut=st.none() | PLACES)
def test_a_damaged_table_gives_a_result_or_a_fault(path, case, edits, separator, cut):
    read, rows = CASES[case]
    text = text_of(edited(rows, edits), separator)[:cut]
    with contextlib.suppress(InputError):
        read(write(path, text))


@pytest.mark.parametrize("read", [receptors, expression, clinical, sheet, read_gene_sets])
@given(
    start=st.sampled_from(
        [b"", b"\x1f\x8b\x08", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"BZh", b"\xfd7zXZ\0"]
    ),
    rest=st.binary(max_size=60) | st.text('a1,;\t\n" .', max_size=60).map(str.encode),
)
@example(start=b"\x28\xb5\x2f\xfd", rest=b"not zstandard")
def test_any_bytes_give_a_result_or_a_fault(path, read, start, rest):
    path.write_bytes(start + rest)
    with contextlib.suppress(InputError):
        read(path)


@given(
    values=st.lists(st.integers(-(10**10), 10**10).map(lambda cents: cents / 100), min_size=1, max_size=5),
    marks=st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", "\xa0"), (".", "'")]),
    separator=st.sampled_from(["\t", ",", ";", ""]),
)
def test_numbers_in_any_locale(values, marks, separator):
    written = [f"{value:,.2f}".translate({ord("."): marks[0], ord(","): marks[1]}) for value in values]
    found, bad = numbers(pa.array(written), "place", separator)
    assert (found.tolist(), bad.any()) == (values, False)


@given(
    dates=st.lists(st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)), min_size=1, max_size=4),
    pattern=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%Y%m%d"]),
)
def test_a_date_is_right_or_refused_as_ambiguous(dates, pattern):
    written = {date.strftime(pattern): date for date in dates}
    try:
        assert read_dates(list(written), "place") == written
    except InputError as error:
        assert "ambiguous" in str(error) and all(date.day <= 12 for date in dates)


def test_translation():
    dna = pa.array(["x", "ATGTAAGCNGANTGG", None, "ATGA", "", "TTTAAA"])[1:]
    assert translate(dna).to_pylist() == ["M*AXW", None, None, None, "FK"]
