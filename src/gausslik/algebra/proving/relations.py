"""Decide an equality or an ordering, or whether two of them say the same."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy as sp

from ..budget import Budget
from .calculus import integrate
from .claims import Claim, as_facts, denominators
from .normal_form import Context, context_for
from .normal_form.assumptions import enter
from .normal_form.elementary import absolute, exp, log
from .normal_form.equality import equal
from .normal_form.factorising import divide, factorise
from .normal_form.known_signs import sign_from_facts
from .normal_form.polynomials import ONE, Form, is_zero, single
from .normal_form.series import is_series
from .normal_form.signs import proved_atom_sign, proved_sign, proved_term_sign
from .sign_sets import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    REAL,
    SIGNS,
    ZERO,
    Sign,
    flipped,
    sign_of_sum,
)
from .size_limits import built, put
from .terms import Cases, Corner, Impossible, Reciprocal, Stuck, Summed

OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def proves(claim: Claim, given: Sequence[Claim], budget: Budget) -> bool:
    """Prove a claim wherever both of its sides have a value."""
    sides = [integrate(side, given, budget) for side in (claim.left, claim.right)]
    if sides[0] is sp.oo and sides[1] is sp.oo:
        return 0 in SIGNS[claim.relation]
    claim = Claim(sides[0], claim.relation, sides[1])
    series = any(is_series(total) for side in sides for total in side.atoms(Summed))
    try:
        if any(_proves(claim, given, budget, closes) for closes in {False, series}):
            return True
        return _by_recurrence(claim, budget)
    except Cases as split:
        if any(case in given for case in split.cases):
            raise
        known = [*given, *as_facts(c for side in sides for c in denominators(side))]
        return all(follows(claim, [case, *known], budget) for case in split.cases)


def _by_recurrence(claim: Claim, budget: Budget) -> bool:
    """Prove an identity by Gamma(x + 1) = x Gamma(x) alone, with binomials written as factorials.

    Both sides are then one analytic function, so they agree even at a k outside 0 to n.
    """
    gammas = (sp.gamma, sp.factorial, sp.binomial)
    parts = [part for part in sp.preorder_traversal(claim.gap) if part.args]
    plain = all(isinstance(part, (sp.Add, sp.Mul, sp.Pow, *gammas)) for part in parts)
    if claim.relation != "==" or not plain or not claim.gap.has(*gammas):
        return False

    def gamma(x: sp.Expr) -> sp.Expr:
        shift, rest = x.as_coeff_Add()
        if shift not in range(-9, 10) or not rest:
            return built(sp.gamma, x)
        return sp.Function("gamma of", real=True)(rest) * sp.rf(rest, shift)

    values = {
        part: gamma(part.args[0] + int(part.func is sp.factorial))
        for part in parts
        if part.func in gammas[:2]
    }
    for n, k in (part.args for part in parts if part.func is sp.binomial):
        values[sp.binomial(n, k, evaluate=False)] = gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1)
    ctx = context_for([], budget)
    return is_zero(ctx.form(put(claim.gap, values)))


def follows(claim: Claim, given: Sequence[Claim], budget: Budget) -> bool:
    """Prove a claim, or else that what is given never happens."""
    try:
        return proves(claim, given, budget)
    except Impossible:
        return True


def _proves(claim: Claim, given: Sequence[Claim], budget: Budget, closes: bool) -> bool:
    sides, allowed = [claim.left, claim.right], SIGNS[claim.relation]
    ctx = context_for(given, budget, bounds=claim.relation != "==", closes=closes)
    if claim.left == claim.right and not claim.left.has(sp.nan, sp.zoo, Corner, Reciprocal):
        return 0 in allowed
    if claim.relation != "==":
        # Terms that both sides share drop out here, before their squares are multiplied out.
        terms = sp.Add.make_args(sp.Add(*(-t for t in sp.Add.make_args(sides[1])), sides[0]))
        if sign_of_sum(proved_sign(ctx, ctx.form(term)) for term in terms) <= allowed:
            return True
        if (joined := _under_one_sum(terms)) and proved_sign(ctx, ctx.form(joined)) <= allowed:
            return True
    left, right = map(ctx.form, sides)
    if equal(ctx, left, right):
        return 0 in allowed
    if claim.relation == "==":
        return bool(given) and sign_from_facts(ctx, left - right) == ZERO
    return any(proved_sign(ctx, gap) <= allowed for gap in _gaps(ctx, left, right))


def _under_one_sum(terms: Sequence[sp.Expr]) -> sp.Expr | None:
    """Join multiples of sums over one range, so that they can be compared term by term."""
    index, bodies, ranges = sp.Dummy("i", integer=True), [], set()
    for term in terms:
        factor, total = term.as_independent(Summed, as_Add=False)
        if not isinstance(total, Summed):
            return None
        bodies.append(factor * total.args[0].xreplace({total.args[1]: index}))
        ranges.add(total.args[2:])
    return Summed(sp.Add(*bodies), index, *ranges.pop()) if len(ranges) == 1 else None


def _gaps(ctx: Context, left: Form, right: Form) -> Iterator[Form]:
    """Yield forms that have the sign of left - right."""
    yield left - right
    signs = proved_sign(ctx, left) | proved_sign(ctx, right)
    if signs <= POSITIVE:
        yield log(ctx, left) - log(ctx, right)
    if signs <= NONNEGATIVE:
        yield left * left - right * right
    logs = (left - right).split(lambda atom: atom.kind == "log")
    scales = [absolute(ctx, c) for monomial, c in logs.items() if monomial]
    for scale in dict.fromkeys([ONE, *scales[:1]] if scales and signs <= REAL else []):
        if proved_sign(ctx, scale) <= POSITIVE:
            first, second = (exp(ctx, divide(ctx, side, scale)) for side in (left, right))
            yield first - second


def equivalent(
    old: Claim, new: Claim, given: Sequence[Claim], lost: Sequence[Claim], budget: Budget
) -> bool:
    """Prove that two relations have the same solutions.

    ``lost`` is what only the old one needs in order to have a value. The new one's solutions must
    meet it.
    """
    if not all(_is_met(condition, given, new, budget) for condition in lost):
        return False
    given = [*given, *as_facts(lost)]
    ctx = context_for(given, budget)
    if old == new and not old.gap.has(sp.nan, sp.zoo):
        return True
    sides = [integrate(e, given, budget) for e in (old.left, old.right, new.left, new.right)]
    forms = [ctx.form(side) for side in sides]
    for first in _gaps(ctx, *forms[:2]):
        for second in _gaps(ctx, *forms[2:]):
            if _same(ratio_sign(ctx, first, second), old.relation, new.relation):
                return True
    return _implies(old, new, given, budget) and _implies(new, old, given, budget)


def _implies(first: Claim, second: Claim, given: Sequence[Claim], budget: Budget) -> bool:
    """Prove one relation from another, or the opposite of the other from its opposite."""
    if follows(second, [*given, first], budget):
        return True
    first, second = (replace(c, relation=OPPOSITE[c.relation]) for c in (first, second))
    return second.relation != "!=" and follows(first, [second, *given], budget)


def _is_met(condition: Claim, given: Sequence[Claim], line: Claim, budget: Budget) -> bool:
    if condition.is_evident:
        return True
    if not condition.spans:
        return _implies(line, condition, given, budget)
    return holds(context_for([*given, line], budget), condition)


def holds(ctx: Context, condition: Claim) -> bool:
    """Prove a condition, for every value of its indices."""
    if condition.is_evident:
        return True
    scope: dict[sp.Symbol, Form] = {}
    for index, first, last in condition.spans:
        if last is sp.oo:
            raise Stuck("a term of an infinite sum may have no value")
        scope[index] = single(enter(ctx, ctx.form(first, scope), ctx.form(last, scope)))
    value = integrate(condition.gap, (), ctx.budget)
    return proved_sign(ctx, ctx.form(value, scope)) <= SIGNS[condition.relation]


def ratio_sign(ctx: Context, first: Form, second: Form) -> Sign:
    """Return the sign of first/second, if the two are zero at just the same points."""
    if is_zero(first) or is_zero(second):
        return POSITIVE if is_zero(first - second) else REAL
    (a, above), (b, below) = factorise(ctx, first), factorise(ctx, second)
    powers = {atom: above.get(atom, 0) - below.get(atom, 0) for atom in above | below}
    for atom, exponent in powers.items():
        shared = min(above.get(atom, 0), below.get(atom, 0)) > 0
        if exponent and not shared and not proved_atom_sign(ctx, atom) <= NONZERO:
            return REAL
    ratio = frozenset(pair for pair in powers.items() if pair[1])
    return proved_term_sign(ctx, a / b, ratio) - ZERO


def _same(ratio: Sign, old: str, new: str) -> bool:
    if old in ("==", "!="):
        return old == new and ratio <= NONZERO
    return (ratio, SIGNS[new]) in ((POSITIVE, SIGNS[old]), (NEGATIVE, flipped(SIGNS[old])))
