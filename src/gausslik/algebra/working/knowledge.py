"""What stands above a line of working, and whether a step follows from it."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

from ..budget import Budget
from ..chains import Chain
from ..decision import Decision
from ..evaluating import can_hold
from ..language import tree
from ..language.definitions import bearing_on, free_names, is_equation, variables_of, varied
from ..language.errors import Misshapen, NotationError
from ..language.functions import MOMENTS, unescaped
from ..language.prose.words import EVENT
from ..language.substitution import Values, substitute
from ..language.to_latex import typeset
from ..language.tree import Node, Relation
from ..language.vocabulary import Vocabulary
from .headings import VAGUE
from .loose_steps import numbers_put_in, up_to_a_constant
from .rounding import rounded, rounded_root
from .usual_assumptions import usual_assumptions

Known = Sequence[Node]

_UNSURE = Decision("undecided", reason="The checker does not judge approximations.")


@dataclass
class Knowledge:
    """The assumptions, the writer's definitions, and the lines that started each chain."""

    chain: Chain
    budget: Budget
    vocabulary: Vocabulary
    facts: list[Node] = field(default_factory=list)  # taken as given, on the writer's word
    starts: list[Node] = field(default_factory=list)  # the working lives where these are defined
    is_exact: bool = False  # as in an exercise, where nothing is rounded or left out
    decided: dict[Hashable, Decision] = field(default_factory=dict)  # so that none is done twice

    def decide(
        self, before: Node, sign: str, after: Node, equations: Known, varying: Sequence[str] = ()
    ) -> Decision:
        """Decide a step that may use some equations. ``varying`` is what a constant is free of."""
        if self.is_exact:
            return self.exactly(before, sign, after, equations)
        if isinstance(before, Relation) and isinstance(after, Relation):
            return self._between_equations(before, sign, after, equations)
        if pairs := _ends(before, after):
            return min((self.decide(old, sign, new, equations) for old, new in pairs), key=bool)
        exact = _UNSURE if sign == "∝" else self.exactly(before, _exact(sign), after, equations)
        if exact or sign not in ("==", "≈", "∝"):
            return exact

        def equal(vocabulary: Vocabulary, left: Node, right: Node) -> Decision:
            return replace(self, vocabulary=vocabulary).exactly(left, "==", right, equations)

        vocabulary = self.vocabulary
        old, new = (self._with_values(line, equations) for line in (before, after))
        # Stated moments fix Var(X - Y), so no number may be put in for it.
        stated = vocabulary.reached(*self.chain.given, *self.facts, *equations)
        is_determined = stated & MOMENTS and stated & vocabulary.reached(old) & vocabulary.random
        for loose in (
            up_to_a_constant(before, after, vocabulary, varying, sign == "∝", equal),
            rounded(old, new, vocabulary, sign == "≈", partial(self._is_nonnegative, equations)),
            None if is_determined else numbers_put_in(old, new, vocabulary),
        ):
            if loose is not None:
                return loose
        return _UNSURE if sign == "≈" else exact

    def _between_equations(
        self, before: Relation, sign: str, after: Relation, equations: Known
    ) -> Decision:
        if before.signs[1:] or after.signs[1:]:
            return self._link_by_link(before.links(), after.links(), equations)
        if (before.left, before.signs) == (after.left, after.signs):
            rewritten = self.decide(before.right, sign, after.right, equations)
            if rewritten or rewritten.missing:
                return rewritten
        exact = self.exactly(before, _exact(sign), after, equations)
        known = self._with_values(before, equations)
        if exact or not isinstance(known, Relation):
            return exact
        is_nonnegative = partial(self._is_nonnegative, equations)
        if (near := rounded_root(known, after, self.vocabulary, is_nonnegative)) is not None:
            return near
        return self._cancelled(before, after, equations) or (_UNSURE if sign == "≈" else exact)

    def _is_nonnegative(self, equations: Known, name: str) -> bool:
        return bool(self.exactly(tree.Name(name), ">=", tree.ZERO, equations))

    def _cancelled(self, before: Relation, after: Relation, equations: Known) -> Decision | None:
        """Dividing by a name that then is gone loses no root of the unknown, if it is not 0."""
        gone = sorted(self.free(before) - self.free(after, *equations))
        numbers = [
            x
            for x in gone
            if x in variables_of(before, self.vocabulary) and x not in self.vocabulary.shapes
        ]
        if not numbers or before.sign != "==" or not self.free(after):
            return None
        needed = [tree.relation(tree.Name(name), "!=") for name in numbers]
        decision = self.exactly(before, "==", after, [*equations, *needed])
        shown = (typeset(line, self.vocabulary) for line in needed)
        return replace(decision, conditions=(*shown, *decision.conditions))

    def _link_by_link(self, old: Known, new: Known, equations: Known) -> Decision:
        """Judge a < x < b. Taking its negative turns its two inequalities round."""
        match old, new:
            case [Relation((tree.Call("abs", (inside,)), bound), ("<" | "<=" as sign,))], [_, _]:
                old = Relation((tree.Negation(bound), inside, bound), (sign, sign)).links()
        if len(old) != len(new):
            return Decision("undecided", reason="Write one inequality on each line.")
        # Links that differ by themselves may agree beside the others, as in 2 < 1/x < 4. So two
        # lines differ only if some pair of links does so where one whole line holds.
        for places in ([equations], [[*equations, *old], [*equations, *new]]):
            verdicts = []
            for links in (new, new[::-1]):
                pairs = product(places, zip(old, links, strict=True))
                verdicts.append(_all_of(self.decide(a, "==", b, known) for known, (a, b) in pairs))
                if verdicts[-1]:
                    return verdicts[-1]
        return min(verdicts, key=lambda verdict: verdict.status == "refuted")

    def exactly(self, before: Node, sign: str, after: Node, equations: Known) -> Decision:
        vocabulary, lines = self.vocabulary, (before, after)
        known = bearing_on(lines, [*self.facts, *equations], vocabulary)
        starts = self.starts[:1] if self.is_exact else self.starts
        used = vocabulary.reached(*lines, *known, *starts) & vocabulary.definitions.keys()
        meanings = frozenset((name, vocabulary.definitions[name]) for name in used)
        key = before, sign, after, tuple(known), tuple(starts), meanings
        if key not in self.decided:
            decision = (
                self._exactly(before, sign, after, known, starts) if self.budget.left > 0 else None
            )
            if decision is None or self.budget.left <= 0:  # with more to spend, it might be decided
                return Decision("undecided", reason="There was too much to check.")
            self.decided[key] = decision
        return self.decided[key]

    def _exactly(
        self, before: Node, sign: str, after: Node, known: Known, starts: Known
    ) -> Decision:
        vocabulary, lines = self.vocabulary, (before, after)
        step = before, sign, after, self.budget, starts
        try:
            decision = self.chain.knowing(vocabulary, known).check(*step)
        except Misshapen as error:
            if not self.is_exact:  # the shapes may only have been guessed
                raise
            return Decision("refuted", str(error))
        is_vague = any(
            name.endswith(VAGUE) or name.startswith(EVENT) for name in vocabulary.reached(*lines)
        )
        if decision.status == "refuted" and is_vague:
            return Decision("undecided", reason="It rests on a name that has no formula.")
        # What is known may only be in the prover's way.
        if decision.status == "undecided" and known and not varied(lines, vocabulary):
            return self.chain.knowing(vocabulary, []).check(*step) or decision
        return decision

    def with_slip(
        self, decision: Decision, before: Node, sign: str, after: Node, equations: Known
    ) -> Decision:
        """Add to a plain refutation the slip that explains it, if one does."""
        if decision.status != "refuted" or decision.missing:
            return decision
        known = bearing_on((before, after), [*self.facts, *equations], self.vocabulary)
        chain = self.chain.knowing(self.vocabulary, known)
        with suppress(NotationError):
            return replace(decision, slip=chain.slip(before, sign, after, self.budget, self.starts))
        return decision

    def _with_values(self, line: Node, equations: Known) -> Node:
        """Put in every number that is known: of a name, or of a part such as Cov(X, Y)."""
        known = filter(is_equation, (*self.chain.given, *self.facts, *equations))
        parts = {x.left: x.right for x in known if x.left.children and not self.free(x.right)}

        def filled(node: Node) -> Node:
            return parts[node] if node in parts else node.mapped(filled)

        return substitute(filled(line), self.values(equations), self.vocabulary)

    def values(self, equations: Known) -> Values:
        """Return the names that are known to be some number."""
        values = Values()
        for line in (*self.chain.given, *self.facts, *equations):
            if is_equation(line) and isinstance(line.left, tree.Name):
                value = substitute(line.right, values, self.vocabulary)
                values |= {} if self.free(value) else {line.left.name: value}
        return values

    def free(self, *lines: Node) -> set[str]:
        """Return the names, other than indices, on whose values some lines depend."""
        names = {name for line in lines for name in free_names(line, self.vocabulary)}
        return names - self.vocabulary.indices.keys()

    def with_missing(
        self, decision: Decision, before: Node, sign: str, after: Node, equations: Known
    ) -> Decision:
        """Add to an unproved verdict the assumptions, or the definitions, that it lacks."""
        is_plain = sign not in ("∝", "≈") and not any(map(_has_parts, (before, after)))
        if decision or decision.missing or self.is_exact or not is_plain or self.budget.left <= 0:
            return decision

        def settles(texts: list[str]) -> bool:
            with suppress(NotationError):
                more = self.chain.knowing(self.vocabulary, []).assuming(texts)
                wider = replace(self, chain=more, vocabulary=more.vocabulary, decided={})
                is_proved = bool(wider.exactly(before, sign, after, equations))
                # x > 0 would make x = -6 follow from x = -3, for then neither holds.
                return is_proved and (wider._allows(after) or not self._allows(after))
            return False

        if usual := usual_assumptions((before, after), self.vocabulary, settles):
            return replace(decision, missing=tuple(usual))
        if (
            decision.status == "refuted"
            and isinstance(after, Relation)
            and self._may_hold_if_positive(before, after, equations)
        ):
            reason = "It fails where a name is 0 or negative, and is not proved elsewhere."
            return Decision("undecided", reason=f"{reason} {decision.counterexample}")
        stated = self.free(*self.chain.given, *self.vocabulary.moments, *self.facts, *equations)
        old, new = self.free(before), self.free(after)
        strangers = new - old - stated - self.free(*self.starts) - {"n"} if old else set()
        # An estimate or a function that drops out has a formula, which its writer has in mind.
        has_formula = (x for x in old - new if "hat" in x or self.vocabulary.is_function(x))
        strangers |= set(has_formula) - stated
        return replace(
            decision, missing=tuple(f"{unescaped(name)} = …" for name in sorted(strangers))
        )

    def _allows(self, line: Node) -> bool:
        is_claim = isinstance(line, Relation)
        return not is_claim or can_hold(self.vocabulary, [*self.chain.given, line], self.budget)

    def _may_hold_if_positive(self, before: Node, after: Node, equations: Known) -> bool:
        names = {*variables_of(before, self.vocabulary), *variables_of(after, self.vocabulary)}
        signs = [
            tree.relation(tree.Name(x), ">") for x in sorted(names - self.vocabulary.shapes.keys())
        ]
        # Two equations that no positive numbers satisfy would agree.
        if len(signs) < 2 or not can_hold(
            self.vocabulary, [*self.chain.given, *signs, after], self.budget
        ):
            return False
        return self.exactly(before, "==", after, [*equations, *signs]).status != "refuted"


