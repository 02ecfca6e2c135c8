"""Rewrite some text, and remember where each character of the result was typed."""

import re
from collections.abc import Callable
from dataclasses import dataclass

Origin = tuple[int, int]  # the start and the end, in the typed text


@dataclass(frozen=True)
class Source:
    text: str
    origins: tuple[Origin, ...]  # one for each character

    @classmethod
    def typed(cls, text: str) -> "Source":
        return cls(text, tuple((place, place + 1) for place in range(len(text))))

    def sub(self, pattern: str, template: str | Callable[[re.Match[str]], str]) -> "Source":
        r"""Replace each match. In the template \1 is a group, and all else is plain text.

        >>> Source.typed("a≤b").sub("≤", "<=").origins
        ((0, 1), (1, 2), (1, 2), (2, 3))
        """
        if not re.search(pattern, self.text):
            return self
        text, origins, done = "", list[Origin](), 0
        for found in re.finditer(pattern, self.text):
            new, places = self._filled(found, template(found) if callable(template) else template)
            text += self.text[done : found.start()] + new
            origins += [*self.origins[done : found.start()], *places]
            done = found.end()
        return Source(text + self.text[done:], (*origins, *self.origins[done:]))

    def replace(self, table: dict[str, str]) -> "Source":
        return self.sub("|".join(map(re.escape, table)), lambda found: table[found[0]])

    def _filled(self, found: re.Match[str], template: str) -> tuple[str, list[Origin]]:
        start, end = self.origins[found.start()][0], self.origins[found.end() - 1][1]
        text, origins = "", list[Origin]()
        for place, part in enumerate(re.split(r"\\(\d)", template)):
            if place % 2:
                text += found[int(part)] or ""
                origins += self.origins[slice(*found.span(int(part)))]
            else:
                text += part
                origins += [(start, end)] * len(part)
        if origins:  # what was dropped at either end, as from \mathrm{RSS}, goes with the rest
            origins[0] = start, origins[0][1]
            origins[-1] = origins[-1][0], end
        return text, origins
