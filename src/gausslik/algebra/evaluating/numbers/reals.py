"""Real numbers: exact where that is possible, and otherwise an interval that surely holds them."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product
from typing import Any

import mpmath
from mpmath import libmp as mp

BITS = 256  # of an interval's ends
SLOW_BITS = 80  # for the functions that mpmath is slow at
MAX_BITS = 8192  # a longer fraction becomes an interval; a whole number may be 4 times as long
SLOW = 20  # the units of work in a log, an exponential or the like

Exact = Any  # an int or a Fraction
Real = Any  # one of those, an Interval, or an infinite float


class NoValue(ValueError):
    """A line has no value here, or none that can be certified."""


class Undefined(NoValue):
    """It certainly has none."""


class Unsure(NoValue):
    """The point is too near an edge to tell."""


class Unsupported(NoValue):
    """It may well have one, but there is no rule here to find it."""


class Interval:
    """One real number, known only to lie between two ends."""

    __slots__ = ("ends",)

    def __init__(self, ends: tuple[Any, Any]) -> None:
        self.ends = ends


class Surd(Interval):
    """a + b sqrt(d), kept exact so that the roots of a quadratic can be put back into it."""

    __slots__ = ("a", "b", "d")

    def __init__(self, a: Exact, b: Exact, d: int) -> None:
        self.a, self.b, self.d = a, b, d
        multiple = mp.mpi_mul(ends(b), _root_ends(d), BITS)
        super().__init__(mp.mpi_add(ends(a), multiple, BITS) if a else multiple)


@lru_cache(256)
def _root_ends(d: int) -> Any:
    return mp.mpi_sqrt(ends(d), BITS)


def _surd(a: Exact, b: Exact, d: int) -> Real:
    return Surd(a, b, d) if b else tidy(a)


def _as_surds(*numbers: Real) -> list[Any] | None:
    """Return the d that these numbers share, and then the a and b of each, if they are short."""
    roots = {x.d for x in numbers if type(x) is Surd}
    if len(roots) != 1 or any(type(x) is Interval for x in numbers):
        return None
    parts = [part for x in numbers for part in ((x.a, x.b) if type(x) is Surd else (x, 0))]
    return [*roots, *parts] if all(_bits(part) < 100 for part in parts) else None


def _bits(x: Exact) -> int:
    top, bottom = x.as_integer_ratio()
    return top.bit_length() + bottom.bit_length()


PI = Interval((mp.mpf_pi(BITS, "f"), mp.mpf_pi(BITS, "c")))


def is_exact(x: Any) -> bool:
    return type(x) is int or type(x) is Fraction


def cost(x: Any) -> int:
    """Return the units of work in one operation on a number like this."""
    if type(x) is int:
        return 1 + x.bit_length() // 256
    if type(x) is Fraction:
        return 1 + _bits(x) // 256
    return 7 if type(x) is Surd else 3 if type(x) is Interval else 1


def tidy(x: Exact) -> Real:
    """Return a whole number as an int, and a very long number as an interval."""
    top, bottom = x.as_integer_ratio()
    if top.bit_length() + bottom.bit_length() > (4 * MAX_BITS if bottom == 1 else MAX_BITS):
        return Interval(ends(x))
    return top if bottom == 1 else x


def ends(x: Real) -> tuple[Any, Any]:
    if isinstance(x, Interval):
        return x.ends
    if type(x) is int:
        return mp.from_int(x, BITS, "f"), mp.from_int(x, BITS, "c")
    if type(x) is not Fraction:
        raise Unsupported("it cannot work with infinity there")
    top, bottom = x.numerator, x.denominator
    return mp.from_rational(top, bottom, BITS, "f"), mp.from_rational(top, bottom, BITS, "c")


def between(low: Real, high: Real) -> Interval:
    return Interval((ends(low)[0], ends(high)[1]))


def middle(x: Real) -> Any:
    """Return a number near x, in mpmath's raw form."""
    return mp.mpf_shift(mp.mpf_add(*ends(x), BITS), -1)


