"""Make an incremental build give the same pages as a cold one."""

import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from gausslik.edits import checksum

PACKAGE = Path(__file__).parents[1]
# What is in these folders only writes pages, unless it hooks into Sphinx's reading or the kernel.
_WRITERS = [PACKAGE / "publishing" / name for name in ("web", "slides", "static", "edition")]
_READS = re.compile(rb"add_(directive|role|transform|source)|(source|doctree)-read|IPython")


def _files() -> Iterator[Path]:
    for path in sorted(PACKAGE.rglob("*.*")):
        if path.is_file() and not {"__pycache__", "_book"} & set(path.relative_to(PACKAGE).parts):
            yield path


def _only_writes(path: Path) -> bool:
    is_writer = any(map(path.is_relative_to, _WRITERS))
    return is_writer and not (path.suffix == ".py" and _READS.search(path.read_bytes()))


def depend_on_package(app: Sphinx, doctree: nodes.document) -> None:
    """Run a page again after any edit to the code that computes its numbers or reads it."""
    for path in _files():
        if not _only_writes(path):
            app.env.note_dependency(str(path))


def _stamp(app: Sphinx) -> Path:
    return Path(app.doctreedir, f"{Path(app.outdir).name}.stamp")


def _shared_state(env: BuildEnvironment) -> str:
    """Digest all that one page can quote from another, and the code that writes them all."""
    state = [
        (env.toc_fignumbers.get(name), env.toc_secnumbers.get(name), env.metadata[name]["headings"])
        for name in sorted(env.found_docs)
    ]
    # Sphinx copies the site's scripts and styles by itself. Only MathJax's leave a mark on a page.
    writers = [
        path.read_bytes()
        for path in filter(_only_writes, _files())
        if "static" not in path.relative_to(PACKAGE).parts or "mathjax" in path.parts
    ]
    return checksum(b"".join([repr(state).encode(), *writers]))


def outdated_pages(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Name the pages to write again, beyond those that this build has read."""
    stamp = _stamp(app)
    if not stamp.exists() or stamp.read_text() != _shared_state(env):
        return sorted(env.found_docs)
    # All formats share their executed pages, so another may have read a page since.
    written = stamp.stat().st_mtime
    return [
        name
        for name in env.found_docs
        if Path(app.doctreedir, f"{name}.doctree").stat().st_mtime > written
        or env.metadata[name].get("shows_tally")
    ]


def stamp_good_build(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        _stamp(app).write_text(_shared_state(app.env))
