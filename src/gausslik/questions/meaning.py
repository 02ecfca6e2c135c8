"""Turn a formula's tree into a sympy expression, and that into its values at probe points."""

import ast
import math
import operator
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import mpmath
import sympy as sp

from gausslik.algebra.language.syntax import RELATIONS, called, items, typed, written
from gausslik.algebra.limit import within
from gausslik.questions.forms import BadAnswer, TooLarge

# Functions that an answer may use though the checker has no rules for them.
FURTHER = {
    name: getattr(sp, name)
    for name in (
        *("sinh", "cosh", "tanh", "coth", "sech", "csch", "cot", "sec", "csc", "erfc", "erfinv"),
        *("asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh", "floor", "ceiling", "Mod"),
        *("loggamma", "digamma", "trigamma", "polygamma", "beta", "zeta", "LambertW"),
        *("lowergamma", "uppergamma", "Heaviside", "Piecewise", "Limit", "Ne"),
    )
}
FURTHER |= {f"arc{name}": FURTHER[f"a{name}"] for name in ("sin", "cos", "tan", "sinh", "tanh")}
FURTHER |= {"ceil": sp.ceiling, "lgamma": sp.loggamma, "gammaln": sp.loggamma}
FUNCTIONS = FURTHER | {
    **{name: getattr(sp, name) for name in ("log", "exp", "sign", "sin", "cos", "tan", "erf")},
    **{"abs": sp.Abs, "Gamma": sp.gamma, "max": sp.Max, "min": sp.Min},
    **{"factorial": sp.factorial, "binomial": sp.binomial},
}
BINDERS = {"sum": sp.Sum, "prod": sp.Product, "integral": sp.Integral}

MAX_STEPS = 400_000  # operations, over all the probes
_LARGE = 5000  # sympy works out powers and factorials exactly, however long that takes
_SIGNS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_SIGNS |= {ast.MatMult: operator.mul, ast.Div: operator.truediv}

_mp = mpmath.mp.clone()
_mp.dps = 50


def expression(node: ast.expr, names: Mapping[str, Any]) -> Any:
    """Return the sympy expression of a tree, with each name replaced as ``names`` says."""
    match node:
        case ast.Constant(value=str(digits)):
            return sp.Rational(Fraction(digits))
        case ast.Name(id=name):
            if name not in names:
                raise BadAnswer(f"{typed(name)} is a function, so it needs brackets after it.")
            if isinstance(names[name], sp.IndexedBase):
                raise BadAnswer(f"Write {typed(name)} with an index, inside a sum.")
            return names[name]
        case ast.Subscript(value=ast.Name(id=name), slice=place):
            if not isinstance(names.get(name), sp.IndexedBase) or items(place)[1:]:
                raise BadAnswer(
                    f"{written(node)} is not an entry of one of the question's vectors."
                )
            return names[name][expression(place, names)]
        case ast.UnaryOp():
            return -expression(node.operand, names)
        case ast.BinOp():
            left, right = expression(node.left, names), expression(node.right, names)
            return _SIGNS.get(type(node.op), _power)(left, right)
        case ast.Compare(ops=[sign], comparators=[right]):
            sides = expression(node.left, names), expression(right, names)
            return sp.Rel(*sides, RELATIONS[type(sign)])
        case ast.Tuple():
            return tuple(expression(part, names) for part in node.elts)
        case ast.Call():
            return _call(called(node), node.args, names)
    raise BadAnswer(f"{written(node):.60} has no place in this formula.")


def _call(name: str, args: list[ast.expr], names: Mapping[str, Any]) -> Any:
    if name in BINDERS and isinstance(bound := args[1], ast.Name):
        variable = sp.Symbol(bound.id, **{"real" if name == "integral" else "integer": True})
        body = expression(args[0], {**names, bound.id: variable})
        return BINDERS[name](body, (variable, *(expression(end, names) for end in args[2:])))
    values = [expression(arg, names) for arg in args]
    if name == "sqrt":
        return _power(values[0], sp.S.Half)
    if name == "diff" and not any(by.is_Number and by > 4 for by in values[1:]):
        return sp.diff(*values)
    if name == "at":
        return values[0].subs([place.args for place in values[1:]], simultaneous=True)
    if name not in FUNCTIONS:
        raise BadAnswer(f"{typed(name)}(...) has no place in this formula.")
    numbers = (
        x for value in values if isinstance(value, sp.Expr) for x in value.atoms(sp.Rational)
    )
    if name not in ("Piecewise", "Limit") and any(abs(number) > _LARGE for number in numbers):
        if name == "exp" and values[0].has(sp.log):
            raise TooLarge("A number in your answer is too large to work with.")
        return FUNCTIONS[name](*values, evaluate=False)
    return FUNCTIONS[name](*values)


def _power(base: Any, exponent: Any) -> Any:
    bits = max((max(abs(x.p), x.q).bit_length() for x in base.atoms(sp.Rational)), default=0)
    if bits * max([1, *map(abs, exponent.atoms(sp.Rational))]) > 100 * _LARGE:
        raise TooLarge("A number in your answer is too large to work with.")
    return base**exponent


class OutOfRange(BadAnswer):
    """A subscript that the data do not have."""


