"""The domains of a formula's symbols, and the points at which its values are recorded."""

import random
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

# How the checker declares each kind of symbol.
DECLARATIONS = {"real": "real", "positive": "positive", "count": "counts"}
DECLARATIONS |= {"vector": "sequences", "positive vector": "positive_sequences"}
LENGTH = 12  # of the vectors, if no symbol is a count

# Each probe's sizes, as a range of powers of ten, and its chance that a real symbol is negative.
_SPREADS = (
    [(-1, 1, 0.5)] * 22 + [(-3, 3, 0.5)] * 6 + [(2, 3, 0), (2, 3, 1), (-3, -2, 0), (-3, -2, 1)]
)


def domains_of(symbols: Any) -> dict[str, Any]:
    """Return each symbol's domain, from a mapping, a string of names or sympy symbols."""
    if isinstance(symbols, Mapping):
        return {str(name): domain for name, domain in symbols.items()}
    if isinstance(symbols, str):
        return dict.fromkeys(re.findall(r"\w+", symbols), "real")
    domains = {}
    for each in sorted(symbols, key=str) if isinstance(symbols, set) else symbols:
        if isinstance(each, str):
            domains[each] = "real"
        elif each.is_Indexed or hasattr(each, "label"):
            base = getattr(each, "base", each)
            domains[base.name] = "positive vector" if base.is_positive else "vector"
        elif "vector" not in domains.get(each.name, ""):
            scalar = "positive" if each.is_nonnegative else "real"
            domains[each.name] = "count" if each.is_integer else scalar
    return domains


def kind_of(domain: Any) -> str:
    """Return how a symbol with this domain is declared."""
    if isinstance(domain, range):
        return "count" if domain.start > 0 else "real"
    if isinstance(domain, tuple):
        return "positive" if domain[0] >= 0 else "real"
    if domain not in DECLARATIONS:
        raise ValueError(
            f"A symbol's domain is (low, high), a range or one of {list(DECLARATIONS)}, "
            f"not {domain!r}."
        )
    return domain


def length_of(kinds: Mapping[str, str]) -> str | None:
    """Return the count that is the length of the vectors: n, or else the first."""
    counts = [name for name, kind in kinds.items() if kind == "count"]
    return "n" if "n" in counts else next(iter(counts), None)


@lru_cache(maxsize=256)
def probes_for(*symbols: tuple[str, Any]) -> list[dict[str, Any]]:
    """Return points of both signs and many sizes, at which different formulas differ."""
    domains, uniform = dict(symbols), random.Random(0).random  # Python guarantees this stream
    length = length_of({name: kind_of(domain) for name, domain in domains.items()})

    def draw(name: str, domain: Any, low: int, high: int, negative: float) -> Any:
        if domain == "count":  # n exceeds the other counts, so that n − p is positive
            domain = range(7, 13) if name == length else range(1, 5)
        if isinstance(domain, range):
            return domain[int(uniform() * len(domain))]
        if isinstance(domain, tuple):
            return float(f"{domain[0] + (domain[1] - domain[0]) * (0.01 + 0.98 * uniform()):.6g}")
        size = float(f"{10 ** (low + (high - low) * uniform()):.4g}")
        return size if "positive" in domain or uniform() >= negative else -size

    probes = []
    for spread in _SPREADS:
        probe = {name: draw(name, domain, *spread) for name, domain in domains.items()}
        for name, domain in domains.items():
            if "vector" in kind_of(domain):
                size = probe[length] if length else LENGTH
                probe[name] = [draw(name, domain, *spread) for _ in range(size)]
        probes.append(probe)
    return probes
