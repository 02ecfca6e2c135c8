"""The tree of a line: Python's own nodes, which are both typeset and proved, and never run.

A number is a ``Constant`` that holds its digits as text. A sum or a product has four arguments.
"""

import ast
import re
from collections.abc import Collection

# Each built-in function, with the numbers of arguments that it takes and an example.
CALLS: dict[str, tuple[Collection[int], str]] = {
    **{
        name: ((1,), f"{name}(x)")
        for name in ["log", "exp", "sqrt", "abs", "sign", "sin", "cos", "tan", "erf", "Gamma"]
    },
    **{name: ((1,), f"{name}(A)") for name in ["inv", "trace", "det", "norm"]},
    "diag": ((1,), "diag(w)"),
    "eye": ((1,), "eye(n)"),
    "max": (range(2, 9), "max(a, b)"),
    "min": (range(2, 9), "min(a, b)"),
    "sum": ((1, 2, 4), "sum(x[i], i) or sum(x[i], i, 2, n)"),
    "prod": ((1, 2, 4), "prod(x[i], i) or prod(x[i], i, 2, n)"),
    "diff": ((2, 3), "diff(f, m), diff(f, m, 2) or diff(f, m, b)"),
    "integral": ((4,), "integral(f, t, -oo, oo)"),
    "at": (range(2, 9), "at(diff(f, m), m=0)"),
    "argmax": (range(2, 9), "argmax(f, m, b)"),
    "argmin": (range(2, 9), "argmin(f, m, b)"),
    "factorial": ((1,), "factorial(n)"),
    "binomial": ((2,), "binomial(n, k)"),
    "E": ((1,), "E(X)"),
    "Var": ((1,), "Var(X)"),
    "Cov": ((2,), "Cov(X, Y)"),
}
MOMENTS = ("E", "Var", "Cov")
CONSTANTS = ("pi", "oo", "inf")
RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


class NotationError(ValueError):
    """A line of mathematics cannot be read."""


class Undeclared(NotationError):
    """A line uses a name that has no meaning."""

    def __init__(self, name: str, hint: str, remedy: str) -> None:
        super().__init__(" ".join(filter(None, [f"{name} is not declared.", hint, remedy])))
        self.name, self.hint = name, hint


def own(name: str) -> str:
    """Return the tree's spelling of an author's name, which no built-in can be mistaken for.

    >>> own("E"), own("lambda"), own("phi")
    ('E_', 'lam', 'phi')
    """
    return "lam" if name == "lambda" else f"{name}_" if name in (*CALLS, *CONSTANTS) else name


def typed(name: str) -> str:
    """Return a name of the tree as its author types it."""
    return name[:-1] if own(name[:-1]) == name else name


def tidy(text: str) -> str:
    return " ".join(text.split())


def call(name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(args), [])


def called(node: ast.AST) -> str:
    """Return the name of the function that a node calls, or an empty string."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def in_brackets(node: ast.expr) -> bool:
    """Tell whether the author put brackets round a node."""
    return getattr(node, "in_brackets", False)


def names_in(node: ast.AST) -> set[str]:
    """Return the names in a tree, its functions included, without the variables it binds."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.Call) and called(node) in ("sum", "prod", "integral"):
        body, variable, first, last = map(names_in, node.args)
        return {called(node)} | (body - variable) | first | last
    return set().union(*map(names_in, ast.iter_child_nodes(node)))


def free_indices(node: ast.AST, indices: Collection[str]) -> set[str]:
    """Return the indices that no sum or product binds."""
    return names_in(node) & set(indices)


def written(tree: ast.expr) -> str:
    """Return a tree as plain text, with every product and limit spelt out."""
    text = ast.unparse(tree).replace("'", "").replace("==", "=")
    return re.sub(r"\w+", lambda word: typed(word[0]), re.sub(r" (\*\*?|/|@) ", r"\1", text))
