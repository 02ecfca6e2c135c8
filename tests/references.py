"""Outside references for the numerics: NIST's problems, R's results, and exact arithmetic."""

import json
import math
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy import arctan, cos, exp, pi, sin

FOLDER = Path(__file__).parents[2] / "shared" / "reference"
ABSENT = "needs the reference data in ../shared/reference"


def load_json(name):
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


def digits(value, truth):
    """The correct significant digits of the worst entry, up to the 15 that NIST prints."""
    value, truth = np.atleast_1d(value), np.atleast_1d(truth)
    error = np.max(np.abs(value - truth) / np.where(truth == 0, 1, np.abs(truth)))
    return -math.log10(max(error, 1e-15)) if error < 1 else 0.0


def _nist(kind, name):
    """Return the numbers on each parameter's line, and the data."""
    text = (FOLDER / "nist" / kind / f"{name}.dat").read_text(encoding="utf-8")
    first, last = map(int, re.search(r"Data\s+\(lines (\d+) to\s+(\d+)", text).groups())
    lines = text.splitlines()
    found = [
        re.match(r"\s+[bB]\d+ +=?((?: +[-\d.E+]+){2,}) *$", line) for line in lines[: first - 1]
    ]
    return np.loadtxt([match[1] for match in found if match], ndmin=2), np.loadtxt(
        lines[first - 1 : last]
    )


LINEAR = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
LINEAR += [f"Wampler{i}" for i in range(1, 6)]


def nist_linear(name):
    """Return X, y, and the certified coefficients and standard errors."""
    certified, data = _nist("linear", name)
    y, x = data[:, 0], data[:, 1:]
    if name == "Longley":
        x = np.column_stack([np.ones(len(y)), x])
    elif not name.startswith("NoInt"):
        x = x ** np.arange(len(certified))
    return x, y, certified[:, 0], certified[:, 1]


def _rise(x, a, b):
    return a * (1 - exp(-b * x))


def _chwirut(x, a, b, c):
    return exp(-a * x) / (b + c * x)


def _gauss(x, a, b, c, d, e, f, g, h):
    return a * exp(-b * x) + c * exp(-((x - d) ** 2) / e**2) + f * exp(-((x - g) ** 2) / h**2)


def _lanczos(x, a, b, c, d, e, f):
    return a * exp(-b * x) + c * exp(-d * x) + e * exp(-f * x)


def _cubics(x, a, b, c, d, e, f, g):
    return (a + b * x + c * x**2 + d * x**3) / (1 + e * x + f * x**2 + g * x**3)


def _enso(x, a, b, c, d, e, f, g, h, i):
    waves = [(12, b, c), (d, e, f), (g, h, i)]
    return a + sum(u * cos(2 * pi * x / t) + v * sin(2 * pi * x / t) for t, u, v in waves)


CURVES = {
    "Bennett5": lambda x, a, b, c: a * (b + x) ** (-1 / c),
    "BoxBOD": _rise,
    "Chwirut1": _chwirut,
    "Chwirut2": _chwirut,
    "DanWood": lambda x, a, b: a * x**b,
    "ENSO": _enso,
    "Eckerle4": lambda x, a, b, c: a / b * exp(-0.5 * ((x - c) / b) ** 2),
    "Gauss1": _gauss,
    "Gauss2": _gauss,
    "Gauss3": _gauss,
    "Hahn1": _cubics,
    "Kirby2": lambda x, a, b, c, d, e: (a + b * x + c * x**2) / (1 + d * x + e * x**2),
    "Lanczos1": _lanczos,
    "Lanczos2": _lanczos,
    "Lanczos3": _lanczos,
    "MGH09": lambda x, a, b, c, d: a * (x**2 + x * b) / (x**2 + x * c + d),
    "MGH10": lambda x, a, b, c: a * exp(b / (x + c)),
    "MGH17": lambda x, a, b, c, d, e: a + b * exp(-x * d) + c * exp(-x * e),
    "Misra1a": _rise,
    "Misra1b": lambda x, a, b: a * (1 - (1 + b * x / 2) ** -2),
    "Misra1c": lambda x, a, b: a * (1 - (1 + 2 * b * x) ** -0.5),
    "Misra1d": lambda x, a, b: a * b * x / (1 + b * x),
    "Nelson": lambda x, a, b, c: a - b * x[0] * exp(-c * x[1]),
    "Rat42": lambda x, a, b, c: a / (1 + exp(b - c * x)),
    "Rat43": lambda x, a, b, c, d: a / (1 + exp(b - c * x)) ** (1 / d),
    "Roszman1": lambda x, a, b, c, d: a - b * x - arctan(c / (x - d)) / pi,
    "Thurber": _cubics,
}


