"""Generated expressions, against an evaluator that shares no code with the checker."""

import os
import random
from fractions import Fraction

import mpmath as mp
import pytest
import sympy as sp

from gausslik.algebra import verify
from gausslik.algebra.budget import Budget, BudgetExceeded
from gausslik.algebra.decision import PROOF_WORK
from gausslik.algebra.from_sympy import tree_of
from gausslik.algebra.language.errors import NotationError
from gausslik.algebra.proving.calculus import integrate
from gausslik.algebra.proving.claims import Claim
from gausslik.algebra.proving.normal_form import context_for
from gausslik.algebra.proving.normal_form.signs import proved_sign
from gausslik.algebra.proving.terms import Stuck
from gausslik.algebra.proving.to_sympy import Translator
from gausslik.algebra.verification import vocabulary_of

GIVEN_UP = (Stuck, BudgetExceeded, NotationError)

SEEDS = range(int(os.environ.get("GAUSSLIK_SEEDS", 150)))

n = sp.Symbol("n", integer=True, positive=True)
i, j, k = INDICES = sp.symbols("i j k", integer=True)
a, b = sp.symbols("a b", real=True)
u, v = sp.symbols("u v", positive=True)
q = sp.Symbol("q", negative=True)
z = sp.Symbol("z")
x, A = sp.IndexedBase("x", real=True), sp.IndexedBase("A", real=True)
w = sp.IndexedBase("w", positive=True)
HALF = sp.Rational(1, 2)


def expression(rng, depth, indices=(), leaves=(a, b, u, v, q, z, n, 1, 2, -1, HALF, sp.pi)):
    if depth == 0 or rng.random() < 0.1:
        if indices and rng.random() < 0.7:
            r, c = rng.choice(indices), rng.choice(indices)
            return rng.choice([x[r], x[r], w[r], w[r], x[r - 1], w[r + 1], A[r, c], r])
        return sp.sympify(rng.choice(leaves))

    def part(scope=indices):
        return expression(rng, depth - 1, scope, leaves)

    match rng.randrange(12):
        case 0 | 1:
            return part() + part()
        case 2:
            return part() - part()
        case 3 | 4:
            return part() * part()
        case 5:
            return part() / part()
        case 6:
            return part() ** rng.choice([2, 2, -1, 3, HALF, -HALF, sp.Rational(2, 3), n, a])
        case 7 | 8:
            return rng.choice([sp.log, sp.log, sp.exp, sp.Abs, sp.sqrt, sp.sign])(part())
    index = rng.choice(INDICES)  # it may shadow an outer one
    ends = [(1, n), (1, n), (1, n), (2, n), (0, n - 1), (1, n + 1), (1, 2)]
    ends += [(1, outer) for outer in indices if outer != index]
    over = sp.Product if rng.random() < 0.25 else sp.Sum
    return over(part((*indices, index)), (index, *rng.choice(ends)))


