"""The form of a symbolic answer: a formula, known by its values at probe points."""

import ast
import json
import math
import random
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import sympy as sp

from gausslik.algebra.declarations import copied, symbol
from gausslik.algebra.language import syntax
from gausslik.algebra.language.guessing import is_power_of_e
from gausslik.algebra.language.lines import leading_relation, split_label
from gausslik.algebra.language.names import distinct_spellings
from gausslik.algebra.language.parser import parse
from gausslik.algebra.language.syntax import NotationError, Undeclared, call, called, own, typed
from gausslik.algebra.language.typeset import typeset
from gausslik.algebra.language.vocabulary import Definition, Vocabulary
from gausslik.algebra.language.words import in_declared_case, letters
from gausslik.questions.forms import AnswerForm, BadAnswer, NoAnswer, Reading, TooLarge
from gausslik.questions.meaning import (
    BINDERS,
    FUNCTIONS,
    FURTHER,
    OutOfRange,
    expression,
    values_at,
)

Kinds = tuple[tuple[str, str], ...]  # each symbol's name, and how it is declared

# Left standing in an answer, these only say what should have been worked out.
UNWORKED = ("Derivative", "Integral", "Limit", "Product", "Subs", "Sum")

_DECLARATIONS = {"real": "real", "positive": "positive", "count": "counts"}
_DECLARATIONS |= {"vector": "sequences", "positive vector": "positive_sequences"}
_CONSTANTS = {"pi": sp.pi, "oo": sp.oo, "inf": sp.oo, "E_": sp.E, "True": sp.true}
_OPERATIONS = {name: kind.__name__ for name, kind in (FUNCTIONS | BINDERS).items()}
_OPERATIONS |= {"diff": "Derivative", "at": "Subs"}
# Each probe's sizes, as a range of powers of ten, and its chance that a real symbol is negative.
_SPREADS = (
    [(-1, 1, 0.5)] * 22 + [(-3, 3, 0.5)] * 6 + [(2, 3, 0), (2, 3, 1), (-3, -2, 0), (-3, -2, 1)]
)


@dataclass(frozen=True)
class Understood:
    """An answer as a sympy expression. If it came as text, also its tree and that spelt out."""

    formula: Any
    tree: ast.expr | None = None
    text: str = ""


@dataclass(frozen=True)
class ExpressionForm(AnswerForm):
    """A formula in the named symbols, without the forbidden operations."""

    type = "expression"
    symbols: Mapping[str, str]
    probes: Sequence[Mapping[str, Any]]
    forbid: Sequence[str] = ()
    constant: bool = False  # whether the answer or a known mistake is a plain number

    @property
    def wanted(self) -> str:
        return f"a formula in {', '.join(self.symbols)}" if self.symbols else "an exact number"

    @property
    def starter(self) -> str:
        vectors = [name for name, kind in self.symbols.items() if "vector" in kind]
        example = f", with sums such as sum({vectors[0]}[i], i)" if vectors else ""
        return f'answer = r"..."  # {self.wanted}{example}'

    def preview(self, text: str) -> str:
        """Return the LaTeX of a formula as it would be read, or raise `BadAnswer`."""
        tree = self.understand(text).tree
        assert tree
        return typeset(tree, vocabulary_for(tuple(self.symbols.items())))

    def formula(self, answer: Any) -> Any:
        """Return an answer as a sympy expression. Text is read, and never run."""
        return self.understand(answer).formula

    def understand(self, answer: Any) -> Understood:
        if isinstance(answer, list) and len(answer) == 1:  # as sp.solve returns it
            answer = answer[0]
        if isinstance(answer, str):
            return _understood(answer, tuple(self.symbols.items()))
        if isinstance(answer, sp.Eq) and answer.lhs.is_Symbol and not answer.rhs.has(answer.lhs):
            answer = answer.rhs
        formula = self._respelled(_as_sympy(answer))
        if unknown := sorted(names_in(formula) - set(self.symbols)):
            raise BadAnswer(
                f"Your answer uses {', '.join(unknown)}, but the question asks for {self.wanted}."
            )
        return Understood(formula)

    def _read(self, answer: Any) -> Reading:
        found = self.understand(answer)
        names, operations = names_in(found.formula), operations_in(found.formula)
        if found.tree:  # sympy has already simplified some of what was written
            calls = {called(node) for node in ast.walk(found.tree)}
            operations |= {_OPERATIONS[name] for name in calls & _OPERATIONS.keys()}
        if not names and not self.constant:
            raise BadAnswer(f"Your answer is a number, but the question asks for {self.wanted}.")
        if banned := sorted(operations & set(self.forbid)):
            raise BadAnswer(
                f"Your answer still holds {' and '.join(banned)}, "
                "which the question asks you to work out."
            )
        values, text = self.values(found.formula), self.text_of(found)
        return Reading(values, sorted(names | operations), text, text and f"Read as {text}")

    def _respelled(self, formula: Any) -> Any:
        r"""Read a symbol that is named as it is printed, S_{xx}, \phi or φ, as Sxx or phi."""
        strangers = (s for s in formula.free_symbols if s.is_Symbol and s.name not in self.symbols)
        names = {s: re.sub(r"[\\_{}]", "", "".join(letters(s.name))) for s in strangers}
        return formula.xreplace(
            {s: sp.Symbol(name) for s, name in names.items() if name in self.symbols}
        )

    def text_of(self, found: Understood) -> str:
        """Return a formula as text, or nothing if no text would be read as the same formula."""
        if found.tree:
            return found.text
        with suppress(BadAnswer):
            again = self.understand(sp.sstr(found.formula))
            pairs = zip(self.values(again.formula), self.values(found.formula), strict=True)
            if all(math.isclose(a, b, abs_tol=1e-12) or (a != a and b != b) for a, b in pairs):
                return again.text
        return ""

    def values(self, formula: Any) -> list[float]:
        """Return a formula's value at each probe, or NaN where it is no real number."""
        return list(_values(formula, self._probes)[1])

    def tree_from_one(self, text: str) -> ast.expr:
        """Return a formula's tree with its subscripts counted from 1, as the checker counts."""
        first = _values(self.formula(text), self._probes)[0]
        tree = _tree(text, tuple(self.symbols.items()))
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.Subscript) and first == 0:
                node.slice = ast.BinOp(node.slice, ast.Add(), ast.Constant("1"))
        return tree

    @cached_property
    def _probes(self) -> str:
        return json.dumps(self.probes)


