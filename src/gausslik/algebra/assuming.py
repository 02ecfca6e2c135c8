"""Put what a writer assumes into a vocabulary and a list of relations."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import sympy as sp

from .declarations import declared_in
from .language import tree
from .language.errors import NotationError
from .language.functions import MOMENTS, escaped, unescaped
from .language.lines import is_readable
from .language.parsing import parse
from .language.prose.assumptions import Assumed, read_assumptions
from .language.tree import Node, Relation
from .language.vocabulary import RANDOM, Vocabulary


class Assumptions(NamedTuple):
    vocabulary: Vocabulary
    given: list[Node]
    restrictions: list[Node]  # what a counterexample must meet besides
    unread: list[str]  # why each of the others cannot be read


def assume(texts: Sequence[str], vocabulary: Vocabulary) -> Assumptions:
    """Read assumptions such as ``a > 0`` and ``X_i iid``."""
    assumed = read_assumptions(texts)
    for kind in sorted(assumed.pairs):
        _keep_to_the_pairs(kind, assumed, vocabulary)
    if "all positive" in assumed.names:
        numbers = (x for x, symbol in vocabulary.symbols.items() if isinstance(symbol, sp.Symbol))
        assumed.relations += [f"{unescaped(x)} > 0" for x in numbers if x not in "nijk"]
    if assumed.names:
        vocabulary = _with_properties(assumed, _with_integers(assumed, vocabulary))
    relations: list[Node] = []
    for text in assumed.relations:
        try:
            line = parse(text, vocabulary)
        except NotationError as error:
            assumed.unread.append(str(error))
            continue
        match line:
            case Relation((tree.Call("norm"), tree.Number()), ("==",)):  # x'x is what is met
                line = replace(line, sides=tuple(tree.Power(side, tree.TWO) for side in line.sides))
        if not isinstance(line, Relation):
            raise NotationError("Each assumption must be an equation or inequality, like 'a > 0'.")
        vocabulary, kept = _off_the_diagonal(line, vocabulary)
        relations += [kept] if kept else []
    restrictions = [
        parse(x, vocabulary) for x in assumed.restrictions if is_readable(x, vocabulary)
    ]
    return Assumptions(vocabulary, relations, restrictions, assumed.unread)


def _with_properties(assumed: Assumed, vocabulary: Vocabulary) -> Vocabulary:
    """Declare all but the sizes, which must be known before any line is read."""

    def named(kind: str) -> list[str]:
        return [_declared_name(name, vocabulary) for name in assumed.names.get(kind, [])]

    wider = declared_in(vocabulary, {kind: named(kind) for kind in (*RANDOM, "symmetric")})
    return replace(
        wider,
        random=wider.random.difference(map(escaped, named("fixed"))),
        distributed=wider.distributed.union(map(escaped, named("distributed"))),
    )


def _with_integers(assumed: Assumed, vocabulary: Vocabulary) -> Vocabulary:
    """An integer may have either sign, unless it is known to be positive."""
    for typed in assumed.names.get("integer", []):
        name = escaped(_declared_name(typed, vocabulary))
        if vocabulary.is_sequence(name):
            assumed.restrictions.append(f"floor({typed}[i]) = {typed}[i]")
            continue
        facts = vocabulary.facts(name) if name in vocabulary.symbols else {}
        vocabulary = declared_in(vocabulary, {"counts": [unescaped(name)]})
        if f"{typed} > 0" not in assumed.relations:
            symbol = sp.Symbol(name, **facts | {"integer": True})
            vocabulary = replace(vocabulary, symbols=vocabulary.symbols | {name: symbol})
    return vocabulary


def _keep_to_the_pairs(kind: str, assumed: Assumed, vocabulary: Vocabulary) -> None:
    """A vocabulary has one group of independent names, and one of uncorrelated names.

    “Z is independent of X and Y” makes no such group, so state its covariances instead.
    """
    alone = {x for x, y in assumed.pairs[kind] if x == y}
    pairs = [(x, y) for x, y in assumed.pairs[kind] if x != y]
    names = {name for pair in pairs for name in pair}
    if all({x, y} <= alone or {(x, y), (y, x)} & {*pairs} for x, y in combinations(names, 2)):
        return
    assumed.names[kind] = sorted(alone)
    assumed.declare("random", names)
    assumed.declare("distributed", names if kind == "independent" else [])
    if any(vocabulary.is_sequence(escaped(_declared_name(x, vocabulary))) for x in names):
        assumed.unread.append(f"Sequences can only be {kind} all together, as in “X, Y {kind}”.")
    else:
        assumed.relations += [f"Cov({x}, {y}) = 0" for x, y in pairs]


def beyond_two_moments(line: Node, vocabulary: Vocabulary) -> bool:
    """Tell whether a line says more of a Poisson X, say, than its mean and variance could."""
    if vocabulary.reached(line).isdisjoint(vocabulary.distributed):
        return False
    if isinstance(line, tree.Call) and line.name in MOMENTS:
        degree = sum(_degree(part, vocabulary) for part in line.args)
        return degree * (2 if line.name == "Var" else 1) > 2
    is_bare = line.head in vocabulary.distributed
    return is_bare or any(beyond_two_moments(part, vocabulary) for part in line.children)


def _degree(node: Node, vocabulary: Vocabulary) -> float:
    """Return the degree of a polynomial in the random names, or else infinity."""
    if node.head in MOMENTS or vocabulary.reached(node).isdisjoint(vocabulary.random):
        return 0
    if node.head in vocabulary.definitions:
        return _degree(vocabulary.definitions[node.head].body, vocabulary)
    parts = [_degree(part, vocabulary) for part in node.children]
    match node:
        case tree.Name() | tree.Entry():
            return 1
        case tree.Add() | tree.Subtract() | tree.Negation() | tree.Sum():
            return max(parts)
        case tree.Multiply():
            return sum(parts)
        case tree.Divide() if not parts[1]:
            return parts[0]
        case tree.Power(_, tree.Number("2")):
            return 2 * parts[0]
    return math.inf


def _declared_name(name: str, vocabulary: Vocabulary) -> str:
    """Return the spelling under which a name is known: eps, say, for varepsilon."""
    for text in (name, f"{name}[1]"):
        try:
            return unescaped(parse(text, vocabulary).head or name)
        except NotationError:
            continue
    return name


def _off_the_diagonal(line: Relation, vocabulary: Vocabulary) -> tuple[Vocabulary, Relation | None]:
    """Cov(X_i, X_j) = 0 speaks of i ≠ j, and leaves the variances alone."""
    match line.left:
        case tree.Call("Cov", (first, second)) | tree.Call("E", (tree.Multiply(first, second),)):
            entries = isinstance(first, tree.Entry) and isinstance(second, tree.Entry)
        case _:
            entries = False
    if not entries or line.signs != ("==",) or first.head != second.head:
        return vocabulary, line
    indices = {index.head for index in (*first.children, *second.children)}
    if len(indices & vocabulary.indices.keys()) != 2 or vocabulary.reached(line.right) & indices:
        return vocabulary, line
    if line.left.head == "Cov" and line.right == tree.ZERO:
        return declared_in(vocabulary, {"uncorrelated": [unescaped(first.head)]}), None
    square = tree.call("E", tree.Power(first, tree.TWO))
    own = tree.call("Var", first) if line.left.head == "Cov" else square
    same = tree.call("KroneckerDelta", *first.children, *second.children)
    value = tree.Add(line.right, tree.Multiply(same, tree.Subtract(own, line.right)))
    return vocabulary, tree.relation(line.left, "==", value)
