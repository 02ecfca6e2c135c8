"""The second ordinary reading of a line, where it has one besides the documented reading."""

import re
from collections.abc import Sequence

from ..language.prose.clauses import clauses_of

_POWER = r"(\s*(?:\^|\*\*)\s*(?:\d+|\{\d+\})|[²³⁴])"
_OPERATOR = re.compile(r"(?<![A-Za-z\\_])(?:[Ss]um|E|\\mathbb\{E\}|𝔼)\s*(?:\\left)?[(\[]")
_LOG = re.compile(r"(?<![A-Za-z.])\\?log(?![\w₀-₉-]| of\b| both\b)")
_ANGLE = re.compile(r"\b(sin|cos|tan) ?(?:\(([\d.]+)\)|([\d.]+)(?![\w.°]))")
_HAS_A_VALUE = re.compile(r"\d\.\d|10 ?[\^⁻]|log[ ({]*\d| bits?\b")


def other_reading(text: str) -> str:
    """Return a line as it may also be meant, or else unchanged.

    >>> other_reading("sum (e_i - d)^2 + E(X - mu)^2 + E(X)^2 + 4.5 x 10^3 + 2e+3e")
    'sum ((e_i - d)^2) + E((X - mu)^2) + E(X)^2 + 4.5 * 10^3 + 2*e+3e'
    """
    text = re.sub(r"(?<=[\d)])( ?)[xX](?= ?10 ?(\^|\*\*|[⁻⁰¹²³⁴-⁹])|(?<= .) [\d.(])", r"\1*", text)
    text = re.sub(
        r"(?<=[A-Za-z)])\.(?=[A-SU-Za-z(]\w*(?![.\w]))(?<!np\.)(?<!sp\.)(?<!i\.)(?<!e\.)", "*", text
    )
    text = re.sub(r"(?<=\d) \(\d+ [a-z]{3,}\)$", "", text)  # a note, as in 3.9 (3 groups)
    text = re.sub(r"(?<=\w) x (?=\d)", " * ", text)
    text = re.sub(r"(?<=[\w)])\+-", "±", text)
    text = re.sub(r"(?<=[\d)]) ?~ ?(?=-?[\d.]+\s*$)", " ≈ ", text)
    text = re.sub(r"(?<![.\d])(\d+)(?=e[+-]\d+ ?[^\W\d])", r"\1*", text)
    for found in reversed(list(_OPERATOR.finditer(text))):
        inside, after = _bracketed(text[found.end() :])
        power = re.match(rf"[)\]]{_POWER}", after)
        outermost = re.sub(r"[(\[{][^()]*?[)\]}]", "", inside)
        if power and re.search(r".[-+−]", outermost) and "," not in outermost:
            size, inside = ("\\right", inside[:-6]) if inside.endswith("\\right") else ("", inside)
            text = (
                f"{text[: found.end()]}({inside}){power[1]}{size}{after[0]}{after[power.end() :]}"
            )
    return text


def in_other_bases(texts: Sequence[str]) -> list[list[str]]:
    """Return some working with numbers in it, with its logs to base 10 (pH) and to base 2 (bits).

    >>> in_other_bases(["-log(0.25)", "= 2"]), in_other_bases(["log(x^2)", "= 3 log x"])
    ([['-log_10(0.25)', '= 2'], ['-log_2(0.25)', '= 2']], [])
    """
    if not any(map(_HAS_A_VALUE.search, texts)):
        return []
    return [[_LOG.sub(f"log_{base}", text) for text in texts] for base in (10, 2)]


def in_degrees(texts: Sequence[str]) -> list[str]:
    """Return some working as a calculator that is set to degrees would take it.

    >>> in_degrees(["sin(45) + sin x", "arctan(1)"])
    ['sin(45*pi/180) + sin x', '(180/pi)*arctan(1)']
    """
    angles = (_ANGLE.sub(r"\1(\2\3*pi/180)", text) for text in texts)
    return [re.sub(r"\\?\ba(rc)?(sin|cos|tan) ?\([-\d]", r"(180/pi)*\g<0>", x) for x in angles]


def in_si_units(texts: Sequence[str]) -> list[str]:
    """Return some working with each quantity converted, so that a name keeps its unit's size.

    >>> in_si_units(["L = 85.0 cm", "T = 25 °C"])
    ['L = ((85.0)/100)', 'T = (25 + 273.15)']
    """
    lines = [re.sub(r"([-−]?\d*\.?\d+) ?°C", r"(\1 + 273.15)", text) for text in texts]
    for clause in clauses_of(lines):
        for side in clause.units.values():
            line = lines[clause.number - 1]
            lines[clause.number - 1] = line.replace(side.typed, side.in_si or side.typed)
    return lines


def _bracketed(text: str) -> tuple[str, str]:
    """Cut a text at the bracket that closes one before its start."""
    depth = 0
    for place, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return text[:place], text[place:]
    return text, ""
