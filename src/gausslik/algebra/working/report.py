"""Lay out some working that has been checked, with a note of what it took on trust."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..chains import row_of
from ..decision import listed, with_and
from ..display import Row, Working
from ..language import tree
from ..language.errors import NotationError
from ..language.functions import MOMENTS
from ..language.latex_names import latex_name
from ..language.tree import Node, Relation
from ..summary import summary
from .document import Document, Statement

_UNCHECKED = {"definition": "as a definition", "given": "as given", "remark": "as a remark"}


def report(document: Document, notation: Any, guessed: bool = False) -> Working:
    statements, vocabulary = document.statements, document.vocabulary
    steps = [statement for statement in statements if statement.kind == "step"]
    if not steps:
        raise NotationError(
            "A derivation needs at least one step after its first line. A definition is no step."
        )
    verdicts = [step.decision for step in steps]
    trees = [x for s in statements if s.kind != "remark" for x in (s.left, s.line.tree) if x]
    chain = document.knowledge.chain.knowing(vocabulary, [])
    random, given = chain.assumptions_of(trees)
    note = summary(verdicts, trees, given, random, vocabulary)
    if guessed and (fixed := _constants(trees, document)):
        verb = "are" if fixed[1:] else "is"
        note = f"If {listed(fixed)} {verb} not random: {note[0].lower()}{note[1:]}"
    note += "".join(f" An assumption was set aside. {why}" for why in chain.unread[:1])
    texts = [f"{s.line.relation} {s.line.text}".removeprefix("== ") for s in statements]
    if statements[0].left:
        texts.insert(0, statements[0].left.span.typed)
    return Working(
        *(None, "attempt", note + _unchecked(statements), *_laid_out(statements)),
        conditions=tuple(verdict.conditions for verdict in verdicts),
        missing=tuple(verdict.missing for verdict in verdicts),
        source={"notation": notation, "given": chain.texts, "lines": texts},
    )


def _laid_out(statements: Sequence[Statement]) -> tuple[tuple[Row, ...], tuple[str, ...]]:
    rows, shown = list[Row](), list[str]()
    waiting: Node | None = None  # a first line, which stands to the left of the next
    for statement in statements:
        line, vocabulary = statement.line, statement.vocabulary
        reason = f"    [{line.reason}]" if line.reason else ""
        begins_a_chain = statement.thread and statement.thread.lines[0] is line.tree
        if statement.kind == "remark":
            rows.append(Row("", "", "", line.text, "remark"))
            shown.append(line.text)
        elif statement.kind == "start" and not isinstance(line.tree, Relation):
            waiting = line.tree
            shown.append(line.text)
        elif statement.kind != "step" or begins_a_chain:
            row = row_of(line, statement.decision, vocabulary, None)
            row = replace(row, left=row.left.removeprefix(r"\iff "))
            status = {"step": row.status, "given": "given"}.get(statement.kind, "defined")
            rows.append(replace(row, status=status))
            shown.append(line.text + reason)
        elif statement.goes_on:
            right = replace(line, tree=line.tree.children[1])
            rows.append(row_of(right, statement.decision, vocabulary, None))
            shown.append(f"  {line.relation.replace('==', '=')} {line.text}{reason}")
        else:
            rows.append(row_of(line, statement.decision, vocabulary, statement.left or waiting))
            sign = "<=>" if isinstance(line.tree, Relation) else line.relation.replace("==", "=")
            shown += [statement.left.span.typed] if statement.left else []
            shown.append(f"  {sign} {line.text}{reason}")
            waiting = None
    return tuple(rows), tuple(shown)


def _constants(lines: Sequence[Node], document: Document) -> list[str]:
    """Return, in LaTeX, the names inside a moment that were guessed not to be random."""
    vocabulary = document.vocabulary
    moments = [
        x for line in lines for x in line.walk() if isinstance(x, tree.Call) and x.name in MOMENTS
    ]
    names = document.knowledge.free(*moments) - vocabulary.random
    return [latex_name(x, vocabulary.latex) for x in sorted(names) if not vocabulary.is_whole(x)]


def _unchecked(statements: Sequence[Statement]) -> str:
    """Say which lines were taken on their writer's word."""
    sentences = ""
    for kind, words in _UNCHECKED.items():
        if numbers := list(dict.fromkeys(str(s.number) for s in statements if s.kind == kind)):
            subject = (
                f"Lines {with_and(numbers)} are each" if numbers[1:] else f"Line {numbers[0]} is"
            )
            sentences += f" {subject} taken {words}."
    return sentences
