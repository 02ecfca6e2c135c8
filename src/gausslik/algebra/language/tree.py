"""The tree of a line. One tree is typeset, proved and evaluated, and its text is never run.

A line is an `Expr`, a `Relation`, an `Optimum` or a `Tuple`. Two nodes are equal if they are built
alike, wherever they stood and however they were bracketed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform


class Span(NamedTuple):
    """Where a node stood in the text that was typed."""

    text: str = ""
    start: int = 0
    end: int = 0

    @property
    def typed(self) -> str:
        return self.text[self.start : self.end]


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
@dataclass(frozen=True, eq=False)
class Node:
    """A part of a line. Each subclass is a frozen dataclass too."""

    _: KW_ONLY
    span: Span = field(default=Span(), repr=False)
    bracketed: bool = field(default=False, repr=False)  # whether its writer put brackets round it

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, eq=False)  # type: ignore[call-overload]

    @cached_property
    def _fields(self) -> dict[str, Any]:
        names: tuple[str, ...] = self.__match_args__  # those that are not keyword-only
        return {name: getattr(self, name) for name in names}

    @cached_property
    def _hash(self) -> int:
        return hash((type(self).__name__, *self._fields.values()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._fields == other._fields

    @property
    def head(self) -> str:
        """The name that the node starts with, as in x, x[i] or log(x), if it has one."""
        return getattr(self, "name", "")

    @cached_property
    def children(self) -> tuple[Node, ...]:
        groups = (x if isinstance(x, tuple) else (x,) for x in self._fields.values())
        return tuple(part for group in groups for part in group if isinstance(part, Node))

    @cached_property
    def names(self) -> frozenset[str]:
        """The names in the tree, its functions included, without the variables that it binds."""
        return frozenset({self.head} - {""}).union(*(child.names for child in self.children))

    @cached_property
    def size(self) -> int:
        """How many names and numbers the tree holds."""
        own = bool(self.head) or isinstance(self, Number)
        return own + sum(child.size for child in self.children)

    @cached_property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children), default=0)

    def walk(self) -> Iterator[Node]:
        """Yield every node of the tree, from the top down."""
        nodes = [self]
        for node in nodes:
            yield node
            nodes += node.children

    def mapped(self, change: Callable[[Node], Node]) -> Self:
        """Return the node with a change made to each of its children."""

        def changed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return change(value) if isinstance(value, Node) else value

        return replace(self, **{name: changed(value) for name, value in self._fields.items()})


class Expr(Node):
    """Something with a value: a number, a vector or a matrix."""


class Relation(Node):
    """An equation or an inequality, or a row of them such as 0 < p < 1."""

    sides: tuple[Node, ...]
    signs: tuple[str, ...]  # each is one of ==, !=, <, <=, > and >=

    @property
    def left(self) -> Node:
        return self.sides[0]

    @property
    def sign(self) -> str:
        return self.signs[0]

    @property
    def right(self) -> Node:
        return self.sides[1]

    def links(self) -> list[Relation]:
        """Split 0 < p < 1 into 0 < p and p < 1."""
        return list(map(relation, self.sides, self.signs, self.sides[1:]))


class Optimum(Node):
    """Where an objective is largest, or smallest."""

    name: str  # argmax or argmin
    objective: Node
    variables: tuple[Node, ...]


class Tuple(Node):
    items: tuple[Node, ...]


class Number(Expr):
    digits: str  # as they were typed. The number is never negative

    @cached_property
    def value(self) -> Fraction:
        return Fraction(Decimal(self.digits))


class Name(Expr):
    name: str


class Entry(Expr):
    """x[i], or X[i, j]."""

    name: str
    indices: tuple[Node, ...]


class Call(Expr):
    name: str
    args: tuple[Node, ...]
    as_power: bool = field(default=False, kw_only=True)  # an exp(x) that was typed as e^x


class Negation(Expr):
    operand: Node


class Transpose(Expr):
    operand: Node


class Binary(Expr):
    symbol: ClassVar[str]
    left: Node
    right: Node


class Add(Binary):
    symbol = "+"


class Subtract(Binary):
    symbol = "-"


class Multiply(Binary):
    symbol = "*"


class MatrixProduct(Binary):
    symbol = "@"


class Divide(Binary):
    symbol = "/"
    stacked: bool = field(default=False, kw_only=True)  # typed as \frac{a}{b}


class Power(Binary):
    symbol = "**"


class Binder(Expr):
    """A body, in which a variable runs from one limit to the other."""

    name: ClassVar[str]
    body: Node
    variable: Name
    low: Node
    high: Node
    no_index: bool = field(default=False, kw_only=True)  # nothing typed has the index, as in Σc

    @cached_property
    def names(self) -> frozenset[str]:
        inside = self.body.names - {self.variable.name}
        return inside | self.low.names | self.high.names | {self.name}


class Sum(Binder):
    name = "sum"


class Product(Binder):
    name = "prod"


class Integral(Binder):
    name = "integral"


class Derivative(Expr):
    name: ClassVar[str] = "diff"
    body: Node
    variables: tuple[Node, ...]  # each is like m, beta[k], beta.T or sigma**2
    order: int = 1  # by each of them


class Substitution(Expr):
    """The value of a body at a point."""

    name: ClassVar[str] = "at"
    body: Node
    places: tuple[Relation, ...]  # each is like m = 0 or sigma**2 = v


class Conditional(Expr):
    name: ClassVar[str] = "Piecewise"
    test: Relation
    then: Node
    otherwise: Node


ZERO, ONE, TWO = Number("0"), Number("1"), Number("2")
UNDEFINED = Divide(ZERO, ZERO)


def call(name: str, *args: Node) -> Call:
    return Call(name, args)


def relation(left: Node, sign: str, right: Node = ZERO) -> Relation:
    return Relation((left, right), (sign,))


def number(value: int | Fraction) -> Node:
    if value < 0:
        return Negation(number(-value))
    top = Number(str(Decimal(value.numerator)))  # str() alone stops at 4,300 digits
    return top if value.denominator == 1 else Divide(top, number(value.denominator))


def items(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, Tuple) else (node,)


def terms(node: Node, sign: int = 1) -> list[tuple[int, Node]]:
    """Return what a tree adds up, each with its sign of 1 or -1."""
    if not isinstance(node, Add | Subtract):
        return [(sign, node)]
    return terms(node.left, sign) + terms(node.right, sign if isinstance(node, Add) else -sign)


def variable_name(node: Node) -> str:
    """Return the name in m, beta[k], beta.T or sigma**2, or else an empty string."""
    match node:
        case Name(name) | Entry(name) | Transpose(Name(name)) | Power(Name(name), Number("2")):
            return name
    return ""
