"""The frequency models, against brute force and scikit-learn."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge

from oncosift.repertoire.frequencies import JUNCTION_SPECTRA, detection_weights
from oncosift.repertoire.models.base import Context, DrawnSample
from oncosift.repertoire.models.ridge import Combined, Ridge
from oncosift.repertoire.refitting import refit_test, refitted_scores
from oncosift.repertoire.scoring import ModelSet, threshold
from oncosift.repertoire.training import TrainingData
from oncosift.settings.repertoire import Learning


def described(rng, patients, labels, shift=0.0):
    """Samples of 60 clones, in which positives favour the first V gene by ``shift``."""
    samples = []
    for patient, label in zip(patients, labels, strict=True):
        use = np.array([1 + shift * label, 1, 1, 1])
        junctions = ["".join(letters) for letters in rng.choice(list("ACDG"), (60, 7))]
        rows = pd.DataFrame(
            {"v_gene": rng.choice(list("abcd"), 60, p=use / use.sum()), "junction_aa": junctions}
        )
        rows = rows.assign(clone=np.arange(60), duplicate_count=1)
        samples.append(
            {
                "patient": str(patient),
                "label": label,
                **Combined.describe(DrawnSample(rows, 0, None), Learning()),
            }
        )
    return pd.DataFrame(samples)


def training(samples):
    return TrainingData(samples[:0], samples[:0], samples)


def test_detection_weights_are_the_mean_over_rarefactions():
    rng, counts = np.random.default_rng(1), np.array([1, 1, 2, 5, 20, 171, 800])
    found = (rng.multivariate_hypergeometric(counts, 100, size=20_000) > 0).mean(axis=0)
    assert detection_weights(np.arange(7), counts, 100) == pytest.approx(found, abs=0.01)


@given(st.lists(st.text("ACDX", min_size=1, max_size=6), min_size=1, max_size=5))
def test_3mers_never_cross_a_junctions_end(junctions):
    spectrum, weights = JUNCTION_SPECTRA[-1], np.arange(1.0, len(junctions) + 1)
    expected = Counter()
    for junction, weight in zip(junctions, weights, strict=True):
        for kmer in (junction[at : at + 3] for at in range(len(junction) - 2)):
            expected[kmer] += weight * ("X" not in kmer)
    found = spectrum.tally(pd.Series(junctions), weights)
    assert {spectrum.levels[at]: found[at] for at in np.flatnonzero(found)} == +expected


def test_ridge_is_scikit_learns_on_scaled_frequencies():
    rng = np.random.default_rng(2)
    frequencies, labels = rng.dirichlet(np.ones(30), 14), rng.normal(size=12)
    mean = frequencies[:12].mean(axis=0)
    scaled = (frequencies - mean) / np.sqrt(mean + 0.1 / 30)
    expected = (
        KernelRidge(0.3 * np.square(scaled[:12]).sum(axis=1).mean())
        .fit(scaled[:12], labels)
        .predict(scaled[12:])
    )
    assert Ridge(frequencies[:12]).smoother(frequencies[12:]) @ labels == pytest.approx(expected)


def test_refitting_gives_the_scores_of_a_real_fit_under_any_labels():
    rng = np.random.default_rng(3)
    samples = described(rng, [0, 0, 1, 2, 3, 3, 4, 5], [0, 1, 1, 0, 0, 1, 1, 1])
    labels = rng.permutation(samples["label"])
    scores = refitted_scores("combined", samples, [["0", "4"]], labels[None])[0]
    model = Combined.fit(
        training(samples.assign(label=labels)).without(["0", "4"]), {}, Context(Learning(), 1)
    )
    held_out = samples["patient"].isin(["0", "4"])
    assert scores[held_out] == pytest.approx(model.score(samples[held_out]))


def test_holding_one_out_favours_neither_group_however_unequal_they_are():
    samples = described(np.random.default_rng(4), range(7), [0] * 7)
    labels = np.array([row for row in product((0, 1), repeat=7) if sum(row) == 2])
    scores = refitted_scores("combined", samples, [[name] for name in samples["patient"]], labels)
    assert [scores[labels == label].mean() for label in (0, 1)] == pytest.approx([0, 0], abs=1e-9)


def test_the_permutation_test_is_exact_and_finds_a_planted_difference():
    rng, folds = np.random.default_rng(5), [[str(patient)] for patient in range(6)]
    swaps = np.array([[bit ^ side for bit in bits for side in (0, 1)] for bits in product((0, 1), repeat=6)])
    samples = described(rng, np.repeat(range(6), 2), swaps[0])
    p_values = [refit_test("combined", samples.assign(label=labels), folds, swaps) for labels in swaps]
    # Swapping every pair gives the same statistic, so the 64 labellings take 32 ranks.
    assert sorted(p_values) == pytest.approx(np.repeat(np.arange(1, 33) / 32, 2))
    assert refit_test("combined", described(rng, np.repeat(range(6), 2), swaps[0], 6), folds, swaps) == 1 / 32


def test_the_threshold_lies_between_groups_of_unequal_size():
    rng = np.random.default_rng(6)
    seen, new = (described(rng, range(40), [1] * 8 + [0] * 32, 8) for _ in range(2))
    model = Combined.fit(training(seen), {}, Context(Learning(), 1))
    cut = threshold(ModelSet({"combined": model}, {}, {}), "combined", training(seen))
    low, high = (model.score(new[new["label"] == label]).mean() for label in (0, 1))
    assert -low / (high - low) < 0.35 < (np.log(cut / (1 - cut)) - low) / (high - low) < 0.65
