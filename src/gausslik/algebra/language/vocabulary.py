"""The names that have been declared or defined."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

import sympy as sp

from .tree import Binder, Call, Node

MEMORY = 5000  # results
RANDOM = ("random", "independent", "uncorrelated", "normal")  # each of these kinds is random

Result = TypeVar("Result")
Shape = tuple[str, str]  # rows and columns; a vector has the one column "1"


@dataclass(frozen=True)
class Definition:
    """A name for a line, which is read afresh wherever the name is used."""

    brackets: str  # "", "()" or "[]"
    parameters: tuple[str, ...]
    body: Node
    shape: Shape | None = None
    squares: frozenset[int] = frozenset()  # the places of parameters such as the σ of L(μ, σ²)


@dataclass(frozen=True)
class Vocabulary:
    """The names that a line may use."""

    symbols: dict[str, Any] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    indices: dict[str, Node] = field(default_factory=dict)  # each index and its last value
    shapes: dict[str, Shape] = field(default_factory=dict)  # of matrices and vectors
    symmetric: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()
    independent: frozenset[str] = frozenset()
    uncorrelated: frozenset[str] = frozenset()
    normal: frozenset[str] = frozenset()
    distributed: frozenset[str] = frozenset()  # those with a law that is known by two moments
    moments: tuple[Node, ...] = ()
    latex: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return list(self.symbols | self.definitions)

    def facts(self, name: str) -> dict[str, bool]:
        """Return what was declared of a number, a sequence's entries or a function's values."""
        symbol = self.symbols[name]
        function = isinstance(symbol, sp.FunctionClass)
        stated = symbol.default_assumptions if function else symbol.assumptions0
        return {fact: truth for fact, truth in stated.items() if truth is not None}

    def is_function(self, name: str) -> bool:
        if name in self.definitions:
            return self.definitions[name].brackets == "()"
        return isinstance(self.symbols.get(name), sp.FunctionClass)

    def is_sequence(self, name: str) -> bool:
        """Tell whether a name takes subscripts, as a vector or a matrix also does."""
        if name in self.definitions:
            return self.definitions[name].brackets == "[]" or bool(self.shape(name))
        return isinstance(self.symbols.get(name), sp.IndexedBase)

    def is_whole(self, name: str) -> bool:
        symbol = None if name in self.definitions else self.symbols.get(name)
        return isinstance(symbol, sp.Symbol) and bool(symbol.is_integer)

    def parameters(self, name: str) -> tuple[str, ...]:
        return self.definitions[name].parameters if name in self.definitions else ()

    def shape(self, name: str) -> Shape | None:
        return self.definitions[name].shape if name in self.definitions else self.shapes.get(name)

    def reached(self, *trees: Node) -> frozenset[str]:
        """Return the names that the lines' values can depend on, through definitions too."""
        return frozenset().union(*map(self._reached_from, trees))

    @cached_property
    def memory(self) -> dict[Any, Any]:
        """What has been worked out of lines with these names: see `remembered`."""
        return {}

    @cached_property
    def _reached(self) -> dict[Node, frozenset[str]]:
        return {}

    def _reached_from(self, node: Node) -> frozenset[str]:
        if node.names.isdisjoint(self.definitions):
            return node.names
        if node not in self._reached:
            self._reached[node] = frozenset()  # in case a definition is circular
            self._reached[node] = self._through_definitions(node) | {node.head} - {""}
        return self._reached[node]

    def _through_definitions(self, node: Node) -> frozenset[str]:
        if isinstance(node, Binder):
            inside = self.reached(node.body) - {node.variable.name}
            return inside | self.reached(node.low, node.high)
        found = self.reached(*node.children)
        if definition := self.definitions.get(node.head):
            # A function's bare name stands for it at its own parameters.
            given = isinstance(node, Call) or definition.brackets == "[]"
            found |= self.reached(definition.body).difference(definition.parameters * given)
        return found


def remembered(work: Callable[[Node, Vocabulary], Result]) -> Callable[[Node, Vocabulary], Result]:
    """Work something out only once for a line, however often a class's workings hold it."""

    @wraps(work)
    def once(line: Node, vocabulary: Vocabulary) -> Result:
        if (key := (work, line)) not in vocabulary.memory:
            if len(vocabulary.memory) > MEMORY:
                vocabulary.memory.clear()
            vocabulary.memory[key] = work(line, vocabulary)
        return vocabulary.memory[key]

    return once


@dataclass(frozen=True)
class Step:
    """Two lines, the relation that is claimed between them, and what is assumed."""

    vocabulary: Vocabulary
    before: Node
    relation: str
    after: Node
    given: tuple[Node, ...] = ()
