"""Evaluate a line, exactly as it is written, at one point. Nothing is simplified first."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import sympy as sp

from ..budget import Budget
from ..language import tree
from ..language.functions import MOMENTS
from ..language.tree import Node, variable_name
from .functions import Smooth, function_called
from .joint_distribution import PLAIN, JointDistribution
from .numbers import arithmetic as ar
from .numbers import integration, matrices
from .numbers.arithmetic import Value, whole
from .numbers.dual_numbers import Dual, derivative
from .numbers.matrices import Matrix
from .numbers.random_variables import RandomVariable, expectation
from .numbers.reals import PI, SLOW, Interval, Real, Undefined, Unsupported, Unsure, cost, tidy
from .variables import Coordinate, Variables

Scope = dict[str, Any]

# The signs of left - right that each relation allows.
ALLOWED = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

_CONSTANTS = {"pi": PI, "oo": math.inf, "inf": math.inf}
_OF_MATRICES: dict[str, Callable[[Any], Any]] = {
    "inv": matrices.inverse,
    "det": matrices.determinant,
    "trace": matrices.trace,
    "norm": matrices.norm,
}
_CHANGE_AT_ZERO = ("log", "sqrt", "abs", "sign", "Gamma", "factorial", "Heaviside", "floor")


class Point:
    """A value for every name, each chosen when it is first needed."""

    def __init__(
        self,
        variables: Variables,
        choose: Callable[[Coordinate], Real],
        budget: Budget,
        fixed: Mapping[Coordinate, Real] | None = None,
        style: int = PLAIN,
    ) -> None:
        self.variables, self.names, self.budget = variables, variables.vocabulary, budget
        self.choose, self.fixed = choose, dict(fixed or {})
        self.distribution = JointDistribution(variables, self.number, style, budget)
        self.values: dict[Coordinate, Real] = {}  # those that have been read
        self.edges: dict[Node, Real] = {}  # quantities at whose zero some rule changes
        self.roots: dict[Any, dict[Coordinate, Real]] = {}  # equations known to hold, and where
        self._known: dict[Any, Any] = {}

    def moved(self, changes: Mapping[Coordinate, Real]) -> "Point":
        self.budget.spend(4)
        fixed, style = self.fixed | dict(changes), self.distribution.style
        point = Point(self.variables, self.choose, self.budget, fixed, style)
        point.roots = dict(self.roots)
        return point

    def number(self, key: Coordinate) -> Real:
        if key not in self.values:
            value = self.fixed[key] if key in self.fixed else self.choose(key)
            if key.name in self.names.indices:
                value = (whole(value) - 1) % self.last(key.name) + 1
            self.values[key] = value
        return self.values[key]

    def last(self, index: str) -> int:
        if (last := whole(self(self.names.indices[index]))) < 1:
            raise Unsure("an index has no values")
        return last

    def __call__(self, node: Node, scope: Scope | None = None) -> Any:
        """Return a number or a matrix."""
        if callable(value := self.read(node, scope or {})):
            raise Unsupported("a sequence or a function stands where a number is needed")
        return value

    def scalar(self, node: Node, scope: Scope) -> Value:
        value = self.read(node, scope)
        if callable(value) or type(value) is Matrix:
            raise Unsupported("it needs a number there")
        return value

    def read(self, node: Node, scope: Scope) -> Any:
        """Return a number, a matrix, or a function that gives the entries of a sequence."""
        self.budget.spend(1)
        if (rule := _RULES.get(type(node))) is None:
            raise Unsupported("it has no rule for that")
        return rule(self, node, scope)

    def paid(self, value: Any) -> Any:
        """Spend what it took to work out a number or a matrix."""
        is_matrix = type(value) is Matrix
        self.budget.spend(sum(map(cost, matrices.entries(value))) if is_matrix else cost(value))
        return value

    def edge(self, node: Node, value: Value) -> Value:
        size = value
        while isinstance(size, Dual):
            size = size.value
        if not isinstance(size, ar.Composite):
            self.edges.setdefault(node, size)
        return value

    def remembered(self, key: Any, work: Callable[[], Any]) -> Any:
        if (value := self._known.get(key)) is None:
            value = self._known[key] = work()
        return value

    def once(self, rule: Callable[..., Any], node: Node, scope: Scope) -> Any:
        """Work out a part once for each set of values of the names in it."""
        key = node, *[scope.get(name) for name in self.names.reached(node)]
        return self.remembered(key, lambda: rule(self, node, scope))

    def name(self, name: str, scope: Scope) -> Any:
        if name in scope:
            return scope[name]
        if definition := self.names.definitions.get(name):
            if definition.brackets == "[]":
                return lambda place: self.expand(name, list(place), scope)
            return self.expand(name, [self.name(p, scope) for p in definition.parameters], scope)
        if name not in self._known:
            self._known[name] = self._declared(name)
        return self._known[name]

    def expand(self, name: str, values: list[Any], scope: Scope) -> Any:
        definition = self.names.definitions[name]
        if len(values) != len(definition.parameters):
            raise Unsupported(f"{name} has the wrong number of arguments")
        inner = scope | dict(zip(definition.parameters, values, strict=True))
        return self.once(Point.__call__, definition.body, inner)

    def _declared(self, name: str) -> Any:
        def entry(place: tuple[int, ...]) -> Value:
            key = Coordinate(name, tuple(sorted(place)) if name in self.names.symmetric else place)
            return self.distribution[key] if name in self.variables.random else self.number(key)

        if name in self.variables.aliases:
            return self(self.variables.aliases[name])
        if name not in self.names.symbols:
            if name not in _CONSTANTS:
                raise Unsupported(f"{name} is not declared")
            return _CONSTANTS[name]
        if name in self.names.shapes:
            rows, columns = map(self.size, self.names.shapes[name])
            width = 1 if self.names.shapes[name][1] == "1" else 2
            self.budget.spend(rows * columns)
            return matrices.matrix(
                [entry((r, c)[:width]) for c in range(1, columns + 1)] for r in range(1, rows + 1)
            )
        symbol = self.names.symbols[name]
        if isinstance(symbol, sp.FunctionClass):
            return partial(self._example, name)
        return entry if isinstance(symbol, sp.IndexedBase) else entry(())

    def size(self, size: str) -> int:
        if (count := int(size) if size.isdigit() else whole(self.name(size, {}))) < 1:
            raise Unsure("a matrix has no entries")
        return count

    def _example(self, name: str, arguments: tuple[Value, ...]) -> Value:
        """An unspecified function is some polynomial, or its exponential if it is positive."""
        positive, count = self.variables.is_positive(name), len(arguments)
        allowed = (self.variables.allows(Coordinate(name), x) for x in (-1, 0, Fraction(1, 2)))
        if not (positive or all(allowed)):
            raise Unsupported(f"it has no example of a function like {name}")
        self.budget.spend(SLOW * positive + 2 * count * (count + 6))
        powers = [(), *((k,) * times for times in (1, 2, 3) for k in range(count))]
        powers += [(j, k) for k in range(count) for j in range(k)]
        value = 0
        for chosen in powers:
            coefficient = self.number(Coordinate(name, (count, chosen), "coefficient"))
            value = ar.add(value, ar.product([coefficient, *(arguments[k] for k in chosen)]))
        return self.paid(ar.apply("exp", value) if positive else value)


def _sum_or_difference(point: Point, node: tree.Binary, scope: Scope) -> Any:
    operation = ar.add if isinstance(node, tree.Add) else ar.subtract
    return point.paid(matrices.paired(operation, point(node.left, scope), point(node.right, scope)))


def _times(point: Point, left: Any, right: Any) -> Any:
    if type(left) is type(right) is Matrix:
        point.budget.spend(matrices.product_cost(left, right))
    return point.paid(matrices.times(left, right))


def _product(point: Point, node: tree.Binary, scope: Scope) -> Any:
    return _times(point, point(node.left, scope), point(node.right, scope))


def _quotient(point: Point, node: tree.Divide, scope: Scope) -> Any:
    top, bottom = point(node.left, scope), point.edge(node, point.scalar(node.right, scope))
    return point.paid(matrices.entrywise(lambda x: ar.divide(x, bottom), top))


def _power(point: Point, node: tree.Power, scope: Scope) -> Value:
    exponent = point.scalar(node.right, scope)
    if exponent == 2 and node.left.head == "norm":  # without the root, to keep it exact
        return point.paid(matrices.squared_norm(point.paid(point(node.left.children[0], scope))))
    base = point.scalar(node.left, scope)
    if type(exponent) is not int or exponent < 0:
        point.edge(node, base)
    point.budget.spend(min(exponent.bit_length() // 3, SLOW) if type(exponent) is int else SLOW)
    return point.paid(ar.power(base, exponent))


def _entry(point: Point, node: tree.Entry, scope: Scope) -> Value:
    place = _place(point, node, scope)
    return _picked(point.name(node.name, scope), place)


def _place(point: Point, node: tree.Entry, scope: Scope) -> tuple[int, ...]:
    return tuple([whole(point.scalar(index, scope)) for index in node.indices])


def _picked(sequence: Any, place: tuple[int, ...]) -> Value:
    return sequence(place) if callable(sequence) else matrices.entry(sequence, place)


def _call(point: Point, node: tree.Call, scope: Scope) -> Any:
    name, args = node.name, node.args
    if name in point.names.definitions and name not in scope:
        return point.expand(name, [point.read(arg, scope) for arg in args], scope)
    if name in _OF_MATRICES or name in ("eye", "diag"):
        return point.once(_of_matrix, node, scope)
    if name in MOMENTS:
        return point.once(_moment, node, scope)
    values = tuple(point.scalar(arg, scope) for arg in args)
    if name in scope or name in point.names.symbols or not (function := function_called(name)):
        if not callable(unspecified := point.name(name, scope)):
            raise Unsupported(f"{name} is not a function")
        return unspecified(values)
    if name in _CHANGE_AT_ZERO:
        point.edge(node, values[0])
    elif name in ("max", "min") and float not in map(type, values):
        point.edge(node, ar.subtract(*values[:2]))

    def work() -> Value:
        point.budget.spend(function.cost if isinstance(function, Smooth) else 0)
        value = function(*values)
        point.budget.spend(SLOW if type(value) is Interval else 0)
        return point.paid(value)

    # One object for one value, so that log(2) - log(2) is exactly 0.
    return point.remembered((name, *values), work)


def _of_matrix(point: Point, node: tree.Call, scope: Scope) -> Any:
    value = point.read(node.args[0], scope)
    if node.name in _OF_MATRICES:
        if callable(value):
            raise Unsupported("a sequence stands where a matrix is needed")
        products = matrices.shape(value)[0] - 1 if node.name in ("inv", "det") else 0
        point.budget.spend(products * matrices.product_cost(value, value))
        return point.paid(_OF_MATRICES[node.name](point.paid(value)))
    if node.name == "eye":
        size, value = whole(value), lambda _: 1
    else:
        size = point.size("n") if callable(value) else len(matrices.entries(value))
    if size < 1:
        raise Unsure("a matrix has no entries")
    point.budget.spend(size**2)
    return matrices.diagonal([_picked(value, (k + 1,)) for k in range(size)])


def _moment(point: Point, node: tree.Call, scope: Scope) -> Any:
    # The distribution was chosen to meet the stated moments at this point, and not at another.
    variables = point.variables
    names = (variables.in_moments | variables.random) & scope.keys() & point.names.symbols.keys()
    for held in names - point.names.indices.keys():
        moved = _varies(scope[held]) or held not in variables.random
        if moved and matrices.rows(scope[held]) != matrices.rows(point.name(held, {})):
            raise Unsupported("it cannot vary what a stated moment depends on")
    values = [point(arg, scope) for arg in node.args]
    means = [matrices.entrywise(expectation, value) for value in values]
    if node.name == "E":
        return means[0]
    errors = [matrices.paired(ar.subtract, *pair) for pair in zip(values, means, strict=True)]
    spread = _times(point, errors[0], matrices.transpose(errors[-1]))
    return matrices.entrywise(expectation, spread)


def _varies(value: Any) -> bool:
    """Tell whether a derivative is being taken by a random name."""
    if isinstance(value, RandomVariable):
        return any(map(_varies, value.table.values()))
    if isinstance(value, Matrix):
        return any(map(_varies, matrices.entries(value)))
    return callable(value) or isinstance(value, Dual)


def _binder(point: Point, node: tree.Binder, scope: Scope) -> Any:
    first, last = point.scalar(node.low, scope), point.scalar(node.high, scope)

    def number(value: Value) -> Value:
        return point.scalar(node.body, scope | {node.variable.name: value})

    if isinstance(node, tree.Integral):
        return integration.integral(number, first, last, point.budget)
    if isinstance(node, tree.Sum) and last == math.inf:
        return integration.series(number, whole(first), point.budget)
    if whole(last) < whole(first) - 1:
        raise Undefined("a sum or a product runs backwards")
    result = int(isinstance(node, tree.Product))
    for index in range(first, last + 1):
        if isinstance(node, tree.Product):
            result = point.paid(ar.multiply(result, number(index)))
        else:
            term = point(node.body, scope | {node.variable.name: index})
            result = point.paid(matrices.paired(ar.add, result, term))
    return result


def _substitution(point: Point, node: tree.Substitution, scope: Scope) -> Any:
    values = {}
    for place in node.places:
        if isinstance(place.left, tree.Power):  # at sigma**2 = v
            values[variable_name(place.left)] = ar.sqrt(point.scalar(place.right, scope))
        else:
            values[variable_name(place.left)] = point.read(place.right, scope)
    return point(node.body, scope | values)


def _conditional(point: Point, node: tree.Conditional, scope: Scope) -> Any:
    gap = ar.subtract(point.scalar(node.test.left, scope), point.scalar(node.test.right, scope))
    if isinstance(gap, ar.Composite) and ar.sign(gap) == 0:
        raise Unsure("it may have no slope where its pieces meet")
    holds = ar.sign(point.edge(node, gap)) in ALLOWED[node.test.sign]
    return point(node.then if holds else node.otherwise, scope)


def _derivative(point: Point, body: Node, by: Sequence[Node], scope: Scope) -> Any:
    if not by:
        return point(body, scope)
    *others, last = by
    name = variable_name(last)
    here = point.name(name, scope)

    def slope(at: Value, put: Callable[[Value], Any]) -> Any:
        def function(x: Value) -> Any:
            return _derivative(point, body, others, scope | {name: put(x)})

        return derivative(function, at, point.budget)

    def by_entry(place: tuple[int, ...]) -> Any:
        return slope(_picked(here, place), partial(_replaced, here, place))

    if isinstance(last, tree.Entry):
        return by_entry(_place(point, last, scope))
    if callable(here) or matrices.shape(here)[1] > 1:
        raise Unsupported("it differentiates only by numbers and vectors")
    if isinstance(last, tree.Power):  # by sigma**2
        if here == 0:
            raise Unsure("a square does not fix the sign of its root")
        return matrices.times(slope(here, lambda x: x), ar.power(ar.multiply(2, here), -1))
    slopes = [by_entry((k + 1,)) for k in range(matrices.shape(here)[0])]
    if len(slopes) == 1:
        return slopes[0]
    rows = matrices.matrix(map(matrices.entries, slopes))
    return matrices.transpose(rows) if isinstance(last, tree.Transpose) else rows


def _replaced(sequence: Any, place: tuple[int, ...], value: Value) -> Any:
    if callable(sequence):
        return lambda where: value if where == place else sequence(where)
    rows = [list(row) for row in matrices.rows(sequence)]
    rows[place[0] - 1][place[1] - 1 if place[1:] else 0] = value
    return matrices.matrix(rows)


_RULES: dict[type, Callable[[Point, Any, Scope], Any]] = {
    tree.Number: lambda point, node, scope: tidy(node.value),
    tree.Name: lambda point, node, scope: point.name(node.name, scope),
    tree.Entry: _entry,
    tree.Call: _call,
    tree.Negation: lambda point, node, scope: _times(point, -1, point(node.operand, scope)),
    tree.Transpose: lambda point, node, scope: matrices.transpose(point(node.operand, scope)),
    tree.Add: _sum_or_difference,
    tree.Subtract: _sum_or_difference,
    tree.Multiply: _product,
    tree.MatrixProduct: _product,
    tree.Divide: _quotient,
    tree.Power: _power,
    **dict.fromkeys(
        (tree.Sum, tree.Product, tree.Integral),
        lambda point, node, scope: point.once(_binder, node, scope),
    ),
    tree.Derivative: lambda point, node, scope: _derivative(
        point, node.body, node.variables * node.order, scope
    ),
    tree.Substitution: _substitution,
    tree.Conditional: _conditional,
}
