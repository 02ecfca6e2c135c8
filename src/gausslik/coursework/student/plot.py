"""A plot, which travels in its record as a picture for a person to mark."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from gausslik.coursework.student.written import Written
from gausslik.questions.forms import AnswerForm, BadAnswer, NoAnswer, Reading

LARGEST = 2_000_000  # characters of base64
_PIXELS = 900  # along the longer side, whatever size the figure has


@dataclass(frozen=True)
class PlotForm(AnswerForm):
    """A matplotlib figure, or any of its axes."""

    type = "plot"
    wanted = "a matplotlib figure"
    starter = "import matplotlib.pyplot as plt\n\nfigure, ax = plt.subplots()\n...\nanswer = figure"

    def _read(self, answer: Any) -> Reading:
        if isinstance(answer, list | tuple | np.ndarray):  # from plt.plot or plt.subplots
            answer = np.ravel(np.array(answer, dtype=object))[0]
        figure: Any = getattr(answer, "figure", None)
        if not hasattr(figure, "savefig"):
            raise BadAnswer(f"The question asks for {self.wanted}, as `plt.subplots()` gives.")
        if not any(axes.has_data() for axes in figure.axes):
            if figure.axes:
                raise NoAnswer
            raise BadAnswer("The figure is empty. Take it before `plt.show()`, which closes it.")
        png, dpi = io.BytesIO(), _PIXELS / max(figure.get_size_inches())
        figure.savefig(png, format="png", dpi=dpi, bbox_inches="tight", transparent=False)
        picture = base64.b64encode(png.getvalue()).decode()
        if len(picture) > LARGEST:
            raise BadAnswer("The picture is too large to record. Draw it with less detail.")
        return Reading([picture])


@dataclass(frozen=True)
class Plot(Written):
    """A plot, with its rubric and the student's own results for the marker to see."""

    form: AnswerForm = PlotForm()
