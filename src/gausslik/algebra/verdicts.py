"""The outcome of a check, and the wording of a counterexample."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import mpmath
import sympy as sp

from .engine.forms import Stuck
from .limit import within
from .names import latex_name
from .points import Point, Value, interval

SECONDS_TO_PROVE = 3.0
SECONDS_TO_REFUTE = 1.5


@dataclass(frozen=True)
class Verdict:
    """Whether a claim is true. ``counterexample`` and ``reason`` are Markdown."""

    status: Literal["proved", "refuted", "undecided", "checked"]  # the last is for fixed sizes only
    counterexample: str = ""
    reason: str = ""  # why it is undecided, or the sizes at which it was checked

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return ": ".join(filter(None, [self.status, self.counterexample, self.reason]))

    def _repr_markdown_(self) -> str:
        return repr(self)


def stopped(obstacle: object = "it ran out of time") -> Verdict:
    return Verdict("undecided", reason=f"The checker stopped: {obstacle}.")


def decide(prove: Callable[[], bool], refute: Callable[[], str | None] | None) -> Verdict:
    """Try for a proof and then for a counterexample, each for a limited time."""
    reason = "The checker found neither a proof nor a counterexample"
    try:
        proved = within(SECONDS_TO_PROVE, prove)
        if proved:
            return Verdict("proved")
        reason += " in the time allowed" if proved is None else ""
    except (Stuck, RecursionError) as obstacle:
        reason += f": {obstacle}" if isinstance(obstacle, Stuck) else ": it is nested too deeply"
    try:
        if refute and (counterexample := within(SECONDS_TO_REFUTE, refute)):
            return Verdict("refuted", counterexample)
    except (Stuck, RecursionError):
        pass
    return Verdict("undecided", reason=reason + ".")


def show(value: Value, digits: int = 5) -> str:
    """Return a value in LaTeX."""
    if isinstance(value, float):
        return r"\infty" if value > 0 else r"-\infty"
    if isinstance(value, Fraction) and abs(value.numerator) < 10**12 and value.denominator < 1000:
        return str(value)
    middle = mpmath.mp.make_mpf(interval(value).mid._mpi_[0])
    mantissa, _, exponent = mpmath.nstr(middle, digits).partition("e")
    return mantissa + (rf"\times 10^{{{int(exponent)}}}" if exponent else "")


def show_pair(first: Value, second: Value) -> tuple[str, str]:
    """Return two different values with enough digits to tell them apart."""
    for digits in (5, 10, 20, 50, 210):
        pair = show(first, digits), show(second, digits)
        if pair[0].removesuffix(".0") != pair[1].removesuffix(".0"):
            break
    return pair


def describe(point: Point, latex: dict[str, str], omit: Collection[sp.Symbol] = ()) -> str:
    """Return "At $n = 2$, $y = (1, 3)$, ", or nothing if the claim has no symbols."""
    tables: dict[Any, dict[tuple[Fraction, ...], Fraction]] = {}
    for (head, place), value in point.values.items():
        if head not in omit:
            tables.setdefault(head, {})[place] = value
    parts = []
    for head in sorted(tables, key=lambda h: (not isinstance(h, sp.Symbol), h.name != "n", h.name)):
        table, name = tables[head], latex_name(head.name, latex)
        places = sorted(table)
        if isinstance(head, sp.Symbol):
            parts.append(f"{name} = {table[()]}")
        elif len(places) > 1 and places == [(k + 1,) for k in range(len(places))]:
            parts.append(f"{name} = ({', '.join(str(table[place]) for place in places)})")
        else:
            for place in places:
                where = ",".join(map(str, place))
                entry = isinstance(head, sp.IndexedBase)
                label = latex_name(head.name, latex, where) if entry else f"{name}({where})"
                parts.append(f"{label} = {table[place]}")
    return "At " + "".join(f"${part}$, " for part in parts) if parts else "Here "
