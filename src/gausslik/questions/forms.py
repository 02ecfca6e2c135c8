"""The public half of a question: how an answer of the right form becomes plain values.

A form holds no expected value, so a student's notebook may carry it.
"""

import copy
import math
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from types import FrameType
from typing import Any, ClassVar

from gausslik.questions import typed_numbers


class BadAnswer(ValueError):
    """An answer that is not of the form that its question asks for."""


class NoAnswer(BadAnswer):
    """An answer cell as it was handed out."""


class TooLarge(BadAnswer):
    """An answer that is too long or too slow to judge. It may be right."""


@dataclass(frozen=True)
class Reading:
    """An answer as plain values, with the names of the symbols or functions that it used."""

    values: list[Any]
    used: Sequence[str] = ()
    text: str = ""  # a formula, in the checker's language
    note: str = ""  # how it was read, or what its author should know; never whether it is right


class AnswerForm:
    """What kind of answer a question takes."""

    type: ClassVar[str]

    @property
    def wanted(self) -> str:
        """The kind of answer, in words."""
        raise NotImplementedError

    @property
    def starter(self) -> str:
        """The source of an empty answer cell."""
        return f"answer = ...  # {self.wanted}"

    def read(self, answer: Any) -> Reading:
        """Return an answer's values, or raise `BadAnswer` with what is wrong with its form."""
        if answer is ...:
            raise NoAnswer
        try:
            return self._read(answer)
        except BadAnswer:
            raise
        except (Exception, SystemExit) as error:  # an answer may do anything at all
            raise BadAnswer(f"Trying your answer raised {error!r:.200}.") from error

    def _read(self, answer: Any) -> Reading:
        raise NotImplementedError


class AmbiguousNumber(BadAnswer):
    """A text such as 2,647, whose comma may group thousands or mark the decimals."""

    def __init__(self, readings: list[list[float]]) -> None:
        self.readings = {", ".join(f"{x:.15g}" for x in values): values for values in readings}
        super().__init__(f"This could be {' or '.join(self.readings)}. Type the one that you mean.")


@dataclass(frozen=True)
class NumberForm(AnswerForm):
    """A number, or an array of the given shape."""

    type = "number"
    shape: Sequence[int]
    rounding: str = ""
    names: Sequence[str] = ()  # of a list's entries, which may then be typed in any order

    @property
    def wanted(self) -> str:
        least = "at least " if self.rounding[:1].isdigit() else ""
        return _describe(self.shape) + (f", to {least}{self.rounding}" if self.rounding else "")

    def _read(self, answer: Any) -> Reading:
        meant = self._typed(answer) if isinstance(answer, str) else [answer]
        readings = [_numbers(each, self.shape, "Your answer is") for each in meant]
        if len(readings) > 1:
            raise AmbiguousNumber(readings)
        return Reading(readings[0])

    def _typed(self, text: str) -> list[list[float]]:
        if not text.strip(" .…\n"):
            raise NoAnswer
        try:
            return typed_numbers.readings(text, math.prod(self.shape), self.names)
        except OverflowError as error:
            raise TooLarge(str(error)) from None
        except ValueError as error:
            raise BadAnswer(str(error)) from None


@dataclass(frozen=True)
class ChoiceForm(AnswerForm):
    """One option's letter, or several."""

    type = "choice"
    options: Sequence[str]
    several: bool = False

    @property
    def letters(self) -> str:
        return ascii_uppercase[: len(self.options)]

    @property
    def wanted(self) -> str:
        if self.several:
            return f"every letter from A to {self.letters[-1]} that applies, in quotes, with commas"
        return f"one letter from A to {self.letters[-1]}, in quotes"

    def _read(self, answer: Any) -> Reading:
        parts = list(answer) if isinstance(answer, list | tuple | set | frozenset) else [answer]
        if all(isinstance(part, str) for part in parts):
            words = re.findall(r"\w+", " ".join(parts).upper())
            chosen = set("".join(word for word in words if word != "AND"))
            if not chosen:
                raise NoAnswer
            if chosen <= set(self.letters) and (self.several or len(chosen) == 1):
                return Reading(sorted(chosen))
        raise BadAnswer(f"The question asks for {self.wanted}.")


