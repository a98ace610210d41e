from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from oncosift.repertoire.evaluation.candidates import top_clones
from oncosift.repertoire.evaluation.confounders import check_confounders, is_confounded
from oncosift.repertoire.evaluation.motifs import letter_heights
from oncosift.repertoire.evaluation.scores import other_summaries
from oncosift.repertoire.scoring import weighted_mean
from oncosift.settings.repertoire import EvaluateStage
from repertoire.evaluation.scored import (
    TISSUES,
    evaluated,
    scored_cohort,
    scored_fold,
    scored_study,
    with_sequences,
)

EFFECTS = {"vj": 0, "cnn": 0.8, "ensemble": 1, "entropy": 3}


def findings_of(cohort, folds, **settings):
    return evaluated(cohort, folds, EvaluateStage(permutations=5000, **settings))


def confounders_of(samples, design="paired"):
    cohort = scored_study(1, {"vj": 0})[0]
    counted = samples["has_counts"].all()
    changes = {"samples": samples.assign(set="discovery"), "design_name": design, "counted": counted}
    return check_confounders(replace(cohort, **changes), 5000, 1)


@pytest.fixture(scope="module")
def study():
    cohort, folds = scored_study(14, EFFECTS, size=150)
    return cohort, folds, findings_of(cohort, folds)


def test_known_effects_are_recovered(study):
    models = study[2].models.set_index("model")
    for model in ("vj", "cnn", "ensemble"):
        assert models.ci_low[model] < stats.norm.cdf(EFFECTS[model] / np.sqrt(2)) < models.ci_high[model]
    assert models.p_value["vj"] > 0.05
    assert (models.p_value[["cnn", "ensemble", "entropy"]] < 0.01).all()
    assert np.isnan(models.mean_auc["entropy"])


def test_tissue_auc_and_paired_accuracy_follow_from_the_published_scores(study):
    for row in study[2].models.itertuples():
        scores = study[2].tissue_scores.query("model == @row.model")
        wide = scores.pivot(index="patient", columns="tissue", values="mean")
        assert row.tissue_auc == pytest.approx(roc_auc_score(scores.tissue == "tumour", scores["mean"]))
        assert row.paired_accuracy == pytest.approx((wide.tumour > wide.normal).mean())


def test_comparisons_are_corrected_within_each_level(study):
    table = study[2].comparisons.set_index(["level", "model_a", "model_b"])
    aucs = study[2].fold_auc.pivot(index="patient", columns="model", values="auc")
    row = table.loc["sequence", "cnn", "ensemble"]
    assert row.difference == pytest.approx((aucs.cnn - aucs.ensemble).mean())
    assert row.p_value >= row.wilcoxon_p == pytest.approx(stats.wilcoxon(aucs.cnn, aucs.ensemble).pvalue)
    assert row.p_adjusted == pytest.approx(3 * row.p_value)
    row = table.loc["tissue", "vj", "ensemble"]
    assert row.p_adjusted == pytest.approx(6 * row.p_value)
    assert row.p_value > row.delong_p


def test_the_order_of_folds_changes_nothing(study):
    cohort, folds, findings = study
    again = findings_of(cohort, folds[::-1])
    for name, table in vars(findings).items():
        if isinstance(table, pd.DataFrame):
            pd.testing.assert_frame_equal(table, getattr(again, name), check_exact=True)


def test_only_the_published_test_mistakes_sample_noise_for_signal():
    folds = [scored_fold(f"P{n}", {"shm": 0.7 if n % 2 else -0.5}, n, size=1000) for n in range(8)]
    cohort = scored_cohort(folds, ["shm"])
    published = findings_of(cohort, folds, tests="published").models.iloc[0]
    assert published.p_value < 0.01
    assert published.swap_p == findings_of(cohort, folds).models.p_value[0] > 0.2


def test_planted_features_are_found(study):
    found = study[2].features.query("fdr < 0.01").set_index("feature").difference
    assert found.to_dict() == pytest.approx({"mut_total": -4, "IGHG": 0.4, "IGHA": -0.4}, rel=0.1)


def test_a_dominant_clone_moves_no_feature_but_entropy(study):
    cohort, folds, findings = study
    rows = folds[0].sequences.copy()
    rows.loc[0, ["duplicate_count", "equalised_count"]] = 10**6
    changed = findings_of(cohort, [replace(folds[0], sequences=rows), *folds[1:]])
    pd.testing.assert_frame_equal(changed.features, findings.features)


def test_sample_scores_by_hand():
    sample = pd.DataFrame(
        {
            "score_m": [0.1, 0.2, 0.9, 0.6],
            "duplicate_count": [6, 2, 1, 1],
            "equalised_count": [3, 1, 1, 0],
            "clone": [1, 1, 2, 3],
        }
    )
    row = other_summaries(sample, "m") | {"mean": weighted_mean(sample["score_m"], sample["duplicate_count"])}
    assert (row["mean"], row["median"], row["clone_mean"]) == pytest.approx((0.25, 0.1, (0.125 + 0.9) / 2))
    assert row["mode"] == pytest.approx(0.125, abs=0.02)


def test_a_constant_model_ranks_no_sample_above_another():
    cohort, folds = scored_study(8, {"vj": 0})
    folds = [with_sequences(fold, fold.sequences.assign(score_vj=0.4999)) for fold in folds]
    row = findings_of(cohort, folds).models.iloc[0]
    assert (row.mean_auc, row.tissue_auc, row.tissue_auc_clone_mean, row.p_value) == (0.5, 0.5, 0.5, 1)


