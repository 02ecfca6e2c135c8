"""Put a claim to the prover alone, without the second opinion that could hide its faults."""

from gausslik.algebra.language.syntax import RELATIONS
from gausslik.algebra.proving.steps import proves_step
from gausslik.algebra.terms import Stuck


def cases(text):
    return [line for line in text.strip().splitlines() if line]


def is_proved(notation, case):
    """A case is a claim, or two lines joined by <=>. A bar stands before each assumption."""
    claim, *given = case.split(" | ")
    if " <=> " in claim:
        before, after = map(notation._parse, claim.split(" <=> "))
        relation = "=="
    else:
        tree = notation._parse(claim)
        before, relation, after = tree.left, RELATIONS[type(tree.ops[0])], tree.comparators[0]
    trees = [notation._parse(line) for line in given]
    vocabulary = notation.vocabulary
    try:
        return proves_step(vocabulary, before, relation, after, [*vocabulary.moments, *trees])
    except Stuck:
        return False
