"""Powers, logs, exponentials and absolute values.

A law that needs a sign, such as log(ab) = log a + log b, is applied only to the factors whose sign
is proved. The others stay together, so every rule holds on the principal complex branch too.
"""

from fractions import Fraction
from typing import Any

import sympy as sp

from ...orders import ANY, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, REAL, Sign
from ...terms import Stuck
from .forms import (
    ONE,
    Atom,
    Exponent,
    Form,
    add,
    is_whole,
    multiply,
    number,
    ordered,
    rank,
    single,
    term,
)
from .signs import Signs, sign_of_power

Powers = list[tuple[Atom, Exponent]]


class Elementary(Signs):
    """Forms of the elementary functions."""

    def is_real(self, form: Form) -> bool:
        return self.quick_sign(form) <= REAL or self.sign(form) <= REAL

    def positive_part(self, form: Form) -> tuple[Powers, Form]:
        """Split a form into powers of atoms that are never negative, and the rest."""
        c, powers = self.factor(form)
        if not c:
            return [], Form()
        found: Powers = []
        for whole, direction in ((abs(c.numerator), 1), (c.denominator, -1)):
            for base, times in _primes(whole).items():
                prime = self.atom("prime", int(base), sign=POSITIVE)
                prime.power = (1, number(int(base)))
                found.append((prime, direction * int(times)))
        rest = number(1 if c > 0 else -1)
        for atom, exponent in ordered(frozenset(powers.items())):
            sign = self.atom_sign(atom, search=True)
            if sign <= NONNEGATIVE:
                found.append((atom, exponent))
            elif sign <= NONPOSITIVE and exponent.denominator == 1:
                opposite = self.group(-single(atom))
                self.record(opposite.args[0], sign_of_power(sign, 2))
                found.append((opposite, exponent))
                rest = rest.scaled(-1 if exponent % 2 else 1)
            elif sign <= REAL and exponent % 2 == 0:
                found.append((self._magnitude(atom, sign), exponent))
            else:
                rest *= term(1, {atom: exponent})
        return found, rest

    def _magnitude(self, atom: Atom, sign: Sign) -> Atom:
        """Return the absolute value of a real atom."""
        inside = single(atom)
        size = self.atom("abs", None, (inside,), sign_of_power(sign, 2))
        if not size.power:
            size.power = (2, inside * inside)
            self.learn(single(size) - inside, NONNEGATIVE)
            self.learn(single(size) + inside, NONNEGATIVE)
        return size

    def absolute(self, form: Form) -> Form:
        found, rest = self.positive_part(form)
        c, powers = self.factor(rest)
        pieces = [number(abs(c)), *(term(1, {atom: e}) for atom, e in found)]
        for atom, exponent in ordered(frozenset(powers.items())):
            sign = self.atom_sign(atom)
            if sign <= REAL and exponent.denominator == 1:
                pieces.append(term(1, {self._magnitude(atom, sign): exponent}))
            else:
                modulus = self.atom("abs", "complex", (single(atom),), NONNEGATIVE)
                inside = term(1, {atom: exponent})
                pieces.append(
                    term(1, {modulus: exponent})
                    if atom.kind != "exp"
                    else single(self.atom("abs", "complex", (inside,), NONNEGATIVE))
                )
        return multiply(pieces)

    def power(self, base: Form, exponent: Form) -> Form:
        fixed = self.cancel(exponent).number
        if fixed is None:
            if not base and self.sign(exponent) <= POSITIVE:
                return base
            if self.sign(base) <= POSITIVE:
                return self.exp(exponent * self.log(base))
            sign = self.sign(base)
            if not (sign <= NONNEGATIVE and self.is_real(exponent)):
                real = sign <= REAL and is_whole(exponent)
                sign = (NONZERO if sign <= NONZERO else REAL) if real else ANY
            else:
                sign = NONNEGATIVE
            return self.value(self.atom("power", None, (base, exponent), sign))
        if fixed.denominator == 1:
            return self.whole_power(base, int(fixed))
        found, rest = self.positive_part(base)
        if not rest:
            return self.whole_power(rest, 1 if fixed > 0 else -1)
        roots = multiply(term(1, {atom: e * fixed}) for atom, e in found)
        return roots if rest == ONE else roots * term(1, {self.group(rest): fixed})

    def log(self, form: Form) -> Form:
        found, rest = self.positive_part(form)
        if not rest:
            raise Stuck("it takes the log of zero")
        pieces = []
        for atom, exponent in found:
            if atom.kind == "exp" and self.is_real(atom.args[0]):
                pieces.append(atom.args[0].scaled(exponent))
            else:
                pieces.append(self.log_of_atom(atom).scaled(exponent))
        if rest != ONE:
            sign = REAL if self.sign(rest) <= NONNEGATIVE else ANY
            pieces.append(self.value(self.atom("log", None, (rest,), sign)))
        return add(pieces)

    def log_of_atom(self, atom: Atom) -> Form:
        """Return the log of an atom that is never negative."""
        big = atom.kind == "prime" or atom.head is sp.pi
        return self.value(self.atom("log", None, (single(atom),), POSITIVE if big else REAL))

    def exp(self, form: Form) -> Form:
        pieces = []
        for monomial, c in self.cancel(form).terms.items():
            inside = term(1, monomial)
            if [(atom.kind, e) for atom, e in monomial] == [("log", 1)]:
                pieces.append(self.power(next(iter(inside.atoms)).args[0], number(c)))
            else:
                sign = POSITIVE if self.is_real(inside) else ANY
                pieces.append(term(1, {self.atom("exp", None, (inside,), sign): c}))
        return multiply(pieces)

    def gamma(self, form: Form) -> Form:
        if form.number is not None and (2 * form.number).denominator == 1 and 0 < form.number < 200:
            half = form.number.denominator == 2
            root = term(1, {self.atom("constant", sp.pi, sign=POSITIVE): Fraction(1, 2)})
            ratio = sp.gamma(sp.Rational(form.number)) / (sp.sqrt(sp.pi) if half else 1)
            return (root if half else ONE).scaled(Fraction(ratio.p, ratio.q))
        if 1 <= form.constant < 50 and self.sign(form - ONE) <= POSITIVE:
            return (form - ONE) * self.gamma(form - ONE)
        if -50 < form.constant < 0 and self.sign(form) <= POSITIVE:
            return self.divide(self.gamma(form + ONE), form)
        sign = POSITIVE if self.sign(form) <= POSITIVE else NONZERO if self.is_real(form) else ANY
        return self.value(self.atom("function", sp.gamma, (form,), sign))

    def function(self, head: Any, args: tuple[Form, ...]) -> Form:
        """Apply one of sympy's functions. Of most, only equal arguments give equal values."""
        if head is sp.gamma:
            return self.gamma(args[0])
        if head is sp.KroneckerDelta:
            return self._delta(args[0] - args[1])
        if head is sp.binomial:
            return self._binomial(*args)
        if head is sp.erf and args[0] and args[0].terms[max(args[0].terms, key=rank)] < 0:
            return -self.function(head, (-args[0],))
        real = head in _REAL_FUNCTIONS and all(map(self.is_real, args))
        if head is sp.sign and real:
            c, powers = self.factor(args[0])
            pieces = [number((c > 0) - (c < 0))]
            for atom, exponent in ordered(frozenset(powers.items())):
                if not self.atom_sign(atom, search=True) <= POSITIVE:
                    inside = term(1, {atom: exponent})
                    pieces.append(single(self.atom("function", head, (inside,), REAL)))
            return multiply(pieces)
        atom = self.atom("function", head, args, REAL if real else ANY)
        if head is sp.cos:
            atom.power = (2, ONE - self.function(sp.sin, args) ** 2)
        return self.value(atom)

    def _delta(self, gap: Form) -> Form:
        """Return 1 where a form is zero, and 0 elsewhere."""
        if not gap or 0 not in self.quick_sign(gap):
            return number(int(not gap))
        gap = gap.scaled(1 / gap.terms[max(gap.terms, key=rank)])
        atom = self.atom("function", sp.KroneckerDelta, (gap, Form()), NONNEGATIVE)
        atom.power = (2, single(atom))
        return single(atom)

    def _binomial(self, top: Form, chosen: Form) -> Form:
        left = top - chosen
        for count in (chosen.number, left.number if self.sign(chosen) <= NONNEGATIVE else None):
            if count is not None and count in range(30):
                steps = range(int(count))
                return multiply((top - number(k)).scaled(Fraction(1, k + 1)) for k in steps)
        if all(self.sign(part + ONE) <= POSITIVE for part in (top, chosen, left)):
            below = self.gamma(chosen + ONE) * self.gamma(left + ONE)
            return self.divide(self.gamma(top + ONE), below)
        return self.value(self.atom("function", sp.binomial, (top, chosen), REAL))

    def _by_factors(self, base: Form, exponent: Form) -> list[tuple[Form, Form]]:
        """Use (a*b)**n = a**n * b**n, for a whole number n."""
        c, powers = self.factor(base)
        if not (c and is_whole(exponent)) or any(e.denominator != 1 for e in powers.values()):
            return [(base, exponent)]
        numbers = [(number(part), exponent) for part in (abs(c), c / abs(c)) if part != 1]
        return numbers + [(single(atom), exponent.scaled(e)) for atom, e in powers.items()]

    def joined_powers(self, form: Form) -> Form:
        """Use a**b * a**c = a**(b + c), which holds for any a at which all three have a value."""
        pieces = []
        for monomial, c in form.split(lambda atom: atom.kind == "power").items():
            if any(times.denominator != 1 for _, times in monomial):
                return form
            exponents: dict[Form, Form] = {}
            for atom, times in ordered(monomial):
                for base, exponent in self._by_factors(*atom.args):
                    exponents[base] = exponents.get(base, Form()) + exponent.scaled(times)
            if (odd := exponents.get(-ONE)) and is_whole(odd):
                exponents[-ONE] = Form((m, k % 2) for m, k in odd.terms.items())
            pieces.append((c, exponents))
        # Of the exponents that differ by whole numbers, keep the least.
        met = [pair for _, exponents in pieces for pair in exponents.items()]

        def lowered(base: Form, exponent: Form) -> Form:
            gaps = ((exponent - other).number for same, other in met if same == base)
            gap = max(int(gap) for gap in gaps if gap is not None and gap.denominator == 1)
            return self.power(base, exponent - number(gap)) * base**gap

        return add(c * multiply(lowered(*pair) for pair in found.items()) for c, found in pieces)


_REAL_FUNCTIONS = (sp.sign, sp.sin, sp.cos, sp.atan, sp.erf, sp.floor, sp.ceiling, sp.polygamma)


def _primes(whole: int) -> dict[int, int]:
    """Split off the small primes. What is left need not be prime: it only has to exceed 1."""
    found = {}
    for prime in sp.primerange(min(whole + 1, 1000)):
        if times := sp.multiplicity(prime, whole):
            found[prime] = times
            whole //= prime**times
    return found | ({whole: 1} if whole > 1 else {})
