import shutil

import pandas as pd
from runs import QUICK, run, simulate

NAMES = ["0127", "NA", "José O'Neil", "a/b", "$(touch x)", "<b>", "=1+1"]


def test_awkward_names_are_not_run_merged_or_lost(tmp_path):
    home = tmp_path / "my study (new)"
    cohort = simulate(home / "the cohort", "repertoire", "--patients", len(NAMES), "--clones", "120")
    rows = pd.read_csv(cohort / "samplesheet.csv", dtype=str)
    rows["patient"] = rows["patient"].map(dict(zip(rows["patient"].unique(), NAMES, strict=True)))
    for row, name in enumerate(["José's `touch x`; & [1].tsv.gz", "a b/same.tsv.gz", "c d/same.tsv.gz"]):
        (cohort / name).parent.mkdir(exist_ok=True)
        shutil.move(cohort / rows.loc[row, "file"], cohort / name)
        rows.loc[row, "file"] = name
    rows.to_csv(cohort / "my sheet.csv", index=False)
    (home / "my results").mkdir()
    (home / "my results" / "notes.txt").write_text("mine")

    done = run(home, "--samplesheet", "the cohort/my sheet.csv", *QUICK, outdir="my results").succeeded()

    expected = {name.replace("=", "'=") for name in NAMES}
    assert set(done.table("repertoire/fold_auc.tsv")["patient"]) == expected
    assert len(done.table("repertoire/samples.tsv").drop_duplicates(["patient", "tissue"])) == len(rows)
    assert len(list((done.outdir / "repertoire" / "sequences").iterdir())) == len(rows)
    page = (done.outdir / "repertoire" / "report.html").read_text()
    assert "&lt;b&gt;" in page and "<b>" not in page
    assert not list(tmp_path.rglob("x"))
    assert (done.outdir / "notes.txt").read_text() == "mine"
