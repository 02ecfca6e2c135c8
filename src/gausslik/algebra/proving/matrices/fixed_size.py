"""Read matrices at small fixed sizes, with a symbol for every entry."""

from collections.abc import Callable, Iterable
from typing import Any

import sympy as sp

from ...budget import Budget
from ...language import tree
from ...language.tree import Node
from ...language.vocabulary import Vocabulary
from ..calculus import differentiate
from ..terms import Stuck
from ..to_sympy import Scope
from .operations import MatrixTranslator


class FixedSize(MatrixTranslator):
    """Reads matrices with n = 3 and every other size 2."""

    def __init__(self, vocabulary: Vocabulary, budget: Budget) -> None:
        super().__init__(vocabulary, budget)
        self.sizes: dict[str, int] = {}
        self._shaped = {"n", *(size for shape in vocabulary.shapes.values() for size in shape)}

    def size(self, name: str) -> int:
        size = int(name) if name.isdigit() else self.sizes.setdefault(name, 3 if name == "n" else 2)
        self.budget.spend(size**2)
        return size

    def name(self, name: str, scope: Scope) -> Any:
        value = super().name(name, scope)
        fixed = isinstance(value, sp.Symbol) and value.is_integer and value.name in self._shaped
        return sp.Integer(self.size(value.name)) if fixed else value

    def variable(self, node: Node) -> Any:
        value = super().variable(node)
        return self.declared(value.name) if self.is_declared(value) else value

    def declared(self, name: str) -> sp.ImmutableMatrix:
        rows, cols = map(self.size, self.vocabulary.shapes[name])
        arrange = sorted if name in self.vocabulary.symmetric else list

        def entry(row: int, col: int) -> sp.Symbol:
            place = arrange([row + 1, col + 1][: 1 + (cols > 1)])
            return sp.Symbol(f"{name}_{','.join(map(str, place))}", real=True)

        return sp.ImmutableMatrix(rows, cols, entry)

    def operate(self, name: str, value: Any) -> Any:
        if name == "eye":
            if not value.isdigit() and value not in self._shaped:
                raise Stuck(f"no matrix has the size {value}")
            return sp.ImmutableMatrix.eye(self.size(value))
        if name == "diag":
            vector = self.declared(value) if value in self.vocabulary.shapes else None
            base, size = self.vocabulary.symbols[value], len(vector) if vector else self.size("n")
            weights = vector or [base[k + 1] for k in range(size)]
            return sp.ImmutableMatrix(size, size, lambda r, c: weights[r] if r == c else 0)
        if name == "trace":
            return sp.Add(*value.diagonal())
        if value.rows > 4:
            raise Stuck("the matrix is too large to write out")
        return _det(value) if name == "det" else _cofactors(value).T / _det(value)

    def same(self, left: Any, right: Any) -> bool:
        return bool(left == right)

    def pick(self, matrix: Any, place: tuple[sp.Expr, ...]) -> sp.Expr:
        if not all(
            i.is_Integer and 1 <= i <= size for i, size in zip(place, matrix.shape, strict=False)
        ):
            raise Stuck("it needs a subscript within the matrix")
        return matrix[place[0] - 1, place[1] - 1 if place[1:] else 0]

    def binder(self, node: tree.Binder, scope: Scope) -> sp.Expr:
        first, last = self.scalar(node.low, scope), self.scalar(node.high, scope)
        short = first.is_Integer and last.is_Integer and 0 <= last - first + 1 <= 10
        if not short or isinstance(node, tree.Integral):
            return super().binder(node, scope)
        places = map(sp.Integer, range(first, last + 1))
        terms = (self.scalar(node.body, scope | {node.variable.name: k}) for k in places)
        return sp.Add(*terms) if isinstance(node, tree.Sum) else sp.Mul(*terms)

    def moment(self, values: list[Any]) -> Any:
        raise Stuck("it takes means only of vectors of any size")

    def gradient(self, function: Callable[[Any], Any], at: Any) -> sp.ImmutableMatrix:
        stand_ins = [sp.Dummy(real=True) for _ in at]
        value = function(sp.ImmutableMatrix(stand_ins))
        rows = [[differentiate(e, d, self.budget) for d in stand_ins] for e in entries([value])]
        return sp.ImmutableMatrix(rows).xreplace(dict(zip(stand_ins, at, strict=True)))


def entries(values: Iterable[Any]) -> tuple[Any, ...]:
    """Replace each matrix that is written out by its entries."""
    return tuple(x for v in values for x in (v if isinstance(v, sp.MatrixBase) else [v]))


def _cofactors(matrix: Any) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(
        *matrix.shape, lambda r, c: (-1) ** (r + c) * _det(matrix.minor_submatrix(r, c))
    )


def _det(matrix: Any) -> sp.Expr:
    """Expand along the first row. sympy's own methods simplify, which is slow."""
    if not matrix.rows:
        return sp.S.One
    minors = (_det(matrix.minor_submatrix(0, c)) for c in range(matrix.cols))
    return sp.Add(*((-1) ** c * matrix[0, c] * m for c, m in enumerate(minors)))
