"""Turn sympy expressions into normal forms."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import sympy as sp
from sympy.core.function import AppliedUndef

from ...orders import ANY, NONNEGATIVE, POSITIVE, REAL, ZERO, Sign
from ...terms import (
    Cases,
    Claim,
    Corner,
    Cumulant,
    Multiplied,
    Over,
    Reciprocal,
    Stuck,
    Summed,
    declared,
)
from .assumptions import Assumptions, Scope
from .forms import (
    ONE,
    Atom,
    Form,
    add,
    has_denominator,
    is_zero,
    multiply,
    number,
    single,
)
from .series import closed_form
from .signs import one_sided, sign_of_power, sign_of_product, sign_of_sum


class Normaliser(Assumptions):
    """Everything that is known during the proof of one step."""

    def __init__(
        self, given: Sequence[Claim] = (), *, bounds: bool = False, closes: bool = False
    ) -> None:
        self.bounds = bounds  # whether to note log u <= u - 1 and the like, for an inequality
        self.closes = closes  # whether to give a finite geometric or binomial sum its closed form
        super().__init__(given)

    def symbol(self, symbol: sp.Symbol) -> Atom:
        new = ("symbol", symbol) not in self.atoms
        atom = self.atom("symbol", symbol, sign=_declared_sign(symbol))
        if new and symbol.is_integer and symbol.is_positive:
            self.learn(single(atom) - ONE, NONNEGATIVE)
        return atom

    def form(self, expr: sp.Expr, scope: Scope | None = None) -> Form:
        """Return the normal form. ``scope`` holds the indices of the enclosing sums."""
        if scope and not expr.free_symbols.isdisjoint(scope):
            return self._convert(expr, scope)
        if expr not in self._forms:
            self._forms[expr] = self._convert(expr, {})
        return self._forms[expr]

    def _convert(self, expr: sp.Expr, scope: Scope) -> Form:
        if expr.is_Rational:
            return number(Fraction(expr.p, expr.q))
        if expr is sp.E:
            return self.exp(ONE)
        if isinstance(expr, sp.NumberSymbol):
            return single(self.atom("constant", expr, sign=POSITIVE))
        if isinstance(expr, sp.Symbol):
            return scope[expr] if expr in scope else self.value(self.symbol(expr))
        if isinstance(expr, Over):
            return self._over(expr, scope)
        if isinstance(expr, Cumulant):
            return self._average(expr, scope)
        if isinstance(expr, sp.sin | sp.cos) and (wide := _by_angle_sums(expr)) != expr:
            return self.form(wide, scope)
        if isinstance(expr, sp.Indexed):
            subscripts = tuple(self.form(index, scope) for index in expr.indices)
            if not scope and expr not in self._met:
                self._met.add(expr)
                self._assume_at(expr.base, subscripts[0])
            return self.datum(expr.base, subscripts, _declared_sign(expr))
        known = isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Max | sp.Min)
        if not known or not all(isinstance(arg, sp.Expr) for arg in expr.args):
            raise Stuck(f"it has no rule for {type(expr).__name__}")
        args = [self.form(arg, scope) for arg in expr.args]
        if isinstance(expr, sp.Add):
            return self._noted(add(args), sign_of_sum(map(self.quick_sign, args)))
        if isinstance(expr, sp.Mul):
            return self._noted(multiply(args), sign_of_product(map(self.quick_sign, args)))
        if isinstance(expr, sp.Pow):
            fixed = args[1].number
            if fixed is None or fixed.denominator > 1:
                self._keep_sign(args[0])
            sign = sign_of_power(self.quick_sign(args[0]), fixed) if fixed else ANY
            return self._noted(self.power(*args), sign)
        if isinstance(expr, AppliedUndef):
            return self.datum(expr.func, tuple(args), _declared_sign(expr))
        return self._apply(expr.func, args)

    def _average(self, expr: Cumulant, scope: Scope) -> Form:
        self.randomness = expr.randomness
        outside, self._forms = self._forms, {}
        self.averaging += 1
        try:
            args = [self.form(arg, scope) for arg in expr.args]
        finally:
            self.averaging -= 1
            self._forms = outside
        result = self.cumulant(args)
        if self.bounds and len(args) == 1 and one_sided(sign := self.sign(args[0])):
            self.learn(result, sign)
        if self.bounds and len(args) == 2 and args[0] == args[1]:
            self.learn(result, NONNEGATIVE)
        return result

    def _noted(self, form: Form, sign: Sign) -> Form:
        if len(form) > 1 or has_denominator(form):
            self.record(form, sign)
        return form

    def _keep_sign(self, form: Form) -> None:
        """Let the factors of a form that is about to be split share what is known of it."""
        if len(form) > 1 and has_denominator(form):
            self.learn(form, self.quick_sign(form))

    def _apply(self, head: type, args: list[Form]) -> Form:
        if head is sp.log and len(args) == 1:
            self._keep_sign(args[0])
            result = self.log(args[0])
            if self.quick_sign(args[0]) <= NONNEGATIVE and self.bounds:
                self.learn(args[0] - ONE - result, NONNEGATIVE)
            return result
        if head is sp.exp:
            result = self.exp(args[0])
            if self.quick_sign(args[0]) <= REAL:
                self.record(result, POSITIVE)
                if self.bounds:
                    self.learn(result - ONE - args[0], NONNEGATIVE)
            return result
        if head is sp.tan:
            return self.divide(*(self.function(part, tuple(args)) for part in (sp.sin, sp.cos)))
        if head is Reciprocal:
            if 0 in self.sign(args[0]):
                raise Stuck("to differentiate a product, it must know that no factor is zero")
            return self.whole_power(args[0], -1)
        if head is Corner:
            if is_zero(args[0]):
                raise Stuck("an absolute value has no derivative at its corner")
            return self.function(sp.sign, tuple(args))
        if head is sp.Abs:
            return self._noted(self.absolute(args[0]), NONNEGATIVE)
        if head is sp.loggamma and self.sign(args[0]) <= POSITIVE:
            return self.log(self.gamma(args[0]))
        if head is sp.factorial:
            return self.gamma(args[0] + ONE)
        if head in (sp.Max, sp.Min) and all(map(self.is_real, args)):
            result = args[0]
            for arg in args[1:]:
                gap = self.absolute(result - arg).scaled(1 if head is sp.Max else -1)
                result = (result + arg + gap).scaled(Fraction(1, 2))
            return result
        return self.function(head, tuple(args))

    def _over(self, expr: Over, scope: Scope) -> Form:
        summand, name, low, high = expr.args
        if high is sp.oo:
            return self._series(expr, scope)
        first, last = self.form(low, scope), self.form(high, scope)
        length = self.sign(last - first + ONE)
        # A limit such as m[i] is a whole number wherever the sum has a value.
        if not (low.is_integer and (high.is_integer or low.is_Integer and high.is_Indexed)):
            raise Stuck("the limits of a sum may not be whole numbers")
        if not length <= NONNEGATIVE and not self._counts_up(last - first + ONE):
            raise Stuck("the limits of a sum may be in the wrong order")
        if length == ZERO:
            return number(int(isinstance(expr, Multiplied)))
        if (
            self.closes
            and length <= NONNEGATIVE
            and (closed := self._closed_form(expr, scope)) is not None
        ):
            return closed
        before = dict(self.known)
        index = self.enter(first, last)
        body = self.form(summand, scope | {name: single(index)})
        sign = self.quick_sign(body)
        if not length <= POSITIVE:
            self._forget(before, index)
        if 0 in length and self._may_vanish(body, index, last - first):
            reason = "a sum may be empty just where its term divides by zero"
            if not scope.keys().isdisjoint((high - low).free_symbols):
                raise Stuck(reason)
            raise Cases(reason, Claim(low - 1, "==", high), Claim(low - 1, "!=", high))
        if isinstance(expr, Multiplied):
            return self.product(body, index, first, last)
        result = self.sum(body, index, first, last)
        if not one_sided(sign) and self.bounds:
            sign = self.sign(body)
        if one_sided(sign):
            self.learn(result, sign_of_product([sign, length]))
        return result

    def _closed_form(self, expr: Over, scope: Scope) -> Form | None:
        if not isinstance(expr, Summed):
            return None
        closed = closed_form(expr, lambda part: self.sign(self.form(part, scope)))
        return None if closed is None else self.form(closed, scope)

    def _series(self, expr: Over, scope: Scope) -> Form:
        if not expr.args[2].is_integer or (closed := self._closed_form(expr, scope)) is None:
            raise Stuck("it sums only the exponential series, and a geometric one that converges")
        return closed

    def _may_vanish(self, body: Form, index: Atom, length: Form) -> bool:
        """Tell whether a term has a constant divisor that may be zero when its sum is empty."""
        tied = set(length.free)
        for _ in self.facts:
            linked = [fact.free for fact in self.facts if not tied.isdisjoint(fact.free - {index})]
            if tied.issuperset(more := frozenset().union(*linked)):
                break
            tied |= more
        return any(
            index not in atom.free and 0 in self.atom_sign(atom, search=True)
            for atom in _divisors(body)
            if not tied.isdisjoint(atom.free)
        )

    def _forget(self, known: dict[Form, Sign], index: Atom) -> None:
        """Drop strict signs met inside a sum that may be empty: its term need not be defined."""
        for form, sign in self.known.items():
            if index not in form.free and sign != known.get(form):
                self.known[form] = (sign | ZERO) & known.get(form, ANY)

    def _counts_up(self, length: Form) -> bool:
        """Tell whether a range runs forwards whenever its symbols are 1 or more.

        sympy gives a backward sum a meaning under which the rules here still hold. Most readers
        would call it empty, so a claim that rests on the difference is left undecided.
        """
        rising = all(c > 0 and e > 0 for m, c in length.terms.items() for _, e in m)
        plain = all(atom.kind == "symbol" or atom in self._from_one for atom in length.atoms)
        return rising and plain and sum(length.terms.values()) >= 0


def _by_angle_sums(expr: sp.Expr) -> sp.Expr:
    small = sp.count_ops(expr) < 6 and expr.atoms(sp.Integer) <= set(range(-4, 5))
    return sp.expand_trig(expr) if small else expr


def _divisors(form: Form) -> Iterator[Atom]:
    for monomial in form.terms:
        for atom, exponent in monomial:
            if exponent < 0:
                yield atom
            for arg in atom.args:
                yield from _divisors(arg)


def _declared_sign(expr: sp.Expr) -> Sign:
    facts = declared(expr)
    if not facts.get("real"):
        return ANY
    ruled_out = {
        s
        for s, name in ((1, "positive"), (0, "zero"), (-1, "negative"))
        if facts.get(name) is False
    }
    return REAL - ruled_out