@lru_cache(maxsize=2048)
def _values(formula: Any, probes: str) -> tuple[int, tuple[float, ...]]:
    """Return where a formula's subscripts start, at 1 or else at 0, and its values."""
    try:
        return 1, values_at(formula, json.loads(probes), 1)
    except OutOfRange:
        return 0, values_at(formula, json.loads(probes), 0)


@lru_cache(maxsize=256)
def vocabulary_for(kinds: Kinds) -> Vocabulary:
    """Return a question's symbols as the checker declares them, with indices for its vectors."""
    vocabulary, length = Vocabulary(), length_of(dict(kinds))
    vocabulary.symbols = {own(name): symbol(_DECLARATIONS[kind], own(name)) for name, kind in kinds}
    if any("vector" in kind for _, kind in kinds):
        for index in sorted({*"ijk"} - vocabulary.symbols.keys()):
            vocabulary.symbols[index] = symbol("indices", index)
            vocabulary.indices[index] = own(length or "12")
            vocabulary.lasts[index] = parse(length or "12", vocabulary)
    if "E_" not in vocabulary.symbols:  # as sympy prints it
        vocabulary.definitions["E_"] = Definition("", (), call("exp", ast.Constant("1")))
    vocabulary.latex = distinct_spellings(vocabulary.names, {})
    return vocabulary


def _tree(text: str, kinds: Kinds, strict: bool = True) -> ast.expr:
    """Read a formula, which may start with a name for it and an equals sign."""
    vocabulary = copied(vocabulary_for(kinds))
    further = [name for name in FURTHER if re.search(rf"{name}\W*[({{]", text)]
    vocabulary.symbols = {name: sp.Function(name) for name in further} | vocabulary.symbols
    relation, text = leading_relation(in_declared_case(text, dict(kinds)))
    label, text = split_label(re.sub(r"^\s*(?:\w+\.)?Eq\((\w+),(.*)\)\s*$", r"\1 =\2", text))
    if not text.strip(" .…\n"):
        raise NoAnswer
    tree = parse(text, vocabulary, ("True",) if "Piecewise" in further else (), strict)
    circular = own("".join(letters(label))) in syntax.names_in(tree)
    if relation not in ("", "==") or isinstance(tree, ast.Compare) or circular:
        raise BadAnswer("Give one formula, with no equals sign or inequality inside it.")
    if isinstance(tree, ast.Tuple):
        raise BadAnswer("Give one formula. Write decimals with a point, and no commas.")
    if "e^" in text.replace(" ", "") and any(map(is_power_of_e, ast.walk(tree))):
        raise BadAnswer(
            "Here e is one of the question's symbols. Do you mean exp(...), or a power of that "
            "symbol, e**(...)? Write one of them."
        )
    return tree


