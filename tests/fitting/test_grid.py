import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import gausslik as gl


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 30), st.booleans())
def test_every_point_is_the_direct_sum(seed, n, redundant):
    rng = np.random.default_rng(seed)
    X, y, w = rng.normal(size=(n, 3)), rng.normal(size=n), np.arange(n)
    X[:, 2] = X[:, 0] - X[:, 1] if redundant else X[:, 2]
    a, b, sd = rng.normal(size=(4, 1)), rng.normal(size=5), rng.uniform(1, 2, (2, 1, 1))
    rss, loglik = (
        gl.rss_grid(X, y, a, b, 7, weights=w),
        gl.loglik_grid(X, y, a, b, 7, sd=sd, weights=w),
    )
    assert loglik.shape == (2, 4, 5)
    for k, i, j in np.ndindex(2, 4, 5):
        mean = X @ [a[i, 0], b[j], 7]
        assert rss[i, j] == approx(gl.rss(y, mean, weights=w))
        assert loglik[k, i, j] == approx(gl.loglik(y, mean, sd=sd[k].item(), weights=w))


def test_timestamps():
    t = np.arange(5.0) * 8
    rss = gl.rss_grid(np.c_[np.ones(5), t + 2**31], [1, 3, 2, 6, 7], 1 - 2**28, 1 / 8)
    assert rss == approx(gl.rss([1, 3, 2, 6, 7], 1 + t / 8), rel=1e-7)  # the last digit of 2**28


@pytest.mark.parametrize(
    ("coef", "message"),
    [
        ([[1, 2]], "give 2 coefficients"),
        ([[1, 2], [1, 2, 3]], "meshgrid"),
        ([1, np.nan], "missing"),
    ],
)
def test_refusals(coef, message):
    with pytest.raises(ValueError, match=message):
        gl.rss_grid(np.eye(2), [1, 2], *coef)
