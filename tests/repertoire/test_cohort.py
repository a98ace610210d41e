import numpy as np
import pandas as pd
import pytest

from oncosift.errors import InputError
from oncosift.repertoire.clones import Sample
from oncosift.repertoire.columns import FEATURES, MUTATIONS, model_inputs
from oncosift.repertoire.selection import requested_models
from repertoire.analyses import (
    DESIGN,
    analyse,
    cross_validation,
    patient_aucs,
)


def blanked(samples, columns, where=lambda patient, tissue: True):
    def blank(table):
        return table.assign(**{name: table[name].mask(table.index >= 0) for name in columns})

    return [
        (patient, tissue, blank(table) if where(patient, tissue) else table)
        for patient, tissue, table in samples
    ]


def cohort_of(samples, **parameters):
    return cross_validation(samples, **parameters).cohort


def test_training_rows_hold_only_features_with_each_clone_and_tissue_weighing_the_same(samples):
    analysis = cross_validation(samples)
    cohort, training = analysis.cohort, analysis.training
    assert set(training.rows) == {"patient", "label", "weight", *FEATURES}
    totals = training.rows.groupby(["patient", "label"])["weight"].sum().unstack()
    clones = cohort.samples.set_index(["patient", "label"])["training_clones"].unstack()
    assert np.allclose(totals[0], totals[1]) and np.allclose(totals[0], 2 / (1 / clones).sum(axis=1))


def test_contamination_is_named_and_stays_with_the_patient_who_dominates_it(samples):
    source = samples[1][2].nlargest(20, "duplicate_count")
    spilt = pd.concat([samples[2][2], source.assign(duplicate_count=1)], ignore_index=True)
    cohort, folds = analyse(
        [*samples[:2], ("P02", "normal", spilt), *samples[3:]], ["P01", "P02"], models="vj"
    )
    assert [warning for warning in cohort.warnings if "P01 tumor and P02 normal" in warning]
    owner, other = (fold.sequences[fold.sequences["junction"].isin(source["junction"])] for fold in folds)
    assert other["shared"].all() and not other["training"].any()
    assert not owner["shared"].any() and owner["training"].any()


def test_a_shared_junction_counts_for_nothing_in_a_samples_score(samples):
    spilt = samples[1][2].nlargest(20, "duplicate_count")
    changed = [
        *samples[:2],
        ("P02", "normal", pd.concat([samples[2][2], spilt], ignore_index=True)),
        *samples[3:],
    ]
    (fold,) = analyse(changed, ["P02"], models="shm")[1]
    rows = fold.sequences.query("tissue == 'normal'")
    expected = np.average(rows["score_shm"], weights=rows["duplicate_count"] * ~rows["shared"])
    assert rows["shared"].sum() >= 20 and fold.tissue_scores["score"][0] == pytest.approx(expected, abs=1e-11)


def test_a_duplicated_sample_is_dropped_from_both_patients(samples):
    cohort = cohort_of([*samples[:3], ("P02", "tumor", samples[1][2]), *samples[4:]])
    excluded = cohort.samples.dropna(subset="excluded")
    assert excluded[["patient", "tissue"]].to_numpy().tolist() == [["P01", "tumor"], ["P02", "tumor"]]
    assert "swap" in cohort.warnings[0]


def test_a_column_that_one_tissue_lacks_reaches_no_model(samples):
    analysis = cross_validation(blanked(samples, MUTATIONS, lambda _, tissue: tissue == "normal"))
    cohort, training = analysis.cohort, analysis.training
    assert "could reveal the group" in cohort.skipped["shm"]
    assert not set(MUTATIONS) & set(training.rows)
    assert cohort.ensembles["ensemble_paper"] == ["vj", "length", "cnn"]


def test_gaps_in_one_tissue_are_never_trained_on_and_move_no_mean(samples):
    def gapped(table):
        return table.assign(mut_total=table["mut_total"].mask(table.index % 6 == 0))

    changed = [
        (patient, tissue, gapped(table) if tissue == "tumor" else table) for patient, tissue, table in samples
    ]
    training = cross_validation(changed).training
    assert "mut_total" in training.rows and training.rows.notna().all(axis=None)
    table = changed[1][2]
    filled = model_inputs(table, ["mut_total"])["mut_total"]
    assert filled.notna().all() and filled.mean() == pytest.approx(table["mut_total"].mean(), rel=0.1)
    assert filled[table["mut_total"].notna()].equals(table["mut_total"].dropna())


