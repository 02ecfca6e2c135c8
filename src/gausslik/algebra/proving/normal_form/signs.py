"""Search for the signs that a form can have: by its factors, its logs and its squares."""

import math
from fractions import Fraction

from ..sign_sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    ZERO,
    Sign,
    flipped,
    one_sided,
    sign_of_number,
    sign_of_power,
    sign_of_product,
    sign_of_sum,
)
from .constants import sign_of_constant
from .context import Context
from .factorising import divide, factorise, whole_power
from .known_signs import atom_sign, from_facts, quick_sign
from .polynomials import ONE, UNIT, Atom, Form, Monomial, multiply, rank, single

SHORT_QUADRATIC = 7


def proved_atom_sign(ctx: Context, atom: Atom) -> Sign:
    if atom.kind == "group":
        return _search_sign(ctx, atom.args[0])
    sign = atom_sign(ctx, atom)
    if not sign <= POSITIVE:
        sign &= from_facts(ctx, single(atom), 2, sign)
        if atom.kind == "log" and sign <= REAL:
            sign &= proved_sign(ctx, atom.args[0] - ONE)
    return sign


def proved_term_sign(ctx: Context, c: Fraction, monomial: Monomial) -> Sign:
    signs = [sign_of_power(proved_atom_sign(ctx, atom), e) for atom, e in monomial]
    return sign_of_product([sign_of_number(c), *signs])


def proved_sign(ctx: Context, form: Form) -> Sign:
    """Return the narrowest sign that can be proved, wherever the form is defined."""
    sign = quick_sign(ctx, form)
    if len(sign) > 1:
        sign &= sign_of_constant(form)
    if len(sign) > 1:
        c, powers = factorise(ctx, form)
        sign &= proved_term_sign(ctx, c, frozenset(powers.items()))
    if len(sign) > 1 and len(form) > 1:
        sign &= _search_sign(ctx, form)
    return sign


def never_negative(ctx: Context, *forms: Form) -> bool:
    return all(
        quick_sign(ctx, x) <= NONNEGATIVE or proved_sign(ctx, x) <= NONNEGATIVE for x in forms
    )


def _search_sign(ctx: Context, form: Form) -> Sign:
    """Find a sign without factorising the form."""
    facts, sign = ctx.searched.get(form, (-1, ANY))
    sign &= quick_sign(ctx, form)
    if facts == len(ctx.facts) or len(sign) == 1:
        return sign
    ctx.searched[form] = len(ctx.facts), sign  # so that a search cannot call itself
    sign = from_facts(ctx, form, 2, sign & sign_of_constant(form))
    for rule in (_from_terms, _from_logs, _from_cases, _from_square):
        if sign <= REAL and not one_sided(sign):
            sign &= rule(ctx, form)
    ctx.searched[form] = len(ctx.facts), sign
    return sign


def _from_terms(ctx: Context, form: Form) -> Sign:
    if len(form) == 1:
        return ANY
    return sign_of_sum(proved_term_sign(ctx, c, m) for m, c in form.terms.items())


def _from_cases(ctx: Context, form: Form) -> Sign:
    """Use that |u| is either u or -u."""
    sizes = [atom for atom in form.atoms if atom.kind == "abs" and atom.power]
    sign = ANY
    for atom in sorted(sizes, key=lambda atom: atom.serial) if len(sizes) <= 3 else []:
        parts = form.powers_of(atom)
        if parts.keys() <= {0, 1}:
            rest, part = parts.get(0, Form()), parts[1] * atom.args[0]
            sign &= proved_sign(ctx, rest + part) | proved_sign(ctx, rest - part)
    return sign


def _from_logs(ctx: Context, form: Form) -> Sign:
    """Gather the logs into c * log(u), and use that 1 - 1/u <= log(u) <= u - 1."""
    parts = form.split(lambda atom: atom.kind == "log")
    rest = parts.pop(UNIT, Form())
    if not parts or any([e for _, e in monomial] != [1] for monomial in parts):
        return ANY
    first = parts[min(parts, key=rank)]
    ratios = {next(iter(m))[0]: divide(ctx, c, first).number for m, c in parts.items()}
    times = {atom: ratio for atom, ratio in ratios.items() if ratio and atom.sign <= REAL}
    common = math.lcm(*(ratio.denominator for ratio in times.values()))
    if len(times) < len(parts) or any(abs(ratio * common) > 4 for ratio in times.values()):
        return ANY
    u = multiply(whole_power(ctx, a.args[0], int(t * common)) for a, t in times.items())
    c = first.scaled(Fraction(1, common))
    if not rest:
        return sign_of_product([proved_sign(ctx, c), proved_sign(ctx, u - ONE)])
    sign = REAL
    if one_sided(way := proved_sign(ctx, c)):
        for bound, side in ((u - ONE, flipped(way)), (ONE - whole_power(ctx, u, -1), way)):
            sign &= sign_of_sum([proved_sign(ctx, rest + c * bound), side | ZERO])
    return sign


def _from_square(ctx: Context, form: Form) -> Sign:
    """Complete the square in one atom."""
    if len(form) > SHORT_QUADRATIC:
        return ANY
    for atom in sorted(form.atoms, key=lambda atom: atom.serial):
        parts = form.powers_of(atom)
        if {1, 2} <= parts.keys() <= {0, 1, 2} and not atom.power:
            if not all(quick_sign(ctx, f) <= REAL for f in [single(atom), *parts.values()]):
                return ANY
            a, b, c = parts[2], parts[1], parts.get(0, Form())
            lead = proved_sign(ctx, a)
            if lead in (POSITIVE, NEGATIVE):
                rest = sign_of_product([lead, proved_sign(ctx, (a * c).scaled(4) - b * b)])
                return sign_of_sum([lead | ZERO, rest])
    return ANY
