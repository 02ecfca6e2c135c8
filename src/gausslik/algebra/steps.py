"""Choose the check that one step of a derivation needs."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from .decisions import SECONDS_TO_REFUTE, Decision, stopped
from .evaluating.search import satisfiable
from .language.syntax import NotationError, free_indices
from .language.vocabulary import Vocabulary
from .limit import within
from .proving.meaning import Reader
from .proving.optima import Optimum, check_objective, check_optimum
from .proving.relations import Setting, check_claim, check_equivalence
from .terms import Claim, Stuck


@dataclass(frozen=True)
class Step:
    """Two parsed lines, the relation that is claimed between them, and the assumptions."""

    before: ast.expr
    relation: str
    after: ast.expr
    given: Sequence[ast.expr]


def read_step(reader: Reader, step: Step) -> tuple[Any, Any, list[Claim]]:
    """Return the meaning of both lines, and everything that may be assumed."""
    old, new = reader.line(step.before), reader.line(step.after)
    claims, indices = assumptions(reader, step.given), reader.vocabulary.indices
    for name in sorted(free_indices(step.before, indices) | free_indices(step.after, indices)):
        index, last = _span(reader, name)
        claims.append(Claim(index, "<=", last))
    return old, new, claims


def check_step(vocabulary: Vocabulary, step: Step, used: dict[str, None]) -> Decision:
    """Decide whether one line follows from the line before. Add the names met to ``used``."""
    reader = Reader(vocabulary)
    reader.used = used
    try:
        old, new, given = read_step(reader, step)
    except Stuck as obstacle:
        return stopped(obstacle)
    return check_lines(old, step.relation, new, Setting(given, vocabulary.latex))


def assumptions(reader: Reader, given: Sequence[ast.expr]) -> list[Claim]:
    """Read what is given. An assumption with a free index holds for each of its values."""
    claims = []
    for tree in given:
        each = tuple(
            _span(reader, name) for name in sorted(free_indices(tree, reader.vocabulary.indices))
        )
        claims += [replace(claim, each=each) for claim in reader.line(tree)]
    return claims


def _span(reader: Reader, index: str) -> tuple[sp.Symbol, sp.Expr]:
    vocabulary = reader.vocabulary
    return vocabulary.symbols[index], reader.line(vocabulary.lasts[index])


def check_lines(old: Any, relation: str, new: Any, setting: Setting) -> Decision:
    if isinstance(old, sp.Expr) and isinstance(new, sp.Expr):
        return check_claim(Claim(old, relation, new), setting)
    if relation != "==":
        raise NotationError(f"{relation} can only stand between two expressions.")
    if isinstance(old, list) or isinstance(new, list):
        if not all(isinstance(line, list) and len(line) == 1 for line in (old, new)):
            raise NotationError(
                "In a chain of equations, each line must be one equation or inequality."
            )
        return check_equivalence(old[0], new[0], setting)
    if isinstance(old, Optimum) and isinstance(new, Optimum):
        return check_objective(old, new, setting)
    if isinstance(new, Optimum):
        old, new = new, old
    if isinstance(old, Optimum):
        return check_optimum(old, new if isinstance(new, tuple) else (new,), setting)
    if not (isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new)):
        raise NotationError("The two lines must list the same number of values.")
    return all_of([check_claim(Claim(a, "==", b), setting) for a, b in zip(old, new, strict=True)])


def all_of(verdicts: Iterable[Decision]) -> Decision:
    """Return the first verdict that is not a proof, if there is one."""
    return next((verdict for verdict in verdicts if not verdict), Decision("proved"))


def refuse_contradiction(claims: Sequence[Claim]) -> None:
    """Raise if the assumptions provably contradict each other, for then anything would follow."""
    if not claims or within(SECONDS_TO_REFUTE, lambda: satisfiable(claims)):
        return
    opposite = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
    for claim in claims:
        others = Setting([other for other in claims if other is not claim], refute=False)
        if check_claim(replace(claim, relation=opposite[claim.relation]), others):
            raise NotationError("The assumptions in given= cannot all be true.")
