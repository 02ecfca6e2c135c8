"""The names that have been declared or defined."""

import ast
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Definition:
    """A name for a line, which is read afresh wherever the name is used."""

    brackets: str  # "", "()" or "[]"
    parameters: tuple[str, ...]
    body: ast.expr


@dataclass
class Vocabulary:
    """The names that a line may use."""

    symbols: dict[str, Any] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    indices: dict[str, str] = field(default_factory=dict)  # each index and its last value
    shapes: dict[str, tuple[str, str]] = field(default_factory=dict)  # of matrices and vectors
    symmetric: set[str] = field(default_factory=set)
    latex: dict[str, str] = field(default_factory=dict)
