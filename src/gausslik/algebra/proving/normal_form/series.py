"""Sums with a closed form: a polynomial times a geometric, exponential or binomial term."""

from collections.abc import Callable
from itertools import pairwise

import sympy as sp

from ..claims import Claim
from ..sign_sets import NONNEGATIVE, NONZERO, POSITIVE, ZERO, Sign
from ..size_limits import built, put
from ..terms import Cases, Over

MAX_DEGREE = 8

SignOf = Callable[[sp.Expr], Sign]


def closed_form(total: Over, sign: SignOf) -> sp.Expr | None:
    """Return the value of a sum whose limits are in order, if it is one of these kinds."""
    body, k, first, last = total.args
    if not is_series(total):
        return None
    values = [_of_product(term, k, first, last, sign) for term in sp.Add.make_args(body)]
    return None if any(value is None for value in values) else sp.Add(*values)


def is_series(total: Over) -> bool:
    """Tell whether a sum may be of these kinds."""
    body, k = total.args[:2]
    exponents = (power.as_base_exp()[1] for power in body.atoms(sp.Pow, sp.exp))
    powers = any(e.has(k) and _is_polynomial(e, k) for e in exponents)
    return powers or body.has(sp.factorial, sp.binomial)


def _of_product(
    term: sp.Expr, k: sp.Symbol, first: sp.Expr, last: sp.Expr, sign: SignOf
) -> sp.Expr | None:
    if last is sp.oo:
        term, first = put(term, {k: k + first}), sp.S.Zero
    polynomial, powers, rest = sp.S.One, [], sp.S.One
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if _is_polynomial(factor, k):
            polynomial *= factor
        elif not base.has(k) and _is_polynomial(exponent, k) and _degree(exponent, k) == 1:
            powers.append((base, exponent))
        else:
            rest *= factor
    if _degree(polynomial, k) > MAX_DEGREE:
        return None
    if isinstance(rest, sp.binomial) and rest.args == (last, k) and first == 0:
        return _binomial(polynomial, powers, k, last, sign)
    # With k(k-1)...(k-j+1) for the polynomial, each sum is a derivative of the plain one.
    if not all(sign(b) <= POSITIVE or _counts(e, k, first, sign) for b, e in powers):
        return None
    ratio = sp.Mul(*(built(sp.Pow, base, _step(exponent, k)) for base, exponent in powers))

    def from_place(start: sp.Expr, series: Callable[[int], sp.Expr]) -> sp.Expr:
        weights = _falling(polynomial.xreplace({k: k + start}), k)
        level = sp.Mul(
            *(built(sp.Pow, base, exponent.xreplace({k: start})) for base, exponent in powers)
        )
        return level * sp.Add(*(w * ratio**j * series(j) for j, w in enumerate(weights)))

    def geometric(j: int) -> sp.Expr:
        return sp.factorial(j) / (1 - ratio) ** (j + 1)

    if rest == 1 and last is sp.oo:
        converges = sign(1 - ratio) | sign(1 + ratio) <= POSITIVE
        return from_place(first, geometric) if converges else None
    if rest == 1 and sign(1 - ratio) <= NONZERO:
        return from_place(first, geometric) - from_place(last + 1, geometric)
    if rest == 1 and sign(1 - ratio) != ZERO and not ratio.atoms(sp.Dummy):
        cases = (Claim(ratio, relation, sp.S.One) for relation in ("==", "!="))
        raise Cases("the ratio of a geometric sum may be 1", *cases)
    if last is sp.oo and isinstance(1 / rest, sp.factorial):
        skipped = (1 / rest).args[0] - k  # the series of exp, less its first terms
        if skipped == 0:
            return from_place(first, lambda _: sp.exp(ratio))
        if skipped in range(1, 10) and sign(ratio) <= NONZERO:
            moved = term.xreplace({k: k - skipped})
            whole = _of_product(moved, k, sp.S.Zero, last, sign)
            missing = sp.Add(*(put(moved, {k: sp.Integer(j)}) for j in range(skipped)))
            return None if whole is None else whole - missing
    return None


def _counts(exponent: sp.Expr, k: sp.Symbol, first: sp.Expr, sign: SignOf) -> bool:
    """Tell whether an exponent is whole and never negative, so that any base will do."""
    steps = _step(exponent, k).is_Integer and _step(exponent, k) > 0
    start = exponent.xreplace({k: first})
    return bool(steps and start.is_integer) and sign(start) <= NONNEGATIVE


def _binomial(
    polynomial: sp.Expr,
    powers: list[tuple[sp.Expr, sp.Expr]],
    k: sp.Symbol,
    size: sp.Expr,
    sign: SignOf,
) -> sp.Expr | None:
    """Sum a polynomial times binomial(size, k) * a**k * b**(size - k)."""
    a = b = level = sp.S.One
    for base, exponent in powers:
        if exponent == k:
            a *= base
        elif exponent == size - k:
            b *= base
        elif sign(base) <= POSITIVE:
            a *= built(sp.Pow, base, _step(exponent, k))
            level *= built(sp.Pow, base, exponent.xreplace({k: sp.S.Zero}))
        else:
            return None
    weights = _falling(polynomial, k)
    if not (sign(a + b) <= NONZERO or sign(size + 1 - len(weights)) <= NONNEGATIVE):
        return None
    return level * sp.Add(
        *(w * sp.ff(size, j) * a**j * built(sp.Pow, a + b, size - j) for j, w in enumerate(weights))
    )


def _is_polynomial(expr: sp.Expr, k: sp.Symbol) -> bool:
    if expr == k or not expr.has(k):
        return True
    whole = expr.is_Pow and expr.exp in range(MAX_DEGREE + 1)
    return (whole or expr.is_Add or expr.is_Mul) and all(_is_polynomial(a, k) for a in expr.args)


def _degree(polynomial: sp.Expr, k: sp.Symbol) -> int:
    """Return the degree as written, which is at least the true one."""
    if not polynomial.has(k) or polynomial == k:
        return int(polynomial == k)
    degrees = [_degree(arg, k) for arg in polynomial.args]
    if polynomial.is_Pow:
        return degrees[0] * int(polynomial.exp)
    return max(degrees) if polynomial.is_Add else sum(degrees)


def _step(line: sp.Expr, k: sp.Symbol) -> sp.Expr:
    return line.xreplace({k: sp.S.One}) - line.xreplace({k: sp.S.Zero})


def _falling(polynomial: sp.Expr, k: sp.Symbol) -> list[sp.Expr]:
    """Return the weights of 1, k, k(k-1) and so on, by Newton's forward differences."""
    degree = _degree(polynomial, k)
    values = [polynomial.xreplace({k: sp.Integer(j)}) for j in range(degree + 1)]
    weights = []
    for j in range(degree + 1):
        weights.append(values[0] / sp.factorial(j))
        values = [b - a for a, b in pairwise(values)]
    return weights
