from types import SimpleNamespace

import pytest
from matplotlib.figure import Figure

from gausslik.coursework.student import records
from gausslik.coursework.student.plot import PlotForm
from gausslik.coursework.student.worksheet import Worksheet
from gausslik.questions.forms import BadAnswer, NoAnswer

ANSWERS = {"rss": 1, "exponent": 2, "constant": "n*phi", "sign": "A", "why": "So."}
ANSWERS["code"] = lambda y, mean: 1.5


def started(room, student):
    work = Worksheet(student, room.course.handout)
    work.seal(*room.course.paper(student).data.values())
    return work


def finished(room, student="ann"):
    work = started(room, student)
    for label, answer in ANSWERS.items():
        work.output(label, answer)
    return work


def summary(work, capsys):
    work.summary()
    return capsys.readouterr().out


def test_a_right_and_a_wrong_answer_get_the_same_reply(room):
    work = started(room, "ann")
    assert [work.output("sign", x)["text/plain"] for x in "AB"] == ["Recorded: A", "Recorded: B"]
    assert work.output("rss", [1, 2])["text/plain"].startswith(
        "Not recorded. Your answer is a list"
    )


def test_the_summary_forgets_an_answer_whose_cell_then_failed(room, capsys):
    work = finished(room)
    assert summary(work, capsys).startswith("READY")
    work.begin('answer = = "B"\nwork.record("sign", answer)')
    out = summary(work, capsys)
    assert out.startswith("NOT READY")
    assert "5 of 6" in out and "Still to do: Sign" in out and "Squares" not in out


def test_after_a_restart_or_an_interrupt_the_summary_says_to_run_all(room, capsys):
    interrupted = finished(room)
    result = SimpleNamespace(error_before_exec=None, error_in_exec=KeyboardInterrupt())
    interrupted.finish(result)
    assert result.error_in_exec  # so that Run All does stop
    for work in (started(room, "ann"), interrupted):
        out = summary(work, capsys)
        assert out.startswith("NOT READY") and "Run All" in out and "0 of" not in out


def test_an_empty_or_changed_id_is_pointed_out_at_every_answer(room, capsys):
    assert "STUDENT_ID is empty" in started(room, "").output("rss", 1)["text/plain"]
    assert summary(finished(room, ""), capsys).startswith("NOT READY")
    work = started(room, "ann")
    work.namespace["STUDENT_ID"] = "bob"
    assert "changed STUDENT_ID" in work.output("rss", 1)["text/plain"]


RSS, EXPONENT = '\nwork.record("rss", answer)', '\nwork.record("exponent", answer)'


@pytest.mark.parametrize(
    ("cells", "recorded"),
    [
        (["answer = 1" + RSS, "anwser = 2" + EXPONENT], False),
        (["answer = 1" + EXPONENT, "anwser = 2" + EXPONENT], False),
        (["answer = 1" + RSS, "def f():\n answer = 2" + EXPONENT], False),
        (["answer = 1", RSS, "Answer = 2" + EXPONENT], False),
        (["answer = 1" + RSS, "answer = -answer / 2" + EXPONENT], True),
        (["answer = 1" + RSS, "_, answer = 1, 2" + EXPONENT], True),
        (["answer = 1" + RSS, "answer = 2", EXPONENT, EXPONENT], True),
        (["answer = 1" + RSS, 'work.record("exponent", 2)'], True),
    ],
)
def test_a_value_left_from_another_cell_is_not_recorded(room, cells, recorded):
    work = started(room, "ann")
    for cell in cells:
        work.begin(cell)
        replies = [work.output(label, 1)["text/plain"] for label in records.CALL.findall(cell)]
    assert replies[0].startswith("Recorded") == recorded


def test_a_plot_may_be_given_as_its_figure_axes_or_lines():
    figure = Figure()
    with pytest.raises(BadAnswer, match="empty"):
        PlotForm().read(figure)
    axes = figure.subplots(1, 2)
    with pytest.raises(NoAnswer):
        PlotForm().read(figure)
    lines = axes[1].plot([1, 2])
    assert len({PlotForm().read(given).values[0] for given in (figure, axes, lines)}) == 1
    with pytest.raises(BadAnswer, match="matplotlib figure"):
        PlotForm().read([1, 2])


def test_data_follow_the_id_but_not_its_case_or_spaces():
    def draw(seed, student):
        return records.generator(seed, student).uniform()

    assert draw("a", " AB7 ") == draw("a", "ab7")
    assert len({draw("a", "007"), draw("a", "7"), draw("b", "7")}) == 3
