import numpy as np
import pytest
from pytest import approx

import gausslik as gl


@pytest.mark.parametrize("weights", [None, np.arange(12)])
def test_each_row_is_the_single_fit(weights):
    x = np.arange(12.0)
    X = np.c_[np.ones(12), x + 1e6, 2 * x]
    noise = np.random.default_rng(0).normal(size=(4, 12))
    Y = (0.1 * x + noise * [[1], [1e-7], [0], [1]]) * [[1], [1], [1], [1e150]]
    many = gl.fit_many(X, Y, weights=weights)
    for i, y in enumerate(Y):
        one = gl.fit_linear(X, y, weights=weights)
        for name in ("coef", "se", "rss", "variance", "loglik", "aic", "bic"):
            assert getattr(many, name)[i] == approx(
                getattr(one, name), rel=1e-9, abs=0, nan_ok=True
            )
        assert many.fitted[i] == approx(one.fitted, rel=1e-8, abs=1e-9)
        assert many.confint(0.9)[i] == approx(one.confint(0.9), nan_ok=True)


@pytest.mark.parametrize(
    ("Y", "message"),
    [
        ([1, 2, 3], "in each row"),
        (np.ones((3, 5)), "in each row"),
        ([[1, 2, 3], [1, np.nan, 3]], "row 1"),
    ],
)
def test_refusals(Y, message):
    with pytest.raises(ValueError, match=message):
        gl.fit_many([1, 2, 4], Y)