def nearly(x: Real) -> Fraction:
    """Return a fraction near x. It is for guesses, never for a verdict."""
    if is_exact(x):
        return x if type(x) is Fraction else Fraction(x)
    if abs(middle(x)[2]) > 4 * MAX_BITS:
        raise Unsupported("a number is too large or too small")
    return Fraction(*mp.to_rational(middle(x)))


def sign(x: Real) -> int:
    """Return -1, 0 or 1, and never a guess."""
    if not isinstance(x, Interval):
        top = x.numerator if type(x) is Fraction else x
        return int(top > 0) - int(top < 0)
    low, high = map(mp.mpf_sign, x.ends)
    if low != high:
        raise Unsure("a number is too near zero to tell its sign")
    return int(low)


def add(a: Real, b: Real) -> Real:
    if is_exact(a) and is_exact(b):
        return tidy(a + b)
    if type(a) is float or type(b) is float:
        if type(a) is type(b) and a != b:
            raise Undefined("it takes infinity from infinity")
        return a if type(a) is float else b
    if surds := _as_surds(a, b):
        d, p, q, r, s = surds
        return _surd(p + r, q + s, d)
    return b if a == 0 else a if b == 0 else Interval(mp.mpi_add(ends(a), ends(b), BITS))


def multiply(a: Real, b: Real) -> Real:
    if is_exact(a) and is_exact(b):
        return tidy(a * b)
    if type(a) is float or type(b) is float:
        if not (way := sign(a) * sign(b)):
            raise Undefined("it multiplies infinity by zero")
        return way * math.inf
    if a == 0 or b == 0:
        return 0
    if surds := _as_surds(a, b):
        d, p, q, r, s = surds
        return _surd(p * r + q * s * d, p * s + q * r, d)
    return b if a == 1 else a if b == 1 else Interval(mp.mpi_mul(ends(a), ends(b), BITS))


def power(base: Real, exponent: Real) -> Real:
    """Only a whole power of a negative number is defined, and 0**0 is 1."""
    if type(exponent) is int:
        return _whole_power(base, exponent)
    way = sign(base)
    if way < 0:
        if not is_exact(exponent) and len({mp.to_int(end, "f") for end in _wide(exponent)}) > 1:
            raise Unsure("a power may or may not be whole")
        raise Undefined("it takes a root of a negative number")
    if way == 0:
        return _whole_power(0, sign(exponent))
    if is_exact(base) and is_exact(exponent):
        return _rational_power(base, exponent)
    return apply("exp", multiply(exponent, apply("log", base)))


def _whole_power(base: Real, exponent: int) -> Real:
    if exponent < 0 and sign(base) == 0:
        raise Undefined("it divides by zero")
    if exponent in (0, 1):
        return base if exponent else 1
    if is_exact(base):
        bits = max(abs(base.numerator), base.denominator).bit_length() - 1
        if bits * abs(exponent) <= MAX_BITS:
            return tidy(base**exponent if exponent > 0 else Fraction(base) ** exponent)
    if type(base) is Surd and abs(exponent) <= 8:
        if exponent < 0:
            norm = Fraction(base.a**2 - base.b**2 * base.d)
            base = _surd(base.a / norm, -base.b / norm, base.d)
        return reduce(multiply, [base] * abs(exponent))
    if abs(exponent) > 10**12:
        raise Unsupported("a number is too large")
    return Interval(mp.libmpi.mpi_pow_int(ends(base), exponent, BITS))


@lru_cache(4096)
def _exact_root(base: Exact, degree: int) -> Fraction | None:
    if degree > 64:
        return None
    top, bottom = (
        mp.to_int(mp.mpf_nthroot(mp.from_int(part), degree, part.bit_length() + 16), "n")
        for part in (base.numerator, base.denominator)
    )
    return root if (root := Fraction(top, bottom)) ** degree == base else None


def _rational_power(base: Exact, exponent: Exact) -> Real:
    if root := _exact_root(base, exponent.denominator):
        return _whole_power(tidy(root), exponent.numerator)
    if exponent.denominator == 2:
        b, d = Fraction(1, base.denominator), base.numerator * base.denominator
        for prime in (2, 3, 5, 7) if _bits(d) < 100 else ():
            while d % prime**2 == 0:
                b, d = b * prime, d // prime**2
        return _whole_power(Surd(0, b, d), exponent.numerator)
    return apply("exp", multiply(exponent, apply("log", base)))


