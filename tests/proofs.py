"""Put a claim to the prover alone, without the second opinion that could hide its faults."""

import os
import random
import re

from gausslik.algebra import NotationError
from gausslik.algebra.budget import Budget, BudgetExceeded
from gausslik.algebra.decision import PROOF_WORK
from gausslik.algebra.evaluating import search
from gausslik.algebra.language.parsing import parse
from gausslik.algebra.language.vocabulary import Step
from gausslik.algebra.proving import proves_step
from gausslik.algebra.proving.terms import Stuck


def cases(text):
    return [line for line in text.strip().splitlines() if line]


def read(notation, case):
    """A case is a claim, or two lines joined by <=>. A bar stands before each assumption."""
    vocabulary, (claim, *given) = notation.vocabulary, case.split(" | ")
    trees = (*vocabulary.moments, *(parse(line, vocabulary) for line in given))
    if " <=> " in claim:
        before, after = (parse(line, vocabulary) for line in claim.split(" <=> "))
        return Step(vocabulary, before, "==", after, trees)
    tree = parse(claim, vocabulary)
    return Step(vocabulary, tree.left, tree.sign, tree.right, trees)


def is_proved(notation, case):
    try:
        return proves_step(read(notation, case), Budget(PROOF_WORK))
    except (Stuck, BudgetExceeded):
        return False


SWAPS = {
    r"\bn\b": ["(n - 1)", "(n + 1)", "1", "2"],
    r"\bi\b(?=\])": ["1", "n", "i - 1", "j"],
    r"\bj\b(?=[],])": ["i", "1"],
    r", i\)": [", i, 2, n)", ", i, 0, n)", ", i, 1, n - 1)"],
    r"\b[012]\b": ["0", "1", "2", "3", "(-1)", "(1/2)"],
    r"\b(a|b|m|r|mu|lam|phi|q)\b": ["0", "1", "(-{})", "abs({})", "sqrt({})", "(1/{})", "({} - 1)"],
    r"\b[XYUWPQN]\b(?![@.[])": ["X", "U", "W", "P", "N", "exp({})", "abs({})", "({}**2)"],
    r" [-+] ": [" + ", " - ", "*"],
    r" (=|>=|>|<) ": [" = ", " >= ", " > ", " <= ", " != "],
    r" \| [^|]*[^| ]": [""],
    r"\b(E|Var)\(": ["E(", "Var(", "("],
    r"\.T\b": [""],
    r"\b(eps|new|H|A|V)\b": ["eps", "new", "e", "H", "A", "V"],
}


def mutated(case, rng):
    """Change one small piece of a case: all its like, or just one."""
    pattern = rng.choice([pattern for pattern in SWAPS if re.search(pattern, case)] or ["$"])
    chosen, new = rng.choice(list(re.finditer(pattern, case))), rng.choice(SWAPS.get(pattern, [""]))
    everywhere = rng.random() < 0.6

    def swapped(match):
        hit = match[0] == chosen[0] if everywhere else match.span() == chosen.span()
        return new.format(match[0]) if hit else match[0]

    return re.sub(pattern, swapped, case)


def check_mutants(originals):
    """Whatever the prover proves of mutated cases, the evaluator must not refute."""
    proved = 0
    for seed in range(int(os.environ.get("GAUSSLIK_SEEDS", 60))):
        rng = random.Random(seed)
        notation, case = rng.choice(originals)
        for _ in range(rng.choice([1, 2, 2, 3])):
            case = mutated(case, rng)
        try:
            if not is_proved(notation, case):
                continue
        except NotationError:
            continue
        proved += 1
        assert not search(read(notation, case), Budget(), thorough=False).counterexample, case
    assert proved > seed / 10