class Sample(dict):
    """Random values that meet each symbol's assumptions. They are complex where that is allowed."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self[n] = mp.mpf(self.rng.choice([1, 2, 3]))

    def __missing__(self, key):
        head = key[0] if isinstance(key, tuple) else key
        size, way = mp.mpf(self.rng.uniform(0.2, 2.5)), self.rng.choice([1, -1])
        if not head.is_real:
            size *= mp.expjpi(self.rng.uniform(-1, 1))
        self[key] = size if head.is_positive else -size if head.is_negative else way * size
        return self[key]


def tame(number):
    """Refuse a value at which rounding could change a sign or a branch."""
    number = mp.mpmathify(number)
    if not mp.isfinite(number) or abs(number) > 1e15:
        raise ArithmeticError
    if any(0 < abs(part) < 1e-15 for part in (number.real, number.imag)):
        raise ArithmeticError
    return number


FUNCTIONS = {sp.log: mp.log, sp.exp: mp.exp, sp.Abs: abs, sp.sign: mp.sign, sp.Pow: mp.power}


def value(expr, at, scope):
    if expr in scope:
        return scope[expr]
    if expr.is_Symbol:
        return at[expr]
    if expr.is_Rational or expr in (sp.pi, sp.E):
        return mp.mpf(expr.evalf(70))
    if isinstance(expr, sp.Indexed):
        return at[(expr.base, *(value(index, at, scope) for index in expr.indices))]
    if isinstance(expr, sp.Sum | sp.Product):
        *inner, (index, first, last) = expr.limits
        body = expr.func(expr.function, *inner) if inner else expr.function
        terms = [
            value(body, at, scope | {index: t})
            for t in span(value(first, at, scope), value(last, at, scope))
        ]
        return tame(mp.fsum(terms) if isinstance(expr, sp.Sum) else mp.fprod(terms))
    args = [value(arg, at, scope) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return tame(mp.fsum(args) if expr.is_Add else mp.fprod(args))
    if expr.func not in FUNCTIONS:
        raise ArithmeticError
    return tame(FUNCTIONS[expr.func](*args))


def span(first, last):
    if last < first - 1:
        raise ArithmeticError
    return [mp.mpf(t) for t in range(int(first), int(last) + 1)]


def real(number):
    return mp.mpf(Fraction(number).numerator) / Fraction(number).denominator


def form_value(form, at, scope):
    def power(atom, exponent):
        if atom.kind == "exp":
            return mp.exp(real(exponent) * form_value(atom.args[0], at, scope))
        return mp.power(atom_value(atom, at, scope), real(exponent))

    terms = [real(c) * mp.fprod(power(*pair) for pair in m) for m, c in form.terms.items()]
    return tame(mp.fsum(terms))


def atom_value(atom, at, scope):
    if atom.kind in ("sum", "product"):
        scopes = [scope]
        for place, index in enumerate(atom.head):
            ends = (form_value(end, at, scope) for end in atom.args[2 * place + 1 :][:2])
            places = span(*ends)
            scopes = [s | {index: t} for s in scopes for t in places]
        terms = [form_value(atom.args[0], at, s) for s in scopes]
        return tame(mp.fsum(terms) if atom.kind == "sum" else mp.fprod(terms))
    args = [form_value(arg, at, scope) for arg in atom.args]
    named = {"log": mp.log, "abs": abs, "power": mp.power, "group": tame}
    match atom.kind:
        case "symbol":
            return at[atom.head]
        case "index":
            return scope[atom]
        case "prime" | "constant":
            return value(sp.sympify(atom.head), at, {})
        case "datum":
            return at[(atom.head, *args)]
        case "function" if atom.head not in FUNCTIONS:
            raise ArithmeticError
        case "function":
            return FUNCTIONS[atom.head](*args)
    return tame(named[atom.kind](*args))


def translated(expr):
    return Translator(vocabulary_of([expr]), Budget(PROOF_WORK)).scalar(tree_of(expr), {})


def compare_with_normal_form(seed):
    """Return at how many points the form's value and its sign were confirmed."""
    expr = expression(random.Random(seed), 3 + seed % 2)

    try:
        ctx = context_for([], Budget(PROOF_WORK), bounds=True)
        form = ctx.form(translated(expr))
        sign = proved_sign(ctx, form)
    except GIVEN_UP:
        return 0
    confirmed = 0
    for trial in range(6):
        at = Sample(trial)
        try:
            truth = value(expr, at, {})
            found = 2 if truth.imag else int(mp.sign(truth.real))
            assert found in sign, (seed, expr, at)
            assert mp.almosteq(form_value(form, at, {}), truth, 1e-25, 1e-25), (seed, expr, at)
            confirmed += 1
        except ArithmeticError:
            pass
    return confirmed


@mp.workdps(60)
def test_the_normal_form_keeps_the_value_and_the_sign():
    assert sum(compare_with_normal_form(seed) for seed in SEEDS) > 3 * len(SEEDS)


def true_claim(rng):
    """Return the two sides of a law of sums, products or derivatives, with random parts."""

    def part(*indices):
        return expression(rng, rng.choice([1, 2]), indices, (a, b, u, 2, HALF))

    f, g, c, table = part(i), part(i), part(), A[i, j] * part(i, j)
    t = sp.Symbol("t", integer=True)
    moved = f.subs(i, t)

    def total(term):
        return sp.Sum(term, (i, 1, n))

    mean = sp.Sum(moved, (t, 1, n)) / n
    return rng.choice(
        [
            (total(c * f + g), c * total(f) + total(g)),
            (total((f - c) ** 2), total((f - mean) ** 2) + n * (mean - c) ** 2),
            (total(f) * total(g), sp.Sum(g * moved, (i, 1, n), (t, 1, n))),
            (sp.Sum(table, (i, 1, n), (j, 1, n)), sp.Sum(table, (j, 1, n), (i, 1, n))),
            (total(f), sp.Sum(moved.subs(t, t + 1), (t, 0, n - 1))),
            (sp.Sum(f, (i, 1, n + 1)), total(f) + moved.subs(t, n + 1)),
            (sp.Derivative(total((f - v * g) ** 2), v), -2 * total(g * (f - v * g))),
            (sp.log(sp.Product(v * w[i] ** 2, (i, 1, n))), n * sp.log(v) + 2 * total(sp.log(w[i]))),
        ]
    )


