"""Write a sympy expression as a line's tree, so that it can be evaluated as it stands."""

import ast
from fractions import Fraction
from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps, to_str
from sympy.core.function import AppliedUndef

from .conditions import compare
from .language.syntax import CALLS, call
from .language.vocabulary import Vocabulary
from .terms import Stuck

_CALLS = {
    **{getattr(sp, name): name for name in ("exp", "log", "sign", "sin", "cos", "tan", "erf")},
    **{sp.Abs: "abs", sp.gamma: "Gamma", sp.Max: "max", sp.Min: "min", sp.floor: "floor"},
    **{sp.factorial: "factorial", sp.binomial: "binomial"},
}
_OVER = {sp.Sum: "sum", sp.Product: "prod", sp.Integral: "integral"}
_UNKNOWN = ast.Starred(ast.Constant(0))  # a node that has no value


class Translator:
    """Declares each symbol that it meets in ``vocabulary``."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self._names: dict[Any, str] = {}

    def name(self, thing: Any) -> ast.Name:
        if thing not in self._names:
            name = thing.name
            while name in self.vocabulary.symbols or name in _RESERVED:
                name += "_"
            self._names[thing] = name
            index = isinstance(thing, sp.Idx)
            self.vocabulary.symbols[name] = sp.Symbol(name, integer=True) if index else thing
        return ast.Name(self._names[thing])

    def tree(self, expr: Any) -> ast.expr:
        if expr.is_Rational or expr.is_Float:
            number = decimal(expr) if expr.is_Float else expr
            return ast.Constant(Fraction(number.p, number.q))  # type: ignore[arg-type]
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if getattr(expr, "is_Matrix", False) or (expr.is_Symbol and not expr.is_commutative):
            return _UNKNOWN
        if isinstance(expr, sp.Idx):
            return self.name(expr)
        if isinstance(expr, sp.Indexed):
            return ast.Subscript(
                self.name(expr.base), ast.Tuple(list(map(self.tree, expr.indices)))
            )
        if isinstance(expr, sp.Symbol):
            return self.name(expr)
        if type(expr) in _OVER:
            tree = self.tree(expr.function)
            for limits in expr.limits:
                plain = len(limits) == 3 and isinstance(limits[0], sp.Symbol | sp.Idx)
                tree = call(_OVER[type(expr)], tree, *map(self.tree, limits)) if plain else _UNKNOWN
            return tree
        if isinstance(expr, sp.Derivative):
            if not all(
                isinstance(v, sp.Symbol | sp.Indexed) and k.is_Integer
                for v, k in expr.variable_count
            ):
                return _UNKNOWN
            return call("diff", self.tree(expr.expr), *map(self.tree, expr.variables))
        if isinstance(expr, sp.Subs) and all(
            type(v) in (sp.Symbol, sp.Dummy) for v in expr.variables
        ):
            places = zip(expr.variables, expr.point, strict=True)
            return call(
                "at",
                self.tree(expr.expr),
                *(compare(self.name(v), "==", self.tree(p)) for v, p in places),
            )
        if isinstance(expr, sp.Piecewise):
            tree = _UNKNOWN
            for piece, test in reversed(expr.args):
                tree = (
                    self.tree(piece)
                    if test is sp.true
                    else ast.IfExp(self.tree(test), self.tree(piece), tree)
                )
            return tree
        return self._function(expr, list(map(self.tree, expr.args)))

    def _function(self, expr: Any, args: list[ast.expr]) -> ast.expr:
        for kind, operator in ((sp.Add, ast.Add), (sp.Mul, ast.Mult), (sp.Pow, ast.Pow)):
            if isinstance(expr, kind):
                return _joined(operator(), args)
        match expr:
            case AppliedUndef():
                return ast.Call(self.name(expr.func), args, [])
            case sp.Rel():
                return compare(args[0], expr.rel_op, args[1])
            case sp.And() | sp.Or():
                return ast.BoolOp(ast.And() if isinstance(expr, sp.And) else ast.Or(), args)
            case sp.UnevaluatedExpr():
                return args[0]
            case sp.log() if args[1:]:
                return _joined(ast.Div(), [call("log", arg) for arg in args])
            case sp.loggamma():
                return call("log", call("Gamma", *args))
            case sp.ceiling():
                return _negated(call("floor", _negated(args[0])))
            case sp.KroneckerDelta():
                return ast.IfExp(compare(args[0], "==", args[1]), ast.Constant(1), ast.Constant(0))
        return call(_CALLS[expr.func], *args) if expr.func in _CALLS else _UNKNOWN


def decimal(number: sp.Float) -> sp.Rational:
    """Read a float as the decimal that is printed for it."""
    if abs(number._mpf_[2]) > 10_000:
        raise Stuck("a number is too large")
    double = number._prec == 53 and sp.Float(float(number)) == number
    digits = repr(float(number)) if double else to_str(number._mpf_, prec_to_dps(number._prec))
    return sp.Rational(Fraction(digits))


def _negated(tree: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.USub(), tree)


def _joined(operator: ast.operator, args: list[ast.expr]) -> ast.expr:
    """Join in halves, so that a long sum makes a shallow tree."""
    half = len(args) // 2
    return (
        ast.BinOp(_joined(operator, args[:half]), operator, _joined(operator, args[half:]))
        if half
        else args[0]
    )


_CONSTANTS = {sp.pi: ast.Name("pi"), sp.oo: ast.Name("oo"), sp.E: call("exp", ast.Constant(1))}
_CONSTANTS[-sp.oo] = _negated(_CONSTANTS[sp.oo])
_RESERVED = {*CALLS, "floor", "pi", "oo", "inf"}
