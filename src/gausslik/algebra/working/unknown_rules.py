"""Withhold a verdict that treats p(y | θ) or vec(A) as any function at all.

Their writer has rules in mind, such as Bayes', which a made-up function would break.
"""

import re

from ..decision import Decision
from ..language import tree
from ..language.definitions import free_names
from ..language.functions import unescaped
from ..language.parsing.lexicon import LETTER_NAMES
from ..language.tree import Node
from ..language.vocabulary import Vocabulary

NO_CONDITIONING = "The checker has no rules for conditioning, such as Bayes' theorem."
NO_COMPLEX = "The checker has no complex numbers. If this i is real, give it another letter."
AN_INSTANT = "A name with a value is a constant to the checker, so give its rate a name of its own."


def _uses(line: Node, vocabulary: Vocabulary) -> list[tree.Call]:
    """Return each use of a function that has no formula."""
    calls = (node for node in line.walk() if isinstance(node, tree.Call))
    unknown = vocabulary.symbols.keys() - vocabulary.definitions.keys()
    return [call for call in calls if call.name in unknown and vocabulary.is_function(call.name)]


def _is_conditioned(call: tree.Call) -> bool:
    return len(re.findall(r"[|∣]|\\mid|\\vert", call.span.typed)) % 2 == 1


def _may_be_complex(node: Node) -> bool:
    """Tell whether an expression has an i that is no subscript, and no index of a sum."""
    if isinstance(node, tree.Entry | tree.Binder | tree.Relation):
        return False
    return node == tree.Name("i") or any(map(_may_be_complex, node.children))


def _is_a_rate_at_an_instant(node: Node, vocabulary: Vocabulary) -> bool:
    """Whoever writes dr/dt after r = 5 does not mean that r is always 5."""
    is_rate = isinstance(node, tree.Derivative) and isinstance(node.body, tree.Name)
    return is_rate and not free_names(node.children[0], vocabulary)


def withheld(decision: Decision, before: Node, after: Node, vocabulary: Vocabulary) -> Decision:
    old, new = _uses(before, vocabulary), _uses(after, vocabulary)
    conditioned = {call for call in old + new if _is_conditioned(call)}
    # Both are read as p(x, y), though a joint density is not a conditional one.
    joint = {call for call in old + new if call.name in ("p", "P") and not _is_conditioned(call)}
    if conditioned & joint:
        return Decision("undecided", reason=NO_CONDITIONING)
    if decision.status != "refuted":
        return decision
    if any(map(_may_be_complex, (before, after))) and "i" not in vocabulary.definitions:
        return Decision("undecided", reason=NO_COMPLEX)
    if any(_is_a_rate_at_an_instant(x, vocabulary) for x in (*before.walk(), *after.walk())):
        return Decision("undecided", reason=AN_INSTANT)
    changed = {call.name for call in set(old) ^ set(new)}
    if changed & {call.name for call in conditioned}:
        return Decision("undecided", reason=NO_CONDITIONING)
    for name in sorted(map(unescaped, changed)):
        if re.fullmatch("[a-z]{3,}|log_.", name) and name not in {*LETTER_NAMES, "ell"}:
            reason = f"The checker knows no rules for {name}. Give its formula, if it has one."
            return Decision("undecided", reason=reason)
    return decision
