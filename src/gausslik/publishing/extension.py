"""The Sphinx extension that ``_config.yml`` names."""

import os
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from uuid import uuid4

from docutils import nodes
from myst_nb.core.execute import inline
from myst_nb.core.execute.base import ExecutionError
from myst_nb.sphinx_ import Parser
from nbclient.exceptions import CellExecutionError
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx_proof.domain import ProofDomain

from gausslik import book
from gausslik.publishing import export, freshness, latex, structure, tally, web


class PageFailed(SphinxError):
    category = "A page of the book failed"


class ReportingParser(Parser):
    """Say which page failed and why. MyST-NB gives the page alone."""

    def parse(self, inputstring: str, document: nodes.document) -> None:
        try:
            super().parse(inputstring, document)
        except ExecutionError as error:
            cause = error.__cause__
            if isinstance(cause, CellExecutionError):
                cell = cause.traceback.split("-" * 18)[1]  # nbclient rules the cell off
                raise PageFailed(
                    f"{error}, in the cell\n{cell}\n{cause.ename}: {cause.evalue}"
                ) from None
            raise PageFailed(f"{error}: {cause}") from None
        print(f"  read {Path(document['source']).name}", flush=True)


class Client(inline.ModifiedNotebookClient):
    """MyST-NB's line to a kernel, with changes for which it has no setting."""

    coalesce_streams = True  # its own merging breaks a line that was printed in pieces

    def eval_expression(self, name: str) -> Any:
        # After a cell that ends in a semicolon, IPython would show a bare value as nothing.
        return super().eval_expression(f"display({' '.join(name.splitlines())})")

    def create_kernel_manager(self) -> Any:
        manager = super().create_kernel_manager()
        if os.name == "posix":  # kernels that start side by side would race for ports
            manager.transport, manager.ip = "ipc", str(Path(gettempdir(), uuid4().hex))
        else:
            manager.transport_encryption = "auto"
        return manager


def share_out_chapters(app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
    """Let the chapters run side by side."""
    # Neither of these two keeps anything that needs merging, but they do not declare so.
    app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True
    ProofDomain.merge_domaindata = lambda *_: None
    # Deal the pages out, or the first worker would get most of the chapters.
    workers = max(app.parallel, 1)
    names[:] = [name for start in range(workers) for name in names[start::workers]]


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ[book.ROOT_VARIABLE] = str(app.srcdir)
    inline.ModifiedNotebookClient = Client  # type: ignore[misc]
    app.add_config_value("gausslik_solutions", True, "html")
    app.add_source_parser(ReportingParser, override=True)
    app.connect("env-before-read-docs", share_out_chapters)
    app.add_directive("proof-start", structure.ProofGate)
    app.add_directive("proof-end", structure.ProofGate)
    app.add_transform(structure.Gather)
    app.add_post_transform(structure.DisplayFormulas)
    app.add_post_transform(structure.DropSolutions)
    for part in (export, freshness, tally, web, latex):
        part.setup(app)
    static = str(Path(__file__).parent / "static")
    app.connect("config-inited", lambda app, config: config.html_static_path.append(static))
    return {"parallel_read_safe": True, "parallel_write_safe": True}
