"""Time `gausslik grade` beside nbgrader on one assignment. Linux or macOS.

    python benchmarks/grading.py [--nbgrader PATH]

nbgrader is no dependency. Without a path to it, pip installs it in a temporary folder.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from gausslik.coursework.assignment import role
from gausslik.coursework.course import Course
from gausslik.coursework.setting.assigning import assign
from gausslik.coursework.setting.sample import sample_class

SIZES = (20, 200, 2000)
PEER_SIZE = 10


# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(command, folder):
    """Return a command's seconds on the clock, and its peak memory in MB."""
    environment = os.environ | {"PATH": f"{Path(command[0]).parent}:{os.environ['PATH']}"}
    launch = [sys.executable, "-c", LAUNCHER, *command]
    done = subprocess.run(launch, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, memory = map(float, done.stdout.split())
    return seconds, memory / (2**20 if sys.platform == "darwin" else 2**10)


def hidden_test(question):
    """Return an nbgrader test that makes the comparison that we make, less the named mistakes."""
    form, expected = question.form, question.cases[0]
    if form.type == "choice":
        return f"assert sorted(answer.replace(',', '').split()) == {expected.values}"
    values = "np.ravel(answer)"
    if form.type == "function":
        values = f"[answer(*map(np.array, probe)) for probe in {form.probes}]"
    if form.type == "expression":
        point = "{s: probe[s.name] for s in answer.free_symbols}"
        values = f"[float(answer.xreplace({point})) for probe in {form.probes}]"
    return f"assert np.allclose({values}, {expected.values}, rtol=0, atol={expected.tolerance})"


def for_nbgrader(course):
    """Return the assignment as a solved nbgrader notebook. To its advantage, it draws no plot."""

    def cell(source, name, **flags):
        meta = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return new_code_cell(source, metadata={"nbgrader": meta | {"grade_id": name} | flags})

    paper = course.paper("one")
    data = "".join(
        f"{name} = np.array({x.tolist()})\n"
        if hasattr(x, "size") and x.size > 1
        else f"{name} = {x}\n"
        for name, x in paper.data.items()
    )
    cells = [new_code_cell(f"import numpy as np\n{data}")]
    solutions = [cell.source for cell in course.assignment.cells if role(cell) == "solution"]
    for item, source in zip(course.items, solutions, strict=True):
        if item.by_hand:
            cells.append(cell(source, item.label, solution=True, grade=True, points=item.points))
        else:
            test = hidden_test(paper.questions[item.label])
            cells.append(cell(source, item.label, solution=True))
            cells.append(
                cell(test, f"test-{item.label}", grade=True, locked=True, points=item.points)
            )
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def time_nbgrader(program, course, folder, size):
    """Return the seconds to mark `size` submissions and write their feedback."""
    notebook = for_nbgrader(course)
    for place in ["source", *(f"submitted/s{number}" for number in range(size))]:
        (folder / place / "hw").mkdir(parents=True)
        nbformat.write(notebook, folder / place / "hw" / "hw.ipynb")
    timed([program, "generate_assignment", "hw"], folder)
    seconds = sum(
        timed([program, step, "hw"], folder)[0] for step in ("autograde", "generate_feedback")
    )
    timed([program, "export"], folder)
    with (folder / "grades.csv").open() as file:
        scores = [float(row["score"]) for row in csv.DictReader(file)]
    assert scores == [course.auto_points] * size, scores
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nbgrader", type=Path, help="the nbgrader program, with numpy and sympy")
    program = parser.parse_args().nbgrader
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if program is None:
            subprocess.run([sys.executable, "-m", "venv", folder / "peer"], check=True)
            pip = [folder / "peer/bin/pip", "install", "-q", "nbgrader", "numpy", "sympy"]
            subprocess.run(pip, check=True)
            program = folder / "peer/bin/nbgrader"
        program = program.absolute()
        course = Course(assign("likelihood", folder / "course"))
        print(f"Load average at the start: {os.getloadavg()[0]:.1f}\n")
        print("| program | class | seconds | ms a submission | peak MB |\n|---|---|---|---|---|")
        each = {}
        for size in SIZES:
            files = sample_class(course.folder, folder / f"class-{size}", size + 1)  # one is absent
            command = [sys.executable, "-c", "from gausslik.cli import main; exit(main())", "grade"]
            command += [
                course.folder,
                files / "submissions.zip",
                "--roster",
                files / "gradebook.csv",
            ]
            seconds, memory = sorted(timed(command, folder) for _ in range(3))[1]
            each[size] = seconds / size
            print(f"| gausslik | {size} | {seconds:.1f} | {1000 * each[size]:.1f} | {memory:.0f} |")
        one, many = (
            time_nbgrader(program, course, folder / f"peer-{n}", n) for n in (1, PEER_SIZE)
        )
        peer = (many - one) / (PEER_SIZE - 1)  # leaves out its start-up, but ours is counted
        version = subprocess.check_output([program, "--version"], text=True).split()[-1]
        print(f"| nbgrader {version} | {PEER_SIZE} | {many:.1f} | {1000 * peer:.0f} | |")
        print(
            f"\nFor each submission in a class of 200, gausslik is {peer / each[200]:.0f}× as fast."
        )


if __name__ == "__main__":
    main()
