"""The four kinds of question, as an author writes them."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gausslik.questions import formulas
from gausslik.questions.forms import BadAnswer, ChoiceForm, FunctionForm, NumberForm, Reading, call
from gausslik.questions.question import WRONG, Case, Mistake, Question
from gausslik.questions.verdict import Verdict


class Number(Question):
    """A number or an array, to `decimals` places or `digits` significant figures, or else exact.

    >>> question = Number("gap", answer=2 / 3, decimals=2, mistakes=[Mistake(4 / 3, "Halve it.")])
    >>> question.check(0.67), question.check(1.33)
    (Correct., Not right. Halve it.)
    """

    def __init__(
        self,
        label: str,
        *,
        answer: Any,
        decimals: int | None = None,
        digits: int | None = None,
        mistakes: Sequence[Mistake] = (),
        points: float = 1,
    ) -> None:
        if decimals is not None and digits is not None:
            raise ValueError(f"In {label}, give decimals or digits, not both.")
        self.decimals, self.digits = decimals, digits
        rounding = f"{digits} significant figures" if digits else ""
        if decimals is not None:
            rounding = {0: "the nearest whole number", 1: "1 decimal"}.get(
                decimals, f"{decimals} decimals"
            )
        super().__init__(label, NumberForm(np.shape(answer), rounding), answer, mistakes, points)

    def _values(self, answer: Any) -> list[float]:
        values = super()._values(answer)
        if not all(map(math.isfinite, values)):
            raise BadAnswer("It must be finite.")
        return values

    def _tolerance(self, values: list[float]) -> list[float]:
        def rounding(value: float) -> float:
            if self.decimals is not None:
                return 0.5 * 10.0**-self.decimals
            if self.digits and value:
                return 0.5 * 10.0 ** (math.floor(math.log10(abs(value))) + 1 - self.digits)
            return 1e-9 * abs(value) + 1e-12

        # The second term lets an exact half be rounded either way.
        return [rounding(value) + 1e-13 * abs(value) for value in values]

    def _near_misses(self, right: Case) -> list[Case]:
        pairs = zip(right.values, right.tolerance, strict=True)
        wider = [max(allowed, min(100 * allowed, abs(value) / 100)) for value, allowed in pairs]
        advice = f"Keep more digits as you work: the question asks for {self.form.wanted}."
        return [Case(right.values, wider, Verdict(False, f"Close. {advice}", credit=0.75))]


class Choice(Question):
    """Options shown as A, B, C. The answer is a letter, or a list where several may apply.

    >>> Choice("sign", options=["Never", "Sometimes"], answer="B").check("b")
    Correct.
    """

    def __init__(
        self,
        label: str,
        *,
        options: Sequence[str],
        answer: str | Sequence[str],
        mistakes: Sequence[Mistake] = (),
        points: float = 1,
    ) -> None:
        if not 2 <= len(options) <= 26:
            raise ValueError(f"In {label}, give from 2 to 26 options.")
        form = ChoiceForm(list(options), several=not isinstance(answer, str))
        super().__init__(label, form, answer, mistakes, points)


class Function(Question):
    """A function, tried on each probe: a tuple of arguments, or a dict of them by name.

    >>> question = Function("square", answer=lambda e: e**2, probes=[(-3.0,), ([1, 2],)])
    >>> question.check(lambda e: e * e).correct, question.check(abs).correct
    (True, False)
    """

    form: FunctionForm

    def __init__(
        self,
        label: str,
        *,
        answer: Callable[..., Any],
        probes: Sequence[Any],
        tolerance: float = 1e-7,
        mistakes: Sequence[Mistake] = (),
        points: float = 1,
    ) -> None:
        if not len(probes):
            raise ValueError(f"In {label}, give at least one probe.")
        self.tolerance = tolerance
        names = list(inspect.signature(answer).parameters)
        probes = [tuple(p[name] for name in names) if isinstance(p, dict) else p for p in probes]
        probes = [p if isinstance(p, tuple) or len(names) > 1 else (p,) for p in probes]
        shapes = [np.shape(call(answer, probe)) for probe in probes]
        super().__init__(label, FunctionForm(names, probes, shapes), answer, mistakes, points)

    def judge(self, reading: Reading) -> Verdict:
        verdict = super().judge(reading)
        if verdict.correct and reading.used:
            note = f"But it only hands on the result of gausslik's own {reading.used[0]}."
            return replace(verdict, message=f"{verdict.message} {note}")
        return verdict

    def _tolerance(self, values: list[float]) -> list[float]:
        return _relative(values, [math.prod(shape) for shape in self.form.shapes], self.tolerance)


class Expression(Question):
    """A formula. Any equivalent form passes that holds none of the forbidden operations.

    >>> question = Expression("size", answer="sqrt(e**2 / phi)", symbols={"e": "real",
    ...                                                                   "phi": "positive"})
    >>> question.check("abs(e) / sqrt(phi)").correct, question.check("e / sqrt(phi)").correct
    (True, False)
    """

    form: formulas.ExpressionForm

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
        if symbols is None:
            symbols = formulas.parse(answer, ()).free_symbols
        domains = formulas.domains_of(symbols)
        kinds = {name: formulas.kind_of(domain) for name, domain in domains.items()}
        formula, *wrong = (
            formulas.parse(text, tuple(kinds.items()))
            for text in [answer, *(mistake.answer for mistake in mistakes)]
        )
        self.names = formulas.names_in(formula)
        banned = set(formulas.UNWORKED) - formulas.operations_in(formula)
        banned |= formulas.operations_named([forbid] if isinstance(forbid, str) else forbid)
        constant = any(not known.free_symbols for known in [formula, *wrong])
        form = formulas.ExpressionForm(
            kinds, formulas.probes_for(*domains.items()), sorted(banned), constant
        )
        super().__init__(label, form, formula, mistakes, points)

    def judge(self, reading: Reading) -> Verdict:
        verdict = super().judge(reading)
        if verdict is WRONG and (missing := sorted(self.names - set(reading.used))):
            return Verdict(False, f"Not right. The formula should depend on {', '.join(missing)}.")
        return verdict

    def _values(self, answer: Any) -> list[float]:
        if answer is not self.answer:  # a mistake may use any operation, or leave its domain
            return self.form.values(formulas.parse(answer, tuple(self.form.symbols.items())))
        values = super()._values(answer)
        for value, probe in zip(values, self.form.probes, strict=True):
            if math.isnan(value):
                raise BadAnswer(f"It is no real number at {probe}. Narrow the symbols' domains.")
        return values

    def _tolerance(self, values: list[float]) -> list[float]:
        return _relative(values, [1] * len(values), 1e-9)


def _relative(values: list[float], sizes: list[int], share: float) -> list[float]:
    """Return a share of each value, plus room for the rounding of an entry that should be 0."""
    magnitudes = [abs(value) if math.isfinite(value) else 0.0 for value in values]
    unit = min(1.0, max(magnitudes, default=0.0)) or 1.0
    tolerance: list[float] = []
    for size in sizes:
        probe = magnitudes[len(tolerance) : len(tolerance) + size]
        floor = share * 1e-3 * max([unit, *probe])
        tolerance += [share * magnitude + floor for magnitude in probe]
    return tolerance
