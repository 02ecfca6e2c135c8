"""Decide an equality or an ordering, or whether two of them say the same."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn

import sympy as sp

from ..decisions import Decision, decide, describe, show, show_pair
from ..evaluating.points import Point, Undefined, order, sign_of
from ..evaluating.search import first_found
from ..orders import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, REAL, SIGNS, ZERO, Sign
from ..terms import Claim, Summed
from .calculus import integrate
from .normal_form.forms import ONE, Form, is_zero
from .normal_form.normal import Normaliser
from .normal_form.signs import flipped, sign_of_sum


@dataclass(frozen=True)
class Setting:
    """What may be assumed, and how names are spelt in a counterexample."""

    given: Sequence[Claim] = ()
    latex: dict[str, str] = field(default_factory=dict)
    refute: bool = True  # false where the symbols are not free to take any values

    def decide(self, prove: Callable[[], bool], refute: Callable[[], str | None]) -> Decision:
        return decide(prove, refute if self.refute else None)


def check_claim(claim: Claim, setting: Setting) -> Decision:
    """Decide whether a claim holds wherever both of its sides are defined."""

    def refute() -> str | None:
        sides = [integrate(side, setting.given) for side in (claim.left, claim.right)]

        def examine(point: Point) -> str | None:
            left, right = map(point, sides)
            try:
                gap = order(left, right)
            except Undefined:  # too close to tell, unless the terms that both sides share cancel
                excess = point(sides[0] - sides[1])
                if sign_of(excess) in SIGNS[claim.relation]:
                    return None
                return f"{describe(point, setting.latex)}left minus right is ${show(excess)}$."
            if gap in SIGNS[claim.relation]:
                return None
            if not gap:
                return f"{describe(point, setting.latex)}both sides are ${show(left)}$."
            a, b = show_pair(left, right)
            return f"{describe(point, setting.latex)}the left side is ${a}$ and the right is ${b}$."

        return first_found(examine, sides, setting.given)

    return setting.decide(lambda: proves(claim, setting.given), refute)


def proves(claim: Claim, given: Sequence[Claim]) -> bool:
    sides = [integrate(side, given) for side in (claim.left, claim.right)]
    allowed = SIGNS[claim.relation]
    if sides[0] is sp.oo and sides[1] is sp.oo:
        return 0 in allowed
    with suppress(Undefined):  # two constants, in certified arithmetic
        return order(*map(Point(_no_value), sides)) in allowed
    algebra = Normaliser(given, bounds=claim.relation != "==")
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


def _no_value(_: sp.Expr) -> NoReturn:
    raise Undefined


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


def check_equivalence(old: Claim, new: Claim, setting: Setting) -> Decision:
    """Decide whether two equations, or two inequalities, hold at exactly the same points."""

    def prove() -> bool:
        algebra = Normaliser(setting.given)
        sides = [integrate(e, setting.given) for e in (old.left, old.right, new.left, new.right)]
        forms = [algebra.form(side) for side in sides]
        for first in _gaps(algebra, *forms[:2]):
            for second in _gaps(algebra, *forms[2:]):
                if _same(ratio_sign(algebra, first, second), old.relation, new.relation):
                    return True
        return False

    def refute() -> str | None:
        def examine(point: Point) -> str | None:
            before, after = point.satisfies(old), point.satisfies(new)
            if before == after:
                return None
            true, false = ("old", "new")[:: 1 if before else -1]
            where = describe(point, setting.latex)
            return f"{where}the {true} formula holds and the {false} one does not."

        sides = [old.left, old.right, new.left, new.right]
        found = (first_found(examine, sides, [*setting.given, claim]) for claim in (new, old))
        return next(filter(None, found), None)

    return setting.decide(prove, refute)


def ratio_sign(algebra: Normaliser, first: Form, second: Form) -> Sign:
    """Return the sign of c in first = c * second, if c is defined wherever the two are."""
    if is_zero(first) or is_zero(second):
        return POSITIVE if is_zero(first - second) else REAL
    (a, above), (b, below) = algebra.factor(first), algebra.factor(second)
    powers = {atom: above.get(atom, 0) - below.get(atom, 0) for atom in above | below}
    for atom, exponent in powers.items():
        # A factor that one side divides by is not zero. Any other must be shown not to be.
        divides = min(above.get(atom, 0), below.get(atom, 0)) < 0
        if exponent and not divides and not algebra.atom_sign(atom, search=True) <= NONZERO:
            return REAL
    ratio = frozenset(pair for pair in powers.items() if pair[1])
    return algebra.term_sign(a / b, ratio, search=True) - ZERO


def _same(ratio: Sign, old: str, new: str) -> bool:
    if old in ("==", "!="):
        return old == new and ratio <= NONZERO
    return (ratio, SIGNS[new]) in ((POSITIVE, SIGNS[old]), (NEGATIVE, flipped(SIGNS[old])))
