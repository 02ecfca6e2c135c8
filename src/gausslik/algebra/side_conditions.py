"""What a line needs in order to have a value, read from the line as it is written.

The prover assumes these of both lines, and the verdict reports those that only the new line has.
The evaluator does not use them: it finds out for itself where a line is undefined.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import zip_longest

from .budget import Budget
from .language import tree
from .language.functions import FUNCTIONS
from .language.parsing import parse
from .language.substitution import Values, arguments, bound, placed, substitute
from .language.tree import ONE, Node, Relation, relation
from .language.vocabulary import Vocabulary


@dataclass(frozen=True)
class IndexRange:
    index: str
    first: Node
    last: Node

    def is_usual(self, vocabulary: Vocabulary) -> bool:
        """Tell whether the index runs over just the values that it was declared with."""
        return (self.first, self.last) == (ONE, vocabulary.indices.get(self.index))

    @property
    def is_endless(self) -> bool:
        return not self.last.names.isdisjoint({"oo", "inf"})


@dataclass(frozen=True)
class SideCondition:
    """A relation that gives a part of a line a value, if it holds throughout some ranges."""

    enough: Relation
    implied: Relation | None = None  # what surely holds wherever that part has a value
    ranges: tuple[IndexRange, ...] = ()
    unless: tuple[Relation, ...] = ()  # together, these would be enough too
    source: Node | None = None  # the part that needs it, where others may do without it


def side_conditions(line: Node, vocabulary: Vocabulary, budget: Budget) -> list[SideCondition]:
    """Return what a line needs, and what the definitions that it uses need."""
    return list(dict.fromkeys(_Walk(vocabulary, budget).needs(line, {})))


def _exactly(needed: Relation) -> SideCondition:
    return SideCondition(needed, needed)


@dataclass(frozen=True)
class _Walk:
    vocabulary: Vocabulary
    budget: Budget
    derivative: Node | None = None  # the innermost one that is open
    varying: frozenset[str] = frozenset()  # the names that the open derivatives are taken by

    def put(self, node: Node, values: Values) -> Node:
        result = substitute(node, values, self.vocabulary)
        self.budget.spend(result.size)
        return result

    def needs(self, node: Node, values: Values) -> Iterator[SideCondition]:
        self.budget.spend(1)
        match node:
            case tree.Binder():
                yield from self.of_binder(node, values)
            case tree.Derivative(body, by):
                names = self.varying | self.vocabulary.reached(*(self.put(x, values) for x in by))
                varying = names.difference(self.vocabulary.indices)
                inner = replace(self, derivative=self.put(node, values), varying=varying)
                yield from inner.needs(body, values)
            case tree.Substitution(body, places):
                for place in places:
                    yield from self.needs(place.right, values)
                yield from self.needs(body, placed(node, values, self.vocabulary))
            case tree.Conditional():  # a branch need not have a value where it is not taken
                for part in node.children:
                    yield from (replace(c, implied=None) for c in self.needs(part, values))
            case _:
                for part in node.children:
                    yield from self.needs(part, values)
                yield from self.of_operation(node, values)

    def of_operation(self, node: Node, values: Values) -> Iterator[SideCondition]:
        definition = None if node.head in values else self.vocabulary.definitions.get(node.head)
        if definition and (node.children or definition.brackets != "[]"):
            yield from self.needs(definition.body, arguments(node, values, self.vocabulary))
        elif isinstance(node, tree.Divide):
            yield from _nonzero(self.put(node.right, values), self.vocabulary)
        elif isinstance(node, tree.Power):
            base, exponent = self.put(node.left, values), self.put(node.right, values)
            yield from _of_power(base, exponent, self.vocabulary)
        elif isinstance(node, tree.Call) and node.name in FUNCTIONS:
            yield from self.of_call(node, values)

    def of_call(self, node: tree.Call, values: Values) -> Iterator[SideCondition]:
        parameters = FUNCTIONS[node.name].parameters.split(", ")
        for needed in _domain(node.name):
            args = {x: self.put(arg, values) for x, arg in zip(parameters, node.args, strict=True)}
            enough, implied = (x and substitute(x, args, Vocabulary()) for x in needed)
            assert isinstance(enough, Relation) and isinstance(implied, Relation | None)
            yield SideCondition(enough, implied)
        if node.name in ("abs", "sqrt") and self.varying:  # these have no slope at zero
            inside = self.put(node.args[0], values)
            if self.vocabulary.reached(inside) & self.varying:
                smooth = relation(inside, "!=" if node.name == "abs" else ">")
                yield SideCondition(smooth, source=self.derivative)

    def of_binder(self, node: tree.Binder, values: Values) -> Iterator[SideCondition]:
        yield from self.needs(node.low, values)
        yield from self.needs(node.high, values)
        index, inner = bound(node.variable.name, values, self.vocabulary)
        span = IndexRange(index, self.put(node.low, values), self.put(node.high, values))
        inside = self.needs(node.body, inner)
        if isinstance(node, tree.Integral):  # it may have a value though its integrand has a gap
            yield from (c for c in inside if index not in self.vocabulary.reached(c.enough))
            return
        yield from (replace(c, ranges=(span, *c.ranges)) for c in inside)
        if not (span.is_endless or span.is_usual(self.vocabulary)):
            start = _fraction(span.first)
            before = tree.Subtract(span.first, ONE) if start is None else tree.number(start - 1)
            yield SideCondition(relation(span.last, ">=", before))


@cache
def _domain(name: str) -> list[tuple[Node, Node | None]]:
    """Return each relation in a function's domain, with the one that its having a value implies."""
    syntax = FUNCTIONS[name]
    parameters = tuple(syntax.parameters.split(", "))
    enough, implied = (
        [parse(text, Vocabulary(), parameters) for text in texts]
        for texts in (syntax.domain, syntax.domain if syntax.implied is None else syntax.implied)
    )
    return list(zip_longest(enough, implied))


