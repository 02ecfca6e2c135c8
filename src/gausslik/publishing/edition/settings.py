"""Read and check ``edition.yml``."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from gausslik.book import FRONT_MATTER
from gausslik.publishing.edition.contents import LEFT_OUT, Contents, read_contents
from gausslik.publishing.edition.yaml_lines import EditionError, Value, parse, read_text, suggest

FILE = "edition.yml"
FORMAT = 1
KEYS = ("format", "title", "front", "variance", "chapters", "solutions", "slides", "url")
VARIANCES = ("phi", "sigma^2")

_FENCED = re.compile(r"^(`{3,}).*?^\1", re.DOTALL | re.MULTILINE)
_HEADER = """---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3}
---"""


@dataclass(frozen=True)
class Chapter:
    name: str
    path: Path
    is_own: bool
    needs: list[str]
    place: str  # where edition.yml lists it


@dataclass(frozen=True)
class Edition:
    folder: Path
    book: Contents
    title: str
    front: Path | None
    variance: str
    chapters: list[Chapter]
    released: list[str]  # the pages whose solutions are shown
    slides: list[Path]
    url: str

    @property
    def names(self) -> list[str]:
        return [chapter.name for chapter in self.chapters]

    @property
    def further(self) -> list[str]:
        """The book's other chapters, which are numbered on from the edition's own."""
        return [name for name in self.book.chapters if name not in self.names]

    @property
    def unreleased(self) -> list[str]:
        pages = dict.fromkeys([*self.names, *self.book.pages])
        return [name for name in pages if name not in self.released]

    def with_all_released(self) -> "Edition":
        return replace(self, released=self.released + self.unreleased)


def read(folder: Path) -> Edition:
    """Return the edition in a folder, or raise an error that gives the line of a mistake."""
    file = folder if folder.name == FILE else folder / FILE
    if not file.is_file():
        raise EditionError(f"There is no {file}. To start one, run: gausslik edition DIR")
    whole, book = parse(read_text(file), file), read_contents()
    if (version := whole.fields().get("format")) and version.text("format") != str(FORMAT):
        raise version.error(f"this gausslik reads format {FORMAT}. A later one needs an upgrade.")
    fields = whole.fields(KEYS)
    for key in ("title", "chapters"):
        if key not in fields:
            raise EditionError(f"{file} needs a line that starts with '{key}:'.")
    chapters = _chapters(fields["chapters"], book)
    pages = [chapter.name for chapter in chapters if chapter.is_own] + book.pages
    return Edition(
        folder=file.parent,
        book=book,
        title=fields["title"].text("title"),
        front=_front(fields["front"]) if "front" in fields else None,
        variance=_variance(fields["variance"]) if "variance" in fields else VARIANCES[0],
        chapters=chapters,
        released=_released(fields["solutions"], pages) if "solutions" in fields else [],
        slides=_slides(fields["slides"]) if "slides" in fields else [],
        url=_url(fields["url"]) if "url" in fields else "",
    )


def titles(text: str) -> list[str]:
    """Return the headings of the first rank in some Markdown."""
    return re.findall(r"(?m)^# +(.+)", _FENCED.sub("", FRONT_MATTER.sub("", text)))


def _variance(value: Value) -> str:
    if (symbol := value.text("variance")) not in VARIANCES:
        raise value.error(f"variance must be {' or '.join(VARIANCES)}, not {symbol}.")
    return symbol


def _url(value: Value) -> str:
    if not re.match(r"https?://", url := value.text("url")):
        raise value.error("url must start with https:// or http://.")
    return url


def _markdown_file(value: Value, what: str) -> Path:
    path = value.file.parent / value.text(what).replace("\\", "/")
    if path.suffix != ".md":
        raise value.error(f"{what} must be a Markdown file, whose name ends in .md.")
    if not path.is_file():
        beside = sorted(other.name for other in path.parent.glob("*.md"))
        raise value.error(f"there is no file {path}. {suggest(path.name, beside) * bool(beside)}")
    return path


def _front(value: Value) -> Path:
    path = _markdown_file(value, "front")
    if titles(read_text(path)):
        raise value.error(f"{path.name} stands under the title, so start its headings with ##.")
    return path


def _slides(value: Value) -> list[Path]:
    decks: dict[str, Path] = {}
    for entry in value.entries("slides"):
        path = _markdown_file(entry, "a deck")
        if path.stem.lower() in (*decks, "index"):
            raise entry.error(f"the name {path.stem} is taken. Rename the file.")
        decks[path.stem.lower()] = path
    return list(decks.values())


def _page(value: Value, names: list[str]) -> str:
    """Return the page that an entry names. One's own may be named by its file."""
    typed = value.text("a chapter")
    if (name := Path(typed).name.removesuffix(".md")) not in names:
        raise value.error(f"there is no chapter {typed}. {suggest(name, names)}")
    return name


