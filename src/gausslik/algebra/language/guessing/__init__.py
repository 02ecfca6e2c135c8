"""Guess the declarations for working that has none, by the customs of a textbook."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from ..errors import NotationError
from ..lines import sides_of, with_one_sign
from ..parsing import parse
from ..prose.assumptions import read_assumptions
from ..prose.clauses import clauses_of
from ..tree import Node, Relation
from ..vocabulary import Vocabulary
from .names import guess_names
from .roles import guess_roles, is_power_of_e
from .shapes import TRANSPOSE, guess_shapes, has_arrays_in

__all__ = ["guess", "is_power_of_e"]


def guess(
    texts: Sequence[str], given: Sequence[str], declare: Callable[[dict[str, Any]], Vocabulary]
) -> dict[str, Any]:
    """Return the arguments of ``Notation`` for some lines and their assumptions."""
    assumed = read_assumptions(given)
    formulas = [c.text for c in clauses_of(texts) if c.text and not c.is_standing]
    rows = [
        [with_one_sign(side, "+") for _, side in sides_of(text)]
        for text in (*formulas, *assumed.relations)
    ]
    sides = [side for row in rows for side in row] + assumed.mentioned
    has_arrays = has_arrays_in(sides, assumed.names)
    if has_arrays:  # a prime is then a transpose, and no part of a name
        sides = [TRANSPOSE.sub(" ", side) for side in sides]
    names = guess_names(sides, heads=[row[0] for row in rows if row[1:]])
    draft = declare(names)
    lines = [_drafted(row, draft, has_arrays) for row in rows]
    shapes = guess_shapes(lines, names["real"], assumed.names) if has_arrays else {}
    return _with_shapes(guess_roles(lines, names, assumed.names), shapes)


def _drafted(sides: Sequence[str], draft: Vocabulary, has_arrays: bool) -> Node:
    """Read a line as well as a first guess allows. What fails is reported later, in earnest."""
    found = []
    for side in sides:
        with suppress(NotationError):
            found.append(parse(TRANSPOSE.sub(".T ", side) if has_arrays else side, draft))
    return Relation(tuple(found), ("==",) * (len(found) - 1))


def _with_shapes(names: dict[str, Any], shapes: dict[str, dict[str, str]]) -> dict[str, Any]:
    """Take the arrays, their sizes and the identity out of the other kinds of name."""
    arrays = shapes.get("vectors", {}) | shapes.get("matrices", {})
    taken = {*arrays, *" ".join(arrays.values()).split()}
    taken |= {name for name in names["real"] if arrays and re.fullmatch("I(_.)?", name)}
    kinds = ("real", "counts", "sequences", "functions")
    return names | {kind: [x for x in names[kind] if x not in taken] for kind in kinds} | shapes
