"""Tell the unit after a number, as in 9.81 m/s^2, from a product with some names."""

import re
from collections.abc import Collection
from fractions import Fraction

from ..parsing.lexicon import LETTER_NAMES
from ..parsing.preprocessor import plain

_PREFIXES = {"G": 9, "M": 6, "k": 3, "d": -1, "c": -2, "m": -3, "μ": -6, "u": -6, "n": -9, "": 0}
_BASES = "mol|min|rad|ohms?|Hz|Pa|eV|°C|[gmsAVWJNΩLlKCFTMh]"
_UNIT = rf"([GMkdcmμun]??)({_BASES})(?![A-Za-z])(?:\^?[{{(]?([-−]?\d)[}})]?)?"
_UNITS = re.compile(rf"(?<=[\d)}}]) +(?:{_UNIT}(?:[/ ·*]{_UNIT})*|[a-z]{{4,}})$| *(?:\\?%|°)$")
_NUMERIC = re.compile(
    r"(?:[^A-Za-z\u0370-\u03ff]|(?<=\d)[eE](?=[-+\d])|x(?= ?10)|\\[a-z]+|sqrt|ln|log|exp|pi|π)+"
)


def without_unit(side: str, words: Collection[str]) -> tuple[str, Fraction]:
    """Return a side without its unit, and the size of that unit.

    It is no unit if the side has a name in it, or if it is made of ``words`` that are names.

    >>> without_unit("2.5 km/s", []), without_unit("2 m", ["m"])
    (('2.5', Fraction(1000, 1)), ('2 m', Fraction(1, 1)))
    """
    text = re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}|\\[,; ]|~", lambda x: f" {x[1] or ''}", side)
    inner = re.sub(rf"(\d\.\d+) {_UNIT}(?:/{_UNIT})?", r"\1", text)
    if len(re.findall(rf"\d\.\d+ {_UNIT}", text)) > 1 and _NUMERIC.fullmatch(inner):
        return inner, Fraction(1)  # 0.100 M * 23.45 mL / 25.00 mL
    cut = max(
        (x.end() for x in re.finditer(r"[\d)}⁰¹²³⁴-⁹](?= +[^\W\d]| *\\?[%°])", text)), default=0
    )
    number, unit = text[:cut], " ".join(plain(text[cut:]).split())
    found = _UNITS.fullmatch(f"0 {unit}", 1)
    if not found or not _NUMERIC.fullmatch(number):
        return side, Fraction(1)
    is_word = not re.match(_UNIT, unit) and unit[:1].isalpha()
    if is_word and (unit in (*words, *LETTER_NAMES) or unit.endswith(("hat", "bar"))):
        return side, Fraction(1)
    if "." not in number and {*"".join(words)} >= set(re.findall(r"[^\W\d]", unit)) != set():
        return side, Fraction(1)
    return number, Fraction(1, 100) if "%" in unit else Fraction(10) ** _power_of_ten(unit)


def _power_of_ten(unit: str) -> int:
    total = 0
    for way, part in enumerate(unit.split("/", 1)):
        for prefix, base, power in re.findall(_UNIT, part):
            own = _PREFIXES[prefix] - 3 * (base in "gLl")
            total += own * int(power.replace("−", "-") or 1) * (-1) ** way
    return total
