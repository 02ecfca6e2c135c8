"""The form of an answer that is one formula. The checker reads it, and works out its values."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import sympy as sp

from gausslik.algebra.budget import Budget, BudgetExceeded
from gausslik.algebra.declarations import symbol
from gausslik.algebra.evaluating import NoValue, OutOfRange, value_at
from gausslik.algebra.from_sympy import tree_of
from gausslik.algebra.language import tree
from gausslik.algebra.language.errors import NotationError, TooLargeToRead, Undeclared
from gausslik.algebra.language.functions import escaped, unescaped
from gausslik.algebra.language.guessing import is_power_of_e
from gausslik.algebra.language.latex_names import distinct_spellings
from gausslik.algebra.language.lines import leading_relation, split_label
from gausslik.algebra.language.parsing import parse
from gausslik.algebra.language.parsing.lexicon import letters
from gausslik.algebra.language.shapes import number_or_name
from gausslik.algebra.language.to_latex import typeset
from gausslik.algebra.language.to_text import written
from gausslik.algebra.language.tree import Node
from gausslik.algebra.language.vocabulary import Definition, Vocabulary
from gausslik.algebra.proving import Stuck, Translator, as_sympy
from gausslik.algebra.proving.functions import FUNCTIONS
from gausslik.questions.forms import AnswerForm, BadAnswer, NoAnswer, Reading, TooLarge
from gausslik.questions.probes import DECLARATIONS, LENGTH, length_of

Pairs = tuple[tuple[str, str], ...]
Names = tuple[Pairs, Pairs]  # each symbol with its kind, and each defined name with its meaning
Values = tuple[float | NoValue, ...]  # one for each probe

WORK = 400_000  # units, for a formula's values at all the probes

_ONE_SIDE = "Give the formula alone, with no left side."

# An operation is forbidden by its name in sympy.
_OPERATIONS = {name: known.function.__name__ for name, known in FUNCTIONS.items()}
_OPERATIONS |= {"sum": "Sum", "prod": "Product", "integral": "Integral", "diff": "Derivative"}
_OPERATIONS |= {"at": "Subs", "sqrt": "Pow", "**": "Pow", "+": "Add", "-": "Add", "*": "Mul"}


@dataclass(frozen=True)
class ExpressionForm(AnswerForm):
    """A formula in the named symbols, without the forbidden operations."""

    type = "expression"
    symbols: Mapping[str, str]
    probes: Sequence[Mapping[str, Any]]
    forbid: Sequence[str] = ()
    constant: bool = False  # whether the answer or a known mistake is a plain number
    definitions: Sequence[Sequence[str]] = ()  # pairs such as ("T", "t/N")

    @property
    def wanted(self) -> str:
        return f"a formula in {', '.join(self.symbols)}" if self.symbols else "an exact number"

    @property
    def starter(self) -> str:
        vectors = [name for name, kind in self.symbols.items() if "vector" in kind]
        example = f", with sums such as sum({vectors[0]}[i], i)" if vectors else ""
        return f'answer = r"..."  # {self.wanted}{example}'

    @property
    def vocabulary(self) -> Vocabulary:
        return _vocabulary(self._names)

    def preview(self, text: str) -> str:
        """Return the LaTeX of a formula as it would be read, or raise `BadAnswer`."""
        return typeset(self.tree(text), self.vocabulary)

    def tree(self, answer: Any) -> Node:
        """Read some text, which is never run, or a sympy expression."""
        try:
            if isinstance(answer, list) and len(answer) == 1:  # as sp.solve returns it
                answer = answer[0]
            if isinstance(answer, str):
                return _parsed(answer, self._names)
            return _well_formed(tree_of(self.formula(answer)), self.vocabulary)
        except Undeclared as error:
            message = f"Your answer uses {error.name}, but the question asks for {self.wanted}."
            advice = _ONE_SIDE if self._ends_in_a_formula(answer) else error.hint
            raise BadAnswer(f"{message} {advice}".strip()) from None
        except NotationError as error:
            raise (TooLarge if isinstance(error, TooLargeToRead) else BadAnswer)(error) from None

    def _ends_in_a_formula(self, answer: Any) -> bool:
        """Its left side cannot just be dropped: b - a = 1 is not a - b = 1."""
        *left, right = re.split(r"[=<>≤≥]|\\[lg]eq?\b", str(answer))
        with suppress(BadAnswer, NotationError):
            return bool(left and _parsed(right, self._names))
        return False

    def formula(self, answer: Any) -> Any:
        """Return an answer as a sympy expression in the question's symbols."""
        if isinstance(answer, str):
            names = {escaped(x): symbol(DECLARATIONS[kind], x) for x, kind in self.symbols.items()}
            try:
                return as_sympy(
                    self.tree(answer), replace(self.vocabulary, symbols=names), Budget(WORK)
                )
            except (Stuck, BudgetExceeded):
                raise TooLarge("Your answer is too large to work with.") from None
        if isinstance(answer, sp.Eq) and answer.lhs.is_Symbol and not answer.rhs.has(answer.lhs):
            answer = answer.rhs
        formula = sympy_formula(answer)
        # A symbol may be named as it is printed: S_{xx}, \phi or φ, for Sxx or phi.
        known = {*self.symbols, *map(unescaped, self.vocabulary.definitions)}
        strangers = [
            x
            for x in formula.free_symbols
            if x.is_Symbol and not x.is_Indexed and x.name not in known
        ]
        names = {x: re.sub(r"[\\_{}]", "", "".join(letters(x.name))) for x in strangers}
        if unknown := sorted(x.name for x in strangers if names[x] not in known):
            raise BadAnswer(
                f"Your answer uses {', '.join(unknown)}, but the question asks for {self.wanted}."
            )
        return formula.xreplace({x: sp.Symbol(name) for x, name in names.items()})

    def text(self, line: Node) -> str:
        """Return a formula as text, or nothing if it holds what only sympy can write."""
        with suppress(BadAnswer):
            return written(self.tree(written(line)))
        return ""

    def names(self, line: Node) -> set[str]:
        return {name for name in self.symbols if escaped(name) in self.vocabulary.reached(line)}

    def operations(self, line: Node) -> set[str]:
        found = set()
        for node in line.walk():
            found.add(
                _OPERATIONS.get(
                    getattr(node, "symbol", node.head), node.head if node.children else ""
                )
            )
            if isinstance(node, tree.Power) and self.names(node.right) and self._is_e(node.left):
                found.add("exp")
        return found.difference([""], self.vocabulary.symbols)

    def _is_e(self, base: Node) -> bool:
        """Tell the base of an exponential in disguise, as np.e**x reaches us: 2.718...**x."""
        is_constant = base.names <= {"E_", "exp"}
        return is_constant and abs(abs(self.numbers(base)[0]) / math.e - 1) < 0.01

    def values(self, line: Node) -> tuple[Node, Values]:
        """Return a formula with its subscripts counted from 1, and its value at each probe."""
        for counted in (line, _from_one(line)):
            try:
                return counted, _values(counted, self._names, self._probes)
            except OutOfRange as error:
                sequence = error.args[0]
        raise BadAnswer(f"Your answer reaches past the ends of {sequence}.")

    def numbers(self, line: Node) -> list[float]:
        """Return the values as a record holds them, with NaN where there is none."""
        return [x if isinstance(x, float) else math.nan for x in self.values(line)[1]]

    def _read(self, answer: Any) -> Reading:
        line = self.tree(answer)
        names, operations = self.names(line), self.operations(line)
        if not names and not self.constant:
            raise BadAnswer(f"Your answer is a number, but the question asks for {self.wanted}.")
        if banned := sorted(operations & set(self.forbid)):
            raise BadAnswer(
                f"Your answer still holds {' and '.join(banned)}, "
                "which the question asks you to work out."
            )
        values, text = self.numbers(line), self.text(line)
        return Reading(values, sorted(names | operations), text, text and f"Read as {text}")

    @cached_property
    def _names(self) -> Names:
        return tuple(self.symbols.items()), tuple((name, x) for name, x in self.definitions)

    @cached_property
    def _probes(self) -> str:
        return json.dumps(self.probes)


