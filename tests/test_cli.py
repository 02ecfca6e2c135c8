import io
import shutil
import sys

import pytest
from coursework.classroom import FORMAT_1

from gausslik import cli
from gausslik.coursework.grading.marks import store


@pytest.fixture
def graded(tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    (tmp_path / "book.csv").write_text("Student,ID,SIS Login ID,Section,Tiny (8)\nA,11,007,M,\n")
    monkeypatch.chdir(tmp_path)
    assert cli.main(["grade", "course", "--roster", "book.csv", "007.ipynb"]) == 0
    return tmp_path / "course"


def test_output_that_is_redirected_on_windows(graded, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert cli.main(["export", "course", "book.csv", "--out", "Ocena_końcowa.csv"]) == 0
    sys.stdout.flush()
    assert rb"Ocena_ko\u0144cowa.csv" in sys.stdout.buffer.getvalue()


def test_ctrl_c_is_one_line(graded, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    capsys.readouterr()
    monkeypatch.setattr(cli, "_progress", interrupt)
    assert cli.main(["grade", "course"]) == 130
    assert capsys.readouterr().err == "gausslik: stopped.\n"


@pytest.mark.parametrize(
    ("words", "penalty", "withheld"),
    [("--penalty -10% --withhold", "-10%", 6), ("--penalty 2 --withhold rss", "-2", 1)],
)
def test_options_are_remembered(graded, words, penalty, withheld):
    assert cli.main(["grade", "course", *words.split()]) == cli.main(["grade", "course"]) == 0
    last = store.read_state(graded)
    assert (last["penalty"], len(last["withheld"])) == (penalty, withheld)
    assert last["sources"]["roster"] == ["book.csv"]
    assert cli.main(["grade", "course", "--reveal", "--no-roster"]) == 0
    last = store.read_state(graded)
    assert last["withheld"] == last["sources"]["roster"] == []
