"""Fits and comparisons of the book's data, as R 4.5.3 computed them."""

import json
import math
from pathlib import Path

import numpy as np
from pytest import approx

import gausslik as gl

R = json.loads(Path(__file__).with_name("r.json").read_bytes())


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
    for name, record in R["fits"].items():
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
    for record in R["comparisons"]:
        ours = gl.compare(our_fit(R["fits"][record["small"]]), our_fit(R["fits"][record["large"]]))
        theirs = [record.get(key) for key in ("df", "LR", "LR_p", "F", "F_p")]
        assert np.array([ours.df, ours.lr, ours.p_value, ours.f, ours.f_p_value], float) == approx(
            np.array(theirs, float), rel=1e-8, abs=0, nan_ok=True
        )