_SPECIAL = {("exp", 0): 1, ("log", 1): 0, ("sin", 0): 0, ("cos", 0): 1, ("erf", 0): 0}


def apply(name: str, x: Real) -> Real:
    """Return a function of one number."""
    if name == "sign":
        return sign(x)
    if name == "abs":
        if type(x) is Surd:
            return multiply(sign(x), x)
        return Interval(mp.mpi_abs(x.ends, BITS)) if type(x) is Interval else abs(x)
    if name == "floor":
        low, high = (math.floor(x),) * 2 if is_exact(x) else (mp.to_int(e, "f") for e in _wide(x))
        if low != high:
            raise Unsure("a number is too near a whole one")
        return low
    if (name, x) in _SPECIAL:
        return _SPECIAL[name, x]
    if name == "log" and sign(x) <= 0:
        raise Undefined("it takes the log of a number that is not positive")
    if name in ("Gamma", "digamma") and sign(x) <= 0:
        raise (Undefined if type(x) is int else Unsure)(
            "it takes the factorial of a negative number"
        )
    if name == "Gamma" and type(x) is int and x <= 1000:
        return tidy(math.factorial(x - 1))
    return Interval(_function(name, ends(x) if name == "log" else _moderate(x)))


@lru_cache(4096)
def _function(name: str, x: tuple[Any, Any]) -> tuple[Any, Any]:
    if name in ("erf", "digamma"):  # both increase
        rising = mp.mpf_erf if name == "erf" else mp.mpf_psi0
        return _widened([rising(end, SLOW_BITS) for end in x], SLOW_BITS, name == "digamma")
    if name == "Gamma":
        return _widened(mp.mpi_gamma(x, SLOW_BITS), SLOW_BITS)
    return _widened(getattr(mp, f"mpi_{name}")(x, BITS), BITS)


def enclosure(function: Callable[..., Any], args: Sequence[Real], within: Sequence[float]) -> Real:
    """Return a smooth function's value, from its values at the ends of some narrow intervals."""
    with mpmath.workprec(2 * SLOW_BITS):
        sides = [{*map(mpmath.mpf, _moderate(x))} for x in args]
        if not all(within[0] <= end <= within[1] for side in sides for end in side):
            raise Unsupported("it cannot work out that function there")
        if any(max(side) - min(side) > 1e-12 * abs(max(side)) for side in sides):
            raise Unsure("a number is known only roughly")
        values = [_real_value(function, corner) for corner in product(*sides)]
        if all(value is None for value in values):
            raise Undefined("it takes a function where that has no real value")
        if None in values or max(values) - min(values) > 1e-6 * abs(max(values)):
            raise Unsure("a function is too near a pole, a zero or the edge of its domain")
    return Interval(_widened([min(values)._mpf_, max(values)._mpf_], SLOW_BITS))


def _real_value(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    try:
        value = mpmath.mpmathify(function(*args))
    except NoValue:
        raise
    except (ValueError, ZeroDivisionError):  # a pole
        return None
    except (mp.NoConvergence, TypeError):
        raise Unsupported("it cannot work out that function there") from None
    return value.real if mpmath.isfinite(value) and not value.imag else None


def _widened(x: Any, bits: int, near_zero_too: bool = False) -> tuple[Any, Any]:
    """Cover an error in the last few bits, which mpmath does not rule out."""
    slack = mp.mpf_shift(mp.fone, 10 - bits)
    either = mp.mpf_neg(slack), slack
    error = mp.mpi_mul(tuple(x), either, BITS)
    error = mp.mpi_add(error, either, BITS) if near_zero_too else error
    return mp.mpi_add(tuple(x), error, BITS)  # type: ignore[no-any-return]


def _moderate(x: Real) -> tuple[Any, Any]:
    """Refuse a number so large that reducing it would exhaust the memory."""
    if any(exponent + bits > 100 for _, _, exponent, bits in ends(x)):
        raise Unsupported("a number is too large")
    return ends(x)


def _wide(x: Real) -> tuple[Any, Any]:
    return _widened(_moderate(x), BITS, near_zero_too=True)