def mutations(right):
    tiny = sp.Rational(1, 10**40)
    return [
        right + tiny,
        right + tiny * total_of_squares(),
        right + sp.prod(n - m for m in range(1, 10)),
        right + sp.Abs(a - 10**9) + a - 10**9,
        right + sp.Max(u - 10**12, 0),
        right + sp.Piecewise((1, sp.Eq(a, sp.Rational(12345, 7))), (0, True)),
        right + sp.exp(-(10**6) - a**2),
    ]


def total_of_squares():
    return sp.Sum(x[i] ** 2, (i, 1, n))


@mp.workdps(60)
def test_generated_laws_are_never_refuted_and_their_mutations_never_proved():
    true, false = [], []
    for seed in SEEDS[: len(SEEDS) // 3]:
        rng = random.Random(seed)
        left, right = true_claim(rng)
        try:
            if not mp.almosteq(
                value(
                    left.doit(deep=False) if isinstance(left, sp.Derivative) else left,
                    at := Sample(1),
                    {},
                ),
                value(right, at, {}),
                1e-25,
                1e-25,
            ):
                continue  # sympy's own substitution captured an index
        except ArithmeticError:
            continue
        true.append(verify(left, right).status)
        false.append(verify(left, rng.choice(mutations(right))).status)
        assert true[-1] != "refuted", (seed, left, right)
        assert false[-1] != "proved", (seed, left, right)
    assert true.count("proved") > 0.8 * len(true) > 10
    assert false.count("refuted") > 0.5 * len(false)


@pytest.mark.parametrize("wrong", mutations(total_of_squares())[:-1], ids=range(6))
def test_a_claim_that_is_barely_false_is_refuted(wrong):
    assert verify(total_of_squares(), wrong).status == "refuted"


@mp.workdps(60)
def test_signs_deduced_from_assumptions_hold_where_the_assumptions_do():
    narrow = 0
    for seed in SEEDS:
        rng, at = random.Random(seed), Sample(seed)
        f, g, h = (expression(rng, depth, (), (a, b, u, n, 1, 2, -1)) for depth in (1, 2, 1))
        outer = rng.choice([sp.Id, sp.Id, sp.log, sp.sqrt, sp.Abs])
        expr = outer(rng.choice([f + g, f - g, f * g, f / g, f * h - g, g * h + f**2, g - h]))
        try:
            signs = [">" if value(e, at, {}) > 0 else "<=" for e in (f, g)]
            truth, given = value(expr, at, {}), map(Claim, map(translated, (f, g)), signs)
            ctx = context_for(list(given), Budget(PROOF_WORK), bounds=True)
            form = ctx.form(translated(expr))
            sign = proved_sign(ctx, form)
            assert mp.almosteq(form_value(form, at, {}), truth, 1e-25, 1e-25), seed
        except (ArithmeticError, TypeError, *GIVEN_UP):  # a TypeError: f or g is complex
            continue
        assert (2 if truth.imag else mp.sign(truth.real)) in sign, seed
        narrow += len(sign) < 3
    assert narrow > len(SEEDS) / 4


@mp.workdps(60)
def test_derivatives_agree_with_difference_quotients():
    compared = 0
    for seed in SEEDS:
        expr, at = expression(random.Random(seed), 3, (), (a, a, b, u, 2)), Sample(seed)
        try:
            slope = context_for([], Budget(PROOF_WORK)).form(translated(sp.Derivative(expr, a)))
            step = mp.mpf(10) ** -20
            above, below = (value(expr, at, {a: at[a] + way * step}) for way in (1, -1))
            assert mp.almosteq(form_value(slope, at, {}), (above - below) / step / 2, 1e-15, 1e-15)
            compared += 1
        except (ArithmeticError, *GIVEN_UP):
            continue
    assert compared > len(SEEDS) / 2


@pytest.mark.parametrize("ends", [(-sp.oo, sp.oo), (1, sp.oo), (-sp.oo, -HALF), (2, -1)])
@pytest.mark.parametrize("power", [0, 1, 4])
def test_integrals_agree_with_quadrature(ends, power):
    integrand = (a - 2) ** power * sp.exp(-3 * a**2 / 2 + a - 1)
    found = sp.Rational(str(mp.quad(sp.lambdify(a, integrand, "mpmath"), list(map(float, ends)))))
    exact = integrate(sp.Integral(integrand, (a, *ends)), [], Budget())
    assert float(exact.evalf(30)) == pytest.approx(float(found), rel=1e-9)
