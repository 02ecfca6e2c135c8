"""Exercises that check themselves: a question, its known mistakes, and the verdict on an answer."""

from gausslik.questions.exercises import check
from gausslik.questions.kinds import Choice, Expression, Function, Number
from gausslik.questions.question import Mistake, Question
from gausslik.questions.verdict import Verdict

__all__ = ["Choice", "Expression", "Function", "Mistake", "Number", "Question", "Verdict", "check"]
