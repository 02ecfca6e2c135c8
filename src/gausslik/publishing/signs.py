"""Say what a chain of steps shows of its two ends."""


def overall_sign(signs: list[str]) -> str:
    r"""Return how the first line stands to the last, in LaTeX, or "" if the chain does not say.

    >>> overall_sign(["=", r"\le", "<"]), overall_sign(["=", "="]), overall_sign(["<", ">"])
    ('<', '=', '')
    """
    unequal = set(signs) - {"="}
    for strict, weak in [("<", r"\le"), (">", r"\ge")]:
        if unequal == {strict, weak}:
            return strict
    if len(unequal) > 1 or signs.count(r"\ne") > 1:
        return ""
    return unequal.pop() if unequal else "="
