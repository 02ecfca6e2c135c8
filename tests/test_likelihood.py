import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import gausslik as gl

rows = st.lists(st.tuples(st.floats(-50, 50), st.floats(-50, 50), st.floats(0.01, 100)), min_size=1)


@pytest.mark.parametrize(
    ("y", "mean", "variance", "rss", "loglik"),
    [
        ([1, 2], 1.5, 1, 0.5, -2.0878770664),
        ([1, 2, 2], [0.5, 1.25, 2], 2, 0.8125, -3.9996613705),
        ([0, 2], 0, 4, 4, -3.7241714275),
    ],
)
def test_worked_examples(y, mean, variance, rss, loglik):
    assert gl.rss(y, mean) == rss
    assert gl.loglik(y, mean, variance=variance) == approx(loglik, abs=1e-10)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(rows, st.floats(0.1, 10))
def test_each_law_is_the_sum_of_scipys_log_densities(rows, scale):
    y, mean, w = np.array(rows).T
    each = scale / np.sqrt(w)
    assert gl.loglik(y, mean, sd=scale, weights=w) == approx(stats.norm.logpdf(y, mean, each).sum())
    laplace = -np.log(2 * each) - np.abs(y - mean) / each
    assert gl.loglik_laplace(y, mean, scale=scale, weights=w) == approx(laplace.sum())
    student = stats.t.logpdf(y, 3, mean, each)
    assert gl.loglik_student(y, mean, scale=scale, df=3, weights=w) == approx(student.sum())


@pytest.mark.parametrize("df", [0.3, 49.9, 50, 1e3, 1e8, 1e300])
def test_student_keeps_its_digits_at_any_df(df):
    with mpmath.workdps(400):
        v = mpmath.mpf(df)
        constant = (
            mpmath.loggamma((v + 1) / 2) - mpmath.loggamma(v / 2) - mpmath.log(v * mpmath.pi) / 2
        )
        truth = float(constant - (v + 1) / 2 * mpmath.log(1 + 4 / v))
    assert gl.loglik_student([2], 0, scale=1, df=df) == approx(truth, rel=1e-13)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_change_of_units_subtracts_n_log_unit(unit):
    expected = gl.loglik([1, 3], 0, sd=2) - 2 * math.log(unit)
    assert gl.loglik([unit, 3 * unit], 0, sd=2 * unit) == approx(expected, rel=1e-14)


def test_a_row_of_weight_zero_is_no_observation():
    assert gl.loglik([1, 2, 99], 0, sd=2, weights=[1, 1, 0]) == gl.loglik([1, 2], 0, sd=2)


@pytest.mark.parametrize(
    ("spread", "message"),
    [
        ({}, "exactly one"),
        ({"sd": 1, "variance": 1}, "exactly one"),
        ({"variance": 0}, "variance must be positive"),
        ({"sd": -1}, "sd must be positive"),
        ({"sd": math.nan}, "sd must be positive"),
        ({"variance": math.inf}, "finite"),
        ({"variance": [1, 2]}, "one number"),
    ],
)
def test_bad_spreads_are_refused(spread, message):
    with pytest.raises(ValueError, match=message):
        gl.loglik([1, 2], 0, **spread)


def test_a_student_residual_may_be_any_number_of_scales_away():
    near, far = (gl.loglik_student([e], 0, scale=1e-200) for e in (1, 1e200))
    assert far - near == pytest.approx(-5 * 200 * math.log(10))
