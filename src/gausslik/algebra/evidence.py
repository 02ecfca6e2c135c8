"""Labels for claims that algebra cannot prove. Each says how its claim was checked."""

from dataclasses import asdict, dataclass
from typing import Any

from gausslik.book import MIME

_HEADINGS = {
    "simulation": "Checked by simulation",
    "computation": "Checked numerically",
    "argument": "Argued, not checked by machine",
}


class EvidenceError(ValueError):
    """The numbers do not bear out the claim."""


@dataclass(frozen=True, repr=False)
class Evidence:
    """A claim and how it was checked, both in Markdown."""

    method: str
    claim: str
    how: str

    def __repr__(self) -> str:
        return f"{_HEADINGS[self.method]}: {self._body()}"

    def _body(self) -> str:
        return " ".join(
            text if text.endswith((".", "?", "!")) else f"{text}."
            for text in (self.claim, self.how)
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {
            "text/plain": repr(self),
            "text/markdown": f"**{_HEADINGS[self.method]}:** {self._body()}",
            MIME: {"kind": "evidence", "heading": _HEADINGS[self.method]} | asdict(self),
        }


def simulated(
    claim: str, *, estimate: float, expected: float, se: float, draws: int, within: float = 4
) -> Evidence:
    """Check that a Monte Carlo estimate is within a few standard errors of its expected value.

    >>> simulated("The mean is 1", estimate=1.0213, expected=1, se=0.032, draws=1000).how
    '1,000 draws gave 1.021 (Monte Carlo standard error 0.032), within 4 standard errors of 1.'
    """
    import numpy as np  # late, so that the checker loads with sympy alone

    numbers = [estimate, expected, se, draws, within]
    if any(np.ndim(x) for x in numbers) or not np.isfinite(np.array(numbers, float)).all():
        raise ValueError("estimate, expected, se, draws and within must each be one finite number.")
    if se <= 0 or within <= 0 or draws < 2 or draws != int(draws):
        raise ValueError("se and within must be positive, and draws a whole number above 1.")
    places = 1 - int(np.floor(np.log10(se)))  # as far as the second digit of the standard error
    value, error = (f"{round(float(x), places):.{max(places, 0)}f}" for x in (estimate, se))
    target = np.format_float_positional(round(float(expected), places + 1), trim="-")
    found = f"{int(draws):,} draws gave {value} (Monte Carlo standard error {error})"
    if (distance := abs(estimate - expected) / se) > within:
        raise EvidenceError(
            f"The simulation does not bear out {claim!r}: {found}, "
            f"which is {distance:.1f} standard errors from {target}."
        )
    return Evidence(
        "simulation", _words(claim), f"{found}, within {within:g} standard errors of {target}."
    )


def computed(claim: str, holds: Any, how: str) -> Evidence:
    """Check a claim numerically. ``holds`` is a truth value, or an array of them.

    >>> computed("The residuals sum to zero", abs(-0.5 + 0.5) < 1e-12, "On two points.")
    Checked numerically: The residuals sum to zero. On two points.
    """
    import numpy as np

    outcomes = np.asarray(holds)
    if outcomes.dtype != bool or not outcomes.size:
        raise ValueError("holds must be the result of a comparison, such as np.allclose(a, b).")
    if not outcomes.all():
        raise EvidenceError(f"The computation does not bear out {claim!r}. {how}")
    return Evidence("computation", _words(claim), _words(how))


def argued(claim: str, how: str) -> Evidence:
    """Label a claim that rests on prose or on a cited result. No machine checks it.

    >>> argued("The joint density is a product", "This is what independence means.").method
    'argument'
    """
    return Evidence("argument", _words(claim), _words(how))


def _words(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise ValueError("Say in words what the claim is and how it was checked.")
    return " ".join(text.split())
