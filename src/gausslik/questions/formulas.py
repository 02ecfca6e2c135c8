"""The form of a symbolic answer: a formula, known by its values at probe points."""

import json
import math
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gausslik.questions.forms import AnswerForm, BadAnswer, Reading

# Left standing in an answer, these only say what should have been worked out.
UNWORKED = ("Derivative", "Integral", "Limit", "Product", "Subs", "Sum")

_DECLARATIONS = {
    "real": 'sp.Symbol("{}", real=True)',
    "positive": 'sp.Symbol("{}", positive=True)',
    "count": 'sp.Symbol("{}", integer=True, positive=True)',
    "vector": 'sp.IndexedBase("{}", real=True)',
    "positive vector": 'sp.IndexedBase("{}", positive=True)',
}
# Each probe's sizes, as a range of powers of ten, and its chance that a real symbol is negative.
_SPREADS = (
    [(-1, 1, 0.5)] * 22 + [(-3, 3, 0.5)] * 6 + [(2, 3, 0), (2, 3, 1), (-3, -2, 0), (-3, -2, 1)]
)


@dataclass(frozen=True)
class ExpressionForm(AnswerForm):
    """A sympy expression in the named symbols, without the forbidden operations."""

    type = "expression"
    symbols: Mapping[str, str]
    probes: Sequence[Mapping[str, Any]]
    forbid: Sequence[str] = ()
    constant: bool = False  # whether the answer or a known mistake is a plain number

    @property
    def wanted(self) -> str:
        return f"a formula in {', '.join(self.symbols)}"

    @property
    def starter(self) -> str:
        lines = [f"{name} = {_DECLARATIONS[k].format(name)}" for name, k in self.symbols.items()]
        if any("vector" in kind for kind in self.symbols.values()):
            lines.append('i = sp.Symbol("i", integer=True)  # as in sp.Sum(..., (i, 1, n))')
        return "\n".join(["import sympy as sp", "", *lines, "answer = ..."])

    def _read(self, answer: Any) -> Reading:
        if isinstance(answer, list) and len(answer) == 1:  # as sp.solve returns it
            answer = answer[0]
        formula = self._respelled(parse(answer, tuple(self.symbols.items())))
        names, operations = names_in(formula), operations_in(formula)
        if unknown := sorted(names - set(self.symbols)):
            raise BadAnswer(
                f"Your answer uses {', '.join(unknown)}, but the question asks for {self.wanted}."
            )
        if not names and not self.constant:
            raise BadAnswer(f"Your answer is a number, but the question asks for {self.wanted}.")
        if banned := sorted(operations & set(self.forbid)):
            raise BadAnswer(
                f"Your answer still holds {' and '.join(banned)}, "
                "which the question asks you to work out."
            )
        return Reading(self.values(formula), sorted(names | operations))

    def _respelled(self, formula: Any) -> Any:
        r"""Read a symbol that is named as it is printed, S_{xx} or \phi, as Sxx or phi."""
        import sympy as sp

        strangers = (s for s in formula.free_symbols if s.is_Symbol and s.name not in self.symbols)
        names = {symbol: re.sub(r"[\\_{}]", "", symbol.name) for symbol in strangers}
        return formula.xreplace(
            {s: sp.Symbol(name) for s, name in names.items() if name in self.symbols}
        )

    def values(self, formula: Any) -> list[float]:
        """Return a formula's value at each probe, or NaN where it is no real number."""
        return list(_values(formula, json.dumps(self.probes)))


@lru_cache(maxsize=256)  # a chapter builds each question twice: to show it, and to check it
def _values(formula: Any, probes: str) -> tuple[float, ...]:
    return tuple(_evaluate(formula, probe) for probe in json.loads(probes))


def parse(answer: Any, symbols: tuple[tuple[str, str], ...]) -> Any:
    """Return an answer as a sympy expression. A string may use the question's symbols."""
    import sympy as sp

    try:
        formula = (
            _parse(answer, symbols) if isinstance(answer, str) else sp.sympify(answer, strict=True)
        )
    except sp.SympifyError:
        formula = answer
    if not isinstance(formula, sp.Expr) or formula.is_Matrix:
        raise BadAnswer(
            f"Your answer is of type {type(answer).__name__}, but the question asks for "
            "one sympy expression, with no equals sign."
        )
    return formula


@lru_cache(maxsize=256)
def _parse(text: str, symbols: tuple[tuple[str, str], ...]) -> Any:
    import sympy as sp

    names = {name: eval(_DECLARATIONS[kind].format(name), {"sp": sp}) for name, kind in symbols}
    return sp.sympify(text, locals=names)


