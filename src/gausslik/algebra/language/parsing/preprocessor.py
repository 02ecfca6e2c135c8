r"""Reduce LaTeX and Unicode to a few signs, by a row of small rules. None knows a declared name.

>>> print(preprocess(r"$\frac12 \cdot \hat{\beta}²$").text.replace(BREAK, ""))
⅟{1}{2} * β̂^{2}
"""

import re
import unicodedata

from ..errors import NotationError
from ..functions import BARE
from .source_map import Source

BREAK = "\N{INVISIBLE TIMES}"  # ends a word, but is no space
JOIN = "\N{WORD JOINER}"  # a word may not be split here

GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"
}
GREEK |= {letter: GREEK[letter.lower()].title() for letter in "ΓΔΘΞΠΣΦΨΩ"}
GREEK |= {"λ": "lambda", "Λ": "Lambda", "ε": "varepsilon", "ℓ": "ell"}
# Unicode puts an accent after its letter.
ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde", "\u20f0": "star"}

_LETTERS = {name: letter for letter, name in GREEK.items()}
_LETTERS |= {"varphi": "φ", "epsilon": "ε", "vartheta": "θ"}
_MARKS = {"hat": "\u0302", "bar": "\u0304", "overline": "\u0304", "tilde": "\u0303"}
_COMMANDS = {
    **{name: BREAK + name + BREAK for name in (*BARE, "max", "min", "E", "Var", "Cov")},
    **dict.fromkeys(["cdot", "times", "ast"], "*"),
    **dict.fromkeys(["frac", "dfrac", "tfrac"], "⅟"),
    **dict.fromkeys(["binom", "dbinom", "tbinom"], "⒞"),
    **{"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!="},
    **{"lt": "<", "gt": ">", "div": "/", "infty": "∞", "sqrt": "√", "partial": "∂"},
    **{"sum": "∑", "prod": "∏", "int": "∫", "vert": "|", "Vert": "‖", "prime": "'"},
    **{"lvert": f"{BREAK}abs(", "rvert": ")", "lVert": "‖", "rVert": "‖"},
}
_SIGNS = (
    {"−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "∙": "*", "•": "*", "÷": "/"}
    | {"⁄": "/", "∕": "/", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "′": "'"}
    | {"’": "'", "∣": "|", "∥": "‖", "（": "(", "）": ")", "，": ",", "\u200b": "", "\ufeff": ""}
)
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱʲᵏᵐᵖˣʸᵃᵇᵗ", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₘₚₜₓₐ"


def with_backslashes(text: str) -> str:
    r"""In a Python string with no r before it, ``\frac`` starts with a form feed. Mend that."""
    return lost_backslashes(Source.typed(text)).text


def lost_backslashes(source: Source) -> Source:
    for control, letter, rest in (
        ("\a", "a", "lpha|st|rg"),
        ("\b", "b", "eta|ar|inom|ig|oldsymbol"),
        ("\f", "f", "rac"),
        ("\r", "r", "ho|ight|vert|Vert"),
        ("\t", "t", "au|heta|imes|op|ilde|ext|frac"),
        ("\v", "v", "ar|ert"),
    ):
        source = source.sub(f"{control}(?={rest})", f"\\{letter}")
    return source


def layout(source: Source) -> Source:
    """Drop what only places a formula on the page, and a full stop after it."""
    source = source.sub(r"\\\\\s*$|[$`]|&(?=\s*[=<>\\])|(?<==)\s*&|\\[()\[\]!]", "")
    source = source.sub(r"\\(displaystyle|textstyle|limits|nolimits)(?![a-z])\s*", "")
    return source.sub(r"\\[,;: ]|\\q?quad|~", " ").sub(r"(?<!\.)\.\s*$", "")


def sized_brackets(source: Source) -> Source:
    r"""``\left( \right)`` are brackets. ``\left. f \right|_{m=0}`` is a value at a point."""
    source = source.sub(r"\\right\|(?=_)", "⟭")
    source = source.replace({r"\left.": "⟬", r"\left|": r"\lvert ", r"\right|": r"\rvert "})
    source = source.sub(r"\\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])\s*(.?)", r"\1")
    return source.replace({r"\{": "(", r"\}": ")", r"\|": "‖"})


def transposes(source: Source) -> Source:
    mark = r"\\top|\\intercal|\\mathsf\s*\{?T\}?|⊤"
    return source.sub(rf"\^\s*(\{{\s*({mark})\s*\}}|{mark})|ᵀ", f".T{BREAK}")


def greek_commands(source: Source) -> Source:
    return source.sub(r"\\([a-zA-Z]+)", lambda found: _LETTERS.get(found[1], found[0]))


def fonts(source: Source) -> Source:
    r"""``\mathrm{RSS}`` is the word RSS. An upright d is a derivative's."""
    font = r"\\(?:math(?:rm|it|bf|bb|sf|tt|cal)|text(?:rm|it|bf)?|operatorname\*?|boldsymbol|bm)"
    source = source.sub(r"\\_", "_").sub(r"\\mathrm\s*\{d\}", "∂")
    source = source.sub(rf"{font}(?:\s*\{{([^{{}}]*)\}}|\s+(\w)|(?![a-zA-Z])(\w))", r"\1\2\3")
    return source.sub(r"\\?\barg\s*\\?(max|min)", r"arg\1")


def accents(source: Source) -> Source:
    r"""``\bar{x}`` is x̄, and ``m^*`` is mstar."""

    def marked(found: re.Match[str]) -> str:
        return JOIN.join(found[2] or found[3]) + _MARKS[found[1]]

    command = r"\\(?:wide)?(hat|bar|overline|tilde)"
    source = source.sub(rf"({command}\s*\{{\w+)\^(2|\{{2\}})\}}", r"\1}^{2}")
    source = source.sub(rf"{command}(?:\s*\{{\s*(\w+)\s*\}}|(?![a-zA-Z])\s*(\w))", marked)
    return source.sub(r"\^(\*|\{\*\})", "\u20f0")


def other_commands(source: Source) -> Source:
    def sign(found: re.Match[str]) -> str:
        if found[1] in ("dots", "ldots", "cdots"):
            raise NotationError("Dots cannot be checked. Write a sum, as in sum(x[i], i, 1, n).")
        if found[1] not in _COMMANDS:
            raise NotationError(f"Cannot read the LaTeX command {found[0][:30]}.")
        return _COMMANDS[found[1]]

    return source.sub(r"\\([a-zA-Z]+)", sign)


def short_fractions(source: Source) -> Source:
    r"""``\frac12`` and ½ have their braces left out."""
    source = source.sub("[¼-¾⅐-⅞]", lambda v: "⅟{{{}}}{{{}}}".format(*_plain(v[0]).split("⁄")))
    return source.sub(r"⅟\s*(\w)", r"⅟{\1}").sub(r"(⅟\s*\{[^{}]*\})\s*(\w)", r"\1{\2}")


def small_letters(source: Source) -> Source:
    """x² is ``x^{2}``, and xᵢ is ``x_{i}``."""
    source = source.sub(f"[{_RAISED}]+", lambda run: f"^{{{_plain(run[0])}}}")
    return source.sub(f"[{_LOWERED}]+", lambda run: f"_{{{_plain(run[0])}}}")


def subscripts(source: Source) -> Source:
    """Put a subscript before a power, and make one that is a plain word part of its name."""

    def joined(found: re.Match[str]) -> str:
        if re.fullmatch("[2-9][ijknt]", found[1]):  # x_{2i} has a product in its subscript
            return r"\0"
        return JOIN.join("_" + re.sub("[ ,]", "", found[1])) + BREAK

    source = source.sub(r"(\^(?:\{[^{}]*\}|\d))(_(?:\{[^{}]*\}|\w))", r"\2\1")
    source = source.sub(r"_\{ *([^\W_]+|[^\W\d_](?: *, *[^\W\d_])+) *\}", joined)
    return source.sub(f"{BREAK}(?=_)", "")


def signs(source: Source) -> Source:
    """The +- of ``x = +-2`` is ±, but that of ``x+-2``, as a program writes it, is a minus."""
    return source.replace(_SIGNS).sub(r"^( *\w+ *= *)\+-|\+/-", r"\1±")


def double_bars(source: Source) -> Source:
    """``||e||`` is a length, unless its first bar closes an absolute value, as in ``|a||b||c|``."""

    def length(found: re.Match[str]) -> str:
        return r"\0" if source.text.count("|", 0, found.start()) % 2 else r"‖\1‖"

    return source.sub(r"\|\|([^|]+)\|\|", length)


RULES = (
    *(lost_backslashes, layout, sized_brackets, transposes, greek_commands, fonts, accents),
    *(other_commands, short_fractions, small_letters, subscripts, signs, double_bars),
)


def preprocess(text: str) -> Source:
    source = Source.typed(text)
    for rule in RULES:
        source = rule(source)
    return source


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
