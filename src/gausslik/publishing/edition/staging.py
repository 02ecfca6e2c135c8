"""Assemble the book and a lecturer's files as one source folder, in the user's cache."""

import contextlib
import io
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs
import yaml
from sphinx.util import texescape

from gausslik import book, variance
from gausslik.coursework.attachments import named_in
from gausslik.edits import checksum
from gausslik.publishing.edition import pages
from gausslik.publishing.edition.settings import FILE, Edition
from gausslik.publishing.edition.yaml_lines import EditionError, read_text
from gausslik.publishing.slides import PLANS

DECKS = "decks"
_QUOTES = "Put a caption in single quotes if it holds a backslash or a colon."


@contextlib.contextmanager
def staged(edition: Edition) -> Iterator[Path]:
    """Make the edition stand in for the book, in this process and in the kernels that it starts."""
    key = checksum(os.fsencode(f"{edition.book.root}\n{edition.folder.resolve()}"))[:12]
    symbol = edition.variance.partition("^")[0]
    root = platformdirs.user_cache_path("gausslik") / f"edition-{key}-{symbol}"
    _assemble(edition, root)
    variables = {book.ROOT_VARIABLE: str(root), variance.VARIABLE: edition.variance}
    originals = {root / copy: path for copy, path in _own_pages(edition).items()}
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        with contextlib.redirect_stderr(_Errors(originals)):
            yield root
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def attachments(page: Path) -> list[Path]:
    """Return the data and pictures that a page names, by their paths from its folder."""
    try:
        named = named_in(book.cells(page), page)
    except yaml.YAMLError as error:
        raise EditionError(
            f"{page}: the options of a cell are not valid YAML. {_QUOTES}\n{error}"
        ) from None
    # A link to another chapter names its source, which holds its solutions.
    return [path for path in named if path.suffix != ".md" and path.name != FILE]


def _own_pages(edition: Edition) -> dict[Path, Path]:
    """Return the lecturer's Markdown files, by the paths of their copies."""
    found = {Path("book", f"{c.name}.md"): c.path for c in edition.chapters if c.is_own}
    plans = [c.path.parent / PLANS / c.path.name for c in edition.chapters if c.is_own]
    found |= {Path("book", PLANS, plan.name): plan for plan in plans if plan.is_file()}
    found |= {Path(DECKS, path.name): path for path in edition.slides}
    return found | ({Path("book", pages.FRONT): edition.front} if edition.front else {})


class _Errors(io.StringIO):
    """Makes Sphinx's errors name the lecturer's files, or they would mend our copies."""

    def __init__(self, originals: dict[Path, Path]) -> None:
        super().__init__()
        self.originals, self.stream = originals, sys.stderr

    def write(self, text: str) -> int:
        for copy, path in self.originals.items():
            pattern = re.escape(str(copy.with_suffix(""))) + r"(\.md|\.txt)?(\.rst)?(?![\w.-])"
            text = re.sub(pattern, str(path).replace("\\", r"\\"), text)
        return self.stream.write(text)


def _assemble(edition: Edition, root: Path) -> None:
    config = yaml.safe_load((edition.book.root / "_config.yml").read_bytes())
    texts = {Path("book", "index.md"): pages.front_page(edition, config["title"])}
    for name in edition.book.pages:
        text = pages.without_parts(read_text(edition.book.path(name)), edition.book)
        texts[Path("book", f"{name}.md")] = pages.for_a_class(text) if name == "running" else text
    for plan in (edition.book.root / "book" / PLANS).glob("*.md"):
        texts[Path("book", PLANS, plan.name)] = read_text(plan)
    texts |= {copy: read_text(path) for copy, path in _own_pages(edition).items()}
    texts[Path("_config.yml")] = yaml.safe_dump(_config(edition, config))
    texts[Path("_toc.yml")] = yaml.safe_dump(_toc(edition))
    files = {name: text.encode() for name, text in texts.items()}
    files[Path("book", "references.bib")] = (edition.book.root / "book/references.bib").read_bytes()

    carried = {}
    for copy, page in _own_pages(edition).items():
        carried[copy] = [_attach(files, page, name, copy.parent) for name in attachments(page)]
    # A page that is left out, a solution that is taken back or a file that is no longer named
    # must not linger in what was written before.
    outline = [edition.names, edition.released, {str(k): carried[k] for k in carried}]
    files[Path(book.EDITION_MARK)] = json.dumps(outline, default=str).encode()
    if _differs(root / book.EDITION_MARK, files[Path(book.EDITION_MARK)]):
        _forget_output(root)

    changed = _synchronise(root, files)
    for copy in carried:
        if changed.intersection(carried[copy]):
            (root / copy).touch()  # so that Sphinx runs it on the new data


