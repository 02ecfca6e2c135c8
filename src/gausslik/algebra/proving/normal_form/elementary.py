"""Powers, logs, exponentials and absolute values.

A law that needs a sign, such as log(ab) = log a + log b, is applied only to the factors whose sign
is proved. The others stay together, so every rule holds on the principal complex branch too.
"""

from fractions import Fraction
from typing import Any

import sympy as sp

from ..functions import BY_FUNCTION
from ..sign_sets import ANY, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, REAL, Sign, sign_of_power
from ..terms import Stuck
from .context import Context
from .factorising import cancel, divide, factorise, whole_power
from .known_signs import atom_sign, learn, quick_sign, record
from .polynomials import (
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
from .signs import proved_atom_sign, proved_sign

Powers = list[tuple[Atom, Exponent]]


def is_real(ctx: Context, form: Form) -> bool:
    return quick_sign(ctx, form) <= REAL or proved_sign(ctx, form) <= REAL


def _positive_part(ctx: Context, form: Form) -> tuple[Powers, Form]:
    """Split a form into powers of atoms that are never negative, and the rest."""
    c, powers = factorise(ctx, form)
    if not c:
        return [], Form()
    found: Powers = []
    ctx.budget.spend(min(abs(c.numerator) + c.denominator, 1000) // 10)
    for whole, direction in ((abs(c.numerator), 1), (c.denominator, -1)):
        for base, times in _primes(whole).items():
            prime = ctx.atom("prime", int(base), sign=POSITIVE)
            prime.power = (1, number(int(base)))
            found.append((prime, direction * int(times)))
    rest = number(1 if c > 0 else -1)
    for atom, exponent in ordered(powers.items()):
        sign = proved_atom_sign(ctx, atom)
        if sign <= NONNEGATIVE:
            found.append((atom, exponent))
        elif sign <= NONPOSITIVE and exponent.denominator == 1:
            opposite = ctx.group(-single(atom))
            record(ctx, opposite.args[0], sign_of_power(sign, 2))
            found.append((opposite, exponent))
            rest = rest.scaled(-1 if exponent % 2 else 1)
        elif sign <= REAL and exponent % 2 == 0:
            found.append((_magnitude(ctx, atom, sign), exponent))
        else:
            rest *= term(1, {atom: exponent})
    return found, rest


def _magnitude(ctx: Context, atom: Atom, sign: Sign) -> Atom:
    """Return the absolute value of a real atom."""
    inside = single(atom)
    size = ctx.atom("abs", None, (inside,), sign_of_power(sign, 2))
    if not size.power:
        size.power = (2, inside * inside)
        learn(ctx, single(size) - inside, NONNEGATIVE)
        learn(ctx, single(size) + inside, NONNEGATIVE)
    return size


def absolute(ctx: Context, form: Form) -> Form:
    found, rest = _positive_part(ctx, form)
    c, powers = factorise(ctx, rest)
    pieces = [number(abs(c)), *(term(1, {atom: e}) for atom, e in found)]
    for atom, exponent in ordered(powers.items()):
        sign = atom_sign(ctx, atom)
        if sign <= REAL and exponent.denominator == 1:
            pieces.append(term(1, {_magnitude(ctx, atom, sign): exponent}))
        else:
            inner, outer = (exponent, 1) if atom.kind == "exp" else (1, exponent)
            modulus = ctx.atom("abs", "complex", (term(1, {atom: inner}),), NONNEGATIVE)
            pieces.append(term(1, {modulus: outer}))
    return multiply(pieces)


def power(ctx: Context, base: Form, exponent: Form) -> Form:
    fixed = cancel(ctx, exponent).number
    if fixed is None:
        if not base and proved_sign(ctx, exponent) <= POSITIVE:
            return base
        sign = proved_sign(ctx, base)
        if sign <= POSITIVE:
            return exp(ctx, exponent * log(ctx, base))
        if sign <= NONNEGATIVE and is_real(ctx, exponent):
            sign = NONNEGATIVE
        elif sign <= REAL and is_whole(exponent):
            sign = NONZERO if sign <= NONZERO else REAL
        else:
            sign = ANY
        return ctx.value(ctx.atom("power", None, (base, exponent), sign))
    if fixed.denominator == 1:
        return whole_power(ctx, base, int(fixed))
    found, rest = _positive_part(ctx, base)
    if not rest:
        return whole_power(ctx, rest, 1 if fixed > 0 else -1)
    roots = multiply(term(1, {atom: e * fixed}) for atom, e in found)
    return roots if rest == ONE else roots * term(1, {ctx.group(rest): fixed})


def log(ctx: Context, form: Form) -> Form:
    found, rest = _positive_part(ctx, form)
    if not rest:
        raise Stuck("it takes the log of zero")
    pieces = []
    for atom, exponent in found:
        if atom.kind == "exp" and is_real(ctx, atom.args[0]):
            pieces.append(atom.args[0].scaled(exponent))
        else:
            pieces.append(_log_of_atom(ctx, atom).scaled(exponent))
    if rest != ONE:
        sign = REAL if proved_sign(ctx, rest) <= NONNEGATIVE else ANY
        pieces.append(ctx.value(ctx.atom("log", None, (rest,), sign)))
    return add(pieces)


def _log_of_atom(ctx: Context, atom: Atom) -> Form:
    """Return the log of an atom that is never negative."""
    inside = next(iter(atom.args[0].atoms)) if atom.kind == "abs" and atom.power else atom
    if inside.log:
        return inside.log()
    big = atom.kind == "prime" or atom.head is sp.pi
    return ctx.value(ctx.atom("log", None, (single(atom),), POSITIVE if big else REAL))


def exp(ctx: Context, form: Form) -> Form:
    pieces = []
    for monomial, c in cancel(ctx, form).terms.items():
        inside = term(1, monomial)
        if [(atom.kind, e) for atom, e in monomial] == [("log", 1)]:
            pieces.append(power(ctx, next(iter(inside.atoms)).args[0], number(c)))
        else:
            sign = POSITIVE if is_real(ctx, inside) else ANY
            pieces.append(term(1, {ctx.atom("exp", None, (inside,), sign): c}))
    return multiply(pieces)


def gamma(ctx: Context, form: Form) -> Form:
    if form.number is not None and (2 * form.number).denominator == 1 and 0 < form.number < 200:
        half = form.number.denominator == 2
        root = term(1, {ctx.atom("constant", sp.pi, sign=POSITIVE): Fraction(1, 2)})
        ratio = sp.gamma(sp.Rational(form.number)) / (sp.sqrt(sp.pi) if half else 1)
        return (root if half else ONE).scaled(Fraction(ratio.p, ratio.q))
    if 1 <= form.constant < 50 and proved_sign(ctx, form - ONE) <= POSITIVE:
        return (form - ONE) * gamma(ctx, form - ONE)
    if -50 < form.constant < 0 and proved_sign(ctx, form) <= POSITIVE:
        return divide(ctx, gamma(ctx, form + ONE), form)
    sign = (
        POSITIVE if proved_sign(ctx, form) <= POSITIVE else NONZERO if is_real(ctx, form) else ANY
    )
    return ctx.value(ctx.atom("function", sp.gamma, (form,), sign))


def applied(ctx: Context, head: Any, args: tuple[Form, ...]) -> Form:
    """Apply one of sympy's functions. Of most, only equal arguments give equal values."""
    if head is sp.gamma:
        return gamma(ctx, args[0])
    if head is sp.KroneckerDelta:
        return _delta(ctx, args[0] - args[1])
    if head is sp.binomial:
        return _binomial(ctx, *args)
    if head is sp.erf and args[0] and args[0].terms[max(args[0].terms, key=rank)] < 0:
        return -applied(ctx, head, (-args[0],))
    real = head in BY_FUNCTION and all(is_real(ctx, x) for x in args)
    if head is sp.sign and real:
        c, powers = factorise(ctx, args[0])
        pieces = [number((c > 0) - (c < 0))]
        for atom, exponent in ordered(powers.items()):
            if not proved_atom_sign(ctx, atom) <= POSITIVE:
                inside = term(1, {atom: exponent})
                pieces.append(single(ctx.atom("function", head, (inside,), REAL)))
        return multiply(pieces)
    atom = ctx.atom("function", head, args, REAL if real else ANY)
    if head is sp.cos:
        atom.power = (2, ONE - applied(ctx, sp.sin, args) ** 2)
    return ctx.value(atom)


def _delta(ctx: Context, gap: Form) -> Form:
    """Return 1 where a form is zero, and 0 elsewhere."""
    if not gap or 0 not in quick_sign(ctx, gap):
        return number(int(not gap))
    gap = gap.scaled(1 / gap.terms[max(gap.terms, key=rank)])
    atom = ctx.atom("function", sp.KroneckerDelta, (gap, Form()), NONNEGATIVE)
    atom.power = (2, single(atom))
    return single(atom)


def _binomial(ctx: Context, top: Form, chosen: Form) -> Form:
    left = top - chosen
    for count in (chosen.number, left.number if proved_sign(ctx, chosen) <= NONNEGATIVE else None):
        if count is not None and count in range(30):
            steps = range(int(count))
            return multiply((top - number(k)).scaled(Fraction(1, k + 1)) for k in steps)
    if all(proved_sign(ctx, part + ONE) <= POSITIVE for part in (top, chosen, left)):
        below = gamma(ctx, chosen + ONE) * gamma(ctx, left + ONE)
        return divide(ctx, gamma(ctx, top + ONE), below)
    return ctx.value(ctx.atom("function", sp.binomial, (top, chosen), REAL))


def _by_factors(ctx: Context, base: Form, exponent: Form) -> list[tuple[Form, Form]]:
    """Use (a*b)**n = a**n * b**n, for a whole number n."""
    c, powers = factorise(ctx, base)
    if not (c and is_whole(exponent)) or any(e.denominator != 1 for e in powers.values()):
        return [(base, exponent)]
    numbers = [(number(part), exponent) for part in (abs(c), c / abs(c)) if part != 1]
    return numbers + [(single(atom), exponent.scaled(e)) for atom, e in powers.items()]


def joined_powers(ctx: Context, form: Form) -> Form:
    """Use a**b * a**c = a**(b + c), which holds for any a at which all three have a value."""
    pieces = []
    for monomial, c in form.split(lambda atom: atom.kind == "power").items():
        if any(times.denominator != 1 for _, times in monomial):
            return form
        exponents: dict[Form, Form] = {}
        for atom, times in ordered(monomial):
            for base, exponent in _by_factors(ctx, *atom.args):
                exponents[base] = exponents.get(base, Form()) + exponent.scaled(times)
        if (odd := exponents.get(-ONE)) and is_whole(odd):
            exponents[-ONE] = Form((m, k % 2) for m, k in odd.terms.items())
        pieces.append((c, exponents))
    # Of the exponents that differ by whole numbers, keep the least.
    met = [pair for _, exponents in pieces for pair in exponents.items()]

    def lowered(base: Form, exponent: Form) -> Form:
        gaps = ((exponent - other).number for same, other in met if same == base)
        gap = max(int(gap) for gap in gaps if gap is not None and gap.denominator == 1)
        return power(ctx, base, exponent - number(gap)) * base**gap

    return add(c * multiply(lowered(*pair) for pair in found.items()) for c, found in pieces)


def _primes(whole: int) -> dict[int, int]:
    """Split off the small primes. What is left need not be prime: it only has to exceed 1."""
    found = {}
    for prime in sp.primerange(min(whole + 1, 1000)):
        if times := sp.multiplicity(prime, whole):
            found[prime] = times
            whole //= prime**times
    return found | ({whole: 1} if whole > 1 else {})
