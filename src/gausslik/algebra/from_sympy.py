"""Write a sympy expression as a line's tree, just as it stands."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps, to_str
from sympy.core.function import AppliedUndef

from .language import tree
from .language.errors import NotationError, TooLargeToRead
from .language.functions import escaped
from .language.parsing.calls import MAX_ORDER
from .language.tree import Node, call
from .proving.functions import FUNCTIONS

MAX_BITS = 100_000  # of a number

_NAMES = {known.function: name for name, known in FUNCTIONS.items()}
_BINDERS = {sp.Sum: tree.Sum, sp.Product: tree.Product, sp.Integral: tree.Integral}
_CONSTANTS = {sp.pi: tree.Name("pi"), sp.E: call("exp", tree.ONE), sp.oo: tree.Name("oo")}
_CONSTANTS |= {-sp.oo: tree.Negation(tree.Name("oo"))}


def name_of(thing: Any) -> str:
    """Return the tree's name for a symbol, a sequence or an unspecified function."""
    return f"{thing.name}_{thing.dummy_index}" if type(thing) is sp.Dummy else escaped(thing.name)


def tree_of(expr: Any) -> Node:
    """Return the tree of an expression or a relation, or raise `NotationError`."""
    if expr.is_Rational or expr.is_Float:
        return _number(expr)
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]
    if getattr(expr, "is_Matrix", False) or (expr.is_Symbol and not expr.is_commutative):
        raise NotationError("Matrices are read only through Notation.")
    match expr:
        case sp.Symbol() | sp.Idx():
            return tree.Name(name_of(expr))
        case sp.Indexed():
            return tree.Entry(name_of(expr.base), tuple(map(tree_of, expr.indices)))
        case sp.Add():
            return _sum([tree_of(term) for term in expr.as_ordered_terms()])
        case sp.Mul() if expr.args[0].is_Number and expr.args[0] < 0:
            return tree.Negation(_product([-expr.args[0], *expr.args[1:]]))
        case sp.Mul() | sp.Pow():
            return _product(sp.Mul.make_args(expr))
        case sp.Sum() | sp.Product() | sp.Integral() if all(len(x) == 3 for x in expr.limits):
            node = tree_of(expr.function)
            for variable, *ends in expr.limits:
                node = _BINDERS[type(expr)](node, tree.Name(name_of(variable)), *map(tree_of, ends))
            return node
        case sp.Derivative() if all(k in range(MAX_ORDER + 1) for _, k in expr.variable_count):
            return tree.Derivative(tree_of(expr.expr), tuple(map(tree_of, expr.variables)))
        case sp.Subs() if all(isinstance(x, sp.Symbol) for x in expr.variables):
            pairs = zip(map(tree_of, expr.variables), map(tree_of, expr.point), strict=True)
            places = tuple(tree.relation(variable, "==", value) for variable, value in pairs)
            return tree.Substitution(tree_of(expr.expr), places)
        case sp.Piecewise():
            node = tree.UNDEFINED
            for value, test in reversed(expr.args):
                node = _conditional(test, tree_of(value), node)
            return node
        case sp.Rel():
            return tree.relation(tree_of(expr.lhs), expr.rel_op, tree_of(expr.rhs))
        case sp.UnevaluatedExpr():
            return tree_of(expr.args[0])
        case sp.log(args=[value, base]):
            return tree.Divide(call("log", tree_of(value)), call("log", tree_of(base)))
        case sp.Heaviside(args=[value, sp.S.Half]):
            return call("Heaviside", tree_of(value))
        case sp.Heaviside():
            return tree_of(expr.rewrite(sp.Piecewise))
        case AppliedUndef():
            return call(name_of(expr.func), *map(tree_of, expr.args))
    name = _NAMES.get(expr.func, type(expr).__name__)
    if name in FUNCTIONS or (isinstance(expr, sp.Function) and hasattr(sp, name)):
        return call(name, *map(tree_of, expr.args))
    raise NotationError(f"The checker cannot read this {name}.")


def _number(number: Any) -> Node:
    """Read a float as the decimal that is printed for it."""
    bits = abs(number._mpf_[2]) if number.is_Float else max(abs(number.p), number.q).bit_length()
    if bits > MAX_BITS:
        raise TooLargeToRead("A number is too large.")
    if number.is_Rational:
        return tree.number(Fraction(number.p, number.q))
    double = number._prec == 53 and sp.Float(float(number)) == number
    digits = repr(float(number)) if double else to_str(number._mpf_, prec_to_dps(number._prec))
    size = tree.Number(digits.lstrip("-").removesuffix(".0"))
    return tree.Negation(size) if number < 0 else size


def _sum(terms: list[Node]) -> Node:
    if len(terms) > 8:  # join in halves, so that a long sum makes a shallow tree
        return tree.Add(_sum(terms[: len(terms) // 2]), _sum(terms[len(terms) // 2 :]))
    total, *others = sorted(terms, key=lambda term: isinstance(term, tree.Negation))
    for term in others:
        minus = isinstance(term, tree.Negation)
        total = tree.Subtract(total, *term.children) if minus else tree.Add(total, term)
    return total


def _product(factors: Sequence[Any]) -> Node:
    above, below = list[Node](), list[Node]()
    for factor in factors:
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        divides = exponent.is_Rational and exponent < 0
        node, exponent = tree_of(base), -exponent if divides else exponent
        if exponent is not sp.S.One:
            root = exponent is sp.S.Half
            node = call("sqrt", node) if root else tree.Power(node, tree_of(exponent))
        (below if divides else above).append(node)
    top = reduce(tree.Multiply, [node for node in above if node != tree.ONE] or [tree.ONE])
    return tree.Divide(top, reduce(tree.Multiply, below)) if below else top


def _conditional(test: Any, then: Node, otherwise: Node) -> Node:
    if isinstance(test, sp.And | sp.Or):
        first, rest = test.args[0], _conditional(test.func(*test.args[1:]), then, otherwise)
        branches = (rest, otherwise) if isinstance(test, sp.And) else (then, rest)
        return _conditional(first, *branches)
    if test is sp.true:
        return then
    if not isinstance(relation := tree_of(test), tree.Relation):
        raise NotationError(f"The checker cannot read the condition {test}.")
    return tree.Conditional(relation, then, otherwise)
