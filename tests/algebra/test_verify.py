from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp
from sympy import Abs, Derivative, Integral, Max, Piecewise, Product, Sum, exp, log, oo, pi, sqrt

from gausslik.algebra import Notation, decision, verify

n, m = sp.symbols("n m", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
mu, t, c = sp.symbols("mu t c", real=True)
phi, sigma = sp.symbols("phi sigma", positive=True)
x, y = sp.IndexedBase("x", real=True), sp.IndexedBase("y", real=True)
w = sp.IndexedBase("w", positive=True)
N, K, z, z2 = sp.symbols("N K z z2")  # no assumptions
Y, f, idx = sp.IndexedBase("Y"), sp.Function("f"), sp.Idx("r")
whole, even = sp.Symbol("whole", integer=True), sp.Symbol("even", even=True)
size = sp.Symbol("size", integer=True, nonnegative=True)


def S(term, index=i):
    return Sum(term, (index, 1, n))


def density(at, variance=phi):
    return exp(-((at - mu) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


RSS, ybar = S((y[i] - mu) ** 2), S(y[j], j) / n
ell = -n / 2 * log(2 * pi * phi) - RSS / (2 * phi)
LINE = (t, -oo, oo)

TRUE = [
    (sp.sin(2 * t), 2 * sp.sin(t) * sp.cos(t)),
    (log(Product(density(y[i]), (i, 1, n))), ell),
    (log(Product(density(f(i)), (i, 1, n))), ell.subs(RSS, S((f(j) - mu) ** 2, j))),
    (
        log(Product(density(Y[K]), (K, 1, N))),
        -N * log(2 * pi * phi) / 2 - Sum((Y[K] - mu) ** 2, (K, 1, N)) / 2 / phi,
    ),
    (ell, -0.5 * n * log(2 * pi) - 0.5 * n * log(phi) - 0.5 * RSS / phi),
    (0.1 * t, t / 10),
    (Sum(phi**i, (i, 0, n - 1)) * (1 - phi), 1 - phi**n),
    (sp.sin(t) ** 2 + sp.cos(t) ** 2, 1),
    (Sum(x[j], (j, 1, i), (i, 1, n)), S((n - j + 1) * x[j], j)),
    (Sum(2 * i * x[j], (j, 1, i - 1), (i, 1, n)), S((n - j) * (n + j + 1) * x[j], j)),
    (Piecewise((t, t > 0), (0, True)), Piecewise((t, t > 0), (0, True))),
    (S(y[i] - S(y[i]) / n), 0),
    (S((y[i] - ybar) ** 2), S(y[i] ** 2) - n * ybar**2),
    (Sum(y[i + 1], (i, 0, n - 1)), S(y[j], j)),
    (Sum(y[i] - Sum(y[j], (j, 0, n - 1)) / n, (i, 0, n - 1)), 0),
    (Sum(Y[K] + z, (K, 1, N)), Sum(Y[K], (K, 1, N)) + N * z),
    (Sum(y[idx], (idx, 1, n)), S(y[i])),
    (Sum(x[i] * y[j], (i, 1, n), (j, 1, m)), S(x[i]) * Sum(y[i], (i, 1, m))),
    (Sum(y[i], (i, 1, 3)), y[1] + y[2] + y[3]),
    (Sum(y[i], (i, 1, 0)), 0),
    (Sum(c, (i, 1, size)), c * size),
    (Sum(y[i], (i, 1, n)) + Sum(y[i], (i, n + 1, n + m)), Sum(y[i], (i, 1, n + m))),
    (Sum(Sum(1, (j, 1, i)), (i, 1, n)), n * (n + 1) / 2),
    (Sum(Sum(1, (j, i + 1, n)), (i, 1, n)), n * (n - 1) / 2),
    (S(y[i] * S(y[i])), S(y[i]) ** 2),
    (y[i] * S(x[i]), S(y[i] * x[j], j)),
    (Product(c * y[i], (i, 1, n)), c**n * Product(y[j], (j, 1, n))),
    (Product(x[i] * y[i], (i, 1, n)), Product(x[i], (i, 1, n)) * Product(y[i], (i, 1, n))),
    (Product(y[i], (i, 1, n + 1)), y[n + 1] * Product(y[i], (i, 1, n))),
    (Product(y[i], (i, 1, n)), Product(y[i + 1], (i, 0, n - 1))),
    (Product(exp(y[i]), (i, 1, n)), exp(S(y[i]))),
    (log(Abs(Product(y[i], (i, 1, n)))), S(log(Abs(y[i])))),
    (Derivative(ell, mu), S(y[i] - mu) / phi),
    (ell.diff(phi, 2), n / (2 * phi**2) - RSS / phi**3),
    (Derivative(ell, mu, phi), -S(y[i] - mu) / phi**2),
    (Derivative(ell, mu).subs(mu, ybar), 0),
    (ell.subs(phi, RSS / n), -n / 2 * (log(2 * pi * RSS / n) + 1)),
    (Derivative(S((y[i] - f(x[i], t)) ** 2), t), -2 * S((y[i] - f(x[i], t)) * f(x[i], t).diff(t))),
    (Derivative(f(t**2), t), f(t**2).diff(t)),
    (Derivative(S(Abs(y[i] - mu)), mu), -S(sp.sign(y[i] - mu))),
    (Derivative(Abs(t), t), t / Abs(t)),
    (t * sp.sign(t), Abs(t)),
    (S(w[i] * (y[i] - S(w[j] * y[j], j) / S(w[j], j))), 0),
    (S(sqrt((y[i] - mu) ** 2)), S(Abs(mu - y[i]))),
    (Max(t, c) + sp.Min(t, c), t + c),
    (Integral(density(t), LINE), 1),
    (Integral(density(z, sigma**2), (z, -oo, oo)), 1),
    (Integral(t**2 * density(t), LINE), mu**2 + phi),
    (Integral(density(t), (t, mu, oo)), 0.5),
    (Integral(exp(c * t) * density(t), LINE), exp(c * mu + c**2 * phi / 2)),
    (Integral(exp(-(t**2)), LINE), sqrt(pi)),
    (Integral(exp(-Abs(t - mu) / sigma) / (2 * sigma), LINE), 1),
    (Integral(exp(t**2), LINE), oo),
    (Integral(exp(-(t**2) - c**2), LINE, (c, -oo, oo)), pi),
    (Integral(density(t), (t, mu - sigma, mu + sigma)), sp.erf(sigma / sqrt(2 * phi))),
    (log(phi, 2), log(phi) / log(2)),
    (log(12), 2 * log(2) + log(3)),
    ((z**2 - 1) / (z - 1), z + 1),
    (sp.gamma(phi + 1), phi * sp.gamma(phi)),
    (log(phi / (1 + phi)), -log(1 + 1 / phi)),
    (S((y[i] - mu) * sp.sign(y[i] - mu)), S(Abs(y[i] - mu))),
    (
        Integral(t**3 * density(t), (t, -oo, c)) + Integral(t**3 * density(t), (t, c, oo)),
        mu**3 + 3 * mu * phi,
    ),
]

FALSE = [
    (log(Product(density(y[i]), (i, 1, n))), ell - RSS / (2 * phi)),
    (ell, ell + 1e-40),
    (ell, ell * (1 + sp.Rational(1, 10**60))),
    (pi, 3.141592653589793),
    (S(y[i]), Sum(y[i], (i, 0, n - 1))),
    (S(y[i]), Sum(y[i], (i, 1, m))),
    (S(x[i] * y[i]), S(x[i]) * S(y[i])),
    (y[i] * S(x[i]), S(y[i] * x[i])),
    (Sum(Sum(y[j], (j, 1, i)), (i, 1, n)), n * S(y[i])),
    (Sum(Y[K] + z, (K, 1, N)), Sum(Y[K], (K, 1, N)) + z),
    (S(f(i) ** 2), S(f(i)) ** 2),
    (Derivative(ell, phi), -n / (2 * phi) - RSS / (2 * phi**2)),
    (Derivative(S(y[i] ** 2), y[j]), 2 * S(y[i])),
    (Derivative(f(t) * f(t), t), f(t).diff(t) ** 2),
    (Derivative(Abs(t), t), 1),
    (sp.sign(t) ** 2, 1),
    (sqrt(z**2), z),
    (Abs(t + c), Abs(t) + Abs(c)),
    (Abs(t - 10**9), 10**9 - t),
    (Max(t, 10**9), 10**9),
    (phi + exp(-10000), phi),
    (Sum(x[j], (j, 1, i), (i, 1, n)), S((n - j) * x[j], j)),
    (Abs(t - 10**5000), 10**5000 - t),
    (Piecewise((1, n > 100), (0, True)), 0),
    (S(y[i]) * (1 + sp.prod(n - k for k in range(1, 10))), S(y[i])),
    (Sum(y[i], (i, 1, size)) * sp.sign(size) + sp.sign(size), Sum(y[i], (i, 1, size)) + 1),
    ((-1) ** whole, 1),
    (even / 2, sp.floor(even / 4) * 2),
    (Integral(density(t), LINE), sqrt(phi)),
    (Integral(density(t), (t, 0, oo)), 0.5),
    (Integral(1 / density(t), LINE), 1),
    (Integral(exp(-Abs(t) / sigma) / sigma, LINE), 1),
]

# Each is true under one reading and false under another, or beyond the checker's reach.
OPEN = [
    (Piecewise((t, t >= 0), (-t, True)), Abs(t)),
    (sqrt(z**2), Abs(z)),
    (log(exp(z)), z),
    (log(z * z2), log(z) + log(z2)),
    (Sum(1, (i, 3, n)), n - 2),
    (t, sp.Symbol("t", positive=True)),
    (Sum(1 / i**2, (i, 1, oo)), pi**2 / 6),
    (1 / S(y[i] - ybar), 1),
    (sp.MatrixSymbol("A", 2, 2), sp.MatrixSymbol("B", 2, 2)),
    (sp.nan, sp.nan),
    (sp.sin(exp(exp(t**2 + 60))), 0),
    (Derivative(Abs(t), t) ** 2, 1),  # the derivative does not exist at 0, so 0 refutes nothing
    (sp.Symbol("P", commutative=False) * t, t),
]


@pytest.mark.parametrize(
    ("left", "right", "status"),
    [(*pair, "proved") for pair in TRUE]
    + [(*pair, "refuted") for pair in FALSE]
    + [(*pair, "undecided") for pair in OPEN],
)
def test_verdict(left, right, status):
    assert verify(left, right).status == status


def test_a_claim_has_the_conditions_that_it_has_in_a_chapter():
    in_a_chapter = Notation(real="c t").check("log(c*t) = log(c) + log(t)")
    assert verify(log(c * t), log(c) + log(t)) == in_a_chapter
    assert in_a_chapter.conditions == ("c > 0", "t > 0")


def test_a_counterexample_names_the_point_and_both_values():
    assert verify(sqrt(t**2), t).counterexample == (
        "At $t = -1$, the left side is $1$ and the right is $-1$."
    )


def test_assumptions_are_used_and_respected():
    assert verify(sqrt((t - c) ** 2), t - c, given=[t > c]).status == "proved"
    assert verify(S(x[i] * (y[i] + c)), S(x[i] * y[i]), given=[sp.Eq(S(x[i]), 0)])


@pytest.mark.parametrize("value", ["x + 1", None, t > 1, [1]])
def test_what_is_no_expression_is_refused(value):
    with pytest.raises(ValueError, match="sympy expressions"):
        verify(value, 1)


def test_a_huge_claim_is_given_up_in_any_thread(monkeypatch):
    monkeypatch.setattr(decision, "PROOF_WORK", 20_000)
    many = sum(sp.symbols("a:8", real=True))
    with ThreadPoolExecutor() as pool:
        verdict = pool.submit(verify, (many**2 - 1) ** 40, (many - 1) ** 40 * (many + 1) ** 40)
    assert verdict.result().status == "undecided"
