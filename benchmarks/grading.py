"""Time `gausslik grade` beside nbgrader on one assignment. Linux or macOS.

    python benchmarks/grading.py [--nbgrader PATH | --alone]

nbgrader is no dependency. Without a path to it, pip installs it in a temporary folder.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from gausslik.coursework.assignment import role
from gausslik.coursework.course import Course
from gausslik.coursework.setting.assigning import assign
from gausslik.coursework.setting.sample import sample_class
from gausslik.coursework.student.records import Record

SIZES = (20, 200, 2000)
PEER_SIZE = 10


# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def timed(command, folder):
    """Return a command's seconds on the clock and of processor time, and its peak memory in MB."""
    environment = os.environ | {"PATH": f"{Path(command[0]).parent}:{os.environ['PATH']}"}
    launch = [sys.executable, "-c", LAUNCHER, *command]
    done = subprocess.run(launch, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, processor, memory = map(float, done.stdout.split())
    return seconds, processor, memory / (2**20 if sys.platform == "darwin" else 2**10)


def working(k):
    """Return five lines that no other student has. Every third student slips in the third."""
    two = 2 if k % 3 else 1
    return [
        f"log(prod(exp((e[i]^2 - (e[i] - d)^2 + {k} - {k})/(2 phi)), i))",
        f"sum({k} e[i]^2 - {k} (e[i] - d)^2, i)/({2 * k} phi)",
        f"sum({two * k} d e[i] - {k} d^2, i)/({2 * k} phi)",
        f"({two * k} d sum(e[i], i) - {k} n d^2)/({2 * k} phi)",
        f"n d ({two * k} ebar - {k} d)/({2 * k} phi)",
    ]


def with_working(source, target, lines):
    """Copy a class's zip, with each student's derivation as `lines` gives it for their number."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for number, name in enumerate(old.namelist(), start=2):
            content = old.read(name)
            if name.endswith(".ipynb"):
                notebook = json.loads(content)
                for output in (out for c in notebook["cells"] for out in c.get("outputs", [])):
                    if (record := Record.in_output(output["data"])).question == "pointer":
                        output["data"] = replace(record, values=lines(number)).output("")
                content = json.dumps(notebook)
            new.writestr(name, content)
    return target


def time_grading(folder, size, lines, runs):
    """Return the median figures for grading a new class in a new course."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    files = sample_class(assign("likelihood", folder / "0", seed="b"), folder / "class", size + 1)
    inbox = with_working(files / "submissions.zip", folder / "inbox.zip", lines)
    (files / "submissions.zip").unlink()
    figures = []
    for run in range(1, runs + 1):
        course = assign("likelihood", folder / str(run), seed="b")
        command = [sys.executable, "-m", "gausslik", "grade", course, inbox]
        figures.append(timed([*command, "--roster", files / "gradebook.csv"], folder))
    return sorted(figures)[runs // 2]


def hidden_test(question):
    """Return an nbgrader test that makes the comparison that we make, less the named mistakes."""
    form, expected = question.form, question.known[0]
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
    """Return the assignment as a solved nbgrader notebook. It has no plot and no derivation."""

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
        if item.type in ("plot", "derivation"):
            continue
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
    full = sum(i.points for i in course.items if not i.by_hand and i.type != "derivation")
    assert scores == [full] * size, scores
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nbgrader", type=Path, help="the nbgrader program, with numpy and sympy")
    parser.add_argument("--alone", action="store_true", help="a class of 200, once, and no peer")
    options = parser.parse_args()
    classes = [(size, "none", lambda k: None) for size in ([200] if options.alone else SIZES)]
    with tempfile.TemporaryDirectory() as name:
        folder, program, each = Path(name), options.nbgrader, {}
        print(f"Load average at the start: {os.getloadavg()[0]:.1f}\n")
        print("| program | class | derivations | seconds | of processor | ms each | peak MB |")
        print("|---" * 7 + "|")
        for size, kind, lines in [*classes, (200, "all differ", working)]:
            seconds, busy, memory = time_grading(folder, size, lines, 1 if options.alone else 3)
            each[size, kind] = seconds / size
            figures = f"{seconds:.1f} | {busy:.1f} | {1000 * seconds / size:.1f} | {memory:.0f}"
            print(f"| gausslik | {size} | {kind} | {figures} |", flush=True)
        if options.alone:
            return
        if program is None:
            subprocess.run([sys.executable, "-m", "venv", folder / "peer"], check=True)
            pip = [folder / "peer/bin/pip", "install", "-q", "nbgrader", "numpy", "sympy"]
            subprocess.run(pip, check=True)
            program = folder / "peer/bin/nbgrader"
        program, course = program.absolute(), Course(assign("likelihood", folder / "course"))
        one, many = (
            time_nbgrader(program, course, folder / f"peer-{n}", n) for n in (1, PEER_SIZE)
        )
        peer = (many - one) / (PEER_SIZE - 1)  # leaves out its start-up, but ours is counted
        version = subprocess.check_output([program, "--version"], text=True).split()[-1]
        print(f"| nbgrader {version} | {PEER_SIZE} | none | {many:.1f} | | {1000 * peer:.0f} | |")
        ratio = peer / each[200, "none"]
        print(f"\nFor each submission in a class of 200, gausslik is {ratio:.0f}× as fast.")


if __name__ == "__main__":
    main()
