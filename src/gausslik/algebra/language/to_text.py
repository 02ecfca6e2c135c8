"""Write a tree as plain text, with every product and limit spelt out."""

from collections.abc import Iterable

from . import tree
from .functions import unescaped
from .tree import Node

# How tightly each kind of node holds together. Any other needs no brackets.
_LEVELS: dict[type, int] = {tree.Relation: 0, tree.Add: 1, tree.Subtract: 1}
_LEVELS |= {tree.Multiply: 2, tree.MatrixProduct: 2, tree.Divide: 2}
_LEVELS |= {tree.Negation: 3, tree.Power: 4}
_ATOM = 5


def written(node: Node) -> str:
    """Return text that is read as this same tree."""
    match node:
        case tree.Number(digits):
            return digits
        case tree.Name(name):
            return unescaped(name)
        case tree.Entry(name, indices):
            return f"{unescaped(name)}[{_listed(indices)}]"
        case tree.Negation(operand):
            return f"-{enclosed(operand, 3)}"
        case tree.Transpose(tree.Number(digits)):
            return f"({digits}).T"
        case tree.Transpose(operand):
            return f"{enclosed(operand)}.T"
        case tree.Power(base, exponent):
            return f"{enclosed(base)}**{enclosed(exponent, 4)}"
        case tree.Binary(left, right):
            level = _LEVELS[type(node)]
            symbol = f" {node.symbol} " if level == 1 else node.symbol
            return enclosed(left, level) + symbol + enclosed(right, level + 1)
        case tree.Relation([first, *others], signs):
            links = (f" {s} {enclosed(x, 1)}" for s, x in zip(signs, others, strict=True))
            return enclosed(first, 1) + "".join(links).replace("==", "=")
        case tree.Derivative(order=order) if order > 1:
            return f"diff({_listed(node.children)}, {order})"
        case tree.Conditional(test, then, otherwise):
            return f"Piecewise(({_listed([then, test])}), ({written(otherwise)}, True))"
    return f"{unescaped(node.head)}({_listed(node.children)})"


def enclosed(node: Node, level: int = _ATOM) -> str:
    """Write a node, in brackets if it holds together less tightly than this."""
    return written(node) if _LEVELS.get(type(node), _ATOM) >= level else f"({written(node)})"


def tidy(text: str) -> str:
    return " ".join(text.split())


def _listed(nodes: Iterable[Node]) -> str:
    return ", ".join(map(written, nodes))
