"""The handout is all that a student needs, and an accident in it costs no answer unnoticed."""

import base64
import io
import json
import re
import zipfile

import nbformat
import pytest
from coursework.classroom import FORMAT_1, Classroom, cell_of, code_cell, put, run, with_id
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import start_new_kernel

from gausslik.coursework.grading.intake.submission import read_notebook
from gausslik.coursework.grading.scoring.answers import score_answers
from gausslik.coursework.setting import assigning
from gausslik.coursework.student import records
from gausslik.coursework.student.worksheet import start

TINY = (FORMAT_1 / "course" / "assignment.md").read_text(encoding="utf-8")
PNG = b"\x89PNG\r\n\x1a\n and so on"
PLOT = """
## Draw

```{code-cell}
:tags: [question]
from gausslik.coursework import Plot

Plot("draw", rubric=["1 point: shows the errors."], facts=open("key.txt").read())
```

```{code-cell}
:tags: [solution]
import matplotlib.pyplot as plt

answer = plt.plot(errors)
```
"""


def write(folder, data='scale = np.loadtxt("data/Zoë 1.csv")', text="![A set-up](<set up.png>)"):
    (folder / "data").mkdir(parents=True)
    (folder / "data" / "Zoë 1.csv").write_text("1.5\n2.5\n")
    (folder / "set up.png").write_bytes(PNG)
    (folder / "key.txt").write_text("for the marker alone")
    source = TINY.replace("import numpy as np", f"import numpy as np\n{data}")
    source = source.replace("## Squares", f"{text}\n\n## Squares") + PLOT
    (folder / "own.md").write_text(source, encoding="utf-8")
    return folder / "own.md"


@pytest.fixture
def assign(monkeypatch, tmp_path):
    """Assign without the trial runs, which test_assigning.py covers."""
    monkeypatch.setattr(assigning.checks, "check_solution", lambda *_: None)
    monkeypatch.setattr(assigning.dependencies, "check", lambda *_: None)
    return lambda **parts: assigning.assign(write(tmp_path / "own", **parts), tmp_path / "course")


def carried(folder):
    setup = nbformat.read(folder / "student.ipynb", 4).cells[3].source
    package = base64.b64decode(re.search(r'b64decode\("(.*?)"', setup)[1])
    return zipfile.ZipFile(io.BytesIO(package)), eval(setup.rpartition("STUDENT_ID, ")[2][:-1])


def test_files_travel_and_the_key_does_not(assign, tmp_path):
    folder = assign()
    package, handout = carried(folder)
    assert list(json.loads(handout)["files"]) == ["data/Zoë 1.csv"]
    assert not [name for name in package.namelist() if re.search("assignments|_book", name)]
    text = (folder / "student.ipynb").read_text(encoding="utf-8")
    assert f"(data:image/png;base64,{base64.b64encode(PNG).decode()})" in text
    assert str(tmp_path) not in text and "repository" not in text
    (tmp_path / "own").rename(tmp_path / "gone")
    room = Classroom(folder.rename(tmp_path / "moved"))
    room.solved_by("ann")
    assert room.grade()["ann"]["auto"] == "6"
    assert all(path.is_file() for path in room.course.files) and len(room.course.files) == 4


@pytest.mark.parametrize(
    "parts",
    [
        {"data": 'from pathlib import Path\nscale = np.loadtxt(Path("data") / "Zoë 1.csv")'},
        {"data": 'scale = np.loadtxt(f"data/Zoë {1}.csv")'},
        {"data": 'scale = np.loadtxt("./data/Zoë 1.csv")', "text": '<img src="set%20up.png">'},
        {"data": "", "text": "Read `data/Zoë 1.csv`. <!-- Not `key.txt`. -->"},
    ],
)
def test_a_file_may_be_named_in_any_usual_way(assign, parts):
    assert list(json.loads(carried(assign(**parts))[1])["files"]) == ["data/Zoë 1.csv"]


def test_a_file_that_cannot_travel_is_refused(assign, tmp_path):
    (tmp_path / "far.csv").write_text("1\n")
    with pytest.raises(ValueError, match="students will not have.*name it as far.csv"):
        assign(data=f"scale = np.loadtxt({str(tmp_path / 'far.csv')!r})")


def test_a_missing_picture_is_refused(assign):
    with pytest.raises(ValueError, match="gone.png, which does not exist"):
        assign(text='![A set-up](gone.png "The bench")')


def test_a_students_own_file_is_never_replaced(assign, tmp_path, monkeypatch):
    handout = carried(assign())[1]
    monkeypatch.chdir(tmp_path)
    start("ann", handout)
    start("ann", handout)
    (tmp_path / "data" / "Zoë 1.csv").write_text("mine")
    with pytest.raises(ValueError, match="differs from this assignment's"):
        start("ann", handout)
    assert (tmp_path / "data" / "Zoë 1.csv").read_text() == "mine"


def test_the_carried_package_records_a_plot_and_survives_standard_outputs_only(assign):
    room = Classroom(assign())
    notebook = with_id(room.folder / "solution.ipynb", "ann")
    notebook["cells"].append(code_cell("import gausslik; print(gausslik.__file__)"))
    put(notebook, "sign", 'anwser = "B"')
    run(notebook)
    assert "gausslik-" in notebook["cells"][-1]["outputs"][0]["text"]
    assert "Check its spelling" in notebook["cells"][-2]["outputs"][0]["text"]
    for output in (out for cell in notebook["cells"] for out in cell.get("outputs", [])):
        output.get("data", {}).pop(records.MIME, None)
    cell_of(notebook, "rss")["outputs"][0]["data"][records.MIME] = ""
    marks = score_answers(room.course, read_notebook(notebook))
    assert [m.decided for m in marks.values()] == [1, 2, 1, 1, None, None, None]
    assert marks["sign"].answer == 'anwser = "B"' and marks["sign"].right == "B"
    assert base64.b64decode(marks["draw"].picture).startswith(PNG[:8])
    assert marks["draw"].facts == "for the marker alone"


def test_run_all_goes_on_after_a_stray_error(assign, tmp_path, monkeypatch):
    """Queue every cell at once, as JupyterLab does: a kernel drops the queue at an error."""
    notebook = with_id(assign() / "solution.ipynb", "ann")
    notebook["cells"].remove(cell_of(notebook, "draw"))
    sources = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
    sources[3:3] = ["1 / 0", "oops = = 1"]
    monkeypatch.setattr(KernelSpecManager, "_kernel_dirs_default", lambda _: [])
    manager, client = start_new_kernel(cwd=tmp_path)
    try:
        for source in sources:
            client.execute(source, stop_on_error=True)
        replies = [client.get_shell_msg(timeout=300) for _ in sources]
        printed = []
        client.execute_interactive(sources[-1], output_hook=printed.append, timeout=300)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert {reply["content"]["status"] for reply in replies} == {"ok"}
    summary = "".join(message["content"].get("text", "") for message in printed)
    assert "6 of 7 answers" in summary and "ZeroDivisionError" in summary
