"""Assignments for a class: one notebook to hand out, and marks read from the saved copies.

A student's notebook imports `start` from here, so nothing slow is imported with it.
"""

from gausslik.coursework.student.plot import Plot
from gausslik.coursework.student.worksheet import start
from gausslik.coursework.student.written import Written

__all__ = ["Plot", "Written", "start"]