def nist_curve(name):
    """Return x, y, the two starts, and the certified parameters and standard errors."""
    table, data = _nist("nonlinear", name)
    x, y = (data[:, 1:].T, np.log(data[:, 0])) if name == "Nelson" else (data[:, 1], data[:, 0])
    return x, y, table.T[:2], table[:, 2], table[:, 3]


def rational_fit(X, y, weights=None):
    """Return the coefficients, log RSS and √diag (XᵀWX)⁻¹, worked out in exact fractions."""
    exact = np.vectorize(Fraction, otypes=[object])
    p, table = X.shape[1], exact(np.column_stack([X, y]))
    gram = (table.T if weights is None else table.T * exact(weights)) @ table
    rows = np.hstack([gram, exact(np.eye(p + 1))])
    for j in range(p):
        rows[j] /= rows[j, j]
        for i in range(p + 1):
            if i != j:
                rows[i] -= rows[i, j] * rows[j]

    def log(value):
        shift = value.numerator.bit_length() - value.denominator.bit_length()
        return math.log(value / Fraction(2) ** shift) + shift * math.log(2) if value else -math.inf

    unit_se = [math.exp(log(rows[j, p + 1 + j]) / 2) for j in range(p)]
    return rows[:p, p].astype(float), log(rows[p, p]), np.array(unit_se)


def hard_problem(seed, sizes=(5, 12, 50, 300)):
    """Return X, y and weights (or None) of full rank, with a scaled condition number to 1e12."""
    rng = np.random.default_rng(seed)
    while True:
        n = int(rng.choice(sizes))
        p = int(rng.integers(1, min(n, 8)))
        X = _hard_columns(rng, n, p)
        beta = rng.normal(size=p) * 10 ** rng.uniform(-rng.choice([0, 8]), 0, p)
        mean, noise = X @ (beta * (rng.random(p) > 0.2)), rng.normal(size=n)
        if rng.random() < 0.3:  # noise that X cannot explain leaves some coefficients near zero
            Q = np.linalg.qr(X)[0]
            noise -= Q @ (noise @ Q)
        y = mean + noise * (np.abs(mean).max() or 1) * 10.0 ** rng.choice(
            [1, 0, -1, -3, -6, -10, -13]
        )
        weights = (
            None if rng.random() < 0.6 else 10 ** (rng.uniform(-1, 1, n) * rng.choice([1, 10]))
        )
        weighted = X if weights is None else X * np.sqrt(weights)[:, None]
        lengths = np.linalg.norm(weighted, axis=0)
        if lengths.all() and np.linalg.cond(weighted / lengths) <= 1e12:
            units = 10 ** (rng.uniform(-1, 1, p + 1) * rng.choice([0, 0, 10, 130]))
            return X * units[:p], y * units[p], weights


def _hard_columns(rng, n, p):
    match rng.integers(6):
        case 0:  # a chosen condition number
            U, V = (np.linalg.qr(rng.normal(size=(rows, p)))[0] for rows in (n, p))
            return U * np.logspace(0, -rng.uniform(0, 12), p) @ V
        case 1:  # a polynomial
            return np.vander(rng.random(n) + rng.choice([0, 1, 5]), p, increasing=True)
        case 2:  # far from centred, with the intercept anywhere
            X = rng.normal(size=(n, p)) + 10 ** rng.uniform(0, 10, p)
            X[:, rng.integers(p)] = 1
            return X
        case 3:  # few distinct rows, whose rounding errors repeat
            return np.column_stack([np.ones(n), rng.integers(0, 3, size=(n, p - 1)) * 0.1])
        case 4:  # wild outliers
            return rng.standard_cauchy(size=(n, p)) ** 3
    return rng.normal(size=(n, p)) + 10 ** rng.uniform(0, 3)
