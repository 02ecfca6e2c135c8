"""Derivatives, and the integrals that a first course meets, by rules that are sound."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from ..budget import Budget
from .claims import Claim
from .functions import BY_FUNCTION
from .normal_form import context_for
from .normal_form.signs import proved_sign
from .sign_sets import NEGATIVE, NONNEGATIVE, POSITIVE, REAL, ZERO, Sign
from .size_limits import built, expandable, put, size
from .terms import Corner, Cumulant, Multiplied, Over, Reciprocal, Stuck, Summed, declared

MAX_FACTORISED = 30  # terms
JUMPS = (sp.sign, sp.floor, sp.Piecewise, sp.KroneckerDelta, sp.atan2, Corner)


class Premises(NamedTuple):
    """What an integral may assume, and the work that it may do."""

    given: Sequence[Claim]
    budget: Budget

    def sign(self, expr: sp.Expr) -> Sign:
        ctx = context_for(self.given, self.budget)
        return proved_sign(ctx, ctx.form(expr))


def differentiate(expr: sp.Expr, variable: sp.Expr, budget: Budget) -> sp.Expr:
    """Differentiate by a symbol, or by one entry of a sequence."""

    def d(inner: sp.Expr) -> sp.Expr:
        return differentiate(inner, variable, budget)

    budget.spend(5 + size(expr).nodes // 4 + len(expr.args) ** 2)
    entry = isinstance(variable, sp.Indexed)
    name = variable.base if entry else variable
    if not expr.has(name):
        return sp.S.Zero
    if expr == variable:
        return sp.S.One
    sibling = entry and isinstance(expr, sp.Indexed) and expr.base == variable.base
    if sibling and len(expr.indices) == len(variable.indices):
        return sp.Mul(*map(sp.KroneckerDelta, expr.indices, variable.indices))
    args = expr.args
    if isinstance(expr, sp.Add):
        return sp.Add(*map(d, args))
    if isinstance(expr, sp.Mul):
        return sp.Add(*(sp.Mul(*args[:k], d(a), *args[k + 1 :]) for k, a in enumerate(args)))
    if isinstance(expr, sp.Pow):
        base, exponent = args
        rate = d(exponent)
        through_base = exponent * base ** (exponent - 1) * d(base)
        return through_base if rate == 0 else through_base + expr * sp.log(base) * rate
    if isinstance(expr, Over) and args[3].is_finite is not False and d(args[2]) == d(args[3]) == 0:
        index = sp.Dummy("i", integer=True)  # new, so that it captures nothing in the variable
        body = args[0].xreplace({args[1]: index})
        if isinstance(expr, Multiplied):
            return expr * Summed(d(body) * Reciprocal(body), index, *args[2:])
        return Summed(d(body), index, *args[2:])
    if isinstance(expr, Reciprocal):
        return -(expr**2) * d(args[0])
    if isinstance(expr, Cumulant):
        return sp.Add(*(expr.func(*args[:k], d(a), *args[k + 1 :]) for k, a in enumerate(args)))
    if isinstance(expr, AppliedUndef):
        return sp.Add(*(_partial(expr, k) * d(arg) for k, arg in enumerate(args)))
    if isinstance(expr, sp.Abs) and Premises((), budget).sign(args[0]) <= REAL:
        return Corner(args[0]) * d(args[0])
    smooth = expr.func in BY_FUNCTION and BY_FUNCTION[expr.func].smooth
    if smooth and all(d(arg) == 0 for arg in args[:-1]):  # as for the order of a polygamma
        t = sp.Dummy()
        return put(expr.func(*args[:-1], t).fdiff(len(args)), {t: args[-1]}) * d(args[-1])
    if isinstance(expr, sp.Integral):
        *inner, (t, low, high) = expr.limits
        if inner or expr.function.has(name, *JUMPS):
            return d(_finite(_integral(expr, Premises((), budget))))
        ends = (end for end in ((high, 1), (low, -1)) if d(end[0]) != 0)  # the fundamental theorem
        return sp.Add(*(way * put(expr.function, {t: end}) * d(end) for end, way in ends))
    raise Stuck(f"it cannot differentiate {type(expr).__name__}")


def _partial(call: AppliedUndef, place: int) -> sp.Expr:
    """Return an unspecified function's derivative by one argument, as another such function."""
    parent, orders = getattr(call.func, "derived", (call.func, (0,) * len(call.args)))
    orders = tuple(order + (k == place) for k, order in enumerate(orders))
    name = f"{parent.__name__}_" + "".join(str(k + 1) * order for k, order in enumerate(orders))
    facts = declared(parent(*call.args))
    kind = {"real": True} if facts.get("real") else {"complex": True}
    return sp.Function(name, derived=(parent, orders), **kind)(*call.args)


