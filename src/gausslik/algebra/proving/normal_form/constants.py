"""The sign of a constant such as 3 - pi, from an interval that surely holds it."""

import math
from fractions import Fraction
from typing import Any

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext

from ..sign_sets import ANY, NEGATIVE, POSITIVE, Sign
from ..terms import Stuck
from .polynomials import Atom, Exponent, Form

iv = MPIntervalContext()
iv.prec = 400


def sign_of_constant(form: Form) -> Sign:
    if form.free:
        return ANY
    try:
        value = _form(form)
    except Stuck:
        return ANY
    margin = value.delta.b * 16  # for an error in the last bits of mpmath's rounding
    return POSITIVE if value.a > margin else NEGATIVE if value.b < -margin else ANY


def _number(value: Exponent) -> Any:
    return iv.mpf(value.numerator) / value.denominator


def _form(form: Form) -> Any:
    terms = (_number(c) * math.prod(_power(*pair) for pair in m) for m, c in form.terms.items())
    return sum(terms, iv.mpf(0))


def _power(atom: Atom, exponent: Exponent) -> Any:
    base = _atom(atom)
    if exponent.denominator == 1 and (exponent > 0 or 0 not in base):
        return base ** int(exponent)
    return iv.exp(_number(exponent) * iv.log(_between(0, base)))


def _between(low: float, value: Any, high: float = 1e30) -> Any:
    if not (value.a > low and value.b < high):
        raise Stuck
    return value


def _atom(atom: Atom) -> Any:
    atom.budget.spend(3000 if atom.head in (sp.erf, sp.gamma) else 20)
    if atom.kind == "prime":
        return iv.mpf(atom.head)
    if atom.head is sp.pi:
        return +iv.pi
    rule = _RULES.get(atom.head if atom.kind == "function" else atom.kind)
    if rule is None:
        raise Stuck
    return rule(_between(-1e30, _form(atom.args[0])))


def _erf(x: Any) -> Any:
    terms = [_between(-6, x, 6)]
    for k in range(1, 300):
        terms.append(-terms[-1] * x * x / k)
    series = sum(term * _number(Fraction(1, 2 * k + 1)) for k, term in enumerate(terms))
    # By here the terms alternate and shrink, so the last one bounds the rest.
    return (series + terms[-1] * iv.mpf([-1, 1])) * 2 / iv.sqrt(iv.pi)


_RULES: dict[Any, Any] = {
    "group": lambda x: x,
    "abs": abs,
    "exp": iv.exp,
    "log": lambda x: iv.log(_between(0, x)),
    sp.sin: iv.sin,
    sp.cos: iv.cos,
    sp.erf: _erf,
    sp.gamma: lambda x: iv.gamma(_between(0, x, 1000)),
}
