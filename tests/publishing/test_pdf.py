"""The PDF of the whole book, with and without solutions."""

import os
import re
import shutil
import subprocess

import minibook
import pytest

from gausslik import book
from gausslik.cli import main


def test_without_tex_it_says_what_to_install(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["build", "--pdf"]) == 1
    assert "apt install texlive-xetex" in capsys.readouterr().err


@pytest.mark.skipif(
    not (shutil.which("xelatex") and shutil.which("pdftotext")) and "CI" not in os.environ,
    reason="XeLaTeX and pdftotext are not both installed.",
)
@pytest.mark.parametrize("edition", ["", "-no-solutions"])
def test_the_pdf_is_whole(gausslik_in_checkout, tmp_path, edition):
    gausslik_in_checkout("build", "--pdf", "--out", tmp_path, *([f"-{edition}"] if edition else []))
    pdf = tmp_path / f"why-least-squares{edition}.pdf"
    text = subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8")
    log = minibook.ROOT / f"_build/latex{edition}/why-least-squares.log"
    log = log.read_text(encoding="utf-8", errors="replace")

    assert "??" not in text
    chapters = text[: text.rindex("\nHow to run the book\n")]  # the guides do show verdicts
    assert not re.search(r"^\f?Correct\.$", chapters, re.MULTILINE)
    assert "pen and paper" in text
    assert re.findall(r"Missing character.*|.*undefined on input.*", log) == []
    too_wide = re.findall(r"Overfull \\[hv]box \(([\d.]+)pt.*", log)
    assert [points for points in too_wide if float(points) > 10] == []

    sources = "".join(page.read_text(encoding="utf-8") for page in book.pages())
    solutions = 0 if edition else sources.count("{solution-start}")
    assert len(re.findall(r"^\f?Solution$", text, re.MULTILINE)) == solutions
    if not edition:
        images = subprocess.check_output(["pdfimages", "-list", pdf], encoding="utf-8")
        assert images.count(" image ") >= len(re.findall(r"\balt: ", sources))
