"""Hand out a line's tokens one by one, reading each word when it is reached.

A word is read late because its meaning depends on the sums that are open, as the t of x_t does.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from ..errors import Ambiguous, NotationError
from ..functions import CONSTANTS, SYNONYMS
from ..to_text import written
from ..tree import Node, Span
from ..vocabulary import Vocabulary
from .calls import SHORTHANDS
from .lexicon import FUNCTION_WORDS, Lexicon, spelling
from .source_map import Origin
from .tokenizer import OPENERS, Token, tokenize

_CLOSERS = OPENERS.values()
_SHOWN = {"==": "=", "⅟": r"\frac", "⒞": r"\binom", "⟬": r"\left.", "⟭": r"\right|"}


class Tokens:
    """The tokens that are still to be read. Unless ``strict``, an unknown word is a name."""

    def __init__(
        self, text: str, vocabulary: Vocabulary, parameters: tuple[str, ...], strict: bool
    ) -> None:
        self.text, self.left = text, list(tokenize(text))
        self.taken: list[Origin] = []  # where each character that has been read was typed
        self.words, self.strict = Lexicon(vocabulary, parameters), strict
        self.previous = Token("end", "")
        self._read_pictures()

    def _read_pictures(self) -> None:
        r"""Read what a page prints for a name as that name: ε_{i-1}, say, for ``last``."""
        for name, picture in self.words.pictures:
            for place in range(len(self.left)):
                end = place + len(picture)
                shown = self.left[place:end]
                if [*map(spelling, shown)] == picture and (picture[1:] or self._fits(name, place)):
                    origins = tuple(origin for token in shown for origin in token.origins)
                    self.left[place:end] = [Token("name", name, shown[0].gap, origins)]

    def _fits(self, name: str, place: int) -> bool:
        """Tell whether a word stands for a name that is printed so, and not for itself."""
        word, words = self.left[place].text, self.words
        if not (words.is_function(name) and self.left[place + 1].text == "("):
            return not words.means_something(word)
        own = words.vocabulary.definitions.get(words.plain(word))
        if not (own and own.brackets == "()"):
            return not words.is_function(words.plain(word))
        inside = copy(self)
        inside.left = self.left[place + 2 :]
        commas = sum(inside.left[k].text == "," for k in inside.outermost())
        return commas + 1 != len(own.parameters)

    @property
    def next(self) -> Token:
        if self.left[0].kind in ("word", "library"):
            meaning, word = self._meaning(), self.left[0]
            first, *rest = (t._replace(origins=t.origins or word.origins) for t in meaning)
            self.left[:1] = [first._replace(gap=word.gap), *rest]
        return self.left[0]

    def _meaning(self) -> list[Token]:
        (kind, word, _, origins), after = self.left[:2]
        following = after.text if after.kind == "sign" else "" if after.kind == "end" else "word"
        if kind == "library":
            if word in ("e", "E"):
                return [Token("euler", "e")]
            if word in CONSTANTS:
                return [Token("name", word)]
            if word in FUNCTION_WORDS:
                return [Token("function", SYNONYMS.get(word, word))]
        if not self.strict:
            may_be_name = word in (*SHORTHANDS, "beta", "gamma", "zeta")
            built_in = not may_be_name and self.words.exact(word, following)
            return built_in or [Token("name", self.words.plain(word))]
        below = self.left[min(2, len(self.left) - 1)]
        is_slope = (word, following) == ("d", "/") and re.fullmatch(r"d\w+", below.text)
        if is_slope and self.words.known("d") and self.words.means_something(below.text[1:]):
            # d/dβ is a derivative even where d is a name, for else it would only be 1/β.
            variable = below._replace(text=below.text[1:], origins=below.origins[1:])
            self.left[2:3] = [Token("sign", "∂", below.gap, below.origins[:1]), variable]
            return [Token("sign", "∂")]
        word = self.words.in_declared_case(word)
        tokens = self.words.read(word, following, origins) or self._squared(word)
        tokens = tokens or self.words.root(word)
        if not tokens and word[0] == "d" and self._in_derivative():
            tokens = [Token("sign", "∂"), *([Token("word", word[1:])] if word[1:] else [])]
        if not tokens:
            raise self.words.refusal(word, following)
        return tokens

    def _squared(self, word: str) -> list[Token] | None:
        texts = [token.text for token in self.left[1:5]]
        braced = texts[1::2] == ["{", "}"]
        power = "".join(texts[1 + braced : 2 + braced])
        if texts[0] != "^" or power not in ("2", "4", "6") or not self.words.square(word):
            return None
        end = 5 if braced else 3
        if self.left[end].text == "^":  # then the 2 is itself raised
            return None
        half = [Token("sign", "^"), Token("number", str(int(power) // 2))]
        whole = tuple(origin for token in self.left[:end] for origin in token.origins)
        self.left[:end] = [self.left[0]._replace(origins=whole), *(half if power != "2" else [])]
        return self.words.square(word)

    def _in_derivative(self) -> bool:
        """Tell whether a d is one of those in d/dx, above the line or below it."""
        pairs = zip(self.left, self.left[1:], strict=False)
        above = any(a.text in ("/", "{") and b.text.startswith("d") for a, b in pairs)
        return above or self.previous.text in ("/", "{") or "∂" in self.words.bound

    def take(self) -> Token:
        self.previous = self.next
        if self.previous.kind != "end":
            self.skip(1)
        return self.previous

    def skip(self, count: int) -> None:
        """Pass over tokens, without reading their words."""
        self.taken += [origin for token in self.left[:count] for origin in token.origins]
        del self.left[:count]

    def span(self, start: int) -> Span:
        """Return the typed text of all that was taken after the first ``start`` characters."""
        starts, ends = zip(*self.taken[start:] or self.taken[-1:], strict=True)
        return Span(self.text, min(starts), max(ends))

    def at(self, *signs: str) -> bool:
        """Tell whether one of these signs is next. It reads no word, so it cannot fail."""
        return self.left[0].kind == "sign" and self.left[0].text in signs

    def took(self, *signs: str) -> bool:
        return self.at(*signs) and bool(self.take())

    def expect(self, sign: str) -> None:
        if not self.took(sign):
            raise self.unexpected(sign)

    def unexpected(self, wanted: str = "") -> NotationError:
        token, before = self.left[0], _SHOWN.get(self.previous.text, self.previous.text)
        if token.text in ("≈", "∝"):
            return NotationError(
                f"{token.text} may start a line of working, but has no place here."
            )
        if token.text == "|" or (wanted == "|" and token.kind != "name"):
            return NotationError(
                "A bar | has no partner. Conditional moments, as in E(Y | X), are not read."
            )
        if token.kind == "end" and not (wanted or before):
            return NotationError("Cannot read an empty line.")
        if token.kind == "end":
            lacking = _SHOWN.get(wanted, wanted)
            why = f"a {lacking} is missing" if wanted else f"it stops after {before}"
            return NotationError(f"Cannot read the line: {why}.")
        place = f"after {before[:20]}" if before else "at the start"
        advice = " Check the brackets." if token.text in _CLOSERS else ""
        shown = _SHOWN.get(token.text, token.text)[:20]
        return NotationError(f"Cannot read {shown} {place}.{advice}")

    def outermost(self) -> Iterator[int]:
        """Give the places of the tokens in the open brackets, and last of all of their closer."""
        depth = 0
        for place, token in enumerate(self.left):
            if not depth:
                yield place
            depth += token.kind == "sign" and (token.text in OPENERS) - (token.text in _CLOSERS)
            if depth < 0:
                return

    @contextmanager
    def binding(self, *names: str) -> Iterator[None]:
        self.words.bound += names
        yield
        del self.words.bound[len(self.words.bound) - len(names) :]


def ambiguous(first: Node | str, second: Node | str, *usual: Span) -> NotationError:
    """Ask which is meant. In print, brackets would go from one ``usual`` span to the last."""
    one, other = (text if isinstance(text, str) else written(text) for text in (first, second))
    question = f"Do you mean {one[:80]} or {other[:80]}? Write one of them."
    if not usual:
        return Ambiguous(question)
    text, start, end = usual[0].text, usual[0].start, usual[-1].end
    return Ambiguous(question, text, f"{text[:start]}({text[start:end]}){text[end:]}")
