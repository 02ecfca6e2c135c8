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
    **dict.fromkeys(["frac", "dfrac", "tfrac"], f"{BREAK}⅟"),
    **dict.fromkeys(["binom", "dbinom", "tbinom"], "⒞"),
    **{"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!="},
    **{"lt": "<", "gt": ">", "div": "/", "infty": "∞", "sqrt": "√", "partial": "∂"},
    **{"sum": "∑", "prod": "∏", "int": "∫", "vert": "|", "Vert": "‖", "prime": "'"},
    **{"lbrack": "[", "rbrack": "]", "lbrace": "(", "rbrace": ")", "mid": "|", "nabla": "∇"},
    **{"langle": f"{BREAK}E(", "rangle": ")", "propto": "∝", "approx": "≈", "pm": "±"},
    **{"rm": "", "bf": "", "equiv": "=", "triangleq": "=", "coloneqq": "="},
    **{"lvert": f"{BREAK}abs(", "rvert": ")", "lVert": "‖", "rVert": "‖"},
}
_UNREAD = {
    "dots": "Dots cannot be checked. Write a sum, as in sum(x[i], i, 1, n).",
    "im": "The checker has no limits.",
    **dict.fromkeys(["hat", "tilde"], "An accent goes over one name. Give the part a name first."),
}
_SIGNS = (
    {"−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "∙": "*", "•": "*", "÷": "/"}
    | {"⁄": "/", "∕": "/", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "′": "'"}
    | {
        "″": "''",
        "’": "'",
        "∣": "|",
        "∥": "‖",
        "（": "(",
        "）": ")",
        "，": ",",
        "\u200b": "",
        "⟨": f"{BREAK}E(",
        "⟩": ")",
        "\ufeff": "",
    }
)
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱʲᵏᵐᵖˣʸᶻᵃᵇᶜᵈᵗᵘᵛʷᶿᵝ", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₘₚₜₓₐ"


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


def decorations(source: Source) -> Source:
    r"""Keep what is in a box or over a brace, and drop the label of the brace."""
    group = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
    source = source.sub(rf"\\(?:under|over)brace\s*{group}\s*[_^]\s*(?:{group}|\w)", r"{\1}")
    return source.sub(r"\\(?:boxed|underline|underbrace|overbrace)(?![a-z])", "")


def log_derivatives(source: Source) -> Source:
    """In d ln L/dλ, the log ends at the stroke."""
    return source.sub(r"(?<![^\W\d])([d∂]) ?(ln|log) ?(\w+) ?/ ?(?=[d∂])", r"\1(\2(\3))/")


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
    source = source.sub(r"\\([a-zA-Z]+)", lambda found: _LETTERS.get(found[1], found[0]))
    return source.sub(r"(?<=[δΔ]) (?=[^\W\d])", "")  # δL may be one name


def fonts(source: Source) -> Source:
    r"""``\mathrm{RSS}`` is the word RSS. An upright d is a derivative's."""
    font = r"\\(?:math(?:rm|it|bf|bb|sf|tt|cal)|text(?:rm|it|bf)?|operatorname\*?|boldsymbol|bm)"
    source = source.sub(r"\\_", "_").sub(r"\\mathrm\s*\{d\}", "∂")
    source = source.sub(rf"{font}(?:\s*\{{([^{{}}]*)\}}|\s+(\w)|(?![a-zA-Z])(\w))", r"\1\2\3")
    return source.sub(rf"\\?\barg\s*{BREAK}?(max|min)", r"arg\1")


def accents(source: Source) -> Source:
    r"""``\bar{x}`` is x̄, and ``m^*`` is mstar."""

    def marked(found: re.Match[str]) -> str:
        return JOIN.join(found[2] or found[3]) + _MARKS[found[1]]

    command = r"\\(?:wide)?(hat|bar|overline|tilde)"
    source = source.sub(r"(\\(?:wide)?(?:hat|tilde)\s*\{\w+)\^(2|\{2\})\}", r"\1}^{2}")
    # A bar over more than one name is the mean of what it covers.
    one_name = r"\s*(?:\w|[A-Z]{3,}|\w_\w|\w_\{\w+\})\s*\}"
    source = source.sub(rf"\\(?:bar|overline)\s*\{{(?!{one_name})", f"{BREAK}mean{{")
    source = source.sub(rf"({command}\s*\{{\s*\w)(_\w|_\{{\w+\}})\s*\}}", r"\1}\3")
    source = source.sub(rf"{command}(?:\s*\{{\s*(\w+)\s*\}}|(?![a-zA-Z])\s*(\w))", marked)
    return source.sub(r"\^(\*|\{\*\})", "\u20f0")


def commands(source: Source) -> Source:
    """These go before fonts and accents, which would run the next letter into a command's name."""
    source = source.sub(r"\^\s*(\{\s*\\prime\s*\}|\\prime)", "'").sub(r"\^\{(\\prime *){2}\}", "''")
    side = r"((?:[^{}]|\{[^{}]*\})*)"
    source = source.sub(rf"\{{{side}\\choose(?![a-z]){side}\}}", r"⒞{\1}{\2}")
    return source.sub(r"\\([a-zA-Z]+)", lambda found: _COMMANDS.get(found[1], found[0]))


def unknown_commands(source: Source) -> Source:
    if found := re.search(r"\\([a-zA-Z]+)", source.text):
        what = f"Cannot read the LaTeX command {found[0][:30]}."
        raise NotationError(_UNREAD.get(found[1].removeprefix("wide").lstrip("lc"), what))
    return source


def short_fractions(source: Source) -> Source:
    r"""``\frac12`` and ½ have their braces left out."""
    braced = BREAK + "⅟{{{}}}{{{}}}"
    source = source.sub("[¼-¾⅐-⅞]", lambda found: braced.format(*plain(found[0]).split("⁄")))
    return source.sub(r"⅟\s*(\w)", r"⅟{\1}").sub(r"(⅟\s*\{[^{}]*\})\s*(\w)", r"\1{\2}")


def small_letters(source: Source) -> Source:
    """x² is ``x^{2}``, and xᵢ is ``x_{i}``."""
    source = source.sub(f"[{_RAISED}]+", lambda run: f"^{{{plain(run[0])}}}")
    return source.sub(f"[{_LOWERED}]+", lambda run: f"_{{{plain(run[0])}}}")


def subscripts(source: Source) -> Source:
    """Put a subscript before a power, and make one that is a plain word part of its name."""

    def joined(found: re.Match[str]) -> str:
        if re.fullmatch("[2-9][ijknt]", found[1]):  # x_{2i} has a product in its subscript
            return r"\0"
        return JOIN.join("_" + re.sub("[ ,]", "", found[1])) + BREAK

    if re.search(r"_\{\(\w+\)\}|(?<=[^\W\d])\^\{\((?![ijt]\))\w\)\}", source.text):
        raise NotationError(
            "A subscript or a power in brackets, as in x_{(1)}, is not read. If it marks an order "
            "statistic or a derivative, give that a name of its own."
        )
    # As in machine learning, x^{(i)} is an entry, and so is x_j^{(i)}.
    source = source.sub(r"_\{?(\w)\}?\^\{\(([ijt])\)\}", r"_{\2,\1}")
    source = source.sub(r"\^\{\(([ijt])\)\}_\{?(\w)\}?(?![^{]*\})", r"_{\1,\2}")
    source = source.sub(r"(?<=[^\W\d]|[\u0300-\u036f])\^\{\(([ijt])\)\}", r"_{\1}")
    source = source.sub(r"(\^(?:\{[^{}]*\}|\d))(_(?:\{[^{}]*\}|\w))", r"\2\1")
    source = source.sub(
        rf"_\{{ *((?:[^\W_]|[\u0300-\u036f{JOIN}])+|[^\W\d_](?: *, *[^\W\d_])+) *\}}", joined
    )
    return source.sub(f"{BREAK}(?=_)", "")


def signs(source: Source) -> Source:
    """The +- of ``x = +-2`` is ±, but that of ``x+-2``, as a program writes it, is a minus."""
    return source.replace(_SIGNS).sub(r"^( *\w+ *= *)\+-|\+/-", r"\1±")


def decimal_arguments(source: Source) -> Source:
    """``ln0.9`` is ``ln 0.9``, and has no name ``ln0`` in it."""
    return source.sub(r"(ln|log|exp|sqrt|sin|cos|tan)(?=\d+\.\d)", r"\1 ")


def double_bars(source: Source) -> Source:
    """``||e||`` is a length, unless its first bar closes an absolute value, as in ``|a||b||c|``."""

    def length(found: re.Match[str]) -> str:
        return r"\0" if source.text.count("|", 0, found.start()) % 2 else r"‖\1‖"

    return source.sub(r"\|\|([^|]+)\|\|", length)


RULES = (
    lost_backslashes,
    layout,
    decorations,
    log_derivatives,
    sized_brackets,
    transposes,
    greek_commands,
    commands,
    fonts,
    accents,
    unknown_commands,
    short_fractions,
    small_letters,
    subscripts,
    signs,
    decimal_arguments,
    double_bars,
)


def preprocess(text: str) -> Source:
    source = Source.typed(text)
    for rule in RULES:
        source = rule(source)
    return source


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
