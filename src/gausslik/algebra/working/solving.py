"""Find the chain of equations that a line goes on with, and add the line to it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from ..evaluating import can_hold
from ..language import tree
from ..language.definitions import variables_of, varied
from ..language.errors import NotationError
from ..language.functions import MOMENTS
from ..language.lines import Line, leading_relation
from ..language.to_text import tidy, written
from ..language.tree import Node, Relation
from . import headings, steps
from .document import Document, Sides, Thread


def is_double(sides: Sides) -> bool:
    """Tell whether a line is like a < x < b."""
    return len(sides) == 3 and all(sign in ("<", "<=", ">", ">=") for sign, _ in sides[1:])


def as_equation(document: Document, sides: Sides) -> Relation:
    """In x = 6/2 = 3 the right side is rewritten, but in d/dx x² = 2x = 0 it is the left."""
    left, right, *rest = (document.parse(text) for _, text in sides)
    if is_double(sides):
        return Relation((left, right, *rest), tuple(sign for sign, _ in sides[1:]))
    if isinstance(right, tree.Tuple) and isinstance(left, tree.Expr):  # x = ±2
        factors: list[Node] = [tree.Subtract(left, root) for root in right.items]
        return document.relation(reduce(tree.Multiply, factors), "==")
    if rest[-1:] == [tree.ZERO] and document.free(left) & document.free(right):
        right = tree.ZERO
    return document.relation(left, "==" if sides[1][0] in "≈∝" else sides[1][0], right)


def problems(document: Document) -> Iterator[Thread]:
    """Yield the chains of equations, latest first, and each derivative as if it were set to 0."""

    def set_to_zero(slope: Node) -> Iterator[Thread]:
        condition = document.relation(slope, "==")
        if all(other.lines[0] != condition for other in document.threads):
            yield Thread([condition])

    for thread in reversed(document.threads):
        if thread.solves:
            yield thread
        elif document.is_slope(thread):
            yield from set_to_zero(thread.last)
    if optimum := document.optimum:
        for variable in optimum.variables:
            slope = document.parse(f"diff({written(optimum.objective)}, {written(variable)})")
            yield from set_to_zero(slope)


def first_order_conditions(document: Document, equation: Relation) -> Iterator[Thread]:
    """Yield the derivatives of the latest formula, set to 0, which may go without saying."""
    vocabulary, names = document.vocabulary, document.free(equation)
    formulas = [thread.last for thread in document.threads if not document.is_slope(thread)]
    is_apart = document.clause.role == "premise" or names.isdisjoint(
        document.free(*document.equations())
    )
    if document.is_exercise or not formulas or not is_apart or equation.signs != ("==",):
        return
    objective = formulas[-1].right if isinstance(formulas[-1], Relation) else formulas[-1]
    is_plain = equation.names.isdisjoint([*vocabulary.definitions, *MOMENTS, "diff"])
    # Two equations that never hold would agree.
    if is_plain and can_hold(vocabulary, [equation], document.knowledge.budget):
        for name in sorted(names.intersection(variables_of(objective, vocabulary)))[:4]:
            with suppress(NotationError):
                yield Thread([document.parse(f"diff({written(objective)}, {name}) = 0")])


def equivalent(document: Document, equation: Relation, threads: Iterable[Thread]) -> Thread | None:
    """Find a chain whose last line has the same solutions as an equation."""
    for thread in threads:
        line = _unhatted(document, equation, thread)
        is_asked_for = document.optimum and line.right == tree.ZERO
        is_worked_out = varied([line.left], document.vocabulary) and not is_asked_for
        if thread not in document.threads and is_worked_out:
            continue  # the line works out a derivative, and sets nothing to 0
        shares = document.is_exercise or document.free(line) & document.free(thread.last)
        if shares and document.holds(thread.last, "==", line, thread):
            return thread
    return None


def meant(document: Document, equation: Relation) -> Thread | None:
    """Find the chain that an equation was meant to go on with, though it does not follow."""
    vocabulary = document.vocabulary
    if document.optimum and varied([equation.left], vocabulary) and equation.right != tree.ZERO:
        return None
    if document.is_exercise:
        return next(problems(document), None)
    if document.clause.role == "premise" or document.brings_news(equation):
        return None
    is_identity = equation.left.head in vocabulary.definitions or varied([equation], vocabulary)
    for thread in problems(document):
        shares = document.free(_unhatted(document, equation, thread)) & document.free(thread.last)
        adds_a_slope = varied([equation.left], vocabulary) and not varied([thread.last], vocabulary)
        if shares and not adds_a_slope and (thread is document.threads[-1] or not is_identity):
            return thread
    return None


def gains(document: Document, thread: Thread, equation: Relation) -> bool:
    """Tell whether a line is true only by the equation above, and so has gained solutions."""
    if thread not in document.threads or document.free(equation) != document.free(thread.last):
        return False
    return not document.holds(equation.left, equation.sign, equation.right, thread)


def fixes(document: Document, thread: Thread, head: Node) -> bool:
    """Tell whether the one unknown of an equation above is all that a left side holds."""
    known = document.knowledge.values(document.equations(thread))
    unknowns = document.free(thread.last) - known.keys()
    return thread in document.threads and len(unknowns) == 1 and unknowns == document.free(head)


def solve(document: Document, thread: Thread, sides: Sides) -> None:
    """Add a line to a chain of equations."""
    if thread not in document.threads:
        document.begin(thread.lines, "given")
        thread = document.threads[-1]
    document.resume(thread)
    typed, before = as_equation(document, sides), thread.last
    line = _unhatted(document, typed, thread)
    text = written(typed) if sides[2:] else tidy(leading_relation(document.clause.text)[1])
    sign = "≈" if sides[1][0] == "≈" else "=="
    decision = steps.decide_in_units(document, thread, sign, line)
    statement = steps.append(document, thread, Line("==", line, text), decision)
    statement.line = replace(statement.line, tree=typed)
    statement.rival = before if statement.decision.status == "refuted" else None
    for name in document.free(typed) - document.free(line):
        document.define(tree.Name(name), tree.Name(headings.estimated(name)))
    if is_double(sides):
        return
    if not sides[2:] or typed.right == document.parse(sides[1][1]):
        steps.go_on(document, sides[2:])
        return
    for _, text in sides[1:-1]:
        steps.step(document, "==", replace(line, sides=(document.parse(text), line.right)), "")


def conclude(document: Document) -> None:
    """Take the point at which the slope is 0 as the answer to an optimum, and check it so."""
    optimum, answer = document.optimum, document.answer
    if not (optimum and answer and (thread := document.threads[-1]).solves):
        return
    solved = thread.last
    assert isinstance(solved, Relation)
    is_sound = all(x.decision for x in document.statements if x.thread is thread)
    is_solved = optimum.variables == (solved.left,) and solved.signs == ("==",)
    if is_sound and is_solved and document.free(solved.left).isdisjoint(solved.right.names):
        document.resume(answer)
        steps.step(document, "==", solved.right, written(solved.right))
        document.resume(thread)


def _unhatted(document: Document, equation: Relation, thread: Thread) -> Relation:
    """An unknown may put on a hat once it is solved for."""
    new, old = document.free(equation), document.free(thread.last)
    hatted = {name: headings.estimated(name) for name in new - old}
    return headings.renamed(equation, {x: bare for x, bare in hatted.items() if bare in old - new})
