import pytest
from inputs.writing import SAVED, refusal, save, shout, workbook, write

from oncosift.inputs.receptors.samplesheet import read_samplesheet
from oncosift.settings.parameters import Settings

HEADER = ["patient", "tissue", "file"]
NAMES = ["0127", "127", "1E5", "NA", "José O'Neil", "a/b", "$(touch x)", "<b>", "=1+1", 'say "hi", twice']


def rows_of(*tissues, patients=("P1", "P2")):
    pairs = [(patient, tissue) for patient in patients for tissue in tissues]
    return [HEADER, *([*pair, f"in/{number}.tsv"] for number, pair in enumerate(pairs))]


@pytest.fixture
def read(tmp_path):
    def read(rows, base="/data", labelled=True, **options):
        return read_samplesheet(write(tmp_path / "sheet.csv", rows, ","), base, Settings(**options), labelled)

    return read


@pytest.mark.parametrize("way", SAVED)
def test_however_a_sheet_is_saved(tmp_path, read, way):
    rows = rows_of("tumor", "normal", patients=[name for name in NAMES if name[0] != "="])
    saved = save(tmp_path / "saved", way, [shout(HEADER), *rows[1:]])
    assert read_samplesheet(saved, "/data", Settings()).rows == read(rows).rows


def test_ids_stay_text(read):
    assert {row.patient for row in read(rows_of("tumor", "blood", patients=NAMES)).rows} == set(NAMES)


def test_an_accent_is_one_patient_however_it_is_encoded(read):
    sheet = read([HEADER, ["Jos\u00e9", "tumor", "a"], ["Jose\u0301", "blood", "b"]])
    assert {row.patient for row in sheet.rows} == {"José"}


def test_a_merged_cell_fills_its_rows(tmp_path):
    (tmp_path / "s").write_bytes(workbook([HEADER, [127, "tumor", "a"], [None, "blood", "b"]], merge="A2:A3"))
    assert [row.patient for row in read_samplesheet(tmp_path / "s", "/", Settings()).rows] == ["127", "127"]


@pytest.mark.parametrize(
    ("tissues", "options", "expected"),
    [
        (["Tumour", "tumor ", "TUMOR", "Normal"], {}, ("tumor", "normal")),
        (["Non-tumour", "Primary tumour"], {}, ("primary tumor", "non-tumor")),
        (["tumor-adjacent", "cancer"], {}, ("cancer", "tumor-adjacent")),
        (["T", "N"], {}, ("t", "n")),
        (["LN", "PBMC"], {"positive": "LN"}, ("ln", "pbmc")),
        (["LN", "PBMC"], {"negative": "pbmc"}, ("ln", "pbmc")),
        (["tumor", "LN", "blood"], {"negative": "Blood"}, ("tumor", "blood")),
        (["tumor", "LN", "blood"], {"subset": "tissue=Tumour,LN"}, ("tumor", "ln")),
    ],
)
def test_the_two_tissues(read, tissues, options, expected):
    sheet = read(rows_of(*tissues), **options)
    assert (sheet.positive, sheet.negative) == expected


@pytest.mark.parametrize(
    ("tissues", "options", "cause"),
    [
        (["Tumour", "tumor"], {}, "only one tissue"),
        (["A", "B"], {}, "--positive"),
        (["tumor", "LN", "blood"], {}, "--negative"),
        (["tumor", "blood"], {"positive": "liver"}, '--positive "liver" is not a tissue'),
        (["tumor", "blood"], {"positive": "blood", "negative": "Blood"}, "two different tissues"),
        (["tumor", "blood"], {"subset": "patient=P1,P9"}, 'has no "P9"'),
        (["tumor", "blood"], {"batch_column": "site"}, 'no column "site" (--batch_column)'),
    ],
)
def test_unclear_sheets(read, tissues, options, cause):
    assert cause in refusal(read, rows_of(*tissues), **options)


def test_all_faults_come_together(read):
    rows = [HEADER, ["P1", "tumor", "a"], ["P1", "tumor", "x/../a"], ["", "tumor", "$HOME/b"]]
    message = refusal(read, rows)
    for cause in ("empty on line 4", "listed twice; it is also on line 2", '"$HOME"', "only one tissue"):
        assert cause in message
    assert refusal(read, [["name", "tisue", "file"], ["a", "b", "c"]]).count("has no column") == 2


def test_a_stray_quote_or_separator_loses_no_row(read):
    assert "quotation mark" in refusal(read, 'patient,tissue,file\nP1,tumor,"a\nP1,blood,b\nP2,tumor,c\n')
    assert "line 2" in refusal(read, "patient,tissue,file\nDoe, J,tumor,a\nP1,blood,b\n")


