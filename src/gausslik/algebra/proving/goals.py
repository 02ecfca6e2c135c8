"""What is to be proved: the meaning of two lines, their side conditions and what is given."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from ..language import tree
from ..language.errors import NotationError
from ..language.functions import MOMENTS
from ..language.tree import Node
from ..language.vocabulary import Step
from ..side_conditions import SideCondition, side_conditions
from .claims import Claim, Limits, as_facts, denominators
from .matrices import equations
from .matrices.any_size import AnySize
from .matrices.equations import gap_of, has_matrix
from .matrices.fixed_size import entries
from .optima import Optimisation, check_answer
from .terms import Cumulant, Stuck, declared
from .to_sympy import Translator


@dataclass(frozen=True)
class Values:
    """A line that lists values, such as the place of an optimum."""

    items: tuple[Any, ...]

    def mapped(self, change: Callable[[Any], Any]) -> "Values":
        return Values(tuple(map(change, self.items)))


Meaning = Any  # of a line: a number or a matrix, a Claim, an Optimisation or Values


def items(line: Meaning) -> tuple[Meaning, ...]:
    return line.items if isinstance(line, Values) else (line,)


@dataclass(frozen=True)
class Goal:
    old: Meaning
    relation: str
    new: Meaning
    given: tuple[Claim, ...]
    needs: tuple[Claim, ...]  # the side conditions of the assumptions and of both lines
    lost: tuple[Claim, ...]  # those of them that only the old line has

    @property
    def facts(self) -> list[Claim]:
        """What holds wherever both lines have a value."""
        return [*self.given, *as_facts(self.needs)]

    @property
    def kept(self) -> list[Claim]:
        """What holds wherever the new line has a value."""
        return [*self.given, *as_facts(c for c in self.needs if c not in self.lost)]

    def mapped(self, change: Callable[[Any], Any]) -> "Goal":
        old, new = (x.mapped(change) if hasattr(x, "mapped") else change(x) for x in self.lines)
        claims = (tuple(c.mapped(change) for c in x) for x in (self.given, self.needs, self.lost))
        return Goal(old, self.relation, new, *claims)

    @property
    def lines(self) -> tuple[Meaning, Meaning]:
        return self.old, self.new


def goal_of(step: Step, translator: Translator) -> Goal:
    """Translate a step, or raise if it is ill formed. An optimum comes before its value."""
    vocabulary, lines = step.vocabulary, [step.before, step.after]
    stated = [line for line in step.given if vocabulary.reached(line) & MOMENTS]
    trees = [line for line in step.given if line not in stated]
    if vocabulary.reached(*lines) & MOMENTS:  # stated moments say nothing about other lines
        trees += stated
        translator.governing |= vocabulary.reached(*stated) & vocabulary.symbols.keys()
    if isinstance(translator, AnySize):
        _make_rules(translator, trees, lines)
    given, needs = list[Claim](), list[Claim]()
    for line in trees:
        given += (claims := assumed(line, translator))
        sides = [side for claim in claims for side in (claim.left, claim.right)]
        spans, own = claims[0].spans, _conditions(line, sides, translator)
        needs += [replace(condition, spans=spans + condition.spans) for condition in own]
    if isinstance(translator, AnySize):
        translator.met_entry = translator.met_cumulant = False
    (old, old_needs), (new, new_needs) = (_meaning(line, translator) for line in lines)
    if isinstance(new, Optimisation) and not isinstance(old, Optimisation):
        old, new = new, old
    _check_shapes(old, step.relation, new)
    for name in sorted((step.before.names | step.after.names) & vocabulary.indices.keys()):
        index, _, last = _limits(name, translator)
        given.append(Claim(index, "<=", last))
    lost = tuple(condition for condition in old_needs if condition not in needs + new_needs)
    return Goal(old, step.relation, new, tuple(given), (*needs, *old_needs, *new_needs), lost)


def assumed(line: Node, translator: Translator) -> list[Claim]:
    """Translate an assumption. It holds for each value of a free index, unless it is about them."""
    assert isinstance(line, tree.Relation)
    vocabulary = translator.vocabulary
    names = vocabulary.reached(line) & vocabulary.symbols.keys()
    indices = () if all(map(vocabulary.is_whole, names)) else line.names & vocabulary.indices.keys()
    spans = tuple(_limits(index, translator) for index in sorted(indices))
    return [replace(_claim(link, translator, {}), spans=spans) for link in line.links()]


def _limits(index: str, translator: Translator) -> Limits:
    vocabulary = translator.vocabulary
    return vocabulary.symbols[index], sp.S.One, translator.scalar(vocabulary.indices[index], {})


def _claim(line: tree.Relation, translator: Translator, scope: dict[str, Any]) -> Claim:
    left, right = (translator.quantity(side, scope) for side in line.sides)
    return Claim(left, line.sign, right)


def _meaning(line: Node, translator: Translator) -> tuple[Meaning, list[Claim]]:
    """Return a line's meaning and its side conditions."""
    match line:
        case tree.Optimum(name, objective, by):
            variables = tuple(map(translator.variable, by))
            if len(set(variables)) < len(variables):
                raise NotationError(f"{name} names a variable twice.")
            value = translator.scalar(objective, {})
            needs = tuple(_conditions(objective, [value], translator))
            squared = tuple(translator.variable(x) for x in by if isinstance(x, tree.Power))
            return Optimisation(1 if name == "argmax" else -1, value, variables, needs, squared), []
        case tree.Relation():
            claim = _claim(line, translator, {})
            return claim, _conditions(line, [claim.left, claim.right], translator)
    values = tuple(translator.quantity(item, {}) for item in tree.items(line))
    meaning = Values(values) if isinstance(line, tree.Tuple) else values[0]
    return meaning, _conditions(line, values, translator)


