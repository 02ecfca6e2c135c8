"""Look up the numbers that the site prints, so that the notebooks and the PDF print the same."""

from docutils import nodes
from sphinx.environment import BuildEnvironment

# The classes of an exercise that a reader is told of, in the order in which they are shown.
_TAGS = {
    "project": "open project",
    "pen": "pen and paper",
    "keyboard": "keyboard",
    "easy": "easy",
    "medium": "medium",
    "hard": "hard",
}


def chapter_prefix(env: BuildEnvironment, docname: str) -> str:
    """Return "3. " for chapter 3, and nothing for a page that has no number."""
    return "".join(f"{n}. " for n in env.toc_secnumbers.get(docname, {}).get("", ()))


def number(env: BuildEnvironment, docname: str, node: nodes.Element) -> str:
    """Return the number of a figure, equation, theorem or exercise, if it has one."""
    for numbers in env.toc_fignumbers.get(docname, {}).values():
        for name in node["ids"]:
            if name in numbers:
                return ".".join(map(str, numbers[name]))
    return ""


def box_kind(box: nodes.Element) -> str:
    """Return a word such as "theorem", and nothing for an ordinary box."""
    return box.get("realtype") or ("exercise" if box.get("type") == "exercise" else "")


def box_name(env: BuildEnvironment, docname: str, box: nodes.Element) -> str:
    """Return a name such as "Theorem 3.1", and nothing for an ordinary box."""
    return f"{box_kind(box).capitalize()} {number(env, docname, box)}".strip()


def tags(box: nodes.Element) -> str:
    """Return what an exercise needs and how hard it is, such as "keyboard · easy"."""
    return " · ".join(words for name, words in _TAGS.items() if name in box["classes"])
