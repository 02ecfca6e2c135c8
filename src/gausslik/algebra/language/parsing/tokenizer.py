"""Cut a line into numbers, words and signs."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..errors import NotationError, TooLargeToRead
from .preprocessor import BREAK, JOIN, preprocess
from .source_map import Origin

MAX_LENGTH = 4000

OPENERS = {"(": ")", "[": "]", "{": "}", "⟬": "⟭"}
SPLIT = "split"  # the gap between two names that were typed as one word

_LIBRARY = r"(?:(?:np|numpy|sp|sym|sympy|math|scipy|special|linalg)\.(?!T\b))+"
_TOKEN = re.compile(
    rf"""(?P<gap>[\s{BREAK}]*)(?:
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    | {_LIBRARY}(?P<library>[A-Za-z]\w*)
    | (?P<sign>\*\*|[<>=!]=|\.\s*T|[-+*/^@<>=!,()\[\]{{}}|‖'√∑∏∫∂∇∞∝≈;⅟⒞⟬⟭])
    | (?P<word>[^\W\d][\w\u0300-\u036f\u20f0{JOIN}']*)
    | (?P<end>\Z)
    | (?P<stray>.))""",
    re.VERBOSE,
)
_ADVICE = {
    "±": "Write x = a ± b as abs(x - a) = b.",
    ":": "Put # before any words.",
    "%": "Write a share as a number, such as 0.05.",
    "…": "Write a sum, as in sum(x[i], i, 1, n).",
    ".": "Write a product with *, and a sum as in sum(x[i], i, 1, n).",
}


class Token(NamedTuple):
    """A piece of a line. The parser turns each word into names, functions and signs."""

    kind: str
    text: str
    gap: str = ""  # before it: nothing, a space, a new line or SPLIT
    origins: tuple[Origin, ...] = ()  # where each of its characters was typed


@lru_cache(maxsize=4096)
def tokenize(text: str) -> tuple[Token, ...]:
    """Return a line's tokens, of which the last is its end.

    >>> [token.text for token in tokenize("2φ·np.log(k²)")]
    ['2', 'φ', '*', 'log', '(', 'k', '^', '{', '2', '}', ')', '']
    """
    if len(text) > MAX_LENGTH:
        raise TooLargeToRead(f"A line may have {MAX_LENGTH} characters.")
    tokens, source = [], preprocess(text)
    for found in _TOKEN.finditer(source.text):
        kind = str(found.lastgroup)
        piece, space = found[kind], found["gap"].replace(BREAK, "")
        if kind == "stray":
            raise NotationError(f"Cannot read {piece!r}. {_ADVICE.get(piece, '')}".strip())
        if kind == "number" and (len(piece) > 1000 or re.search(r"[eE][+-]?\d{4}", piece)):
            raise TooLargeToRead("Cannot read a number that is so large, or so small.")
        if kind == "sign":
            piece = ".T" if piece[0] == "." else {"**": "^", "=": "==", ";": ","}.get(piece, piece)
        gap = "\n" if "\n" in space else " " if space else ""
        tokens.append(Token(kind, piece, gap, source.origins[found.end("gap") : found.end()]))
        if kind == "end":
            break
    return tuple(tokens)
