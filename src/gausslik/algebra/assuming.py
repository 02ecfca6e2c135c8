"""Put what a writer assumes into a vocabulary and a list of relations."""

import math
from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from .declarations import declared_in
from .language import tree
from .language.errors import NotationError
from .language.functions import MOMENTS, escaped, unescaped
from .language.parsing import parse
from .language.prose.assumptions import read_assumptions
from .language.tree import Node, Relation
from .language.vocabulary import Vocabulary


def assume(
    texts: Sequence[str], vocabulary: Vocabulary
) -> tuple[Vocabulary, list[Node], list[str]]:
    """Read assumptions such as ``a > 0`` and ``X_i iid``. Also say why any cannot be read."""
    assumed = read_assumptions(texts)
    names = {
        kind: [_declared_name(name, vocabulary) for name in found]
        for kind, found in assumed.names.items()
        if kind
        not in (
            "vectors",
            "matrices",
            "vector",
            "matrix",
            "scalar",
        )  # a size must be known before any line is read
    }
    if names.pop("all positive", None) is not None:
        numbers = (x for x, symbol in vocabulary.symbols.items() if isinstance(symbol, sp.Symbol))
        assumed.relations += [f"{unescaped(x)} > 0" for x in numbers if x not in "nijk"]
    fixed, distributed = names.pop("fixed", []), names.pop("distributed", [])
    names["counts"] = [x for x in names.get("counts", []) if not vocabulary.is_sequence(x)]
    if assumed.names:
        vocabulary = declared_in(vocabulary, names)
        random = {name for name in vocabulary.random if unescaped(name) not in fixed}
        laws = vocabulary.distributed.union(map(escaped, distributed))
        vocabulary = replace(vocabulary, random=frozenset(random), distributed=laws)
    relations: list[Node] = []
    for text in assumed.relations:
        try:
            line = parse(text, vocabulary)
        except NotationError as error:
            assumed.unread.append(str(error))
            continue
        if not isinstance(line, Relation):
            raise NotationError("Each assumption must be an equation or inequality, like 'a > 0'.")
        if (
            line.left.head == "norm"
            and line.signs == ("==",)
            and isinstance(line.right, tree.Number)
        ):  # x'x is what is met
            line = replace(line, sides=tuple(tree.Power(side, tree.TWO) for side in line.sides))
        vocabulary, kept = _off_the_diagonal(line, vocabulary)
        relations += [kept] if kept else []
    return vocabulary, relations, assumed.unread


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
