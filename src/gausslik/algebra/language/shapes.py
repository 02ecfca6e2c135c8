"""Tell matrices from numbers, so that X'X is a matrix product and I has a size.

A shape only chooses between two ways of writing a node. The checker still tests every shape.
"""

import ast

from .syntax import call, called, written
from .vocabulary import Shape, Vocabulary

UNSIZED = "?"  # the size of an I that has not yet met another matrix


def number_or_name(text: str) -> ast.expr:
    return ast.Constant(text) if text.isdigit() else ast.Name(text)


def give_size(tree: ast.expr, size: str) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and called(node) == "eye" and is_unsized(node):
            node.args = [number_or_name(size)]


def is_unsized(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and [getattr(a, "id", "") for a in node.args] == [UNSIZED]


class Shapes:
    """Builds the nodes whose meaning depends on shapes."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._found: dict[ast.expr, Shape | None] = {}

    def of(self, node: ast.expr) -> Shape | None:
        """Return a node's shape, or None for a number."""
        if not self.vocabulary.shapes:
            return None
        if node not in self._found:
            shape = self._shape(node)
            self._found[node] = None if shape == ("1", "1") else shape
        return self._found[node]

    def _shape(self, node: ast.expr) -> Shape | None:
        match node:
            case ast.Name(id=name):
                return self.vocabulary.shape(name)
            case ast.Attribute():
                shape = self.of(node.value)
                return shape and (shape[1], shape[0])
            case ast.UnaryOp():
                return self.of(node.operand)
            case ast.BinOp():
                left, right = self.of(node.left), self.of(node.right)
                if left and right and (UNSIZED in left or UNSIZED in right):
                    return right if UNSIZED in left else left
                if left and right and isinstance(node.op, ast.MatMult):
                    return left[0], right[1]
                return left or right
            case ast.Call(args=[first, *others]):
                return self._returned(called(node), first, others)
        return None

    def _returned(self, name: str, first: ast.expr, others: list[ast.expr]) -> Shape | None:
        match name:
            case "inv" | "at" | "E" | "sum":
                return self.of(first)
            case "eye":
                return written(first), written(first)
            case "diag":
                rows = (self.of(first) or "n")[0]
                return rows, rows
            case "Var" | "Cov":
                return (self.of(first) or "1")[0], (self.of([first, *others][-1]) or "1")[0]
            case "diff":
                shapes = [shape for shape in map(self.of, [first, *others]) if shape]
                return (shapes[0][0], shapes[-1][1]) if shapes else None
        return self.vocabulary.shape(name)

    def match(self, left: ast.expr, right: ast.expr) -> None:
        """Size an I by the matrix that it is added to, compared with or multiplied by."""
        first, second = self.of(left), self.of(right)
        if first and second and (UNSIZED in first) != (UNSIZED in second):
            give_size(*((left, second[0]) if UNSIZED in first else (right, first[1])))

    def product(self, left: ast.expr, right: ast.expr, sign: str = "") -> ast.expr:
        """Multiply. Between matrices that fit, * is the matrix product, as there is no other."""
        first, second = self.of(left), self.of(right)
        self.match(left, right)
        fit = first and second and (not sign or first[1] == second[0] or UNSIZED in first + second)
        return ast.BinOp(left, ast.MatMult() if fit or sign == "@" else ast.Mult(), right)

    def power(self, base: ast.expr, exponent: ast.expr) -> ast.expr:
        shape = self.of(base)
        if shape and shape[0] == shape[1]:
            if written(exponent) == "-1":
                return call("inv", base)
            if written(exponent) == "2" and sum(1 for _ in ast.walk(base)) < 500:
                return ast.BinOp(base, ast.MatMult(), base)
        return ast.BinOp(base, ast.Pow(), exponent)
