"""Parse one line of mathematics. The tree is both typeset and proved; it is never run."""

import ast
import re

MAX_LENGTH = 4000
MAX_DEPTH = 100

# Each built-in function, with the numbers of arguments that it takes and an example.
CALLS = {
    **{
        name: ((1,), f"{name}(x)")
        for name in ["log", "exp", "sqrt", "abs", "sign", "sin", "cos", "erf", "Gamma"]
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
}
RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}

_ALLOWED = (
    *(ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute, ast.Compare, ast.Tuple),
    *(ast.Name, ast.Constant, ast.Load, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow),
    *(ast.MatMult, ast.USub, *RELATIONS),
)


class NotationError(ValueError):
    """A line of mathematics cannot be read."""


def parse(text: str, indices: dict[str, str]) -> ast.expr:
    """Return the tree of a line, with every sum's index and limits filled in.

    ``indices`` gives the last value of each index. Each number becomes the text it was typed as.
    """
    if not isinstance(text, str):
        raise NotationError(f"Write each line as a string, such as 'm*x[i] + b', not {text!r}.")
    if len(text) > MAX_LENGTH:
        raise NotationError(f"A line may have {MAX_LENGTH} characters. Name its parts with define.")
    source = tidy(text).replace("^", "**").replace("\N{MINUS SIGN}", "-")
    source = re.sub(r"(?<![<>=!])=(?!=)", "==", rename_lambda(source))
    if stray := re.search(r"[^\w +\-*/@<>=!.,()\[\]]", source):
        raise NotationError(
            f"Cannot read {stray[0]!r} in {text!r}. Write it as you would in Python."
        )
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise NotationError(
            f"Cannot read {text!r}. Check its brackets, and write each product with *, as in 2*x."
        ) from None
    _check(tree, source, indices, 0)
    return tree


def tidy(text: str) -> str:
    return " ".join(text.split())


def rename_lambda(text: str) -> str:
    """Python reserves the word ``lambda``, so it is read as ``lam``."""
    return re.sub(r"\blambda\b", "lam", text)


def called(node: ast.AST) -> str:
    """Return the name of the function that a node calls, or an empty string."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def _check(node: ast.AST, source: str, indices: dict[str, str], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise NotationError("The line is nested too deeply. Name its parts with define.")
    piece = ast.get_source_segment(source, node) or source
    readable = isinstance(node, _ALLOWED)
    if isinstance(node, ast.Constant):
        readable = bool(re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", piece))
        node.value = piece
    elif isinstance(node, ast.Attribute):
        readable = node.attr == "T"
    elif isinstance(node, ast.Subscript):
        readable = isinstance(node.value, ast.Name)
    elif isinstance(node, ast.Call):
        readable = bool(called(node))
    if not readable:
        raise NotationError(
            f"Cannot read {piece!r}. Use numbers, names, + - * / ** and functions such as log(x)."
        )
    for child in ast.iter_child_nodes(node):
        _check(child, source, indices, depth + 1)
    if isinstance(node, ast.Call) and (name := called(node)) in CALLS:
        counts, example = CALLS[name]
        if len(node.args) not in counts:
            raise NotationError(f"Cannot read {piece!r}. Write it like {example}.")
        if name in ("sum", "prod"):
            _fill_limits(node, piece, indices)


def _fill_limits(call: ast.Call, piece: str, indices: dict[str, str]) -> None:
    if len(call.args) == 1:
        free = sorted(free_indices(call.args[0], indices))
        if len(free) != 1:
            raise NotationError(f"Say which index {piece!r} runs over, as in sum(x[i], i).")
        call.args.append(ast.Name(free[0]))
    index = call.args[1]
    if not (isinstance(index, ast.Name) and index.id in indices):
        raise NotationError(f"The index of {piece!r} must be one of {', '.join(indices)}.")
    if len(call.args) == 2:
        call.args += [ast.Constant("1"), parse(indices[index.id], {})]


def free_indices(node: ast.AST, indices: dict[str, str]) -> set[str]:
    """Return the indices that no sum or product binds."""
    if isinstance(node, ast.Name):
        return {node.id} & indices.keys()
    if isinstance(node, ast.Call) and called(node) in ("sum", "prod"):
        body, index, first, last = (free_indices(arg, indices) for arg in node.args)
        return (body - index) | first | last
    return set().union(*(free_indices(child, indices) for child in ast.iter_child_nodes(node)))