def names_in(formula: Any) -> set[str]:
    """Return the names of a formula's free symbols."""
    return {symbol.name for symbol in formula.free_symbols if not symbol.is_Indexed}


def operations_in(formula: Any) -> set[str]:
    """Return the names of the functions and operators in a formula."""
    import sympy as sp

    return {type(part).__name__ for part in sp.preorder_traversal(formula) if part.args}


def operations_named(operations: Sequence[Any]) -> set[str]:
    """Return the names of operations given as sympy classes or by name."""
    import sympy as sp

    names = {getattr(operation, "__name__", operation) for operation in operations}
    for name in names:
        if not isinstance(getattr(sp, name, None), type):
            raise ValueError(f"Cannot forbid {name!r}: name a sympy class, such as exp or Sum.")
    return names


def _evaluate(formula: Any, probe: Mapping[str, Any]) -> float:
    import sympy as sp

    def substitute(formula: Any, kind: type, number: Any) -> Any:
        named = (s for s in formula.free_symbols if isinstance(probe.get(s.name), kind))
        return formula.xreplace({s: number(probe[s.name]) for s in named})

    def real(value: float) -> Any:
        return sp.Float(value, 30)

    formula = substitute(formula, int, sp.Integer)
    if formula.has(*(getattr(sp, name) for name in UNWORKED)):
        formula = formula.doit()
    entries = {}
    for entry in formula.atoms(sp.Indexed):
        vector = probe[entry.base.name]
        # The index wraps round, so that a sum may run from 1 to n or from 0 to n − 1.
        entries[entry] = real(vector[(int(entry.indices[0]) - 1) % len(vector)])
    result = substitute(formula.xreplace(entries), float, real).evalf(30)
    if result.free_symbols:
        raise BadAnswer(f"Write {result.free_symbols.pop()} with an index, inside a sum.")
    value = complex(result) if result.is_finite else complex(math.nan)
    return value.real if abs(value.imag) <= 1e-12 * abs(value.real) else math.nan


def domains_of(symbols: Any) -> dict[str, Any]:
    """Return each symbol's domain, from a mapping, a string of names or sympy symbols."""
    if isinstance(symbols, Mapping):
        return {str(name): domain for name, domain in symbols.items()}
    if isinstance(symbols, str):
        return dict.fromkeys(re.findall(r"\w+", symbols), "real")
    domains = {}
    for symbol in sorted(symbols, key=str) if isinstance(symbols, set) else symbols:
        if isinstance(symbol, str):
            domains[symbol] = "real"
        elif symbol.is_Indexed or hasattr(symbol, "label"):
            base = getattr(symbol, "base", symbol)
            domains[base.name] = "positive vector" if base.is_positive else "vector"
        elif "vector" not in domains.get(symbol.name, ""):
            scalar = "positive" if symbol.is_nonnegative else "real"
            domains[symbol.name] = "count" if symbol.is_integer else scalar
    return domains


def kind_of(domain: Any) -> str:
    """Return how a symbol with this domain is declared."""
    if isinstance(domain, range):
        return "count" if domain.start > 0 else "real"
    if isinstance(domain, tuple):
        return "positive" if domain[0] >= 0 else "real"
    if domain not in _DECLARATIONS:
        raise ValueError(
            f"A symbol's domain is (low, high), a range or one of {list(_DECLARATIONS)}, "
            f"not {domain!r}."
        )
    return domain


@lru_cache(maxsize=256)  # grading builds each question again for each student
def probes_for(*symbols: tuple[str, Any]) -> list[dict[str, Any]]:
    """Return points of both signs and many sizes, at which different formulas differ."""
    domains, uniform = dict(symbols), random.Random(0).random  # Python guarantees this stream
    counts = [name for name, domain in domains.items() if kind_of(domain) == "count"]
    length = "n" if "n" in counts else next(iter(counts), None)

    def draw(name: str, domain: Any, low: int, high: int, negative: float) -> Any:
        if domain == "count":  # n exceeds the other counts, so that n − p is positive
            domain = range(7, 13) if name == length else range(1, 5)
        if isinstance(domain, range):
            return domain[int(uniform() * len(domain))]
        if isinstance(domain, tuple):
            return float(f"{domain[0] + (domain[1] - domain[0]) * (0.01 + 0.98 * uniform()):.6g}")
        size = float(f"{10 ** (low + (high - low) * uniform()):.4g}")
        return size if "positive" in domain or uniform() >= negative else -size

    probes = []
    for spread in _SPREADS:
        probe = {name: draw(name, domain, *spread) for name, domain in domains.items()}
        for name, domain in domains.items():
            if "vector" in kind_of(domain):
                size = probe[length] if length else 12
                probe[name] = [draw(name, domain, *spread) for _ in range(size)]
        probes.append(probe)
    return probes
