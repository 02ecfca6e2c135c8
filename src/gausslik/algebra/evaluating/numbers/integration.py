"""Integrals and infinite sums, from the integrand's own shape.

The variable is given the value "t itself", and the line is evaluated as usual. That succeeds when
the line is a sum of terms p(t) exp(b t + c t^2), perhaps over a factorial, whose integrals and
sums are known exactly.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from ...budget import Budget
from .arithmetic import (
    LEVELS,
    Composite,
    Value,
    add,
    apply,
    divide,
    multiply,
    negate,
    order,
    power,
    sign,
    sqrt,
    subtract,
    total,
)
from .random_variables import each
from .reals import PI, SLOW, Undefined, Unsupported, Unsure, between, cost, is_exact

MAX_DEGREE = 24
STRIPS = 32

_NO_RULE = "it has no rule for that integral or infinite sum"


class Term(NamedTuple):
    """p(t) exp(b t + c t^2) (t + shift)!^times, with p's coefficients from the constant up."""

    p: list[Value]
    b: Value = 0
    c: Value = 0
    shift: int = 0
    times: int = 0

    def at(self, t: Value) -> Value:
        return reduce(lambda value, a: add(multiply(value, t), a), reversed(self.p), 0)


@dataclass
class Range:
    low: Value
    high: Value
    budget: Budget
    level: int = field(default_factory=LEVELS.__next__)


class CornerFound(Exception):
    """The span, and a place inside it where an absolute value turns."""


class ExpPolynomial(Composite):
    """A function of the variable, over one span."""

    def __init__(self, span: Range, terms: list[Term]) -> None:
        merged: dict[Any, list[Value]] = {}
        for p, *rest in terms:
            span.budget.spend(sum(map(cost, p)))
            pairs = zip_longest(merged.get(tuple(rest), []), p, fillvalue=0)
            merged[tuple(rest)] = joined = [add(*pair) for pair in pairs]
            while joined and joined[-1] == 0:
                joined.pop()
            if len(joined) > MAX_DEGREE:
                raise Unsupported(_NO_RULE)
        self.span, self.level = span, span.level
        self.terms = [Term(p, *rest) for rest, p in merged.items() if p]

    def plus(self, other: Value) -> Value:
        return ExpPolynomial(self.span, self.terms + _terms(self.span, other))

    def times(self, other: Value) -> Value:
        others = _terms(self.span, other)
        lengths = (sum(len(term.p) for term in terms) for terms in (self.terms, others))
        self.span.budget.spend(2 * math.prod(lengths))
        return ExpPolynomial(self.span, [_times(u, v) for u in self.terms for v in others])

    def power(self, base: Value, exponent: Value) -> Value:
        if isinstance(exponent, ExpPolynomial) and exponent.span is self.span:
            try:
                return apply("exp", multiply(exponent, apply("log", base)))
            except Undefined:  # a whole power of it may still be defined
                raise Unsupported(_NO_RULE) from None
        if type(exponent) is int and 0 <= exponent <= MAX_DEGREE:
            return reduce(multiply, [self] * exponent, 1)
        term = self._single()
        if term.times and exponent != -1:
            raise Unsupported(_NO_RULE)
        rates = multiply(term.b, exponent), multiply(term.c, exponent)
        return ExpPolynomial(
            self.span, [Term([power(term.p[0], exponent)], *rates, term.shift, -term.times)]
        )

    def apply(self, name: str) -> Value:
        if name == "exp":
            a, b, c = self._polynomial(2)
            return ExpPolynomial(self.span, [Term([apply("exp", a)], b, c)])
        if name == "log" and not (term := self._single()).times:
            return ExpPolynomial(self.span, [Term([apply("log", term.p[0]), term.b, term.c])])
        if name == "Gamma":
            a, b = self._polynomial(1)
            if type(a) is int and b == 1:
                return ExpPolynomial(self.span, [Term([1], shift=a - 1, times=1)])
        if name in ("abs", "sign"):
            return multiply(self._sign(), self if name == "abs" else 1)
        raise Unsupported(_NO_RULE)

    def _single(self) -> Term:
        if len(self.terms) != 1 or len(self.terms[0].p) != 1:
            raise Unsupported(_NO_RULE)
        return self.terms[0]

    def _polynomial(self, degree: int) -> list[Value]:
        p, *rest = self.terms[0] if self.terms else Term([])
        if self.terms[1:] or any(x != 0 for x in rest) or len(p) > degree + 1:
            raise Unsupported(_NO_RULE)
        return p + [0] * (degree + 1 - len(p))

    def _sign(self) -> int:
        a, b = self._polynomial(1)
        if b == 0:
            return sign(a)
        root = negate(divide(a, b))
        if order(self.span.low, root) < 0 < order(self.span.high, root):
            raise CornerFound(self.span, root)
        return sign(b) if order(self.span.low, root) >= 0 else -sign(b)


def _terms(span: Range, x: Value) -> list[Term]:
    return (
        x.terms
        if isinstance(x, ExpPolynomial) and x.span is span
        else ExpPolynomial(span, [Term([x])]).terms
    )


