"""Spell a plain name, such as ``betahat_1``, in LaTeX."""

import re
from collections.abc import Iterable
from functools import lru_cache

_LOWER = "alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_OTHER = "upsilon phi chi psi omega varphi varepsilon ell"
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_LETTERS = {name: "\\" + name for name in f"{_LOWER} {_OTHER} {_UPPER}".split()}
_LETTERS |= {"lam": r"\lambda", "eps": r"\varepsilon", "epsilon": r"\varepsilon"}
_LETTERS |= {"oo": r"\infty", "inf": r"\infty"}

_ACCENTS = {"bar": r"\bar{%s}", "hat": r"\hat{%s}", "tilde": r"\tilde{%s}"}
_ACCENTS |= {"star": "{%s^{*}}", "prime": "{%s'}"}
ACCENT = "|".join(_ACCENTS)


@lru_cache(maxsize=4096)
def spell(name: str) -> tuple[str, str]:
    r"""Return the LaTeX of a name's letter and of its subscript.

    >>> spell("betahat_1"), spell("S_xx"), spell("RSS")
    (('\\hat{\\beta}', '1'), ('S', 'xx'), ('\\mathrm{RSS}', ''))
    """
    stem, *parts = [part for part in name.split("_") if part] or ["?"]
    if squared := re.fullmatch(rf"(?:sigma|chi)({ACCENT})?2({ACCENT})?", stem):
        stem = stem.replace("2", "")
    elif match := re.fullmatch(r"(\D+)(\d+)", stem):
        stem, parts = match[1], [match[2], *parts]
    accents = [part for part in parts if part in _ACCENTS]
    for accent in _ACCENTS:
        if stem.endswith(accent) and stem != accent:
            stem, accents = stem.removesuffix(accent), [accent, *accents]
    letter = _word(stem, 1)
    for accent in accents:
        wide = letter.startswith(r"\mathrm") and accent in ("hat", "tilde")
        letter = (_ACCENTS[accent].replace("\\", r"\wide") if wide else _ACCENTS[accent]) % letter
    letter += "^{2}" if squared else ""
    return letter, ",".join(_word(part, 2) for part in parts if part not in _ACCENTS)


def _word(word: str, longest_italic: int) -> str:
    if word in _LETTERS:
        return _LETTERS[word]
    if change := re.fullmatch(r"([dD]elta)(.+)", word):
        return rf"\{change[1]} {_word(change[2], 1)}"
    italic = len(word) == 1 or word.isdigit() or (len(word) <= longest_italic and word.islower())
    return word if italic else rf"\mathrm{{{word}}}"


def latex_name(name: str, overrides: dict[str, str], subscript: str = "") -> str:
    """Return a name in LaTeX, with a further subscript if one is given."""
    if name in overrides:
        letter, own = overrides[name], ""
        if "^" in letter or "'" in letter or (subscript and "_" in letter):
            letter = f"{{{letter}}}"
    else:
        letter, own = spell(name)
    below = ",".join(part for part in (own, subscript) if part)
    return f"{letter}_{{{below}}}" if below else letter


def picture(latex: str) -> str:
    """Return what is left of some LaTeX when braces and spaces, which no reader sees, are gone."""
    return re.sub(r"[{} ]", "", latex)


def distinct_spellings(names: Iterable[str], chosen: dict[str, str]) -> dict[str, str]:
    r"""Add to an author's spellings those that keep two names from looking the same.

    >>> distinct_spellings(["mhat", "m_hat", "sigma1", "sigma2"], {})
    {'m_hat': '\\mathtt{m\\_hat}', 'sigma2': '\\sigma_{2}'}
    """
    names, spellings, seen = list(names), dict(chosen), set()
    for name in names:
        if name in chosen:
            continue
        if "^{2}" in spell(name)[0] and (first := name.replace("2", "1", 1)) in names:
            spellings[name] = latex_name(first, {}).replace("1", "2", 1)
        if picture(latex_name(name, spellings)) in seen:
            spellings[name] = r"\mathtt{" + name.replace("_", r"\_") + "}"
        seen.add(picture(latex_name(name, spellings)))
    return spellings
