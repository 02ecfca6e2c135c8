"""Where we lean on the insides of formulaic 1.2, to which pyproject.toml holds it."""

from typing import Any

from formulaic import Formula, SimpleFormula
from formulaic.materializers.types import FactorValues
from formulaic.parser.types import Factor, Term
from formulaic.transforms import TRANSFORMS

# These remember what they learnt from the fitted rows, in a dict that they take by this keyword.
STATEFUL = {name for name, f in TRANSFORMS.items() if hasattr(f, "__is_stateful_transform__")}
STATE_KEYWORD = "_state"


def parse_with_columns(text: str, labels: tuple[str, ...]) -> Any:
    """Only a private argument tells the parser which columns the dot in ``y ~ .`` stands for."""
    return Formula(text, _context={"__formulaic_variables_available__": labels})


def of_made_factors(side: Any, names: dict[str, str]) -> Any:
    """Return the same terms, with each factor's code replaced by a name to be looked up."""

    def made(factor: Any) -> Any:
        return Factor(names[factor.expr], eval_method="lookup") if factor.expr in names else factor

    return SimpleFormula([Term(map(made, term.factors)) for term in side])


def unwrap(values: Any) -> tuple[Any, Any]:
    """Part what a transform such as C or poly returns into its values and their metadata."""
    if isinstance(values, FactorValues):
        return values.__wrapped__, values.__formulaic_metadata__
    return values, None


def wrap(values: Any, metadata: Any) -> Any:
    """Undo `unwrap`."""
    return values if metadata is None else FactorValues(values, metadata=metadata)
