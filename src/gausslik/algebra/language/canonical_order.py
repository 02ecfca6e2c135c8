"""Tell when two lines are one line, written in another order."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from . import tree
from .shapes import Shapes
from .tree import Node
from .vocabulary import Vocabulary, remembered

Canonical = tuple[Any, ...]
Bound = tuple[str, ...]  # the indices of the sums that are open, outermost first


@remembered
def canonical(line: Node, vocabulary: Vocabulary) -> Canonical:
    """Return what is left when order, plain arithmetic and the letters of indices are forgotten.

    No bracket is multiplied out and no like terms are collected, for those are steps.
    """
    return _line(line, (), Shapes(vocabulary))


def _unordered(parts: Iterable[Canonical]) -> frozenset[tuple[Canonical, int]]:
    return frozenset(Counter(parts).items())


def _line(node: Node, bound: Bound, shapes: Shapes) -> Canonical:
    if isinstance(node, tree.Relation):
        sides = [_line(side, bound, shapes) for side in node.sides]
        if node.sign in ("==", "!="):
            return node.sign, _unordered(sides)
        return node.sign.replace(">", "<"), *(reversed(sides) if ">" in node.sign else sides)
    terms = [x for sign, term in tree.terms(node) for x in _terms(term, sign, bound, shapes)]
    number = sum(term[0] for term in terms if not any(term[1:]))
    terms = [(number, frozenset(), ()), *(term for term in terms if any(term[1:]))]
    return "+", _unordered(term for term in terms if term[0])


def _terms(node: Node, sign: int, bound: Bound, shapes: Shapes) -> list[Canonical]:
    """Return a term as its number, its other factors, and its matrices in their order."""
    number, factors, matrices = Fraction(sign), list[Canonical](), list[Canonical]()
    for part, power in _factors(node, 1):
        if isinstance(part, tree.Number) and (power > 0 or part.value):
            number *= part.value**power
        else:
            (matrices if shapes.of(part) else factors).append((_factor(part, bound, shapes), power))
    match factors + matrices:
        case [(("+", inner), 1)] if number == 1:  # a sum in brackets, times 1
            return [term for term, count in inner for _ in range(count)]
    return [(number, _unordered(factors), tuple(matrices))]


def _factor(node: Node, bound: Bound, shapes: Shapes) -> Canonical:
    match node:
        case tree.Name(name):
            return "name", len(bound) - bound[::-1].index(name) if name in bound else name
        case tree.Add() | tree.Subtract():
            return _line(node, bound, shapes)
        case tree.Power(tree.Add() | tree.Subtract() as base, tree.Number("2")):
            _, terms = _line(base, bound, shapes)  # (a - b)² is (b - a)²
            turned = frozenset(((-number, *rest), count) for (number, *rest), count in terms)
            return "square", frozenset({terms, turned})
        case tree.Binder(body, variable, low, high):
            inside = _line(body, (*bound, variable.name), shapes)
            return node.name, inside, _line(low, bound, shapes), _line(high, bound, shapes)
    label = type(node).__name__, node.head, getattr(node, "order", 1)
    return label, *(_line(child, bound, shapes) for child in node.children)


def _factors(node: Node, power: int) -> list[tuple[Node, int]]:
    match node:
        case tree.Negation(operand):
            return [(tree.Number("-1"), 1), *_factors(operand, power)]
        case tree.Multiply() | tree.MatrixProduct() | tree.Divide():
            second = -power if isinstance(node, tree.Divide) else power
            return _factors(node.left, power) + _factors(node.right, second)
    return [(node, power)]
