"""Fill in a lecture's plan: put the book's own work in the place of each ``{{ label }}``."""

import re
from typing import TypeVar

from gausslik.publishing.slides.excerpts import Excerpt
from gausslik.publishing.slides.steps import Steps

Item = TypeVar("Item")

# A label has a hyphen, which tells a call from LaTeX such as x^{{2}}.
_CALL = re.compile(r"\{\{ *([a-z]{2,}-[^{}\n]*)\}\}")
_BAR = re.compile(r"(?<!\\)\|")


def fill(plan: str, excerpts: dict[str, Excerpt]) -> str:
    """Return a deck's source.

    >>> fill("RSS is {{ num-rss }}.", {"num-rss": Excerpt(["0.25"])})
    'RSS is 0.25.'
    """

    def answer(call: re.Match[str]) -> str:
        label, *choices = (part.strip() for part in call[1].split("|"))
        try:
            if label not in excerpts:
                raise ValueError("no chapter has that label, outside its solutions")
            return _chosen(excerpts[label], choices)
        except ValueError as error:
            raise ValueError(f"{call[0]} cannot be shown: {error}.") from None

    return _CALL.sub(answer, plan)


def _chosen(excerpt: Excerpt, choices: list[str]) -> str:
    blocks = excerpt.blocks
    for choice in choices:
        word, _, numbers = choice.partition(" ")
        if choice in excerpt.parts:
            blocks = [excerpt.parts[choice]]
        elif choice == "result":
            blocks = [f"$${_derivation(block).result()}$$" for block in blocks]
        elif choice == "inline":
            blocks = [", ".join(f"${_derivation(block).result()}$" for block in blocks)]
        elif word == "output":
            blocks = _picked(blocks, numbers)
        elif word == "steps":
            wanted = _numbers(numbers)
            if wanted != list(range(wanted[0], wanted[-1] + 1)):
                raise ValueError("the steps must follow one another")
            blocks = [_derivation(block).between(wanted[0], wanted[-1]) for block in blocks]
        elif word in ("rows", "columns"):
            blocks = [_of_table(str(block), word, numbers) for block in blocks]
        else:
            raise ValueError(f"it has no part called {choice!r}")
    if not blocks:
        raise ValueError("that cell has no output")
    return "\n\n".join(map(str, _lined_up(blocks)))


def _lined_up(blocks: list[str | Steps]) -> list[str | Steps]:
    """Set several definitions as one block, so that their signs line up."""
    definitions = [block for block in blocks if isinstance(block, Steps) and block.is_definition]
    if len(blocks) == 1 or len(definitions) < len(blocks):
        return blocks
    return [Steps([row for block in definitions for row in block.rows], is_definition=True)]


def _derivation(block: str | Steps) -> Steps:
    if not isinstance(block, Steps):
        raise ValueError("it is not a derivation")
    return block


def _numbers(text: str) -> list[int]:
    """Read a list of numbers and ranges.

    >>> _numbers("1, 3-5")
    [1, 3, 4, 5]
    """
    found: list[int] = []
    for part in text.split(","):
        ends = re.fullmatch(r"([1-9]\d?)(?:-([1-9]\d?))?", part.strip())
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else []
        if not span:
            raise ValueError("give numbers from 1, as in 2 or 1,3-5")
        found += span
    return found


def _picked(items: list[Item], numbers: str) -> list[Item]:
    wanted = _numbers(numbers)
    if max(wanted) > len(items):
        raise ValueError(f"there are only {len(items)} to choose from")
    return [items[k - 1] for k in wanted]


def _of_table(table: str, direction: str, numbers: str) -> str:
    if not all(line.startswith("|") for line in table.splitlines()):
        raise ValueError("it is not a table")
    grid = [_BAR.split(line)[1:-1] for line in table.splitlines()]
    if direction == "rows":
        grid[2:] = _picked(grid[2:], numbers)  # below the heading and its rule
    else:
        grid = [_picked(row, numbers) for row in grid]
    return "\n".join(f"|{'|'.join(row)}|" for row in grid)
