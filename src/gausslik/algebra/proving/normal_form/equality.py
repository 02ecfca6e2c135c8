"""Prove two forms equal, where multiplying out is not enough."""

import sympy as sp

from ...orders import POSITIVE, REAL
from .forms import (
    ONE,
    Form,
    add,
    fraction,
    has_denominator,
    is_zero,
    multiply,
    number,
    ordered,
    single,
    term,
)
from .moments import Moments


class Equality(Moments):
    """The ways to show that a difference is zero."""

    def equal(self, left: Form, right: Form) -> bool:
        """Try to prove that two forms are equal."""
        difference = left - right
        if _vanishes(difference) or self._termwise_zero(difference):
            return True
        powers = any(atom.kind == "power" for atom in difference.atoms)
        if powers and _vanishes(self.joined_powers(fraction(difference)[0])):
            return True
        if self._zero_either_way(difference):
            return True
        if not any(atom.kind in ("exp", "group") for atom in difference.atoms):
            return False
        positive = all(self.sign(side) <= POSITIVE for side in (left, right))
        return positive and is_zero(self.log(left) - self.log(right))

    def _zero_either_way(self, form: Form) -> bool:
        """Prove a form with a Kronecker delta zero, where the two indices differ and where not."""
        deltas = [atom for atom in form.atoms if atom.head is sp.KroneckerDelta]
        if not deltas:
            return is_zero(form)
        delta = min(deltas, key=hash)
        parts = form.powers_of(delta)
        if not parts.keys() <= {0, 1} or not self._zero_either_way(parts.get(0, Form())):
            return False
        for atom in sorted(delta.args[0].atoms, key=hash):
            rest = delta.args[0].powers_of(atom)
            if atom.kind == "symbol" and rest.keys() <= {0, 1} and (c := rest[1].number):
                value = rest.get(0, Form()).scaled(-1 / c)
                if atom not in value.free:
                    return self._zero_either_way(self.substitute(parts[1], {atom: value}))
        return False

    def _termwise_zero(self, form: Form) -> bool:
        """Put sums of fractions back under one sign, where their terms can cancel."""
        hard = [a for a in form.atoms if a.kind == "sum" and _is_ambiguous(a.args[0])]
        if not hard or len(limits := min(hard, key=lambda a: a.serial).args[1:]) != 2:
            return False
        length = limits[1] - limits[0] + ONE
        index, pieces = single(self.index()), []
        for monomial, c in form.terms.items():
            sums = [
                a
                for a, e in ordered(monomial)
                if a.kind == "sum" and a.args[1:] == limits and e >= 1
            ]
            if sums:
                atom = next((a for a in sums if a in hard), sums[0])
                body = self.substitute(atom.args[0], {atom.head[0]: index})
                pieces.append(term(c, dict(monomial) | {atom: dict(monomial)[atom] - 1}) * body)
            elif self.sign(length) <= POSITIVE:
                pieces.append(self.divide(term(c, monomial), length))
            else:
                return False
        return _vanishes(add(pieces))


def _is_ambiguous(form: Form) -> bool:
    return has_denominator(form) or any(atom.head is sp.sign for atom in form.atoms)


def _vanishes(form: Form) -> bool:
    """Prove a form zero, if need be by taking u > 0, u < 0 and u = 0 in turn for a sign(u)."""
    top, below = fraction(form)
    signs = [atom for atom in top.atoms if atom.head is sp.sign and atom.sign <= REAL]
    if not signs:
        return not top
    sign = min(signs, key=lambda atom: atom.serial)
    [u] = sign.args
    sizes = [a for a in top.atoms | below.keys() if a.kind == "abs" and a.power and a.args == (u,)]

    def case(value: int) -> Form | None:
        values = {sign: number(value)} | dict.fromkeys(sizes, u.scaled(value))
        parts = top.split(values.__contains__).items()
        if any(e.denominator != 1 for monomial, _ in parts for _, e in monomial):
            return None
        return add(c * multiply(values[a] ** int(e) for a, e in m) for m, c in parts)

    possible = (1, -1) if any(size in below for size in sizes) else (1, -1, 0)
    return all((rest := case(value)) is not None and _vanishes(rest) for value in possible)
