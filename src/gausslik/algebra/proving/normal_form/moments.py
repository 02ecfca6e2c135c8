"""Expectations, written in joint cumulants.

The first cumulant is the mean and the second is the covariance. The mean of a product is a sum of
products of cumulants, one for each way to group its factors. That suits every assumption: a
cumulant of independent parts is zero, and so is any beyond the second of normal variables.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import factorial
from typing import Any

import sympy as sp
from sympy.utilities.iterables import multiset_partitions

from ...orders import NONNEGATIVE, REAL
from ...terms import EVERY, Randomness, Stuck
from .forms import ONE, Atom, Exponent, Form, Monomial, add, multiply, ordered, rank, single, term
from .signs import sign_of_sum
from .sums import Range, Sums

MAX_FACTORS = 8

Source = tuple[Any, tuple[Form, ...] | None]  # a random name, and which entry; None for many


@dataclass(frozen=True)
class Stated:
    """The value of a cumulant, for all values of some indices."""

    atom: Atom
    ranges: Sequence[Range]
    value: Form


class Moments(Sums):
    """Forms of means and covariances."""

    def __init__(self) -> None:
        super().__init__()
        self.randomness = Randomness()
        self.averaging = 0  # how many expectations enclose what is being read
        self._stated: list[Stated] = []

    def enter(self, first: Form, last: Form) -> Atom:
        raise NotImplementedError

    def sources(self, atom: Atom) -> frozenset[Source]:
        """Return the random variables that an atom depends on."""
        if atom.kind in ("symbol", "datum") and atom.head in self.randomness.random:
            many = any(free.head == EVERY for free in atom.free)
            return frozenset({(atom.head, None if many else atom.args)})
        if atom.kind == "moment":
            return frozenset()
        found = frozenset(s for arg in atom.args for a in arg.atoms for s in self.sources(a))
        return frozenset((name, None) for name, _ in found) if atom.kind in _OVER else found

    def keeps_limits(self, monomial: Monomial) -> bool:
        # A shifted sum would bring in entries, such as Y[n + 1], of which nothing is stated.
        return bool(self.averaging) and any(self.sources(atom) for atom, _ in monomial)

    def cumulant(self, forms: Sequence[Form]) -> Form:
        """Return the joint cumulant of any forms."""
        if all(map(self._is_factor, forms)):
            return self._of_factors(forms)
        self.averaging += 1
        try:
            mean = cache(self._mean)
            return add(
                multiply(mean(multiply(forms[k] for k in group)) for group in groups).scaled(
                    (-1) ** (len(groups) - 1) * factorial(len(groups) - 1)
                )
                for groups in multiset_partitions(len(forms))
            )
        finally:
            self.averaging -= 1

    def _is_factor(self, form: Form) -> bool:
        if list(form.terms.values()) != [1] or len(form.atoms) != 1:
            return False
        [[(atom, exponent)]] = form.terms
        whole = _copies(atom, exponent)
        return bool(self.sources(atom)) and atom.kind not in ("sum", "exp") and whole <= 1

    def _mean(self, form: Form) -> Form:
        return add(c * self._mean_of(m) for m, c in form.split(self.sources).items())

    def _mean_of(self, monomial: Monomial) -> Form:
        factors: list[Form] = []
        for atom, exponent in ordered(monomial):
            copies = _copies(atom, exponent)
            if atom.kind == "sum" and copies:
                return self._mean_inside(atom, term(1, dict(monomial) | {atom: exponent - 1}))
            factors += [single(atom)] * min(copies, 99) or [term(1, {atom: exponent})]
        if monomial and all(atom.kind == "exp" for atom, _ in monomial):
            power = add(atom.args[0].scaled(exponent) for atom, exponent in monomial)
            if self._is_normal(power):
                spread = self.cumulant([power, power]).scaled(Fraction(1, 2))
                return self.exp(self.cumulant([power]) + spread)
        if len(factors) > MAX_FACTORS:
            raise Stuck(f"it takes means of products of up to {MAX_FACTORS} random factors")
        of_factors = cache(self._of_factors)

        @cache
        def mean(factors: tuple[Form, ...]) -> Form:
            """Add up over the groups that the first factor can be in."""
            pieces, others = [], range(1, len(factors))
            for chosen in (c for size in range(len(factors)) for c in combinations(others, size)):
                if joint := of_factors(tuple(factors[k] for k in (0, *chosen))):
                    pieces.append(
                        joint * mean(tuple(factors[k] for k in others if k not in chosen))
                    )
            return add(pieces) if factors else ONE

        return mean(tuple(factors))

    def _mean_inside(self, total: Atom, rest: Form) -> Form:
        """Return the mean of a sum times the rest, term by term."""
        body, *limits = total.args
        ranges = [(self.enter(a, b), a, b) for a, b in zip(limits[::2], limits[1::2], strict=True)]
        names = {old: single(new[0]) for old, new in zip(total.head, ranges, strict=True)}
        result = self._mean(self.substitute(body, names) * rest)
        for span in reversed(ranges):
            result = self.sum(result, *span)
        return result

    def _is_normal(self, form: Form) -> bool:
        """Tell whether a form is linear in the normal variables, and holds no others."""
        return all(
            len(monomial) == exponent == 1
            and (
                self._is_normal(atom.args[0])
                if atom.kind == "sum"
                else atom.head in self.randomness.normal
            )
            for monomial in form.split(self.sources)
            for atom, exponent in monomial
        )

    def _of_factors(self, factors: Sequence[Form]) -> Form:
        """Return the cumulant of powers of random atoms."""
        known = self.randomness
        powers = [pair for factor in factors for monomial in factor.terms for pair in monomial]
        sources = [self.sources(atom) for atom, _ in powers]
        plain = all(atom.head in known.random and exponent == 1 for atom, exponent in powers)
        names = [{name for name, _ in found} for found in sources]
        if plain and len(factors) > 2 and set().union(*names) <= known.normal:
            return Form()
        same = ONE
        if len(factors) > 1 and known.separates(set().union(*names), plain and len(factors) == 2):
            if not _linked(names):
                return Form()
            places = [place for found in sources for _, place in found if place is not None]
            if all(len(found) == 1 for found in sources) and len(places) == len(factors):
                # Entries of one sequence: the cumulant is zero unless they are the same entry.
                pairs = (pair for place in places for pair in zip(places[0], place, strict=False))
                same = multiply(self.function(sp.KroneckerDelta, pair) for pair in pairs)
                if plain and len(set(map(len, places))) == 1:
                    factors = [factors[0]] * len(factors)
        return same and same * self._moment(factors)

    def _moment(self, factors: Sequence[Form]) -> Form:
        sign = NONNEGATIVE if len(factors) == 2 and factors[0] == factors[1] else REAL
        if len(factors) == 1:
            sign &= sign_of_sum([self.quick_sign(factors[0])] * 2)
        args = tuple(sorted(factors, key=lambda factor: list(map(rank, factor.terms))))
        atom = self.atom("moment", None, args, sign)
        for stated in self._stated:
            if (values := self._matched(stated, atom)) is not None:
                everything = self._stated
                self._stated = [other for other in everything if other is not stated]
                try:  # without this rule, which E(Y[i]) = E(Y[1]) would apply for ever
                    return self.substitute(stated.value, values)
                finally:
                    self._stated = everything
        return self.value(atom)

    def _matched(self, stated: Stated, atom: Atom) -> dict[Atom, Form] | None:
        """Find values of the indices, in their ranges, at which a stated cumulant is this one."""
        if len(stated.atom.args) != len(atom.args):
            return None
        entries = (a for arg in atom.args for a in sorted(arg.atoms, key=hash))
        places = dict.fromkeys(i for a in entries for _, at in self.sources(a) for i in at or ())
        for choice in product(places, repeat=len(stated.ranges)):
            pairs = list(zip(stated.ranges, choice, strict=True))
            values = {index: place for (index, _, _), place in pairs}
            args = Counter(self.substitute(arg, values) for arg in stated.atom.args)
            if args == Counter(atom.args) and all(
                self.in_range(place, first, last) for (_, first, last), place in pairs
            ):
                return values
        return None

    def state(self, zero: Form, ranges: Sequence[Range]) -> bool:
        """Solve an equation that holds for all indices for its highest cumulant, if it can."""
        ranges = [span for span in ranges if span[0] in zero.free]
        moments = [atom for atom in zero.atoms if atom.kind == "moment"]
        for atom in sorted(moments, key=lambda atom: (-len(atom.args), -atom.serial)):
            parts = zero.powers_of(atom)
            general = all(index in atom.free for index, _, _ in ranges)
            if general and parts.keys() <= {0, 1} and 0 not in self.sign(parts[1]):
                value = self.divide(-parts.get(0, Form()), parts[1])
                self._stated.append(Stated(atom, ranges, value))
                return True
        return False


_OVER = ("sum", "product")


def _copies(atom: Atom, exponent: Exponent) -> int:
    """Return how many equal factors a power is, or 0 if it must be taken as a whole."""
    return int(exponent) if exponent > 0 and exponent.denominator == 1 and atom.kind != "exp" else 0


def _linked(groups: list[set[Any]]) -> bool:
    """Tell whether the groups cannot be parted in two with no member in common."""
    reached = set(groups[0])
    for _ in groups:
        reached = reached.union(*(group for group in groups if group & reached))
    return all(group <= reached for group in groups)