def test_shared_junctions_reach_no_score_or_candidate():
    cohort, folds = scored_study(5, {"vj": 0})
    extra = folds[0].sequences.iloc[:1].assign(shared=True, training=False, duplicate_count=999, score_vj=1)
    before = findings_of(cohort, folds)
    folds[0] = replace(folds[0], sequences=pd.concat([folds[0].sequences, extra], ignore_index=True))
    after = findings_of(cohort, folds)
    pd.testing.assert_frame_equal(before.tissue_scores, after.tissue_scores)
    pd.testing.assert_frame_equal(before.top_clones, after.top_clones)


def test_a_lone_sample_is_judged_and_a_third_group_only_scored():
    folds = scored_study(5, EFFECTS)[1]
    folds.append(scored_fold("lone", EFFECTS, 8, tissues={"tumour": 1}))
    folds.append(scored_fold("third", EFFECTS, 9, tissues=TISSUES | {"node": -1}))
    findings = findings_of(scored_cohort(folds, EFFECTS), folds)
    assert len(findings.tissue_scores) == (10 + 1 + 3) * len(EFFECTS)
    assert set(findings.models.tissue_patients) == set(findings.features.patients) == {7}
    assert "lone" not in set(findings.fold_auc.patient)
    assert findings.top_clones.query("patient == 'lone'").count_negative.isna().all()


def test_top_clones_by_hand():
    fold = scored_fold("P", {"m": 0}, 1, size=3)
    rows = fold.sequences.assign(
        clone=[1, 1, 2, 1, 3, 3],
        duplicate_count=[3, 1, 4, 2, 4, 4],
        score_m=[0.9, 0.5, 0.7, 0.1, 0.99, 0.99],
        light_junction_aa=[None, "CQQW", None, None, None, None],
    )
    table = top_clones(rows.assign(patient="P"), "m", 5)
    expected = [[1, 0.8, 4, 2, "s1"], [2, 0.7, 4, 0, "s2"]]
    assert (
        table[["clone", "score", "count_positive", "count_negative", "sequence_id"]].to_numpy().tolist()
        == expected
    )
    assert list(top_clones(rows.assign(patient="P"), None, 1).clone) == [2]


@pytest.mark.parametrize(
    ("ratio", "batch", "expected"),
    [
        (10, lambda patient, label: f"site {patient % 3}", [True, False]),
        (0.1, lambda patient, label: f"{patient} {label}", [True, False]),
        (1, lambda patient, label: f"run {label}", [False, True]),
    ],
)
def test_depth_and_batch_are_flagged_only_when_they_follow_the_tissue(ratio, batch, expected):
    rng = np.random.default_rng(1)
    samples = pd.DataFrame(
        [(p, y, rng.lognormal(8) * ratio**y, batch(p, y), None) for p in range(12) for y in (0, 1)],
        columns=["patient", "label", "reads", "batch", "excluded"],
    ).assign(has_counts=True, sequences=100)
    assert list(confounders_of(samples).separates) == expected


@pytest.mark.parametrize(
    ("ratio", "uncounted", "expected"), [(2, 12, True), (0.5, 6, True), (1.03, 12, False), (2, 0, False)]
)
def test_depth_is_confounded_only_where_counts_are_lacking_and_it_differs(ratio, uncounted, expected):
    samples = pd.DataFrame(
        [(p, y, (900 + p) * ratio**y, p >= uncounted) for p in range(12) for y in (0, 1)],
        columns=["patient", "label", "sequences", "has_counts"],
    )
    samples = samples.assign(reads=samples["sequences"], batch=None, excluded=None)
    assert is_confounded(confounders_of(samples)) == expected


@pytest.mark.parametrize("follows", [True, False])
def test_depth_and_batch_are_checked_between_people(follows):
    samples = pd.DataFrame(
        [(p, p % 2, (900 + p) * 3**odd, f"run {odd}") for p in range(24) for odd in [p // (2 - follows) % 2]],
        columns=["patient", "label", "reads", "batch"],
    )
    samples = samples.assign(sequences=samples["reads"], has_counts=False, excluded=None)
    table = confounders_of(samples, "unpaired")
    assert list(table.separates) == [follows] * 3 and is_confounded(table) == follows


def test_letter_heights_are_information_less_the_small_sample_bias():
    heights = letter_heights(pd.Series(["AC", "AD"] * 50), np.ones(100))
    full = np.log2(20) - 19 / (200 * np.log(2))
    assert heights[:, :3] == pytest.approx(
        np.array([[full, 0, 0], [0, (full - 1) / 2, (full - 1) / 2]]), abs=1e-6
    )


def test_logos_hold_the_confident_calls_of_the_usual_length(study):
    rows = pd.concat(fold.sequences for fold in study[1])
    wrong = rows[(rows.label == 0) & (rows.score_cnn > 0.9) & (rows.junction_aa.str.len() == 17)]
    logo = study[2].logos.query("label == 0 and call == 1 and region == 'CDR3'")
    assert set(logo.sequences) == {len(wrong)}
    assert set(logo.position) == set(range(4, 14))


def test_an_auc_that_depends_on_length_is_found(study):
    cohort, folds, findings = study
    blind = [
        replace(
            fold, sequences=rows.assign(score_cnn=rows.score_cnn.mask(rows.junction_aa.str.len() == 18, 0.5))
        )
        for fold in folds
        for rows in [fold.sequences]
    ]
    changed = findings_of(cohort, blind)
    assert changed.skillings_mack["p_value"] < 0.001 < findings.skillings_mack["p_value"]
    assert list(changed.auc_by_length.query("swap_p < 0.05").length) == [16, 17]
