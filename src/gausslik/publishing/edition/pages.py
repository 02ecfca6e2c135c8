"""Write an edition's front page, and reword what the book says of its own order."""

import re

from gausslik.algebra.decision import with_and
from gausslik.publishing.edition.contents import Contents
from gausslik.publishing.edition.settings import Edition, titles

FRONT = "front.txt"  # the lecturer's words, under a name that Sphinx does not take for a page
FURTHER = "Further reading"

_PART = re.compile(r"\bPart\s+([IVX]+)\b")
_INSTALLING = re.compile(
    r"^## (Install it|Work in the notebooks|Build the website)\n.*?(?=^## )",
    re.MULTILINE | re.DOTALL,
)
_COVERS = re.compile(r"covers (?:Part ([IVX]+)|chapter (\d+)) of (\*[^*]+\*)(?: \(chapters.*?\))?")


def plain(text: str) -> str:
    r"""Escape text, so that Markdown shows it as it is.

    >>> print(plain("R&D <b>"))
    R\&D \<b\>
    """
    return re.sub(r"[][\\`*_{}<>#$&!|~]", r"\\\g<0>", text)


def without_parts(text: str, book: Contents) -> str:
    """Name the book's parts by title, since an edition has no "Part II"."""
    names = {part.numeral: part.title for part in book.parts}

    def reword(found: re.Match[str]) -> str:
        before = text[: found.start()]
        opens_sentence = before.endswith("\n\n") or before.rstrip().endswith((".", "?", ".**"))
        words = f"{'The' if opens_sentence else 'the'} part “{names[found[1]]}”"
        in_heading = before.rpartition("\n")[2].startswith("#")
        return words if in_heading else f"{{ref}}`{words} <book-parts>`"

    return _PART.sub(reword, text)


def for_a_class(running: str) -> str:
    """Cut from "How to run the book" what would install the original, with all its solutions."""
    held_back = (
        "In this course, a chapter gets its self-checks and solutions once they are released."
    )
    return _INSTALLING.sub("", running).replace("\n## ", f"\n{held_back}\n\n## ", 1)


def assignment_wording(text: str, book: Contents, variance: str = "phi") -> str:
    """Name by title the chapters that one of the book's assignments covers."""

    def reword(found: re.Match[str]) -> str:
        parts = {part.numeral: part.chapters for part in book.parts}
        names = parts.get(found[1], []) if found[1] else book.chapters[int(found[2]) - 1 :][:1]
        quoted = [f"“{titles(book.path(name).read_text('utf-8'))[0]}”" for name in names]
        return f"covers {with_and(quoted)} from {found[3]}" if quoted else found[0]

    if variance != "phi" and _COVERS.search(text):
        text = text.replace("As in the book,", "Here")
        text = _COVERS.sub(r"writes any variance $\\sigma^2$ as $\\phi$. It \g<0>", text)
    return _COVERS.sub(reword, text)


def _links(names: list[str], start: int) -> str:
    return "\n".join(f"{number}. {{doc}}`{name}`" for number, name in enumerate(names, start))


def _solutions(edition: Edition) -> str:
    order = [*edition.names, *edition.book.pages]
    released = [name for name in dict.fromkeys(order) if name in edition.released]
    if not released or set(released) >= set(order):
        return ""
    links = with_and([f"{{doc}}`{name}`" for name in released])
    words = f"So far, solutions and self-checks are released for these alone: {links}."
    return f":::{{container}} with-solutions\n{words}\n:::"


def _parts(edition: Edition) -> str:
    """List the chapters of each of the book's parts, by their numbers in the edition."""
    numbers = {name: k for k, name in enumerate([*edition.names, *edition.further], 1)}
    lines = []
    for part in edition.book.parts:
        held = [str(number) for name, number in numbers.items() if name in part.chapters]
        lines.append(f"- “{part.title}”: chapter{'s' * (len(held) > 1)} {with_and(held)}")
    return "\n".join(lines)


def front_page(edition: Edition, book_title: str) -> str:
    blocks = [f"(home)=\n# {plain(edition.title)}"]
    if edition.front:
        blocks.append(f"```{{include}} {FRONT}\n```")
    blocks += ["## Chapters", _links(edition.names, 1)]
    # As raw HTML, this stays out of the notebooks and the PDF, where it would lead nowhere.
    slides = '<p>The lectures have <a href="../slides/index.html">slides</a>.</p>'
    blocks += [f"```{{raw}} html\n{slides}\n```", _solutions(edition)]
    if edition.further:
        blocks += [
            f"## {FURTHER}",
            "The course leaves these chapters out, but sometimes cites them. They are on its "
            "website and among its notebooks, and not in print.",
            _links(edition.further, len(edition.names) + 1),
        ]
    blocks += [
        "(book-parts)=\n## About this edition",
        f"This is an edition of *{book_title}*, an executable textbook. "
        "The text speaks of the original's parts, which here hold these chapters.",
        _parts(edition),
    ]
    if own := [f"{{doc}}`{chapter.name}`" for chapter in edition.chapters if chapter.is_own]:
        blocks.append(f"Written for this course: {with_and(own)}.")
    return "\n\n".join(filter(None, blocks)) + "\n"
