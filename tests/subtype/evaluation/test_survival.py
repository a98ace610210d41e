import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import concordance_index
from pytest import approx

from oncosift.stats.cox_screen import cox_scores, cox_screen
from oncosift.stats.kaplan_meier import kaplan_meier
from oncosift.stats.survival import Survival, c_index, logrank, trend_z
from subtype.evaluation.follow_up import GROUP, SURVIVAL, X, random_study


def test_cox_screen_matches_r():
    # survival 3.5.3: coxph(Surv(t, e) ~ x)
    fit = cox_screen(X[:, None], SURVIVAL)
    found = [fit.coef[0], fit.se[0], fit.p_value[0], fit.score_z[0] ** 2]
    assert found == approx([0.9383902354, 0.3543751610, 0.0080966275, 7.7917607345], rel=1e-4)
    assert cox_scores(-X[:, None], SURVIVAL) == approx(-fit.score_z)


def test_logrank_and_trend_match_r():
    # survdiff(Surv(t, e) ~ g); the trend is w %*% (obs - exp) / sqrt(w %*% var %*% w) with w = 0:2
    test = logrank(GROUP, SURVIVAL)
    assert (test.chi2, test.df) == (approx(8.644071753), 2)
    assert test.expected == approx([6.040413534, 5.715413534, 2.244172932])
    assert trend_z(GROUP, SURVIVAL) == approx(2.373932363)


def test_kaplan_meier_and_c_index_match_r():
    # summary(survfit(Surv(t, e) ~ 1, conf.type = "log-log"), times = c(7, 11)); concordance(coxph(...))
    curve = kaplan_meier(SURVIVAL)
    assert curve.at(7) == approx((0.5179687500, 0.2754245651, 0.7148993756))
    assert curve.at(11) == approx((0.4532226563, 0.2196065919, 0.6615770390))
    assert list(SURVIVAL.at_risk([7, 11])) == [12, 7]
    assert c_index(X, SURVIVAL) == approx(0.7463768116)


@pytest.mark.parametrize("seed", range(4))
def test_statistics_match_lifelines(seed):
    values, survival = random_study(seed)
    time, event = survival.time, survival.event
    groups = np.random.default_rng(seed).integers(2 + seed, size=len(time))
    assert logrank(groups, survival).p_value == approx(multivariate_logrank_test(time, groups, event).p_value)
    assert c_index(groups, survival) == approx(concordance_index(time, -groups, event))
    theirs = KaplanMeierFitter().fit(time, event)
    assert kaplan_meier(survival).survival == approx(theirs.survival_function_.to_numpy()[1:, 0])
    assert kaplan_meier(survival).median == theirs.median_survival_time_
    cox = CoxPHFitter().fit(pd.DataFrame({"x": values[:, 0], "t": time, "e": event}), "t", "e")
    fit = cox_screen(values, survival)
    assert (fit.coef[0], fit.se[0]) == approx((cox.params_["x"], cox.standard_errors_["x"]), rel=1e-3)


def test_columns_without_a_maximum_are_flagged_and_the_others_fitted():
    only_in_survivors = (~SURVIVAL.event).astype(float)
    almost_perfect = -SURVIVAL.time + 2.01 * (np.arange(20) == 4) + 1e-3 * X
    columns = [X, -SURVIVAL.time, only_in_survivors, np.full(20, 0.1), almost_perfect]
    fit = cox_screen(np.column_stack(columns), SURVIVAL)
    assert list(fit.diverged) == [False, True, True, True, False]
    assert np.isnan(fit.p_value[fit.diverged]).all()
    assert list(np.sign(fit.score_z)) == [1, 1, -1, 0, 1]


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_order_units_and_unknown_follow_up_change_nothing(seed, n):
    values, survival = random_study(seed, n)
    order = np.random.default_rng(seed).permutation(n + 2)
    padded = Survival([*survival.time, np.nan, 3], [*survival.event, 1, np.nan])[order]
    more = np.vstack([values, np.ones((2, 3))])[order]
    same = {"nan_ok": True, "abs": 1e-6}
    assert cox_screen(1e6 * more + 5, padded).p_value == approx(cox_screen(values, survival).p_value, **same)
    assert trend_z(more[:, 0] > 0, padded) == approx(trend_z(values[:, 0] > 0, survival), **same)
    assert c_index(more[:, 0], padded) == approx(c_index(values[:, 0], survival), **same)


@pytest.mark.parametrize("survival", [Survival([1, 2, 3], [0, 0, 0]), Survival([np.nan] * 3, [1, 1, 1])])
def test_without_events_there_is_no_answer(survival):
    assert np.isnan([logrank([0, 1, 1], survival).p_value, trend_z([0, 1, 1], survival)]).all()
    assert np.isnan(c_index([0, 1, 1], survival))
    assert cox_screen(np.eye(3), survival).diverged.all()
    assert not cox_scores(np.eye(3), survival).any()


def test_one_group_has_no_test():
    assert np.isnan([logrank(np.ones(20), SURVIVAL).p_value, trend_z(np.ones(20), SURVIVAL)]).all()


def test_no_estimate_beyond_follow_up_unless_everyone_has_died():
    assert np.isnan(kaplan_meier(SURVIVAL).at(21)).all()
    assert kaplan_meier(Survival([1, 2], [1, 1])).at(21)[0] == 0


def test_c_index_compares_only_within_strata():
    survival = Survival([1, 2, 3, 4], [1, 1, 1, 1])
    assert c_index([1, 0, 9, 8], survival, strata=[0, 0, 1, 1]) == 1
    assert c_index([1, 0, 9, 8], survival) == approx(1 / 3)
