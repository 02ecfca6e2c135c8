"""Prove equations between matrices, and optima over a vector, for any size."""

from collections.abc import Callable
from itertools import product
from typing import Any

import sympy as sp

from ...language.errors import NotationError
from ..claims import Claim
from ..optima import Optimisation
from ..size_limits import expandable
from ..terms import Stuck
from .any_size import AnySize
from .noncommutative import Letter, MatrixSum
from .operations import alike, is_matrix

Proves = Callable[[sp.Expr, str], bool]  # whether a number stands in this relation to zero

MAX_INVERSES = 3


def has_matrix(line: Any) -> bool:
    if isinstance(line, Claim):
        return is_matrix(line.left) or is_matrix(line.right)
    return is_matrix(line)


def gap_of(claim: Claim) -> Any:
    if claim.relation != "==":
        raise NotationError(f"{claim.relation} cannot stand between matrices.")
    left, right = alike(claim.left, claim.right)
    return left - right


def assume(translator: AnySize, claim: Claim) -> None:
    """Turn a given equation between matrices into a rule."""
    words, gap, lead = translator.words, gap_of(claim), None
    if translator.expectations.unknown_in(gap):
        return translator.expectations.assume(gap)
    # y = X b + e says what y is.
    if is_matrix(claim.left) and is_matrix(claim.right) and len(claim.left.terms) == 1:
        [word] = claim.left.terms
        if len(word) == 1 and not words.mentions(claim.right, *words.ingredients(word)[:1]):
            lead = word if word[0].name in words.declared else None
        elif word in gap.terms and word != gap.lead:
            # The left side may be rewritten too, if it has a letter that the right side lacks.
            others = {letter.name for other in claim.right.terms for letter in other}
            if any(letter.name not in others for letter in word) and words.choose_other_way():
                lead = word
    words.assume_zero(gap, lead)
    if len(gap.terms) == 2 and gap.terms.get((), sp.S.Zero).is_nonzero:
        # Of square matrices, A B = I says that B A = I.
        word = gap.lead
        for k in range(1, len(word)):
            if word[k].rows == gap.shape[0]:
                turned = words.of(word[k:] + word[:k]) * gap.terms[word]
                words.assume_zero(turned + words.of((), gap.shape[0]) * gap.terms[()])


def is_zero(matrix: MatrixSum, proves: Proves) -> bool:
    """Prove a matrix zero, if need be after multiplying by matrices that have inverses."""
    words, (rows, cols) = matrix.words, matrix.shape
    met = {letter.name for word in matrix.terms for letter in word}
    undone = [m for name, m in words.inverted.items() if name in met][-MAX_INVERSES:]
    lefts = [words.of((), rows), *(m for m in undone if m.shape[0] == rows)]
    rights = [words.of((), cols), *(m for m in undone if m.shape[0] == cols)]
    return any(
        all(proves(c, "==") for c in (left @ matrix @ right).terms.values())
        for left, right in product(lefts, rights)
    )


def is_multiple(first: MatrixSum, second: MatrixSum, proves: Proves) -> bool:
    """Prove that one matrix is the other times a nonzero number, and perhaps an inverse."""
    words = first.words
    if first.shape != second.shape:
        first = first.T
    inverses = [words.inverse(matrix) for matrix in list(words.inverted.values())]
    moved = [first, *(m @ first for m in inverses if m.shape[1] == first.shape[0])]
    for candidate in moved:
        if candidate.shape == second.shape and second.terms and second.lead in candidate.terms:
            ratio = sp.cancel(
                expandable(candidate.terms[second.lead] / second.terms[second.lead], 100)
            )
            nonzero = (proves(part, "!=") for part in sp.fraction(ratio))
            if all(nonzero) and is_zero(candidate - second * ratio, proves):
                return True
    return not first.terms and not second.terms


def is_vertex(
    translator: AnySize, optimum: Optimisation, answer: MatrixSum, proves: Proves
) -> bool:
    """Prove that a quadratic is stationary at a vector, and that its Hessian is definite."""
    [base, *others] = optimum.variables
    if others or not translator.is_declared(base):
        return False
    alike(translator.declared(base.name), answer)
    if not all(proves(c.gap, c.relation) for c in optimum.needs if c.gap.has(base)):
        raise Stuck("the objective may be undefined for some candidates")
    words, letter = translator.words, Letter(base.name, *answer.shape)
    slope = translator.jacobian(-optimum.way * optimum.objective, letter).T
    hessian = translator.jacobian(slope, letter)
    if words.mentions(hessian, base) or words.mentions(answer, base):
        return False
    if not hessian.terms or not all(
        words.is_square(word) and proves(c, ">") for word, c in hessian.terms.items()
    ):
        return False
    definite = () in hessian.terms or words.is_inverted(hessian)
    return definite and is_zero(translator.replaced(slope, letter, answer), proves)
