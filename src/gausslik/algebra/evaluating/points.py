"""Evaluate a line, exactly as it is written, at one point. Nothing is simplified first."""

import ast
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any

import sympy as sp

from ..language.syntax import RELATIONS, called, items
from .laws import PLAIN, Law
from .numbers import arithmetic as ar
from .numbers import curves, matrices
from .numbers.arithmetic import Value, whole
from .numbers.chance import Chance, expectation
from .numbers.jets import Jet, derivative
from .numbers.matrices import Matrix
from .numbers.reals import PI, Beyond, Real, Undefined, Unsure, spend, tidy
from .scenes import MOMENTS, Key, Scene

Scope = dict[str, Any]

# The signs of left - right that each relation allows.
ALLOWED = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

_CONSTANTS = {"pi": PI, "oo": math.inf, "inf": math.inf}
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{
        name: partial(ar.apply, name)
        for name in ("exp", "log", "sin", "cos", "erf", "Gamma", "abs", "sign", "floor")
    },
    "sqrt": ar.sqrt,
    "tan": lambda x: ar.divide(ar.apply("sin", x), ar.apply("cos", x)),
    "factorial": ar.factorial,
    "binomial": ar.binomial,
    "max": lambda *xs: reduce(ar.larger, xs),
    "min": lambda *xs: ar.negate(reduce(ar.larger, map(ar.negate, xs))),
}
_MATRIX_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "inv": matrices.inverse,
    "det": matrices.determinant,
    "trace": matrices.trace,
    "norm": matrices.norm,
}
_EDGED = ("log", "sqrt", "abs", "sign", "Gamma", "factorial")


