"""Polynomials with exact coefficients in *atoms*: symbols, data, logs, sums and so on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from itertools import chain
from typing import Any

from ...budget import Budget
from ..sign_sets import Sign
from ..terms import Stuck

MAX_PRODUCTS = 200_000
MAX_POWER = 200
MAX_BITS = 200_000


@dataclass(eq=False)
class Atom:
    """Something that the polynomial arithmetic does not look inside."""

    kind: str
    head: Any
    args: tuple[Form, ...]
    serial: int
    sign: Sign
    free: frozenset[Atom]  # the symbols and indices that it depends on
    depth: int  # how many summation indices are bound inside it
    budget: Budget  # that of its proof, which pays for the arithmetic on it
    power: tuple[int, Form] | None = None  # (k, f) says that atom**k is f
    log: Callable[[], Form] | None = None  # of its absolute value, if that is no atom of its own

    def __hash__(self) -> int:
        return self.serial  # not the address, so that every run takes the same path


Exponent = int | Fraction
Monomial = frozenset[tuple[Atom, Exponent]]
Factors = tuple[Fraction, dict[Atom, Exponent]]
UNIT: Monomial = frozenset()


class Form:
    """A sum of monomials. Exponents may be negative or fractional."""

    def __init__(self, terms: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        total: dict[Monomial, Fraction] = {}
        for monomial, coefficient in terms:
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
        self.terms = {monomial: c for monomial, c in total.items() if c}
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __len__(self) -> int:
        return len(self.terms)

    def __add__(self, other: Form) -> Form:
        return add([self, other])

    def __neg__(self) -> Form:
        return self.scaled(-1)

    def __sub__(self, other: Form) -> Form:
        return self + -other

    def __mul__(self, other: Form) -> Form:
        if (work := self._weight() * other._weight()) > MAX_PRODUCTS:
            raise Stuck("the expansion is too long")
        if monomial := next(filter(None, chain(self.terms, other.terms)), None):
            next(iter(monomial))[0].budget.spend(work)
        products: list[tuple[Monomial, Fraction]] = []
        for first, a in self.terms.items():
            for second, b in other.terms.items():
                if first and second:
                    products += _reduced(a * b, merge(first, second))
                else:
                    products.append((first or second, a * b))
        return Form(products)

    def _weight(self) -> int:
        """Count the terms, and one with a long coefficient several times."""
        ratios = (c.as_integer_ratio() for c in self.terms.values())
        return len(self) + sum(a.bit_length() + b.bit_length() for a, b in ratios) // 512

    def __pow__(self, exponent: int) -> Form:
        if len(self) == 1:
            [(monomial, c)] = self.terms.items()
            return term(exact_power(c, exponent), {a: e * exponent for a, e in monomial})
        if exponent > MAX_POWER and self:
            raise Stuck(f"it multiplies out powers up to {MAX_POWER}")
        return multiply([self] * min(exponent, MAX_POWER))

    def scaled(self, factor: Exponent) -> Form:
        return Form((monomial, c * factor) for monomial, c in self.terms.items())

    @property
    def number(self) -> Fraction | None:
        """The value, if the form is a plain number."""
        return self.constant if self.terms.keys() <= {UNIT} else None

    @property
    def constant(self) -> Fraction:
        return self.terms.get(UNIT, Fraction(0))

    @cached_property
    def atoms(self) -> frozenset[Atom]:
        return frozenset(atom for monomial in self.terms for atom, _ in monomial)

    @cached_property
    def free(self) -> frozenset[Atom]:
        return frozenset().union(*(atom.free for atom in self.atoms))

    def split(self, chosen: Callable[[Atom], object]) -> dict[Monomial, Form]:
        """Write the form as a polynomial in the chosen atoms, with forms for coefficients."""
        groups: dict[Monomial, list[tuple[Monomial, Fraction]]] = {}
        for monomial, c in self.terms.items():
            inside = frozenset(pair for pair in monomial if chosen(pair[0]))
            groups.setdefault(inside, []).append((monomial - inside, c))
        return {inside: Form(terms) for inside, terms in groups.items()}

    def powers_of(self, atom: Atom) -> dict[Exponent, Form]:
        """Return the coefficient of each power of one atom."""
        return {dict(m).get(atom, 0): c for m, c in self.split(lambda a: a is atom).items()}


def exact_power(base: Fraction, exponent: int) -> Fraction:
    if (max(abs(base.numerator), base.denominator).bit_length() - 1) * abs(exponent) > MAX_BITS:
        raise Stuck("a number is too large")
    return base**exponent


def number(value: Exponent) -> Form:
    return Form([(UNIT, Fraction(value))])


ONE = number(1)


def add(forms: Iterable[Form]) -> Form:
    return Form(item for form in forms for item in form.terms.items())


def multiply(forms: Iterable[Form]) -> Form:
    return reduce(Form.__mul__, forms, ONE)


def term(coefficient: Exponent, powers: dict[Atom, Exponent] | Monomial) -> Form:
    """Return a coefficient times powers of atoms."""
    return Form(_reduced(Fraction(coefficient), dict(powers)))


def single(atom: Atom) -> Form:
    return term(1, {atom: 1})


def merge(first: Monomial, second: Iterable[tuple[Atom, Exponent]]) -> dict[Atom, Exponent]:
    powers = dict(first)
    for atom, exponent in second:
        powers[atom] = powers.get(atom, 0) + exponent
    return powers


def ordered(powers: Iterable[tuple[Atom, Exponent]]) -> list[tuple[Atom, Exponent]]:
    """List the powers in an order that is the same in every run."""
    return sorted(powers, key=lambda pair: pair[0].serial)


def rank(monomial: Monomial) -> list[tuple[int, Exponent]]:
    return [(atom.serial, exponent) for atom, exponent in reversed(ordered(monomial))]


def _reduced(c: Fraction, powers: dict[Atom, Exponent]) -> list[tuple[Monomial, Fraction]]:
    """Multiply out the whole powers of roots: sqrt(u)**3 is u*sqrt(u), and |u|**2 is u**2."""
    for atom, exponent in powers.items():
        if atom.power:
            period, value = atom.power
            if exponent >= period or (exponent < 0 and atom.kind == "prime"):
                whole, rest = divmod(exponent, period)
                return list((term(c, powers | {atom: rest}) * value ** int(whole)).terms.items())
    return [(frozenset(pair for pair in powers.items() if pair[1]), c)]


def fraction(form: Form) -> tuple[Form, dict[Atom, Exponent]]:
    """Return a numerator without negative exponents, and the powers that divide it."""
    below: dict[Atom, Exponent] = {}
    while True:
        lowest: dict[Atom, Exponent] = {}
        for monomial in form.terms:
            for atom, exponent in monomial:
                if -exponent > lowest.get(atom, 0):
                    lowest[atom] = -exponent
        if not lowest:
            return form, below
        form = add(term(c, merge(m, lowest.items())) for m, c in form.terms.items())
        below = merge(frozenset(below.items()), lowest.items())


def is_zero(form: Form) -> bool:
    """Tell whether the form cancels to nothing over a common denominator."""
    return not fraction(form)[0]


def is_whole(form: Form) -> bool:
    """Tell whether the form is plainly a whole number."""
    return all(c.denominator == 1 for c in form.terms.values()) and all(
        e > 0
        and e.denominator == 1
        and (a.kind == "index" or a.kind == "symbol" and a.head.is_integer)
        for monomial in form.terms
        for a, e in monomial
    )


def nested(form: Form) -> Iterator[Form]:
    """Yield a form, and once each the forms inside its atoms, however deep."""
    waiting, seen = [form], set[Atom]()
    for inner in waiting:
        yield inner
        waiting += [arg for atom in inner.atoms - seen for arg in atom.args]
        seen |= inner.atoms


def has_denominator(form: Form) -> bool:
    """Tell whether a sum of terms divides the form, which can then be written in many ways."""
    return any(atom.power and e < 0 for monomial in form.terms for atom, e in monomial)
