"""Each built-in function of numbers in sympy, and what the prover knows of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp


class Known(NamedTuple):
    """With no more than its sympy function, the prover knows its slope and a few special values."""

    function: Any
    equals: Callable[..., sp.Expr] | None = None  # a formula in other functions, to put for it
    smooth: bool = True  # whether sympy's derivative holds wherever it has a value
    largest: int | None = None  # argument, if sympy may take long over any but small whole numbers


def _gamma(x: sp.Expr) -> sp.Expr:
    return sp.gamma(x, evaluate=False)


def _rewritten(function: Any, basis: Any) -> Known:
    t = sp.Dummy(real=True)
    return Known(function, lambda x: function(t).rewrite(basis).xreplace({t: x}))


FUNCTIONS = {
    "log": Known(sp.log),
    "exp": Known(sp.exp),
    "abs": Known(sp.Abs, smooth=False),
    "sign": Known(sp.sign, smooth=False),
    "max": Known(sp.Max, smooth=False, largest=10**100),
    "min": Known(sp.Min, smooth=False, largest=10**100),
    "floor": Known(sp.floor, smooth=False),
    "ceiling": Known(sp.ceiling, lambda x: -sp.floor(-x), smooth=False),
    "Mod": Known(sp.Mod, lambda a, b: a - b * sp.floor(a / b), smooth=False, largest=10**100),
    "Heaviside": Known(sp.Heaviside, lambda x: (1 + sp.sign(x)) / 2, smooth=False),
    "KroneckerDelta": Known(sp.KroneckerDelta, smooth=False),
    "sin": Known(sp.sin),
    "cos": Known(sp.cos),
    "tan": Known(sp.tan, lambda x: sp.sin(x) / sp.cos(x)),
    "cot": Known(sp.cot, lambda x: sp.cos(x) / sp.sin(x)),
    "sec": Known(sp.sec, lambda x: 1 / sp.cos(x)),
    "csc": Known(sp.csc, lambda x: 1 / sp.sin(x)),
    "asin": Known(sp.asin),
    "acos": Known(sp.acos, lambda x: sp.pi / 2 - sp.asin(x)),
    "atan": Known(sp.atan),
    "atan2": Known(sp.atan2, smooth=False),
    "sinh": _rewritten(sp.sinh, sp.exp),
    "cosh": _rewritten(sp.cosh, sp.exp),
    "tanh": _rewritten(sp.tanh, sp.exp),
    "coth": _rewritten(sp.coth, sp.exp),
    "sech": _rewritten(sp.sech, sp.exp),
    "csch": _rewritten(sp.csch, sp.exp),
    "asinh": _rewritten(sp.asinh, sp.log),
    "acosh": _rewritten(sp.acosh, sp.log),
    "atanh": _rewritten(sp.atanh, sp.log),
    "erf": Known(sp.erf),
    "erfc": _rewritten(sp.erfc, sp.erf),
    "erfinv": Known(sp.erfinv),
    "factorial": Known(sp.factorial, largest=1000),
    "binomial": Known(sp.binomial, smooth=False, largest=1000),
    "Gamma": Known(sp.gamma, largest=1000),
    "loggamma": Known(sp.loggamma, lambda x: sp.log(_gamma(x)), largest=1000),
    "digamma": Known(sp.digamma, lambda x: sp.polygamma(0, x, evaluate=False), largest=1000),
    "trigamma": Known(sp.trigamma, lambda x: sp.polygamma(1, x, evaluate=False), largest=1000),
    "polygamma": Known(sp.polygamma, largest=50),
    "lowergamma": Known(sp.lowergamma, smooth=False, largest=50),
    "uppergamma": Known(sp.uppergamma, smooth=False, largest=50),
    "Beta": Known(sp.beta, lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b), largest=1000),
    "Zeta": Known(sp.zeta, smooth=False, largest=50),
    "LambertW": Known(sp.LambertW),
}
BY_FUNCTION = {known.function: known for known in FUNCTIONS.values()}
