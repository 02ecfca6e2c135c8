"""sympy cannot be told to stop, so whatever it is handed is measured first."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp

from ..language.errors import TooLargeToRead
from .functions import BY_FUNCTION
from .terms import Stuck

MAX_NODES = 10_000
MAX_BITS = 10_000  # of a number. 1000! has 8,530
MAX_DEGREE = 400  # of a term or an argument, as sympy may seek its roots to find a sign
MAX_TERMS = 1000  # that sympy is asked to multiply out
MAX_SIMPLIFIED = 40  # nodes, in an argument at which sympy may try to simplify a function
MAX_DIGITS = 50_000  # a power with more is refused, and not merely left undecided

_INTEGRALS = sp.Integral | sp.lowergamma | sp.uppergamma


class Size(NamedTuple):
    nodes: int
    degree: float  # in its symbols
    terms: float  # once it is multiplied out


@lru_cache(maxsize=20_000)
def size(expr: sp.Basic) -> Size:
    """Measure an expression, or raise `Stuck` if it is too large to hand to sympy."""
    if expr.is_Rational and max(abs(expr.p), expr.q).bit_length() > MAX_BITS:
        raise Stuck("a number is too large")
    if not expr.args:
        return Size(1, int(expr.is_Symbol), 1)
    nodes, degrees, terms = zip(*map(size, expr.args), strict=True)
    is_constant = not any(degrees) and bool(expr.is_number)
    # sympy goes through an integrand many times, and through a constant's parts twice.
    count = 1 + sum(nodes) * (6 if isinstance(expr, _INTEGRALS) else 2 if is_constant else 1)
    if expr.is_Add:
        found = Size(count, max(degrees), sum(terms))
    elif expr.is_Mul:
        found = Size(count, sum(degrees), min(math.prod(terms), 10**9))
    elif expr.is_Pow and expr.exp.is_Rational:
        times, inside = min(int(abs(expr.exp)) + 1 - expr.exp.is_Integer, 10**9), int(terms[0])
        spread = math.comb(min(times, 999) + min(inside, 999) - 1, min(times, 999))
        found = Size(count, degrees[0] * times, min(max(spread, inside), 10**9))
    else:
        found = Size(count, int(not is_constant), 1 if max(terms) <= MAX_TERMS else max(terms))
    if count > MAX_NODES or (max(degrees) > MAX_DEGREE and not (expr.is_Mul or expr.is_Pow)):
        raise Stuck("it is too large")
    if is_constant and not (expr.is_Add or expr.is_Mul):
        _refuse_vast(expr)
    return found


def _refuse_vast(constant: sp.Expr) -> None:
    """One more exponential on top of such a number would have more digits than memory holds."""
    known = BY_FUNCTION.get(constant.func)
    vast_argument = (
        known
        and known.largest
        and max(map(_bits, constant.args)) > (10 * known.largest).bit_length()
    )
    if vast_argument or abs(_bits(constant)) > 10 * MAX_BITS:
        raise Stuck("a number is too large")


def _bits(constant: sp.Expr) -> int:
    """Return about the log to base 2 of a constant's size."""
    try:
        value = abs(constant.evalf(3))
    except (ArithmeticError, ValueError):
        raise Stuck("a number has no value") from None
    return sum(value._mpf_[2:]) if value.is_Float else 0


def built(function: Any, *args: sp.Expr) -> sp.Expr:
    """Apply one of sympy's functions or operations, unless the result would be too large."""
    if function is sp.Pow:
        _refuse_long_power(*args)
    if function is sp.exp:  # sympy works out exp(k*log(10)) as a power
        for times, rest in (term.as_coeff_Mul() for term in sp.Add.make_args(args[0])):
            if isinstance(rest, sp.log):
                _refuse_long_power(rest.args[0], times)
    known = BY_FUNCTION.get(function)
    costly = (
        known and known.largest and not all(x.is_Integer and abs(x) <= known.largest for x in args)
    )
    lazy = costly or (known and any(size(x).nodes > MAX_SIMPLIFIED for x in args))
    try:
        result = function(*args, evaluate=False) if lazy else function(*args)
    except (ArithmeticError, TypeError, ValueError):  # as for max(1/0, 1)
        raise Stuck("a part of it has no value") from None
    size(result)
    return result


def _refuse_long_power(base: sp.Expr, exponent: sp.Expr) -> None:
    bits = max((max(abs(x.p), x.q).bit_length() for x in base.atoms(sp.Rational)), default=0)
    times = abs(exponent.as_coeff_Add(rational=True)[0])
    if math.ceil(bits / 4) * times > MAX_DIGITS:
        raise TooLargeToRead(f"That power has more than {MAX_DIGITS} digits.")
    if bits > 1000 and not exponent.is_Integer:  # sympy would look for its factors
        raise Stuck("a number is too large")


def put(expr: sp.Expr, values: Mapping[sp.Expr, sp.Expr]) -> sp.Expr:
    """Substitute as ``xreplace`` does, but measure each part as it is built again."""
    if expr in values:
        return values[expr]
    args = [put(arg, values) for arg in expr.args]
    return expr if tuple(args) == expr.args else built(expr.func, *args)


def expandable(expr: sp.Expr, terms: int = MAX_TERMS) -> sp.Expr:
    """Return an expression that sympy may be asked to multiply out, cancel or factorise."""
    if size(expr).terms > terms or size(expr).degree > MAX_DEGREE:
        raise Stuck("the expansion is too long")
    return expr