def integrate(expr: sp.Expr, given: Sequence[Claim], budget: Budget) -> sp.Expr:
    """Replace every integral by its value."""
    if not expr.has(sp.Integral):
        return expr
    inside = {arg: integrate(arg, given, budget) for arg in expr.args if arg.has(sp.Integral)}
    expr = put(expr, inside)
    if not isinstance(expr, sp.Integral):
        return expr
    known = Premises(given, budget)
    try:
        return _integral(expr, known)
    except Stuck:
        if expr.limits[1:] or expr.function.has(sp.Integral):
            raise
    [(variable, low, high)] = expr.limits
    terms = sp.Add.make_args(sp.expand_mul(expandable(expr.function)))
    parts = (term.as_independent(variable, as_Add=False) for term in terms)
    return sp.Add(*(c * _unworked(rest, variable, low, high, known) for c, rest in parts))


def _unworked(body: sp.Expr, t: sp.Symbol, low: sp.Expr, high: sp.Expr, known: Premises) -> sp.Expr:
    """Write one term's integral as F(high) - F(low), for an F of which nothing more is known."""
    with suppress(Stuck):
        return _finite(_integral(sp.Integral(body, (t, low, high)), known))
    if (low.is_infinite or high.is_infinite) and not body.has(AppliedUndef):
        raise Stuck("the integral is not known to converge")
    others = sorted(body.free_symbols - {t}, key=sp.default_sort_key)
    if any(type(x) is not sp.Symbol for x in others) or body.has(Cumulant, Over):
        raise Stuck("it has no rule for that integral")
    name = sp.srepr(body.xreplace({t: sp.Symbol("the variable")}))

    def antiderivative(end: sp.Expr) -> sp.Expr:
        at, args = (end, others) if end.is_infinite else ("", [end, *others])
        return sp.Function(f"integral of {name} {at}", real=True)(*args, sp.S.Zero)

    return antiderivative(high) - antiderivative(low)


def _finite(value: sp.Expr) -> sp.Expr:
    """Refuse the value of a divergent integral, which would pass for a constant."""
    if value.has(sp.oo, -sp.oo, sp.nan):
        raise Stuck("it finds no finite value for that integral")
    return value


def _integral(integral: sp.Integral, known: Premises) -> sp.Expr:
    result = integral.function
    for variable, low, high in integral.limits:
        t = sp.Dummy("t", real=True)
        body = sp.expand_log(result.xreplace({variable: t}))
        result = _definite(body, t, low, high, known)
    return result


