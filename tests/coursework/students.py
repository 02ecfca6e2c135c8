"""Students who really work an assignment: their cells run, and later ones use earlier results."""

import copy
import json

from gausslik.coursework.grading.intake.submission import read_notebook
from gausslik.coursework.grading.scoring.answers import score_answers
from gausslik.coursework.student.worksheet import Worksheet


def sit(course, student, cells):
    """Return the marks for these answer cells, by label, run in order in one namespace."""
    work, paper = Worksheet(student, course.handout), course.paper(student)
    work.seal(*paper.data.values())
    namespace, saved = copy.deepcopy(paper.data), []
    exec("import math, numpy as np, pandas as pd, sympy as sp, gausslik as gl", namespace)
    for item in course.items:
        if item.label in cells:
            source = f'{cells[item.label]}\nwork.record("{item.label}", answer)'
            work.begin(source)
            exec(cells[item.label], namespace)
            output = {
                "output_type": "display_data",
                "data": work.output(item.label, namespace["answer"]),
            }
            saved.append({"cell_type": "code", "source": source, "outputs": [output]})
    marks = score_answers(course, read_notebook(json.loads(json.dumps({"cells": saved}))))
    return {label: marks[label] for label in cells}