def _attach(files: dict[Path, bytes], page: Path, name: Path, folder: Path) -> Path:
    if name.anchor or ".." in name.parts:
        raise EditionError(
            f"{page} names {name}, which readers would not have. Put that file in the same "
            "folder or in one below it, and name it from there."
        )
    content = (page.parent / name).read_bytes()
    if files.setdefault(folder / name, content) != content:
        raise EditionError(f"{page} names {name}, and so does another page. Rename one file.")
    return folder / name


def _differs(path: Path, content: bytes) -> bool:
    return not path.is_file() or path.read_bytes() != content


def _forget_output(root: Path) -> None:
    """Remove what was written, and keep the executed pages from which to write it again."""
    for folder in [*root.glob("_build/html*"), *root.glob("_build/latex*")]:
        shutil.rmtree(folder)
    for stamp in root.glob("_build/.doctrees/*.stamp"):
        stamp.unlink()


def _synchronise(root: Path, files: dict[Path, bytes]) -> set[Path]:
    """Write only the files that differ, as Sphinx runs whatever is newer. Return those."""
    for path in [*root.glob("book/**/*"), *root.glob(f"{DECKS}/**/*")]:
        if path.is_file() and path.relative_to(root) not in files:
            path.unlink()
    changed = {name for name, content in files.items() if _differs(root / name, content)}
    for name in changed:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(files[name])
    return changed


def _toc(edition: Edition) -> dict[str, Any]:
    def listed(names: list[str]) -> list[dict[str, str]]:
        return [{"file": f"book/{name}"} for name in names]

    parts = [
        {"numbered": 2, "chapters": listed(edition.names)},
        {"caption": pages.FURTHER, "numbered": 2, "chapters": listed(edition.further)},
    ]
    for caption, names in edition.book.back_matter.items():
        parts.append({"caption": caption, "chapters": listed(names)})
    return {"format": "jb-book", "root": "book/index", "parts": [p for p in parts if p["chapters"]]}


def _config(edition: Edition, config: dict[str, Any]) -> dict[str, Any]:
    def docnames(names: list[str]) -> list[str]:
        return [f"book/{name}" for name in names]

    own = [chapter.name for chapter in edition.chapters if chapter.is_own]
    withheld = [name for name in ["index", *own, *edition.book.pages] if _withholds(edition, name)]
    texescape.init()
    name = "-".join(re.findall(r"[a-z0-9]+", edition.title.lower()))[:60] or "edition"
    config["title"] = config["project"] = edition.title
    config["latex"]["latex_documents"] = {
        "targetname": f"{name}.tex",
        "title": texescape.escape(edition.title, "xelatex"),
    }
    config["execute"]["run_in_temp"] = False  # a chapter reads the data beside it
    config["sphinx"]["config"]["extensions"].append("gausslik.publishing.edition.extension")
    config["sphinx"]["config"] |= {
        "gausslik_withheld": docnames(withheld),
        "gausslik_further": docnames(edition.further),
        "gausslik_own": docnames(own),
    }
    return config


def _withholds(edition: Edition, name: str) -> bool:
    """A page with no exercise may still speak of solutions, as it should if any are released."""
    if name in edition.released:
        return False
    if not edition.released or name in [*edition.names, *edition.further]:
        return True
    return name != "index" and "{exercise" in read_text(edition.book.path(name))
