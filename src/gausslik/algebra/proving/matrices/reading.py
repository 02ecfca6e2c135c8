"""What the two readers of matrices share: the syntax, and the check of shapes."""

import ast
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp

from ...language.syntax import NotationError
from ...language.vocabulary import Vocabulary
from ...terms import Claim
from ..conditions import Condition
from ..meaning import Reader, Scope, source
from .words import Sum


def is_matrix(value: Any) -> bool:
    return isinstance(value, Sum | sp.MatrixBase)


class MatrixReader(Reader):
    """Reads lines with matrices in them. A 1 by 1 matrix is a number."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.facts: list[Claim] = []  # each squared length that was met is not negative

    # Each reader supplies these.
    declared: Callable[..., Any]
    operate: Callable[..., Any]
    pick: Callable[..., sp.Expr]
    gradient: Callable[..., Any]
    same: Callable[..., bool]

    def quantity(self, node: ast.expr, scope: Scope) -> Any:
        value = self.read(node, scope)
        return value if is_matrix(value) else self.number(value, node)

    def number(self, value: Any, node: ast.expr) -> sp.Expr:
        if is_matrix(value):
            raise NotationError(f"{source(node)} is {_size(value)}, where a number is needed.")
        return super().number(value, node)

    def name(self, name: str, scope: Scope) -> Any:
        value = super().name(name, scope)
        return self.declared(value.name) if self.is_declared(value) else value

    def is_declared(self, value: Any) -> bool:
        symbols, shapes = self.vocabulary.symbols, self.vocabulary.shapes
        return (
            isinstance(value, sp.IndexedBase)
            and value.name in shapes
            and symbols[value.name] == value
        )

    def subscripted(self, name: str, sequence: Any, place: tuple[sp.Expr, ...]) -> sp.Expr:
        if not is_matrix(sequence):
            return super().subscripted(name, sequence, place)
        wanted = 1 if str(sequence.shape[1]) == "1" else 2
        if len(place) != wanted:
            raise NotationError(f"{name} is {_size(sequence)}, so it takes {wanted} subscripts.")
        return self.pick(sequence, place)

    def read(self, node: ast.expr, scope: Scope) -> Any:
        if isinstance(node, ast.Attribute):
            value = self.quantity(node.value, scope)
            return value.T if is_matrix(value) else value
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
            factors = [self.quantity(factor, scope) for factor in _factors(node)]
            product = reduce(self.times, factors)
            if not is_matrix(product):
                self._note_square(factors, product)
            return product
        return super().read(node, scope)

    def _note_square(self, factors: list[Any], product: sp.Expr) -> None:
        for k in range(1, len(factors)):
            left, right = reduce(self.times, factors[:k]), reduce(self.times, factors[k:])
            if is_matrix(left) and is_matrix(right) and self.same(left.T, right):
                self.facts.append(Claim(product, ">=", sp.S.Zero))

    def times(self, left: Any, right: Any) -> Any:
        if not (is_matrix(left) and is_matrix(right)):
            return right * left if is_matrix(right) else left * right
        if left.shape[1] != right.shape[0]:
            raise NotationError(
                f"A matrix that is {_size(left)} cannot multiply one that is {_size(right)}."
            )
        product = left @ right
        return (
            self.operate("trace", product)
            if tuple(map(str, product.shape)) == ("1", "1")
            else product
        )

    def combine(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        if not (is_matrix(left) or is_matrix(right)):
            return operation(left, right)
        if operation is operator.truediv and not is_matrix(right):
            return left * (1 / right)
        if operation is operator.mul and not (is_matrix(left) and is_matrix(right)):
            return self.times(left, right)
        if operation in (operator.mul, operator.truediv):
            raise NotationError("Multiply matrices with @, and use inv(A) instead of dividing.")
        return operation(*alike(left, right))

    def call(self, name: str, args: list[ast.expr], scope: Scope) -> Any:
        if name in ("eye", "diag"):
            known = self.vocabulary.symbols.get(word := source(args[0]))
            if (
                name == "diag"
                and isinstance(known, sp.IndexedBase)
                and word not in (*scope, *self.vocabulary.definitions)
            ):
                self.used[word] = None
                return self.operate(name, word)
            if (
                name == "eye"
                and (word.isdigit() or getattr(known, "is_integer", False))
                and word not in (*scope, *self.vocabulary.definitions, *self.vocabulary.indices)
            ):
                return self.operate(name, word)
            raise NotationError(
                "Write eye(n) with a declared count, and diag(w) with a declared sequence."
            )
        if name not in ("inv", "trace", "det", "norm"):
            return super().call(name, args, scope)
        value = self.quantity(args[0], scope)
        if not is_matrix(value):
            self.note([Condition(value, "!=")] if name == "inv" else [])
            return {"inv": 1 / value, "norm": abs(value)}.get(name, value)
        self.used[name] = None
        if name == "norm" and str(value.shape[1]) == "1":
            square = self.times(value.T, value)
            self.facts.append(Claim(square, ">=", sp.S.Zero))
            return sp.sqrt(square)
        if name == "norm" or value.shape[0] != value.shape[1]:
            raise NotationError(f"{name} cannot take a matrix that is {_size(value)}.")
        return self.operate(name, value)

    def derivative(self, body: ast.expr, by: list[ast.expr], scope: Scope) -> Any:
        # Numbers first, so that a matrix is never differentiated by one. The order is immaterial.
        by = sorted(by, key=lambda v: source(v).removesuffix(".T") in self.vocabulary.shapes)
        last = by[-1] if by else None
        node = last.value if isinstance(last, ast.Attribute | ast.Subscript) else last
        if not (isinstance(node, ast.Name) and node.id in self.vocabulary.shapes):
            return super().derivative(body, by, scope) if by else self.quantity(body, scope)
        if self.vocabulary.shapes[node.id][1] != "1" or not is_matrix(self.name(node.id, scope)):
            raise NotationError("Differentiate by a number or a vector.")
        if node.id not in scope:
            self.variable(node)

        def inside(stand_in: Any) -> Any:
            value = self.derivative(body, by[:-1], scope | {node.id: stand_in})
            if is_matrix(value) and not (
                isinstance(last, ast.Attribute) and str(value.shape[1]) == "1"
            ):
                raise NotationError(f"Write a Hessian as diff(f, {node.id}, {node.id}.T).")
            return value

        row = self.gradient(inside, self.name(node.id, scope))  # with one column for each entry
        if isinstance(last, ast.Subscript):
            return self.pick(row.T, (self.scalar(last.slice, scope),))
        return row if isinstance(last, ast.Attribute) else row.T


def alike(left: Any, right: Any) -> tuple[Any, Any]:
    """Return two matrices of one shape. The number 0 stands for a matrix of zeros."""
    if not is_matrix(right) and right == 0:
        return left, left * sp.S.Zero
    if not is_matrix(left) and left == 0:
        return right * sp.S.Zero, right
    if not (is_matrix(left) and is_matrix(right) and left.shape == right.shape):
        raise NotationError(
            f"The shapes differ: one is {_size(left)} and the other is {_size(right)}."
        )
    return left, right


def _size(value: Any) -> str:
    return " by ".join(map(str, value.shape)) if is_matrix(value) else "a number"


def _factors(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        return [*_factors(node.left), node.right]
    return [node]
