"""Write a derivation for a slide: whole, a few steps of it, or its result alone."""

from dataclasses import dataclass, replace

from gausslik.publishing.signs import overall_sign


@dataclass(frozen=True)
class Step:
    """One row. In a chain such as a = b = c, only the first has a left side."""

    left: str
    relation: str
    right: str
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.left} & {self.relation} {self.right} & {self.reason}".strip()


@dataclass(frozen=True)
class Steps:
    rows: list[Step]
    number: str = ""  # of the equation, in the book
    is_definition: bool = False

    def __str__(self) -> str:
        lines = [str(row) for row in self.rows]
        if self.number:
            lines[-1] += f" ({self.number})"
        return "\n".join(
            ["```" + ("definitions" if self.is_definition else "steps"), *lines, "```"]
        )

    def reached(self, count: int) -> Step:
        r"""Return what the first `count` steps have shown.

        >>> chain = Steps([Step("a", "=", "b"), Step("", r"\ge", "c"), Step("", "=", "d")])
        >>> print(chain.reached(3))
        a & \ge d &
        """
        rows, last = self.rows[:count], self.rows[count - 1]
        if any("**False.**" in row.reason for row in rows):
            raise ValueError("it has a false step, and so no result from there on")
        if last.left:
            return Step(last.left.removeprefix(r"\iff "), last.relation, last.right)
        if not (sign := overall_sign([row.relation for row in rows])):
            raise ValueError("its signs do not relate the first line to the last")
        return Step(rows[0].left, sign, last.right)

    def result(self) -> str:
        """Return the LaTeX of the conclusion."""
        row = self.reached(len(self.rows))
        return f"{row.left} {row.relation} {row.right}"

    def between(self, first: int, last: int) -> "Steps":
        """Return some steps, counted from 1, under the line that they start from."""
        if not 1 <= first <= last <= len(self.rows):
            raise ValueError(f"its steps run from 1 to {len(self.rows)}")
        start = [replace(self.reached(first - 1), reason="so far")] if first > 1 else []
        number = self.number if last == len(self.rows) else ""
        return replace(self, rows=start + self.rows[first - 1 : last], number=number)
