"""What a reader is told about an answer."""

from dataclasses import dataclass

from gausslik import book


@dataclass(frozen=True, repr=False)
class Verdict:
    """The reply to an answer, which displays itself in a notebook and a terminal."""

    correct: bool
    message: str
    see: str | None = None  # the label of the heading to read again
    credit: float = 0.0  # the share of a question's points
    mistake: str | None = None  # the known mistake that the answer matches

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        section = find_section(self.see)
        return f"{self.message} See {section}." if section else self.message

    def _repr_markdown_(self) -> str:
        opening, stop, rest = self.message.partition(".")
        section = find_section(self.see)
        link = f" See [{section}]({section.notebook_link})." if section else ""
        return f"**{opening}{stop}**{rest}{link}"


def find_section(label: str | None) -> book.Section | None:
    """Return a mistake's section. A heading that has moved must not cost the reader the verdict."""
    try:
        return book.section(label) if label else None
    except ValueError:
        return None
