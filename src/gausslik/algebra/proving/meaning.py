"""Turn a parsed line into sympy expressions, with exact numbers."""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any

import sympy as sp

from ..language.syntax import CALLS, MOMENTS, RELATIONS, NotationError, called, items
from ..language.vocabulary import Vocabulary
from ..terms import Claim, Multiplied, Randomness, Span, Stuck, Summed, cumulant_under
from .calculus import differentiate
from .conditions import Condition, denominators, of_call, of_power
from .optima import Optimum

MAX_DIGITS = 50_000

CONSTANTS = {"pi": sp.pi, "oo": sp.oo, "inf": sp.oo}

_FUNCTIONS = {
    **{"log": sp.log, "exp": sp.exp, "sqrt": sp.sqrt, "abs": sp.Abs, "sign": sp.sign},
    **{
        "sin": sp.sin,
        "cos": sp.cos,
        "erf": sp.erf,
        "Gamma": sp.gamma,
        "max": sp.Max,
        "min": sp.Min,
        "tan": sp.tan,
        "factorial": sp.factorial,
        "binomial": sp.binomial,
    },
}
_OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}

Scope = dict[str, Any]


@dataclass(frozen=True)
class Entries:
    """A defined sequence, such as the residuals, before a subscript picks one."""

    entry: Callable[..., sp.Expr]

    def __getitem__(self, place: tuple[sp.Expr, ...]) -> sp.Expr:
        return self.entry(*place)


