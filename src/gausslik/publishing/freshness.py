"""Make an incremental build give the same pages as a cold one."""

import hashlib
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

PACKAGE = Path(__file__).parents[1]


def depend_on_package(app: Sphinx, doctree: nodes.document) -> None:
    """Run a page again after any edit to the package, which computes its numbers."""
    for path in PACKAGE.rglob("*.*"):
        if not {"__pycache__", "_book", "static"} & set(path.relative_to(PACKAGE).parts):
            app.env.note_dependency(str(path))


def _stamp(app: Sphinx) -> Path:
    return Path(app.doctreedir, f"{Path(app.outdir).name}.stamp")


def _shared_state(env: BuildEnvironment) -> str:
    """Digest all that one page can quote from another."""
    state = [
        (env.toc_fignumbers.get(name), env.toc_secnumbers.get(name), env.metadata[name]["headings"])
        for name in sorted(env.found_docs)
    ]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def outdated_pages(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Name the pages to write again, beyond those that this build has read."""
    stamp = _stamp(app)
    if not stamp.exists() or stamp.read_text() != _shared_state(env):
        return sorted(env.found_docs)
    # The editions share their executed pages, so another may have read a page since.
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


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", depend_on_package)
    app.connect("env-get-updated", outdated_pages, priority=900)  # after the numbering
    app.connect("build-finished", stamp_good_build)
