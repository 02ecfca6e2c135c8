"""A question whose answer is one formula."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property, lru_cache
from statistics import median
from typing import Any

import sympy as sp

from gausslik.algebra import Decision
from gausslik.algebra.budget import Budget
from gausslik.algebra.decision import decide
from gausslik.algebra.evaluating import Undefined
from gausslik.algebra.language import tree
from gausslik.algebra.language.canonical_order import canonical
from gausslik.algebra.language.errors import NotationError
from gausslik.algebra.language.functions import CONSTANTS, escaped, unescaped
from gausslik.algebra.language.parsing import parse
from gausslik.algebra.language.tree import Node
from gausslik.algebra.language.vocabulary import Step, Vocabulary
from gausslik.algebra.slips import Slip, find_slip
from gausslik.questions import probes
from gausslik.questions.forms import BadAnswer, Reading
from gausslik.questions.formulas import ExpressionForm, parse_formula, sympy_formula
from gausslik.questions.question import CORRECT, WRONG, Mistake, Question, relative
from gausslik.questions.verdict import Verdict

# Left standing in an answer, these only say what should have been worked out.
UNWORKED = {"Derivative", "Integral", "Limit", "Product", "Subs", "Sum"}


class Expression(Question):
    """A formula. Any equal one passes that holds none of the forbidden operations.

    `define` gives names that the reader may use for formulas in the symbols, as in {"T": "t/N"}.

    >>> from gausslik.questions import Expression
    >>> question = Expression("size", answer="sqrt(e**2 / phi)", symbols={"e": "real",
    ...                                                                   "phi": "positive"})
    >>> question.check("|e| / √φ").correct, question.check("e / sqrt(phi)").correct
    (True, False)
    """

    form: ExpressionForm
    domains: dict[str, Any]
    given: tuple[str, ...]

    def __init__(
        self,
        label: str,
        *,
        answer: Any,
        symbols: Mapping[str, Any] | Sequence[Any] | str | None = None,
        define: Mapping[str, str] | None = None,
        given: str | Sequence[str] = (),
        forbid: Sequence[Any] = (),
        mistakes: Sequence[Mistake] = (),
        points: float = 1,
    ) -> None:
        domains = probes.domains_of(_symbols_in(answer) if symbols is None else symbols)
        defined = dict(define or {}).items()
        lists = (
            (x,) if isinstance(x, str) else tuple(x) for x in (given, defined, forbid, mistakes)
        )
        vars(self).update(vars(_built(label, answer, tuple(domains.items()), *lists, points)))

    def _build(
        self,
        label: str,
        answer: Any,
        defined: Any,
        forbid: Any,
        mistakes: Sequence[Mistake],
        points: float,
    ) -> None:
        kinds = {name: probes.kind_of(domain) for name, domain in self.domains.items()}
        points_tried = probes.probes_for(*self.domains.items())
        self.form = form = ExpressionForm(kinds, points_tried, definitions=defined)
        if unfit := [name for name, _ in defined if name in kinds or not name.isidentifier()]:
            raise ValueError(f"In {label}, define a plain name that is no symbol, not {unfit[0]}.")
        try:
            right, *wrong = map(self._own_tree, [answer, *(m.answer for m in mistakes)])
            formula = form.formula(answer)
        except BadAnswer as error:
            raise ValueError(
                f"In {label}, the answer, a mistake or a definition is unusable. {error}"
            ) from None
        self.tree, self.names = right, form.names(right)
        self.formula_names = list(self.domains)
        self.text = form.text(right) or str(formula)  # the answer, as a reader may type it
        self._decided: dict[Node, Decision] = {}
        self._slips: dict[str, Slip | None] = {}
        self._assumed = self._assumptions(label)
        # The author's diff(f, m) is worked out as it is read, so the reader must work it out too.
        held = {name for name in UNWORKED if formula.has(getattr(sp, name))}
        held |= {name for name in ("Derivative", "Subs") if name in str(answer)}
        banned = sorted(UNWORKED - held | _named(forbid))
        constant = not all(map(form.names, [right, *wrong]))
        form = replace(form, forbid=banned, constant=constant)
        super().__init__(label, form, formula, mistakes, points)

    def _own_tree(self, answer: Any) -> Node:
        """Read the author's formula. sympy works out an integral or a limit, if need be."""
        with suppress(BadAnswer):
            line = self.form.tree(answer)
            if not any(map(math.isnan, self.form.numbers(line))):
                return line
        formula = self.form.formula(answer)
        return self.form.tree(
            formula.doit() if formula.has(sp.Integral, sp.Limit, sp.oo) else answer
        )

    def _assumptions(self, label: str) -> tuple[Node, ...]:
        """Return ``given``, with the bounds that the symbols' domains set."""
        lines = [parse(text, self.form.vocabulary) for text in self.given]
        for text, line in zip(self.given, lines, strict=True):
            links = line.links() if isinstance(line, tree.Relation) else []
            truths = (self.form.numbers(tree.Conditional(x, tree.ONE, tree.ZERO)) for x in links)
            if not links or any(truth != 1 for row in truths for truth in row):
                raise ValueError(f"In {label}, {text!r} must hold throughout the symbols' domains.")
        bounds = []
        for name, domain in self.domains.items():
            if isinstance(domain, range):
                bounds += [f"{name} >= {domain[0]}", f"{name} <= {domain[-1]}"]
                bounds += [f"Mod({name} - {domain[0]}, {domain.step}) = 0"] * (domain.step != 1)
            elif isinstance(domain, tuple):
                bounds += [f"{name} > {domain[0]}", f"{name} < {domain[1]}"]
        return *lines, *(parse(text, self.form.vocabulary) for text in bounds if "inf" not in text)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        """The form's names, of which any whose domain is a range is also a whole number."""
        vocabulary = self.form.vocabulary
        ranges = [escaped(name) for name, x in self.domains.items() if isinstance(x, range)]
        whole = {x: sp.Symbol(x, **vocabulary.facts(x) | {"integer": True}) for x in ranges}
        return replace(vocabulary, symbols=vocabulary.symbols | whole)

    def formula(self, text: str) -> Any:
        """Return some text as a sympy expression in the question's symbols. It is never run."""
        return self.form.formula(text)

    def _read(self, answer: Any) -> Reading:
        reading = super()._read(answer)  # a slip is shown in the text as it was typed
        return replace(reading, text=answer) if isinstance(answer, str) else reading

    def check(self, answer: Any) -> Verdict:
        verdict = super().check(answer)
        with suppress(BadAnswer):
            if isinstance(answer, str):
                spelt = self.form.text(self.form.tree(answer))
                if not verdict or spelt.replace(" ", "") != "".join(answer.split()):
                    return replace(verdict, reading=self.form.preview(answer))
        return verdict

    def judge(self, reading: Reading) -> Verdict:
        """Judge a formula's text. A record that has none is judged by its values alone."""
        line = None
        with suppress(BadAnswer):
            line = self.form.values(self.form.tree(reading.text))[0]
            reading = replace(reading, values=self.form.numbers(line))
        verdict = super().judge(reading)
        if line and (verdict is CORRECT or (verdict is WRONG and self._may_agree(reading))):
            return self._by_checker(line, agrees=verdict is CORRECT)
        if verdict is not WRONG:
            return verdict
        if self._has_rounded_constant(reading):
            message = "Close. Keep constants exact, as in pi, sqrt(2) or 1/3."
            return Verdict(False, message, credit=0.75)
        if line and (slip := self._slip(line)):
            return Verdict(False, f"Not right. {slip.words}", slip=asdict(slip))
        if missing := sorted(self.names - set(reading.used)):
            return Verdict(False, f"Not right. The formula should depend on {', '.join(missing)}.")
        return verdict

    def _slip(self, line: Node) -> Slip | None:
        """Find the one small edit that would make a wrong formula right, if there is one."""
        if (typed := line.span.text) not in self._slips:
            step = Step(self._vocabulary, self.form.values(self.tree)[0], "==", line, self._assumed)
            slip = None
            with suppress(NotationError):  # an edit may make no sense
                slip = find_slip(step, lambda _, edited: self._decide(edited), Budget())
            # To replace a formula's whole, or most of it, is to mend nothing.
            is_local = slip and slip.mended and (slip.is_slight or len(slip.fault) < len(typed) / 2)
            self._slips[typed] = slip if is_local else None
        return self._slips[typed]

    def _may_agree(self, reading: Reading) -> bool:
        """Tell whether a formula has the answer's value wherever both values are known."""
        right = self.known[0]
        pairs = zip(reading.values, right.values, strict=True)
        return right.matches([b if math.isnan(a + b) else a for a, b in pairs])

    def _by_checker(self, line: Node, agrees: bool) -> Verdict:
        """Judge a formula that no probe has shown to differ from the answer."""
        for probe, value in zip(self.form.probes, self.form.values(line)[1], strict=True):
            if isinstance(value, Undefined):
                names = sorted(x for x in self.form.names(line) if type(probe[x]) is not list)
                place = " and ".join(f"{name} = {probe[name]}" for name in names)
                return Verdict(
                    False, f"Not right. It has no value{place and ' at '}{place}: {value}."
                )
        if line not in self._decided:
            self._decided[line] = self._decide(line)
        decision = self._decided[line]
        if decision.counterexample:
            return Verdict(
                False, f"Not right. Take yours as the left side. {decision.counterexample}"
            )
        if agrees or (decision and not decision.conditions):
            return CORRECT
        message = "Undecided. The checker cannot work out your formula. Try a simpler form."
        return Verdict(False, message, doubt="the checker cannot work out the formula")

    def _decide(self, line: Node) -> Decision:
        vocabulary, right = self._vocabulary, self.form.values(self.tree)[0]
        if canonical(line, vocabulary) == canonical(right, vocabulary):
            return Decision("proved")
        if _is_rounded(line) or _is_rounded(right):
            return Decision("undecided")
        return decide(Step(vocabulary, line, "==", right, self._assumed), Budget())

    def _has_rounded_constant(self, reading: Reading) -> bool:
        """Tell whether a formula with a decimal such as 3.14 is within 1% at every probe."""
        right, decimals = self.known[0], re.findall(r"\d*\.\d+", reading.text)
        floor = median(map(abs, right.values)) / 1000  # for a probe where the terms nearly cancel
        slack = [abs(value) / 100 + floor for value in right.values]
        return any(_figures(x) >= 3 for x in decimals) and right.matches(reading.values, slack)

    def _values(self, answer: Any) -> list[float]:
        if answer is not self.answer:  # a mistake may use any operation, or leave its domain
            with suppress(BadAnswer):
                return self.form.numbers(self._own_tree(answer))
            return [math.nan] * len(self.form.probes)
        if held := self.form.operations(self.tree).intersection(self.form.forbid) - UNWORKED:
            raise BadAnswer(f"It holds {min(held)}, which is forbidden.")
        values = self.form.values(self.tree)[1]
        unknown = not any(isinstance(value, float) for value in values)
        for value, probe in zip(values, self.form.probes, strict=True):
            if unknown or isinstance(value, Undefined):
                raise BadAnswer(f"It is no real number at {probe}. Narrow the symbols' domains.")
        return self.form.numbers(self.tree)

    def _tolerance(self, values: list[float]) -> list[float]:
        return relative(values, [1] * len(values), 1e-9)

    def _plain(self, place: int) -> str:
        line = self._own_tree(self.mistakes[place - 1].answer) if place else self.tree
        if not (text := self.form.text(line)):
            raise ValueError(f"In {self.label}, a formula cannot be written as text.")
        return text

    def _exported(self) -> dict[str, Any]:
        def plain(domain: Any) -> Any:
            is_range = isinstance(domain, range)
            return {"range": [domain.start, domain.stop, domain.step]} if is_range else domain

        # Pairs, for the probes depend on the order of the symbols, and JSON need not keep it.
        symbols = [[name, plain(domain)] for name, domain in self.domains.items()]
        given = {"given": self.given} if self.given else {}
        define = {"define": self.form.definitions} if self.form.definitions else {}
        return {"symbols": symbols, "forbid": list(self.form.forbid)} | given | define

    @classmethod
    def from_export(cls, **fields: Any) -> "Expression":
        symbols = {
            name: range(*x["range"]) if isinstance(x, dict) else x if isinstance(x, str) else (*x,)
            for name, x in fields.pop("symbols")
        }
        return cls(symbols=symbols, **fields)