@lru_cache(maxsize=2048)
def _understood(text: str, kinds: Kinds) -> Understood:
    try:
        tree = _tree(text, kinds)
    except Undeclared as error:
        wanted = f"a formula in {', '.join(dict(kinds))}" if kinds else "a number"
        message = f"Your answer uses {error.name}, but the question asks for {wanted}. {error.hint}"
        raise BadAnswer(message.strip()) from None
    except NotationError as error:
        too_large = re.search("characters|too deeply|so large", str(error))
        raise (TooLarge if too_large else BadAnswer)(str(error)) from None
    names = _CONSTANTS | {own(name): symbol(_DECLARATIONS[kind], name) for name, kind in kinds}
    if loose := sorted(syntax.free_indices(tree, vocabulary_for(kinds).indices)):
        raise BadAnswer(f"The index {loose[0]} needs a sum round it, as in sum(..., {loose[0]}).")
    try:
        return Understood(_as_sympy(expression(tree, names)), tree, syntax.written(tree))
    except BadAnswer:
        raise
    except (ArithmeticError, AttributeError, RecursionError, TypeError, ValueError):
        # sympy objects in many ways to, say, a list or an equation where a number should be.
        raise BadAnswer(f"{syntax.written(tree):.80} is not a formula.") from None


def _as_sympy(answer: Any) -> Any:
    """Convert a number. Text never comes here, and a strict conversion would refuse it."""
    with suppress(sp.SympifyError):
        formula = sp.sympify(answer, strict=True)
        if isinstance(formula, sp.Expr) and not formula.is_Matrix:
            return formula
    raise BadAnswer(
        f"Your answer is of type {type(answer).__name__}, but the question asks for "
        "one formula, with no equals sign inside it."
    )


def numbers_in(text: str) -> list[float]:
    """Return the value of each formula in a list that has no symbols, such as ``1/3, -√2``."""
    try:
        parts = syntax.items(parse(split_label(text)[1], Vocabulary()))
    except NotationError as error:
        why = f"Give numbers only, not {error.name}." if isinstance(error, Undeclared) else error
        raise BadAnswer(str(why)) from None
    return [values_at(_understood(syntax.written(p), ()).formula, [{}], 1)[0] for p in parts]


def symbols_in(answer: Any) -> Any:
    """Return the symbols of an answer whose author did not list them."""
    if not isinstance(answer, str):
        return _as_sympy(answer).free_symbols
    names = syntax.names_in(_tree(answer, (), strict=False))
    return set(map(typed, names - {*syntax.CALLS, *_CONSTANTS})) - set(
        re.findall(r"(\w+)\s*\(", answer)
    )


def names_in(formula: Any) -> set[str]:
    """Return the names of a formula's free symbols."""
    return {each.name for each in formula.free_symbols if not each.is_Indexed}


def operations_in(formula: Any) -> set[str]:
    """Return the names of the functions and operators in a formula."""
    parts = [part for part in sp.preorder_traversal(formula) if part.args]
    # np.e**x reaches us as 2.718...**x.
    bases = [part.base for part in parts if part.is_Pow and not part.exp.is_number]
    disguised = any(base.is_Number and abs(abs(sp.log(abs(base))) - 1) < 0.01 for base in bases)
    return {type(part).__name__ for part in parts} | ({"exp"} if disguised else set())


def operations_named(operations: Sequence[Any]) -> set[str]:
    """Return the names of operations given as sympy classes or by name."""
    names = {getattr(operation, "__name__", operation) for operation in operations}
    for name in names:
        if not isinstance(getattr(sp, name, None), type):
            raise ValueError(f"Cannot forbid {name!r}: name a sympy class, such as exp or Sum.")
    return names


def domains_of(symbols: Any) -> dict[str, Any]:
    """Return each symbol's domain, from a mapping, a string of names or sympy symbols."""
    if isinstance(symbols, Mapping):
        return {str(name): domain for name, domain in symbols.items()}
    if isinstance(symbols, str):
        return dict.fromkeys(re.findall(r"\w+", symbols), "real")
    domains = {}
    for each in sorted(symbols, key=str) if isinstance(symbols, set) else symbols:
        if isinstance(each, str):
            domains[each] = "real"
        elif each.is_Indexed or hasattr(each, "label"):
            base = getattr(each, "base", each)
            domains[base.name] = "positive vector" if base.is_positive else "vector"
        elif "vector" not in domains.get(each.name, ""):
            scalar = "positive" if each.is_nonnegative else "real"
            domains[each.name] = "count" if each.is_integer else scalar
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


def length_of(kinds: Mapping[str, str]) -> str | None:
    """Return the count that is the length of the vectors: n, or else the first."""
    counts = [name for name, kind in kinds.items() if kind == "count"]
    return "n" if "n" in counts else next(iter(counts), None)


@lru_cache(maxsize=256)
def probes_for(*symbols: tuple[str, Any]) -> list[dict[str, Any]]:
    """Return points of both signs and many sizes, at which different formulas differ."""
    domains, uniform = dict(symbols), random.Random(0).random  # Python guarantees this stream
    length = length_of({name: kind_of(domain) for name, domain in domains.items()})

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
