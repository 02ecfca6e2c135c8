"""All that is known during one proof. Every rule takes it as its first argument."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import sympy as sp

from ...budget import Budget
from ..claims import Claim
from ..sign_sets import ANY, REAL, Sign
from ..terms import EVERY, Randomness, Stuck
from .polynomials import Atom, Factors, Form, has_denominator, is_zero, single

Scope = dict[sp.Symbol, Form]  # the indices of the sums that are open
AtomRange = tuple[Atom, Form, Form]  # an index, its first value and its last
RandomEntry = tuple[Any, tuple[Form, ...] | None]  # a random name, and which entry; None for many


class Stated(NamedTuple):
    """The value of a cumulant, for all values of some indices."""

    atom: Atom
    ranges: Sequence[AtomRange]
    value: Form


@dataclass
class Context:
    rules: Mapping[type, Callable[["Context", Any, Scope], Form]]  # by kind of sympy node
    budget: Budget
    bounds: bool = False  # whether to note log u <= u - 1 and the like, for an inequality
    closes: bool = False  # whether to give a finite geometric or binomial sum its closed form

    atoms: dict[tuple[str, Any], dict[tuple[Form, ...], Atom]] = field(default_factory=dict)
    serials: count = field(default_factory=count)
    solved: dict[Atom, Form] = field(default_factory=dict)  # what given equations say an atom is
    known: dict[Form, Sign] = field(default_factory=dict)
    facts: dict[Form, None] = field(default_factory=dict)  # known forms that a search may subtract
    for_each: list[Claim] = field(default_factory=list)  # given for every value of an index
    met: set[sp.Indexed] = field(default_factory=set)  # entries at which those have been used
    from_one: set[Atom] = field(default_factory=set)  # the indices that start at 1 or later

    randomness: Randomness = Randomness()
    stated: list[Stated] = field(default_factory=list)
    averaging: int = 0  # how many expectations enclose what is being read

    # Work that has been done once.
    forms: dict[sp.Expr, Form] = field(default_factory=dict)
    factors: dict[Form, Factors] = field(default_factory=dict)
    searched: dict[Form, tuple[int, Sign]] = field(default_factory=dict)

    def form(self, expr: sp.Expr, scope: Scope | None = None) -> Form:
        """Return the normal form of an expression, by the rule for its kind of node."""
        self.budget.spend(2)
        rule = next((self.rules[kind] for kind in type(expr).__mro__ if kind in self.rules), None)
        if rule is None:
            raise Stuck(f"it has no rule for {type(expr).__name__}")
        if scope and not expr.free_symbols.isdisjoint(scope):
            return rule(self, expr, scope)
        if expr not in self.forms:
            self.forms[expr] = rule(self, expr, {})
        return self.forms[expr]

    def atom(self, kind: str, head: Any, args: tuple[Form, ...] = (), sign: Sign = ANY) -> Atom:
        """Return the one atom with this head and with arguments equal to these."""
        known = self.atoms.setdefault((kind, head), {})
        if args in known:
            return known[args]
        self.budget.spend(3 + len(known) // 8)
        free: frozenset[Atom] = frozenset().union(*(arg.free for arg in args))
        for others, atom in known.items():
            alike = atom.free == free and len(others) == len(args)
            if alike and any(map(has_denominator, args + others)):
                self.budget.spend(sum(map(len, args + others)))
                if all(is_zero(a - b) for a, b in zip(args, others, strict=True)):
                    return atom
        depth = max((inner.depth for arg in args for inner in arg.atoms), default=0)
        atom = Atom(kind, head, args, next(self.serials), sign, free, depth, self.budget)
        if kind in ("symbol", "index"):
            atom.free = frozenset({atom})
        known[args] = atom
        return atom

    def value(self, atom: Atom) -> Form:
        return self.solved.get(atom, single(atom))

    def group(self, form: Form) -> Atom:
        """Return an atom that stands for the form in brackets."""
        atom = self.atom("group", None, (form,))
        atom.power = atom.power or (1, form)
        return atom

    def index(self) -> Atom:
        """Return a new index, of which nothing is known but that it is real."""
        return self.atom("index", object(), sign=REAL)

    def datum(self, head: object, args: tuple[Form, ...], sign: Sign) -> Form:
        """Return an entry of a sequence, or a value of an unspecified function."""
        return self.value(self.atom("datum", head, args, sign))

    def sources(self, atom: Atom) -> frozenset[RandomEntry]:
        """Return the random variables that an atom depends on."""
        self.budget.spend(1)
        if atom.kind in ("symbol", "datum") and atom.head in self.randomness.random:
            many = any(free.head == EVERY for free in atom.free)
            return frozenset({(atom.head, None if many else atom.args)})
        if atom.kind == "moment":
            return frozenset()
        found = frozenset(s for arg in atom.args for a in arg.atoms for s in self.sources(a))
        over = atom.kind in ("sum", "product")
        return frozenset((name, None) for name, _ in found) if over else found
