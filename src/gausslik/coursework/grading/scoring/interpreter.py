"""Interpret a student's function, where it is a few lines of plain arithmetic.

This is how we learn what a wrong function gives on the student's data. The text is parsed and
never run: only the operations listed here are applied, to small arrays of floats. A reading is
trusted only if it gives the values that the function itself recorded.
"""

import ast
from collections.abc import Iterable
from typing import Any

import numpy as np

from gausslik.coursework.grading.scoring.dataflow import parse
from gausslik.questions.forms import FunctionForm, call

_ENTRIES, _STEPS = 2_000, 1_000  # in any value, and in one call

_OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.MatMult: np.matmul,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_OF_ONE = "log log2 log10 log1p exp sqrt square abs absolute sum mean median var std prod max min"
_OF_ONE += " diag diagonal transpose concatenate hstack array asarray size shape"
_OF_TWO = "dot matmul power logaddexp append"
_CALLS: dict[tuple[str, int], Any] = {  # by name and number of arguments
    **{(name, 1): getattr(np, name) for name in _OF_ONE.split()},
    **{(name, 2): getattr(np, name) for name in _OF_TWO.split()},
    **{(name, 1): getattr(np.linalg, name) for name in ("inv", "pinv", "norm")},
    **{(name, 2): getattr(np.linalg, name) for name in ("solve", "lstsq")},
    ("len", 1): len,
    ("float", 1): float,
    ("pow", 2): np.power,
    ("T", 1): np.transpose,
}
_CONSTANTS = {"pi": np.pi, "e": np.e}

Definition = ast.FunctionDef | ast.Lambda


class PlainFunction:
    """A function that was read from a notebook, with the helpers and the data that it may name."""

    def __init__(self, name: str, helpers: dict[str, Definition], data: dict[str, Any]) -> None:
        self.definition, self.helpers, self.data = helpers[name], helpers, data

    def __call__(self, *arguments: Any) -> Any:
        self.steps = 0
        with np.errstate(all="ignore"):
            return self.apply(self.definition, list(arguments))

    @property
    def uses_every_argument(self) -> bool:
        names = {node.id for node in ast.walk(self.definition) if isinstance(node, ast.Name)}
        return all(parameter.arg in names for parameter in self.definition.args.args)

    def apply(self, definition: Definition, arguments: list[Any]) -> Any:
        parameters = [parameter.arg for parameter in definition.args.args]
        names = self.data | dict(zip(parameters, arguments, strict=True))
        if isinstance(definition, ast.Lambda):
            return self.value(definition.body, names)
        for statement in definition.body:
            match statement:
                case ast.Return(value=ast.expr() as result):
                    return self.value(result, names)
                case ast.Assign(targets=[target], value=result):
                    _assign(target, self.value(result, names), names)
                case ast.AugAssign(target=target, op=operator, value=result):
                    _assign(target, self.value(ast.BinOp(target, operator, result), names), names)
                case ast.Expr() | ast.Import() | ast.ImportFrom():
                    pass  # a docstring or a print
                case _:
                    break
        raise ValueError("It is not plain arithmetic.")

    def value(self, node: ast.expr, names: dict[str, Any]) -> Any:
        self.steps += 1
        if self.steps > _STEPS or _entries(result := self._value(node, names)) > _ENTRIES:
            raise ValueError("It is too much work.")
        return result

    def _value(self, node: ast.expr, names: dict[str, Any]) -> Any:
        def floats(part: ast.expr) -> np.ndarray:
            return np.asarray(self.value(part, names), dtype=float)

        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.Name(name):
                return names[name] if name in names else _CONSTANTS[name]
            case ast.BinOp(left, operator, right):
                return _OPERATORS[type(operator)](floats(left), floats(right))
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)](floats(operand))
            case ast.List(parts) | ast.Tuple(parts):
                return [self.value(part, names) for part in parts]
            case ast.Subscript(whole, ast.Slice(first, last, None)):
                ends = [end and int(floats(end)) for end in (first, last)]
                return self.value(whole, names)[ends[0] : ends[1]]
            case ast.Subscript(whole, index):
                return self.value(whole, names)[int(floats(index))]
            case ast.Attribute(owner, name):
                return (
                    _CONSTANTS[name] if _is_module(owner, names) else _CALLS[name, 1](floats(owner))
                )
            case ast.Call(ast.Name(name), parts, []) if name in self.helpers:
                return self.apply(self.helpers[name], [self.value(part, names) for part in parts])
            case ast.Call(ast.Name(name) | ast.Attribute(_, name) as function, parts, keywords):
                if isinstance(function, ast.Attribute) and not _is_module(function.value, names):
                    parts = [function.value, *parts]  # x.sum() is sum(x)
                options = {str(k.arg): int(floats(k.value)) for k in keywords if k.arg == "ddof"}
                return _CALLS[name, len(parts)](*(self.value(p, names) for p in parts), **options)
        raise ValueError("It is not plain arithmetic.")


def read_function(
    cells: Iterable[str], data: dict[str, Any], form: FunctionForm, values: list[float]
) -> PlainFunction | None:
    """Return the last function in these cells that gives the recorded values at the probes."""
    helpers: dict[str, Definition] = {}
    found = []
    for node in (statement for cell in cells for statement in parse(cell)):
        match node:
            case ast.FunctionDef(name=name) as definition:
                helpers = helpers | {name: definition}
                found.append(PlainFunction(name, helpers, data))
            case ast.Assign(targets=[ast.Name(name)], value=ast.Lambda() as short):
                helpers = helpers | {name: short}
                found.append(PlainFunction(name, helpers, data))
    for formula in reversed(found[-20:]):
        try:
            given = np.concatenate([np.ravel(call(formula, probe)) for probe in form.probes])
            if len(given) == len(values) and np.allclose(given, values, 1e-9, 0, equal_nan=True):
                return formula
        except Exception:  # it is no plain arithmetic, or it is another function
            continue
    return None


def _is_module(node: ast.expr, names: dict[str, Any]) -> bool:
    """Say whether this is, by its look, np, math or np.linalg."""
    if isinstance(node, ast.Attribute):
        return _is_module(node.value, names)
    return isinstance(node, ast.Name) and node.id not in names


def _assign(target: ast.expr, value: Any, names: dict[str, Any]) -> None:
    match target:
        case ast.Name(name):
            names[name] = value
        case ast.Tuple([*parts, ast.Starred()]):
            _assign(ast.Tuple(parts), value[: len(parts)], names)
        case ast.Tuple(parts):
            for part, entry in zip(parts, value, strict=True):
                _assign(part, entry, names)
        case _:
            raise ValueError("It is not plain arithmetic.")


def _entries(value: Any) -> int:
    return 1 + sum(map(_entries, value)) if isinstance(value, list | tuple) else np.size(value)
