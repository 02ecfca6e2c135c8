"""The second ordinary reading of a line, where it has one besides the documented reading."""

import re

_POWER = r"(\s*(?:\^|\*\*)\s*(?:\d+|\{\d+\})|[²³⁴])"
_OPERATOR = re.compile(r"(?<![A-Za-z\\_])(?:[Ss]um|E|\\mathbb\{E\}|𝔼)\s*(?:\\left)?[(\[]")


def other_reading(text: str) -> str:
    """Return a line as it may also be meant, or else unchanged.

    >>> other_reading("sum (e_i - d)^2 + E(X - mu)^2 + E(X)^2 + 4.5 x 10^3 + 2e+3e")
    'sum ((e_i - d)^2) + E((X - mu)^2) + E(X)^2 + 4.5 * 10^3 + 2*e+3e'
    """
    text = re.sub(r"(?<=[\d)])( ?)[xX](?= ?10 ?(\^|\*\*|[⁻⁰¹²³⁴-⁹])|(?<= .) [\d.(])", r"\1*", text)
    text = re.sub(
        r"(?<=[A-Za-z)])\.(?=[A-SU-Za-z(]\w*(?![.\w]))(?<!np\.)(?<!sp\.)(?<!i\.)(?<!e\.)", "*", text
    )
    text = re.sub(
        r"(?<![A-Za-z])\\?log(?= ?\((?:\d+\.\d+\S*|10\^\S+)\))", "log10", text
    )  # as in pH
    text = re.sub(r"(?<=\w) x (?=\d)", " * ", text)
    text = re.sub(r"(?<=[\d)]) ?~ ?(?=-?[\d.]+\s*$)", " ≈ ", text)
    text = re.sub(r"(?<=\d)(?=e[+-]\d+ ?[^\W\d])", "*", text)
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


def _bracketed(text: str) -> tuple[str, str]:
    """Cut a text at the bracket that closes one before its start."""
    depth = 0
    for place, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return text[:place], text[place:]
    return text, ""
