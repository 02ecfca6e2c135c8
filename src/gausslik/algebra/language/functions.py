"""The built-in functions: how each is typed and typeset, and where it has a value."""

from collections.abc import Collection
from typing import NamedTuple


class Syntax(NamedTuple):
    """What the language knows of a function. The prover and the evaluator each have a table too."""

    parameters: str = "x"  # as in the example that an error shows
    domain: tuple[str, ...] = ()  # it has a value if all of these hold
    implied: tuple[str, ...] | None = None  # what holds wherever it has one, if less than that
    synonyms: str = ""  # what NumPy, sympy and textbooks call it
    latex: str = ""  # by default its name, upright
    bare: bool = False  # whether its argument may go without brackets, as in sin x
    counts: Collection[int] = ()  # how many arguments it takes, if not one for each parameter


_UNIT_INTERVAL = ("x >= -1", "x <= 1")

FUNCTIONS = {
    "log": Syntax(domain=("x > 0",), synonyms="ln", latex=r"\log", bare=True),
    "exp": Syntax(latex=r"\exp", bare=True),
    "sqrt": Syntax(domain=("x >= 0",), bare=True),
    "abs": Syntax(synonyms="Abs absolute fabs"),
    "sign": Syntax(synonyms="sgn"),
    "max": Syntax("a, b", synonyms="Max maximum", latex=r"\max", counts=range(2, 9)),
    "min": Syntax("a, b", synonyms="Min minimum", latex=r"\min", counts=range(2, 9)),
    "floor": Syntax(),
    "ceiling": Syntax(synonyms="ceil"),
    "Mod": Syntax("a, b", domain=("b != 0",)),
    "Heaviside": Syntax(),
    "KroneckerDelta": Syntax("i, j"),
    "sin": Syntax(latex=r"\sin", bare=True),
    "cos": Syntax(latex=r"\cos", bare=True),
    "tan": Syntax(domain=("cos(x) != 0",), latex=r"\tan", bare=True),
    "cot": Syntax(domain=("sin(x) != 0",), bare=True),
    "sec": Syntax(domain=("cos(x) != 0",), bare=True),
    "csc": Syntax(domain=("sin(x) != 0",), bare=True),
    "asin": Syntax(domain=_UNIT_INTERVAL, synonyms="arcsin", latex=r"\arcsin", bare=True),
    "acos": Syntax(domain=_UNIT_INTERVAL, synonyms="arccos", latex=r"\arccos", bare=True),
    "atan": Syntax(synonyms="arctan", latex=r"\arctan", bare=True),
    "atan2": Syntax("y, x", domain=("x**2 + y**2 > 0",)),
    "sinh": Syntax(bare=True),
    "cosh": Syntax(bare=True),
    "tanh": Syntax(bare=True),
    "coth": Syntax(domain=("x != 0",), bare=True),
    "sech": Syntax(bare=True),
    "csch": Syntax(domain=("x != 0",), bare=True),
    "asinh": Syntax(synonyms="arcsinh"),
    "acosh": Syntax(domain=("x >= 1",), synonyms="arccosh"),
    "atanh": Syntax(domain=("x > -1", "x < 1"), synonyms="arctanh"),
    "erf": Syntax(),
    "erfc": Syntax(),
    "erfinv": Syntax(domain=("x > -1", "x < 1")),
    "factorial": Syntax("n", domain=("n >= 0",), implied=("n + 1 > 0",)),
    "binomial": Syntax("n, k", synonyms="comb choose binom"),
    "Gamma": Syntax(domain=("x > 0",), implied=(), synonyms="gamma"),
    "loggamma": Syntax(domain=("x > 0",), implied=(), synonyms="lgamma gammaln"),
    "digamma": Syntax(domain=("x > 0",), implied=()),
    "trigamma": Syntax(domain=("x > 0",), implied=()),
    "polygamma": Syntax("k, x", domain=("x > 0",), implied=()),
    "lowergamma": Syntax("a, x", domain=("a > 0", "x >= 0"), implied=()),
    "uppergamma": Syntax("a, x", domain=("x > 0",), implied=()),
    "Beta": Syntax("a, b", domain=("a > 0", "b > 0"), implied=(), synonyms="beta"),
    "Zeta": Syntax(domain=("x != 1",), synonyms="zeta"),
    "LambertW": Syntax(domain=("x >= -exp(-1)",)),
    # Matrices and moments.
    "inv": Syntax("A"),
    "trace": Syntax("A", synonyms="tr", latex=r"\operatorname{tr}", bare=True),
    "det": Syntax("A", latex=r"\det", bare=True),
    "norm": Syntax("A"),
    "diag": Syntax("w"),
    "eye": Syntax("n", synonyms="identity"),
    "E": Syntax("X", synonyms="𝔼"),
    "Var": Syntax("X", synonyms="var"),
    "Cov": Syntax("X, Y", synonyms="cov"),
    # These are typed like functions, but each has a kind of node to itself.
    "sum": Syntax("x[i], i) or sum(x[i], i, 2, n", synonyms="Sum summation", counts=(1, 2, 4)),
    "prod": Syntax("x[i], i) or prod(x[i], i, 2, n", synonyms="Product product", counts=(1, 2, 4)),
    "integral": Syntax("f, t, -oo, oo", synonyms="Integral integrate"),
    "diff": Syntax("f, m), diff(f, m, 2) or diff(f, m, b", synonyms="Derivative", counts=(2, 3)),
    "at": Syntax("diff(f, m), m=0", counts=range(2, 9)),
    "argmax": Syntax("f, m, b", counts=range(2, 9)),
    "argmin": Syntax("f, m, b", counts=range(2, 9)),
    "Piecewise": Syntax("(x, x > 0), (0, True)", counts=range(1, 20)),
}
SYNONYMS = {word: name for name, syntax in FUNCTIONS.items() for word in syntax.synonyms.split()}
BARE = {word for word in (*FUNCTIONS, *SYNONYMS) if FUNCTIONS[SYNONYMS.get(word, word)].bare}
MOMENTS = frozenset({"E", "Var", "Cov"})
CONSTANTS = ("pi", "oo", "inf")


def example(name: str) -> str:
    return f"{name}({FUNCTIONS.get(name, Syntax()).parameters})"


def escaped(name: str) -> str:
    """Return the tree's spelling of a writer's name, which no built-in can be mistaken for.

    >>> escaped("E"), escaped("lambda"), escaped("phi")
    ('E_', 'lam', 'phi')
    """
    if name in FUNCTIONS or name in CONSTANTS:
        return f"{name}_"
    return "lam" if name == "lambda" else name


def unescaped(name: str) -> str:
    """Return a name of the tree as its writer types it."""
    return name[:-1] if escaped(name[:-1]) == name else name