class Trust(Knowledge):
    """Takes every step to hold, and so reads some working as one chain wherever it can be."""

    def exactly(self, before: Node, sign: str, after: Node, equations: Known) -> Decision:
        return Decision("proved")


def _all_of(decisions: Iterable[Decision]) -> Decision:
    """Join the verdicts on the parts of a step: it needs every proof, and every condition."""
    found = []
    for decision in decisions:
        if decision.status == "refuted":
            return decision
        found.append(decision)
    conditions = dict.fromkeys(x for decision in found for x in decision.conditions)
    return replace(min(found, key=bool), conditions=tuple(conditions) if all(found) else ())


def _has_parts(line: Node) -> bool:
    return isinstance(line, tree.Tuple) or (isinstance(line, Relation) and len(line.signs) > 1)


def _exact(sign: str) -> str:
    return "==" if sign == "≈" else sign


def _ends(before: Node, after: Node) -> list[tuple[Node, Node]]:
    """Pair the ends of two intervals, or a value with the middle of a ± b."""
    match before, after:
        case tree.Tuple(old), tree.Tuple(new) if len(old) == len(new):
            return list(zip(old, new, strict=True))
        case tree.Expr(), tree.Tuple((tree.Subtract(middle), tree.Add(same))) if middle == same:
            return [(before, middle)]
        case tree.Expr(), tree.Tuple((low, high)):
            return [(before, tree.Divide(tree.Add(low, high), tree.TWO))]
    return []
