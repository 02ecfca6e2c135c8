"""Lines that stand beside an exercise's chain: definitions, side calculations and remarks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gausslik.algebra.language.to_latex import RELATION_LATEX, typeset
from gausslik.algebra.language.tree import Relation
from gausslik.algebra.working.document import Statement
from gausslik.questions.verdict import Verdict

_WHY = {"definition": "A definition.", "remark": "A remark, which is not checked."}


def faults(verdict: Verdict) -> int:
    return sum(step["status"] != "proved" for step in verdict.steps)


def fairer(plain: Verdict, main: Verdict, beside: Sequence[Statement]) -> Verdict:
    """Choose between the verdict on all the lines as one chain, and that on the main chain alone.

    Short of full marks the student gets the better share, and a person is asked to look.
    """
    rows = [_row(statement) for statement in beside]
    main = replace(main, steps=tuple(sorted([*main.steps, *rows], key=lambda row: row["line"])))
    if main.correct and not faults(main):
        return main
    if plain.mistake and beside[-1].kind == "definition" and len(beside) == 1:
        return plain  # a known mistake under a title
    doubt = f"line {beside[0].number} may be a side calculation"
    unproved = [row for row in rows if row["status"] != "proved"]
    if unproved and main.correct:
        message = f"Undecided. Line {unproved[0]['line']} is not proved. {unproved[0]['why']}"
        main = replace(main, correct=False, message=message, credit=plain.credit)
    chosen = plain if unproved and faults(plain) else main
    if faults(main) and faults(plain) and plain.credit >= main.credit:
        chosen = plain
    credit = max(plain.credit, main.credit)
    return replace(chosen, credit=credit, doubt=chosen.doubt or doubt)


def _row(statement: Statement) -> dict[str, Any]:
    line, vocabulary = statement.line, statement.vocabulary
    left = typeset(statement.left, vocabulary) if statement.left else ""
    has_sign = statement.kind == "step" and not isinstance(line.tree, Relation)
    return {
        "line": statement.number,
        "text": line.text,
        "relation": f"{left} {RELATION_LATEX[line.relation] if has_sign else ''}".strip(),
        "latex": "" if statement.kind == "remark" else typeset(line.tree, vocabulary),
        "status": statement.decision.status.replace("checked", "undecided"),
        "why": statement.decision.why or _WHY.get(statement.kind, "A side calculation."),
        "conditions": list(statement.decision.conditions),
    }
