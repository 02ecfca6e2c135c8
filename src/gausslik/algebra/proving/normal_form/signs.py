"""Work out which signs a form can have, from its atoms and from what is known."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import product

from ...orders import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, REAL, ZERO, Sign
from .constants import sign_of_constant
from .factors import Factoriser
from .forms import (
    ONE,
    UNIT,
    Atom,
    Exponent,
    Form,
    Monomial,
    fraction,
    merge,
    multiply,
    rank,
    single,
    term,
)

SHORT_FACT = 3  # a fact with more terms than this is used only if it shortens the form
SHORT_QUADRATIC = 7


def flipped(sign: Sign) -> Sign:
    return frozenset(s if s == 2 else -s for s in sign)


def one_sided(sign: Sign) -> bool:
    return sign <= NONNEGATIVE or sign <= NONPOSITIVE


def sign_of_sum(signs: Iterable[Sign]) -> Sign:
    total = ZERO
    for sign in signs:
        if 2 in sign:
            return ANY
        pairs = [(a, b) for a in total for b in sign]
        total = REAL if any(a * b < 0 for a, b in pairs) else frozenset(a or b for a, b in pairs)
    return total


def sign_of_product(signs: Iterable[Sign]) -> Sign:
    total = POSITIVE
    for sign in signs:
        if 2 in sign:
            return ANY
        total = frozenset(a * b for a in total for b in sign)
    return total


def sign_of_power(sign: Sign, exponent: Exponent) -> Sign:
    if 2 in sign or (exponent.denominator != 1 and -1 in sign):
        return ANY
    if exponent < 0:
        sign = sign - ZERO or REAL
    return frozenset(map(abs, sign)) if exponent % 2 == 0 else sign


class Signs(Factoriser):
    """Atoms, and the known signs of forms."""

    def __init__(self) -> None:
        super().__init__()
        self.known: dict[Form, Sign] = {}
        self.facts: dict[Form, None] = {}  # the known forms that a search may subtract
        self._searched: dict[Form, tuple[int, Sign]] = {}

    def record(self, form: Form, sign: Sign) -> None:
        """Remember a sign that would be lost when the form is multiplied out."""
        if form.number is None and sign != ANY:
            self.known[form] = self.known.get(form, ANY) & sign

    def learn(self, form: Form, sign: Sign) -> None:
        """Remember a sign, and let other signs be deduced from it."""
        self.record(form, sign)
        top, below = fraction(form)
        scale = sign_of_product(sign_of_power(self.atom_sign(a), -e) for a, e in below.items())
        for fact, its_sign in ((form, sign), (top, sign_of_product([sign, scale]))):
            if fact.number is None and (one_sided(its_sign) or its_sign <= NONZERO):
                self.record(fact, its_sign)
                self.facts[fact] = None

    def atom_sign(self, atom: Atom, search: bool = False) -> Sign:
        if atom.kind == "group":
            return (self.search_sign if search else self.quick_sign)(atom.args[0])
        sign = atom.sign & self.known.get(single(atom), ANY)
        if search and not sign <= POSITIVE:
            sign &= self._from_facts(single(atom), 2, sign)
            if atom.kind == "log" and sign <= REAL:
                sign &= self.sign(atom.args[0] - ONE)
        return sign

    def term_sign(self, c: Fraction, monomial: Monomial, search: bool = False) -> Sign:
        signs = [sign_of_power(self.atom_sign(atom, search), e) for atom, e in monomial]
        return sign_of_product([POSITIVE if c > 0 else NEGATIVE if c else ZERO, *signs])

    def quick_sign(self, form: Form) -> Sign:
        """Return what the terms' own signs and the records show."""
        sign = sign_of_sum(self.term_sign(c, m) for m, c in form.terms.items())
        return sign & self.known.get(form, ANY) & flipped(self.known.get(-form, ANY))

    def sign(self, form: Form) -> Sign:
        """Return the narrowest sign that can be proved, wherever the form is defined."""
        sign = self.quick_sign(form)
        if len(sign) > 1:
            sign &= sign_of_constant(form)
        if len(sign) > 1:
            c, powers = self.factor(form)
            sign &= self.term_sign(c, frozenset(powers.items()), search=True)
        if len(sign) > 1 and len(form) > 1:
            sign &= self.search_sign(form)
        return sign

    def search_sign(self, form: Form) -> Sign:
        """Find a sign without factorising the form."""
        facts, sign = self._searched.get(form, (-1, ANY))
        sign &= self.quick_sign(form)
        if facts == len(self.facts) or len(sign) == 1:
            return sign
        self._searched[form] = len(self.facts), sign  # so that a search cannot call itself
        sign = self._from_facts(form, 2, sign & sign_of_constant(form))
        for rule in (self._from_terms, self._from_logs, self._from_cases, self._from_square):
            if sign <= REAL and not one_sided(sign):
                sign &= rule(form)
        self._searched[form] = len(self.facts), sign
        return sign

    def sign_from_facts(self, form: Form) -> Sign:
        return self._from_facts(form, 2, self.quick_sign(form))

    def _from_terms(self, form: Form) -> Sign:
        if len(form) == 1:
            return ANY
        return sign_of_sum(self.term_sign(c, m, search=True) for m, c in form.terms.items())

    def _from_facts(self, form: Form, depth: int, sign: Sign) -> Sign:
        """Write the form as a multiple of a fact plus something of the same sign."""
        atoms, free = form.atoms, form.free
        targets = self._obstacles(form)
        for fact in list(self.facts):
            stranger = any(a.kind == "index" for a in fact.free - free)
            short = len(fact) <= SHORT_FACT
            if stranger or atoms.isdisjoint(fact.atoms) or (not short and len(fact) > len(form)):
                continue
            for target, pivot in product(targets, fact.terms):
                if len(sign) == 1:
                    return sign
                ratio = merge(target, ((atom, -e) for atom, e in pivot))
                if any(e < 0 and not self.atom_sign(a) <= NONZERO for a, e in ratio.items()):
                    continue
                multiple = term(form.terms[target] / fact.terms[pivot], ratio)
                part = sign_of_product([self.quick_sign(multiple), self.known[fact]])
                if part >= REAL:
                    continue
                rest = form - multiple * fact
                rest_sign = self.quick_sign(rest)
                simpler = len(rest) < len(form) or (short and multiple.number is not None)
                if depth > 1 and simpler and not one_sided(rest_sign):
                    rest_sign = self._from_facts(rest, depth - 1, rest_sign)
                sign &= sign_of_sum([part, rest_sign])
        return sign

    def _obstacles(self, form: Form) -> list[Monomial]:
        """Pick the terms that a fact must cancel: one of unknown sign, or else one of each sign."""
        signs = {m: self.term_sign(form.terms[m], m) for m in sorted(form.terms, key=rank)}
        if len(form) <= SHORT_FACT:
            return list(signs)
        if unknown := [m for m, sign in signs.items() if not one_sided(sign)]:
            return unknown[-1:]
        return list({1 in sign: m for m, sign in signs.items()}.values())

    def _from_cases(self, form: Form) -> Sign:
        """Use that |u| is either u or -u."""
        sizes = [atom for atom in form.atoms if atom.kind == "abs" and atom.power]
        sign = ANY
        for atom in sorted(sizes, key=lambda atom: atom.serial) if len(sizes) <= 3 else []:
            parts = form.powers_of(atom)
            if parts.keys() <= {0, 1}:
                rest, part = parts.get(0, Form()), parts[1] * atom.args[0]
                sign &= self.sign(rest + part) | self.sign(rest - part)
        return sign

    def _from_logs(self, form: Form) -> Sign:
        """Gather the logs into c * log(u), and use that 1 - 1/u <= log(u) <= u - 1."""
        parts = form.split(lambda atom: atom.kind == "log")
        rest = parts.pop(UNIT, Form())
        if not parts or any([e for _, e in monomial] != [1] for monomial in parts):
            return ANY
        first = parts[min(parts, key=rank)]
        ratios = {next(iter(m))[0]: self.divide(c, first).number for m, c in parts.items()}
        times = {atom: ratio for atom, ratio in ratios.items() if ratio and atom.sign <= REAL}
        common = math.lcm(*(ratio.denominator for ratio in times.values()))
        if len(times) < len(parts) or any(abs(ratio * common) > 4 for ratio in times.values()):
            return ANY
        u = multiply(self.whole_power(a.args[0], int(t * common)) for a, t in times.items())
        c = first.scaled(Fraction(1, common))
        if not rest:
            return sign_of_product([self.sign(c), self.sign(u - ONE)])
        sign = REAL
        if one_sided(way := self.sign(c)):
            for bound, side in ((u - ONE, flipped(way)), (ONE - self.whole_power(u, -1), way)):
                sign &= sign_of_sum([self.sign(rest + c * bound), side | ZERO])
        return sign

    def _from_square(self, form: Form) -> Sign:
        """Complete the square in one atom."""
        if len(form) > SHORT_QUADRATIC:
            return ANY
        for atom in sorted(form.atoms, key=lambda atom: atom.serial):
            parts = form.powers_of(atom)
            if {1, 2} <= parts.keys() <= {0, 1, 2} and not atom.power:
                if not all(self.quick_sign(f) <= REAL for f in [single(atom), *parts.values()]):
                    return ANY
                a, b, c = parts[2], parts[1], parts.get(0, Form())
                lead = self.sign(a)
                if lead in (POSITIVE, NEGATIVE):
                    rest = sign_of_product([lead, self.sign((a * c).scaled(4) - b * b)])
                    return sign_of_sum([lead | ZERO, rest])
        return ANY
