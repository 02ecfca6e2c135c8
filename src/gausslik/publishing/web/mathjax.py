"""Set formulas as the book is built, by running the site's own MathJax in V8."""

import json
import re
from contextlib import suppress
from html import unescape
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from gausslik.edits import checksum

_MATHJAX = Path(__file__).parents[1] / "static" / "mathjax"
_FONT_FOLDER = "output/chtml/fonts/woff-v2"
FONTS = _MATHJAX / _FONT_FOLDER

_SCRIPTS = [_MATHJAX / "settings.js", Path(__file__).with_suffix(".js"), _MATHJAX / "tex-chtml.js"]
_PARTS = ["adaptors/liteDOM.js", "input/tex/extensions/boldsymbol.js"]

# Punctuation may stand on either side of the formula, in the same span.
_FORMULA = re.compile(r'(<span class="math">[^<\\]*)\\\(([^<]*)\\\)')
_GLYPH = re.compile(r"mjx-c[0-9A-F]+\b")
# The template leaves this empty, so it also marks a page that is still to be set.
_NO_STYLES = "<style data-formulas></style>"

# What MathJax has made so far: each formula's HTML, and its stylesheet under a key of its own.
_made: dict[str, str] = {}
_STYLES = "% the stylesheet"


class BadFormula(SphinxError, ValueError):
    category = "A formula cannot be set"


def _make(formulas: set[str]) -> None:
    """Set those that are new. The engine starts only if there are any."""
    new = sorted(formulas - _made.keys())
    if not new and _STYLES in _made:
        return
    from py_mini_racer import MiniRacer  # late, since V8's threads would not survive a fork

    with MiniRacer() as engine:
        parts = {name: (_MATHJAX / name).read_text(encoding="utf-8") for name in _PARTS}
        engine.eval(f"const parts = {json.dumps(parts)};")
        for script in _SCRIPTS:
            engine.eval(script.read_text(encoding="utf-8") + "\n;undefined")
        engine.eval("MathJax.startup.promise").get()  # type: ignore[union-attr]
        results = engine.call("setAll", new)
        _made[_STYLES] = " ".join(engine.call("allStyles").split())
    for latex, result in zip(new, results, strict=True):
        if "error" in result:
            raise BadFormula(f"{result['error']}, in ${latex}$")
        _made[latex] = result["html"]


def _formulas(html: str) -> set[str]:
    return {unescape(found[2]) for found in _FORMULA.finditer(html)}


def set_formulas(html: str) -> str:
    r"""Set each ``<span class="math">\(...\)</span>``, with MathML for screen readers."""
    _make(_formulas(html))
    return _FORMULA.sub(lambda found: found[1] + _made[unescape(found[2])], html)


def stylesheet(html: str, fonts: str) -> str:
    """Return the CSS that the set formulas in ``html`` need. ``fonts`` is the URL of `FONTS`."""
    _make(set())
    used = set(_GLYPH.findall(html))
    rules = re.findall(r"[^{}]+{[^}]*}", _made[_STYLES])
    needed = (rule for rule in rules if used.issuperset(_GLYPH.findall(rule)))
    return "".join(needed).replace('url("FONTS/', f'url("{fonts}/')


def _finish(html: str, root: str) -> str:
    html = set_formulas(html)
    css = stylesheet(html, f"{root}_static/mathjax/{_FONT_FOLDER}")
    return html.replace(_NO_STYLES, f"<style data-formulas>{css}</style>", 1)


def set_pages(app: Sphinx, error: Exception | None) -> None:
    """Set the pages that this build wrote, all at once, so that no formula is set twice."""
    if error or app.builder.format != "html":
        return
    site = Path(app.outdir)
    pages = {path: path.read_text(encoding="utf-8") for path in site.rglob("*.html")}
    pages = {path: html for path, html in pages.items() if _NO_STYLES in html}
    version = checksum(b"".join(path.read_bytes() for path in _SCRIPTS))[:12]
    cache = Path(app.doctreedir, f"formulas-{version}.json")
    if cache.exists():
        _made.update(json.loads(cache.read_bytes()))
    known = len(_made)
    with suppress(BadFormula):  # it is met again below, where its page can be named
        _make(_formulas("".join(pages.values())))
    for path, html in pages.items():
        try:
            html = _finish(html, root="../" * (len(path.relative_to(site).parts) - 1))
        except BadFormula as bad:
            raise BadFormula(f"{path.stem}: {bad}") from None
        path.write_text(html, encoding="utf-8")
    if len(_made) > known:  # whole or not at all, in case the build is interrupted
        cache.with_suffix(".part").write_text(json.dumps(_made), encoding="utf-8")
        cache.with_suffix(".part").replace(cache)
