"""The names that a chapter uses, and the derivations that it writes with them."""

import ast
import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp

from gausslik.prose import Formula

from .chains import Chain, DerivationError, Written, expect, reader_for
from .decisions import Decision
from .display import Row, Working
from .language.syntax import (
    CALLS,
    RELATIONS,
    NotationError,
    free_indices,
    items,
    parse,
    rename_lambda,
    tidy,
)
from .language.typeset import typeset
from .language.vocabulary import Definition, Vocabulary
from .proving.meaning import CONSTANTS
from .terms import Stuck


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
        shapes = {name: _shape(name, size, 1) for name, size in (vectors or {}).items()}
        shapes |= {name: _shape(name, sizes, 2) for name, sizes in (matrices or {}).items()}
        lasts = {index: str(last) for index, last in (indices or {}).items()}
        vocabulary = self._vocabulary
        for size in filter(str.isidentifier, [*lasts.values(), *sum(shapes.values(), ())]):
            known = new.get(size, vocabulary.symbols.get(size))
            if known is None or (size in "jk" and size not in new):
                new[size] = sp.Symbol(size, **whole)
            elif known != sp.Symbol(size, **whole):
                raise NotationError(f"{size} is used as a size, so declare it with counts=.")
        for name in _names(symmetric):
            if len(set((vocabulary.shapes | shapes).get(name, "ab"))) != 1:
                raise NotationError(f"{name} is symmetric, so declare it as a square matrix.")
        for name in new:
            for table in (vocabulary.definitions, vocabulary.indices, vocabulary.shapes):
                table.pop(name, None)
        vocabulary.symbols |= new
        vocabulary.indices |= lasts
        vocabulary.shapes |= shapes
        vocabulary.symmetric = (vocabulary.symmetric - new.keys()) | set(_names(symmetric))
        vocabulary.latex |= {rename_lambda(name): text for name, text in (latex or {}).items()}

    def define(
        self,
        name: str,
        meaning: str,
        reason: str = "",
        *,
        label: str | None = None,
        latex: str | None = None,
    ) -> Working:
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
            with suppress(Stuck):  # it is well formed, though a step that uses it may be undecided
                self._try_reading(word, values)
        except NotationError:
            vocabulary.definitions = earlier
            raise
        if latex is not None:
            vocabulary.latex[word] = latex
        row = Row(self._set(head), "=", self._set(body), reason, "defined")
        return Working(
            _label(label), "definition", "", (row,), (f"{tidy(name)} = {tidy(meaning)}",)
        )

    def _try_reading(self, word: str, values: list[Any]) -> None:
        try:
            reader_for(self._vocabulary).expand(word, values, {})
        except NotationError:
            # A parameter may borrow the name of a sequence, as y does in a density p(y).
            numbers = [sp.Dummy(real=True) if isinstance(v, sp.IndexedBase) else v for v in values]
            if numbers == values:
                raise
            reader_for(self._vocabulary).expand(word, numbers, {})

    def derive(
        self,
        start: str,
        *steps: Written,
        label: str | None = None,
        given: str | Sequence[str] = (),
        flawed_at: Iterable[int] = (),
    ) -> Working:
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
        return Chain(self._vocabulary, given).run(start, steps, _label(label), flawed)

    optimise = optimize = solve = derive

    def attempt(self, start: str, *steps: Written, given: str | Sequence[str] = ()) -> Working:
        """Try your own steps. This is ``derive``, but it shows a wrong step instead of raising.

        >>> Notation(real="a b").attempt("(a + b)^2", "a^2 + b^2").statuses
        ['refuted']
        """
        return Chain(self._vocabulary, given).run(start, steps, None, None)

    def check(self, claim: str, *, given: str | Sequence[str] = ()) -> Decision:
        """Decide one equation or inequality.

        >>> Notation(positive="u").check("log(u) <= u - 1")
        proved
        """
        tree = self._parse(claim)
        if not isinstance(tree, ast.Compare) or len(tree.ops) != 1:
            raise NotationError(f"{claim!r} must be one equation or inequality, such as 'a < b'.")
        relation = RELATIONS[type(tree.ops[0])]
        return Chain(self._vocabulary, given).check(tree.left, relation, tree.comparators[0])

    def claim(self, claim: str, *, given: str | Sequence[str] = ()) -> Formula:
        """Prove one equation or inequality, and return it typeset, for a theorem or a sentence.

        The formula does not show ``given``, so the text around it must state those assumptions.

        >>> _ = Notation(positive="u").claim("log(u) <= u - 1")
        """
        verdict = self.check(claim, given=given)
        if verdict.status == "checked":
            raise DerivationError(
                f"{tidy(claim)} was checked only at {verdict.reason}. Use derive, which says so."
            )
        expect(verdict, False, "The claim", f"    {tidy(claim)}")
        return Formula(self.latex(claim))

    def latex(self, line: str) -> str:
        """Return the LaTeX of a line."""
        return self._set(self._parse(line))

    def _parse(self, text: str) -> ast.expr:
        return parse(text, self._vocabulary.indices)

    def _set(self, tree: ast.expr) -> str:
        return typeset(tree, self._vocabulary.latex)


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


def _label(label: str | None) -> str | None:
    if label is not None and not re.fullmatch(r"[\w:.-]+", label, re.ASCII):
        raise NotationError(f"The label {label!r} may hold only letters, digits and hyphens.")
    return label


def _shape(name: str, sizes: str, count: int) -> tuple[str, str]:
    words = str(sizes).replace(",", " ").split()
    if (
        len(words) != count
        or words == ["1"] * count
        or not all(w.isidentifier() or w.isdigit() and int(w) for w in words)
    ):
        raise NotationError(
            f'Give the size of {name} as in vectors={{"y": "n"}} or matrices={{"X": "n p"}}.'
        )
    return words[0], words[1] if words[1:] else "1"
