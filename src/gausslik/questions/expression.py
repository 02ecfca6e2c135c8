"""A question whose answer is one formula."""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import median
from typing import Any

from gausslik.algebra.chains import Chain
from gausslik.algebra.language.outline import outline
from gausslik.algebra.language.syntax import CALLS, CONSTANTS, names_in, own
from gausslik.questions import formulas
from gausslik.questions.forms import BadAnswer, Reading
from gausslik.questions.formulas import ExpressionForm
from gausslik.questions.meaning import OutOfRange
from gausslik.questions.question import WRONG, Mistake, Question, relative
from gausslik.questions.verdict import Verdict


class Expression(Question):
    """A formula. Any equal one passes that holds none of the forbidden operations.

    >>> from gausslik.questions import Expression
    >>> question = Expression("size", answer="sqrt(e**2 / phi)", symbols={"e": "real",
    ...                                                                   "phi": "positive"})
    >>> question.check("|e| / √φ").correct, question.check("e / sqrt(phi)").correct
    (True, False)
    """

    form: ExpressionForm

    def __init__(
        self,
        label: str,
        *,
        answer: Any,
        symbols: Mapping[str, Any] | Sequence[Any] | str | None = None,
        forbid: Sequence[Any] = (),
        mistakes: Sequence[Mistake] = (),
        points: float = 1,
    ) -> None:
        domains = formulas.domains_of(formulas.symbols_in(answer) if symbols is None else symbols)
        banned = (forbid,) if isinstance(forbid, str) else tuple(forbid)
        built = _built(label, answer, tuple(domains.items()), banned, tuple(mistakes), points)
        vars(self).update(vars(built))

    def _build(
        self, label: str, answer: Any, forbid: Any, mistakes: Sequence[Mistake], points: float
    ) -> None:
        kinds = {name: formulas.kind_of(domain) for name, domain in self.domains.items()}
        form = ExpressionForm(kinds, formulas.probes_for(*self.domains.items()))
        try:
            right, *wrong = map(form.understand, [answer, *(m.answer for m in mistakes)])
        except BadAnswer as error:
            raise ValueError(f"In {label}, the answer or a mistake is unusable. {error}") from None
        self.text, self.names = form.text_of(right), formulas.names_in(right.formula)
        self.forbid = sorted(formulas.operations_named(forbid))
        # The author's diff(f, m) is worked out as it is read, so the reader must work it out too.
        banned = set(formulas.UNWORKED) - formulas.operations_in(right.formula)
        if isinstance(answer, str):
            banned -= {name for name in ("Derivative", "Subs") if name in answer}
        constant = any(not known.formula.free_symbols for known in [right, *wrong])
        form = replace(form, forbid=sorted(banned | set(self.forbid)), constant=constant)
        super().__init__(label, form, right.formula, mistakes, points)

    def formula(self, text: str) -> Any:
        """Return some text as a sympy expression in the question's symbols. It is never run."""
        return self.form.formula(text)

    def check(self, answer: Any) -> Verdict:
        verdict = super().check(answer)
        if not isinstance(answer, str):
            return verdict
        try:
            as_typed = "".join(self.form.understand(answer).text.split()) == "".join(answer.split())
            return (
                verdict
                if verdict and as_typed
                else replace(verdict, reading=self.form.preview(answer))
            )
        except BadAnswer:
            return verdict

    def judge(self, reading: Reading) -> Verdict:
        verdict = super().judge(reading)
        if verdict.correct and not verdict.mistake and reading.text and self.text:
            right = verdict is self.known[0].verdict
            if right and (found := self._counterexample(reading.text)):
                return Verdict(False, f"Not right. Take yours as the left side. {found}")
        if verdict is WRONG and (missing := sorted(self.names - set(reading.used))):
            return Verdict(False, f"Not right. The formula should depend on {', '.join(missing)}.")
        if verdict is WRONG and self._has_rounded_constant(reading):
            message = "Close. Keep constants exact, as in pi, sqrt(2) or 1/3."
            return Verdict(False, message, credit=0.75)
        return verdict

    def _has_rounded_constant(self, reading: Reading) -> bool:
        """Tell whether a formula with a decimal such as 3.14 is within 1% at every probe."""
        right, decimals = self.known[0], re.findall(r"\d*\.\d+", reading.text)
        floor = median(map(abs, right.values)) / 1000  # for a probe where the terms nearly cancel
        slack = [abs(value) / 100 + floor for value in right.values]
        return any(_figures(x) >= 3 for x in decimals) and right.matches(reading.values, slack)

    def _counterexample(self, text: str) -> str:
        """Ask the checker about a formula that has the right value at every probe."""
        if text not in self._refuted:
            try:
                self._refuted[text] = self._ask_checker(text)
            except ValueError:  # the checker cannot read it, so the probes have the last word
                self._refuted[text] = ""
        return self._refuted[text]

    def _ask_checker(self, text: str) -> str:
        vocabulary = formulas.vocabulary_for(tuple(self.form.symbols.items()))
        trees = [self.form.tree_from_one(line) for line in (text, self.text)]
        known = {*vocabulary.names, *CALLS, *CONSTANTS}
        if (
            outline(trees[0], vocabulary) == outline(trees[1], vocabulary)
            or any(_is_rounded(tree) or not names_in(tree) <= known for tree in trees)
            or any(
                isinstance(x, range) and (x.start < 1 or x.step > 1) for x in self.domains.values()
            )
        ):
            return ""
        return Chain(vocabulary, self._assumed()).check(trees[0], "==", trees[1]).counterexample

    def _assumed(self) -> list[str]:
        """Return what the probes assume of the symbols, beyond their kinds."""
        length, given = formulas.length_of(self.form.symbols), []
        for name, domain in self.domains.items():
            if isinstance(domain, range):
                given += [f"{own(name)} >= {domain[0]}", f"{own(name)} <= {domain[-1]}"]
            elif isinstance(domain, tuple):
                given += [f"{own(name)} > {domain[0]}", f"{own(name)} < {domain[1]}"]
            elif domain == "count" and name != length and self.domains[str(length)] == "count":
                given.append(f"{own(name)} < {own(str(length))}")
        return given

    def _values(self, answer: Any) -> list[float]:
        if answer is not self.answer:  # a mistake may use any operation, or leave its domain
            try:
                return self.form.values(self.form.formula(answer))
            except OutOfRange:
                return [math.nan] * len(self.form.probes)
        values = super()._values(answer)
        for value, probe in zip(values, self.form.probes, strict=True):
            if math.isnan(value):
                raise BadAnswer(f"It is no real number at {probe}. Narrow the symbols' domains.")
        return values

    def _tolerance(self, values: list[float]) -> list[float]:
        return relative(values, [1] * len(values), 1e-9)

    def _plain(self, place: int) -> str:
        answer = [self.answer, *(mistake.answer for mistake in self.mistakes)][place]
        if not place or not isinstance(answer, str):
            answer = self.form.text_of(self.form.understand(answer)) if place else self.text
        if not answer:
            raise ValueError(f"In {self.label}, a formula cannot be written as text.")
        return answer

    def _exported(self) -> dict[str, Any]:
        def plain(domain: Any) -> Any:
            is_range = isinstance(domain, range)
            return {"range": [domain.start, domain.stop, domain.step]} if is_range else domain

        # Pairs, for the probes depend on the order of the symbols, and JSON need not keep it.
        symbols = [[name, plain(domain)] for name, domain in self.domains.items()]
        return {"symbols": symbols, "forbid": list(self.form.forbid)}

    @classmethod
    def from_export(cls, **fields: Any) -> "Expression":
        symbols = {
            name: range(*x["range"]) if isinstance(x, dict) else x if isinstance(x, str) else (*x,)
            for name, x in fields.pop("symbols")
        }
        return cls(symbols=symbols, **fields)

    domains: dict[str, Any]
    _refuted: dict[str, str]


@lru_cache(maxsize=512)  # grading builds each question again for each student
def _built(
    label: str, answer: Any, domains: Any, forbid: Any, mistakes: Sequence[Mistake], points: float
) -> Expression:
    question = Expression.__new__(Expression)
    question.domains, question._refuted = dict(domains), {}
    question._build(label, answer, forbid, mistakes, points)
    return question


def _is_rounded(tree: ast.expr) -> bool:
    """Tell whether a formula has a long decimal, as np.pi leaves: it is not meant exactly."""
    numbers = (str(node.value) for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return any(re.search(r"\.\d*[1-9]", x) and _figures(x) > 8 for x in numbers)


def _figures(decimal: str) -> int:
    return len(decimal.replace(".", "").strip("0"))
