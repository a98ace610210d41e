"""Who and what enters the analysis: each patient once, no normal tissue, and counts free of depth."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs.writing import refusal

from oncosift.inputs.expression.duplicates import near_identical
from oncosift.inputs.expression.read import read_expression
from oncosift.settings.subtype import StudySettings
from oncosift.subtype.study import read_study

CASES = Path(__file__).parents[1] / "cases"


def noise(samples=60, features=200, seed=0, letter="S"):
    values = np.random.default_rng(seed).normal(20, 1, (samples, features))
    return pd.DataFrame(values, [f"{letter}{n:02}" for n in range(samples)]).add_prefix("G")


def follow_up(values, **columns):
    return pd.DataFrame({"time": 1.05 ** np.arange(len(values)), "event": 1} | columns, values.index)


def read(paths, **options):
    return read_study(StudySettings(**{name: str(path) for name, path in paths.items()}, **options), paths)


def save(path, values):
    values.T.rename_axis("gene").to_csv(path)
    return path


@pytest.fixture
def study(tmp_path):
    def study(values, clinical=None, second=None, **options):
        paths = {}
        for prefix, (matrix, table) in zip(
            ("", "validation_"), [(values, clinical), *[second] * bool(second)], strict=False
        ):
            paths[f"{prefix}expression"] = save(tmp_path / f"{prefix}e.csv", matrix)
            paths[f"{prefix}clinical"] = tmp_path / f"{prefix}c.csv"
            (follow_up(matrix) if table is None else table).to_csv(paths[f"{prefix}clinical"])
        return read(paths, **options)

    return study


def samples(study):
    return list(study.cohort.expression.values.index)


def test_tcga_patients_count_once():
    folder = CASES / "xena-patient-counted-twice"
    found = read({"expression": folder / "expression.tsv", "clinical": folder / "survival.tsv"})
    assert samples(found) == [f"TCGA-ZZ-90{n:02}-01A" for n in range(24)]
    assert found.summary()["matching"]["events"] == 12


@pytest.mark.parametrize("heading", ["patient", "Patient ID", "_PATIENT", "case_id", "subject", "donor_id"])
def test_a_patient_s_primary_tumour_is_kept(study, heading):
    values = noise()
    columns = {heading: np.arange(60) // 2, "Sample Type": ["Metastatic", "Primary Tumor"] * 30}
    clinical = follow_up(values, **columns).rename_axis("sample")
    assert samples(study(values, clinical)) == list(values.index[1::2])
    assert samples(study(values, clinical, subset="Sample Type=Metastatic")) == list(values.index[::2])


def test_unknown_patients_are_not_one_patient(study):
    values = noise()
    assert len(samples(study(values, follow_up(values, patient="NA").rename_axis("sample")))) == 60


def test_a_patient_with_two_outcomes_or_in_two_cohorts(study):
    values, other = noise(), noise(seed=1, letter="V")
    clinical = follow_up(values, patient=np.arange(60) // 2, event=[0] + [1] * 59).rename_axis("sample")
    assert '"S00", "S01" share a patient' in refusal(study, values, clinical)
    first, second = (
        follow_up(one, patient=np.arange(60) + start).rename_axis("sample")
        for one, start in ((values, 10), (other, 69))
    )
    assert '"V00" is in both cohorts' in refusal(study, values, first, (other, second))


@pytest.mark.parametrize(
    ("heading", "tumour", "other", "left"),
    [
        ("tissue", "stomach", "Normal", 30),
        ("sample_type", "Primary Tumor", "Solid Tissue Normal", 30),
        ("Tissue Type", "T", "N", 30),
        ("type", "tumour", "non-tumour", 30),
        ("group", "Tumor", "NAT", 30),
        ("is_tumor", "yes", "no", 30),
        ("group", "drug", "control", 60),
        ("PAM50", "LumA", "Normal", 60),
        ("type", "carcinoma", "Normal-like", 60),
    ],
)
def test_normal_tissue_is_left_out(study, heading, tumour, other, left):
    values = noise()
    found = study(values, follow_up(values, **{heading: [tumour, other] * 30}))
    assert samples(found) == list(values.index[:: 60 // left])


def test_a_column_called_batch(study):
    values = noise()
    clinical = follow_up(values, Batch=["a", "b"] * 30, site=1)
    found = study(values, clinical)
    assert found.cohort.clinical.columns[found.batch_column].tolist() == ["a", "b"] * 30
    assert study(values, clinical, batch_column="site").batch_column == "site"
    assert study(values).batch_column is None


def test_doubled_patients_are_refused_by_name():
    folder = CASES / "duplicated-samples"
    message = refusal(read, {"expression": folder / "expression.tsv", "clinical": folder / "clinical.csv"})
    assert "60 pairs" in message and '"P0" and "P0b"' in message


@pytest.mark.parametrize("seed", range(5))
def test_repeated_runs_are_found_and_tight_subtypes_are_not(seed):
    values = noise(seed=seed)
    centres = noise(6, seed=seed + 10).to_numpy().repeat(10, axis=0)
    assert near_identical(values) == near_identical(values + 5 * centres) == []
    values.loc["again"] = values.loc["S07"] + 0.5 * noise(1, seed=seed + 20).iloc[0]
    gaps = np.random.default_rng(seed).random(values.shape) < 0.05
    assert [pair[:2] for pair in near_identical(values.mask(gaps))] == [("S07", "again")]


def test_one_noisy_pair_is_refused_if_it_has_one_follow_up(study):
    values = noise()
    values.loc["S59"] = values.loc["S07"] + 0.4 * (values.loc["S59"] - 20)
    clinical = follow_up(values)
    assert '"S07" and "S59"' in study(values, clinical).notes[0]
    clinical.loc["S59"] = clinical.loc["S07"]
    assert '"S07" and "S59"' in refusal(study, values, clinical)


def test_a_sample_in_both_cohorts_under_two_names(study):
    values, other = noise(), noise(seed=1, letter="V")
    assert study(values, second=(other, None)).notes == []
    other.loc["V03"] = values.loc["S03"]
    platform = 3 * noise(1, seed=2).iloc[0] - 60
    for second in (other, other.iloc[:5], other + platform):
        assert '"S03" and "V03"' in refusal(study, values, second=(second, None))


def test_no_public_cohort_loses_a_sample(public_data):
    for pattern in ("omics/cohorts/*", "scoreboard/subtype/*"):
        for folder in public_data.glob(pattern):
            found = read({"expression": folder / "expression.tsv.gz", "clinical": folder / "clinical.csv"})
            assert len(samples(found)) == len(pd.read_csv(folder / "clinical.csv"))


def counts(level, seed=0):
    """Sixty like samples, of which every second is sequenced ten times as deeply."""
    rng = np.random.default_rng(seed)
    means = np.outer([1, 10] * 30, rng.lognormal(level, 1.5, 1000))
    return pd.DataFrame(rng.poisson(means * rng.gamma(5, 0.2, means.shape)), noise().index).add_prefix("G")


def test_zeros_among_counts_are_values(tmp_path):
    table = counts(5).assign(G0=[0] * 30 + [500, 5000] * 15)
    found = read_expression(save(tmp_path / "m", table))
    assert (found.scale, found.kind) == ("counts", "counts")
    assert (found.values["G0"][:30] == 0).all() and found.values["G0"][30:].between(6, 8).all()
    assert abs((found.values[::2].mean() - found.values[1::2].mean()).median()) < 0.05
    alone = read_expression(save(tmp_path / "one", table[:1])).values
    pd.testing.assert_frame_equal(alone, found.values[:1])


def test_counts_are_told_from_intensities(tmp_path):
    table, rng = counts(3), np.random.default_rng(1)
    estimated = table + (table > 0) * (rng.random(1000) < 0.5) * rng.random(table.shape).round(2)
    intensities = (2 ** (3 * noise() - 38)).mask(noise(seed=1) < 19, 0)
    kinds = [(estimated, "counts"), (intensities.round(), "linear"), ((intensities / 1e5).round(1), "linear")]
    for values, scale in kinds:
        assert read_expression(save(tmp_path / "m", values)).scale == scale
    assert "not counts" in refusal(read_expression, save(tmp_path / "m", table - 1), "counts")


@pytest.mark.parametrize("level", [0, 2])
def test_library_size_is_no_axis_of_variation(study, level):
    values = study(counts(level)).cohort.expression.values
    axes = np.linalg.svd((values - values.mean()) / values.std(), full_matrices=False)[0]
    assert abs(np.corrcoef(axes[:, 0], [0, 1] * 30)[0, 1]) < 0.5
