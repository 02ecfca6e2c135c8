"""What is fixed during one search: the names in play, and the values that each may take."""

import ast
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp

from ..language.syntax import called
from ..language.vocabulary import Vocabulary
from .numbers.reals import Real, is_exact, sign

MOMENTS = frozenset({"E", "Var", "Cov"})


class Key(NamedTuple):
    """One number that a point chooses: a name, an entry of it, or a part of its law or formula."""

    name: str
    place: tuple[Any, ...] = ()
    role: str = ""  # or "mean", "variance", "covariance", "coefficient"


class Scene:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.random: set[str] = set()  # empty unless the step takes an expectation
        self.aliases: dict[str, ast.expr] = {}  # random names that are given by a formula
        self.in_moments: frozenset[str] = frozenset()  # the names that stated moments mention
        self._free: dict[ast.AST, frozenset[str]] = {}
        self._facts: dict[str, frozenset[tuple[str, bool]]] = {}

    def free(self, node: ast.AST) -> frozenset[str]:
        """Return the names that a line's value can depend on, through definitions too."""
        if node not in self._free:
            self._free[node] = frozenset()  # in case a definition is circular
            self._free[node] = frozenset(self._find_free(node))
        return self._free[node]

    def _find_free(self, node: ast.AST) -> set[str]:
        definitions = self.vocabulary.definitions
        match node:
            case ast.Name(id=name) if name in definitions:
                definition = definitions[name]
                own = definition.parameters if definition.brackets == "[]" else ()
                return {name, *self.free(definition.body).difference(own)}
            case ast.Name(id=name):
                return {name}
            case ast.Call(args=[body, ast.Name(id=bound), *limits]) if called(node) in _BINDERS:
                return set(self.free(body) - {bound}).union(*map(self.free, limits))
            case ast.Call() if (name := called(node)) in definitions:
                inside = self.free(definitions[name].body).difference(definitions[name].parameters)
                return {name}.union(inside, *map(self.free, node.args))
        return set().union(*map(self.free, ast.iter_child_nodes(node)))

    def facts(self, name: str) -> frozenset[tuple[str, bool]]:
        """Return what was declared of a number, a sequence's entries or a function's values."""
        if name not in self._facts:
            symbol = self.vocabulary.symbols[name]
            function = isinstance(symbol, sp.FunctionClass)
            stated = symbol.default_assumptions if function else symbol.assumptions0
            self._facts[name] = frozenset(item for item in stated.items() if item[1] is not None)
        return self._facts[name]

    def is_whole(self, name: str) -> bool:
        return name in self.vocabulary.symbols and ("integer", True) in self.facts(name)

    def is_positive(self, name: str) -> bool:
        return ("positive", True) in self.facts(name)

    def allows(self, key: Key, value: Real) -> bool:
        if key.role in ("covariance", "coefficient"):
            return True
        if key.role == "variance":
            return sign(value) >= 0
        if type(value) is int:
            return _allows(self.facts(key.name), value)
        if not is_exact(value) and any(fact == "rational" for fact, _ in self.facts(key.name)):
            return False
        return _allows(self.facts(key.name), Fraction(sign(value), 2))  # any fraction of its sign


_BINDERS = ("sum", "prod", "integral")


@lru_cache(4096)
def _allows(facts: frozenset[tuple[str, bool]], value: int | Fraction) -> bool:
    number = sp.Rational(value.numerator, value.denominator)
    return all(getattr(number, f"is_{fact}") == truth for fact, truth in facts)
