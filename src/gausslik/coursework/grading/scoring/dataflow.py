"""See which lines of a notebook two answers share, by reading its code from top to bottom."""

import ast
import re
import warnings

Line = tuple[int, int, str]  # a cell's place, a statement's line, and a name that it sets

_DECLARATIONS = {"Symbol", "symbols", "IndexedBase"}


def parse(cell: str) -> list[ast.stmt]:
    """Return a cell's statements, or none if it is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(re.sub(r"(?m)^[%!].*", "", cell)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def lines_behind(cells: list[str]) -> list[set[Line]]:
    """Return, for each cell, the statements from which the answer that it records is made.

    After `r = y - m` in one cell, two later cells that both use r share that line.
    """
    behind: dict[str, set[Line]] = {}
    found = []
    for place, cell in enumerate(cells):
        recorded: set[Line] = set()
        for statement in parse(cell):
            reads, sets = names_in(statement)
            lines = set().union(*(behind.get(name, ()) for name in reads))
            if "work" in reads:
                recorded |= lines
            for name in sets:
                own = {(place, statement.lineno, name)}
                behind[name] = set() if name == "work" or _declares(statement) else lines | own
        found.append(recorded)
    return found


def names_in(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """Return the notebook's names that a statement reads, and those that it sets or changes."""
    reads, sets, private = set(), set(), set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load()):
                reads.add(name)
            case ast.Name(name):
                sets.add(name)
            case ast.Subscript(ast.Name(name), _, ast.Store()):
                sets.add(name)
            case ast.AugAssign(ast.Name(name)):
                reads.add(name)
            case ast.arg(name):
                private.add(name)
            case ast.comprehension(target):
                private |= {part.id for part in ast.walk(target) if isinstance(part, ast.Name)}
    if isinstance(statement, ast.FunctionDef):
        return reads - private - sets, {statement.name}
    return reads - private, sets - private


def _declares(statement: ast.stmt) -> bool:
    """Say whether a statement only makes sympy symbols, in which no slip can lie."""
    called = getattr(getattr(statement, "value", None), "func", None)
    return getattr(called, "attr", getattr(called, "id", "")) in _DECLARATIONS