@dataclass(frozen=True)
class FunctionForm(AnswerForm):
    """A function, known by what it returns for each probe's arguments."""

    type = "function"
    parameters: Sequence[str]
    probes: Sequence[Sequence[Any]]
    shapes: Sequence[Sequence[int]]

    @property
    def wanted(self) -> str:
        return f"a function of ({', '.join(self.parameters)})"

    @property
    def starter(self) -> str:
        return f"def answer({', '.join(self.parameters)}):\n    ..."

    def _read(self, answer: Any) -> Reading:
        if not callable(answer):
            raise BadAnswer(f"The question asks for {self.wanted}: give its name, with no call.")
        first, borrowed = _watch(answer, self.probes[0])
        if first is ... or (first is None and _is_empty(answer)):
            raise NoAnswer
        results = [first, *(call(answer, probe) for probe in self.probes[1:])]
        values = []
        for result, shape in zip(results, self.shapes, strict=True):
            values += _numbers(result, shape, "Your function returns")
        return Reading(values, borrowed)


def call(function: Callable[..., Any], probe: Sequence[Any]) -> Any:
    """Call a function on copies of a probe's arguments, with lists as arrays of floats."""
    import numpy as np  # late, so that the other kinds of question load without it

    with np.errstate(all="ignore"):
        return function(
            *(np.array(x, dtype=float) if isinstance(x, list) else copy.deepcopy(x) for x in probe)
        )


def _watch(function: Callable[..., Any], probe: Sequence[Any]) -> tuple[Any, list[str]]:
    """Return a function's result, and the package's function that made it, if one did."""
    returned: list[tuple[str, Any]] = []

    def note(frame: FrameType, event: str, value: Any) -> None:
        module = frame.f_globals.get("__name__", "")
        if event == "return" and module.startswith("gausslik.") and module != __name__:
            returned.append((frame.f_code.co_name, value))

    profiler = sys.getprofile()
    sys.setprofile(note)
    try:
        result = call(function, probe)
    finally:
        sys.setprofile(profiler)
    if isinstance(result, int):  # Python shares small integers, so identity shows nothing
        return result, []
    for name, value in reversed(returned):
        if any(result is part for part in [value, *getattr(value, "__dict__", {}).values()]):
            return result, [name]
    return result, []


def _is_empty(function: Any) -> bool:
    def empty() -> None: ...

    return hasattr(function, "__code__") and function.__code__.co_code == empty.__code__.co_code


def _describe(shape: Sequence[int]) -> str:
    if len(shape) > 1:
        return f"a {' × '.join(map(str, shape))} array"
    return f"a list of {shape[0]} numbers" if shape and shape[0] != 1 else "a single number"


def _numbers(value: Any, shape: Sequence[int], subject: str) -> list[float]:
    wanted = f"but the question asks for {_describe(shape)}"
    if value is None:
        raise BadAnswer(f"{subject} None, {wanted}. Is a return missing?")
    try:
        found = tuple(value.shape) if hasattr(value, "shape") else shape_of(value)
        # A column will do for a list, and a flat list for a matrix.
        if _squeezed(found) in (_squeezed(shape), (math.prod(shape),)):
            return _flat(value)
    except (TypeError, ValueError):
        raise BadAnswer(f"{subject} of type {type(value).__name__}, {wanted}.") from None
    raise BadAnswer(f"{subject} {_describe(found)}, {wanted}.")


def _squeezed(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(length for length in shape if length != 1)


def _as_lists(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.__array__().tolist() if hasattr(value, "__array__") else value


def shape_of(value: Any) -> tuple[int, ...]:
    """Return the shape of a number, of an array or of nested lists."""
    if not isinstance(value := _as_lists(value), list | tuple | range):
        return ()
    inner = {shape_of(part) for part in value}
    if len(inner) > 1:
        raise ValueError("The rows differ in length.")
    return len(value), *next(iter(inner), ())


def _flat(value: Any) -> list[float]:
    if isinstance(value := _as_lists(value), list | tuple | range):
        return [number for part in value for number in _flat(part)]
    if isinstance(value, bool):
        raise TypeError
    return [float(value)]
