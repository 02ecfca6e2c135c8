"""Turn a line's tree into sympy expressions, with exact numbers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy as sp

from ..budget import Budget
from ..language import tree
from ..language.errors import NotationError
from ..language.functions import MOMENTS
from ..language.to_text import written
from ..language.tree import Node, variable_name
from ..language.vocabulary import Vocabulary
from .calculus import differentiate
from .functions import FUNCTIONS
from .size_limits import built, put, size
from .terms import Corner, Multiplied, Randomness, Reciprocal, Stuck, Summed, cumulant_under

CONSTANTS = {"pi": sp.pi, "oo": sp.oo, "inf": sp.oo}
MATRIX_FUNCTIONS = ("eye", "diag", "inv", "trace", "det", "norm")

Scope = dict[str, Any]


@dataclass(frozen=True)
class Entries:
    """A defined sequence, such as the residuals, before a subscript picks one."""

    entry: Callable[..., sp.Expr]

    def __getitem__(self, place: tuple[sp.Expr, ...]) -> sp.Expr:
        return self.entry(*place)


class Translator:
    """Translates expressions that have no matrices in them. ``matrices/`` extends it."""

    rewrites = True  # whether tanh, say, is written in exp

    def __init__(self, vocabulary: Vocabulary, budget: Budget) -> None:
        self.vocabulary, self.budget = vocabulary, budget
        self.governing = set(vocabulary.random)  # the names on which the distribution depends
        laws = vocabulary.random, vocabulary.independent, vocabulary.uncorrelated, vocabulary.normal
        self.randomness = Randomness(*(frozenset(map(vocabulary.symbols.get, x)) for x in laws))
        self._open: list[str] = []  # the definitions being read
        self._depth = 0  # how many sums are open
        self._varied: tuple[str, ...] = ()  # by the derivatives and substitutions being read

    @contextmanager
    def deeper(self, levels: int) -> Iterator[sp.Dummy]:
        """Name an index by how deeply its sum is nested, so that it can capture no other."""
        self._depth += levels
        try:
            yield _index(self._depth)
        finally:
            self._depth -= levels

    @contextmanager
    def varying(self, names: Iterable[str]) -> Iterator[None]:
        outer, self._varied = self._varied, (*self._varied, *names)
        try:
            yield
        finally:
            self._varied = outer

    def quantity(self, node: Node, scope: Scope) -> Any:
        """Return a number, or a matrix where there can be one."""
        return self.scalar(node, scope)

    def scalar(self, node: Node, scope: Scope) -> sp.Expr:
        return self.number(self.read(node, scope), node)

    def number(self, value: Any, node: Node) -> sp.Expr:
        if isinstance(value, Entries | sp.IndexedBase):
            name = written(node)
            raise NotationError(f"{name} is a sequence. Pick an entry, as in {name}[i].")
        if not isinstance(value, sp.Expr):
            raise NotationError(f"{written(node)} is a function. Give its arguments in brackets.")
        return value

    def read(self, node: Node, scope: Scope) -> Any:
        value = self.translated(node, scope)
        self.budget.spend(5 + size(value).nodes // 4 if isinstance(value, sp.Basic) else 5)
        return value

    def translated(self, node: Node, scope: Scope) -> Any:
        match node:
            case tree.Number():
                return sp.Rational(node.value)
            case tree.Name(name):
                return self.name(name, scope)
            case tree.Entry(name, indices):
                place = tuple(self.scalar(index, scope) for index in indices)
                if not all(index.is_integer for index in place):
                    raise NotationError(
                        f"A subscript of {name} must be a whole number or an index."
                    )
                return self.entry(name, self.name(name, scope), place)
            case tree.Negation(operand):
                return -self.quantity(operand, scope)
            case tree.Power(base, exponent):
                return built(sp.Pow, self.scalar(base, scope), self.scalar(exponent, scope))
            case tree.Add() | tree.Subtract() | tree.Multiply() | tree.Divide():
                sides = self.quantity(node.left, scope), self.quantity(node.right, scope)
                return self.combined(node.symbol, *sides)
            case tree.Call(name, args):
                return self.call(name, args, scope)
            case tree.Binder():
                return self.binder(node, scope)
            case tree.Derivative(body, variables, order):
                with self.varying(name for variable in variables for name in variable.names):
                    return self.derivative(body, variables * order, scope)
            case tree.Substitution(body, places):
                values = {variable_name(x.left): self.place(x, scope) for x in places}
                with self.varying(values):
                    return self.quantity(body, scope | values)
            case tree.Conditional(test, then, otherwise):
                left, right = (self.scalar(side, scope) for side in test.sides)
                first = self.scalar(then, scope), sp.Rel(left, right, test.sign, evaluate=False)
                return sp.Piecewise(first, (self.scalar(otherwise, scope), True), evaluate=False)
            case tree.Expr():
                raise _needs_matrices(written(node))
        raise NotationError(f"{written(node)} can only be a whole line.")

    def combined(self, symbol: str, left: Any, right: Any) -> Any:
        if symbol in "+-":
            return left + right if symbol == "+" else left - right
        return left * right if symbol == "*" else left / right

    def name(self, name: str, scope: Scope) -> Any:
        if name in scope:
            return scope[name]
        if definition := self.vocabulary.definitions.get(name):
            if definition.brackets == "[]":
                return Entries(lambda *place: self.expand(name, list(place), scope))
            # A function's bare name stands for it at its own parameters.
            return self.expand(name, [self.name(p, scope) for p in definition.parameters], scope)
        if name in self.vocabulary.symbols:
            return self.vocabulary.symbols[name]
        if name in CONSTANTS:
            return CONSTANTS[name]
        raise NotationError(f"{name} is not declared.")

    def variable(self, node: Node) -> Any:
        """Return what is to vary. For sigma**2 that is sigma, whose sign must then be known."""
        if isinstance(node, tree.Power) and variable_name(node):
            self._require_positive(node)
            node = node.left
        symbol = self.vocabulary.symbols.get(node.name) if isinstance(node, tree.Name) else None
        is_defined = node.head in self.vocabulary.definitions
        if is_defined or not isinstance(symbol, sp.Symbol | sp.IndexedBase):
            raise NotationError(f"{written(node)} is not a declared variable, so it cannot vary.")
        return symbol

    def _require_positive(self, square: tree.Power) -> None:
        if not self.scalar(square.left, {}).is_positive:
            root = written(square.left)
            raise Stuck(f"{written(square)} varies, so {root} must be declared positive")

    def _refuse_index(self, name: str) -> None:
        if name in self.vocabulary.indices:
            raise NotationError(f"{name} cannot be the variable here. Use a plain name.")

    def entry(self, name: str, sequence: Any, place: tuple[sp.Expr, ...]) -> sp.Expr:
        if not isinstance(sequence, Entries | sp.IndexedBase):
            raise NotationError(f"{name} is not a sequence. Declare it with sequences=.")
        return sequence[place]

    def expand(self, name: str, values: list[Any], scope: Scope) -> Any:
        definition = self.vocabulary.definitions[name]
        if len(values) != len(definition.parameters):
            raise NotationError(f"{name} takes ({', '.join(definition.parameters)}).")
        if name in self._open:
            raise NotationError(f"{name} is defined in terms of itself.")
        self._open.append(name)
        try:
            inner = scope | dict(zip(definition.parameters, values, strict=True))
            return self.quantity(definition.body, inner)
        finally:
            self._open.pop()

    def call(self, name: str, args: Sequence[Node], scope: Scope) -> Any:
        definition = self.vocabulary.definitions.get(name)
        if definition and definition.brackets == "()" and name not in scope:
            return self.expand(name, [self.read(arg, scope) for arg in args], scope)
        if name in MOMENTS:
            if varied := sorted(self.governing.intersection(self._varied)):
                raise Stuck(f"the distribution depends on {varied[0]}. Work out {name}(...) first")
            values = [self.quantity(arg, scope) for arg in args]
            return self.moment(values * 2 if name == "Var" else values)
        if name in MATRIX_FUNCTIONS:
            raise _needs_matrices(name)
        values = [self.scalar(arg, scope) for arg in args]
        if name == "sqrt":
            return built(sp.Pow, values[0], sp.S.Half)
        if known := FUNCTIONS.get(name):
            return built(
                known.equals if self.rewrites and known.equals else known.function, *values
            )
        if name not in (*scope, *self.vocabulary.names) and hasattr(sp, name):  # as besselj is
            return getattr(sp, name)(*values, evaluate=False)
        if not isinstance(function := self.name(name, scope), sp.FunctionClass):
            raise NotationError(f"{name} is not a function. For a product, write {name}*(...).")
        return function(*values)

    def moment(self, values: list[Any]) -> Any:
        """Return the mean of one value, or the covariance of two."""
        if not all(value.has(*self.randomness.random) for value in values):
            return values[0] if len(values) == 1 else sp.S.Zero
        return cumulant_under(self.randomness)(*values)

    def binder(self, node: tree.Binder, scope: Scope) -> sp.Expr:
        name, limits = node.variable.name, [self.scalar(x, scope) for x in (node.low, node.high)]
        if isinstance(node, tree.Integral):
            self._refuse_index(name)
            variable = sp.Dummy(name, real=True)
            return sp.Integral(
                self.scalar(node.body, scope | {name: variable}), (variable, *limits)
            )
        with self.deeper(1) as index:
            body = self.scalar(node.body, scope | {name: index})
        return (Summed if isinstance(node, tree.Sum) else Multiplied)(body, index, *limits)

    def place(self, place: tree.Relation, scope: Scope) -> Any:
        """Return the value that m = 0, or sigma**2 = v, gives to its variable."""
        self._refuse_index(variable_name(place.left))
        if not isinstance(place.left, tree.Power):
            return self.read(place.right, scope)
        self._require_positive(place.left)
        return built(sp.Pow, self.scalar(place.right, scope), sp.S.Half)

    def derivative(self, body: Node, by: Sequence[Node], scope: Scope) -> Any:
        """Differentiate by a stand-in for the variable, and then put the variable's value back."""
        if not by:
            return self.scalar(body, scope)
        *others, last = by
        if isinstance(last, tree.Power):  # the chain rule
            slope = self.derivative(body, [*others, last.left], scope)
            return slope / (2 * self.scalar(last.left, scope))
        self._refuse_index(name := variable_name(last))
        if name not in scope:
            self.variable(tree.Name(name))
        value = self.scalar(last, scope)
        if isinstance(last, tree.Entry):
            stand_in = sp.IndexedBase(sp.Dummy(name, real=True))
        else:
            stand_in = sp.Dummy(name, **{"positive" if value.is_positive else "real": True})
        inner = scope | {name: stand_in}
        inside = self.number(self.derivative(body, others, inner), body)
        slope = differentiate(inside, self.scalar(last, inner), self.budget)
        if not isinstance(last, tree.Entry):
            return put(slope, {stand_in: value})
        sequence = self.name(name, scope)
        entries = [entry for entry in slope.atoms(sp.Indexed) if entry.base == stand_in]
        with self.deeper(1000):  # beyond the indices of the slope's own sums
            return put(slope, {entry: sequence[entry.indices] for entry in entries})


def as_sympy(line: Node, vocabulary: Vocabulary, budget: Budget) -> sp.Expr:
    """Return a formula in sympy's own terms, for an author to go on from."""
    translator = Translator(vocabulary, budget)
    translator.rewrites = False
    expr = translator.scalar(line, {})
    spare = (
        name for name in ("i", "j", "k", *(f"k{k}" for k in range(99))) if name not in line.names
    )
    dummies = sorted(expr.atoms(sp.Dummy), key=lambda dummy: dummy.dummy_index)
    expr = put(expr, {dummy: sp.Symbol(next(spare), **dummy.assumptions0) for dummy in dummies})
    expr = expr.replace(Summed, lambda term, *limits: sp.Sum(term, limits))
    expr = expr.replace(Multiplied, lambda term, *limits: sp.Product(term, limits))
    return expr.replace(Corner, sp.sign).replace(Reciprocal, lambda u: 1 / u)


def _needs_matrices(part: str) -> NotationError:
    return NotationError(f"{part} needs matrices. Declare them with matrices= or vectors=.")


@cache
def _index(depth: int) -> sp.Dummy:
    return sp.Dummy("i", integer=True)
