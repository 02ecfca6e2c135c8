"""Read the steps of `Notation.derive`: a line, a line with its reason, or a list of lines."""

import re
from collections.abc import Sequence
from typing import Any

from .language.errors import NotationError
from .language.functions import FUNCTIONS
from .language.lines import Line, is_readable, leading_relation
from .language.parsing import parse
from .language.to_text import tidy
from .language.tree import Node, Relation
from .language.vocabulary import Vocabulary

Written = str | Sequence[str]  # a step as its author types it


def read_steps(
    start: str, steps: Sequence[Written], label: str | None, vocabulary: Vocabulary
) -> list[Line]:
    lines = [Line("==", parse(start, vocabulary), tidy(start))]
    for step in (line for given in steps for line in _unpacked(given, vocabulary)):
        relation, text, reason = _parts(step)
        try:
            if relation in ("≈", "∝"):
                raise NotationError(f"A derivation's steps are exact, so it cannot use {relation}.")
            tree = parse(text, vocabulary)
            if _is_line(reason, tree, vocabulary):
                raise NotationError(
                    f"{reason!r} stands where the reason goes. Make it a step of its own, "
                    "or put it between dollar signs."
                )
        except NotationError as error:
            raise NotationError(f"{step_name(len(lines), label)}: {error}") from None
        lines.append(Line(relation, tree, tidy(text), reason))
    return lines


def _unpacked(step: Written, vocabulary: Vocabulary) -> Sequence[Written]:
    """A list of lines is so many steps. Any other list is a line with its reason."""
    if not isinstance(step, list) or not step:
        return [step]
    texts = [leading_relation(part)[1] for part in step if isinstance(part, str)]
    if len(texts) < len(step):
        return step
    if all(not _is_prose(text, vocabulary) and is_readable(text, vocabulary) for text in texts):
        kinds = {isinstance(parse(text, vocabulary), Relation) for text in texts}
        return step if len(kinds) == 1 else [step]
    return [step]


def _is_prose(text: str, vocabulary: Vocabulary) -> bool:
    """Tell a reason that could be read as a product, such as "by (3.2)", or "+ b"."""
    word = re.match(r"\s*([A-Za-z]{2,})\s+[\w(]", text)
    unknown = word and word[1] not in (*vocabulary.names, *FUNCTIONS, "ln")
    return bool(unknown) or "$" in text or text.lstrip().startswith("+")


def _is_line(reason: str, line: Node, vocabulary: Vocabulary) -> bool:
    """Tell whether a reason is a formula of the line's own kind, and so was meant as a step."""
    relation, text = leading_relation(reason)
    if _is_prose(text, vocabulary) or not re.search(r"[-+*/^(=<>²\d]", reason):
        return False
    try:
        tree = parse(text, vocabulary)
    except NotationError:
        try:
            tree = parse(text, vocabulary, strict=False)
        except NotationError:
            return False
        strangers = tree.names - {*vocabulary.names, *FUNCTIONS, "pi"}
        if any(len(name) > 1 for name in strangers):
            return False
    signs = [node.signs if isinstance(node, Relation) else () for node in (tree, line)]
    return bool(relation) or signs[0] == signs[1]


def step_name(number: int, label: str | None) -> str:
    return f"Step {number}" + (f" of {label}" if label else "")


def _parts(step: Written) -> tuple[str, str, str]:
    """Return a step's relation, line and reason."""
    parts: list[Any] = list(step) if isinstance(step, tuple | list) else [step]
    if parts and all(isinstance(part, str) for part in parts):
        relation, line = leading_relation(parts[0])
        rest = [line, *parts[1:]] if line.strip() or not parts[0].strip() else parts[1:]
        if len(rest) in (1, 2):
            return relation or "==", rest[0], rest[1] if rest[1:] else ""
    raise NotationError(f"A step is ('line', 'reason') or ('<', 'line', 'reason'), not {step!r}.")
