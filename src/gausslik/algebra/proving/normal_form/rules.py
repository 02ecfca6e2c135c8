"""The rule that gives each kind of sympy node its normal form. The table is at the end."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ...budget import Budget
from ..claims import Claim
from ..sign_sets import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    Sign,
    one_sided,
    sign_of_power,
    sign_of_product,
    sign_of_sum,
)
from ..terms import Corner, Cumulant, Over, Reciprocal, Stuck, declared
from .assumptions import assume, assume_at
from .context import Context, Scope
from .elementary import absolute, applied, exp, gamma, is_real, log, power
from .factorising import whole_power
from .known_signs import learn, quick_sign, record
from .moments import assume_moment, cumulant
from .polynomials import ONE, Form, add, has_denominator, is_zero, multiply, nested, number, single
from .ranges import sum_or_product
from .signs import proved_sign


def context_for(
    given: Sequence[Claim], budget: Budget, *, bounds: bool = False, closes: bool = False
) -> Context:
    """Start a proof from some assumptions, or raise `Impossible` if they cannot hold."""
    ctx = Context(RULES, budget, bounds, closes)
    ctx.for_each = [claim for claim in given if claim.spans and not _states_moment(claim)]
    for moment in (m for claim in given for m in claim.gap.atoms(Cumulant)):
        ctx.randomness = moment.randomness
    for claim in sorted(given, key=lambda c: (c.relation != "==", _states_moment(c), len(c.spans))):
        if claim.spans and _states_moment(claim):
            assume_moment(ctx, claim)
        elif not claim.is_inside_sum:
            assume(ctx, claim, {})
    # A log or a root that was read before a sign was known may now split further.
    ctx.forms = {expr: form for expr, form in ctx.forms.items() if not _needs_signs(form)}
    return ctx


def _states_moment(claim: Claim) -> bool:
    return claim.relation == "==" and (claim.left.has(Cumulant) or claim.right.has(Cumulant))


def _needs_signs(form: Form) -> bool:
    return any(
        atom.kind in ("log", "abs", "power", "function", "product") or exponent.denominator != 1
        for inner in nested(form)
        for monomial in inner.terms
        for atom, exponent in monomial
    )


def _arguments(ctx: Context, expr: sp.Expr, scope: Scope) -> list[Form]:
    if not all(isinstance(arg, sp.Expr) for arg in expr.args):
        raise Stuck(f"it has no rule for {type(expr).__name__}")
    return [ctx.form(arg, scope) for arg in expr.args]


def _symbol(ctx: Context, symbol: sp.Symbol, scope: Scope) -> Form:
    if symbol in scope:
        return scope[symbol]
    new = ("symbol", symbol) not in ctx.atoms
    atom = ctx.atom("symbol", symbol, sign=_declared_sign(symbol))
    if new and symbol.is_integer and symbol.is_positive:
        learn(ctx, single(atom) - ONE, NONNEGATIVE)
    return ctx.value(atom)


def _entry(ctx: Context, expr: sp.Indexed, scope: Scope) -> Form:
    subscripts = tuple(ctx.form(index, scope) for index in expr.indices)
    if not scope and expr not in ctx.met:
        ctx.met.add(expr)
        assume_at(ctx, expr.base, subscripts[0])
    return ctx.datum(expr.base, subscripts, _declared_sign(expr))


def _unspecified(ctx: Context, expr: AppliedUndef, scope: Scope) -> Form:
    return ctx.datum(expr.func, tuple(_arguments(ctx, expr, scope)), _declared_sign(expr))


def _sum(ctx: Context, expr: sp.Add, scope: Scope) -> Form:
    terms = _arguments(ctx, expr, scope)
    return _noted(ctx, add(terms), sign_of_sum(quick_sign(ctx, x) for x in terms))


def _product(ctx: Context, expr: sp.Mul, scope: Scope) -> Form:
    factors = _arguments(ctx, expr, scope)
    return _noted(ctx, multiply(factors), sign_of_product(quick_sign(ctx, x) for x in factors))


def _power(ctx: Context, expr: sp.Pow, scope: Scope) -> Form:
    base, exponent = _arguments(ctx, expr, scope)
    fixed = exponent.number
    if fixed is None or fixed.denominator > 1:
        _keep_sign(ctx, base)
    sign = sign_of_power(quick_sign(ctx, base), fixed) if fixed else ANY
    return _noted(ctx, power(ctx, base, exponent), sign)


def _log(ctx: Context, expr: sp.log, scope: Scope) -> Form:
    [u] = _arguments(ctx, expr, scope)
    _keep_sign(ctx, u)
    result = log(ctx, u)
    if ctx.bounds and quick_sign(ctx, u) <= NONNEGATIVE:
        learn(ctx, u - ONE - result, NONNEGATIVE)
    return result


def _exp(ctx: Context, expr: sp.exp, scope: Scope) -> Form:
    [u] = _arguments(ctx, expr, scope)
    result = exp(ctx, u)
    if quick_sign(ctx, u) <= REAL:
        record(ctx, result, POSITIVE)
        if ctx.bounds:
            learn(ctx, result - ONE - u, NONNEGATIVE)
    return result


def _abs(ctx: Context, expr: sp.Abs, scope: Scope) -> Form:
    return _noted(ctx, absolute(ctx, *_arguments(ctx, expr, scope)), NONNEGATIVE)


def _extreme(ctx: Context, expr: sp.Expr, scope: Scope) -> Form:
    """The larger of a and b is (a + b + |a - b|)/2."""
    result, *others = args = _arguments(ctx, expr, scope)
    if not all(is_real(ctx, arg) for arg in args):
        return applied(ctx, expr.func, tuple(args))
    for other in others:
        gap = absolute(ctx, result - other).scaled(1 if expr.func is sp.Max else -1)
        result = (result + other + gap).scaled(Fraction(1, 2))
    return result


def _sine_or_cosine(ctx: Context, expr: sp.Expr, scope: Scope) -> Form:
    """Use the formulas for sums of angles, where the result is short."""
    small = sp.count_ops(expr) < 6 and expr.atoms(sp.Integer) <= set(range(-4, 5))
    if small and (wide := sp.expand_trig(expr)) != expr:
        return ctx.form(wide, scope)
    return _function(ctx, expr, scope)


def _reciprocal(ctx: Context, expr: Reciprocal, scope: Scope) -> Form:
    [u] = _arguments(ctx, expr, scope)
    if 0 in proved_sign(ctx, u):
        raise Stuck("to differentiate a product, it must know that no factor is zero")
    return whole_power(ctx, u, -1)


def _corner(ctx: Context, expr: Corner, scope: Scope) -> Form:
    [u] = _arguments(ctx, expr, scope)
    if is_zero(u):
        raise Stuck("an absolute value has no derivative at its corner")
    return applied(ctx, sp.sign, (u,))


def _function(ctx: Context, expr: sp.Function, scope: Scope) -> Form:
    return applied(ctx, expr.func, tuple(_arguments(ctx, expr, scope)))


def _average(ctx: Context, expr: Cumulant, scope: Scope) -> Form:
    ctx.randomness = expr.randomness
    outside, ctx.forms = ctx.forms, {}
    ctx.averaging += 1
    try:
        args = [ctx.form(arg, scope) for arg in expr.args]
    finally:
        ctx.averaging -= 1
        ctx.forms = outside
    result = cumulant(ctx, args)
    if ctx.bounds and len(args) == 1 and one_sided(sign := proved_sign(ctx, args[0])):
        learn(ctx, result, sign)
    if ctx.bounds and len(args) == 2 and args[0] == args[1]:
        learn(ctx, result, NONNEGATIVE)
    return result


def _noted(ctx: Context, form: Form, sign: Sign) -> Form:
    if len(form) > 1 or has_denominator(form):
        record(ctx, form, sign)
    return form


def _keep_sign(ctx: Context, form: Form) -> None:
    """Let the factors of a form that is about to be split share what is known of it."""
    if len(form) > 1 and has_denominator(form):
        learn(ctx, form, quick_sign(ctx, form))


def _declared_sign(expr: sp.Expr) -> Sign:
    facts = declared(expr)
    if not facts.get("real"):
        return ANY
    signs = {"positive": 1, "zero": 0, "negative": -1}
    return frozenset(sign for name, sign in signs.items() if facts.get(name) is not False)


RULES: dict[type, Callable[[Context, Any, Scope], Form]] = {
    sp.Rational: lambda ctx, expr, _: number(Fraction(expr.p, expr.q)),
    type(sp.E): lambda ctx, expr, _: exp(ctx, ONE),
    sp.NumberSymbol: lambda ctx, expr, _: single(ctx.atom("constant", expr, sign=POSITIVE)),
    sp.Symbol: _symbol,
    sp.Indexed: _entry,
    AppliedUndef: _unspecified,
    sp.Add: _sum,
    sp.Mul: _product,
    sp.Pow: _power,
    sp.log: _log,
    sp.exp: _exp,
    sp.Abs: _abs,
    sp.Max: _extreme,
    sp.Min: _extreme,
    sp.factorial: lambda ctx, expr, scope: gamma(ctx, ctx.form(expr.args[0] + 1, scope)),
    sp.sin: _sine_or_cosine,
    sp.cos: _sine_or_cosine,
    Over: sum_or_product,
    Cumulant: _average,
    Reciprocal: _reciprocal,
    Corner: _corner,
    sp.Function: _function,
}