def _definite(body: sp.Expr, t: sp.Symbol, low: sp.Expr, high: sp.Expr, known: Premises) -> sp.Expr:
    finite = not (low.is_infinite or high.is_infinite)
    if finite and _is_polynomial(body, t):
        area = sp.Add(*(c * t**k / k for k, c in enumerate(_coefficients(body, t, known), 1)))
        return put(area, {t: high}) - put(area, {t: low})
    factor, rest = body.as_independent(t, as_Add=False)
    if isinstance(rest, sp.Pow) and rest.exp.is_Rational and _is_polynomial(rest.base, t):
        at_low, at_high = (_under_a_power(rest, t, end, known) for end in (low, high))
        return factor * (at_high - at_low)
    if finite:  # the difference of two tails, on whichever side they converge
        with suppress(Stuck):
            from_low, from_high = (_definite(body, t, end, sp.oo, known) for end in (low, high))
            return _finite(from_low - from_high)
        to_low, to_high = (_definite(body, t, -sp.oo, end, known) for end in (low, high))
        return _finite(to_high - to_low)
    if low is -sp.oo and high is sp.oo:
        centre = _centre(body, t, known)
        rays = [(centre, 1), (centre, -1)]
    elif high is sp.oo and not low.is_infinite:
        rays = [(low, 1)]
    elif low is -sp.oo and not high.is_infinite:
        rays = [(high, -1)]
    else:
        raise Stuck("an integral's limits are in the wrong order")
    u = sp.Dummy("u", positive=True)
    if not all(known.sign(start) <= REAL for start, _ in rays):
        raise Stuck("an integral's centre is not known to be real")
    return sp.Add(*(_ray(put(body, {t: start + way * u}), u, known) for start, way in rays))


def _under_a_power(power: sp.Pow, t: sp.Symbol, end: sp.Expr, known: Premises) -> sp.Expr:
    """Give an antiderivative at one end, for a power of a line or for 1 over a parabola."""
    *lower, leading = _coefficients(power.base, t, known)
    is_real = all(known.sign(x) <= REAL for x in (*lower, leading, end) if not x.is_infinite)
    if is_real and len(lower) == 2 and power.exp == -1 and known.sign(leading) <= POSITIVE:
        gap = 4 * leading * lower[0] - lower[1] ** 2
        if known.sign(gap) <= POSITIVE:  # so the parabola has no root
            rise = end if end.is_infinite else (2 * leading * end + lower[1]) / sp.sqrt(gap)
            return 2 * sp.atan(rise) / sp.sqrt(gap)
    if is_real and len(lower) == 1 and 0 not in known.sign(leading):
        # A line that is positive at both ends is so between them.
        line, raised = lower[0] + leading * end, power.exp + 1
        if end.is_infinite:
            if raised < 0 and known.sign(leading * sp.sign(end)) <= POSITIVE:
                return sp.S.Zero
        elif known.sign(line) <= (NONNEGATIVE if raised > 0 else POSITIVE):
            return (built(sp.Pow, line, raised) / raised if raised else sp.log(line)) / leading
    raise Stuck("it has no rule for that power between those limits")


def _terms(body: sp.Expr, t: sp.Symbol, budget: Budget) -> list[tuple[sp.Expr, sp.Expr]]:
    """Write the integrand as a sum of factor * exp(exponent)."""
    if isinstance(body, sp.exp) and body.has(t):
        return [(sp.S.One, body.args[0])]
    if not any(e.has(t) for e in body.atoms(sp.exp)):
        return [(body, sp.S.Zero)]
    if isinstance(body, sp.Add):
        return [pair for arg in body.args for pair in _terms(arg, t, budget)]
    repeated = isinstance(body, sp.Pow) and body.exp in range(2, 5)
    if repeated or isinstance(body, sp.Mul):
        pairs = [(sp.S.One, sp.S.Zero)]
        for arg in [body.base] * int(body.exp) if repeated else body.args:
            more = _terms(arg, t, budget)
            budget.spend(20 * len(pairs) * len(more))
            pairs = [(f * g, a + b) for f, a in pairs for g, b in more]
        return pairs
    raise Stuck("the integrand is not a polynomial times an exponential")


def _is_polynomial(expr: sp.Expr, t: sp.Symbol) -> bool:
    if expr == t or not expr.has(t):
        return True
    whole = isinstance(expr, sp.Pow) and expr.exp.is_Integer and 0 < expr.exp < 30
    plain = whole or isinstance(expr, sp.Add | sp.Mul | Summed)
    return plain and all(_is_polynomial(arg, t) for arg in expr.args)


