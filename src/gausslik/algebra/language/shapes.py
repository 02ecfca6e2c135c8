"""Tell matrices from numbers, so that X'X is a matrix product and I has a size.

A shape only chooses between two ways of writing a node. The prover still tests every shape.
"""

from dataclasses import replace

from . import tree
from .to_text import written
from .tree import Node
from .vocabulary import Shape, Vocabulary

UNSIZED = "?"  # the size of an I that has not yet met another matrix


def number_or_name(text: str) -> Node:
    return tree.Number(text) if text.isdigit() else tree.Name(text)


def sized(node: Node, size: str) -> Node:
    """Give each I that has no size this one."""
    if node.head == UNSIZED:
        return replace(number_or_name(size), span=node.span)
    return node.mapped(lambda child: sized(child, size)) if UNSIZED in node.names else node


class Shapes:
    """Builds the nodes whose meaning depends on shapes."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._found: dict[Node, Shape | None] = {}

    def of(self, node: Node) -> Shape | None:
        """Return a node's shape, or None for a number."""
        if not self.vocabulary.shapes:
            return None
        if node not in self._found:
            shape = self._shape(node)
            self._found[node] = None if shape == ("1", "1") else shape
        return self._found[node]

    def _shape(self, node: Node) -> Shape | None:
        match node:
            case tree.Transpose(operand):
                shape = self.of(operand)
                return shape and (shape[1], shape[0])
            case tree.Binary():
                left, right = self.of(node.left), self.of(node.right)
                if left and right and (UNSIZED in left or UNSIZED in right):
                    return right if UNSIZED in left else left
                if left and right and isinstance(node, tree.MatrixProduct):
                    return left[0], right[1]
                return left or right
            case tree.Negation() | tree.Substitution() | tree.Sum() | tree.Call("inv" | "E"):
                return self.of(node.children[0])
            case tree.Call("eye", [size]):
                return written(size), written(size)
            case tree.Call("diag", [entries]):
                rows = (self.of(entries) or "n")[0]
                return rows, rows
            case tree.Call("Var" | "Cov", args):
                return (self.of(args[0]) or "1")[0], (self.of(args[-1]) or "1")[0]
            case tree.Derivative():
                shapes = [shape for shape in map(self.of, node.children) if shape]
                return (shapes[0][0], shapes[-1][1]) if shapes else None
            case tree.Name(name) | tree.Call(name):
                return self.vocabulary.shape(name)
        return None

    def matched(self, left: Node, right: Node) -> tuple[Node, Node]:
        """Size an I by the matrix that it is added to, compared with or multiplied by."""
        first, second = self.of(left), self.of(right)
        if not (first and second) or (UNSIZED in first) == (UNSIZED in second):
            return left, right
        if UNSIZED in first:
            return sized(left, second[0]), right
        return left, sized(right, first[1])

    def product(self, left: Node, right: Node, sign: str = "") -> Node:
        """Multiply. Between matrices that fit, * is the matrix product, as there is no other."""
        first, second = self.of(left), self.of(right)
        fit = first and second and (not sign or first[1] == second[0] or UNSIZED in first + second)
        kind = tree.MatrixProduct if fit or sign == "@" else tree.Multiply
        return kind(*self.matched(left, right))

    def power(self, base: Node, exponent: Node) -> Node:
        shape = self.of(base)
        if shape and shape[0] == shape[1]:
            if exponent == tree.number(-1):
                return tree.call("inv", base)
            if exponent == tree.TWO:
                return tree.MatrixProduct(base, base)
        return tree.Power(base, exponent)
