"""Before a step is called false, look for an assumption that its writer took for granted."""

from collections.abc import Callable, Sequence

import sympy as sp

from ..language.functions import MOMENTS, unescaped
from ..language.tree import Node
from ..language.vocabulary import Vocabulary

# What these names customarily are, for a random name X.
_CUSTOMS = {"mu": "E({}) = mu", "sigma": "Var({}) = sigma^2", "sigma2": "Var({}) = sigma2"}
_CUSTOMS |= {"phi": "Var({}) = phi"}


def usual_assumptions(
    lines: Sequence[Node], vocabulary: Vocabulary, settles: Callable[[list[str]], bool]
) -> list[str]:
    """Return the fewest usual assumptions that settle a step, as a writer would type them."""
    groups = [group for group in _candidates(lines, vocabulary) if group]
    together = [[text for group in groups for text in group]] if groups[1:] else []
    for texts in filter(settles, groups + together):
        for text in reversed(texts):
            if (fewer := [x for x in texts if x != text]) and settles(fewer):
                texts = fewer
        return texts
    return []


def _candidates(lines: Sequence[Node], vocabulary: Vocabulary) -> list[list[str]]:
    reached = vocabulary.reached(*lines)
    names = sorted(reached & vocabulary.symbols.keys() - vocabulary.definitions.keys())
    index = next(iter(vocabulary.indices), "i")

    def entry(name: str) -> str:
        indexed = vocabulary.is_sequence(name) and name not in vocabulary.shapes
        return unescaped(name) + f"_{index}" * indexed

    random = [name for name in names if name in vocabulary.random and reached & MOMENTS]
    numbers = [x for x in names if isinstance(vocabulary.symbols[x], sp.Symbol | sp.IndexedBase)]
    numbers = [x for x in numbers if x not in (*random, *vocabulary.shapes)]
    signs = [f"{entry(x)} > 0" for x in numbers if not vocabulary.facts(x).get("positive")]
    signs += ["p < 1"] * ("p" in numbers and not vocabulary.is_whole("p"))
    signs += ["n > 1"] * ("n" in numbers) + ["n >= k"] * ({"n", "k"} <= {*numbers})
    laws = []
    # A writer who still has a covariance does not take it to be 0.
    if not vocabulary.independent >= {*random} and "Cov" not in lines[-1].names:
        laws.append(f"{', '.join(map(entry, random))} independent")
    if len(random) == 1:
        [name] = random
        laws += [text.format(entry(name)) for x, text in _CUSTOMS.items() if x in names]
        laws += [f"{entry(name)} identically distributed"] * ("_" in entry(name) and not laws[1:])
    noise = [
        f"E({entry(x)}) = 0" for x in random if x.startswith(("eps", "vareps")) or x in ("e", "u")
    ]
    squares = (x for x in names if len({*vocabulary.shapes.get(x, "ab")}) == 1)
    symmetric = [f"{unescaped(x)} symmetric" for x in squares if x not in vocabulary.symmetric]
    return [["q = 1 - p"] * ({"p", "q"} <= {*numbers}), laws, signs, symmetric, noise]
