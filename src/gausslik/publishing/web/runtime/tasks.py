"""What the page may ask of the checker. This runs in the browser: see static/work/worker.js.

A task and its reply are JSON. The verdicts are those of ``questions`` and ``algebra``, and this
file only arranges them for the page.
"""

import json
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import Any

from gausslik.algebra import attempt
from gausslik.algebra.language.canonical_order import canonical
from gausslik.publishing.web.runtime import workbench
from gausslik.questions import Derivation, Verdict, load
from gausslik.questions.forms import Reading

Json = dict[str, Any]

# An answer that is unread, unfinished or undecided is neither right nor wrong.
_OPEN = ("Not in the", "Not there", "Not enough", "Undecided", "This is not")


@lru_cache(maxsize=32)  # a question remembers the steps that it has decided
def _loaded(source: str) -> Any:
    data = json.loads(source)
    return Derivation.from_display(data) if "lines" in data else load(data)


def _question(problem: Json) -> Any:
    return _loaded(json.dumps(problem["source"]))


def _shown(verdict: Verdict) -> Json:
    is_open = verdict.message.startswith(_OPEN)
    shown = {"message": verdict.message, "see": verdict.see, "reading": verdict.reading}
    return shown | {"correct": None if is_open else verdict.correct}


def warm(numpy: bool) -> Json:
    """Load what the first verdict needs, while the reader is still typing."""
    if numpy:
        import_module("gausslik.publishing.web.runtime.functions")
    else:
        attempt("(a + b)^2 = a^2 + 2ab + b^2")
    return {}


def preview(problem: Json, text: str) -> Json:
    try:
        return {"latex": _question(problem).form.preview(text)}
    except ValueError as error:
        return {"message": str(error)}


def answer(problem: Json, text: str) -> Json:
    """Check typed numbers, a formula, or the code of a function."""
    if problem["type"] != "function":
        return {"verdict": _shown(_question(problem).check(text))}
    from gausslik.publishing.web.runtime.functions import check_code  # late, for it needs NumPy

    verdict, printed = check_code(_question(problem), text)
    return {"verdict": _shown(verdict) | {"printed": printed}}


def mark(problem: Json, lines: list[str]) -> Json:
    """Say what some working still lacks."""
    verdict = _question(problem).check(lines)
    return {"verdict": _shown(verdict), "finished": verdict.correct}


def step(problem: Json, lines: list[str]) -> Json:
    """Check the last of some lines. The reply holds the lines only if it may join them."""
    question, is_sound = _question(problem), problem["type"] != "flawed"
    verdict = question.judge(Reading(lines), trusted=is_sound)
    if fault := next((s for s in verdict.steps if s["status"] in ("refuted", "unread")), None):
        return {"verdict": _refusal(fault, verdict, is_new=fault["line"] == len(lines))}
    if not verdict.steps or verdict.steps[-1]["line"] < len(lines):
        return {"verdict": {"message": "That is the line above. Write the next one."}}

    last, finished = verdict.steps[-1], is_sound and verdict.correct
    kept = _lines(question, lines, verdict)
    # One of the book's own lines may already have the goal's form, and is then no leap.
    is_on_the_way = not finished and 0 < kept[-1].get("book", 0) < len(question.answer)
    shown: Json = {"message": "That follows.", "correct": True}
    if last["status"] == "undecided":
        advice = "It may be right. Go on, or take it back and try a smaller step."
        shown = {"message": f"Undecided. {last['why']} {advice}"}
    elif finished and problem["type"] == "sound":
        shown["message"] = verdict.message.replace("Correct.", "Done. Every step is proved.")
    elif is_sound and not (verdict.message.startswith("Not there yet") or is_on_the_way):
        shown = _shown(verdict)
    return {"verdict": shown, "lines": kept, "finished": finished}


def _refusal(fault: Json, verdict: Verdict, is_new: bool) -> Json:
    subject = "That" if is_new else f"Line {fault['line']}"
    if fault["status"] == "unread":
        return {"message": f"{subject} cannot be read. {fault['why']}"}
    message = f"{subject} does not follow. {fault['why']} {verdict.mistake or ''}".strip()
    return {"message": message, "correct": False, "see": verdict.see}


def _lines(question: Derivation, texts: list[str], verdict: Verdict) -> list[Json]:
    """Return each step as the page keeps it, with its number in the book if it stands there."""
    form = question.form
    vocabulary = form.names.vocabulary
    book = [canonical(line.tree, vocabulary) for _, line in form.lines(question.answer)[0]]
    shown = []
    trees = {(number, line.text): line.tree for number, line in form.lines(texts)[0]}
    for found in verdict.steps:
        needs = " and ".join(f"${condition}$" for condition in found["conditions"])
        entry = {key: found[key] for key in ("text", "relation", "status")}
        entry["latex"] = f"{found['relation']} {found['latex']}"
        entry["message"] = needs and f"provided that {needs}"
        with suppress(KeyError, ValueError):
            entry["book"] = book.index(
                canonical(trees[found["line"], found["text"]], vocabulary), 1
            )
        shown.append(entry)
    return shown


TASKS: dict[str, Any] = {
    task.__name__: task
    for task in (warm, preview, answer, mark, step, workbench.sketch, workbench.examine)
}


def perform(request: str) -> str:
    task = json.loads(request)
    try:
        return json.dumps(TASKS[task.pop("name")](**task))
    except Exception as error:  # the worker goes on, and the reader's answer is not called wrong
        message = f"No verdict. The checker failed on this, with `{error!r:.200}`."
        return json.dumps({"message": message, "verdict": {"message": message}})
