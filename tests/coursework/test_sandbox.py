import json
import shutil
import socket
import sys

import pytest
from coursework.classroom import cell_of, code_cell, put

from gausslik.coursework.assignment import SHIPPED
from gausslik.coursework.grading.intake import sandbox

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="bubblewrap is not installed"
)


def test_without_bubblewrap_it_refuses(room, monkeypatch):
    room.solved_by("ann")
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(ValueError, match="only inside bubblewrap"):
        room.grade(rerun=True)
    monkeypatch.setattr(shutil, "which", lambda _: sys.executable)  # it knows no --unshare-all
    with pytest.raises(ValueError, match="working sandbox"):
        room.grade(rerun=True)
    assert not (room.folder / "grades.csv").exists()


@needs_bubblewrap
def test_a_rerun_reports_differences_and_recovers_cleared_outputs(room):
    room.solved_by("ann")
    forged = room.answered("bob")
    forged["cells"].insert(forged["cells"].index(cell_of(forged, "exponent")), code_cell("rss = 1"))
    room.hand_in("bob.ipynb", forged)
    cleared = room.answered("cyd")
    for cell in cleared["cells"]:
        cell.get("outputs", []).clear()
    room.hand_in("cyd.ipynb", cleared)
    rows = room.grade(rerun=True)
    assert [row["status"] for row in rows.values()] == ["graded", "review", "review"]
    assert rows["bob"]["note"] == "exponent: a fresh run gives another answer."
    room.enter("cyd", {"accept": "yes"})
    rows = room.grade()
    assert (rows["bob"]["status"], rows["cyd"]["status"], rows["cyd"]["auto"]) == (
        "review",
        "graded",
        "6",
    )


@needs_bubblewrap
def test_the_sandbox_hides_the_network_the_key_and_the_instructors_files(
    room, tmp_path, monkeypatch
):
    monkeypatch.setenv("INSTRUCTORS_SETTING", "private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = {
            "course": f"open({str(room.folder / 'assignment.md')!r})",
            "key": f"open({str(SHIPPED / 'likelihood.md')!r})",
            "write": f"open({str(tmp_path / 'left')!r}, 'w')",
            "network": f"socket.create_connection({server.getsockname()!r}, 5)",
            "environment": "os.environ['INSTRUCTORS_SETTING']",
            "memory": "np.empty(2**33, 'uint8')",
            "control": "open('scratch', 'w')",
        }
        notebook = room.answered("ann")
        put(
            notebook,
            "why",
            f"import os, socket\nanswer = ''\nfor name, code in {attempts!r}.items():\n"
            "    try:\n        eval(code)\n        answer += name\n"
            "    except Exception:\n        pass",
        )
        run = sandbox.Sandbox([room.folder]).run(json.dumps(notebook).encode())
    assert json.loads(run["records"][-1])["values"] == ["control"]


@needs_bubblewrap
def test_an_endless_notebook_is_stopped(room, monkeypatch):
    box, notebook = sandbox.Sandbox([]), {"cells": [code_cell("while True: pass")]}
    monkeypatch.setattr(sandbox, "NOTEBOOK_SECONDS", 5)
    assert "more than 5 seconds" in box.run(json.dumps(notebook).encode())["problem"]