class Reader:
    """Reads lines that have no matrices in them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.used: dict[str, None] = {}  # the declared names met so far
        self._open: list[str] = []  # the definitions being read
        self._depth = 0
        self.conditions: list[Condition] = []  # of all that has been read
        self._spans: tuple[Span, ...] = ()  # of the sums being read
        self._varied: tuple[str, ...] = ()  # by the derivatives and substitutions being read
        self.governing = set(vocabulary.random)  # the names on which the distribution depends
        kinds = (
            vocabulary.random,
            vocabulary.independent,
            vocabulary.uncorrelated,
            vocabulary.normal,
        )
        symbols = vocabulary.symbols
        self.randomness = Randomness(
            *(frozenset(symbols[name] for name in names if name in symbols) for names in kinds)
        )

    def note(self, conditions: Iterable[Condition]) -> None:
        self.conditions += [replace(c, spans=self._spans + c.spans) for c in conditions]

    def change_conditions(self, start: int, change: Callable[[Condition], Condition]) -> None:
        self.conditions[start:] = map(change, self.conditions[start:])

    @contextmanager
    def deeper(self, levels: int) -> Iterator[sp.Dummy]:
        """Name an index by how deeply its sum is nested, so that it can capture no other."""
        self._depth += levels
        try:
            yield _index(self._depth)
        finally:
            self._depth -= levels

    def line(self, tree: ast.expr) -> Any:
        """Return an expression, a tuple of them, an ``Optimum`` or a list of ``Claim``."""
        if isinstance(tree, ast.Compare):
            sides = [self.quantity(side, {}) for side in (tree.left, *tree.comparators)]
            relations = [RELATIONS[type(op)] for op in tree.ops]
            return [Claim(*parts) for parts in zip(sides, relations, sides[1:], strict=False)]
        if isinstance(tree, ast.Tuple):
            return tuple(self.quantity(item, {}) for item in tree.elts)
        if isinstance(tree, ast.Call) and called(tree) in ("argmax", "argmin"):
            variables = tuple(self.variable(self._unsquared(arg)) for arg in tree.args[1:])
            if len(set(variables)) < len(variables):
                raise NotationError(f"{called(tree)} names a variable twice.")
            way, start = 1 if called(tree) == "argmax" else -1, len(self.conditions)
            objective = self.scalar(tree.args[0], {})
            needs, self.conditions[start:] = tuple(self.conditions[start:]), []
            squared = tuple(map(_is_square, tree.args[1:]))
            return Optimum(way, objective, variables, needs, squared)
        return self.quantity(tree, {})

    def _unsquared(self, node: ast.expr) -> Any:
        """Return sigma for sigma**2, whose value fixes that of sigma if sigma is positive."""
        if not (isinstance(node, ast.BinOp) and _is_square(node)):
            return node
        if not self.scalar(node.left, {}).is_positive:
            raise Stuck(f"{source(node)} varies, so {source(node.left)} must be declared positive")
        return node.left

    def variable(self, node: ast.expr) -> Any:
        name = node.id if isinstance(node, ast.Name) else ""
        symbol = self.vocabulary.symbols.get(name)
        if (
            not isinstance(symbol, sp.Symbol | sp.IndexedBase)
            or name in self.vocabulary.definitions
        ):
            raise NotationError(f"{source(node)} is not a declared variable, so it cannot vary.")
        self.used[name] = None
        return symbol

    def quantity(self, node: ast.expr, scope: Scope) -> Any:
        return self.scalar(node, scope)

    def scalar(self, node: ast.expr, scope: Scope) -> sp.Expr:
        return self.number(self.read(node, scope), node)

    def number(self, value: Any, node: ast.expr) -> sp.Expr:
        if isinstance(value, Entries | sp.IndexedBase):
            raise NotationError(
                f"{source(node)} is a sequence. Pick an entry, as in {source(node)}[i]."
            )
        if not isinstance(value, sp.Expr):
            raise NotationError(f"{source(node)} is a function. Give its arguments in brackets.")
        return value

    def read(self, node: ast.expr, scope: Scope) -> Any:
        match node:
            case ast.Constant(value=str(digits)):
                return sp.Rational(Fraction(digits))
            case ast.Name(id=name):
                return self.name(name, scope)
            case ast.Subscript(value=ast.Name(id=name)):
                return self.entry(
                    name, tuple(self.scalar(i, scope) for i in items(node.slice)), scope
                )
            case ast.UnaryOp():
                return -self.quantity(node.operand, scope)
            case ast.BinOp(op=ast.Pow()):
                base, exponent = self.scalar(node.left, scope), self.scalar(node.right, scope)
                self.note(of_power(base, exponent))
                return _power(base, exponent)
            case ast.BinOp() if type(node.op) in _OPERATIONS:
                sides = self.quantity(node.left, scope), self.quantity(node.right, scope)
                if isinstance(node.op, ast.Div) and isinstance(sides[1], sp.Expr):
                    self.note([Condition(sides[1], "!=")])
                return self.combine(_OPERATIONS[type(node.op)], *sides)
            case ast.Call():
                return self.call(called(node), node.args, scope)
            case ast.Compare() | ast.Tuple():
                raise NotationError(f"{source(node)} can only be a whole line.")
        raise NotationError(
            f"{source(node)} needs matrices. Declare them with matrices= or vectors=."
        )

    def combine(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        return operation(left, right)

    def name(self, name: str, scope: Scope) -> Any:
        if name in scope:
            return scope[name]
        if definition := self.vocabulary.definitions.get(name):
            if definition.brackets == "[]":
                return Entries(lambda *place: self.expand(name, list(place), scope))
            # A function's bare name stands for it at its own parameters.
            return self.expand(name, [self.name(p, scope) for p in definition.parameters], scope)
        if name in self.vocabulary.symbols:
            self.used[name] = None
            return self.vocabulary.symbols[name]
        if name in CONSTANTS:
            return CONSTANTS[name]
        raise NotationError(f"{name} is not declared.")

    def entry(self, name: str, place: tuple[sp.Expr, ...], scope: Scope) -> sp.Expr:
        if not all(index.is_integer for index in place):
            raise NotationError(f"A subscript of {name} must be a whole number or an index.")
        return self.subscripted(name, self.name(name, scope), place)

    def subscripted(self, name: str, sequence: Any, place: tuple[sp.Expr, ...]) -> sp.Expr:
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

    def call(self, name: str, args: list[ast.expr], scope: Scope) -> Any:
        if name in _FUNCTIONS:
            values = [self.scalar(arg, scope) for arg in args]
            if name == "exp":  # sympy would work out exp(k*log(10)) as a power
                for term in sp.Add.make_args(values[0]):
                    times, rest = term.as_coeff_Mul()
                    if isinstance(rest, sp.log):
                        _power(rest.args[0], times)
            self.note(of_call(name, values[0]))
            large = values[0].is_number and not (values[0].is_Integer and abs(values[0]) <= 1000)
            lazy = name in ("max", "min") or (name == "Gamma" and values[0].is_number)
            lazy |= name == "factorial" and large
            lazy |= name == "binomial" and (large or not all(v.is_Integer for v in values))
            return _FUNCTIONS[name](*values, evaluate=not lazy)
        if name in MOMENTS:
            if varied := sorted(self.governing.intersection(self._varied)):
                raise Stuck(f"the distribution depends on {varied[0]}. Work out {name}(...) first")
            values = [self.quantity(arg, scope) for arg in args]
            return self.moment(values * 2 if name == "Var" else values)
        match name:
            case "sum" | "prod":
                first, last = (self.scalar(limit, scope) for limit in args[2:])
                with self.deeper(1) as index:
                    outer, self._spans = self._spans, (*self._spans, (index, first, last))
                    body = self.scalar(args[0], scope | {source(args[1]): index})
                    self._spans = outer
                return (Summed if name == "sum" else Multiplied)(body, index, first, last)
            case "integral":
                variable = sp.Dummy(self.plain_name(args[1]), real=True)
                start = len(self.conditions)
                body = self.scalar(args[0], scope | {variable.name: variable})
                self.conditions[start:] = [
                    c for c in self.conditions[start:] if not c.value.has(variable)
                ]
                return sp.Integral(body, (variable, *(self.scalar(end, scope) for end in args[2:])))
            case "diff":
                with self._varying(args[1:]):
                    return self.derivative(args[0], _repeated(args[1:]), scope)
            case "at":
                places = dict(self.place(p, scope) for p in args[1:])
                with self._varying(map(ast.Name, places)):
                    return self.quantity(args[0], scope | places)
            case "argmax" | "argmin":
                raise NotationError(f"{name}(...) can only be a whole line.")
        if name in CALLS:
            raise NotationError(f"{name} needs matrices. Declare them with matrices= or vectors=.")
        definition = self.vocabulary.definitions.get(name)
        if definition and definition.brackets == "()" and name not in scope:
            return self.expand(name, [self.read(arg, scope) for arg in args], scope)
        function = self.name(name, scope)
        if not isinstance(function, sp.FunctionClass):
            raise NotationError(f"{name} is not a function. For a product, write {name}*(...).")
        return function(*(self.scalar(arg, scope) for arg in args))

    def moment(self, values: list[Any]) -> Any:
        """Return the mean of one value, or the covariance of two."""
        if not all(value.has(*self.randomness.random) for value in values):
            return values[0] if len(values) == 1 else sp.S.Zero
        return cumulant_under(self.randomness)(*values)

    @contextmanager
    def _varying(self, nodes: Iterable[ast.expr]) -> Iterator[None]:
        outer = self._varied
        self._varied += tuple(n.id for v in nodes for n in ast.walk(v) if isinstance(n, ast.Name))
        try:
            yield
        finally:
            self._varied = outer

    def plain_name(self, node: ast.expr) -> str:
        if not isinstance(node, ast.Name) or node.id in (*CONSTANTS, *self.vocabulary.indices):
            raise NotationError(f"{source(node)} cannot be the variable here. Use a plain name.")
        return node.id

    def place(self, node: ast.expr, scope: Scope) -> tuple[str, Any]:
        if not (isinstance(node, ast.Compare) and [type(op) for op in node.ops] == [ast.Eq]):
            raise NotationError(f"Write it like {CALLS['at'][1]}.")
        self.name(name := self.plain_name(self._unsquared(node.left)), scope)
        if _is_square(node.left):
            square = self.scalar(node.comparators[0], scope)
            self.note(of_call("sqrt", square))
            return name, sp.sqrt(square)
        return name, self.read(node.comparators[0], scope)

    def derivative(self, body: ast.expr, by: list[ast.expr], scope: Scope) -> Any:
        """Differentiate by a stand-in for the variable, and then put the variable's value back."""
        if not by:
            return self.scalar(body, scope)
        *others, last = by
        if isinstance(last, ast.BinOp) and _is_square(last):  # the chain rule
            root = self.scalar(last.left, scope)
            self.note([Condition(root, "!=")])
            return self.derivative(body, [*others, last.left], scope) / (2 * root)
        start = len(self.conditions)
        name = self.plain_name(last.value if isinstance(last, ast.Subscript) else last)
        if name not in scope:
            self.variable(ast.Name(name))
        value = self.name(name, scope)
        if isinstance(last, ast.Subscript):
            self.scalar(last, scope)
            base = sp.IndexedBase(sp.Dummy(name, real=True))
            inner = scope | {name: base}
            slope = differentiate(
                self.number(self.derivative(body, others, inner), body), self.scalar(last, inner)
            )

            def restored(expr: sp.Expr) -> sp.Expr:
                entries = [entry for entry in expr.atoms(sp.Indexed) if entry.base == base]
                with self.deeper(1000):  # beyond the indices of the slope's own sums
                    return expr.xreplace({entry: value[entry.indices] for entry in entries})

        else:
            value = self.scalar(last, scope)
            stand_in = sp.Dummy(name, **{"positive" if value.is_positive else "real": True})
            inside = self.number(self.derivative(body, others, scope | {name: stand_in}), body)
            slope = differentiate(inside, stand_in)

            def restored(expr: sp.Expr) -> sp.Expr:
                return expr.xreplace({stand_in: value})

        self.note(denominators(slope))
        self.change_conditions(start, lambda condition: condition.mapped(restored))
        return restored(slope)


def _is_square(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left=ast.Name(), op=ast.Pow(), right=ast.Constant(value="2")):
            return True
    return False


@cache
def _index(depth: int) -> sp.Dummy:
    return sp.Dummy("i", integer=True)


def _repeated(by: list[ast.expr]) -> list[ast.expr]:
    if not isinstance(by[-1], ast.Constant) or len(by) == 1:
        return by
    if by[-1].value not in ("2", "3", "4"):
        raise NotationError("The order of a derivative must be 2, 3 or 4.")
    return by[:1] * int(str(by[-1].value))


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    size = max((len(f"{max(abs(r.p), r.q):x}") for r in base.atoms(sp.Rational)), default=0)
    if exponent.is_Rational and size * abs(exponent) > MAX_DIGITS:
        raise NotationError(f"That power has more than {MAX_DIGITS} digits.")
    return base**exponent


def source(node: ast.expr) -> str:
    return ast.unparse(node).replace("'", "")
