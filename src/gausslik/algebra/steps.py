"""Decide one step of a derivation, by asking both the prover and the evaluator."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import sympy as sp

from .conditions import ONE, Need, Needs, compare
from .decisions import Decision, attempt, listed, weigh
from .evaluating import Opinion, can_hold, opinion
from .language.syntax import RELATIONS, NotationError, called, items
from .language.vocabulary import Vocabulary
from .limit import within
from .proving.steps import contradicts, holds_at_sizes, proves_step, read_step
from .terms import Impossible, Stuck

SECONDS_FOR_CONDITIONS = 2.0  # and likewise for finding an assumption that would settle a step

Trees = Sequence[ast.expr]


@dataclass(frozen=True)
class Step:
    """Two parsed lines, the relation that is claimed between them, and the assumptions."""

    before: ast.expr
    relation: str
    after: ast.expr
    given: Trees


def check_step(vocabulary: Vocabulary, step: Step, used: dict[str, None]) -> Decision:
    """Decide whether one line follows from the line before. Add the names met to ``used``."""
    lines = vocabulary, step.before, step.relation, step.after
    seen = _look(vocabulary, step, thorough=False)
    if seen.counterexample:
        # It is for the prover to say that a line is ill formed, even a false one.
        attempt(lambda: read_step(*lines, step.given, used))
        return Decision("refuted", seen.counterexample)
    proof = attempt(lambda: proves_step(*lines, step.given, used))
    if not (proof.proved or seen.is_nowhere_defined):
        seen = _look(vocabulary, step, thorough=True)
    decision = weigh(proof, seen)
    if decision.status == "refuted" or seen.is_nowhere_defined:
        return decision
    sizes = None if decision or seen.doubt else _small_sizes(vocabulary, step, seen)
    if sizes is not None and attempt(lambda: holds_at_sizes(*lines, step.given, sizes)).proved:
        words = " and ".join(f"${name} = {size}$" for name, size in sorted(sizes.items()))
        decision = Decision("checked", reason=words) if sizes else Decision("proved")
    if decision.status == "undecided":
        settling = partial(_settling, vocabulary, step)
        hint = None if proof.exhausted else within(SECONDS_FOR_CONDITIONS, settling)
        advice = f" It would be proved if you assumed {listed(hint)}." if hint else ""
        return replace(decision, reason=decision.reason + advice)
    conditions = within(SECONDS_FOR_CONDITIONS, lambda: _conditions(vocabulary, step))
    if conditions is None:
        return Decision("undecided", reason="The checker could not work out where it holds.")
    return replace(decision, conditions=conditions)


def refuse_contradiction(vocabulary: Vocabulary, given: Trees) -> None:
    """Raise if the assumptions provably contradict each other, for then anything would follow."""
    doubtful = given and not can_hold(vocabulary, given)
    if doubtful and attempt(lambda: contradicts(vocabulary, given)).proved:
        raise NotationError("The assumptions in given= cannot all be true.")


def _look(vocabulary: Vocabulary, step: Step, thorough: bool) -> Opinion:
    lines = vocabulary, step.before, step.relation, step.after
    seen = opinion(*lines, step.given, thorough=thorough)
    # The search may only have missed a narrow domain, so tell it where to look.
    if seen.is_nowhere_defined and (
        inside := within(SECONDS_FOR_CONDITIONS, lambda: _domain(vocabulary, step))
    ):
        closer = opinion(*lines, [*step.given, *inside], thorough=thorough)
        return closer if closer.agreed or closer.counterexample else seen
    return seen


def _small_sizes(vocabulary: Vocabulary, step: Step, seen: Opinion) -> dict[str, int] | None:
    """Choose sizes for the matrices, near n = 3 and p = 2, at which the assumptions can hold."""
    reached = vocabulary.reached(step.before, step.after, *step.given)
    shapes = [vocabulary.shapes[name] for name in reached & vocabulary.shapes.keys()]
    if not shapes:
        return None
    names = {size for shape in shapes for size in shape if not size.isdigit()}
    usual = {name: 3 if name == "n" else 2 for name in names | (reached & {"n"})}
    found = [
        {key.name: size for key, size in point.values.items() if key.name in {*usual, "n"}}
        for point in seen.agreed
    ]
    found = [sizes for sizes in found if sizes.keys() >= names]
    found += [] if step.given else [usual]

    def distance(sizes: dict[str, int]) -> int:
        gaps = (size - usual.get(name, 3) for name, size in sizes.items())
        return sum(gap if gap > 0 else -10 * gap for gap in gaps)

    return min(found, key=distance, default=None)


def _domain(vocabulary: Vocabulary, step: Step) -> list[ast.expr]:
    needs = Needs(vocabulary)
    found = needs.of(step.before) | needs.of(step.after)
    return [condition.tree for condition in found.values() if needs.is_plain(condition)]


def _conditions(vocabulary: Vocabulary, step: Step) -> tuple[str, ...]:
    """Return what the new line needs that the old line and the assumptions do not give."""
    needs = Needs(vocabulary)
    old = {key: c for line in (*step.given, step.before) for key, c in needs.of(line).items()}
    new = [condition for key, condition in needs.of(step.after).items() if key not in old]
    known = [*step.given, *(c.tree for c in old.values() if needs.is_everywhere(c))]
    loose = [c.tree for c in old.values() if c.necessary and not c.ranges and c.tree not in known]
    solved = [step.before] if isinstance(step.before, ast.Compare) else []
    shown: list[str] = []
    for condition in sorted(new, key=lambda c: _sign_of(c.tree) != ">"):
        text = needs.latex(condition)
        implied = text in shown or needs.latex(_strict(condition)) in shown
        if not implied and not _follows(needs, condition, known, solved, loose):
            shown.append(text)
    return tuple(shown)


def _sign_of(tree: ast.Compare) -> str:
    return RELATIONS[type(tree.ops[0])]


def _strict(condition: Need) -> Need:
    return replace(condition, tree=compare(condition.tree.left, ">", condition.tree.comparators[0]))


def _follows(
    needs: Needs, condition: Need, known: Trees, solved: Trees = (), loose: Trees = ()
) -> bool:
    """Prove a condition from what is known, and perhaps from an equation that is being solved.

    What is ``loose`` is known only at the value that the line's free indices have.
    """
    vocabulary, scope, bounds = needs.names, dict[str, ast.expr](), list[ast.expr]()
    ranges = [span for span in condition.ranges if not needs.is_usual(span)]
    if loose and not condition.ranges:
        free = set[str]().union(*map(needs.scene.free, loose)) & vocabulary.indices.keys()
        ranges = [(index, ONE, vocabulary.lasts[index]) for index in sorted(free)]
    for index, first, last in ranges:  # prove it for any one whole number between the limits
        scope[index] = any_one = ast.Name(name := f"{index}_any{len(scope)}")
        symbols = vocabulary.symbols | {name: sp.Symbol(name, integer=True)}
        vocabulary = replace(vocabulary, symbols=symbols)
        bounds.append(compare(any_one, ">=", needs.put(first, scope)))
        if not needs.is_endless(last):
            bounds.append(compare(any_one, "<=", needs.put(last, scope)))
    if not condition.ranges:
        known = [*known, *(needs.put(tree, scope) for tree in loose)]

    def holds(claim: ast.Compare) -> bool:
        claim, facts = needs.put(claim, scope), [*known, *bounds]
        left, sign, right = claim.left, _sign_of(claim), claim.comparators[0]
        for extra in ([], solved) if solved else ([],):
            try:
                if proves_step(vocabulary, left, sign, right, [*facts, *extra]):
                    return True
            except Impossible:
                return bool(bounds)  # the sum has no terms
            except (Stuck, NotationError):
                continue
        with suppress(Stuck, NotationError):
            if solved and sign == "!=" and not condition.ranges:
                return contradicts(vocabulary, [*facts, *solved, compare(left, "==", right)])
        return False

    return holds(condition.tree) or bool(condition.unless and all(map(holds, condition.unless)))


def _settling(vocabulary: Vocabulary, step: Step) -> list[str]:
    """Find a few assumptions under which an undecided step can be proved."""
    needs = Needs(vocabulary)

    def settles(extra: Sequence[Need]) -> bool:
        given = [*step.given, *(condition.tree for condition in extra)]
        lines = vocabulary, step.before, step.relation, step.after, given
        try:
            return proves_step(*lines) and bool(opinion(*lines, thorough=False).agreed)
        except (Stuck, NotationError, RecursionError):
            return False

    for guesses in _guesses(needs, step):
        guesses = [c for c in guesses if needs.is_plain(c) and not _follows(needs, c, step.given)]
        if guesses and settles(guesses):
            for guess in list(guesses):
                if (fewer := [c for c in guesses if c is not guess]) and settles(fewer):
                    guesses = fewer
            return [needs.latex(condition) for condition in guesses]
    return []


def _guesses(needs: Needs, step: Step) -> Iterator[list[Need]]:
    """Yield sets of assumptions to try: what the lines need, and then that names are positive."""
    vocabulary, lines = needs.names, (step.before, step.after)
    own = [c for line in lines for c in needs.of(line).values()]
    for line, answer in (lines, lines[::-1]):
        if isinstance(line, ast.Call) and "argm" in called(line) and "argm" not in called(answer):
            own += [
                Need(compare(value, ">"))
                for variable, value in zip(line.args[1:], items(answer), strict=False)
                for name in vocabulary.reached(variable)
                if vocabulary.symbols[name].is_nonnegative
            ]
    subscripts = (n.slice for line in lines for n in ast.walk(line) if isinstance(n, ast.Subscript))
    places = [
        int(text) for node in subscripts if (text := str(getattr(node, "value", ""))).isdigit()
    ]
    if max(places, default=0) > 1 and vocabulary.is_whole("n"):
        own.append(Need(compare(ast.Name("n"), ">=", ast.Constant(str(max(places))))))
    yield own
    yield [_strict(condition) for condition in own]
    names = sorted(needs.scene.free(step.before) | needs.scene.free(step.after))
    symbols = {
        name: vocabulary.symbols.get(name) for name in names if name not in vocabulary.definitions
    }
    numbers = [
        ast.Name(n) for n, s in symbols.items() if isinstance(s, sp.Symbol) and not s.is_integer
    ]
    yield own + [Need(compare(number, ">")) for number in numbers]
