"""Rewrite a factor's Python code so that it reads the table's columns and follows R's rules."""

import ast
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from gausslik.fitting.formulas.functions import FUNCTIONS
from gausslik.fitting.formulas.patches import STATE_KEYWORD, STATEFUL

# Each of these gives a row's value from that row alone, or remembers what it learnt from the rest.
_ROW_BY_ROW = {*FUNCTIONS, "abs", "maximum", "minimum", "where"} - {"lag"}
# These take a row's value from elsewhere, and leave a gap where there is none to take.
_BORROW = {
    *("lag", "shift", "rolling", "expanding", "ewm", "transform"),
    *("fillna", "ffill", "bfill", "interpolate", "combine_first"),
}
_LEAVE_GAPS = {*_BORROW, "diff", "pct_change", "cumsum", "cumprod"}
# These have a value even in a row where their column has none.
_BRIDGE_GAPS = {
    *_BORROW,
    *("nan_to_num", "isna", "notna", "isnull", "notnull", "isnan", "isfinite"),
    *("mean", "median", "std", "var", "sum", "min", "max", "quantile"),
}
_CONVERT_TEXT = {"to_datetime", "to_numeric", "astype", "map", "replace", "str"}


@dataclass
class Code:
    """A factor's code, and what it uses."""

    compiled: Any = None
    columns: dict[str, None] = field(default_factory=dict)  # in order of appearance
    needed: set[str] = field(default_factory=set)  # where one is missing, so is the factor
    unconverted: set[str] = field(default_factory=set)  # any text in them is used as it stands
    others: set[str] = field(default_factory=set)  # the names that are not columns
    categorised: str | None = None  # the column, if the factor is C(column)
    row_by_row: bool = True
    leaves_gaps: bool = False


@lru_cache(maxsize=256)
def rewrite(source: str, aliases: tuple[tuple[str, str], ...], labels: tuple[str, ...]) -> Code:
    """Compile a factor for a table with these labels. `aliases` stand for backquoted names."""
    # Python itself normalises names, so that the micro sign in one becomes a Greek letter.
    known = {unicodedata.normalize("NFKC", label): label for label in labels}
    rewriter = _Rewriter(known | {label: label for label in labels} | dict(aliases))
    tree, code = ast.parse(source, mode="eval"), rewriter.code
    if isinstance(call := tree.body, ast.Call) and call.args and _called(call) in ("C", "factor"):
        code.categorised = rewriter.column_in(call.args[0])
    code.compiled = compile(ast.fix_missing_locations(rewriter.visit(tree)), "<formula>", "eval")
    code.unconverted.discard(code.categorised or "")
    return code


def _called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _hook(name: str, node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), [node], [])


def _item(name: str, key: str | int) -> ast.expr:
    return ast.Subscript(ast.Name(name, ast.Load()), ast.Constant(key), ast.Load())


class _Rewriter(ast.NodeTransformer):
    def __init__(self, columns: dict[str, str]) -> None:
        self.columns, self.code, self.states = columns, Code(), 0
        self.within: list[str] = []  # the operations that are applied to the present node
        self.bound: set[str] = set()  # the arguments of any lambda

    def column_in(self, node: ast.AST) -> str | None:
        """Return the column that a node names, as x, Sepal.Length and Q("x") do."""
        if isinstance(node, ast.Call) and _called(node) == "Q" and node.args:
            return str(getattr(node.args[0], "value", ""))
        if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) not in self.bound:
            return self.columns.get(ast.unparse(node))
        return None

    def visit(self, node: ast.AST) -> Any:
        if (name := self.column_in(node)) is None:
            return super().visit(node)
        self.code.columns[name] = None
        if _BRIDGE_GAPS.isdisjoint(self.within):
            self.code.needed.add(name)
        if _CONVERT_TEXT.isdisjoint(self.within):
            self.code.unconverted.add(name)
        return _item("_columns", name)

    def _apply(self, operation: str, node: ast.AST) -> Any:
        self.code.row_by_row &= operation in _ROW_BY_ROW
        self.code.leaves_gaps |= operation in _LEAVE_GAPS
        self.within.append(operation)
        node = self.generic_visit(node)
        self.within.pop()
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self.bound:
            self.code.others.add(node.id)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.bound |= {argument.arg for argument in node.args.args}
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return self._apply(node.attr, node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return self._apply("[]", node)

    def visit_Call(self, node: ast.Call) -> Any:
        function = node.func
        if not isinstance(function, ast.Name):
            return self._apply(_called(node), node)
        # What is called is a function, even if a column has its name: I(I**2).
        self.visit_Name(function)
        node.func = ast.Constant(None)
        self._apply(function.id, node).func = function
        if function.id in STATEFUL:
            self.states += 1
            node.keywords.append(ast.keyword(STATE_KEYWORD, _item("_states", self.states)))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        hook = "_truth" if isinstance(node.op, ast.BitAnd | ast.BitOr) else "_number"
        left, right = self.visit(node.left), self.visit(node.right)
        return ast.BinOp(_hook(hook, left), node.op, _hook(hook, right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        hook = "_truth" if isinstance(node.op, ast.Invert) else "_number"
        return ast.UnaryOp(node.op, _hook(hook, self.visit(node.operand)))

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        left, *rest = (_hook("_compared", self.visit(it)) for it in [node.left, *node.comparators])
        return ast.Compare(left, node.ops, rest)
