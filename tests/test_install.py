"""The wheel holds the book and every file that the package reads."""

import subprocess
import sys
import zipfile

import minibook
from hatchling.builders.wheel import WheelBuilder

from gausslik import book

ROOT = minibook.ROOT


def test_the_wheel_is_the_package_and_the_book(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    files = [path for path in (ROOT / "src").rglob("*.*") if "__pycache__" not in path.parts]
    assert [
        path for path in files if not (tmp_path / path.relative_to(ROOT / "src")).exists()
    ] == []

    code = (
        f"import os; del os.environ[{book.ROOT_VARIABLE!r}];"
        "from gausslik import book, questions;"
        "print(book.root(), len(book.pages()), questions.check('ex-one-share', -1).correct)"
    )
    shown = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert shown.strip() == f"{tmp_path / 'gausslik/_book'} {len(book.pages())} True"