class Point:
    """A value for every name, each chosen when it is first needed."""

    def __init__(
        self,
        scene: Scene,
        choose: Callable[[Key], Real],
        fixed: Mapping[Key, Real] | None = None,
        style: int = PLAIN,
    ) -> None:
        self.scene, self.names = scene, scene.vocabulary
        self.choose, self.fixed = choose, dict(fixed or {})
        self.law = Law(scene, self.number, style)
        self.values: dict[Key, Real] = {}  # those that have been read
        self.edges: dict[ast.expr, Real] = {}  # quantities at whose zero some rule changes
        self.roots: dict[Any, dict[Key, Real]] = {}  # equations known to hold, and at which values
        self._known: dict[Any, Any] = {}

    def moved(self, changes: Mapping[Key, Real]) -> "Point":
        point = Point(self.scene, self.choose, self.fixed | dict(changes), self.law.style)
        point.roots = dict(self.roots)
        spend(4)
        return point

    def number(self, key: Key) -> Real:
        if key not in self.values:
            value = self.fixed[key] if key in self.fixed else self.choose(key)
            if key.name in self.names.indices:
                value = (whole(value) - 1) % self.last(key.name) + 1
            self.values[key] = value
        return self.values[key]

    def last(self, index: str) -> int:
        if (last := whole(self(self.names.lasts[index]))) < 1:
            raise Unsure("an index has no values")
        return last

    def __call__(self, node: ast.expr, scope: Scope | None = None) -> Any:
        """Return a number or a matrix."""
        if callable(value := self.read(node, scope or {})):
            raise Beyond("a sequence or a function stands where a number is needed")
        return value

    def scalar(self, node: ast.expr, scope: Scope) -> Value:
        value = self.read(node, scope)
        if callable(value) or type(value) is Matrix:
            raise Beyond("it needs a number there")
        return value

    def read(self, node: ast.expr, scope: Scope) -> Any:
        """Return a number, a matrix, or a function that gives the entries of a sequence."""
        spend(1)
        match node:
            case ast.Name():
                return scope[node.id] if node.id in scope else self.name(node.id, scope)
            case ast.BinOp():
                return self.operation(node, scope)
            case ast.Constant():
                return _constant(node.value)
            case ast.Subscript():
                place = tuple([whole(self.scalar(index, scope)) for index in items(node.slice)])
                return _entry(self.read(node.value, scope), place)
            case ast.Call():
                return self.call(node, called(node), node.args, scope)
            case ast.UnaryOp():
                return matrices.times(-1, self(node.operand, scope))
            case ast.Attribute():
                return matrices.transpose(self(node.value, scope))
            case ast.IfExp():
                return self(node.body if self.is_true(node.test, scope) else node.orelse, scope)
        raise Beyond("it has no rule for that")

    def operation(self, node: ast.BinOp, scope: Scope) -> Any:
        if isinstance(node.op, ast.Pow):
            exponent = self.scalar(node.right, scope)
            if exponent == 2 and isinstance(node.left, ast.Call) and called(node.left) == "norm":
                return matrices.squared_norm(self(node.left.args[0], scope))  # to keep it exact
            base = self.scalar(node.left, scope)
            if type(exponent) is not int or exponent < 0:
                self.edge(node, base)
            return ar.power(base, exponent)
        left = self(node.left, scope)
        if isinstance(node.op, ast.Div):
            right = self.edge(node, self.scalar(node.right, scope))
            return matrices.entrywise(lambda x: ar.divide(x, right), left)
        right = self(node.right, scope)
        if isinstance(node.op, ast.Mult | ast.MatMult):
            return matrices.times(left, right)
        return matrices.paired(ar.add if isinstance(node.op, ast.Add) else ar.subtract, left, right)

    def edge(self, node: ast.expr, value: Value) -> Value:
        size = value
        while isinstance(size, Jet):
            size = size.value
        if not isinstance(size, ar.Layer):
            self.edges.setdefault(node, size)
        return value

    def is_true(self, node: ast.expr, scope: Scope) -> bool:
        if isinstance(node, ast.BoolOp):
            truths = [self.is_true(part, scope) for part in node.values]
            return all(truths) if isinstance(node.op, ast.And) else any(truths)
        if not isinstance(node, ast.Compare):
            raise Beyond("it has no rule for that")
        gap = ar.subtract(self.scalar(node.left, scope), self.scalar(node.comparators[0], scope))
        if isinstance(gap, ar.Layer) and ar.sign(gap) == 0:
            raise Unsure("it may have no slope where its pieces meet")
        return ar.sign(self.edge(node, gap)) in ALLOWED[RELATIONS[type(node.ops[0])]]

    def remembered(self, node: ast.expr, scope: Scope, work: Callable[[], Any]) -> Any:
        """Work out a part once for each set of values of the names in it."""
        key = node, *[scope.get(name) for name in self.scene.free(node)]
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]

    def name(self, name: str, scope: Scope) -> Any:
        if name in scope:
            return scope[name]
        if definition := self.names.definitions.get(name):
            if definition.brackets == "[]":
                return lambda place: self.expand(name, list(place), scope)
            return self.expand(name, [self.name(p, scope) for p in definition.parameters], scope)
        if name not in self._known:
            self._known[name] = self.declared(name)
        return self._known[name]

    def expand(self, name: str, values: list[Any], scope: Scope) -> Any:
        definition = self.names.definitions[name]
        if len(values) != len(definition.parameters):
            raise Beyond(f"{name} has the wrong number of arguments")
        inner = scope | dict(zip(definition.parameters, values, strict=True))
        return self.remembered(definition.body, inner, lambda: self(definition.body, inner))

    def declared(self, name: str) -> Any:
        def entry(place: tuple[int, ...]) -> Value:
            key = Key(name, tuple(sorted(place)) if name in self.names.symmetric else place)
            return self.law[key] if name in self.scene.random else self.number(key)

        if name in self.scene.aliases:
            return self(self.scene.aliases[name])
        if name not in self.names.symbols:
            if name not in _CONSTANTS:
                raise Beyond(f"{name} is not declared")
            return _CONSTANTS[name]
        if name in self.names.shapes:
            rows, columns = map(self.size, self.names.shapes[name])
            width = 1 if self.names.shapes[name][1] == "1" else 2
            spend(rows * columns)
            return matrices.matrix(
                [entry((r, c)[:width]) for c in range(1, columns + 1)] for r in range(1, rows + 1)
            )
        symbol = self.names.symbols[name]
        if isinstance(symbol, sp.FunctionClass):
            return partial(self.example, name)
        return entry if isinstance(symbol, sp.IndexedBase) else entry(())

    def size(self, size: str) -> int:
        if (count := int(size) if size.isdigit() else whole(self.name(size, {}))) < 1:
            raise Unsure("a matrix has no entries")
        return count

    def example(self, name: str, arguments: tuple[Value, ...]) -> Value:
        """An unspecified function is some polynomial, or its exponential if it is positive."""
        if not self.scene.is_positive(name) and not all(
            self.scene.allows(Key(name), x) for x in (-1, 0, Fraction(1, 2))
        ):
            raise Beyond(f"it has no example of a function like {name}")
        count = len(arguments)
        powers = [(), *((k,) * times for times in (1, 2, 3) for k in range(count))]
        powers += [(j, k) for k in range(count) for j in range(k)]
        value = ar.total(
            ar.product(
                [self.number(Key(name, (count, p), "coefficient")), *(arguments[k] for k in p)]
            )
            for p in powers
        )
        return ar.apply("exp", value) if self.scene.is_positive(name) else value

    def call(self, node: ast.expr, name: str, args: list[ast.expr], scope: Scope) -> Any:
        if (
            name in _FUNCTIONS
            and name not in self.names.symbols
            and name not in self.names.definitions
        ):
            values = [self.scalar(arg, scope) for arg in args]
            if name in _EDGED:
                self.edge(node, values[0])
            elif name in ("max", "min") and float not in map(type, values):
                self.edge(node, ar.subtract(*values[:2]))
            # One object for one value, so that log(2) - log(2) is exactly 0.
            if (key := (name, *values)) not in self._known:
                self._known[key] = _FUNCTIONS[name](*values)
            return self._known[key]
        if name in _MATRIX_FUNCTIONS:
            return self.remembered(
                node, scope, lambda: _MATRIX_FUNCTIONS[name](self(args[0], scope))
            )
        if name in MOMENTS:
            return self.remembered(node, scope, lambda: self.moment(name, args, scope))
        match name:
            case "sum" | "prod" | "integral":
                return self.remembered(node, scope, lambda: self.over(name, args, scope))
            case "diff":
                repeated = isinstance(args[-1], ast.Constant)
                by = args[1:2] * whole(self(args[-1])) if repeated else args[1:]
                return self.derivative(args[0], by, scope)
            case "at":
                return self(args[0], scope | dict(self.place(p, scope) for p in args[1:]))
            case "eye":
                if (size := whole(self(args[0], scope))) < 1:
                    raise Unsure("a matrix has no entries")
                spend(size)
                return matrices.diagonal([1] * size)
            case "diag":
                if callable(value := self.read(args[0], scope)):
                    spend(size := self.size("n"))
                    return matrices.diagonal([value((k + 1,)) for k in range(size)])
                return matrices.diagonal(matrices.entries(value))
        if name in self.names.definitions and name not in scope:
            return self.expand(name, [self.read(arg, scope) for arg in args], scope)
        if not callable(function := self.name(name, scope)):
            raise Beyond(f"{name} is not a function")
        return function(tuple(self.scalar(arg, scope) for arg in args))

    def place(self, node: Any, scope: Scope) -> tuple[str, Any]:
        """Read ``m = 0``, or ``sigma**2 = v``."""
        if not isinstance(node, ast.Compare):
            raise Beyond("a place is needed there")
        value = (self.scalar if isinstance(node.left, ast.BinOp) else self.read)(
            node.comparators[0], scope
        )
        return variable_of(node.left), ar.sqrt(value) if isinstance(node.left, ast.BinOp) else value

    def over(self, name: str, args: list[ast.expr], scope: Scope) -> Value:
        body, variable, *limits = args
        first, last = (self.scalar(limit, scope) for limit in limits)

        def term(value: Value) -> Any:
            return self(body, scope | {variable.id: value})  # type: ignore[attr-defined]

        def number(value: Value) -> Value:
            return self.scalar(body, scope | {variable.id: value})  # type: ignore[attr-defined]

        if name == "integral":
            return curves.integral(number, first, last)
        if name == "sum" and last == math.inf:
            return curves.series(number, whole(first))
        if whole(last) < whole(first) - 1:
            raise Undefined("a sum or a product runs backwards")
        if name == "prod":
            return ar.product(map(number, range(first, last + 1)))
        return reduce(partial(matrices.paired, ar.add), map(term, range(first, last + 1)), 0)

    def moment(self, name: str, args: list[ast.expr], scope: Scope) -> Any:
        # The law was chosen to meet the stated moments at this point, and not at another.
        names = (
            (self.scene.in_moments | self.scene.random) & scope.keys() & self.names.symbols.keys()
        )
        for held in names - self.names.indices.keys():
            moved = _varies(scope[held]) or held not in self.scene.random
            if moved and not _same(scope[held], self.name(held, {})):
                raise Beyond("it cannot vary what a stated moment depends on")
        values = [self(arg, scope) for arg in args]
        means = [matrices.entrywise(expectation, value) for value in values]
        if name == "E":
            return means[0]
        errors = [matrices.paired(ar.subtract, *pair) for pair in zip(values, means, strict=True)]
        spread = matrices.times(errors[0], matrices.transpose(errors[-1]))
        return matrices.entrywise(expectation, spread)

    def derivative(self, body: ast.expr, by: list[ast.expr], scope: Scope) -> Any:
        if not by:
            return self(body, scope)
        *others, last = by
        name = variable_of(last)
        here = self.name(name, scope)

        def slope(at: Value, put: Callable[[Value], Any]) -> Any:
            return derivative(lambda x: self.derivative(body, others, scope | {name: put(x)}), at)

        def by_entry(place: tuple[int, ...]) -> Any:
            return slope(_entry(here, place), partial(_replaced, here, place))

        if isinstance(last, ast.Subscript):
            return by_entry(tuple(whole(self.scalar(i, scope)) for i in items(last.slice)))
        if callable(here) or matrices.shape(here)[1] > 1:
            raise Beyond("it differentiates only by numbers and vectors")
        if isinstance(last, ast.BinOp):  # by sigma**2
            if here == 0:
                raise Unsure("a square does not fix the sign of its root")
            return matrices.times(slope(here, lambda x: x), ar.power(ar.multiply(2, here), -1))
        slopes = [by_entry((k + 1,)) for k in range(matrices.shape(here)[0])]
        if len(slopes) == 1:
            return slopes[0]
        rows = matrices.matrix(map(matrices.entries, slopes))
        return matrices.transpose(rows) if isinstance(last, ast.Attribute) else rows


def variable_of(node: ast.expr) -> str:
    """Return the name in ``m``, ``beta[k]``, ``beta.T`` or ``sigma**2``."""
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            return part.id
    raise Beyond("a variable is needed there")


@lru_cache(1024)
def _constant(digits: Any) -> Real:
    return tidy(Fraction(digits))


def _entry(sequence: Any, place: tuple[int, ...]) -> Value:
    return sequence(place) if callable(sequence) else matrices.entry(sequence, place)


def _replaced(sequence: Any, place: tuple[int, ...], value: Value) -> Any:
    if callable(sequence):
        return lambda where: value if where == place else sequence(where)
    rows = [list(row) for row in matrices.rows(sequence)]
    rows[place[0] - 1][place[1] - 1 if place[1:] else 0] = value
    return matrices.matrix(rows)


def _same(a: Any, b: Any) -> bool:
    return bool(matrices.rows(a) == matrices.rows(b))


def _varies(value: Any) -> bool:
    """Tell whether a derivative is being taken by a random name."""
    return callable(value) or any(
        isinstance(x, Jet) or (isinstance(x, Chance) and any(map(_varies, x.table.values())))
        for x in matrices.entries(value)
    )