@lru_cache(maxsize=256)
def _vocabulary(names: Names) -> Vocabulary:
    """Return a question's symbols as the checker declares them, with indices for its vectors."""
    kinds, defined = names
    symbols = {escaped(name): symbol(DECLARATIONS[kind], escaped(name)) for name, kind in kinds}
    indices = sorted({*"ijk"} - symbols.keys()) if any("vector" in x for _, x in kinds) else []
    symbols |= {index: symbol("indices", index) for index in indices}
    euler = {"E_": Definition("", (), tree.call("exp", tree.ONE))}  # as sympy prints it
    definitions = {} if "E_" in symbols else euler
    count = length_of(dict(kinds))
    if indices and not count and "n" not in dict(kinds + defined):
        count, definitions["n"] = "n", Definition("", (), number_or_name(str(LENGTH)))
    ends = dict.fromkeys(indices, number_or_name(escaped(count or str(LENGTH))))
    for name, meaning in defined:
        so_far = Vocabulary(symbols, dict(definitions), ends)
        body = _well_formed(parse_formula(meaning, so_far), so_far)
        definitions[escaped(name)] = Definition("", (), body)
    latex = distinct_spellings([*symbols, *definitions], {})
    return Vocabulary(symbols, definitions, ends, latex=latex)


def parse_formula(text: str, vocabulary: Vocabulary, strict: bool = True) -> Node:
    """Read a formula, which may start with a name for it and an equals sign."""
    relation, text = leading_relation(text)
    label, text = split_label(re.sub(r"^\s*(?:\w+\.)?Eq\((\w+),(.*)\)\s*$", r"\1 =\2", text))
    if not text.strip(" .…\n"):
        raise NoAnswer
    line = parse(text, vocabulary, (), strict)
    if isinstance(line, tree.Tuple):
        raise BadAnswer("Give one formula, and not a list.")
    circular = escaped("".join(letters(label))) in line.names
    if relation not in ("", "==") or circular or not isinstance(line, tree.Expr):
        raise BadAnswer("Give one formula, with no equals sign or inequality inside it.")
    if "e^" in text.replace(" ", "") and any(map(is_power_of_e, line.walk())):
        raise BadAnswer(
            "Here e is one of the question's symbols. Do you mean exp(...), or a power of that "
            "symbol, e**(...)? Write one of them."
        )
    return line


