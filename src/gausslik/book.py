"""Find the book's source files and read their cells and section titles."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from gausslik import variance

# Cell outputs of this type hold plain data, which the site and the PDF typeset themselves.
MIME = "application/vnd.gausslik+json"

# A build names its own copy of the book here, so that its kernels read that copy.
ROOT_VARIABLE = "GAUSSLIK_BOOK"
# An edition is assembled as a book of its own, with this file at its root.
EDITION_MARK = "edition.json"

FRONT_MATTER = re.compile(r"\A(---[ \t]*\n.*?\n)---[ \t]*\n", re.DOTALL)
_TITLE = re.compile(r"^# (.+)$", re.MULTILINE)
_HEADING = re.compile(r"^\((?P<label>[\w-]+)\)=\n+#+ (?P<title>.+)$", re.MULTILINE)
_EXERCISE = re.compile(r"^(:::+){exercise}.*?^:label: (\S+)$(.*?)^\1$", re.DOTALL | re.MULTILINE)
_OPTIONS = re.compile(r"\A(?:---\n(.*?)^---\n|((?:\s*:[^\n]*\n)+))?", re.DOTALL | re.MULTILINE)

_STAND_IN = re.compile(r"^(\s*)[%#] σ²:(?: |$)")
_HAS_PHI = re.compile(r"\A---\n(?:(?!---\n).*\n)*?variance: phi\n")
_FIRST_CODE = re.compile(r"^```+{code-cell}.*\n(---\n(.*\n)*?---\n|(:.*\n)*)", re.MULTILINE)
_USE_SIGMA = f'from gausslik.variance import use_symbol\n\nuse_symbol("{variance.SIGMA}")\n\n'
# Fences and roles, such as {eval}`…`, are matched only to be passed over.
_TO_TYPE = re.compile(
    r"""^\ *```+ | \}`[^`]+` | (`[^`]+`) | ^check\(\s*"[^"]+",\s*(\[?".*)""",
    re.MULTILINE | re.VERBOSE,
)


def root() -> Path:
    """Return the folder that holds ``_config.yml`` and ``book/``."""
    if ROOT_VARIABLE in os.environ:
        return Path(os.environ[ROOT_VARIABLE])
    package = Path(__file__).parent
    return package / "_book" if (package / "_book").is_dir() else package.parents[1]


def is_edition() -> bool:
    """Say whether a lecturer's edition stands in for the book."""
    return (root() / EDITION_MARK).is_file()


def pages() -> list[Path]:
    """Return every page of the book."""
    return sorted((root() / "book").glob("*.md"))


def read(page: Path) -> str:
    """Return a page's MyST, in the symbol that was chosen for the variance."""
    return in_symbol(variance.chosen(), page.read_text(encoding="utf-8-sig"))


def body(page: Path) -> str:
    """Return what `read` does, without the page's header."""
    return FRONT_MATTER.sub("", read(page))


@lru_cache(maxsize=64)
def in_symbol(symbol: str, source: str) -> str:
    r"""Return a page's MyST as it would have been written with a symbol for the variance.

    With σ², lines that start ``% σ²:``, or ``# σ²:`` in code, replace as many lines above them.
    The rest is rewritten only if the page's header says ``variance: phi``.

    >>> in_symbol("sigma^2", "We write φ.\n% σ²: We write σ².\nThe angle is φ.")
    'We write σ².\nThe angle is φ.'
    """
    is_rewritten = symbol == variance.SIGMA and _HAS_PHI.match(source)
    rewritten = _in_sigma(source) if is_rewritten else source
    lines = zip(source.split("\n"), rewritten.split("\n"), strict=True)
    page: list[str] = []
    for is_stand_in, run in groupby(lines, lambda pair: bool(_STAND_IN.match(pair[0]))):
        if not is_stand_in:
            page += [line for _, line in run]
        elif symbol == variance.SIGMA:
            own = [_STAND_IN.sub(r"\1", line) for line, _ in run]
            page[-len(own) :] = filter(str.strip, own)  # an empty one only removes a line
    text = "\n".join(page)
    # The page's own code makes the choice, so that its notebook does too.
    return _FIRST_CODE.sub(lambda head: head[0] + _USE_SIGMA, text, 1) if is_rewritten else text


def _in_sigma(source: str) -> str:
    """Python keeps the name ``phi``. It changes only in backquotes, and in a solution's answer."""

    def typed(found: re.Match[str]) -> str:
        formula = found[1] or found[2] or ""
        return found[0].removesuffix(formula) + variance.names_in_sigma(formula)

    return _TO_TYPE.sub(typed, variance.symbols_in_sigma(source))


@dataclass(frozen=True)
class Cell:
    """A stretch of prose, or a block of code with its options."""

    cell_type: str
    source: str
    metadata: dict[str, Any]


def cells(page: Path) -> list[Cell]:
    """Return a MyST file's notebook cells, as jupytext would after two seconds of loading."""
    import yaml
    from markdown_it import MarkdownIt

    text = body(page)
    lines, found, done = text.split("\n"), [], 0
    for block in MarkdownIt().disable("inline").parse(text):
        if block.map and not block.level and (kind := re.match(r"{(code|raw)-cell}", block.info)):
            found += _prose(lines[done : block.map[0]])
            _, fenced, marked, code = _OPTIONS.split(block.content, maxsplit=1)
            options = yaml.safe_load(fenced or re.sub(r"(?m)^\s*:", "", marked or "")) or {}
            found.append(Cell(kind[1], code.strip("\n"), options))
            done = block.map[1]
    return found + _prose(lines[done:])


def _prose(lines: list[str]) -> list[Cell]:
    parts = re.split(r"(?m)^\+\+\+.*$", "\n".join(lines))
    return [Cell("markdown", part.strip("\n"), {}) for part in parts if part.strip()]


def wording(label: str) -> str:
    """Return the text of the book's exercise with this label, or nothing if it has none."""
    return _wordings(root()).get(label, "")


@cache  # a grader builds its questions again for each student
def _wordings(_root: Path) -> dict[str, str]:
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages())
    return {label: words for _, label, words in _EXERCISE.findall(text)}


def list_names(wording: str, count: int) -> list[str]:
    """Return the names in the last list of `count` that an exercise's wording sets as code.

    >>> list_names("Fit `[x, y]` at `[0, 1]`. Answer with `[b, m]`.", 2)
    ['b', 'm']
    """
    lists = re.findall(r"`\[([^\W\d]\w*(?:, *[^\W\d]\w*)*)\]`", wording)
    named = (re.split(", *", names) for names in reversed(lists))
    return next((names for names in named if len(names) == count), [])


def notebook_anchor(heading: str) -> str:
    """Return the anchor by which JupyterLab finds a heading of an exported notebook.

    It does not undo a link's escapes, so a heading that needs any is found by its cell's id.

    >>> notebook_anchor("But why square?"), notebook_anchor("Where did the 2π go?")
    ('But-why-square?', 'cell-id=Where-did-the-2-go')
    """
    anchor = heading.replace(" ", "-")
    if re.fullmatch(r"[\w?,:.!-]+", anchor, flags=re.ASCII):
        return anchor
    return "cell-id=" + re.sub(r"[^\w-]", "", anchor, flags=re.ASCII)[:64]


def notebook_link(page: str, heading: str) -> str:
    """Return the link to a heading in an exported notebook."""
    return f"{page}.ipynb#{notebook_anchor(heading)}"


@dataclass(frozen=True)
class Section:
    """A labelled heading of the book."""

    label: str
    page: str
    title: str
    chapter: str = ""  # in an edition, whose order may change, its title stands for its number

    def __str__(self) -> str:
        if self.chapter:
            return f"“{self.title}”" + f", in “{self.chapter}”" * (self.chapter != self.title)
        number = self.page.partition("-")[0]
        chapter = f"chapter {int(number)}, " if number.isdigit() else ""
        return f"{chapter}“{self.title}”"

    @property
    def notebook_link(self) -> str:
        return notebook_link(self.page, self.title)

    @property
    def site_link(self) -> str:
        return f"{self.page}.html#{self.label}"


def sections() -> Iterator[Section]:
    """Yield every labelled heading."""
    for page in pages():
        text = body(page)
        title = _TITLE.search(text) if is_edition() else None
        chapter = title[1].strip() if title else ""
        for heading in _HEADING.finditer(text):
            yield Section(heading["label"], page.stem, heading["title"].strip(), chapter)


def section(label: str) -> Section:
    """Return the heading that stands under ``(label)=``."""
    for found in sections():
        if found.label == label:
            return found
    raise ValueError(f"No heading of the book has the label ({label})= above it.")
