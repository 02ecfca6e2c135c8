r"""Reduce LaTeX and Unicode to a few signs, by a row of small rules. None knows a declared name.

>>> print(respell(r"$\frac12 \cdot \hat{\beta}²$").replace(BREAK, ""))
⅟{1}{2} * β̂^{2}
"""

import re
import unicodedata

from .syntax import NotationError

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
_NAMED = "log ln exp sin cos tan sinh cosh tanh arcsin arccos arctan det max min tr E Var Cov"
_COMMANDS = {
    **dict.fromkeys(["cdot", "times", "ast"], "*"),
    **dict.fromkeys(["frac", "dfrac", "tfrac"], "⅟"),
    **dict.fromkeys(["binom", "dbinom", "tbinom"], "⒞"),
    **{"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!="},
    **{"lt": "<", "gt": ">", "div": "/", "infty": "∞", "sqrt": "√", "partial": "∂"},
    **{"sum": "∑", "prod": "∏", "int": "∫", "vert": "|", "Vert": "‖", "prime": "'"},
    **{"lvert": f"{BREAK}abs(", "rvert": ")", "lVert": "‖", "rVert": "‖"},
    **{name: BREAK + name + BREAK for name in _NAMED.split()},
}
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "∙": "*", "•": "*", "÷": "/"}
    | {"⁄": "/", "∕": "/", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "′": "'"}
    | {"’": "'", "∣": "|", "∥": "‖", "（": "(", "）": ")", "，": ",", "\u200b": "", "\ufeff": ""}
)
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱʲᵏᵐᵖˣʸᵃᵇᵗ", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₘₚₜₓₐ"


def lost_backslashes(text: str) -> str:
    r"""In a Python string with no r before it, ``\frac`` starts with a form feed."""
    for control, letter, rest in (
        ("\a", "a", "lpha|st|rg"),
        ("\b", "b", "eta|ar|inom|ig|oldsymbol"),
        ("\f", "f", "rac"),
        ("\r", "r", "ho|ight|vert|Vert"),
        ("\t", "t", "au|heta|imes|op|ilde|ext|frac"),
        ("\v", "v", "ar|ert"),
    ):
        text = re.sub(f"{control}(?={rest})", rf"\\{letter}", text)
    return text


def layout(text: str) -> str:
    """Drop what only places a formula on the page, and a full stop after it."""
    text = re.sub(r"\\\\\s*$|[$`]|&(?=\s*[=<>\\])|(?<==)\s*&|\\[()\[\]!]", "", text)
    text = re.sub(r"\\(displaystyle|textstyle|limits|nolimits)(?![a-z])\s*", "", text)
    return re.sub(r"(?<!\.)\.\s*$", "", re.sub(r"\\[,;: ]|\\q?quad|~", " ", text))


def sized_brackets(text: str) -> str:
    r"""``\left( \right)`` are brackets. ``\left. f \right|_{m=0}`` is a value at a point."""
    text = re.sub(r"\\right\|(?=_)", "⟭", text.replace(r"\left.", "⟬"))
    text = text.replace(r"\left|", r"\lvert ").replace(r"\right|", r"\rvert ")
    text = re.sub(r"\\(left|right|[bB]igg?[lr]?)(?![a-zA-Z])\s*", "", text)
    return text.replace(r"\{", "(").replace(r"\}", ")").replace(r"\|", "‖")


def transposes(text: str) -> str:
    mark = r"\\top|\\intercal|\\mathsf\s*\{?T\}?|⊤"
    return re.sub(rf"\^\s*(\{{\s*({mark})\s*\}}|{mark})|ᵀ", f".T{BREAK}", text)


def greek_commands(text: str) -> str:
    return re.sub(r"\\([a-zA-Z]+)", lambda found: _LETTERS.get(found[1], found[0]), text)


