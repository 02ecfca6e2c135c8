"""Prove one step, from the trees of its two lines.

True means proved, wherever both lines have a value. False and ``Stuck`` mean only that no proof
was found.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import sympy as sp

from ..budget import Budget
from ..language.errors import NotationError
from ..language.tree import Node
from ..language.vocabulary import Step, Vocabulary
from .claims import Claim
from .goals import Goal, Meaning, Values, assumed, goal_of, items
from .matrices import equations
from .matrices.any_size import AnySize
from .matrices.equations import gap_of, has_matrix
from .matrices.fixed_size import FixedSize, entries
from .matrices.operations import alike, is_matrix
from .matrices.tensor_contraction import gathered
from .normal_form import context_for
from .optima import Optimisation, is_optimum, same_optima
from .relations import OPPOSITE, equivalent, holds, proves
from .terms import Impossible, Stuck
from .to_sympy import Translator


def translator_for(vocabulary: Vocabulary, budget: Budget) -> Translator:
    return (AnySize if vocabulary.shapes else Translator)(vocabulary, budget)


def is_well_formed(step: Step, budget: Budget) -> bool:
    """Raise if a step's shapes or names do not fit. Prove nothing."""
    return bool(goal_of(step, translator_for(step.vocabulary, budget)))


def check_definition(vocabulary: Vocabulary, name: str, budget: Budget) -> None:
    """Raise if the shapes or names in a definition do not fit."""
    parameters = vocabulary.definitions[name].parameters
    values = [vocabulary.symbols.get(p, sp.Dummy(p, real=True)) for p in parameters]
    try:
        translator_for(vocabulary, budget).expand(name, values, {})
    except NotationError:
        # A parameter may borrow the name of a sequence, as y does in a density p(y).
        numbers = [sp.Dummy(real=True) if isinstance(v, sp.IndexedBase) else v for v in values]
        translator_for(vocabulary, budget).expand(name, numbers, {})


def proves_step(step: Step, budget: Budget) -> bool:
    """Prove that a line follows from the one before."""
    translator = translator_for(step.vocabulary, budget)
    if not isinstance(translator, AnySize):
        return _with_numbers(goal_of(step, translator), budget)
    if _with_matrices(goal_of(step, translator), translator):
        return True
    if not translator.words.had_choice:
        return False
    translator = AnySize(step.vocabulary, budget)
    translator.words.other_way = True
    return _with_matrices(goal_of(step, translator), translator)


def holds_at_sizes(step: Step, sizes: Mapping[str, int], budget: Budget) -> bool:
    """Prove a step with its matrices written out. A size that is not named is 2, or 3 for n."""
    translator = FixedSize(step.vocabulary, budget)
    translator.sizes |= sizes
    goal = goal_of(step, translator)
    goal = replace(goal, given=tuple(part for claim in goal.given for part in _entrywise(claim)))
    old, new = goal.lines
    if isinstance(old, Optimisation):
        return _with_numbers(replace(goal, old=_spread(old), new=_spread(new)), budget)
    if is_matrix(old) or is_matrix(new):
        parts = _entrywise(Claim(old, goal.relation, new))
        return all(proves(part, goal.facts, budget) for part in parts)
    return not _has_matrix(goal) and _with_numbers(goal, budget)


def contradicts(vocabulary: Vocabulary, given: Sequence[Node], budget: Budget) -> bool:
    """Prove that the assumptions cannot all be true."""
    translator = translator_for(vocabulary, budget)
    claims = [c for line in given for c in assumed(line, translator) if not has_matrix(c)]

    def is_denied(claim: Claim) -> bool:
        others = [other for other in claims if other is not claim]
        return proves(replace(claim, relation=OPPOSITE[claim.relation]), others, budget)

    try:
        context_for(claims, budget)
        return any(map(is_denied, claims))
    except Impossible:
        return True


def _with_numbers(goal: Goal, budget: Budget) -> bool:
    """Prove a step between lines that have no matrices left in them."""
    match goal.lines:
        case Claim() as old, Claim() as new:
            return equivalent(old, new, goal.kept, goal.lost, budget)
        case Optimisation() as old, Optimisation() as new:
            return same_optima(old, new, goal.facts, budget)
        case Optimisation() as old, answer:
            return is_optimum(old, items(answer), goal.facts, budget)
        case Values(olds), Values(news):
            pairs = zip(olds, news, strict=True)
            return all(proves(Claim(a, "==", b), goal.facts, budget) for a, b in pairs)
    return proves(Claim(goal.old, goal.relation, goal.new), goal.facts, budget)


def _with_matrices(goal: Goal, translator: AnySize) -> bool:
    old, new = goal.lines
    given, expectations = [c for c in goal.given if not has_matrix(c)], translator.expectations
    if goal.relation != "==" and isinstance(old, sp.Expr):
        translator.note_projections(old - new)
    if translator.met_cumulant or translator.met_entry and expectations.letters:
        given += expectations.entrywise()
    goal = replace(goal, given=(*given, *dict.fromkeys(translator.facts)))
    if not _has_matrix(goal):
        return _in_each_spelling(goal, translator)

    def number(value: sp.Expr, relation: str) -> bool:
        return _in_each_spelling(
            replace(goal, old=value, relation=relation, new=sp.S.Zero), translator
        )

    number(sp.S.Zero, "==")  # this raises if the lines have no value anywhere
    match old, new:
        case Optimisation(), _:
            free = not any(claim.gap.has(*old.variables) for claim in given)
            return is_matrix(new) and free and equations.is_vertex(translator, old, new, number)
        case Claim(), Claim() if has_matrix(old) and has_matrix(new):
            # The new line's solutions must lie where the old one has a value.
            lost = (condition for condition in goal.lost if not condition.is_evident)
            if not all(holds(context_for(goal.kept, translator.budget), c) for c in lost):
                return False
            gaps = gap_of(old), gap_of(new)
            return any(equations.is_multiple(*pair, number) for pair in (gaps, gaps[::-1]))
        case Claim() | Values(), _:
            return False
    return equations.is_zero(gap_of(Claim(old, goal.relation, new)), number)


def _in_each_spelling(goal: Goal, translator: AnySize) -> bool:
    """Take a number such as y'y as it stands, then with sums gathered, then entry by entry."""
    spellings: list[Callable[[sp.Expr], sp.Expr]] = [
        lambda expr: expr,
        lambda expr: gathered(translator.words, translator.expectations.resolved(expr)),
        translator.with_indices,
    ]
    tried, obstacle = [], None
    for spelt in map(goal.mapped, spellings):
        if spelt in tried:
            continue
        tried.append(spelt)
        try:
            if _with_numbers(spelt, translator.budget):
                return True
        except Impossible:
            raise
        except Stuck as stuck:
            obstacle = obstacle or stuck
    if obstacle:
        raise obstacle
    return False


def _has_matrix(goal: Goal) -> bool:
    return any(has_matrix(item) for line in goal.lines for item in items(line))


def _entrywise(claim: Claim) -> list[Claim]:
    if not has_matrix(claim):
        return [claim]
    gap_of(claim)  # this raises if it is not an equation
    pairs = zip(*alike(claim.left, claim.right), strict=True)
    return [replace(claim, left=left, right=right) for left, right in pairs]


def _spread(line: Meaning) -> Meaning:
    """Replace each vector, as an answer or as a variable, by its entries."""
    if isinstance(line, Optimisation):
        return replace(line, variables=entries(line.variables))
    return Values(entries(items(line)))
