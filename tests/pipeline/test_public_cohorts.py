import json

from runs import QUICK, run


def test_mutations_tell_pancreatic_tumour_from_blood_and_genes_do_not(public_data, tmp_path):
    done = run(tmp_path, "--samplesheet", public_data / "bcr/pdac/samplesheet.csv", *QUICK).succeeded()
    models = done.table("repertoire/models.tsv").set_index("model")
    assert abs(models.loc["shm", "mean_auc"] - 0.64) < 0.03
    assert models.loc["shm", "p_value"] < 0.05 < models.loc["vj", "p_value"]
    assert sum("FOLD (PDAC" in name for name in done.tasks()) == 12
    sentences = (done.outdir / "repertoire" / "report.html").read_text().splitlines()
    assert any("PDAC11" in line and "PDAC12" in line and "share" in line for line in sentences)
    assert any("dominant clone" in line and "PDAC10" in line for line in sentences)


def test_gastric_subtypes_validate_on_another_platform(public_data, tmp_path):
    first, second = (
        public_data / "omics/cohorts" / name for name in ("gastric_acrg_gse62254", "gastric_gse26901")
    )
    options = [
        "--expression",
        first / "expression.tsv.gz",
        "--clinical",
        first / "clinical.csv",
        "--scale",
        "log10",
    ]
    options += [
        "--validation_expression",
        second / "expression.tsv.gz",
        "--validation_clinical",
        second / "clinical.csv",
    ]
    options += ["--time_unit", "months", "--validation_time_unit", "months"]
    done = run(tmp_path, *options, "--embedding", "pca", "--compare", "none").succeeded()
    assert json.loads((done.outdir / "subtype" / "summary.json").read_text())["validation_logrank_p"] < 0.01
    assert set(done.table("subtype/treatment.tsv")["set"]) == {"validation"}
    assert not any(
        b"lauren" in path.read_bytes() for path in (done.outdir / "subtype").rglob("*") if path.is_file()
    )
