"""The Python API and the pipeline write the same files."""

import json

from runs import run, simulate

import oncosift


def assert_same_results(written, published):
    names = json.loads((published / "run.json").read_text())["files"]
    assert names == json.loads((written / "run.json").read_text())["files"]
    compared = [name for name in names if name.endswith((".tsv", ".json"))]
    assert len(compared) > 10
    assert [
        name for name in compared if (written / name).read_bytes() != (published / name).read_bytes()
    ] == []


def test_repertoires(pristine_cohort, reference, tmp_path):
    result = oncosift.repertoire.analyse(
        pristine_cohort / "samplesheet.csv", models="vj,length,shm", permutations=1000
    )
    result.write(tmp_path)
    assert_same_results(tmp_path, reference.outdir / "repertoire")


def test_subtypes(tmp_path):
    study = simulate(tmp_path / "study", "subtype", "--patients", "90", "--features", "150")
    files = {"expression": study / "expression.tsv", "clinical": study / "clinical.csv"}
    options = {
        "time_unit": "months",
        "embedding": "pca",
        "compare": "guided",
        "validation": "hospital=B",
        "covariates": "age",
    }
    done = run(tmp_path, *(f"--{name}={value}" for name, value in (files | options).items())).succeeded()
    oncosift.subtype.analyse(**files, **options).write(tmp_path / "written")
    assert_same_results(tmp_path / "written", done.outdir / "subtype")
