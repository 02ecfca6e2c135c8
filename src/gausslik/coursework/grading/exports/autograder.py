"""Make a Gradescope autograder, and be that autograder. It too runs none of a student's code."""

import json
import re
import sys
import traceback
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

import gausslik
from gausslik import book
from gausslik.coursework.course import SETTINGS, Course
from gausslik.coursework.grading.intake.matching import match
from gausslik.coursework.grading.intake.roster import Roster
from gausslik.coursework.grading.intake.submission import Submission
from gausslik.coursework.grading.reports.plain_text import latex_to_text
from gausslik.coursework.grading.results import Result, Student
from gausslik.coursework.grading.scoring.files import score_file, score_files
from gausslik.coursework.platforms.gradescope import RUN, SETUP, Gradescope
from gausslik.coursework.student.worksheet import LIBRARIES
from gausslik.edits import write_new
from gausslik.packing import pack

_NEEDS = (*LIBRARIES, "markdown-it-py", "pyyaml")  # the last two read assignment.md
_IMPORT = re.compile(r"(?:^|[;:])\s*(?:from +(\w+)[\w.]* +import|import +([\w., ]+))", re.M)


def make_autograder(folder: str | Path, out: str | Path | None = None) -> Path:
    """Write the zip to upload, which holds the course and this very release of the package."""
    course, package = Course(folder), Path(gausslik.__file__).parent
    files = {
        "setup.sh": SETUP.format(python=f"3.{sys.version_info.minor}").encode(),
        "run_autograder": RUN.encode(),
        "requirements.txt": _requirements(course).encode(),
    }
    for path in [course.folder / SETTINGS, *course.files]:
        files[f"course/{path.relative_to(course.folder).as_posix()}"] = path.read_bytes()
    for path in sorted([*package.rglob("*.py"), *package.glob("datasets/*.csv")]):
        files[f"gausslik/{path.relative_to(package).as_posix()}"] = path.read_bytes()
    files |= {f"gausslik/_book/book/{page.name}": page.read_bytes() for page in book.pages()}
    return write_new(Path(out or course.folder / "autograder.zip"), pack(files), bool(out))


def _requirements(course: Course) -> str:
    """Pin what grading needs, and whatever else the assignment's own code imports."""
    code = "\n".join(course.assignment.code["data"] + course.assignment.code["question"])
    named = ",".join(",".join(names) for names in _IMPORT.findall(code))
    modules = set(re.findall(r"(?:^|,) *(\w+)", named)) - {"gausslik", *sys.stdlib_module_names}
    makers = packages_distributions() if modules - set(_NEEDS) else {}
    needs = {*_NEEDS, *(name for module in modules for name in makers.get(module, ()))}
    return "".join(f"{name}=={version(name)}\n" for name in sorted(needs))


def results_for(course: Course, submission: Path, users: list[dict[str, Any]]) -> dict[str, Any]:
    """Return Gradescope's results.json for the files of one submission."""
    result = _counted(course, submission, Gradescope().ids(users))
    typed = result.attempt.student
    state = f"Your answers, for the id {typed}, are received. Marks appear when they are published."
    if result.reasons:
        state = f"NEEDS REVIEW. {' '.join(result.reasons)} Submit again, or tell your instructor."
    # Only this is shown at once: otherwise each resubmission would tell what is right.
    status = "failed" if result.reasons else "passed"
    tests = [{"name": "Your notebook", "output": state, "visibility": "visible", "status": status}]
    for item in course.items:
        mark, points = result.marks[item.label], result.points(item.label)
        section = course.section(mark.verdict.see)
        test: dict[str, Any] = {"name": item.title, "visibility": "after_published"}
        if item.by_hand:
            test["output"] = f"To be marked by hand. {mark.facts}\n\n{mark.answer}"
        elif points is None:
            test["output"] = "Not marked: the submission needs review."
        else:
            output = mark.verdict.message + (f" See {section}." if section else "")
            output += "".join(f"\n{x['text']}  [{x['status']}] {x['note']}" for x in mark.lines)
            test |= {"score": points, "max_score": item.points, "output": latex_to_text(output)}
        tests.append(test)
    return {"score": result.auto(course) or 0, "tests": tests}


def _counted(course: Course, folder: Path, ids: list[str]) -> Result:
    try:
        files = score_files(course, [folder], [], None, {}, lambda done, count: None)
    except ValueError as error:
        files = [score_file(course, folder.name, Submission(problem=str(error)))]
    for file in files:
        file.file = Gradescope.folder + file.file
    roster = Roster([Student(ids[0], "", Gradescope.name, ids)] if ids else [], holds_ids=bool(ids))
    return next(result for result in match(files, roster, {}) if result.counts)


def main() -> None:
    """Grade the one submission under the working folder, which on Gradescope is /autograder."""
    metadata = Path("submission_metadata.json")
    try:
        users = json.loads(metadata.read_bytes())["users"] if metadata.exists() else []
        results = results_for(Course("source/course"), Path("submission"), users)
    except Exception:  # with no results, the student would be told only that the autograder broke
        traceback.print_exc()  # for the instructor alone: it may quote the assignment's key
        told = "NEEDS REVIEW. The autograder failed, which is not your fault. Tell your instructor."
        results = {
            "score": 0,
            "tests": [{"name": "Your notebook", "output": told, "status": "failed"}],
        }
    Path("results").mkdir(exist_ok=True)
    Path("results/results.json").write_text(json.dumps(results), encoding="utf-8")


if __name__ == "__main__":
    main()
