"""Typeset the book as a PDF, with XeLaTeX."""

import re
import shutil
import subprocess
from pathlib import Path

from gausslik.edits import deliver
from gausslik.publishing import site

INSTALL = (
    "On Debian or Ubuntu: apt install texlive-xetex texlive-latex-extra "
    "texlive-fonts-recommended texlive-plain-generic fonts-freefont-otf. "
    "On macOS install MacTeX, and on Windows TeX Live."
)


def _xelatex(source: Path, *options: str) -> str:
    """Run one pass, and return its log."""
    command = ["xelatex", "-interaction=nonstopmode", "-halt-on-error", *options, source.name]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, check=False)
    log = done.stdout.decode(errors="replace")
    if done.returncode == 0:
        return log
    if missing := re.search(r"File `.+' not found|The font .+ cannot be", log):
        raise site.BuildError(f"Your TeX lacks a part ({missing[0]}). {INSTALL}")
    raise site.BuildError(f"XeLaTeX failed; see {source.with_suffix('.log')}.\n{log[-1500:]}")


def build(out: Path | None = None, *, solutions: bool = True) -> Path:
    """Write the PDF into ``out``, and return its path."""
    if shutil.which("xelatex") is None:
        raise site.BuildError(f"The PDF needs XeLaTeX, which is not installed. {INSTALL}")
    out = out or Path("_build", "pdf")
    out.mkdir(parents=True, exist_ok=True)
    (source,) = site.run_sphinx("latex", solutions=solutions).glob("*.tex")
    # The contents and the tables' widths settle over the first passes, which need no PDF.
    for _ in range(4):
        if "Rerun" not in _xelatex(source, "-no-pdf"):
            break
    _xelatex(source)
    name = f"{source.stem}{'' if solutions else '-no-solutions'}.pdf"
    source.with_suffix(".pdf").replace(source.with_name(name))
    if deliver(source.parent, out, only=name).kept:
        raise site.BuildError(
            f"{out / name} was edited, or is not ours, so it is untouched. "
            f"The new PDF is {source.with_name(name)}."
        )
    return out / name