def values_at(formula: Any, probes: Any, first: int) -> tuple[float, ...]:
    """Return a formula's value at each probe, or NaN where it is no real number.

    A vector's subscripts start at ``first``. The work is done in complex numbers of 50 digits, so
    that a formula which loses digits, or passes through √−1, is judged by what it means.
    """
    if any(map(_needs_calculus, sp.preorder_traversal(formula))):
        given = formula
        formula = within(3, lambda: given.replace(_needs_calculus, lambda part: part.doit()))
        if formula is None:
            raise TooLarge("Your answer takes too long to work out.")
    evaluator = _Evaluator(first)
    return tuple(evaluator.real(formula, probe) for probe in probes)


def _needs_calculus(part: Any) -> bool:
    endless = isinstance(part, sp.Sum | sp.Product) and part.has(sp.oo)
    return endless or isinstance(part, sp.Derivative | sp.Integral | sp.Limit | sp.Subs)


class _Evaluator:
    def __init__(self, first: int) -> None:
        self.first, self.steps = first, 0
        self.cancelled = 0  # the size in bits of the largest term that a sum has all but cancelled

    def real(self, formula: Any, probe: Mapping[str, Any]) -> float:
        try:
            self.cancelled = 0
            value = self.value(formula, dict(probe))
            if self.cancelled > 4 * _LARGE:
                raise TooLarge("A number in your answer is too large to work with.")
            if self.cancelled > 50:
                with _mp.workprec(_mp.prec + self.cancelled):
                    value = self.value(formula, dict(probe))
        except BadAnswer:
            raise
        except (ArithmeticError, TypeError, ValueError):  # such as 1/0, or the max of √−1 and 0
            return math.nan
        is_real = _mp.isfinite(value) and abs(value.imag) <= 1e-12 * abs(value.real)
        return float(value.real) if is_real else math.nan

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooLarge("Your answer takes too long to work out.")

    def value(self, part: Any, point: dict[Any, Any]) -> Any:
        self.spend(1)
        if part.is_Indexed:
            vector, place = point[part.base.name], self.value(part.indices[0], point) - self.first
            if not (_mp.isint(place) and 0 <= place < len(vector)):
                raise OutOfRange(f"Your answer reaches past the ends of {part.base.name}.")
            return _mp.mpf(vector[int(place)])
        if part.is_Symbol:
            value = point[part] if part in point else point[part.name]
            if isinstance(value, list):
                raise BadAnswer(f"Write {part.name} with an index, inside a sum.")
            return _mp.mpf(value)
        if part.is_Rational:
            return _mp.mpf(part.p) / part.q
        if not part.args:
            return _from_sympy(part)
        if isinstance(part, sp.Sum | sp.Product) and not _needs_calculus(part):
            return self.over(part, list(part.limits), point)
        if not (part.is_Add or part.is_Mul or part.is_Pow or part.is_Function) or part.is_Piecewise:
            return self.by_sympy(part, point)
        return self.applied(part, [self.value(arg, point) for arg in part.args])

    def applied(self, part: Any, args: list[Any]) -> Any:
        if part.is_Add or part.is_Mul:
            return self.total(args) if part.is_Add else _mp.fprod(args)
        if isinstance(part, sp.log | sp.Abs):
            return _mp.log(args[0]) if isinstance(part, sp.log) else abs(args[0])
        if not all(map(_mp.isfinite, args)):
            return _mp.nan
        if _mp.mag(args[-1]) > 200:  # e to such a power has more digits than memory holds
            return _mp.zero if isinstance(part, sp.exp) and args[0].real < 0 else _mp.nan
        if part.is_Pow or isinstance(part, sp.exp):
            return _mp.power(*args) if part.is_Pow else _mp.exp(*args)
        self.spend(100)
        return _from_sympy(part.func(*map(_to_sympy, args), evaluate=False))

    def total(self, terms: list[Any]) -> Any:
        total = _mp.fsum(terms)
        largest = max(map(_mp.mag, terms), default=0)
        if _mp.isfinite(total) and _mp.mag(total) < largest - 50:
            self.cancelled = max(self.cancelled, largest)
        return total

    def over(self, part: Any, limits: list[Any], point: dict[Any, Any]) -> Any:
        if not limits:
            return self.value(part.function, point)
        *inner, (index, *ends) = limits
        first, last = (self.value(end, point) for end in ends)
        if not (_mp.isint(first) and _mp.isint(last)) or last < first - 1:
            return _mp.nan
        if not inner and not part.function.has(index):
            term, count = self.value(part.function, point), last - first + 1
            return term * count if isinstance(part, sp.Sum) else _mp.power(term, count)
        if last - first > MAX_STEPS:
            raise TooLarge("Your answer takes too long to work out.")
        terms = [
            self.over(part, inner, point | {index: k}) for k in range(int(first), int(last) + 1)
        ]
        return self.total(terms) if isinstance(part, sp.Sum) else _mp.fprod(terms)

    def by_sympy(self, part: Any, point: dict[Any, Any]) -> Any:
        self.spend(300)
        inputs = (x for x in part.free_symbols if not isinstance(point.get(x.name), list))
        numbers = {x: _to_sympy(self.value(x, point)) for x in inputs}
        return _from_sympy(part.xreplace(numbers))


def _to_sympy(value: Any) -> Any:
    real, imaginary = (sp.Float._new(x._mpf_, _mp.prec) for x in (value.real, value.imag))
    return real + imaginary * sp.I if value.imag else real


def _from_sympy(number: Any) -> Any:
    real, imaginary = number.evalf(_mp.dps).as_real_imag()
    if not (real.is_Number and real.is_finite and imaginary.is_Number):
        return _mp.nan
    parts = [_mp.make_mpf(sp.Float(x, _mp.dps)._mpf_) for x in (real, imaginary)]
    return _mp.mpc(*parts) if imaginary else parts[0]
