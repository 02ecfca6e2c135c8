"""Decide a step that has matrices in it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from .decisions import SECONDS_TO_PROVE, Decision, decide, describe, stopped
from .evaluating.search import first_found, satisfiable
from .language.syntax import NotationError, called
from .language.vocabulary import Vocabulary
from .limit import within
from .proving.matrices.anysize import AnySize
from .proving.matrices.fixed import FixedSize
from .proving.matrices.reading import alike, is_matrix
from .proving.matrices.words import Letter, Sum
from .proving.optima import Optimum
from .proving.relations import Setting, proves
from .steps import Step, all_of, check_lines, read_step
from .terms import Claim, Stuck


def check_matrix_step(vocabulary: Vocabulary, step: Step, used: dict[str, None]) -> Decision:
    """Try for a proof at any size, and then for a verdict at fixed sizes."""
    reader = AnySize(vocabulary)
    reader.used = used
    with suppress(Stuck, RecursionError):
        _assume(reader, step)
        old, new, given = read_step(reader, step)
        lines = [old, new, *given]
        if not reader.met_matrix and not any(map(_has_matrix, lines)):
            return check_lines(old, step.relation, new, Setting(given, vocabulary.latex))
        given = [claim for claim in given if not _has_matrix(claim)]
        if within(2 * SECONDS_TO_PROVE, lambda: _proved(reader, old, step.relation, new, given)):
            return Decision("proved")
    try:
        verdict = within(3 * SECONDS_TO_PROVE, lambda: _at_fixed_sizes(vocabulary, step))
    except Stuck as obstacle:
        return stopped(obstacle)
    return stopped() if verdict is None else verdict


def _assume(reader: AnySize, step: Step) -> None:
    """Turn the given matrix equations into rules, before the lines are read."""
    words = reader.words
    optima = [line for line in (step.before, step.after) if called(line) in ("argmax", "argmin")]
    variables = [reader.variable(arg) for line in optima for arg in line.args[1:]]  # type: ignore[attr-defined]
    for claim in filter(_has_matrix, (c for tree in step.given for c in reader.line(tree))):
        gap, lead = _gap(claim), None
        if words.mentions(gap, *variables):
            raise Stuck("an assumption constrains the variable")
        # y = X b + e says what y is.
        if is_matrix(claim.left) and is_matrix(claim.right) and len(claim.left.terms) == 1:
            [word] = claim.left.terms
            if (
                len(word) == 1
                and word[0].cols == "1"
                and not words.mentions(claim.right, words.bases[word[0].name])
            ):
                lead = word
        words.assume_zero(gap, lead)


def _has_matrix(line: Any) -> bool:
    if isinstance(line, Claim):
        return is_matrix(line.left) or is_matrix(line.right)
    return any(map(_has_matrix, line)) if isinstance(line, list | tuple) else is_matrix(line)


def _gap(claim: Claim) -> Any:
    if claim.relation != "==":
        raise NotationError(f"{claim.relation} cannot stand between matrices.")
    left, right = alike(claim.left, claim.right)
    return left - right


def _proved(reader: AnySize, old: Any, relation: str, new: Any, given: list[Claim]) -> bool:
    def zero(matrix: Sum) -> bool:
        return all(proves(Claim(c, "==", sp.S.Zero), given) for c in matrix.terms.values())

    if isinstance(new, Optimum):
        old, new = (old, new) if isinstance(old, Optimum) else (new, old)
    if isinstance(old, Optimum) and is_matrix(new):
        return relation == "==" and _is_vertex(reader, old, new, given, zero)
    if is_matrix(old) or is_matrix(new):
        if any(isinstance(line, list | tuple) for line in (old, new)):
            raise NotationError("One line is a matrix and the other is not.")
        return zero(_gap(Claim(old, relation, new)))
    if _has_matrix(old) or _has_matrix(new):
        if not all(isinstance(x, list) and len(x) == 1 and _has_matrix(x) for x in (old, new)):
            return False
        gaps = _gap(old[0]), _gap(new[0])
        return relation == "==" and any(
            _is_multiple(*pair, given, zero) for pair in (gaps, gaps[::-1])
        )
    for spell in (lambda expr: expr, reader.with_indices):
        claims = [_mapped(claim, spell) for claim in given + reader.facts]
        setting = Setting(claims, refute=False)
        if check_lines(_mapped(old, spell), relation, _mapped(new, spell), setting):
            return True
    return False


def _mapped(line: Any, change: Callable[[sp.Expr], sp.Expr]) -> Any:
    if isinstance(line, Claim):
        return replace(line, left=change(line.left), right=change(line.right))
    if isinstance(line, Optimum):
        return replace(line, objective=change(line.objective))
    if isinstance(line, list | tuple):
        return type(line)(_mapped(part, change) for part in line)
    return change(line)


def _is_multiple(
    first: Sum, second: Sum, given: Sequence[Claim], zero: Callable[[Sum], bool]
) -> bool:
    """Prove that one matrix is the other times a nonzero number, and perhaps an inverse."""
    words = first.words
    inverses = [words.inverse(matrix) for matrix in list(words.inverted.values())]
    moved = [first, *(m @ first for m in inverses if m.shape[1] == first.shape[0])]
    for candidate in moved:
        if candidate.shape == second.shape and second.terms and second.lead in candidate.terms:
            ratio = sp.cancel(candidate.terms[second.lead] / second.terms[second.lead])
            nonzero = (proves(Claim(part, "!=", sp.S.Zero), given) for part in sp.fraction(ratio))
            if all(nonzero) and zero(candidate - second * ratio):
                return True
    return False


def _is_vertex(
    reader: AnySize,
    optimum: Optimum,
    answer: Sum,
    given: Sequence[Claim],
    zero: Callable[[Sum], bool],
) -> bool:
    """Prove that a quadratic is stationary at a vector, and that its Hessian is definite."""
    [base, *others] = optimum.variables
    if (
        others
        or not reader.is_declared(base)
        or any(c.left.has(base) or c.right.has(base) for c in given)
    ):
        return False
    alike(reader.declared(base.name), answer)
    words, letter = reader.words, Letter(base.name, *answer.shape)
    slope = reader.jacobian(-optimum.way * optimum.objective, letter).T
    hessian = reader.jacobian(slope, letter)
    if words.mentions(hessian, base) or words.mentions(answer, base):
        return False
    if not hessian.terms or not all(
        words.is_square(word) and proves(Claim(c, ">", sp.S.Zero), given)
        for word, c in hessian.terms.items()
    ):
        return False
    definite = () in hessian.terms or words.is_inverted(hessian)
    return definite and zero(reader.replaced(slope, letter, answer))


def _at_fixed_sizes(vocabulary: Vocabulary, step: Step) -> Decision:
    reader = FixedSize(vocabulary)
    old, new, claims = read_step(reader, step)
    given = [part for claim in claims for part in _entrywise(claim)]
    setting = Setting(given, vocabulary.latex)
    if (
        is_matrix(old)
        and not isinstance(new, Optimum)
        or is_matrix(new)
        and not isinstance(old, Optimum)
    ):
        verdict = all_of(
            _in_entry(check_lines(c.left, "==", c.right, setting), place)
            for place, c in enumerate(_entrywise(Claim(old, step.relation, new)), 1)
        )
    elif isinstance(old, list) and isinstance(new, list) and _has_matrix([old, new]):
        verdict = _compare_systems(_entrywise(old[0]), _entrywise(new[0]), setting)
    else:
        verdict = check_lines(_spread(old), step.relation, _spread(new), setting)
    sizes = " and ".join(f"${name} = {size}$" for name, size in sorted(reader.sizes.items()))
    if verdict.status == "refuted":
        return replace(
            verdict, counterexample=f"Take {sizes}. " * bool(sizes) + verdict.counterexample
        )
    if verdict and sizes:
        # Assumptions that cannot hold at these sizes would let anything through.
        if any(c.relation != "==" for c in given) and not satisfiable(given):
            raise Stuck(f"the assumptions may not hold at {sizes}")
        return Decision("checked", reason=sizes)
    return verdict


def _in_entry(verdict: Decision, place: int) -> Decision:
    if verdict.status != "refuted":
        return verdict
    return replace(verdict, counterexample=f"{verdict.counterexample[:-1]}, in entry {place}.")


def _entrywise(claim: Claim) -> list[Claim]:
    if not _has_matrix(claim):
        return [claim]
    _gap(claim)
    pairs = zip(*alike(claim.left, claim.right), strict=True)
    return [replace(claim, left=left, right=right) for left, right in pairs]


def _spread(line: Any) -> Any:
    """Replace a vector, as an answer or as a variable, by its entries."""
    if isinstance(line, Optimum):
        return replace(line, variables=_spread(line.variables))
    if isinstance(line, tuple):
        return tuple(e for part in line for e in (part if is_matrix(part) else [part]))
    return tuple(line) if is_matrix(line) else line


def _compare_systems(old: list[Claim], new: list[Claim], setting: Setting) -> Decision:
    def refute() -> str | None:
        for true, false, words in (
            (new, old, "the new formula holds and the old one"),
            (old, new, "the old formula holds and the new one"),
        ):
            found = first_found(
                lambda point, false=false: None if all(map(point.satisfies, false)) else point,  # type: ignore[misc]
                [],
                [*setting.given, *true],
            )
            if found:
                return f"{describe(found, setting.latex)}{words} does not."
        return None

    return decide(lambda: False, refute)
