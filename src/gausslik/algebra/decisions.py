"""The outcome of a check, and the wording of a counterexample."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, Literal

import mpmath
import sympy as sp

from .evaluating.points import Point, Value, interval
from .language.names import latex_name
from .limit import within
from .terms import Entry, Stuck

SECONDS_TO_PROVE = 3.0
SECONDS_TO_REFUTE = 1.5


@dataclass(frozen=True)
class Decision:
    """Whether a claim is true. ``counterexample`` and ``reason`` are Markdown."""

    status: Literal["proved", "refuted", "undecided", "checked"]  # the last is for fixed sizes only
    counterexample: str = ""
    reason: str = ""  # why it is undecided, or the sizes at which it was checked
    conditions: tuple[str, ...] = ()  # LaTeX: what the new line needs and nothing before it gives

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return ": ".join(filter(None, [self.status, self.counterexample, self.reason]))

    def _repr_markdown_(self) -> str:
        return repr(self)


def stopped(obstacle: object = "it ran out of time") -> Decision:
    return Decision("undecided", reason=f"The checker stopped: {obstacle}.")


def decide(prove: Callable[[], bool], refute: Callable[[], str | None] | None) -> Decision:
    """Try for a proof and then for a counterexample, each for a limited time."""
    reason = "The checker found neither a proof nor a counterexample"
    try:
        proved = within(SECONDS_TO_PROVE, prove)
        if proved:
            return Decision("proved")
        reason += " in the time allowed" if proved is None else ""
    except (Stuck, RecursionError) as obstacle:
        reason += f": {obstacle}" if isinstance(obstacle, Stuck) else ": it is nested too deeply"
    try:
        if refute and (counterexample := within(SECONDS_TO_REFUTE, refute)):
            return Decision("refuted", counterexample)
    except (Stuck, RecursionError):
        pass
    return Decision("undecided", reason=reason + ".")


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


def describe(point: Point, latex: dict[str, str], omit: Collection[Any] = ()) -> str:
    """Return "At $n = 2$, $y = (1, 3)$, ", or "Here " if the claim has no symbols."""
    tables: dict[tuple[str, str], dict[tuple[Any, ...], str]] = {}
    for (head, place), value in point.values.items():
        name, kind = head.name, "call" if isinstance(head, sp.FunctionClass) else "entry"
        if isinstance(head, Entry):
            name, _, where = name.rpartition("_")
            place = tuple(map(Fraction, where.split(",")))
        if head not in omit:
            tables.setdefault((kind if place else "", name), {})[place] = _exactly(value)
    keys = sorted(tables, key=lambda key: (bool(key[0]), key[1] != "n", key[1]))
    parts = [part for key in keys for part in _values(*key, tables[key], latex)]
    return "At " + "".join(f"${part}$, " for part in parts) if parts else "Here "


def _exactly(value: Fraction) -> str:
    short = max(abs(value.numerator), value.denominator) < 10**100
    return str(value) if short else show(value)


def _values(
    kind: str, name: str, table: dict[tuple[Any, ...], str], latex: dict[str, str]
) -> list[str]:
    """Write a whole sequence or matrix at once, and anything else value by value."""
    spelt, places = latex_name(name, latex), sorted(table)
    if not kind:
        return [f"{spelt} = {table[()]}"]
    spans = [range(1, min(int(last), len(places)) + 1) for last in places[-1]]
    if kind == "entry" and len(places) > 1 and len(spans) <= 2 and places == list(product(*spans)):
        if len(spans) == 1:
            return [f"{spelt} = ({', '.join(table[place] for place in places)})"]
        rows = (" & ".join(table[r, c] for c in spans[1]) for r in spans[0])
        return [
            spelt
            + r" = \left(\begin{smallmatrix} "
            + r" \\ ".join(rows)
            + r" \end{smallmatrix}\right)"
        ]
    wheres = {",".join(map(str, place)): table[place] for place in places}
    return [
        f"{latex_name(name, latex, where) if kind == 'entry' else f'{spelt}({where})'} = {value}"
        for where, value in wheres.items()
    ]