def _nonzero(node: Node, vocabulary: Vocabulary) -> Iterator[SideCondition]:
    match node:
        case tree.Multiply(left, right):
            yield from _nonzero(left, vocabulary)
            yield from _nonzero(right, vocabulary)
        case tree.Divide(part) | tree.Negation(part) | tree.Call("abs", [part]):
            yield from _nonzero(part, vocabulary)
        case tree.Power(base, exponent):
            sure = _is_nonzero(exponent, vocabulary)  # 0**0 is 1
            yield from (c if sure else replace(c, implied=None) for c in _nonzero(base, vocabulary))
        case tree.Call("sqrt", [inside]):
            yield _exactly(relation(inside, ">"))
        case _ if node.head not in ("exp", "factorial", "Gamma"):
            yield _exactly(relation(node, "!="))


def _of_power(base: Node, exponent: Node, vocabulary: Vocabulary) -> Iterator[SideCondition]:
    number = _fraction(exponent)
    if number is not None and number.denominator == 1:
        yield from _nonzero(base, vocabulary) if number < 0 else ()
    elif number is not None:
        yield _exactly(relation(base, ">=" if number > 0 else ">"))
    elif _is_whole(exponent, vocabulary):
        negative = isinstance(exponent, tree.Negation) and _is_nonzero(exponent, vocabulary)
        nonzero, unless = relation(base, "!="), (relation(exponent, ">="),)
        yield SideCondition(nonzero, nonzero if negative else None, (), unless, exponent)
    else:
        both = relation(base, ">="), relation(exponent, ">=")
        yield SideCondition(relation(base, ">"), unless=both, source=exponent)


def _fraction(node: Node) -> Fraction | None:
    """Return the value of plain arithmetic, such as -3/2."""
    match node, [_fraction(part) for part in node.children]:
        case tree.Number() as number, _:
            return number.value
        case tree.Negation(), [Fraction() as a]:
            return -a
        case tree.Add() | tree.Subtract(), [Fraction() as a, Fraction() as b]:
            return a + b if isinstance(node, tree.Add) else a - b
        case tree.Multiply(), [Fraction() as a, Fraction() as b]:
            return a * b
        case tree.Divide(), [Fraction() as a, Fraction() as b] if b:
            return a / b
        case tree.Power(), [Fraction() as a, Fraction() as b] if b in range(5) and abs(a) < 100:
            return a ** int(b) if a.denominator < 100 else None
    return None


def _is_nonzero(node: Node, vocabulary: Vocabulary) -> bool:
    """Tell whether an exponent is plainly not zero, as 2, n and -n are not."""
    if isinstance(node, tree.Negation):
        size = node.operand
        return isinstance(size, tree.Name | tree.Number) and _is_nonzero(size, vocabulary)
    declared = isinstance(node, tree.Name) and node.name in vocabulary.symbols
    plain = declared and node.head not in (*vocabulary.definitions, *vocabulary.indices)
    return bool(vocabulary.facts(node.head).get("positive") if plain else _fraction(node))


def _is_whole(node: Node, vocabulary: Vocabulary) -> bool:
    match node:
        case tree.Add() | tree.Subtract() | tree.Multiply() | tree.Negation():
            return all(_is_whole(part, vocabulary) for part in node.children)
        case tree.Name(name):  # one that is not declared is a sum's index
            return vocabulary.is_whole(name) or name not in (*vocabulary.names, "pi")
    return isinstance(node, tree.Number) and node.digits.isdigit()
