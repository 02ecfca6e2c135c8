"""The value of each built-in function of numbers, with its slope where a derivative needs one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import mpmath
import sympy as sp

from .numbers import arithmetic as ar
from .numbers.arithmetic import Composite, Value, add, divide, multiply, negate, power, subtract
from .numbers.dual_numbers import Dual
from .numbers.random_variables import RandomVariable, each
from .numbers.reals import PI, SLOW, Undefined, Unsupported, enclosure

Function = Callable[..., Value]

exp, log, sin, cos, gamma, floor, sign = (
    partial(ar.apply, name) for name in ("exp", "log", "sin", "cos", "Gamma", "floor", "sign")
)
_ROOT_PI = ar.sqrt(PI)


@dataclass(frozen=True)
class Smooth:
    """A function that mpmath works out, for arguments within which it is quick."""

    function: Callable[..., Any]
    slope: Function | None = None
    within: tuple[float, float] = (-1e30, 1e30)
    cost: int = 10 * SLOW

    def __call__(self, *args: Value) -> Value:
        match args:
            case _ if any(isinstance(x, RandomVariable) for x in args):
                return each(self, *args, cost=self.cost)
            case [Dual() as x] if self.slope:
                return x.chained(self(x.value), self.slope(x.value))
            case _ if any(isinstance(x, Composite) for x in args):
                raise Unsupported("it has no rule for the slope or the integral of that function")
        return enclosure(self.function, args, self.within)


def _special(function: Callable[..., Any], low: float = 0, high: float = 1000) -> Smooth:
    return Smooth(function, None, (low, high), 200 * SLOW)


def _sinh(x: Value) -> Value:
    return divide(subtract(exp(x), exp(negate(x))), 2)


def _cosh(x: Value) -> Value:
    return divide(add(exp(x), exp(negate(x))), 2)


def _one_plus_square(x: Value, times: int = 1) -> Value:
    return add(1, multiply(times, power(x, 2)))


def _asin_slope(x: Value) -> Value:
    return divide(1, ar.sqrt(_one_plus_square(x, -1)))


def _polygamma(order: Any, x: Any) -> Any:
    if order not in range(10):
        raise Unsupported("it knows only the first few polygamma functions")
    return mpmath.psi(order, x)


def _atan2(y: Value, x: Value) -> Value:
    if ar.sign(y) == 0 and ar.sign(x) <= 0:  # the angle jumps here
        if ar.sign(x) == 0 or isinstance(y, Composite):
            raise Undefined("it takes the angle of the origin, or its slope at a jump")
        return PI
    radius = ar.sqrt(add(power(x, 2), power(y, 2)))
    return multiply(2, FUNCTIONS["atan"](divide(y, add(radius, x))))


FUNCTIONS: dict[str, Function] = {
    "log": log,
    "exp": exp,
    "sqrt": ar.sqrt,
    "abs": partial(ar.apply, "abs"),
    "sign": sign,
    "max": lambda *xs: reduce(ar.larger, xs),
    "min": lambda *xs: negate(reduce(ar.larger, map(negate, xs))),
    "floor": floor,
    "ceiling": lambda x: negate(floor(negate(x))),
    "Mod": lambda a, b: subtract(a, multiply(b, floor(divide(a, b)))),
    "Heaviside": lambda x: divide(add(1, sign(x)), 2),
    "KroneckerDelta": lambda i, j: subtract(1, power(sign(subtract(i, j)), 2)),
    "sin": sin,
    "cos": cos,
    "tan": lambda x: divide(sin(x), cos(x)),
    "cot": lambda x: divide(cos(x), sin(x)),
    "sec": lambda x: divide(1, cos(x)),
    "csc": lambda x: divide(1, sin(x)),
    "asin": Smooth(mpmath.asin, _asin_slope),
    "acos": Smooth(mpmath.acos, lambda x: negate(_asin_slope(x))),
    "atan": Smooth(mpmath.atan, lambda x: divide(1, _one_plus_square(x))),
    "atan2": _atan2,
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda x: divide(_sinh(x), _cosh(x)),
    "coth": lambda x: divide(_cosh(x), _sinh(x)),
    "sech": lambda x: divide(1, _cosh(x)),
    "csch": lambda x: divide(1, _sinh(x)),
    "asinh": Smooth(mpmath.asinh, lambda x: divide(1, ar.sqrt(_one_plus_square(x)))),
    "acosh": lambda x: log(add(x, ar.sqrt(subtract(power(x, 2), 1)))),
    "atanh": lambda x: divide(log(divide(add(1, x), subtract(1, x))), 2),
    "erf": partial(ar.apply, "erf"),
    "erfc": Smooth(mpmath.erfc, lambda x: divide(multiply(-2, exp(negate(power(x, 2)))), _ROOT_PI)),
    "erfinv": _special(mpmath.erfinv, -1, 1),
    "factorial": ar.factorial,
    "binomial": ar.binomial,
    "Gamma": gamma,
    "loggamma": lambda x: log(gamma(x)),
    "digamma": partial(ar.apply, "digamma"),
    "trigamma": _special(partial(mpmath.psi, 1), high=10_000),
    "polygamma": _special(_polygamma, high=10_000),
    "lowergamma": _special(lambda a, x: mpmath.gammainc(a, 0, x), 1e-6),
    "uppergamma": _special(mpmath.gammainc, 1e-6),
    "Beta": lambda a, b: divide(multiply(gamma(a), gamma(b)), gamma(add(a, b))),
    "Zeta": _special(mpmath.zeta, -1000),
    "LambertW": Smooth(mpmath.lambertw),
}


def function_called(name: str) -> Function | None:
    """A sympy expression may also hold a function, such as besselj, that no typed line can."""
    if name not in FUNCTIONS and isinstance(function := getattr(sp, name, None), sp.FunctionClass):
        return _special(function, -10_000, 10_000)
    return FUNCTIONS.get(name)
