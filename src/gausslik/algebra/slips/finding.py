"""Choose among the edits that pass the screen, and have the prover confirm one."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from ..budget import Budget, BudgetExceeded
from ..language import tree
from ..language.definitions import opened
from ..language.multiplying_out import regrouped
from ..language.shapes import Shapes
from ..language.to_latex import RELATION_LATEX, typeset
from ..language.to_text import written
from ..language.tree import Node, Span
from ..language.vocabulary import Step
from .changes import rewritten
from .edits import (
    DIRECTION,
    EITHER,
    GRAVE,
    KINDS,
    OPERATION,
    SIGN,
    SUM_OR_PRODUCT,
    TURNED,
    UNEQUAL,
    Edit,
    Setting,
)
from .places import PRODUCTS, SUMS, factors, places
from .screen import SCREEN_WORK, Screen

PROOFS = 6  # the most edits that the prover is asked about

Follows = Callable[[str, Node], object]  # whether a line would follow, with some sign before it


@dataclass(frozen=True)
class Slip:
    """A false line as it was typed, cut round the part that is wrong."""

    before: str
    fault: str
    after: str
    kind: str  # a sentence
    mended: str = ""  # the whole line, in LaTeX, if one small edit mends it

    @property
    def is_slight(self) -> bool:
        """Whether it is a slip of the pen. A lost term or another operation may be a wrong idea."""
        return self.kind not in GRAVE

    @property
    def words(self) -> str:
        return f"Look at `{self.fault}`. {self.kind}"


def find_slip(
    step: Step, follows: Follows, budget: Budget, known: Sequence[Node] = ()
) -> Slip | None:
    """Find one small edit with which a false line ``follows``. It may draw on ``known`` lines."""
    line, vocabulary = step.after, step.vocabulary
    if step.relation != "==":
        return _turned(step, follows)
    if isinstance(step.before, tree.Optimum) and isinstance(line, tree.Optimum):
        return _in_an_optimum(step.before, line, step, follows, budget)
    if any(isinstance(x, tree.Tuple | tree.Optimum) for x in (step.before, line)):
        return None
    new = rewritten(step.before, line, vocabulary)
    follows = cache(follows)  # edits in different places may give one line
    for edit, *rivals in islice(_likeliest(step, new, budget, known), PROOFS):
        if follows("==", edit.line):
            others = (_slip(x, step, new) for x in rivals[:2] if follows("==", x.line))
            return _widened(_slip(edit, step, new), others)
    return Slip(*_cut(new), UNEQUAL) if new else None


def _widened(slip: Slip, rivals: Iterable[Slip]) -> Slip:
    """If an edit elsewhere would do as well, we cannot know which was meant. Show both parts."""
    line = slip.before + slip.fault + slip.after
    start, end = len(slip.before), len(line) - len(slip.after)
    for rival in (x for x in rivals if x.before + x.fault + x.after == line):
        first, last = len(rival.before), len(line) - len(rival.after)
        if last <= start or end <= first:
            span = Span(line, min(start, first), max(end, last))
            return Slip(*_cut(span), EITHER if slip.is_slight else UNEQUAL, slip.mended)
    return slip


def _turned(step: Step, follows: Follows) -> Slip | None:
    """In a chain of bounds, too many edits would mend a line. Try only the other sign."""
    turned = step.relation.translate(TURNED)
    if turned == step.relation or not follows(turned, step.after):
        return None
    mended = f"{RELATION_LATEX[turned]} {typeset(step.after, step.vocabulary)}"
    return Slip("", step.relation, f" {step.after.span.typed}", DIRECTION, mended)


def _in_an_optimum(
    old: tree.Optimum, new: tree.Optimum, step: Step, follows: Follows, budget: Budget
) -> Slip | None:
    other = replace(new, name="argmin" if new.name == "argmax" else "argmax")
    if follows("==", other):
        kind = "Largest and smallest are mixed up there."
        return Slip(*_cut(_name_of(new.span)), kind, typeset(other, step.vocabulary))
    inner = replace(step, before=old.objective, after=new.objective)
    slip = find_slip(inner, lambda sign, x: follows(sign, replace(new, objective=x)), budget)
    if not slip or not slip.mended:
        return None
    head = typeset(replace(new, objective=tree.ZERO), step.vocabulary).removesuffix("0")
    return replace(slip, mended=rf"{head} \left[ {slip.mended} \right]")


def _likeliest(
    step: Step, new: Span | None, budget: Budget, known: Sequence[Node]
) -> Iterator[list[Edit]]:
    """Yield each edit that passes the screen, likeliest first, with any that are as likely.

    The likeliest gives a line built of parts that were already there, in the lines nearby.
    """
    vocabulary, waiting = step.vocabulary, list[Edit]()
    written_out = opened(step.before, vocabulary, replace(vocabulary, definitions={}))
    nearby = [step.before, written_out, *known]
    shape = cache(lambda part: regrouped(part, vocabulary).keys())
    familiar = {frozenset(shape(part)) for line in nearby for part in line.walk()}

    def novelty(line: Node) -> int:
        is_familiar = frozenset(shape(line)) in familiar
        parts = [x for _, x in tree.terms(line)] if isinstance(line, SUMS) else line.children
        if isinstance(line, PRODUCTS):
            parts = [place.node for place, _ in factors(line) if place.node.names]
        return 0 if is_familiar else 1 + sum(map(novelty, parts))

    def rank(edit: Edit) -> tuple[bool, bool, int, int, int]:
        node = edit.place.node
        is_unknown = isinstance(edit.place.around, tree.Relation) and isinstance(node, tree.Name)
        return (
            is_unknown,
            edit.kind in GRAVE,
            novelty(edit.line),
            edit.place.depth,
            -node.span.start,
        )

    with suppress(BudgetExceeded, RecursionError), budget.part(SCREEN_WORK) as work:
        screen = Screen(step, work)
        setting = Setting([step.before, step.after, *known], Shapes(vocabulary), screen)
        suspects = [
            place
            for place in places(step.after)
            if isinstance(place.node, tree.Relation)
            or _overlap(place.node.span, new or place.node.span)
        ]
        for edits_at in KINDS:
            edits = (edit for place in suspects for edit in edits_at(place, setting))
            waiting += [edit for edit in edits if screen.passes(edit.line)]
            signed = [edit.place for edit in waiting if edit.kind == SIGN]
            # A sign inside a product is that of the whole product.
            waiting = [x for x in waiting if x.kind != SIGN or not any(map(x.place.is_in, signed))]
            waiting.sort(key=rank)
            # An edit that makes the line stranger waits, in case a later kind does better.
            can_wait = edits_at in KINDS[:2]
            while waiting and not (can_wait and novelty(waiting[0].line) > novelty(step.after)):
                best = waiting.pop(0)
                yield [best, *(edit for edit in waiting if rank(edit)[:3] == rank(best)[:3])]
    yield from ([edit] for edit in waiting)


def _overlap(first: Span, second: Span) -> Span | None:
    shared = Span(first.text, max(first.start, second.start), min(first.end, second.end))
    return shared if shared.typed and first.text == second.text else None


def _name_of(call: Span) -> Span:
    name = re.split(r"[ _^(\[{]", call.typed)[0] or call.typed
    return call._replace(end=call.start + len(name))


def _cut(span: Span) -> tuple[str, str, str]:
    return span.text[: span.start], span.typed, span.text[span.end :]


def _slip(edit: Edit, step: Step, new: Span | None) -> Slip:
    node, line, kind = edit.part or edit.place.node, step.after, edit.kind
    span = _overlap(node.span, new) if new else node.span
    if span is None:  # what the edit changed was only copied, so it is the new part that is out
        span, kind = new or node.span, "It is out by a factor."
    elif kind == SIGN:  # it stands at the front, however much of the term was copied
        span = span._replace(start=node.span.start)
    if kind in (OPERATION, SUM_OR_PRODUCT) and node.head:  # point to its name
        span = _name_of(span)
    if "sign" in kind and (sign := re.search(r"[-+−]\s*$", span.text[: span.start])):
        span = span._replace(start=sign.start())
    before, fault, after = _cut(span)
    if isinstance(line, tree.Relation) and (node is line or not line.span.typed):
        # Its sides were read one at a time.
        left, right = (side.span.typed or written(side) for side in line.sides[:2])
        between = line.sign.replace("==", "=")
        if node is line:
            before, fault, after = f"{left} ", between, f" {right}"
        elif any(part.span == node.span for part in line.left.walk()):
            after += f" {between} {right}"
        else:
            before = f"{left} {between} {before}"
    return Slip(before, fault, after, kind, typeset(edit.line, step.vocabulary))