@pytest.mark.parametrize(
    ("base", "name", "file"),
    [
        ("/my data", "../a b.tsv", "/a b.tsv"),
        ("file:///my%20data/", "in\\a.tsv", "/my data/in/a.tsv"),
        ("/data", "/other/a.tsv", "/other/a.tsv"),
        ("/data", "s3://bucket/a.tsv", "s3://bucket/a.tsv"),
        ("s3://bucket/run", "../a b.tsv", "s3://bucket/a b.tsv"),
        ("https://example.org/run", "a #1.tsv", "https://example.org/run/a%20%231.tsv"),
    ],
)
def test_files_are_relative_to_the_sheet(read, base, name, file):
    (row,) = read([["file"], [name]], base, labelled=False).rows
    assert (row.files, row.names, row.sample) == ((file,), (name,), name)


def test_mates_batches_and_short_rows(read):
    text = "patient,tissue,file,file2,Site\nP1,tumor,a/r1,a/r2,X\nP1,blood,b/r1,NA,Y\nP2,tumor,c,,X\n"
    sheet = read(text, batch_column="site")
    assert [(row.names, row.batch) for row in sheet.rows] == [
        (("b/r1",), "Y"),
        (("a/r1", "a/r2"), "X"),
        (("c",), "X"),
    ]
    assert len(read("patient,tissue,file,file2\nP1,tumor,a,b\nP1,blood,c\n").rows) == 2


def test_without_labels_one_tissue_is_no_fault(read):
    sheet = read([["sample", "tissue", "file"], ["S1", "tumor", "a"], ["S1", "tumor", "b"]], labelled=False)
    assert [(row.sample, row.patient) for row in sheet.rows] == [("S1", ""), ("S1", "")]


def labelled(*values):
    return [["patient", "Group", "file"], *([f"P{n}", value, f"{n}.tsv"] for n, value in enumerate(values))]


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        *(("case", "control"), ("responder", "non-responder"), ("r", "nr"), ("yes", "no"), ("1", "0")),
        *(("post", "pre"), ("lupus", "healthy"), ("sle", "healthy control"), ("+", "-"), ("true", "false")),
    ],
)
def test_an_evident_positive_group(read, positive, negative):
    sheet = read(labelled(negative.upper(), positive.title(), "NA", ""), label="group")
    assert (sheet.positive, sheet.negative) == (positive, negative)
    assert [row.group for row in sheet.rows] == [negative, positive, "", ""]


@pytest.mark.parametrize("values", [("M", "F"), ("1", "2"), ("secreting", "memory"), ("dead", "alive")])
def test_groups_that_give_no_hint(read, values):
    assert "--positive" in refusal(read, labelled(*values), label="group")


def test_the_label_never_decides_what_is_pooled(read):
    text = "patient,tissue,response,file\nP1,pre,yes,a\nP1,post,yes,b\nP2,pre,no,c\nP2,pre,no,d\n"
    rows = read(text, label="response").rows
    assert [row.sample for row in rows] == ["post", "pre", "pre", "pre"]
    assert "lines 4 and 5" in refusal(read, text.replace("no,d", "yes,d"), label="response")
    assert "--label" in refusal(read, labelled("case", "control"))


def test_covariates_and_validation(read):
    text = "patient,tissue,Age,site,file\nP1,tumor,50,A,a\nP1,blood,50,B,b\nP2,tumor,NA,A,c\n"
    rows = read(text, covariates="age", validation="site=b").rows
    assert [(row.covariates["age"], row.set_aside) for row in rows] == [("50", True)] * 2 + [(None, False)]
    assert "everyone" in refusal(read, text, validation="site=A")
    assert "column to predict" in refusal(read, text, covariates="tissue")


def test_a_table_of_many_samples_is_listed_once_for_each(read):
    text = "patient,sample,tissue,file\nP1,S1,tumor,all.csv\nP1,S2,blood,all.csv\n"
    assert [row.part for row in read(text, columns="sample=Name").rows] == ["S2", "S1"]
    assert "--columns sample=HEADING" in refusal(read, text)
    assert "listed twice" in refusal(read, text + "P2,S1,tumor,all.csv\n", columns="sample=Name")


def test_covariates_have_one_spelling(read):
    text = "patient;tissue;age;site;file\nA;tumor;61,5;Leeds;a\nA;normal;58;LEEDS;b\nB;tumor;NA;;c\n"
    normal, tumour, unknown = (row.covariates for row in read(text, covariates="age,site").rows)
    assert (normal["age"], tumour["age"], unknown) == ("58", "61.5", {"age": None, "site": None})
    assert normal["site"] == tumour["site"]


def test_a_word_among_the_numbers_of_a_covariate_is_refused(read):
    rows = "".join(f"P{age},tumor,{age},{age}.tsv\n" for age in range(50, 62))
    text = f"patient,tissue,age,file\n{rows}Q,normal,>89,q.tsv\n"
    assert '">89" is not a number' in refusal(read, text, covariates="age")
