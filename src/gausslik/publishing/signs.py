"""Say what a chain of steps shows of its two ends."""

from gausslik.algebra.language import lines
from gausslik.algebra.language.to_latex import RELATION_LATEX

_TYPED = {latex: sign for sign, latex in RELATION_LATEX.items()}


def overall_sign(signs: list[str]) -> str:
    r"""Return how the first line stands to the last, in LaTeX, or "" if the chain does not say.

    >>> overall_sign(["=", r"\le", "<"]), overall_sign(["=", "="]), overall_sign(["<", ">"])
    ('<', '=', '')
    """
    return RELATION_LATEX.get(lines.overall_sign([_TYPED.get(sign, sign) for sign in signs]), "")