@lru_cache(maxsize=2048)
def _parsed(text: str, names: Names) -> Node:
    return _well_formed(parse_formula(text, _vocabulary(names)), _vocabulary(names))


def _well_formed(line: Node, vocabulary: Vocabulary) -> Node:
    if loose := sorted(line.names & vocabulary.indices.keys()):
        raise BadAnswer(f"The index {loose[0]} needs a sum round it, as in sum(..., {loose[0]}).")
    with suppress(Stuck, BudgetExceeded):  # it may be too large to prove, and yet have values
        Translator(vocabulary, Budget(WORK)).scalar(line, {})
    return line


@lru_cache(maxsize=2048)  # many students give one formula
def _values(line: Node, names: Names, probes: str) -> Values:
    points = [{escaped(name): x for name, x in probe.items()} for probe in json.loads(probes)]

    def value(point: dict[str, Any]) -> float | NoValue:
        try:
            return value_at(line, _vocabulary(names), point, budget)
        except NoValue as why:
            return why.with_traceback(None)

    budget = Budget(WORK)
    try:
        return tuple(map(value, points))
    except BudgetExceeded:
        raise TooLarge("Your answer takes too long to work out.") from None


def _from_one(node: Node) -> Node:
    node = node.mapped(_from_one)
    return (
        node.mapped(lambda index: tree.Add(index, tree.ONE)) if type(node) is tree.Entry else node
    )


def sympy_formula(answer: Any) -> Any:
    """Convert a number. Text never comes here, and a strict conversion would refuse it."""
    with suppress(sp.SympifyError):
        formula = sp.sympify(answer, strict=True)
        if isinstance(formula, sp.Expr) and not formula.is_Matrix:
            return formula
    raise BadAnswer(
        f"Your answer is of type {type(answer).__name__}, but the question asks for "
        "one formula, with no equals sign inside it."
    )
