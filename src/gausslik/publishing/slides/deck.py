"""Turn each Markdown source in a folder into a reveal.js page."""

import re
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Template
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

PAUSE = ". . ."
_NUMBER = re.compile(r"\(\d+\.\d+\)$")  # of the equation, after its last reason
_PAGE = Path(__file__).with_name("deck.html")


def _math(latex: str, options: Any = None) -> str:
    style = r"\displaystyle " if options and options["display_mode"] else ""
    return rf"\({style}{escape(latex)}\)"


def _fence(renderer: Any, tokens: Any, k: int, options: Any, env: Any) -> str:
    """Set `left & = right & reason` rows as a grid. Steps come one to a click."""
    kind, content = tokens[k].info.strip(), tokens[k].content
    if kind not in ("steps", "definitions"):
        return f"<pre>{escape(content.rstrip())}</pre>"
    rows = []
    for line in filter(str.strip, content.splitlines()):
        left, right, reason = [*re.split(r"(?<!\\)&", line, maxsplit=2), "", ""][:3]
        sides = [_math(side, {"display_mode": True}) for side in (left, "{}" + right)]
        cells = "".join(f'<span class="math">{side}</span>' for side in sides)
        words = _NUMBER.sub(r'<span class="number">\g<0></span>', reason.strip())
        cells += f'<span class="reason">{_MARKDOWN.renderInline(words)}</span>'
        rows.append(f'<div class="row">{cells}</div>')
    return f'<div class="rows {kind}">{"".join(rows)}</div>'


def _image(renderer: Any, tokens: Any, k: int, options: Any, env: Any) -> str:
    source, alt = escape(tokens[k].attrs["src"]), escape(tokens[k].content)
    if source.endswith(".html"):
        return f'<iframe src="{source}" title="{alt}"></iframe>'
    return f'<img src="{source}" alt="{alt}">'


_MARKDOWN = MarkdownIt("commonmark").enable("table")
_MARKDOWN.use(dollarmath_plugin, renderer=_math, double_inline=True, allow_labels=False)
_MARKDOWN.add_render_rule("fence", _fence)
_MARKDOWN.add_render_rule("image", _image)


def slides(source: str) -> str:
    """Return the HTML of the slides, which a line of three hyphens divides."""
    # Such a line would make a heading of the text above it, as Markdown has it.
    html = _MARKDOWN.render(re.sub(r"(?m)^(---|Note:|\. \. \.)[ \t]*$", r"\n\1\n", source))
    sections = []
    for part in html.split("<hr />"):
        shown, _, notes = part.partition("<p>Note:</p>")
        shown = shown.replace(f"<p>{PAUSE}</p>", '<br class="pause">')
        sections.append(f'<section>{shown}<aside class="notes">{notes}</aside></section>')
    return "\n".join(sections)


def _chapter(title: str) -> float:
    """Return the number with which a deck's title starts. One without goes last."""
    return float(found[0]) if (found := re.match(r"\d+(?=\. )", title)) else float("inf")


def write_decks(sources: Path, out: Path) -> None:
    """Write a deck into `out` for each source, and a page that lists them.

    Where `out` is a folder of the site, they link back to the book.
    """
    pages = {page.stem for page in out.parent.glob("book/*.html")}
    page, listed = Template(_PAGE.read_text(encoding="utf-8"), autoescape=True), {}
    for path in sorted(sources.glob("*.md")):
        try:
            source = path.read_text(encoding="utf-8-sig")
        except UnicodeError:
            raise ValueError(f"{path} is not UTF-8 text. Save it in that encoding.") from None
        title = heading[1] if (heading := re.search(r"(?m)^# (.+)", source)) else path.stem
        listed[f"{path.stem}.html"] = title
        chapter = path.stem if path.stem in pages else ""
        html = page.render(title=title, slides=slides(source), chapter=chapter)
        (out / f"{path.stem}.html").write_text(html, encoding="utf-8")
    listed = dict(sorted(listed.items(), key=lambda entry: _chapter(entry[1])))
    index = page.render(title="Slides", listed=listed, in_site=bool(pages))
    (out / "index.html").write_text(index, encoding="utf-8")
