"""Tell when two lines are one line, written in another order."""

import ast
from fractions import Fraction
from typing import Any

from .shapes import Shapes
from .syntax import RELATIONS, called, items
from .vocabulary import Vocabulary

Outline = tuple[Any, ...]
Bound = tuple[str, ...]  # the indices of the sums that are open, outermost first


def outline(tree: ast.expr, vocabulary: Vocabulary) -> Outline:
    """Return what is left when order, plain arithmetic and the letters of indices are forgotten.

    No bracket is multiplied out and no like terms are collected, for those are steps.
    """
    return _Outliner(Shapes(vocabulary)).line(tree, ())


def size(tree: ast.expr) -> int:
    """Count a line's names and numbers."""
    return sum(isinstance(part, ast.Name | ast.Constant) for part in ast.walk(tree))


class _Outliner:
    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes

    def line(self, node: ast.expr, bound: Bound) -> Outline:
        if not isinstance(node, ast.Compare):
            terms = self.terms(node, 1, bound)
            number = sum((term[0] for term in terms if not any(term[1:])), Fraction(0)), (), ()
            terms = [number, *(term for term in terms if any(term[1:]))]
            return "+", *sorted((term for term in terms if term[0]), key=repr)
        sign = RELATIONS[type(node.ops[0])]
        sides = [self.line(side, bound) for side in (node.left, *node.comparators)]
        if sign in ("==", "!="):
            return sign, *sorted(sides, key=repr)
        return sign.replace(">", "<"), *(reversed(sides) if ">" in sign else sides)

    def terms(self, node: ast.expr, sign: int, bound: Bound) -> list[Outline]:
        """Return each term as its number, its other factors, and its matrices in their order."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            second = sign if isinstance(node.op, ast.Add) else -sign
            return self.terms(node.left, sign, bound) + self.terms(node.right, second, bound)
        number, factors, matrices = Fraction(sign), list[Outline](), list[Outline]()
        for part, power in _factors(node, 1):
            if isinstance(part, ast.Constant) and (power > 0 or Fraction(str(part.value))):
                number *= Fraction(str(part.value)) ** power
            else:
                (matrices if self.shapes.of(part) else factors).append(
                    (self.factor(part, bound), power)
                )
        match factors + matrices:
            case [(("+", *inner), 1)] if number == 1:  # a sum in brackets, times 1
                return inner
        return [(number, tuple(sorted(factors, key=repr)), tuple(matrices))]

    def factor(self, node: ast.expr, bound: Bound) -> Outline:
        match node:
            case ast.Name(id=name):
                return "name", len(bound) - bound[::-1].index(name) if name in bound else name
            case ast.Constant():
                return ("0",)
            case ast.BinOp(op=ast.Pow()):
                head, parts = "^", [node.left, node.right]
            case ast.Attribute():
                head, parts = ".T", [node.value]
            case ast.Subscript():
                head, parts = "[]", [node.value, *items(node.slice)]
            case ast.Tuple():
                head, parts = ",", node.elts
            case ast.Call():
                head, parts = f"{called(node)}()", node.args
            case _:
                return self.line(node, bound)
        if head in ("sum()", "prod()", "integral()") and isinstance(parts[1], ast.Name):
            inside = self.line(parts[0], (*bound, parts[1].id))
            return head, inside, *(self.line(limit, bound) for limit in parts[2:])
        return head, *(self.line(part, bound) for part in parts)


def _factors(node: ast.expr, power: int) -> list[tuple[ast.expr, int]]:
    match node:
        case ast.UnaryOp():
            return [(ast.Constant("-1"), 1), *_factors(node.operand, power)]
        case ast.BinOp(op=ast.Mult() | ast.MatMult() | ast.Div()):
            second = -power if isinstance(node.op, ast.Div) else power
            return _factors(node.left, power) + _factors(node.right, second)
    return [(node, power)]
