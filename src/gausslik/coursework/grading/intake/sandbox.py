"""Run a student's notebook afresh inside bubblewrap. There is no other way to run one."""

import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import gausslik
from gausslik.coursework import kernel
from gausslik.coursework.assignment import SHIPPED
from gausslik.coursework.grading.intake.submission import AnswerCell, Submission, read_submission
from gausslik.coursework.student.records import Record

CELL_SECONDS, NOTEBOOK_SECONDS = 60, 300
FINDINGS = FILLED_IN, NO_ANSWER, DIFFERENT = (
    "taken from a fresh run, for want of a saved answer",
    "a fresh run records no answer",
    "a fresh run gives another answer",
)

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_ENVIRONMENT = {"HOME": "/tmp", "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1"}


class Sandbox:
    """Sees Python and the system's programs; not the network, the home folder or any solution."""

    def __init__(self, private: list[Path]) -> None:
        program = shutil.which("bwrap")
        if program is None:
            raise ValueError(
                "--rerun runs students' code, and does so only inside bubblewrap, on Linux. "
                "Install bubblewrap, or grade without --rerun."
            )
        packages = [
            *site.getsitepackages(),
            *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE),
        ]
        package = Path(gausslik.__file__).parent
        # Of an installation, only these: a project's files may lie beside them.
        parts = ("bin", "lib", "lib64", "pyvenv.cfg")
        python = [Path(prefix, part) for prefix in (sys.base_prefix, sys.prefix) for part in parts]
        shown = [*map(Path, _SYSTEM), *python, *map(Path, packages), package]
        self.command = [program, "--unshare-all", "--die-with-parent", "--new-session"]
        self.command += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
        for scratch in ("/tmp", "/dev/shm"):
            self.command += ["--size", str(kernel.OUTPUT), "--tmpfs", scratch]
        for path in shown:
            self.command += ["--ro-bind-try", str(path), str(path)]
        for path in [SHIPPED, *(path.resolve() for path in private)]:
            if path.is_dir() and any(path.is_relative_to(folder) for folder in shown):
                self.command += ["--tmpfs", str(path), "--remount-ro", str(path)]
        self.command += ["--remount-ro", "/", "--remount-ro", "/dev", "--chdir", "/tmp"]
        self.environment = _ENVIRONMENT | {
            "PYTHONPATH": os.pathsep.join([*packages, str(package.parent)])
        }
        trial = self._start([sys.executable, "-c", "import gausslik, numpy"], capture_output=True)
        if trial.returncode:
            raise ValueError(
                "--rerun needs a working sandbox, and bubblewrap says: "
                f"{trial.stderr.decode(errors='replace').strip()} Grade without --rerun."
            )

    def _start(self, command: list[str], **options: Any) -> Any:
        command = [*self.command, *command]
        return subprocess.run(command, env=self.environment, timeout=NOTEBOOK_SECONDS, **options)

    def run(self, content: bytes) -> dict[str, Any]:
        """Return the records that a fresh run of a notebook makes, as plain values."""
        command = [sys.executable, "-m", kernel.__name__, str(CELL_SECONDS)]
        with tempfile.TemporaryFile() as output:
            try:
                self._start(command, input=content, stdout=output, stderr=subprocess.DEVNULL)
            except subprocess.TimeoutExpired:
                return {"problem": f"A fresh run took more than {NOTEBOOK_SECONDS} seconds."}
            output.seek(0)
            fresh = read_submission(output.read(kernel.OUTPUT))
        if fresh.problem:
            return {"problem": "A fresh run broke down, or passed a limit on memory or output."}
        return {"records": [a.record.dumps() for a in fresh.answers.values() if a.record]}


def compare(saved: Submission, run: dict[str, Any]) -> dict[str, str]:
    """Say where a fresh run differs from the saved answers, and fill their gaps from it."""
    fresh = {record.question: record for record in map(Record.loads, run["records"])}
    doubts = {}
    for label in saved.answers | fresh:
        answer, new = saved.answers.get(label, AnswerCell()), fresh.get(label)
        old = answer.record.values if answer.record else None
        if new and new.values is not None and (old is None or answer.edited):
            saved.answers[label] = replace(answer, record=new, edited=False, error="")
            doubts[label] = FILLED_IN
        elif old is not None and (new is None or new.values is None):
            doubts[label] = NO_ANSWER
        elif old is not None and new and not _same(old, new.values or []):
            doubts[label] = DIFFERENT
    return doubts


def _same(old: list[Any], new: list[Any]) -> bool:
    if len(old) != len(new) or not all(isinstance(value, float) for value in old + new):
        return json.dumps(old) == json.dumps(new)
    return bool(np.allclose(old, new, rtol=1e-6, atol=1e-9, equal_nan=True))
