"""What a step needs that its writer did not state: its conditions, or what would settle it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from . import evaluating
from .budget import Budget
from .language import tree
from .language.errors import NotationError
from .language.substitution import Values, substitute
from .language.to_latex import typeset
from .language.tree import ONE, Name, Node, Relation, relation
from .language.vocabulary import Step, Vocabulary
from .proving import Impossible, Stuck, contradicts, proves_step
from .side_conditions import IndexRange, SideCondition, side_conditions


def domain(step: Step, budget: Budget) -> list[Node]:
    """Return assumptions under which both lines have a value."""
    found = _conditions(step.vocabulary, [step.before, step.after], budget)
    return [c.enough for c in found.values() if _is_plain(c, step.vocabulary)]


def unmet_conditions(step: Step, budget: Budget) -> tuple[str, ...]:
    """Return, in LaTeX, what the new line needs that the old line and the assumptions lack."""
    vocabulary = step.vocabulary
    if not (new := _conditions(vocabulary, [step.after], budget)):
        return ()
    old = _conditions(vocabulary, [*step.given, step.before], budget)
    sure = [c for c in old.values() if c.implied == c.enough]
    known = [*step.given, *(c.enough for c in sure if _is_for_every_index(c, vocabulary))]
    loose = [c.enough for c in sure if not c.ranges and c.enough not in known]
    solved = [step.before] if isinstance(step.before, Relation) else []
    shown: list[str] = []
    for condition in sorted((new[key] for key in new if key not in old), key=_is_weak):
        text = _latex(condition, vocabulary)
        if text in shown or _latex(_strict(condition), vocabulary) in shown:
            continue
        if not _follows(condition, vocabulary, known, budget, solved, loose):
            shown.append(text)
    return tuple(shown)


def settling_assumptions(step: Step, budget: Budget) -> list[str]:
    """Return, in LaTeX, a few assumptions under which an undecided step can be proved."""
    vocabulary = step.vocabulary

    def settles(extra: Sequence[SideCondition]) -> bool:
        assumed = replace(step, given=(*step.given, *(c.enough for c in extra)))
        with suppress(Stuck, NotationError, RecursionError):
            if proves_step(assumed, budget):
                return bool(evaluating.search(assumed, budget, thorough=False).agreed)
        return False

    for candidates in _candidates(step, budget):
        plain = (c for c in candidates if _is_plain(c, vocabulary))
        guesses = [c for c in plain if not _follows(c, vocabulary, step.given, budget)]
        if guesses and settles(guesses):
            for guess in list(guesses):
                if (fewer := [c for c in guesses if c is not guess]) and settles(fewer):
                    guesses = fewer
            return [_latex(condition, vocabulary) for condition in guesses]
    return []


def enough_entries(entries: Iterable[tree.Entry], vocabulary: Vocabulary) -> list[Relation]:
    """Return the n ≥ 3 that an entry such as x_3 needs."""
    places = [x.value for entry in entries for x in entry.indices if isinstance(x, tree.Number)]
    if max(places, default=0) < 2 or not vocabulary.is_whole("n"):
        return []
    return [relation(Name("n"), ">=", tree.number(max(places)))]


def _candidates(step: Step, budget: Budget) -> Iterator[list[SideCondition]]:
    """Yield sets of assumptions to try: what the lines need, and then that names are positive."""
    vocabulary, lines = step.vocabulary, (step.before, step.after)
    own = list(_conditions(vocabulary, lines, budget).values())
    for line, answer in (lines, lines[::-1]):
        if isinstance(line, tree.Optimum) and not isinstance(answer, tree.Optimum):
            own += [
                SideCondition(relation(value, ">"))
                for variable, value in zip(line.variables, tree.items(answer), strict=False)
                if vocabulary.facts(tree.variable_name(variable)).get("nonnegative")
            ]
    entries = (node for line in lines for node in line.walk() if isinstance(node, tree.Entry))
    own += map(SideCondition, enough_entries(entries, vocabulary))
    yield own
    yield [_strict(condition) for condition in own]
    names = sorted(vocabulary.reached(*lines) - vocabulary.definitions.keys())
    numbers = [x for x in names if isinstance(vocabulary.symbols.get(x), sp.Symbol)]
    reals = (Name(name) for name in numbers if not vocabulary.is_whole(name))
    yield own + [SideCondition(relation(name, ">")) for name in reals]


def _conditions(
    vocabulary: Vocabulary, lines: Sequence[Node], budget: Budget
) -> dict[Any, SideCondition]:
    """Return the conditions that have a name in them, under keys that make repeats one."""
    found = {}
    for line in lines:
        for condition in side_conditions(line, vocabulary, budget):
            names = vocabulary.reached(condition.enough)
            ranges = [r for r in condition.ranges if r.index in names or not r.is_usual(vocabulary)]
            if not names.isdisjoint([*vocabulary.names, *(r.index for r in ranges)]):
                found[condition.enough, condition.source, *ranges] = condition
    return found


def _is_plain(condition: SideCondition, vocabulary: Vocabulary) -> bool:
    """Tell whether the relation alone, as an assumption, says what the condition says."""
    return all(span.is_usual(vocabulary) for span in condition.ranges)


def _is_for_every_index(condition: SideCondition, vocabulary: Vocabulary) -> bool:
    indices = vocabulary.reached(condition.enough) & vocabulary.indices.keys()
    return _is_plain(condition, vocabulary) and indices <= {r.index for r in condition.ranges}


def _is_weak(condition: SideCondition) -> bool:
    return condition.enough.sign != ">"


def _strict(condition: SideCondition) -> SideCondition:
    sign = "<" if "<" in condition.enough.sign else ">"
    return replace(condition, enough=replace(condition.enough, signs=(sign,)))


def _latex(condition: SideCondition, vocabulary: Vocabulary) -> str:
    text = typeset(condition.enough, vocabulary)
    for span in condition.ranges:
        if span.index in vocabulary.reached(condition.enough) and not span.is_usual(vocabulary):
            within = Relation((span.first, Name(span.index), span.last), ("<=", "<="))
            text += rf" \ ({typeset(within, vocabulary)})"
    return text


def _follows(
    condition: SideCondition,
    vocabulary: Vocabulary,
    known: Sequence[Node],
    budget: Budget,
    solved: Sequence[Node] = (),
    loose: Sequence[Node] = (),
) -> bool:
    """Prove a condition from what is known, and perhaps from an equation that is being solved.

    What is ``loose`` is known at one value of each index: x[i] != 0, from a line that has 1/x[i].
    """
    ranges = [span for span in condition.ranges if not span.is_usual(vocabulary)]
    if not condition.ranges:
        free = sorted(vocabulary.reached(*loose) & vocabulary.indices.keys())
        ranges = [IndexRange(index, ONE, vocabulary.indices[index]) for index in free]
    vocabulary, values, bounds = _any_one_of(ranges, vocabulary)
    here = [] if condition.ranges else [substitute(x, values, vocabulary) for x in loose]
    facts = (*known, *here, *bounds)

    def holds(claim: Relation) -> bool:
        left, right = (substitute(side, values, vocabulary) for side in claim.sides)
        for given in dict.fromkeys([facts, (*facts, *solved)]):
            try:
                if proves_step(Step(vocabulary, left, claim.sign, right, given), budget):
                    return True
            except Impossible:
                return bool(bounds)  # the sum has no terms
            except (Stuck, NotationError):
                continue
        with suppress(Stuck, NotationError):
            if solved and claim.sign == "!=" and not condition.ranges:
                equal = relation(left, "==", right)
                return contradicts(vocabulary, [*facts, *solved, equal], budget)
        return False

    return holds(condition.enough) or bool(condition.unless and all(map(holds, condition.unless)))


def _any_one_of(
    ranges: Sequence[IndexRange], vocabulary: Vocabulary
) -> tuple[Vocabulary, Values, list[Node]]:
    """Stand a new whole number in for each index, of which only its bounds are known."""
    values, bounds = Values(), list[Node]()
    for span in ranges:
        values[span.index] = any_one = Name(f"{span.index}_any{len(values)}")
        symbol = sp.Symbol(any_one.name, integer=True)
        vocabulary = replace(vocabulary, symbols=vocabulary.symbols | {any_one.name: symbol})
        bounds.append(relation(any_one, ">=", substitute(span.first, values, vocabulary)))
        if not span.is_endless:
            bounds.append(relation(any_one, "<=", substitute(span.last, values, vocabulary)))
    return vocabulary, values, bounds