def _conditions(line: Node, sides: Sequence[Any], translator: Translator) -> list[Claim]:
    vocabulary = translator.vocabulary
    written = side_conditions(line, vocabulary, translator.budget)
    found = [claim for condition in written if (claim := _condition(condition, translator))]
    if vocabulary.reached(line) & {"diff", "inv"}:
        found += [claim for entry in entries(sides) for claim in denominators(entry)]
    return found


def _condition(condition: SideCondition, translator: Translator) -> Claim | None:
    """Translate a side condition, unless it is plainly met."""
    scope, spans = dict[str, Any](), list[Limits]()
    try:
        with ExitStack() as sums:
            for span in condition.ranges:
                first, last = (translator.scalar(end, scope) for end in (span.first, span.last))
                scope[span.index] = sums.enter_context(translator.deeper(1))
                spans.append((scope[span.index], first, last))
            needed = [condition.implied or condition.enough]
            if condition.unless and _claim(condition.unless[-1], translator, scope).is_evident:
                needed = list(condition.unless[:-1])  # for a power whose exponent is not negative
            claims = [_claim(line, translator, scope) for line in needed]
    except Stuck:
        return Claim(sp.nan, "!=", necessary=False)  # it can be neither assumed nor proved
    if not claims or has_matrix(claims[0]):
        return None
    # A symbol with no assumptions may be complex, and then has a log though it is not positive.
    real = all(declared(x).get("real") for x in claims[0].gap.free_symbols if type(x) is sp.Symbol)
    necessary = bool(condition.implied) and (real or claims[0].relation == "!=")
    return Claim(claims[0].gap, claims[0].relation, spans=tuple(spans), necessary=necessary)


def _check_shapes(old: Meaning, relation: str, new: Meaning) -> None:
    match old, new:
        case Optimisation(), Optimisation():
            if set(old.variables) != set(new.variables):
                raise NotationError("Both lines must optimise over the same variables.")
        case Optimisation(), _:
            if not any(map(has_matrix, (*items(new), *old.variables))):
                check_answer(old, items(new))
        case Claim(), Claim():
            for claim in filter(has_matrix, (old, new)):
                gap_of(claim)
        case _ if has_matrix(old) or has_matrix(new):
            gap_of(Claim(old, relation, new))


def _make_rules(translator: AnySize, given: Sequence[Node], lines: Sequence[Node]) -> None:
    """Turn the given equations between matrices into rules, before the lines are read."""
    vocabulary = translator.vocabulary
    chosen = (x for line in lines if isinstance(line, tree.Optimum) for x in line.variables)
    names = vocabulary.reached(*chosen) & vocabulary.symbols.keys()
    variables = [vocabulary.symbols[name] for name in names]
    for claim in (claim for line in given for claim in assumed(line, translator)):
        if has_matrix(claim):
            if translator.words.mentions(gap_of(claim), *variables):
                raise Stuck("an assumption constrains the variable")
            if not claim.spans:
                equations.assume(translator, claim)
        elif claim.spans and claim.gap.has(Cumulant):
            translator.expectations.lift(claim)
