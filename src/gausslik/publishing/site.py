"""Build the website and its notebooks, and serve them."""

import gc
import os
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import platformdirs

from gausslik import book
from gausslik.edits import Delivery, checksum, deliver


class BuildError(ValueError):
    """The book did not build."""


def folders() -> tuple[Path, Path]:
    """Return the book's sources, and the folder in which they are built."""
    if book.is_edition():  # which is in the cache already
        return book.root(), book.root() / "_build"
    here = Path.cwd()
    config = here / "_config.yml"
    if config.is_file() and b"gausslik.publishing" in config.read_bytes():
        return here, here / "_build"
    # Each installation has its own cache, as two may hold different versions.
    key = checksum(bytes(book.root()))[:12]
    return book.root(), platformdirs.user_cache_path("gausslik") / key


def run_sphinx(builder: str = "html", *, solutions: bool = True) -> Path:
    """Run what has changed, write one format, and return its folder. Warnings are fatal."""
    # On a new machine this lists the fonts. A chapter that did so would warn of the wait, and fail.
    import matplotlib.font_manager  # noqa: F401
    from jupyter_book.sphinx import build_sphinx

    source, work = folders()
    out = work / (builder if solutions else f"{builder}-no-solutions")
    print("Building the book. The first build runs every chapter, which takes a minute or two.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has a chapter of its own
    gc.set_threshold(200_000)  # the pages are many small objects, and all of them stay in use
    failure = build_sphinx(
        source,
        out,
        noconfig=True,
        path_config=source / "_config.yml",
        confoverrides={
            "gausslik_solutions": solutions,
            # As jupyter-book sets them, so that the two commands share their work.
            "external_toc_path": (source / "_toc.yml").as_posix(),
            "latex_individualpages": False,
        },
        builder=builder,
        warningiserror=True,
        quiet=True,
        jobs=os.cpu_count(),
    )
    if failure:
        raise BuildError("The book did not build. The cause is printed above.")
    return out


def build(out: Path | None = None, *, solutions: bool = True) -> Path:
    """Build the site, and return the folder that holds it."""
    source, _ = folders()
    if out is None and source != Path.cwd():
        out = Path("_build", "html" if solutions else "html-no-solutions")
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)  # fail now, not after the build
    site = run_sphinx(solutions=solutions)
    if out is None or out.resolve() == site.resolve():
        return site
    if kept := deliver(site, out).kept:
        raise BuildError(
            f"The site in {out} is incomplete, because these files there were not written by "
            f"gausslik or were edited since: {', '.join(kept[:5])}. They are untouched. "
            "Move them, or choose an empty folder."
        )
    return out


def write_notebooks(folder: Path) -> Delivery:
    """Write every page to ``folder`` as a notebook, keeping those that the reader changed."""
    from gausslik.publishing.notebooks import FOLDER

    folder.mkdir(parents=True, exist_ok=True)
    return deliver(run_sphinx() / FOLDER, folder)


class Handler(SimpleHTTPRequestHandler):
    # Windows takes these from its registry, and a browser refuses a worker of the wrong type.
    extensions_map = {
        ".css": "text/css",
        ".html": "text/html",
        ".js": "text/javascript",
        ".json": "application/json",
        ".mjs": "text/javascript",
        ".svg": "image/svg+xml",
        ".wasm": "application/wasm",
    }

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # the book may have been built again
        super().end_headers()

    def copyfile(self, source: Any, outputfile: Any) -> None:
        with suppress(ConnectionError):  # the reader left the page, or stopped the checker
            super().copyfile(source, outputfile)

    def log_request(self, code: Any = None, size: Any = None) -> None:
        """Print errors alone, so that the book's address stays in sight."""


def server(site: Path, port: int) -> ThreadingHTTPServer:
    """Return a server of ``site`` that only this machine can reach."""
    return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=str(site)))