@lru_cache(maxsize=512)  # grading builds each question again for each student
def _built(label: str, answer: Any, domains: Any, given: Any, *others: Any) -> Expression:
    question = Expression.__new__(Expression)
    question.domains, question.given = dict(domains), given
    question._build(label, answer, *others)
    return question


def _symbols_in(answer: Any) -> Any:
    """Return the symbols of an answer whose author did not list them."""
    if not isinstance(answer, str):
        return sympy_formula(answer).free_symbols
    line = parse_formula(answer, Vocabulary(), strict=False)
    used = {node.head for node in line.walk() if isinstance(node, tree.Name | tree.Entry)}
    return set(map(unescaped, used & line.names - {*CONSTANTS, "E_"}))


def _named(operations: Sequence[Any]) -> set[str]:
    """Return the names of operations that are given as sympy classes or by name."""
    names = {getattr(operation, "__name__", operation) for operation in operations}
    for name in names:
        if not isinstance(getattr(sp, name, None), type):
            raise ValueError(f"Cannot forbid {name!r}: name a sympy class, such as exp or Sum.")
    return names


def _is_rounded(line: Node) -> bool:
    """Tell whether a formula has a long decimal, as np.pi leaves: it is not meant exactly."""
    numbers = (node for node in line.walk() if isinstance(node, tree.Number))
    return any(x.value.denominator > 1 and _figures(x.digits) > 8 for x in numbers)


def _figures(decimal: str) -> int:
    return len(decimal.replace(".", "").strip("0"))
