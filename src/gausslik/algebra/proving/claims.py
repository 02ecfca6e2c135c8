"""Relations between sympy expressions: those to be proved, and those that are known."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from .size_limits import put
from .terms import Corner, Over

Limits = tuple[sp.Symbol, sp.Expr, sp.Expr]  # an index, its first value and its last


@dataclass(frozen=True)
class Claim:
    left: sp.Expr
    relation: str
    right: sp.Expr = sp.S.Zero
    spans: tuple[Limits, ...] = ()  # it holds for every value of these indices
    necessary: bool = True  # false for a side condition without which its line may have a value

    @property
    def gap(self) -> sp.Expr:
        return self.left - self.right

    @property
    def is_evident(self) -> bool:
        """Tell whether sympy sees at a glance that a side condition holds."""
        fact = {">": "is_positive", ">=": "is_nonnegative", "!=": "is_nonzero"}.get(self.relation)
        return bool(fact and getattr(self.gap, fact))

    @property
    def is_inside_sum(self) -> bool:
        return any(isinstance(index, sp.Dummy) for index, _, _ in self.spans)

    def mapped(self, change: Callable[[Any], Any]) -> "Claim":
        return replace(self, left=change(self.left), right=change(self.right))


def denominators(expr: sp.Expr, spans: tuple[Limits, ...] = ()) -> Iterator[Claim]:
    """Yield what a slope or an inverse divides by, for which there is no written line to go by."""
    if isinstance(expr, Over):
        yield from denominators(expr.args[0], (*spans, expr.args[1:]))
    elif isinstance(expr, Corner):  # a derivative may still exist there, as that of x*abs(x) does
        yield Claim(expr.args[0], "!=", spans=spans, necessary=False)
    elif isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.exp | sp.log):
        for arg in expr.args:
            yield from denominators(arg, spans)
        if expr.is_Pow and expr.exp.is_negative:
            yield Claim(expr.base, "!=", spans=spans)


def as_facts(conditions: Iterable[Claim]) -> list[Claim]:
    """Return what must be true wherever the lines with these side conditions have a value."""
    facts = []
    for condition in dict.fromkeys(conditions):
        free = condition.gap.free_symbols
        used = tuple(span for span in condition.spans if span[0] in free)
        # An empty sum has a value, whatever its term may be.
        others = (span for span in condition.spans if span not in used)
        reached = all((last - first).is_nonnegative for _, first, last in others)
        plain = len(used) <= 1 and not condition.gap.has(sp.Integral)
        if condition.necessary and reached and plain and not condition.is_evident:
            facts.append(replace(condition, spans=used))
            for index, first, last in used:  # if a first term has no value, say so plainly
                value = put(condition.gap, {index: first})
                if value.is_number and (last - first).is_nonnegative:
                    facts.append(Claim(value, condition.relation))
    return facts