def fonts(text: str) -> str:
    r"""``\mathrm{RSS}`` is the word RSS. An upright d is a derivative's."""
    font = r"\\(?:math(?:rm|it|bf|bb|sf|tt|cal)|text(?:rm|it|bf)?|operatorname\*?|boldsymbol|bm)"
    text = re.sub(r"\\mathrm\s*\{d\}", "∂", text.replace(r"\_", "_"))
    text = re.sub(rf"{font}(?:\s*\{{([^{{}}]*)\}}|\s+(\w)|(?![a-zA-Z])(\w))", r"\1\2\3", text)
    return re.sub(r"\\?\barg\s*\\?(max|min)", r"arg\1", text)


def accents(text: str) -> str:
    r"""``\bar{x}`` is x̄, and ``m^*`` is mstar."""

    def marked(found: re.Match[str]) -> str:
        return JOIN.join(found[2] or found[3]) + _MARKS[found[1]]

    command = r"\\(?:wide)?(hat|bar|overline|tilde)"
    text = re.sub(rf"({command}\s*\{{\w+)\^(2|\{{2\}})\}}", r"\1}^{2}", text)
    text = re.sub(rf"{command}(?:\s*\{{\s*(\w+)\s*\}}|(?![a-zA-Z])\s*(\w))", marked, text)
    return re.sub(r"\^(\*|\{\*\})", "\u20f0", text)


def other_commands(text: str) -> str:
    def sign(found: re.Match[str]) -> str:
        if found[1] in ("dots", "ldots", "cdots"):
            raise NotationError("Dots cannot be checked. Write a sum, as in sum(x[i], i, 1, n).")
        if found[1] not in _COMMANDS:
            raise NotationError(f"Cannot read the LaTeX command {found[0][:30]}.")
        return _COMMANDS[found[1]]

    return re.sub(r"\\([a-zA-Z]+)", sign, text)


def short_fractions(text: str) -> str:
    r"""``\frac12`` and ½ have their braces left out."""
    text = re.sub("[¼-¾⅐-⅞]", lambda v: "⅟{{{}}}{{{}}}".format(*_plain(v[0]).split("⁄")), text)
    text = re.sub(r"⅟\s*(\w)", r"⅟{\1}", text)
    return re.sub(r"(⅟\s*\{[^{}]*\})\s*(\w)", r"\1{\2}", text)


def small_letters(text: str) -> str:
    """x² is ``x^{2}``, and xᵢ is ``x_{i}``."""
    text = re.sub(f"[{_RAISED}]+", lambda run: f"^{{{_plain(run[0])}}}", text)
    return re.sub(f"[{_LOWERED}]+", lambda run: f"_{{{_plain(run[0])}}}", text)


def subscripts(text: str) -> str:
    """Put a subscript before a power, and make one that is a plain word part of its name."""

    def joined(found: re.Match[str]) -> str:
        if re.fullmatch("[2-9][ijknt]", found[1]):  # x_{2i} has a product in its subscript
            return found[0]
        return JOIN.join("_" + re.sub("[ ,]", "", found[1])) + BREAK

    text = re.sub(r"(\^(?:\{[^{}]*\}|\d))(_(?:\{[^{}]*\}|\w))", r"\2\1", text)
    text = re.sub(r"_\{ *([^\W_]+|[^\W\d_](?: *, *[^\W\d_])+) *\}", joined, text)
    return text.replace(f"{BREAK}_", "_")


def signs(text: str) -> str:
    """The +- of ``x = +-2`` is ±, but that of ``x+-2``, as a program writes it, is a minus."""
    return re.sub(r"^( *\w+ *= *)\+-|\+/-", r"\1±", text.translate(_SIGNS))


def double_bars(text: str) -> str:
    """``||e||`` is a length, unless its first bar closes an absolute value, as in ``|a||b||c|``."""

    def length(found: re.Match[str]) -> str:
        return found[0] if text.count("|", 0, found.start()) % 2 else f"‖{found[1]}‖"

    return re.sub(r"\|\|([^|]+)\|\|", length, text)


RULES = (
    *(lost_backslashes, layout, sized_brackets, transposes, greek_commands, fonts, accents),
    *(other_commands, short_fractions, small_letters, subscripts, signs, double_bars),
)


def respell(text: str) -> str:
    for rule in RULES:
        text = rule(text)
    return text


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
