"""Make atoms, once each, and factorise forms."""

import math
from collections import Counter
from fractions import Fraction
from itertools import count
from typing import Any

import sympy as sp
from sympy.polys.rings import ring

from ...orders import ANY, NONPOSITIVE, Sign
from ...terms import Stuck, exact_power
from .forms import (
    Atom,
    Exponent,
    Form,
    add,
    fraction,
    has_denominator,
    is_zero,
    merge,
    rank,
    single,
    term,
)

MAX_TERMS = 16  # of a polynomial for sympy to factorise

Factors = tuple[Fraction, dict[Atom, Exponent]]


class Factoriser:
    """The atoms of one proof."""

    def __init__(self) -> None:
        self.atoms: dict[tuple[str, Any], dict[tuple[Form, ...], Atom]] = {}
        self.rules: dict[Atom, Form] = {}  # what the assumed equations say that an atom is
        self.serials = count()
        self._factors: dict[Form, Factors] = {}

    def sign_from_facts(self, form: Form) -> Sign:
        raise NotImplementedError

    def atom(self, kind: str, head: Any, args: tuple[Form, ...] = (), sign: Sign = ANY) -> Atom:
        """Return the one atom with this head and with arguments equal to these."""
        known = self.atoms.setdefault((kind, head), {})
        if args in known:
            return known[args]
        free: frozenset[Atom] = frozenset().union(*(arg.free for arg in args))
        for others, atom in known.items():
            alike = atom.free == free and len(others) == len(args)
            ambiguous = alike and any(map(has_denominator, args + others))
            if ambiguous and all(is_zero(a - b) for a, b in zip(args, others, strict=True)):
                return atom
        depth = max((inner.depth for arg in args for inner in arg.atoms), default=0)
        atom = known[args] = Atom(kind, head, args, next(self.serials), sign, free, depth)
        if kind in ("symbol", "index"):
            atom.free = frozenset({atom})
        return atom

    def value(self, atom: Atom) -> Form:
        return self.rules.get(atom, single(atom))

    def group(self, form: Form) -> Atom:
        """Return an atom that stands for the form in brackets."""
        atom = self.atom("group", None, (form,))
        atom.power = atom.power or (1, form)
        return atom

    def factor(self, form: Form) -> Factors:
        """Write a form as a number times powers of atoms, with each irreducible sum in brackets."""
        if len(form) == 1:
            [(monomial, c)] = form.terms.items()
            return c, dict(monomial)
        if form not in self._factors:
            self._factors[form] = self._factor(form)
        return self._factors[form]

    def _factor(self, form: Form) -> Factors:
        top, below = fraction(form)
        if not top:
            return Fraction(0), {}
        rows = [dict(monomial) for monomial in top.terms]
        common = {atom: min(row.get(atom, 0) for row in rows) for atom in top.atoms}
        without = [(atom, -e) for atom, e in common.items()]
        rest = add(term(c, merge(m, without)) for m, c in top.terms.items())
        powers = merge(frozenset(common.items()), ((atom, -e) for atom, e in below.items()))
        c, pieces = _irreducible(rest)
        for piece, times in pieces:
            lead = piece.terms[max(piece.terms, key=rank)]
            monic = piece.scaled(1 / lead)
            known = self.atoms.get(("group", None), {})
            if (monic,) not in known and (
                (-monic,) in known or self.sign_from_facts(monic) <= NONPOSITIVE
            ):
                lead, monic = -lead, -monic
            c *= lead**times
            atom = self.group(monic)
            powers[atom] = powers.get(atom, 0) + times
        return c, {atom: e for atom, e in powers.items() if e}

    def whole_power(self, form: Form, exponent: int) -> Form:
        if exponent >= 0:
            return form**exponent
        c, powers = self.factor(form)
        if not c:
            raise Stuck("it divides by zero")
        return term(exact_power(c, exponent), {a: e * exponent for a, e in powers.items()})

    def divide(self, top: Form, bottom: Form) -> Form:
        """Divide, and cancel the common factors."""
        (a, above), (b, below) = self.factor(top), self.factor(bottom)
        if not b:
            raise Stuck("it divides by zero")
        return term(a / b, merge(frozenset(above.items()), ((t, -e) for t, e in below.items())))

    def cancel(self, form: Form) -> Form:
        """Cancel common factors among the terms that share a denominator."""
        if not has_denominator(form):
            return form
        pieces = []
        for shared, rest in form.split(lambda atom: atom.power or atom.kind == "log").items():
            c, powers = self.factor(rest)
            pieces.append(term(c, merge(shared, powers.items())))
        return add(pieces)


def _irreducible(form: Form) -> tuple[Fraction, list[tuple[Form, int]]]:
    """Factorise a polynomial whose terms have no atom in common."""
    if form.number is not None:
        return form.number, []
    atoms = sorted(form.atoms, key=lambda atom: atom.serial)
    rows = [dict(monomial) for monomial in form.terms]
    if any([row[atom] for row in rows if atom in row] == [1] for atom in atoms):
        return Fraction(1), [(form, 1)]  # linear in an atom that only one term has
    roots = [math.lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in atoms]
    scales = list(zip(atoms, roots, strict=True))
    if max(row.get(atom, 0) * root for row in rows for atom, root in scales) > 60:
        return Fraction(1), [(form, 1)]  # too costly, and a coarser split is still a true one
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
    if len(poly) > MAX_TERMS:
        return [poly]
    return [piece for piece, times in poly.factor_list()[1] for _ in range(times)]
