"""The names that have been declared or defined."""

import ast
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from .syntax import names_in

Shape = tuple[str, str]  # rows and columns; a vector has the one column "1"


@dataclass(frozen=True)
class Definition:
    """A name for a line, which is read afresh wherever the name is used."""

    brackets: str  # "", "()" or "[]"
    parameters: tuple[str, ...]
    body: ast.expr
    shape: Shape | None = None


@dataclass
class Vocabulary:
    """The names that a line may use."""

    symbols: dict[str, Any] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    indices: dict[str, str] = field(default_factory=dict)  # each index and its last value
    lasts: dict[str, ast.expr] = field(default_factory=dict)  # the same last values, as trees
    shapes: dict[str, Shape] = field(default_factory=dict)  # of matrices and vectors
    symmetric: set[str] = field(default_factory=set)
    random: set[str] = field(default_factory=set)
    independent: set[str] = field(default_factory=set)
    uncorrelated: set[str] = field(default_factory=set)
    normal: set[str] = field(default_factory=set)
    moments: list[ast.expr] = field(default_factory=list)
    latex: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return list(self.symbols | self.definitions)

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

    def shape(self, name: str) -> Shape | None:
        return self.definitions[name].shape if name in self.definitions else self.shapes.get(name)

    def reached(self, *trees: ast.expr) -> set[str]:
        """Return the names that lines use, with those in the definitions that they use."""
        found: set[str] = set()
        waiting = list(trees)
        while waiting:
            new = names_in(waiting.pop()) - found
            found |= new
            waiting += [self.definitions[name].body for name in new & self.definitions.keys()]
        return found
