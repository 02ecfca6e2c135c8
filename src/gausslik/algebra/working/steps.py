"""Add a step to a chain, and judge it against all that stands above it."""

from contextlib import suppress
from dataclasses import replace

from ..decision import Decision
from ..language import tree
from ..language.definitions import can_define
from ..language.errors import NotationError
from ..language.lines import Line
from ..language.to_text import tidy, written
from ..language.tree import Node, Relation
from . import headings, trials
from .document import Document, Sides, Statement, Thread
from .unknown_rules import withheld

_UNITS_DIFFER = "The numbers agree, but not with these units. Look at the conversion."
_NUMBERS_DIFFER = "The values differ, unless a number that has no unit was meant to have one."


def go_on(document: Document, sides: Sides, left: Node | None = None) -> None:
    """Add each side to the chain that is being written. ``left`` is shown before the first."""
    if not document.threads:
        raise NotationError("Nothing stands above it, so it cannot start with a sign.")
    for sign, text in sides:
        line, last = document.parse(text), document.threads[-1].last
        if not isinstance(last, Relation):
            step(document, sign, line, text).left = left
        elif sign in ("==", "≈"):
            step(document, sign, replace(last, sides=(last.left, line)), text).goes_on = True
        else:
            raise NotationError("Write one inequality on each line, with both its sides.")
        left = None


def step(document: Document, sign: str, line: Node, text: str) -> Statement:
    """Add a line to the chain that is being written, or to the one that an aside broke into."""
    thread = document.threads[-1]
    decision = decide_in_units(document, thread, sign, line)
    if not decision and text in document.clause.units and not thread.solves:
        with suppress(NotationError):  # the m of 0.5 m may be a name after all
            product = document.parse(typed := document.clause.units[text].typed)
            if as_product := decide(document, thread, sign, product):
                line, text, decision = product, typed, as_product
    if not decision and (sign, line) == ("==", tree.ZERO) and document.is_slope(thread):
        return document.begin([document.relation(thread.last, "==")], "given")
    earlier = _interrupted(document, thread)
    with suppress(ValueError):  # the line may be of another kind than the earlier chain
        if earlier and not decision and (resumed := decide(document, earlier, sign, line)):
            document.resume(earlier)
            thread, decision = earlier, resumed
    return append(document, thread, Line(sign, line, tidy(text) or written(line)), decision)


def _interrupted(document: Document, thread: Thread) -> Thread | None:
    """Return the chain that this one broke into: an exercise's own, or any, if it took one line."""
    numbers = {s.number for s in document.statements if s.thread is thread}
    is_aside = len(numbers) == 1 and document.threads[1:] and document.clause.number not in numbers
    earlier = document.answer or (document.threads[-2] if is_aside else thread)
    return earlier if earlier is not thread and earlier.solves == thread.solves else None


def decide(document: Document, thread: Thread, sign: str, line: Node) -> Decision:
    varying: list[str] = []
    with suppress(NotationError):  # in L(p) ∝ …, it is p that a constant is free of
        varying += sorted(document.free(document.parse(headings.arguments_in(thread.title))))
    return document.knowledge.decide(thread.last, sign, line, document.equations(thread), varying)


def decide_in_units(document: Document, thread: Thread, sign: str, line: Node) -> Decision:
    """Decide a step by its numbers as they stand, or else in SI units."""
    old, was_mixed = thread.in_si, thread.mixes_units
    document.note_units(thread, line)
    decision, new = decide(document, thread, sign, line), thread.in_si
    must_agree = old and new and not thread.solves
    if not (old or new) or (decision and not must_agree):
        return decision
    claim = old or thread.last, sign, new or line
    if converted := document.knowledge.decide(*claim, document.equations(thread)):
        return converted
    if decision:
        return Decision("undecided", reason=_UNITS_DIFFER)
    if decision.status == "refuted" and (was_mixed or thread.mixes_units):
        return Decision("undecided", reason=_NUMBERS_DIFFER)
    return decision


def _carry_on(document: Document, thread: Thread, line: Line) -> None:
    """After a slip in rewriting a name's formula, later lines are checked against the new one."""
    name, own = thread.lines[0], document.own_definitions()
    is_rewritten = isinstance(name, tree.Name) and name.name in own and line.relation == "=="
    if is_rewritten and thread.is_exact and can_define(name, line.tree, document.vocabulary):
        document.define(name, line.tree)


def append(document: Document, thread: Thread, line: Line, decision: Decision) -> Statement:
    claim, equations = (thread.last, line.relation, line.tree), document.equations(thread)
    if not decision:
        decision = trials.as_a_system(document, claim, equations) or decision
    decision = document.knowledge.with_missing(decision, *claim, equations)
    if not (decision.missing or document.knowledge.is_exact):
        decision = withheld(decision, thread.last, line.tree, document.vocabulary)
    if thread is not document.answer:  # whose slips the exercise finds, knowing its own route
        decision = document.knowledge.with_slip(decision, *claim, equations)
    trials.settle(document, claim, thread, decision)
    document.knowledge.facts += decision.values
    if decision.status == "refuted" and not (decision.missing or document.is_exercise):
        _carry_on(document, thread, line)
    thread.lines.append(line.tree)
    thread.is_exact &= line.relation in ("==", "≈", "∝")
    statement = document.note("step", replace(line, reason=document.clause.reason), thread)
    statement.decision = decision
    return statement
