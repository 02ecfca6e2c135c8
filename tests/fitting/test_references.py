"""NIST's certified values, R's results and the known pitfalls, all from ../shared/reference."""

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


def our_fit(record):
    data, options = gl.datasets.load(record["data"].removesuffix(".csv")), record["options"]
    if record["kind"] == "nls":
        data = data.query(options["subset"]) if "subset" in options else data

        def rate(x, Vm, K, dV=0):
            return (Vm + dV * (x["state"] == "treated")) * x["conc"] / (K + x["conc"])

        def shifted(x, Vm, dV, K):
            return rate(x, Vm, K, dV)

        curve = shifted if "dV" in options["start"] else rate
        return gl.fit_curve(curve, data, data["rate"], options["start"])
    return gl.fit(
        record["formula"],
        data,
        weights=record.get("weights"),
        noise="laplace" if record["kind"] == "rq" else "gaussian",
        correlation="ar1" if "correlation" in options else None,
        method="reml" if options.get("method") == "REML" else "ml",
    )


def our_values(record):
    """Everything in one of R's records, under R's names."""
    fit, kind = our_fit(record), record["kind"]
    values = {
        "nobs": fit.n,
        "rank": fit.rank,
        "df_residual": fit.df_residual,
        "coef": fit.coef,
        "se": fit.se,
        "RSS": fit.rss,
        "RSS_generalized": fit.rss_generalized,
        "sigma": fit.scale if kind == "gls" else fit.sigma,
        "sigma_ML": math.sqrt(fit.variance),
        "sigma_innovation": fit.scale * math.sqrt(1 - (fit.rho or 0) ** 2),
        "phi": fit.rho,
        "r_squared": fit.r_squared,
        "adj_r_squared": fit.adjusted_r_squared,
        "logLik": fit.loglik,
        "logLik_df": fit.n_parameters - (kind == "rq"),  # quantreg does not count the scale
        "AIC": fit.aic - 2 * (kind == "rq"),
        "BIC": fit.bic,
        "AIC_counting_scale": fit.aic,
        "BIC_counting_scale": fit.bic,
        "laplace_scale": fit.scale,
        "sum_abs_residuals": np.abs(fit.residuals).sum(),
        "dropped_rows_1based": np.add(fit.dropped, 1),
        "confint": fit.confint(),
    }
    if kind == "nls":
        values["confint_profile"] = fit.confint(method="profile")
    if kind == "lm":
        rows = len(fit.residuals)  # extractAIC counts rows of weight zero
        edf = rows - fit.df_residual
        values["extractAIC"] = [edf, rows * math.log(fit.rss / rows) + 2 * edf]
        values["logLik_REML"] = our_fit({**record, "options": {"method": "REML"}}).loglik
    if "original_scale" in record:
        plain = our_fit({**record, "formula": "volume ~ girth + height"})
        both = gl.compare(plain, fit, jacobian=True)
        bic = plain.bic + both.delta_bic
        values["original_scale"] = [both.log_jacobian, both.logliks[1], both.aics[1], bic]
    return values


def test_every_fit_agrees_with_r():
    for name, record in references.load_json("r.json")["fits"].items():
        ours = our_values(record)
        for key in record.keys() - {
            "kind",
            "data",
            "formula",
            "options",
            "terms",
            "note",
            "weights",
        }:
            theirs = record[key]
            if isinstance(theirs, dict):
                ends = key.startswith("confint")
                theirs = np.c_[theirs["lower"], theirs["upper"]] if ends else [*theirs.values()]
            # R stops its iterations early, and interpolates its profiles.
            rel = {"nls": 1e-7, "gls": 1e-5}.get(record["kind"], 1e-11)
            rel = 2e-4 if key == "confint_profile" else rel
            expected = approx(np.array(theirs, dtype=float), rel=rel, abs=0, nan_ok=True)
            assert ours[key] == expected, (name, key)


def test_every_comparison_agrees_with_r():
    r = references.load_json("r.json")
    for record in r["comparisons"]:
        ours = gl.compare(our_fit(r["fits"][record["small"]]), our_fit(r["fits"][record["large"]]))
        theirs = [record.get(key) for key in ("df", "LR", "LR_p", "F", "F_p")]
        assert np.array([ours.df, ours.lr, ours.p_value, ours.f, ours.f_p_value], float) == approx(
            np.array(theirs, float), rel=1e-8, abs=0, nan_ok=True
        )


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
