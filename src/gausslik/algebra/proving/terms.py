"""The terms that the prover adds to sympy's own, and the ways in which a proof can stop."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy as sp
from sympy.core.assumptions import StdFactKB
from sympy.core.function import AppliedUndef


class Stuck(Exception):
    """No rule applies, so the claim stays undecided."""


class Impossible(Stuck):
    """What is assumed cannot be true."""


class Cases(Stuck):
    """A rule applies in each of these claims' cases, and one of them holds."""

    def __init__(self, reason: str, *cases: Any) -> None:
        super().__init__(reason)
        self.cases = cases


class Over(sp.Function):
    """``(term, index, first, last)``. Unlike sympy's Sum and Product, it never rewrites itself."""

    nargs = 4
    is_commutative = True

    @property
    def free_symbols(self) -> set[sp.Basic]:
        body, index, first, last = self.args
        return (body.free_symbols - {index}) | first.free_symbols | last.free_symbols

    is_number = False


class Summed(Over):
    """A sum."""


class Multiplied(Over):
    """A product."""


class Corner(sp.Function):
    """The slope of ``abs``: the sign of its argument, but undefined at zero."""

    nargs = 1


class Reciprocal(sp.Function):
    """1/u, brought in by a rule and not by the writer. So u must be shown not to be zero."""

    nargs = 1


@dataclass(frozen=True)
class Randomness:
    """The symbols and sequences that are random, and what is declared of them."""

    random: frozenset[Any] = frozenset()
    independent: frozenset[Any] = frozenset()
    uncorrelated: frozenset[Any] = frozenset()
    normal: frozenset[Any] = frozenset()

    def separates(self, names: set[Any], covariance: bool) -> bool:
        """Tell whether a cumulant of these is zero when it joins different names or entries."""
        if names <= self.independent:
            return True
        return names <= self.uncorrelated and (covariance or names <= self.normal)


class Cumulant(sp.Function):
    """The mean of one argument, or the covariance of two."""

    randomness: Randomness
    is_real = True
    is_number = False


@cache
def cumulant_under(declared: Randomness) -> type[Cumulant]:
    class Moment(Cumulant):
        randomness = declared

    return Moment


EVERY = sp.Dummy("every", integer=True)  # f(y[EVERY]) depends on the whole of y


def declared(expr: sp.Expr) -> dict[str, bool]:
    """Return what is assumed of a symbol, an entry of a sequence or a value of a function.

    Data that carry no assumption at all are real numbers.
    """
    if isinstance(expr, sp.Indexed):
        facts = expr.base.assumptions0
    elif isinstance(expr, AppliedUndef):
        facts = expr.func.default_assumptions
    else:
        return dict(expr.assumptions0)
    facts = {name: value for name, value in facts.items() if value is not None}
    return facts if facts.keys() - {"commutative"} else dict(_REAL)


_REAL = StdFactKB({"real": True})