def _times(u: Term, v: Term) -> Term:
    if u.times and v.times:
        raise Unsupported(_NO_RULE)
    p: list[Value] = [0] * (len(u.p) + len(v.p) - 1)
    for j, a in enumerate(u.p):
        for k, b in enumerate(v.p):
            p[j + k] = add(p[j + k], multiply(a, b))
    return Term(p, add(u.b, v.b), add(u.c, v.c), u.shift + v.shift, u.times + v.times)


def _accumulated(
    function: Callable[[Value], Value], span: Range, rule: Callable[[Term, Range], Value]
) -> Value:
    def gather(x: Value) -> Value:
        terms = _terms(span, x)
        span.budget.spend(sum(2 * SLOW * len(term.p) for term in terms))
        parts = [rule(term, span) for term in terms]
        if parts[1:] and any(type(part) is float for part in parts):
            raise Unsupported(_NO_RULE)
        return total(parts)

    return each(gather, function(ExpPolynomial(span, [Term([0, 1])])), linear=True)


def integral(function: Callable[[Value], Value], low: Value, high: Value, budget: Budget) -> Value:
    if (way := order(high, low)) <= 0:
        if not way and (isinstance(low, Composite) or isinstance(high, Composite)):
            raise Unsure("its limits meet just here, but move apart")
        return way and negate(integral(function, high, low, budget))
    span = Range(low, high, budget)
    try:
        return _accumulated(function, span, _area)
    except CornerFound as corner:
        if corner.args[0] is not span:
            raise
        halves = (low, corner.args[1]), (corner.args[1], high)
        return total(integral(function, *half, budget) for half in halves)
    except Unsupported:
        if not (is_exact(low) and is_exact(high)):
            raise
    # Each strip's height lies in the interval that the line gives for the whole strip.
    width = Fraction(high - low, STRIPS)
    try:
        edges = [low + k * width for k in range(STRIPS + 1)]
        return multiply(width, total(function(between(*strip)) for strip in pairwise(edges)))
    except Unsure:
        raise Unsupported(_NO_RULE) from None


def _area(term: Term, span: Range) -> Value:
    p, b, c, _, times = term
    sides = (span.high, 1), (span.low, -1)
    growth = [
        sign(term.p[-1]) * way ** (len(p) - 1) * math.inf
        for end, way in sides
        if type(end) is float and (sign(c) or way * sign(b)) >= 0
    ]
    if times or (sign(c) > 0 and not growth):
        raise Unsupported(_NO_RULE)
    if growth:
        return total(growth)

    def change(k: int) -> Value:
        """Return how much t^k exp(b t + c t^2) changes across the span."""
        return total(
            multiply(way, multiply(power(t, k), apply("exp", Term([0, b, c]).at(t))))
            for t, way in sides
            if type(t) is not float
        )

    # The integrals of t^k exp(b t + c t^2), each from those before it by parts.
    moments: list[Value] = []
    for k in range(len(p)):
        if c == 0 and b == 0:
            moments.append(divide(change(k + 1), k + 1))
        elif c == 0:
            moments.append(divide(subtract(change(k), k and multiply(k, moments[-1])), b))
        elif k == 0:
            moments.append(_bell(b, c, sides))
        else:
            earlier = add(multiply(b, moments[-1]), k - 1 and multiply(k - 1, moments[-2]))
            moments.append(divide(subtract(change(k - 1), earlier), multiply(2, c)))
    return total(map(multiply, p, moments))


def _bell(b: Value, c: Value, sides: Any) -> Value:
    rate, peak = sqrt(negate(c)), divide(b, multiply(-2, c))
    share = total(
        1 if type(t) is float else multiply(way, apply("erf", multiply(rate, subtract(t, peak))))
        for t, way in sides
    )
    height = apply("exp", divide(multiply(b, peak), 2))
    return multiply(multiply(height, share), divide(sqrt(PI), multiply(2, rate)))


def series(function: Callable[[Value], Value], first: int, budget: Budget) -> Value:
    """Sum from ``first`` to infinity."""
    try:
        return _accumulated(function, Range(first - Fraction(1, 2), math.inf, budget), _tail)
    except CornerFound:
        raise Unsupported(_NO_RULE) from None


def _tail(term: Term, span: Range) -> Value:
    first, ratio = math.ceil(span.low), apply("exp", term.b)
    if term.c != 0 or term.times > 0:
        raise Unsupported(_NO_RULE)
    if not term.times and sign(term.b) >= 0:
        return sign(term.p[-1]) * math.inf
    start = -term.shift if term.times else first
    if start > first:
        raise Undefined("it takes the factorial of a negative number")
    # Newton's differences write p(start + j) as a sum of multiples of binomial(j, m).
    row, result = [term.at(start + j) for j in range(len(term.p))], 0
    for m in range(len(row)):
        if term.times:
            weight = divide(apply("exp", ratio), math.factorial(m))
        else:
            weight = power(subtract(1, ratio), -m - 1)
        result = add(result, multiply(row[0], multiply(power(ratio, m), weight)))
        row = [subtract(later, earlier) for earlier, later in pairwise(row)]
    span.budget.spend(SLOW * (first - start))
    for j in range(first - start):
        skipped = divide(multiply(term.at(start + j), power(ratio, j)), apply("Gamma", j + 1))
        result = subtract(result, skipped)
    return multiply(result, power(ratio, start))
