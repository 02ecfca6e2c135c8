"""Derivatives, by carrying each value's slope along with it: forward-mode differentiation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...budget import Budget
from .arithmetic import (
    LEVELS,
    Composite,
    Value,
    add,
    apply,
    divide,
    multiply,
    negate,
    order,
    power,
    sign,
    size,
    sqrt,
    subtract,
)
from .matrices import entries, entrywise
from .random_variables import each
from .reals import PI, SLOW, Real, Undefined, Unsupported, Unsure, cost

_SLOPES: dict[str, Callable[[Value], Value]] = {
    "exp": lambda x: apply("exp", x),
    "log": lambda x: power(x, -1),
    "sin": lambda x: apply("cos", x),
    "cos": lambda x: negate(apply("sin", x)),
    "erf": lambda x: divide(multiply(2, apply("exp", negate(power(x, 2)))), sqrt(PI)),
    "Gamma": lambda x: multiply(apply("Gamma", x), apply("digamma", x)),
    "abs": lambda x: apply("sign", x),
}


@dataclass
class Perturbation:
    """One small move of one variable, in one direction."""

    budget: Budget
    level: int = field(default_factory=LEVELS.__next__)
    met_kink: bool = False


class Dual(Composite):
    """A value, and how fast a perturbation changes it."""

    def __init__(self, perturbation: Perturbation, value: Value, slope: Value) -> None:
        perturbation.budget.spend(cost(value) + 2 * cost(slope))
        self.perturbation, self.level = perturbation, perturbation.level
        self.value, self.slope = value, slope

    def chained(self, value: Value, slope: Value) -> "Dual":
        """Return a function of this, from that function's value and slope: the chain rule."""
        self.perturbation.budget.spend(SLOW)
        return Dual(self.perturbation, value, multiply(slope, self.slope))

    def size(self) -> Real:
        return size(self.value)

    def plus(self, other: Value) -> Value:
        value, slope = _parts(self.perturbation, other)
        return Dual(self.perturbation, add(self.value, value), add(self.slope, slope))

    def times(self, other: Value) -> Value:
        value, slope = _parts(self.perturbation, other)
        rate = add(multiply(self.slope, value), multiply(self.value, slope))
        return Dual(self.perturbation, multiply(self.value, value), rate)

    def power(self, base: Value, exponent: Value) -> Value:
        (u, du), (v, dv) = _parts(self.perturbation, base), _parts(self.perturbation, exponent)
        if v is exponent and v == 0:
            return 1
        value = power(u, v)
        if type(exponent) is not int and _is_zero(u):
            raise Unsure("a root of zero may have no slope")
        rate = multiply(multiply(v, power(u, subtract(v, 1))), du)
        if v is not exponent:
            rate = add(rate, multiply(multiply(value, apply("log", u)), dv))
        return Dual(self.perturbation, value, rate)

    def apply(self, name: str) -> Value:
        if name in ("abs", "sign") and _is_zero(self.value):
            if (
                name == "sign"
                or isinstance(self.value, Composite)
                or isinstance(self.slope, Composite)
            ):
                raise Unsure("it may have no slope at a corner")
            self.perturbation.met_kink = True
            return Dual(self.perturbation, 0, apply("abs", self.slope))
        value = apply(name, self.value)
        if name == "sign":
            return value
        if name not in _SLOPES:
            raise Unsupported(f"it has no rule for the slope of {name}")
        return self.chained(value, _SLOPES[name](self.value))


def _parts(perturbation: Perturbation, x: Value) -> tuple[Value, Value]:
    return (x.value, x.slope) if isinstance(x, Dual) and x.perturbation is perturbation else (x, 0)


def _is_zero(x: Value) -> bool:
    if isinstance(x, Dual):
        return _is_zero(x.value)
    return not isinstance(x, Composite) and sign(x) == 0


def derivative(function: Callable[[Value], Any], at: Value, budget: Budget) -> Any:
    """Return the slope of a number or a matrix. At a kink both sides must agree on it."""

    def towards(way: int) -> tuple[Any, bool]:
        perturbation = Perturbation(budget)

        def slope(x: Value) -> Value:
            return multiply(way, _parts(perturbation, x)[1])

        result = function(each(lambda x: Dual(perturbation, x, way), at, linear=True))
        return entrywise(lambda x: each(slope, x, linear=True), result), perturbation.met_kink

    right, kinked = towards(1)
    if kinked and any(map(order, entries(right), entries(towards(-1)[0]))):
        raise Undefined("it has no slope at a corner")
    return right
