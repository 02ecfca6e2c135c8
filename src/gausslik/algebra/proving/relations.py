"""Decide an equality or an ordering, or whether two of them say the same."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy as sp

from ..orders import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, REAL, SIGNS, ZERO, Sign
from ..terms import Cases, Claim, Corner, Impossible, Reciprocal, Stuck, Summed
from .calculus import integrate
from .conditions import Condition, as_facts, denominators
from .normal_form.forms import ONE, Form, is_zero, single
from .normal_form.normal import Normaliser
from .normal_form.series import is_series
from .normal_form.signs import flipped, sign_of_sum

OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def proves(claim: Claim, given: Sequence[Claim]) -> bool:
    """Prove a claim wherever both of its sides have a value."""
    sides = [integrate(side, given) for side in (claim.left, claim.right)]
    if sides[0] is sp.oo and sides[1] is sp.oo:
        return 0 in SIGNS[claim.relation]
    claim = Claim(sides[0], claim.relation, sides[1])
    series = any(is_series(total) for side in sides for total in side.atoms(Summed))
    try:
        return any(_proves(claim, given, closes) for closes in {False, series})
    except Cases as split:
        if any(case in given for case in split.cases):
            raise
        known = [*given, *as_facts(c for side in sides for c in denominators(side))]
        return all(follows(claim, [case, *known]) for case in split.cases)


def follows(claim: Claim, given: Sequence[Claim]) -> bool:
    """Prove a claim, or else that what is given never happens."""
    try:
        return proves(claim, given)
    except Impossible:
        return True


def _proves(claim: Claim, given: Sequence[Claim], closes: bool) -> bool:
    sides, allowed = [claim.left, claim.right], SIGNS[claim.relation]
    algebra = Normaliser(given, bounds=claim.relation != "==", closes=closes)
    if claim.left == claim.right and not claim.left.has(sp.nan, sp.zoo, Corner, Reciprocal):
        return 0 in allowed
    if claim.relation != "==":
        # Terms that both sides share drop out here, before their squares are multiplied out.
        terms = sp.Add.make_args(sp.Add(*(-t for t in sp.Add.make_args(sides[1])), sides[0]))
        if sign_of_sum(algebra.sign(algebra.form(term)) for term in terms) <= allowed:
            return True
        if (joined := _under_one_sum(terms)) and algebra.sign(algebra.form(joined)) <= allowed:
            return True
    left, right = map(algebra.form, sides)
    if algebra.equal(left, right):
        return 0 in allowed
    if claim.relation == "==":
        return bool(given) and algebra.sign_from_facts(left - right) == ZERO
    return any(algebra.sign(gap) <= allowed for gap in _gaps(algebra, left, right))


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


def _gaps(algebra: Normaliser, left: Form, right: Form) -> Iterator[Form]:
    """Yield forms that have the sign of left - right."""
    yield left - right
    signs = algebra.sign(left) | algebra.sign(right)
    if signs <= POSITIVE:
        yield algebra.log(left) - algebra.log(right)
    if signs <= NONNEGATIVE:
        yield left * left - right * right
    logs = (left - right).split(lambda atom: atom.kind == "log")
    scales = [algebra.absolute(c) for monomial, c in logs.items() if monomial]
    for scale in dict.fromkeys([ONE, *scales[:1]] if scales and signs <= REAL else []):
        if algebra.sign(scale) <= POSITIVE:
            first, second = (algebra.exp(algebra.divide(side, scale)) for side in (left, right))
            yield first - second


def equivalent(old: Claim, new: Claim, given: Sequence[Claim], lost: Sequence[Condition]) -> bool:
    """Prove that two relations have the same solutions.

    ``lost`` is what only the old one needs in order to have a value. The new one's solutions must
    meet it.
    """
    if not all(_is_met(condition, given, new) for condition in lost):
        return False
    given = [*given, *as_facts(lost)]
    algebra = Normaliser(given)
    if old == new and not old.gap.has(sp.nan, sp.zoo):
        return True
    sides = [integrate(e, given) for e in (old.left, old.right, new.left, new.right)]
    forms = [algebra.form(side) for side in sides]
    for first in _gaps(algebra, *forms[:2]):
        for second in _gaps(algebra, *forms[2:]):
            if _same(ratio_sign(algebra, first, second), old.relation, new.relation):
                return True
    return _implies(old, new, given) and _implies(new, old, given)


def _implies(first: Claim, second: Claim, given: Sequence[Claim]) -> bool:
    """Prove one relation from another, or the opposite of the other from its opposite."""
    if follows(second, [*given, first]):
        return True
    first, second = (replace(c, relation=OPPOSITE[c.relation]) for c in (first, second))
    return second.relation != "!=" and follows(first, [second, *given])


def _is_met(condition: Condition, given: Sequence[Claim], line: Claim) -> bool:
    if condition.evident:
        return True
    if not condition.spans:
        return _implies(line, Claim(condition.value, condition.relation, sp.S.Zero), given)
    return holds(Normaliser([*given, line]), condition)


def holds(algebra: Normaliser, condition: Condition) -> bool:
    """Prove a condition, for every value of its indices."""
    if condition.evident:
        return True
    scope: dict[sp.Symbol, Form] = {}
    for index, first, last in condition.spans:
        if last is sp.oo:
            raise Stuck("a term of an infinite sum may have no value")
        scope[index] = single(algebra.enter(algebra.form(first, scope), algebra.form(last, scope)))
    value = integrate(condition.value, ())
    return algebra.sign(algebra.form(value, scope)) <= SIGNS[condition.relation]


def ratio_sign(algebra: Normaliser, first: Form, second: Form) -> Sign:
    """Return the sign of first/second, if the two are zero at just the same points."""
    if is_zero(first) or is_zero(second):
        return POSITIVE if is_zero(first - second) else REAL
    (a, above), (b, below) = algebra.factor(first), algebra.factor(second)
    powers = {atom: above.get(atom, 0) - below.get(atom, 0) for atom in above | below}
    for atom, exponent in powers.items():
        shared = min(above.get(atom, 0), below.get(atom, 0)) > 0
        if exponent and not shared and not algebra.atom_sign(atom, search=True) <= NONZERO:
            return REAL
    ratio = frozenset(pair for pair in powers.items() if pair[1])
    return algebra.term_sign(a / b, ratio, search=True) - ZERO


def _same(ratio: Sign, old: str, new: str) -> bool:
    if old in ("==", "!="):
        return old == new and ratio <= NONZERO
    return (ratio, SIGNS[new]) in ((POSITIVE, SIGNS[old]), (NEGATIVE, flipped(SIGNS[old])))
