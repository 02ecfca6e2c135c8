"""Factorise forms, and divide them."""

import math
from collections import Counter
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.polys.rings import ring

from ...budget import Budget
from ..sign_sets import NONPOSITIVE
from ..terms import Stuck
from .context import Context
from .known_signs import sign_from_facts
from .polynomials import (
    Factors,
    Form,
    add,
    exact_power,
    fraction,
    has_denominator,
    merge,
    rank,
    term,
)

# Of a polynomial for sympy to factorise.
MAX_TERMS, MAX_DEGREE, MAX_BITS = 16, 60, 100_000
MAX_FACTORED = 600  # its degrees times the bits in its longest coefficient, for the general method


def factorise(ctx: Context, form: Form) -> Factors:
    """Write a form as a number times powers of atoms, with each irreducible sum in brackets."""
    if len(form) == 1:
        [(monomial, c)] = form.terms.items()
        return c, dict(monomial)
    if form not in ctx.factors:
        ctx.factors[form] = _factors(ctx, form)
    return ctx.factors[form]


def _factors(ctx: Context, form: Form) -> Factors:
    ctx.budget.spend(5 * len(form))
    top, below = fraction(form)
    if not top:
        return Fraction(0), {}
    rows = [dict(monomial) for monomial in top.terms]
    common = {atom: min(row.get(atom, 0) for row in rows) for atom in top.atoms}
    without = [(atom, -e) for atom, e in common.items()]
    rest = add(term(c, merge(m, without)) for m, c in top.terms.items())
    powers = merge(frozenset(common.items()), ((atom, -e) for atom, e in below.items()))
    c, pieces = _irreducible(rest, ctx.budget)
    for piece, times in pieces:
        lead = piece.terms[max(piece.terms, key=rank)]
        monic = piece.scaled(1 / lead)
        known = ctx.atoms.get(("group", None), {})
        if (monic,) not in known and (
            (-monic,) in known or sign_from_facts(ctx, monic) <= NONPOSITIVE
        ):
            lead, monic = -lead, -monic
        c *= lead**times
        atom = ctx.group(monic)
        powers[atom] = powers.get(atom, 0) + times
    return c, {atom: e for atom, e in powers.items() if e}


def whole_power(ctx: Context, form: Form, exponent: int) -> Form:
    if exponent >= 0:
        return form**exponent
    c, powers = factorise(ctx, form)
    if not c:
        raise Stuck("it divides by zero")
    return term(exact_power(c, exponent), {a: e * exponent for a, e in powers.items()})


def divide(ctx: Context, top: Form, bottom: Form) -> Form:
    """Divide, and cancel the common factors."""
    (a, above), (b, below) = factorise(ctx, top), factorise(ctx, bottom)
    if not b:
        raise Stuck("it divides by zero")
    return term(a / b, merge(frozenset(above.items()), ((t, -e) for t, e in below.items())))


def cancel(ctx: Context, form: Form) -> Form:
    """Cancel common factors among the terms that share a denominator."""
    if not has_denominator(form):
        return form
    pieces = []
    for shared, rest in form.split(lambda atom: atom.power or atom.kind == "log").items():
        c, powers = factorise(ctx, rest)
        pieces.append(term(c, merge(shared, powers.items())))
    return add(pieces)


def _irreducible(form: Form, budget: Budget) -> tuple[Fraction, list[tuple[Form, int]]]:
    """Factorise a polynomial whose terms have no atom in common."""
    if form.number is not None:
        return form.number, []
    atoms = sorted(form.atoms, key=lambda atom: atom.serial)
    rows = [dict(monomial) for monomial in form.terms]
    if any([row[atom] for row in rows if atom in row] == [1] for atom in atoms):
        return Fraction(1), [(form, 1)]  # linear in an atom that only one term has
    roots = [math.lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in atoms]
    scales = list(zip(atoms, roots, strict=True))
    degrees = [int(max(row.get(atom, 0) * root for row in rows)) for atom, root in scales]
    # sympy finds a common divisor from whole numbers that are about so many bits long.
    bits = (
        math.prod(degrees)
        * max(abs(c.numerator * c.denominator) for c in form.terms.values()).bit_length()
    )
    if max(degrees) > MAX_DEGREE or bits > MAX_BITS:
        return Fraction(1), [(form, 1)]  # too costly, and a coarser split is still a true one
    budget.spend(100 + len(form) * len(atoms) * (5 + bits // 1000))
    polynomials = ring([f"t{k}" for k in range(len(atoms))], sp.QQ)[0]
    whole = polynomials(
        {
            tuple(int(row.get(a, 0) * root) for a, root in scales): sp.QQ(*c.as_integer_ratio())
            for row, c in zip(rows, form.terms.values(), strict=True)
        }
    )
    pieces = Counter(piece.monic() for piece in _split(whole))

    def exact(value: Any) -> Fraction:
        return Fraction(int(value.numerator), int(value.denominator))

    def back(piece: Any) -> Form:
        return add(
            term(exact(c), {a: Fraction(e, root) for (a, root), e in zip(scales, m, strict=True)})
            for m, c in piece.items()
        )

    return exact(whole.LC), [(back(piece), times) for piece, times in pieces.items()]


def _split(poly: Any) -> list[Any]:
    """List a polynomial's irreducible factors, up to a constant.

    Greatest common divisors settle nearly every case, and sympy's general method can take seconds.
    """
    present = [(poly.degree(t), k) for k, t in enumerate(poly.ring.gens) if poly.degree(t) > 0]
    if not present:
        return []
    for degree, k in sorted(present):
        # This holds every factor that is repeated or that lacks the variable.
        common = poly.gcd(poly.diff(poly.ring.gens[k]))
        if not common.is_ground:
            return _split(common) + _split(poly.exquo(common))
        if degree == 1:
            return [poly]
    longest = max(abs(c.numerator * c.denominator).bit_length() for c in poly.values())
    if len(poly) > MAX_TERMS or math.prod(degree for degree, _ in present) * longest > MAX_FACTORED:
        return [poly]
    return [piece for piece, times in poly.factor_list()[1] for _ in range(times)]
