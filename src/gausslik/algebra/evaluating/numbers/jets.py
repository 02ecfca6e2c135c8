"""Derivatives, by carrying each value's slope along with it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .arithmetic import (
    LEVELS,
    Layer,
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
from .chance import each
from .matrices import entries, entrywise
from .reals import PI, Beyond, Real, Undefined, Unsure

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
class Nudge:
    """One small move of one variable, in one direction."""

    level: int = field(default_factory=LEVELS.__next__)
    met_kink: bool = False


class Jet(Layer):
    """A value, and how fast a nudge changes it."""

    def __init__(self, nudge: Nudge, value: Value, slope: Value) -> None:
        self.nudge, self.level, self.value, self.slope = nudge, nudge.level, value, slope

    def size(self) -> Real:
        return size(self.value)

    def plus(self, other: Value) -> Value:
        value, slope = _parts(self.nudge, other)
        return Jet(self.nudge, add(self.value, value), add(self.slope, slope))

    def times(self, other: Value) -> Value:
        value, slope = _parts(self.nudge, other)
        rate = add(multiply(self.slope, value), multiply(self.value, slope))
        return Jet(self.nudge, multiply(self.value, value), rate)

    def power(self, base: Value, exponent: Value) -> Value:
        (u, du), (v, dv) = _parts(self.nudge, base), _parts(self.nudge, exponent)
        if v is exponent and v == 0:
            return 1
        value = power(u, v)
        if type(exponent) is not int and _is_zero(u):
            raise Unsure("a root of zero may have no slope")
        rate = multiply(multiply(v, power(u, subtract(v, 1))), du)
        if v is not exponent:
            rate = add(rate, multiply(multiply(value, apply("log", u)), dv))
        return Jet(self.nudge, value, rate)

    def apply(self, name: str) -> Value:
        if name in ("abs", "sign") and _is_zero(self.value):
            if name == "sign" or isinstance(self.value, Layer) or isinstance(self.slope, Layer):
                raise Unsure("it may have no slope at a corner")
            self.nudge.met_kink = True
            return Jet(self.nudge, 0, apply("abs", self.slope))
        value = apply(name, self.value)
        if name == "sign":
            return value
        if name not in _SLOPES:
            raise Beyond(f"it has no rule for the slope of {name}")
        return Jet(self.nudge, value, multiply(_SLOPES[name](self.value), self.slope))


def _parts(nudge: Nudge, x: Value) -> tuple[Value, Value]:
    return (x.value, x.slope) if isinstance(x, Jet) and x.nudge is nudge else (x, 0)


def _is_zero(x: Value) -> bool:
    if isinstance(x, Jet):
        return _is_zero(x.value)
    return not isinstance(x, Layer) and sign(x) == 0


def derivative(function: Callable[[Value], Any], at: Value) -> Any:
    """Return the slope of a number or a matrix. At a kink both sides must agree on it."""

    def towards(way: int) -> tuple[Any, bool]:
        nudge = Nudge()

        def slope(x: Value) -> Value:
            return multiply(way, _parts(nudge, x)[1])

        result = function(each(lambda x: Jet(nudge, x, way), at, linear=True))
        return entrywise(lambda x: each(slope, x, linear=True), result), nudge.met_kink

    right, kinked = towards(1)
    if kinked and any(map(order, entries(right), entries(towards(-1)[0]))):
        raise Undefined("it has no slope at a corner")
    return right
