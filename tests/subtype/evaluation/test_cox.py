import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from pytest import approx

from oncosift.stats.cox import CoxModel
from oncosift.stats.cox_screen import cox_screen
from subtype.evaluation.follow_up import GROUP, SURVIVAL, X, random_study

TERMS = np.column_stack([X, GROUP])
# survival 3.5.3: m <- coxph(Surv(t, e) ~ x + g)
COEF, SE = [0.9015957812, 0.6856615750], [0.3860820030, 0.3915079756]


def test_fit_and_prediction_match_r():
    model = CoxModel(TERMS, SURVIVAL)
    assert (model.coef, model.se) == (approx(COEF, rel=1e-4), approx(SE, rel=1e-4))
    # summary(survfit(m, newdata = data.frame(x = 1, g = 1)), times = 11)
    assert model.survival_at(11, np.ones((1, 2))) == approx([0.1921845402], rel=1e-4)
    # coxph(Surv(t, e) ~ x + g + strata(rep(0:1, 10)))
    assert CoxModel(TERMS, SURVIVAL, np.arange(20) % 2).coef == approx([0.9899208428, 0.6678841332], rel=1e-4)


def test_proportional_hazards_check_matches_r():
    # cox.zph(m, transform = "rank")
    model = CoxModel(TERMS, SURVIVAL)
    found = [model.test_proportional_hazards(np.array(columns)).p_value for columns in ([0], [1], [0, 1])]
    assert found == approx([0.6639371668, 0.2398908135, 0.4484483979], rel=1e-3)


def test_score_test_matches_r():
    # coxph(Surv(t, e) ~ x)$score; coxph(Surv(t, e) ~ x + g, init = c(0.9383902354, 0), iter.max = 0)$score
    assert CoxModel(TERMS[:, :0], SURVIVAL).test_adding(TERMS[:, :1]).chi2 == approx(7.7917607345)
    assert CoxModel(TERMS[:, :1], SURVIVAL).test_adding(TERMS[:, 1:]).chi2 == approx(3.237547077, rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_stratified_fit_matches_lifelines(seed):
    values, survival = random_study(seed, n=120)
    strata = np.arange(120) % 3
    table = pd.DataFrame(values, columns=list("abc")).assign(t=survival.time, e=survival.event, s=strata)
    theirs, ours = CoxPHFitter().fit(table, "t", "e", strata="s"), CoxModel(values, survival, strata)
    assert ours.coef == approx(theirs.params_.to_numpy(), abs=1e-3)
    assert ours.se == approx(theirs.standard_errors_.to_numpy(), rel=1e-3)


def test_collinear_terms_are_flagged_and_do_not_disturb_the_others():
    model = CoxModel(np.column_stack([X, GROUP, 3 * GROUP + 1, np.full(20, 0.1)]), SURVIVAL)
    assert list(model.collinear) == [False, True, True, True]
    assert (model.coef[0], model.se[0]) == approx((COEF[0], SE[0]), rel=1e-4)
    assert np.isnan(model.test_adding(TERMS[:, 1:]).p_value)


def test_a_level_without_events_is_infinite_and_the_rest_is_fitted_without_it():
    spared = ~SURVIVAL.event & (np.arange(20) > 10)
    model = CoxModel(np.column_stack([X, spared]), SURVIVAL)
    assert list(model.infinite) == [False, True]
    assert model.coef[0] == approx(CoxModel(X[~spared, None], SURVIVAL[~spared]).coef[0], rel=1e-4)


@settings(max_examples=200)
@given(st.integers(0, 10_000), st.integers(2, 12), st.booleans())
def test_tiny_studies_diverge_exactly_when_the_screen_says_so(seed, n, binary):
    values, survival = random_study(seed, n, features=1)
    assume(survival.events)
    values = 1.0 * (values > 0) if binary else values.round(1)
    expected = cox_screen(values, survival).coef
    assert CoxModel(values, survival).coef == approx(expected, nan_ok=True, abs=2e-3)
