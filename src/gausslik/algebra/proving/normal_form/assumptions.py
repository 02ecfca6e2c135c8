"""Turn what is given into rules and known signs."""

from collections.abc import Sequence

import sympy as sp

from ...orders import NONNEGATIVE, NONZERO, POSITIVE, REAL, SIGNS, ZERO, Sign
from ...terms import (
    Claim,
    Cumulant,
    Impossible,
)
from .equality import Equality
from .forms import (
    ONE,
    Atom,
    Form,
    add,
    fraction,
    has_denominator,
    is_zero,
    number,
    ordered,
    single,
)
from .signs import SHORT_FACT, sign_of_product

Scope = dict[sp.Symbol, Form]


class Assumptions(Equality):
    """What may be assumed during the proof of one step."""

    def form(self, expr: sp.Expr, scope: Scope | None = None) -> Form:
        raise NotImplementedError

    def __init__(self, given: Sequence[Claim]) -> None:
        super().__init__()
        self._forms: dict[sp.Expr, Form] = {}
        self._met: set[sp.Indexed] = set()
        self._from_one: set[Atom] = set()  # the indices that start at 1 or later
        self._for_each = [c for c in given if c.spans and not _states_moment(c)]
        for moment in (m for claim in given for m in claim.gap.atoms(Cumulant)):
            self.randomness = moment.randomness
        for claim in sorted(
            given, key=lambda c: (c.relation != "==", _states_moment(c), len(c.spans))
        ):
            if claim.spans and _states_moment(claim):
                self._state(claim)
            elif not any(isinstance(index, sp.Dummy) for index, _, _ in claim.spans):
                self._assume(claim, {})
        # A log or a root that was read before a sign was known may now split further.
        self._forms = {e: form for e, form in self._forms.items() if not _needs_signs(form)}

    def _state(self, claim: Claim) -> None:
        limits = [(self.form(first), self.form(last)) for _, first, last in claim.spans]
        ranges = [(self.enter(*ends), *ends) for ends in limits]
        scope = {span[0]: single(new[0]) for span, new in zip(claim.spans, ranges, strict=True)}
        zero = self.form(claim.left, scope) - self.form(claim.right, scope)
        if zero and not self.state(zero, ranges):
            self._for_each.append(claim)
            self._assume(claim, {})
        self._forms.clear()

    def _assume(self, claim: Claim, scope: Scope) -> None:
        left = self.form(claim.left, scope)
        form, sign = left - self.form(claim.right, scope), SIGNS[claim.relation]
        known = ZERO if is_zero(form) else self.quick_sign(form)
        if not scope and known <= REAL and not sign & self._from_facts(form, 1, known):
            raise Impossible("the lines have no value where the assumptions hold")
        if claim.relation == "==":
            indices = [a for name, _, _ in claim.spans for a in self.form(name, scope).atoms]
            self._solve_for_an_atom(fraction(form)[0], indices, left)
            return
        if claim.relation == "!=" and 2 in known and not self.is_real(form):
            return
        if claim.left.is_integer and claim.right.is_integer:  # a > b says that a >= b + 1
            strict = sign & self.sign(form) if sign == NONZERO else sign
            if len(strict) == 1:
                self.learn(form - number(min(strict)), strict | ZERO)
        self.learn(form, sign)
        self.learn(self.divide(form, ONE) if has_denominator(form) else form, sign)
        if 0 not in sign and len(form) <= SHORT_FACT:
            self._learn_factors(form, sign)

    def _assume_at(self, sequence: sp.IndexedBase, place: Form) -> None:
        """Use an inequality that is given for every entry at one of them, such as x[1]."""
        if place.number is None and not any(
            a.head.is_positive for a in place.atoms if a.kind == "symbol"
        ):
            return
        claims, self._for_each = self._for_each, []
        for claim in claims:
            [(name, low, high), *others] = claim.spans
            fits = claim.relation != "==" and not others and claim.gap.has(sequence)
            fixed = not (low.atoms(sp.Dummy) or high.atoms(sp.Dummy) or high is sp.oo)
            if fits and fixed and self.in_range(place, self.form(low), self.form(high)):
                self._assume(claim, {name: place})
        self._for_each = claims

    def _learn_factors(self, form: Form, sign: Sign) -> None:
        """No factor of a product that is not zero is zero, and the last unknown sign follows."""
        c, powers = self.factor(form)
        for atom, exponent in ordered(frozenset(powers.items())):
            inside = atom.args[0] if atom.kind in ("group", "abs") else single(atom)
            if exponent > 0 and self.quick_sign(inside) <= REAL:
                others = frozenset(pair for pair in powers.items() if pair[0] is not atom)
                its = sign_of_product([sign, self.term_sign(c, others)]) - ZERO
                odd = exponent % 2 == 1 and atom.kind != "abs" and len(its) == 1
                if not self.quick_sign(inside) <= (its := its if odd else NONZERO):
                    self.learn(inside, its)

    def _solve_for_an_atom(self, form: Form, indices: list[Atom], left: Form) -> None:
        """Use form == 0 to remove one atom from everything that follows."""

        def preference(atom: Atom) -> tuple[int, bool, int]:
            # Y = mu + eps says what Y is. To remove eps would lose what is declared of it.
            named = bool(self.randomness.random) and left == single(atom)
            return len(atom.args) * (atom.kind == "moment"), named, atom.serial

        for atom in sorted(form.atoms, key=preference, reverse=True):
            parts = form.powers_of(atom)
            plain = not atom.power and atom.kind not in ("exp", "constant", "index")
            plain &= bool(atom.free) or atom.kind in ("datum", "moment", "sum")
            plain &= not indices or (atom.kind == "datum" and atom.free.issuperset(indices))
            if plain and parts.keys() <= {0, 1} and self.sign(parts[1]) <= NONZERO:
                value = self.divide(-parts.get(0, Form()), parts[1])
                for old, rule in self.rules.items():
                    powers = rule.powers_of(atom).items()
                    self.rules[old] = add(c * self.power(value, number(e)) for e, c in powers)
                self.rules[atom] = value
                self.learn(value, atom.sign)
                if atom.kind == "symbol" and atom.head.is_integer and atom.head.is_positive:
                    self.learn(value - ONE, NONNEGATIVE)
                self._forms.clear()
                return
        if self.is_real(form):
            self.learn(form, ZERO)

    def enter(self, first: Form, last: Form) -> Atom:
        """Return a new index, and note its range and what is given for every value in it."""
        index = self.index()
        if not self.sign(last - first + ONE) <= NONNEGATIVE:
            if first == ONE:
                self._from_one.add(index)
            return index
        start, place = self.quick_sign(first), single(index)
        if start <= POSITIVE:
            self._from_one.add(index)
        index.sign = POSITIVE if start <= POSITIVE else NONNEGATIVE if start <= ZERO else REAL
        self.learn(place - first, NONNEGATIVE)
        self.learn(last - place, NONNEGATIVE)
        claims, self._for_each = self._for_each, []
        for claim in claims:
            [(name, low, high), *others] = claim.spans
            if others or low.atoms(sp.Dummy) or high.atoms(sp.Dummy) or high is sp.oo:
                continue
            gaps = first - self.form(low), self.form(high) - last
            if all(self.sign(gap) <= NONNEGATIVE for gap in gaps):
                self._assume(claim, {name: place})
        self._for_each = claims
        return index


def _states_moment(claim: Claim) -> bool:
    return claim.relation == "==" and (claim.left.has(Cumulant) or claim.right.has(Cumulant))


def _needs_signs(form: Form) -> bool:
    return any(
        atom.kind in ("log", "abs", "power", "function", "product")
        or exponent.denominator != 1
        or any(map(_needs_signs, atom.args))
        for monomial in form.terms
        for atom, exponent in monomial
    )
