"""The names that a chapter uses, and the derivations that it writes with them."""

import ast
import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy as sp

from .display import Derivation, Row
from .meaning import CONSTANTS, Definition, Reader, Vocabulary
from .names import latex_name
from .steps import check_step, refuse_contradiction
from .syntax import (
    CALLS,
    RELATIONS,
    NotationError,
    free_indices,
    items,
    parse,
    rename_lambda,
)
from .terms import declared
from .typeset import RELATION_LATEX, typeset
from .verdicts import Verdict

Step = str | tuple[str, ...]

_SPELLINGS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}


class DerivationError(ValueError):
    """A step is false or cannot be decided, or a step that is marked as flawed is not false."""


class Notation:
    """Declare names, then define and derive with them.

    ``n`` is a positive integer, and the indices ``i``, ``j`` and ``k`` run from 1 to ``n``, unless
    these names are declared as something else.

    Parameters
    ----------
    real, positive, nonnegative, counts
        Names of numbers, separated by spaces. A count is a positive integer.
    sequences, positive_sequences
        Names that take subscripts, as in ``x[i]`` or ``X[i, j]``.
    functions, positive_functions
        Names of smooth functions that are left unspecified, as in ``g(x[i], theta)``.
    indices
        The last value of each further index, as in ``{"j": "p", "t": "n"}``.
    vectors, matrices
        Sizes, as in ``vectors={"y": "n"}`` and ``matrices={"X": "n p"}``.
    symmetric
        Which of the matrices are symmetric.
    latex
        Spellings to use instead of the automatic ones, as in ``{"R2": "R^2"}``.

    Examples
    --------
    >>> s = Notation(sequences="y")
    >>> _ = s.define("ybar", "sum(y[i], i)/n")
    >>> s.derive("sum(y[i] - ybar, i)", ("sum(y[i], i) - n*ybar", "split the sum"), "0").statuses
    ['proved', 'proved']
    """

    def __init__(self, **names: Any) -> None:
        self._vocabulary = Vocabulary(indices=dict.fromkeys("ijk", "n"))
        for name in "nijk":
            self._vocabulary.symbols[name] = sp.Symbol(name, integer=True, positive=True)
        self.declare(**names)

    def declare(
        self,
        *,
        real: str = "",
        positive: str = "",
        nonnegative: str = "",
        counts: str = "",
        sequences: str = "",
        positive_sequences: str = "",
        functions: str = "",
        positive_functions: str = "",
        indices: Mapping[str, str] | None = None,
        vectors: Mapping[str, str] | None = None,
        matrices: Mapping[str, str] | None = None,
        symmetric: str = "",
        latex: Mapping[str, str] | None = None,
    ) -> None:
        """Add names, with the arguments of ``Notation``. A name declared again changes meaning."""
        whole = {"integer": True, "positive": True}
        kinds = [
            (real, sp.Symbol, {"real": True}),
            (positive, sp.Symbol, {"positive": True}),
            (nonnegative, sp.Symbol, {"nonnegative": True}),
            (counts, sp.Symbol, whole),
            (sequences, sp.IndexedBase, {"real": True}),
            (positive_sequences, sp.IndexedBase, {"positive": True}),
            (functions, sp.Function, {"real": True}),
            (positive_functions, sp.Function, {"positive": True}),
            (indices or "", sp.Symbol, whole),
            ([*(vectors or ()), *(matrices or ())], sp.IndexedBase, {"real": True}),
        ]
        new: dict[str, Any] = {}
        for names, kind, facts in kinds:
            for name in _names(names):
                if name in new:
                    raise NotationError(f"{name} is declared twice. Give each name one meaning.")
                new[name] = kind(name, **facts)
        vocabulary = self._vocabulary
        for name in new:
            for table in (vocabulary.definitions, vocabulary.indices, vocabulary.shapes):
                table.pop(name, None)
        vocabulary.symbols |= new
        vocabulary.indices |= {index: str(last) for index, last in (indices or {}).items()}
        vocabulary.latex |= {rename_lambda(name): text for name, text in (latex or {}).items()}
        sizes = list((indices or {}).values())
        for size in sizes:
            if str(size).isidentifier():
                vocabulary.symbols.setdefault(size, sp.Symbol(size, **whole))

    def define(
        self,
        name: str,
        meaning: str,
        reason: str = "",
        *,
        label: str | None = None,
        latex: str | None = None,
    ) -> Derivation:
        """Give a name to an expression: ``"xbar"``, ``"e[i]"`` or ``"RSS(m, b)"``.

        The result shows the definition. Later lines that use the name use that same definition.
        """
        vocabulary = self._vocabulary
        head, body = self._parse(name), self._parse(meaning)
        word, brackets, parameters = _heading(head, name)
        if loose := free_indices(body, vocabulary.indices) - set(parameters):
            index = min(loose)
            raise NotationError(
                f"The index {index} is free in {meaning!r}. Define {word}[{index}]."
            )
        earlier = dict(vocabulary.definitions)
        vocabulary.definitions[word] = Definition(brackets, parameters, body)
        try:
            values = [vocabulary.symbols.get(p, sp.Dummy(p, real=True)) for p in parameters]
            self._try_reading(word, values)
        except NotationError:
            vocabulary.definitions = earlier
            raise
        if latex is not None:
            vocabulary.latex[word] = latex
        row = Row(self._set(head), "=", self._set(body), reason, "defined")
        return Derivation(
            _label(label), "definition", "", (row,), (f"{_tidy(name)} = {_tidy(meaning)}",)
        )

    def _try_reading(self, word: str, values: list[Any]) -> None:
        try:
            Reader(self._vocabulary).expand(word, values, {})
        except NotationError:
            # A parameter may borrow the name of a sequence, as y does in a density p(y).
            numbers = [sp.Dummy(real=True) if isinstance(v, sp.IndexedBase) else v for v in values]
            if numbers == values:
                raise
            Reader(self._vocabulary).expand(word, numbers, {})

    def derive(
        self,
        start: str,
        *steps: Step,
        label: str | None = None,
        given: str | Sequence[str] = (),
        flawed_at: Iterable[int] = (),
    ) -> Derivation:
        """Prove that each line follows from the one before, and return the display.

        Parameters
        ----------
        start
            The first line: an expression, an ``argmax`` or ``argmin``, or an equation.
        steps
            Each is ``(line, reason)``, or ``(relation, line, reason)`` for an ordering.
        label
            The name by which the text cites the result.
        given
            Assumptions, such as ``"S_xx > 0"``. The reader is shown them.
        flawed_at
            The steps, counted from 1, that are wrong on purpose. Each must be refuted.

        Raises
        ------
        DerivationError
            If any other step is not proved.
        """
        flawed = set(flawed_at)
        if not flawed <= set(range(1, len(steps) + 1)):
            raise NotationError(f"flawed_at must name steps from 1 to {len(steps)}.")
        return self._chain(start, steps, _label(label), given, flawed)

    optimise = optimize = solve = derive

    def attempt(self, start: str, *steps: Step, given: str | Sequence[str] = ()) -> Derivation:
        """Try your own steps. This is ``derive``, but it shows a wrong step instead of raising.

        >>> Notation(real="a b").attempt("(a + b)^2", "a^2 + b^2").statuses
        ['refuted']
        """
        return self._chain(start, steps, None, given, None)

    def check(self, claim: str, *, given: str | Sequence[str] = ()) -> Verdict:
        """Decide one equation or inequality.

        >>> Notation(positive="u").check("log(u) <= u - 1")
        proved
        """
        tree = self._parse(claim)
        if not isinstance(tree, ast.Compare) or len(tree.ops) != 1:
            raise NotationError(f"{claim!r} must be one equation or inequality, such as 'a < b'.")
        relation = RELATIONS[type(tree.ops[0])]
        return check_step(
            Reader(self._vocabulary), tree.left, relation, tree.comparators[0], self._given(given)
        )

    def latex(self, line: str) -> str:
        """Return the LaTeX of a line."""
        return self._set(self._parse(line))

    def _parse(self, text: str) -> ast.expr:
        return parse(text, self._vocabulary.indices)

    def _set(self, tree: ast.expr) -> str:
        return typeset(tree, self._vocabulary.latex)

    def _given(self, given: str | Sequence[str]) -> list[ast.expr]:
        trees = [self._parse(text) for text in ([given] if isinstance(given, str) else given)]
        if not all(isinstance(tree, ast.Compare) for tree in trees):
            raise NotationError(
                "Each assumption must be an equation or inequality, such as 'a > 0'."
            )
        refuse_contradiction(self._vocabulary, trees)
        return trees

    def _chain(
        self,
        start: str,
        steps: Sequence[Step],
        label: str | None,
        given: str | Sequence[str],
        flawed: set[int] | None,
    ) -> Derivation:
        if not steps:
            raise NotationError("A derivation needs at least one step after its first line.")
        assumed, reader = self._given(given), Reader(self._vocabulary)
        before, previous = self._parse(start), start
        equations = isinstance(before, ast.Compare)
        rows = [Row(*self._sides(before), "", "defined")] if equations else []
        lines = [_tidy(start)]
        for number, step in enumerate(steps, 1):
            relation, text, reason = _parts(step)
            where = f"Step {number}" + (f" of {label}" if label else "")
            try:
                after = self._parse(text)
                verdict = check_step(reader, before, relation, after, assumed)
            except ValueError as error:
                raise NotationError(f"{where}: {error}") from None
            sign = "<=>" if equations else relation.replace("==", "=")
            if flawed is not None and verdict.status != (
                "refuted" if number in flawed else "proved"
            ):
                raise DerivationError(_complaint(where, previous, sign, text, verdict))
            if equations:
                left, middle, right = self._sides(after)
                left = rf"\iff {left}" if not left.startswith("-") else rf"\iff {{{left}}}"
            else:
                left, middle, right = (
                    "" if rows else self._set(before),
                    RELATION_LATEX[relation],
                    self._set(after),
                )
            rows.append(
                Row(
                    left,
                    middle,
                    right,
                    reason,
                    verdict.status,
                    verdict.counterexample or verdict.reason,
                )
            )
            lines.append(f"  {sign} {_tidy(text)}" + (f"    [{_tidy(reason)}]" if reason else ""))
            before, previous = after, text
        method = "attempt" if flawed is None else "flawed" if flawed else "proved"
        note = self._note([row.status for row in rows[equations:]], reader, assumed)
        return Derivation(label, method, note, tuple(rows), tuple(lines), int(equations))

    def _sides(self, tree: ast.expr) -> tuple[str, str, str]:
        assert isinstance(tree, ast.Compare)
        relation = RELATION_LATEX[RELATIONS[type(tree.ops[0])]]
        return self._set(tree.left), relation, self._set(tree.comparators[0])

    def _note(self, statuses: list[str], reader: Reader, given: list[ast.expr]) -> str:
        """Say what was shown, and under which assumptions."""
        vocabulary, counts, conditions = self._vocabulary, [], []
        for name in (name for name in vocabulary.symbols if name in reader.used):
            symbol = vocabulary.symbols[name]
            entry = isinstance(symbol, sp.IndexedBase)
            facts = declared(
                symbol if isinstance(symbol, sp.Symbol) else symbol[0] if entry else symbol(0)
            )
            spelt = latex_name(name, vocabulary.latex, "i" if entry else "")
            if facts.get("integer"):
                counts += [] if name in vocabulary.indices else [f"${spelt}$"]
            elif facts.get("nonnegative"):
                conditions.append(f"${spelt} " + ("> 0$" if facts.get("positive") else r"\ge 0$"))
        conditions += [f"${self._set(tree)}$" for tree in given]
        scope = (f" for every {_listed(counts)}" if counts else "") + (
            f", given {_listed(conditions)}" if conditions else ""
        )
        faults = []
        for status, words in (
            ("refuted", "refuted by a counterexample"),
            ("undecided", "undecided"),
        ):
            if numbers := [str(k) for k, s in enumerate(statuses, 1) if s == status]:
                faults.append(
                    f"step {numbers[0]} is {words}"
                    if len(numbers) == 1
                    else f"steps {_listed(numbers)} are {words}"
                )
        if not faults:
            return f"Proved by sympy{scope}."
        rest = [f"the rest is proved{scope}"] if "proved" in statuses else []
        sentence = "; ".join(faults + rest)
        return f"{sentence[0].upper()}{sentence[1:]}."