def test_a_format_that_follows_the_tissue_withholds_what_programs_call_differently(samples):
    def formatted(name):
        return [(p, t, Sample(t, table, name(p, t))) for p, t, table in samples]

    by_tissue = cohort_of(formatted(lambda _, tissue: tissue))
    assert by_tissue.columns == ["v_gene", "j_gene", "junction_aa"] and "formats" in by_tissue.skipped["shm"]
    assert cohort_of(formatted(lambda patient, _: patient)).columns == list(FEATURES)


@pytest.mark.parametrize(
    ("missing", "skipped"),
    [
        (["cdr1_aa", "cdr2_aa", "mut_fr", "mut_cdr"], set()),
        (MUTATIONS, {"shm"}),
        (
            ["sequence", "junction", "junction_aa", "cdr1_aa", "cdr2_aa", *MUTATIONS, "isotype"],
            {"length", "shm", "cnn", "kmer", "ensemble_paper", "ensemble_no_cnn", "maturation", "junctions"},
        ),
    ],
)
def test_the_models_that_can_run_do(samples, missing, skipped):
    cohort, folds = analyse(blanked(samples, missing), ["P01"], cnn_candidates=1, cnn_epochs=1)
    assert set(cohort.skipped) == skipped and cohort.primary == "combined"
    assert np.isfinite(folds[0].sequences.filter(like="score_")).all(axis=None)
    assert len(folds[0].tissue_scores) == 2 * len(cohort.models)


def test_a_lone_sample_is_trained_on_and_a_third_group_only_scored(samples):
    changed = [*samples[:-2], ("P05", "node", samples[-2][2]), ("P06", "tumor", samples[-1][2])]
    cohort, folds = analyse(changed, models="shm,entropy")
    idle = cohort.samples.dropna(subset="not_trained")
    assert idle[["patient", "tissue"]].to_numpy().tolist() == [["P05", "node"]]
    assert cohort.design_name == "mixed"
    assert len(patient_aucs(folds, "shm")) == 5
    assert set(folds[4].tissue_scores["sample"]) == {"node", "normal", "tumor"}
    assert folds[5].sequences["score_shm"].between(0.01, 0.99).all()


def test_too_few_usable_patients_is_an_error_that_gives_the_reasons(samples):
    with pytest.raises(
        InputError, match=r"(?s)Too few patients: .* has 0 .*--reads_kept.*P01 normal: .*10000"
    ):
        cross_validation(samples, preset="paper", smallest_clone=10_000)
    with pytest.raises(InputError, match=r"(?s)Too few patients: .* has 0 .*too few clones"):
        cross_validation(samples, min_clones=10_000)


def test_model_names_are_checked_and_ensembles_bring_their_inputs(samples):
    with pytest.raises(InputError, match="Did you mean kmer"):
        requested_models(["kmers"])
    assert {"cnn", "boost", "entropy"} < set(requested_models(["ensemble_entropy"]))
    cohort = cohort_of(samples, models="kmer,vj")
    assert (cohort.primary, cohort.ensembles, list(cohort.models)) == ("kmer", {}, ["vj", "kmer"])


@pytest.mark.parametrize(("patients", "most", "expected"), [(3, 4, 3), (6, 4, 3), (90, 4, 4), (9, 0, 10)])
def test_groups_divide_the_patients_whatever_their_order(patients, most, expected):
    names = [f"P{number}" for number in range(patients)]
    tissues = dict.fromkeys(names, ("tumor", "normal")) | {"lone": ["tumor"]}
    groups = DESIGN.tuning_groups(tissues, most, 1)
    assert len(groups) == expected and groups == DESIGN.tuning_groups(
        dict(reversed(tissues.items())), most, 1
    )
    assert sorted(name for group in groups for name in group) == sorted([*names, "lone"])
