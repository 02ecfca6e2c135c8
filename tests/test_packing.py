"""The zip of the learner's layer is whole, the same every time, and free of solutions."""

import subprocess
import sys

import pytest

from gausslik.packing import learner_files, pack


def test_the_zip_depends_on_its_files_alone():
    files = learner_files()
    assert pack(files) == pack(dict(reversed(files.items())))
    assert pack(files) != pack(files | {"gausslik/book.py": b""})


def test_it_holds_no_page_and_no_assignment():
    files = learner_files()
    assert not [name for name, content in files.items() if b"```{code-cell}" in content]
    assert not [name for name in files if "/grading/" in name or "/setting/" in name]
    with pytest.raises(ValueError, match="no part of the learner's layer"):
        learner_files(["coursework/assignments"])


def test_algebra_and_questions_import_from_the_zip_alone(tmp_path):
    path = tmp_path / "part.zip"
    path.write_bytes(pack(learner_files(["algebra", "questions"])))
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]);"
        "import gausslik.algebra, gausslik.questions as q; print('part.zip' in q.__file__)"
    )
    run = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert run.stdout == "True\n", run.stderr
