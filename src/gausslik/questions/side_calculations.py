"""Side calculations: lines among some working that are no step of its chain."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from gausslik.algebra import Decision, NotationError
from gausslik.algebra.language.lines import Line, first_lines, leading_relation
from gausslik.algebra.language.tree import Relation
from gausslik.algebra.language.vocabulary import Vocabulary
from gausslik.questions.verdict import Verdict
from gausslik.questions.working import Numbered


@dataclass(frozen=True)
class SideCalculations:
    """Looks again at the first false step, in case it was never meant as a step."""

    texts: list[str]  # the lines as typed
    vocabulary: Vocabulary
    decide: Callable[[Line, Line], Decision]
    as_chain: Callable[[Numbered], Verdict]

    def judge(self, lines: Numbered) -> Verdict:
        verdict = self.as_chain(lines)
        slip = next((step for step in verdict.steps if step["status"] == "refuted"), None)
        if slip is None:
            return verdict
        number = slip["line"]
        sides = self._sides(number)
        own = [step for step in verdict.steps if step["line"] == number]
        doubt = f"line {number} may be a side calculation"
        if not (sides and self._all_hold(sides)):
            afresh = len(own) == len(sides) if sides else self._heads_a_paragraph(number)
            return replace(verdict, doubt=doubt) if afresh and slip is own[0] else verdict
        rest = self.judge([(k, line) for k, line in lines if k != number])
        if rest.correct:
            aside = [step | {"status": "proved", "why": "A side calculation."} for step in own]
            steps = sorted([*rest.steps, *aside], key=lambda step: step["line"])
            return replace(rest, steps=tuple(steps))
        slip["why"] = "It is true by itself, but it does not go on from the line above."
        message = f"Undecided. Line {number} is true by itself, but it breaks the chain of steps."
        credit = max(verdict.credit, rest.credit)
        return Verdict(False, message, credit=credit, doubt=doubt, steps=verdict.steps)

    def _sides(self, number: int) -> list[Line]:
        """Return the sides of a line that could stand by itself, as ``a = b`` can, or else none."""
        relation, rest = leading_relation(self.texts[number - 1])
        try:
            found = [] if relation else first_lines(rest, self.vocabulary, continued=True)
        except NotationError:
            return []
        # The parts of "a = b => c = d" are equations, which may agree and both be false.
        return found if found[1:] and not isinstance(found[0].tree, Relation) else []

    def _all_hold(self, sides: list[Line]) -> bool:
        try:
            return all(self.decide(*pair) for pair in pairwise(sides))
        except ValueError:  # the sides cannot be compared
            return False

    def _heads_a_paragraph(self, number: int) -> bool:
        """Tell whether a line with no sign has signed lines under it, and is not the only chain."""
        bare = [k for k, text in enumerate([*self.texts, ""], 1) if not leading_relation(text)[0]]
        return number in bare and number + 1 not in bare and (number > 1 or len(bare) > 2)
