"""The signs that have been noted, and those that follow from them without factorising."""

from fractions import Fraction
from itertools import product

from ..sign_sets import (
    ANY,
    NONZERO,
    REAL,
    Sign,
    flipped,
    one_sided,
    sign_of_number,
    sign_of_power,
    sign_of_product,
    sign_of_sum,
)
from .context import Context
from .polynomials import Atom, Form, Monomial, fraction, merge, rank, single, term

SHORT_FACT = 3  # a fact with more terms than this is used only if it shortens the form


def atom_sign(ctx: Context, atom: Atom) -> Sign:
    if atom.kind == "group":
        return quick_sign(ctx, atom.args[0])
    return atom.sign & ctx.known.get(single(atom), ANY)


def term_sign(ctx: Context, c: Fraction, monomial: Monomial) -> Sign:
    signs = [sign_of_power(atom_sign(ctx, atom), e) for atom, e in monomial]
    return sign_of_product([sign_of_number(c), *signs])


def sign_from_facts(ctx: Context, form: Form) -> Sign:
    return from_facts(ctx, form, 2, quick_sign(ctx, form))


def record(ctx: Context, form: Form, sign: Sign) -> None:
    """Remember a sign that would be lost when the form is multiplied out."""
    if form.number is None and sign != ANY:
        ctx.known[form] = ctx.known.get(form, ANY) & sign


def learn(ctx: Context, form: Form, sign: Sign) -> None:
    """Remember a sign, and let other signs be deduced from it."""
    record(ctx, form, sign)
    top, below = fraction(form)
    scale = sign_of_product(sign_of_power(atom_sign(ctx, a), -e) for a, e in below.items())
    for fact, its_sign in ((form, sign), (top, sign_of_product([sign, scale]))):
        if fact.number is None and (one_sided(its_sign) or its_sign <= NONZERO):
            record(ctx, fact, its_sign)
            ctx.facts[fact] = None


def quick_sign(ctx: Context, form: Form) -> Sign:
    """Return what the terms' own signs and the records show."""
    ctx.budget.spend(1 + len(form))
    sign = sign_of_sum(term_sign(ctx, c, m) for m, c in form.terms.items())
    return sign & ctx.known.get(form, ANY) & flipped(ctx.known.get(-form, ANY))


def from_facts(ctx: Context, form: Form, depth: int, sign: Sign) -> Sign:
    """Write the form as a multiple of a fact plus something of the same sign."""
    atoms, free = form.atoms, form.free
    targets = _obstacles(ctx, form)
    for fact in list(ctx.facts):
        ctx.budget.spend(1)
        stranger = any(a.kind == "index" for a in fact.free - free)
        short = len(fact) <= SHORT_FACT
        if stranger or atoms.isdisjoint(fact.atoms) or (not short and len(fact) > len(form)):
            continue
        for target, pivot in product(targets, fact.terms):
            if len(sign) == 1:
                return sign
            ctx.budget.spend(2)
            ratio = merge(target, ((atom, -e) for atom, e in pivot))
            if any(e < 0 and not atom_sign(ctx, a) <= NONZERO for a, e in ratio.items()):
                continue
            multiple = term(form.terms[target] / fact.terms[pivot], ratio)
            part = sign_of_product([quick_sign(ctx, multiple), ctx.known[fact]])
            if part >= REAL:
                continue
            rest = form - multiple * fact
            rest_sign = quick_sign(ctx, rest)
            simpler = len(rest) < len(form) or (short and multiple.number is not None)
            if depth > 1 and simpler and not one_sided(rest_sign):
                rest_sign = from_facts(ctx, rest, depth - 1, rest_sign)
            sign &= sign_of_sum([part, rest_sign])
    return sign


def _obstacles(ctx: Context, form: Form) -> list[Monomial]:
    """Pick the terms that a fact must cancel: one of unknown sign, or else one of each sign."""
    signs = {m: term_sign(ctx, form.terms[m], m) for m in sorted(form.terms, key=rank)}
    if len(form) <= SHORT_FACT:
        return list(signs)
    if unknown := [m for m, sign in signs.items() if not one_sided(sign)]:
        return unknown[-1:]
    return list({1 in sign: m for m, sign in signs.items()}.values())
