"""What a line needs in order to have a value. It is noted before sympy can simplify it away."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import sympy as sp

from ..terms import Claim, Corner, Over, Span


@dataclass(frozen=True)
class Condition:
    """``value relation 0``, for each index of the sums that enclose it."""

    value: sp.Expr
    relation: str
    spans: tuple[Span, ...] = ()
    necessary: bool = True  # if not, it is only enough: a**b has a value for some negative a

    def mapped(self, change: Callable[[sp.Expr], sp.Expr]) -> "Condition":
        return replace(self, value=change(self.value))

    @property
    def evident(self) -> bool:
        value = self.value
        facts = {">": "is_positive", ">=": "is_nonnegative", "!=": "is_nonzero"}
        return bool(getattr(value, facts[self.relation]))


def of_power(base: sp.Expr, exponent: sp.Expr) -> list[Condition]:
    if exponent.is_integer:
        always = exponent.is_nonnegative
        return [] if always else [Condition(base, "!=", necessary=bool(exponent.is_negative))]
    relation = ">=" if exponent.is_positive else ">"
    return [Condition(base, relation, necessary=bool(exponent.is_Rational))]


def of_call(name: str, value: sp.Expr) -> list[Condition]:
    match name:
        case "log":
            return [Condition(value, ">")]
        case "sqrt":
            return [Condition(value, ">=")]
        case "factorial":
            return [Condition(value + 1, ">")]
        case "Gamma":
            return [Condition(value, ">", necessary=False)]
        case "tan":
            return [Condition(sp.cos(value), "!=")]
    return []


def denominators(expr: sp.Expr, spans: tuple[Span, ...] = ()) -> Iterator[Condition]:
    """Yield what an expression divides by, where there is no written line to go by."""
    if isinstance(expr, Over):
        yield from denominators(expr.args[0], (*spans, expr.args[1:]))
    elif isinstance(expr, Corner):  # a derivative may still exist there, as that of x*abs(x) does
        yield Condition(expr.args[0], "!=", spans, necessary=False)
    elif isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.exp | sp.log):
        for arg in expr.args:
            yield from denominators(arg, spans)
        if expr.is_Pow and expr.exp.is_negative:
            yield Condition(expr.base, "!=", spans)


def as_facts(conditions: Iterable[Condition]) -> list[Claim]:
    """Return what must be true wherever the lines have a value."""
    facts = []
    for condition in dict.fromkeys(conditions):
        free = condition.value.free_symbols
        used = tuple(span for span in condition.spans if span[0] in free)
        # An empty sum has a value, whatever its term may be.
        reached = all(
            (last - first).is_nonnegative
            for index, first, last in condition.spans
            if index not in free
        )
        plain = len(used) <= 1 and not condition.value.has(sp.Integral)
        if condition.necessary and reached and plain and not condition.evident:
            facts.append(Claim(condition.value, condition.relation, sp.S.Zero, spans=used))
            for index, first, last in used:  # if a first term has no value, say so plainly
                value = condition.value.xreplace({index: first})
                if value.is_number and (last - first).is_nonnegative:
                    facts.append(Claim(value, condition.relation, sp.S.Zero))
    return facts
