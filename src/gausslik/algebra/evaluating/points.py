"""Evaluate an expression at one point: exactly, or inside an interval that surely holds it."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import product
from typing import Any

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext
from sympy.core.function import AppliedUndef

from ..orders import SIGNS
from ..terms import Claim, Corner, Multiplied, Over, Stuck, exact_power

iv = MPIntervalContext()
iv.prec = 700

MAX_TERMS = 400

Value = Any  # a Fraction, an interval, or an infinite float
Key = tuple[Any, tuple[Fraction, ...]]  # a symbol, sequence or function, and its arguments


class Undefined(Exception):
    """The expression has no real value here, or none that can be certified."""


def interval(value: Value) -> Any:
    if isinstance(value, Fraction):
        return iv.mpf(value.numerator) / value.denominator
    if isinstance(value, float):
        raise Undefined
    return value


def sign_of(value: Value) -> int:
    """Return -1, 0 or 1, and never a guess."""
    if isinstance(value, Fraction | float):
        return (value > 0) - (value < 0)
    # The margin covers an error in the last bits of mpmath's directed rounding.
    margin = value.delta.b * 16
    if value.a > margin:
        return 1
    if value.b < -margin:
        return -1
    raise Undefined


def order(left: Value, right: Value) -> int:
    """Return the sign of left - right."""
    if isinstance(left, float) != isinstance(right, float):
        return sign_of(left) if isinstance(left, float) else -sign_of(right)
    return sign_of(_add([left, _multiply([Fraction(-1), right])]))


def _add(values: list[Value]) -> Value:
    exact = sum((v for v in values if isinstance(v, Fraction)), Fraction(0))
    rest = [interval(v) for v in values if not isinstance(v, Fraction)]
    return sum(rest, interval(exact)) if rest else exact


def _multiply(values: list[Value]) -> Value:
    exact = math.prod((v for v in values if isinstance(v, Fraction)), start=Fraction(1))
    rest = [interval(v) for v in values if not isinstance(v, Fraction)]
    return math.prod(rest, start=interval(exact)) if rest and exact else exact


def _power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        if (exponent <= 0 and sign_of(base) == 0) or abs(exponent) > 10**6:
            raise Undefined
        if isinstance(base, Fraction):
            return exact_power(base, int(exponent))
        return interval(base) ** int(exponent)
    if sign_of(base) == 0 and sign_of(exponent) > 0:
        return Fraction(0)
    if isinstance(base, Fraction) and base > 0 and exponent == Fraction(1, 2):
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        if root * root == base:
            return root
    return _exp(_multiply([exponent, _log(base)]))


def _moderate(value: Value) -> Any:
    """Refuse an argument so large that reducing it would exhaust the memory."""
    if abs(interval(value)).b > 10**30:
        raise Undefined
    return interval(value)


def _exp(value: Value) -> Value:
    return Fraction(1) if isinstance(value, Fraction) and not value else iv.exp(_moderate(value))


def _log(value: Value) -> Value:
    if sign_of(value) <= 0:
        raise Undefined
    return Fraction(0) if isinstance(value, Fraction) and value == 1 else iv.log(interval(value))


def _gamma(value: Value) -> Value:
    if sign_of(value) <= 0 or interval(value).b > 1000:
        raise Undefined
    if isinstance(value, Fraction) and value.denominator == 1:
        return Fraction(math.factorial(int(value) - 1))
    return iv.gamma(interval(value))


def _erf(value: Value) -> Value:
    x = interval(value)
    if abs(x).b > 6:
        raise Undefined
    terms = [x]
    for k in range(1, 400):
        terms.append(-terms[-1] * x * x / k)
    series = sum(term / (2 * k + 1) for k, term in enumerate(terms))
    # By here the terms alternate and shrink, so the last one bounds the rest.
    return (series + terms[-1] * iv.mpf([-1, 1])) * 2 / iv.sqrt(iv.pi)


def _whole(value: Value) -> int:
    if not isinstance(value, Fraction) or value.denominator != 1:
        raise Undefined
    return int(value)


def _exact(value: Value) -> Fraction:
    if not isinstance(value, Fraction):
        raise Undefined
    return value


def _extreme(way: int, values: tuple[Value, ...]) -> Value:
    best = values[0]
    for value in values[1:]:
        best = value if order(value, best) == way else best
    return best


_FUNCTIONS: dict[Any, Callable[..., Value]] = {
    sp.Add: lambda *values: _add(list(values)),
    sp.Mul: lambda *values: _multiply(list(values)),
    sp.Pow: _power,
    sp.exp: _exp,
    sp.log: lambda v, base=None: (
        _log(v) if base is None else _multiply([_log(v), _power(_log(base), Fraction(-1))])
    ),
    sp.Abs: abs,
    sp.sign: lambda v: Fraction(sign_of(v)),
    sp.erf: _erf,
    Corner: lambda v: _power(Fraction(sign_of(v)), Fraction(-1)),
    sp.gamma: _gamma,
    sp.loggamma: lambda v: _log(_gamma(v)),
    sp.factorial: lambda v: _gamma(_add([v, Fraction(1)])),
    sp.sin: lambda v: iv.sin(_moderate(v)),
    sp.cos: lambda v: iv.cos(_moderate(v)),
    sp.floor: lambda v: Fraction(math.floor(_exact(v))),
    sp.ceiling: lambda v: Fraction(math.ceil(_exact(v))),
    sp.Max: lambda *values: _extreme(1, values),
    sp.Min: lambda *values: _extreme(-1, values),
    sp.KroneckerDelta: lambda a, b: Fraction(order(a, b) == 0),
}


class Point:
    """Values for the symbols and data. One that is missing is chosen when it is first needed."""

    def __init__(self, choose: Callable[[sp.Expr], Fraction]) -> None:
        self.choose = choose
        self.values: dict[Key, Fraction] = {}
        self.sources: dict[Key, sp.Expr] = {}

    def __call__(self, expr: sp.Expr, scope: dict[sp.Symbol, Value] | None = None) -> Value:
        """Return the value. ``scope`` overrides symbols."""
        if expr in (sp.oo, -sp.oo):
            return float(expr)
        try:
            return self._value(expr, scope or {}, {})
        except Stuck:
            raise Undefined from None

    def _value(self, expr: sp.Expr, scope: dict[sp.Symbol, Value], sums: dict[Any, Value]) -> Value:
        if expr.is_Rational:
            return Fraction(expr.p, expr.q)
        if expr is sp.pi or expr is sp.E:
            return +(iv.pi if expr is sp.pi else iv.e)
        if isinstance(expr, sp.Symbol):
            return scope[expr] if expr in scope else self._lookup((expr, ()), expr)
        if isinstance(expr, sp.Indexed):
            place = tuple(Fraction(_whole(self._value(i, scope, sums))) for i in expr.indices)
            return self._lookup((expr.base, place), expr)
        if isinstance(expr, Over):
            key = (
                expr,
                *(scope[s] for s in scope if s in expr.free_symbols),
                *(s for s in scope if s in expr.free_symbols),
            )
            if key not in sums:
                body, index, *limits = expr.args
                first, last = (_whole(self._value(limit, scope, sums)) for limit in limits)
                if not 0 <= last - first + 1 <= MAX_TERMS:
                    raise Undefined
                places = map(Fraction, range(first, last + 1))
                terms = [self._value(body, scope | {index: k}, sums) for k in places]
                sums[key] = _multiply(terms) if isinstance(expr, Multiplied) else _add(terms)
            return sums[key]
        if isinstance(expr, sp.Piecewise):
            for piece, condition in expr.args:
                if self._is_true(condition, scope):
                    return self._value(piece, scope, sums)
        if isinstance(expr, AppliedUndef):
            place = tuple(_exact(self._value(arg, scope, sums)) for arg in expr.args)
            return self._lookup((expr.func, place), expr)
        if expr.func not in _FUNCTIONS:
            raise Undefined
        return _FUNCTIONS[expr.func](*(self._value(arg, scope, sums) for arg in expr.args))

    def _lookup(self, key: Key, source: sp.Expr) -> Fraction:
        if key not in self.values:
            self.values[key], self.sources[key] = self.choose(source), source
        return self.values[key]

    def _is_true(self, condition: sp.Basic, scope: dict[sp.Symbol, Value]) -> bool:
        if condition is sp.true:
            return True
        if isinstance(condition, sp.And | sp.Or):
            combine = all if isinstance(condition, sp.And) else any
            return combine([self._is_true(part, scope) for part in condition.args])
        if not isinstance(condition, sp.Rel):
            raise Undefined
        return self.satisfies(Claim(condition.lhs, condition.rel_op, condition.rhs), scope)

    def cases(self, claim: Claim) -> list[dict[sp.Symbol, Value]]:
        """List the values of the indices for which a claim is made."""
        spans = [range(1, min(_whole(self(last)), MAX_TERMS + 1) + 1) for _, last in claim.each]
        if any(len(span) > MAX_TERMS for span in spans):
            raise Undefined
        names = [index for index, _ in claim.each]
        return [dict(zip(names, map(Fraction, case), strict=True)) for case in product(*spans)]

    def satisfies(self, claim: Claim, scope: dict[sp.Symbol, Value] | None = None) -> bool:
        scopes = [(scope or {}) | case for case in self.cases(claim)]
        allowed = SIGNS[claim.relation]
        return all(order(self(claim.left, s), self(claim.right, s)) in allowed for s in scopes)