def _names(names: str | Iterable[str]) -> list[str]:
    words = (
        rename_lambda(names if isinstance(names, str) else " ".join(names))
        .replace(",", " ")
        .split()
    )
    for word in words:
        if not word.isidentifier() or keyword.iskeyword(word) or word in (*CALLS, *CONSTANTS):
            raise NotationError(
                f"{word!r} cannot be a name. Choose another, and spell it with latex=."
            )
    return words


def _heading(head: ast.expr, text: str) -> tuple[str, str, tuple[str, ...]]:
    """Split ``RSS(m, b)`` into its name, its brackets and its parameters."""
    nodes, brackets = [head], ""
    if isinstance(head, ast.Call):
        nodes, brackets = [head.func, *head.args], "()"
    elif isinstance(head, ast.Subscript):
        nodes, brackets = [head.value, *items(head.slice)], "[]"
    names = _names(node.id for node in nodes if isinstance(node, ast.Name))
    if len(set(names)) != len(nodes):
        raise NotationError(f"Cannot define {text!r}. Define a name like xbar, e[i] or RSS(m, b).")
    return names[0], brackets, tuple(names[1:])


def _parts(step: Step) -> tuple[str, str, str]:
    """Return a step's relation, line and reason."""
    parts = (
        [step] if isinstance(step, str) else list(step) if isinstance(step, tuple | list) else []
    )
    if all(isinstance(part, str) for part in parts) and parts:
        named = _SPELLINGS.get(parts[0].strip(), parts[0].strip())
        relation, rest = (named, parts[1:]) if named in RELATION_LATEX else ("==", parts)
        if len(rest) in (1, 2):
            return relation, rest[0], rest[1] if rest[1:] else ""
    raise NotationError(f"A step is ('line', 'reason') or ('<', 'line', 'reason'), not {step!r}.")


def _complaint(where: str, before: str, sign: str, after: str, verdict: Verdict) -> str:
    outcome = {
        "proved": "is marked as flawed, but it is true",
        "refuted": "is false",
        "undecided": "is undecided",
    }
    advice = " Try smaller steps, or add an assumption with given=." if verdict.reason else ""
    return (
        f"{where} {outcome[verdict.status]}.\n    {_tidy(before)}\n  {sign} {_tidy(after)}\n"
        f"{verdict.counterexample}{verdict.reason}{advice}"
    ).strip()


def _label(label: str | None) -> str | None:
    if label is not None and not re.fullmatch(r"[\w:.-]+", label, re.ASCII):
        raise NotationError(f"The label {label!r} may hold only letters, digits and hyphens.")
    return label


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