def _coefficients(expr: sp.Expr, t: sp.Symbol, known: Premises) -> list[sp.Expr]:
    """Return the coefficients of 1, t, t**2 and so on, by Taylor's formula."""
    if not _is_polynomial(expr, t):
        raise Stuck("the integrand is not a polynomial times an exponential")
    found = [expr.xreplace({t: sp.S.Zero})]
    while expr.has(t):
        expr = differentiate(expr, t, known.budget) / len(found)
        value = expr.xreplace({t: sp.S.Zero})
        found.append(sp.S.Zero if known.sign(value) == ZERO else value)
    while len(found) > 1 and found[-1] == 0:
        found.pop()
    return found


def _centre(body: sp.Expr, t: sp.Symbol, known: Premises) -> sp.Expr:
    """Find the corner of an absolute value, or else the peak of a Gaussian. Any point is valid."""
    corners = sorted((a.args[0] for a in body.atoms(sp.Abs) if a.has(t)), key=sp.default_sort_key)
    if corners:
        line = corners[0]
    else:
        line = differentiate(_terms(body, t, known.budget)[0][1], t, known.budget)
    level, *slope = _coefficients(line, t, known)
    if len(slope) != 1 or 0 in known.sign(slope[0]):
        return sp.S.Zero
    return sp.cancel(expandable(-level / slope[0], MAX_FACTORISED))


def _ray(body: sp.Expr, u: sp.Symbol, known: Premises) -> sp.Expr:
    """Integrate over u from 0 to infinity."""
    body = body.replace(
        sp.Abs, lambda inside: sp.Abs(sp.factor(expandable(inside, MAX_FACTORISED)))
    )
    terms = _terms(body, u, known.budget)
    total = sp.S.Zero
    for factor, exponent in terms:
        level, *rates = _coefficients(exponent, u, known)
        factor, shape = _without_power(factor, u)
        weights = [weight * built(sp.exp, level) for weight in _coefficients(factor, u, known)]
        if not rates or len(rates) > 2 or not all(known.sign(rate) <= REAL for rate in rates):
            raise Stuck("the exponent is not a real line or parabola")
        if (
            len(terms) == len(weights) == 1
            and known.sign(rates[-1]) | known.sign(weights[0]) <= POSITIVE
        ):
            return sp.oo
        if not known.sign(rates[-1]) <= NEGATIVE:
            raise Stuck("the integral is not known to converge")
        if shape == 1:
            moments = _moments(*rates)
        elif len(rates) == 1 and known.sign(shape) <= POSITIVE:  # the gamma function
            shapes = (shape + k for k in count())
            moments = (built(sp.gamma, x) / built(sp.Pow, -rates[0], x) for x in shapes)
        else:
            raise Stuck("the integral is not known to converge")
        total += sp.Add(*(w * m for w, m in zip(weights, moments, strict=False)))
    return total


def _without_power(factor: sp.Expr, u: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """Write a factor as the rest times u**(shape - 1), where that power is not a whole one."""
    powers = dict(sp.expand_power_base(factor).as_powers_dict())
    exponent = sp.sympify(powers.pop(u, 0))
    if exponent.is_Integer or exponent.has(u):
        return factor, sp.S.One
    return sp.Mul(*(base**e for base, e in powers.items())), exponent + 1


def _moments(b: sp.Expr, c: sp.Expr | None = None) -> Iterator[sp.Expr]:
    """Yield the integrals of u**k * exp(b*u + c*u**2) from 0 to infinity, for k = 0, 1, ..."""
    if c is None:
        yield from (sp.factorial(k) / (-b) ** (k + 1) for k in count())
        return
    tail = 1 + sp.erf(b / (2 * sp.sqrt(-c)))
    moment, lower = sp.sqrt(sp.pi) / sp.sqrt(-c) * sp.exp(-(b**2) / (4 * c)) * tail / 2, sp.S.One
    for k in count(1):  # integration by parts
        size(moment)
        yield moment
        moment, lower = (lower + b * moment) / (-2 * c), k * moment
