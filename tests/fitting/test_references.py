"""NIST's certified values and the known pitfalls, both from ../shared/reference."""

import math

import numpy as np
import pytest
import references
from pytest import approx
from references import digits

import gausslik as gl

pytestmark = pytest.mark.skipif(not references.FOLDER.exists(), reason=references.ABSENT)


def test_nist_linear():
    scores = {}
    for name in references.LINEAR:
        X, y, coef, se = references.nist_linear(name)
        fit = gl.fit_linear(X, y)
        scores[name] = digits(fit.coef, coef)
        assert min(scores[name], digits(fit.se, se)) >= (7 if name == "Filip" else 12), name
    assert np.mean(list(scores.values())) >= 13.5


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("name", references.CURVES)
def test_nist_nonlinear(name, which):
    x, y, starts, coef, se = references.nist_curve(name)
    fit = gl.fit_curve(references.CURVES[name], x, y, starts[which])
    assert digits(fit.coef, coef) >= 9
    # The residuals of Lanczos1 are so small that float64 holds only three of their digits.
    assert digits(fit.se, se) >= (2 if name == "Lanczos1" else 8)


def line(given, **options):
    return gl.fit("y ~ x", given, **options)


def summary(fit):
    return {
        "nobs": fit.n,
        "rank": fit.rank,
        "df_residual": fit.df_residual,
        "coef": fit.coef,
        "slope": fit.coef[1],
        "rss": fit.rss,
        "loglik": fit.loglik,
        "aic": fit.aic,
        "aic_without_variance": fit.aic - 2,
        "aic_rss_form": fit.aic - 2 - fit.n * (1 + math.log(2 * math.pi)),
    }


def different_rows(given):
    large = gl.fit("y ~ x + z", given)
    with pytest.raises(ValueError, match="different rows"):
        gl.compare(line(given), large)
    test = gl.compare(line({key: values[:-1] for key, values in given.items()}), large)
    return {
        "nobs": large.n,
        "lr": test.lr,
        "p_value": test.p_value,
        "aic_large_minus_small": test.delta_aic,
    }


def log_response(given):
    fits = line(given), gl.fit("log(y) ~ x", given)
    with pytest.raises(ValueError, match="jacobian=True"):
        gl.compare(*fits)
    both = gl.compare(*fits, jacobian=True)
    linear, logged = both.logliks
    return {
        "loglik_linear": linear,
        "loglik_log_model": logged,
        "aic_log_minus_linear": both.delta_aic,
    }


PITFALLS = {
    "column_broadcast": lambda g: {
        "rss": gl.rss(g["y"], g["mu"]),
        "loglik": gl.loglik(g["y"], g["mu"], sd=g["sigma"]),
    },
    "zero_weight": lambda g: summary(line(g, weights="w")),
    "weight_convention": lambda g: summary(line(g, weights=1 / np.square(g["sd"]))),
    "perfect_fit": lambda g: summary(line(g)),
    "rank_deficient": lambda g: summary(gl.fit("y ~ g + h", g)),
    "timestamp_offset": lambda g: summary(line(g)),
    "different_rows": different_rows,
    "density_underflow": lambda g: {
        "loglik": gl.loglik(g["residuals"] * g["repeat"], 0, sd=g["sigma"])
    },
    "sigma_or_variance": lambda g: {"loglik": gl.loglik(g["residuals"], 0, variance=g["variance"])},
    "aic_convention": lambda g: summary(line(g)),
    "log_response": log_response,
    "student_t_large_df": lambda g: {
        "loglik": gl.loglik_student(g["r"], 0, scale=g["scale"], df=g["df"])
    },
}


@pytest.mark.parametrize("name", PITFALLS)
def test_pitfall(name):
    cases = {case["id"]: case for case in references.load_json("pitfalls.json")}
    assert cases.keys() == PITFALLS.keys()
    ours = PITFALLS[name](cases[name]["input"])
    for key, expected in cases[name]["expected"].items():
        assert ours[key] == approx(np.array(expected, dtype=float), rel=1e-12, abs=0), key
