"""Where we lean on the insides of formulaic 1.2, to which pyproject.toml holds it."""

from typing import Any

from formulaic import Formula


def parse_with_columns(text: str, labels: tuple[str, ...]) -> Any:
    """Only a private argument tells the parser which columns the dot in ``y ~ .`` stands for."""
    return Formula(text, _context={"__formulaic_variables_available__": labels})


def categorical_factors(spec: Any) -> set[str]:
    """Only the encoders' state says which factors turned out to be categories."""
    return {code for code, (kind, _) in spec.encoder_state.items() if kind.value == "categorical"}