def _released(value: Value, pages: list[str]) -> list[str]:
    if value.is_list:
        return [_page(entry, pages) for entry in value.entries("solutions")]
    answer = value.text("solutions").lower()
    if answer not in ("true", "yes", "false", "no"):
        raise value.error("solutions must be true, false, or a list such as [02-likelihood].")
    return pages if answer in ("true", "yes") else []


def _chapters(value: Value, book: Contents) -> list[Chapter]:
    paths: dict[str, tuple[Path, Value]] = {}
    for entry in value.entries("chapters"):
        typed = entry.text("a chapter")
        if typed in book.chapters:
            path = book.path(typed)
        else:
            path = _own_file(entry, book, taken=[*paths, *book.pages, *LEFT_OUT])
        paths[path.stem] = path, entry
    if not paths:
        raise value.error("chapters is empty. List at least one.")
    known, chapters = list(dict.fromkeys([*paths, *book.chapters])), []
    for name, (path, entry) in paths.items():
        is_own = name not in book.chapters
        needs = _check_own(path, known) if is_own else book.needs[name]
        chapters.append(Chapter(name, path, is_own, needs, entry.place))
    return chapters


def _own_file(entry: Value, book: Contents, taken: list[str]) -> Path:
    typed, folder = entry.text("a chapter"), entry.file.parent
    if typed in book.pages:
        raise entry.error(f"{typed} is no chapter. Every edition has it at the back, unlisted.")
    is_books = typed.removesuffix(".md") in book.chapters and not (folder / typed).exists()
    if is_books or not Path(typed).suffix:
        choices = [*book.chapters, *sorted(path.name for path in folder.glob("*.md"))]
        raise entry.error(f"the book has no chapter {typed}. {suggest(typed, choices)}")
    path = _markdown_file(entry, "a chapter of your own")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", path.stem):
        raise entry.error(f"{path.stem} becomes a web address. Use only a-z, digits, - and _.")
    if path.stem.lower() in map(str.lower, taken):
        raise entry.error(f"another page is already called {path.stem}. Rename your file.")
    return path


def _check_own(path: Path, known: list[str]) -> list[str]:
    """Check that a lecturer's file is a chapter, and return the chapters that it says it needs."""
    text = read_text(path)
    header = FRONT_MATTER.match(text)
    fields = parse(header[1], path).fields() if header else {}
    is_notebook = "kernelspec" in fields and {"file_format", "jupytext"} & set(fields)
    if "{code-cell}" in text and not is_notebook:
        raise EditionError(f"{path}, line 1: a chapter with code must start with\n{_HEADER}")
    if (count := len(titles(text))) != 1:
        raise EditionError(
            f"{path} has {count} lines that start with '# '. A chapter has one, its title, "
            "and its sections start with '## '."
        )
    entries = fields["needs"].entries("needs") if "needs" in fields else []
    return [_page(entry, known) for entry in entries]
