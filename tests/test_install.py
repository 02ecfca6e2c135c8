"""The wheel holds the book and every file that the package reads."""

import shutil
import subprocess
import sys
import zipfile

import minibook
import pytest
from hatchling.builders.wheel import WheelBuilder

from gausslik import book

ROOT = minibook.ROOT
pytestmark = pytest.mark.built


def test_an_editable_install_finds_a_folder_with_an_accent_in_any_code_page(tmp_path):
    clone = tmp_path / "Zoë Łukasz"
    shutil.copytree(ROOT / "src", clone / "src")
    for name in ("pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(ROOT / name, clone)
    (wheel,) = WheelBuilder(str(clone)).build(directory=str(tmp_path), versions=["editable"])
    with zipfile.ZipFile(wheel) as archive:
        (line,) = [archive.read(n).decode("ascii") for n in archive.namelist() if ".pth" in n]
    shown = subprocess.check_output([sys.executable, "-c", line + "print(ascii(sys.path[-1]))"])
    assert shown.decode().strip() == ascii(str(clone / "src"))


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
