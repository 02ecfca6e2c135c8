"""Run a notebook in a fresh kernel: the instructor's own solutions, or in the sandbox."""

import contextlib
import json
import subprocess
import sys
import tempfile
import warnings
from typing import Any

MEMORY = 4 * 2**30  # bytes of address space for each process in the sandbox
OUTPUT = 256 * 2**20  # bytes in any file that it writes
PROCESSES = 256


def execute(notebook: dict[str, Any], cell_seconds: int | None = None) -> dict[str, Any]:
    """Return a notebook with fresh outputs. A cell that fails or overruns stops no other."""
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import DeadKernelError

    cells = [
        nbformat.v4.new_code_cell("".join(cell["source"]))
        for cell in notebook["cells"]
        if cell["cell_type"] == "code"
    ]
    fresh = nbformat.v4.new_notebook(cells=cells)
    # With no folders to search, the only kernel is this very Python.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        fresh, manager, allow_errors=True, timeout=cell_seconds, interrupt_on_timeout=True
    )
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.suppress(DeadKernelError),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Proactor event loop")  # on Windows, and harmless
        client.execute(
            cwd=folder, cleanup_kc=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
    return fresh


def main() -> None:
    """Inside the sandbox, run the notebook on standard input and print the result."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_FSIZE, (OUTPUT, OUTPUT))
    resource.setrlimit(resource.RLIMIT_NPROC, (PROCESSES, PROCESSES))
    print(json.dumps(execute(json.load(sys.stdin), int(sys.argv[1]))))


if __name__ == "__main__":
    main()
