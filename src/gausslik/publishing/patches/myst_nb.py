"""Changes to MyST-NB 1.4, which has no settings for them."""

import os
import sys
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
from sphinx.errors import SphinxError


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
    """MyST-NB's line to a kernel."""

    coalesce_streams = True  # its own merging breaks a line that was printed in pieces

    def eval_expression(self, name: str) -> Any:
        # After a cell that ends in a semicolon, IPython would show a bare value as nothing.
        return super().eval_expression(f"display({' '.join(name.splitlines())})")

    def output(self, outs: Any, msg: Any, *rest: Any) -> Any:
        # A cell that warns stops the build, but MyST-NB does not repeat the warning.
        if msg["content"].get("name") == "stderr":
            print(msg["content"]["text"], end="", file=sys.stderr, flush=True)
        return super().output(outs, msg, *rest)

    def create_kernel_manager(self) -> Any:
        # A kernel's first seconds go on imports, among which there is no garbage to look for.
        self.extra_arguments = ["--IPKernelApp.exec_lines=__import__('gc').set_threshold(200_000)"]
        manager = super().create_kernel_manager()
        if os.name == "posix":  # kernels that start side by side would race for ports
            manager.transport, manager.ip = "ipc", str(Path(gettempdir(), uuid4().hex))
        else:
            manager.transport_encryption = "auto"
        return manager


def setup(app: Sphinx) -> None:
    inline.ModifiedNotebookClient = Client  # type: ignore[misc]
    app.add_source_parser(ReportingParser, override=True)
