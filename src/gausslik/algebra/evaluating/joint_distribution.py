"""Give the random names a small joint distribution with the means and covariances of a point."""

from collections.abc import Callable
from fractions import Fraction

from ..budget import Budget
from .numbers.arithmetic import Value, add, multiply, sqrt, total
from .numbers.random_variables import Draw, RandomVariable, outcomes
from .numbers.reals import Exact, Real, Unsupported, Unsure, is_exact, tidy
from .variables import Coordinate, Variables

# A plain distribution has symmetric noises. The others are lopsided, and are built in either order.
PLAIN, FORWARDS, BACKWARDS = range(3)


class JointDistribution:
    """Each random entry is its mean, plus multiples of earlier entries' noise, plus its own."""

    def __init__(
        self, variables: Variables, number: Callable[[Coordinate], Real], style: int, budget: Budget
    ) -> None:
        self.variables, self.number, self.style = variables, number, style
        self.budget = budget
        self.values: dict[Coordinate, Value] = {}
        self._noise: dict[Coordinate, tuple[Value, Exact]] = {}  # with its variance
        self._loadings: dict[Coordinate, dict[Coordinate, Exact]] = {}
        self._gate: RandomVariable | None = None  # 1 where the first noise is high, and otherwise 0

    def __getitem__(self, key: Coordinate) -> Value:
        if self.style and not self.values:
            names = self.variables.random - self.variables.aliases.keys()
            for name in sorted(names, reverse=self.style == BACKWARDS):
                if not self.variables.vocabulary.is_sequence(name):
                    self.values[Coordinate(name)] = self._made(Coordinate(name))
        if key not in self.values:
            self.values[key] = self._made(key)
        return self.values[key]

    def _made(self, key: Coordinate) -> Value:
        mean, variance = (self._exact(key._replace(role=role)) for role in ("mean", "variance"))
        loadings = self._regress(key)
        variance -= sum(loading**2 * self._noise[k][1] for k, loading in loadings.items())
        if variance < 0:
            raise Unsure("no distribution has those covariances")
        noise = self._own_noise(key.name, mean, variance) if variance else 0
        shared = total(multiply(tidy(c), self._noise[k][0]) for k, c in loadings.items() if c)
        value = add(add(mean, shared), noise)
        if not all(self.variables.allows(key, x) for _, [x] in outcomes(value)):
            raise Unsure("an outcome is not allowed")
        self._noise[key], self._loadings[key] = (noise, variance), loadings | {key: 1}
        return value

    def _exact(self, key: Coordinate) -> Exact:
        if not is_exact(value := self.number(key)):
            raise Unsupported("a moment is not a fraction")
        return value  # type: ignore[no-any-return]

    def _regress(self, key: Coordinate) -> dict[Coordinate, Exact]:
        """Find how much of each earlier noise gives this entry its covariances."""
        names, loadings = self.variables.vocabulary, dict[Coordinate, Exact]()
        apart = names.independent | names.uncorrelated
        self.budget.spend(len(self._loadings))
        for other, theirs in self._loadings.items():
            unlike = (key.name in names.normal) != (other.name in names.normal)
            if unlike or key.name in names.independent:
                continue
            first, second = sorted([key, other])
            pair = Coordinate(first.name, (first.place, second.name, second.place), "covariance")
            rest = 0 if {key.name, other.name} <= apart else self._exact(pair)
            self.budget.spend(len(loadings) // 4)
            rest -= sum(c * theirs.get(k, 0) * self._noise[k][1] for k, c in loadings.items())
            if rest and not self._noise[other][1]:
                raise Unsure("no distribution has those covariances")
            loadings[other] = rest and Fraction(rest, self._noise[other][1])
        return loadings

    def _own_noise(self, name: str, mean: Exact, variance: Exact) -> Value:
        names = self.variables.vocabulary
        if name in names.normal:
            return _normal(variance, self.budget)
        # A noise that is silent while another is low depends on it, yet is uncorrelated with it.
        gate = self._gate if self.style and name not in names.independent else None
        variance = Fraction(variance) / (gate.draws[0].probabilities[1] if gate else 1)
        below = root if is_exact(root := sqrt(tidy(variance))) else 1
        if self.variables.is_positive(name) and below >= mean:
            below = Fraction(mean, 2)
        elif self.style:
            below = (
                mean if mean > 0 and not self.variables.is_positive(name) else Fraction(below, 2)
            )
        above = variance / below
        draw = Draw((above / (above + below), below / (above + below)), self.budget)
        if not self._gate and name not in names.independent:
            self._gate = RandomVariable((draw,), {(0,): 0, (1,): 1}, 0)
        return multiply(
            RandomVariable((draw,), {(0,): tidy(-below), (1,): tidy(above)}, 0), gate or 1
        )


def _normal(variance: Exact, budget: Budget) -> RandomVariable:
    """Return five equally spaced values that have a normal variable's first five moments."""
    step = Fraction(1)
    while not Fraction(1, 3) <= (t := variance / step**2) < Fraction(4, 3):
        budget.spend(1)
        step = step * 2 if t > 1 else step / 2
    near, far = (4 * t - 3 * t**2) / 6, (3 * t**2 - t) / 24
    probabilities = {
        k: p for k, p in enumerate([far, near, 1 - 2 * (near + far), near, far], -2) if p
    }
    table = {(side,): tidy(k * step) for side, k in enumerate(probabilities)}
    return RandomVariable((Draw(tuple(probabilities.values()), budget),), table, 1)
