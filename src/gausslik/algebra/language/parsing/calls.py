"""Turn each way of calling a built-in function into its one tree."""

from dataclasses import replace

from .. import tree
from ..definitions import is_equation
from ..errors import NotationError, TooLargeToRead, Undeclared
from ..functions import CONSTANTS, FUNCTIONS, example
from ..shapes import number_or_name
from ..to_text import written
from ..tree import ONE, TWO, Node, call, items, relation, variable_name
from ..vocabulary import Vocabulary

MAX_ORDER = 4  # of a derivative

# Functions that stand for a short formula, by the number of their arguments.
SHORTHANDS = dict.fromkeys(["log2", "log10", "log1p", "expm1", "square", "mean", "transpose"], 1)
SHORTHANDS |= dict.fromkeys(["sigmoid", "expit", "logit"], 1)
SHORTHANDS |= {"V": 1, "SD": 1, "sd": 1, "Corr": 2, "corr": 2, "C": 2}
SHORTHANDS |= {"S": 1, "Rational": 2, "Pow": 2, "pow": 2, "power": 2, "Eq": 2, "Ne": 2, "Subs": 3}


def built_in(name: str, args: list[Node], vocabulary: Vocabulary) -> Node:
    """Return the tree of a call, with a sum's index and limits filled in."""
    if name in SHORTHANDS:
        if len(args) != SHORTHANDS[name]:
            raise NotationError(f"{name} takes {SHORTHANDS[name]} in brackets, not {len(args)}.")
        return _shorthand(name, args, vocabulary)
    if name.startswith("log_"):
        return built_in("log", [*args, number_or_name(name.removeprefix("log_"))], vocabulary)
    if name == "log" and len(args) == 2:
        return tree.Divide(call("log", args[0]), call("log", args[1]))
    if name == "Cov" and len(args) == 1:
        return call("Var", *args)
    has_limits = args[1:] and isinstance(args[-1], tree.Tuple)
    if name in ("sum", "prod", "integral", "diff") and has_limits:
        # sympy gives each variable in brackets with its limits, innermost first.
        body = built_in(name, args[:-1], vocabulary) if args[2:] else args[0]
        args = [body, *items(args[-1])]
    syntax = FUNCTIONS[name]
    if len(args) not in (syntax.counts or [syntax.parameters.count(",") + 1]):
        raise _misused(name)
    match name, args:
        case "sum" | "prod", [body]:
            return bare_sum(name, body, vocabulary)
        case "sum" | "prod", _:
            return _over(name, args, vocabulary)
        case "integral", [body, variable, low, high]:
            return tree.Integral(body, _plain_name(variable), low, high)
        case "diff", [body, *by]:
            return _derivative(body, by)
        case "at", [body, *places]:
            return tree.Substitution(body, tuple(map(_place, places)))
        case "argmax" | "argmin", [objective, *variables]:
            return tree.Optimum(name, objective, tuple(variables))
        case "Piecewise", _:
            return _piecewise(args)
    return call(name, *args)


def _misused(name: str) -> NotationError:
    return NotationError(f"Cannot read this {name}. Write it like {example(name)}.")


def _shorthand(name: str, args: list[Node], vocabulary: Vocabulary) -> Node:
    first, last = args[0], args[-1]
    match name:
        case "log2" | "log10":
            return built_in("log", [first, tree.Number(name[3:])], vocabulary)
        case "log1p":
            return call("log", tree.Add(ONE, first))
        case "expm1":
            return tree.Subtract(call("exp", first), ONE)
        case "sigmoid" | "expit":
            return tree.Divide(ONE, tree.Add(ONE, call("exp", tree.Negation(first))))
        case "logit":
            return call("log", tree.Divide(first, tree.Subtract(ONE, first)))
        case "square" | "Pow" | "pow" | "power":
            return tree.Power(first, last if args[1:] else TWO)
        case "mean":
            total = bare_sum("sum", first, vocabulary)
            return tree.Divide(total, total.high)
        case "V" | "C":
            return call("Var" if name == "V" else "binomial", *args)
        case "SD" | "sd":
            return call("sqrt", call("Var", first))
        case "Corr" | "corr":
            spreads = (call("sqrt", call("Var", x)) for x in args)
            return tree.Divide(call("Cov", *args), tree.Multiply(*spreads))
        case "transpose":
            return tree.Transpose(first)
        case "Rational":
            return tree.Divide(first, last)
        case "Eq" | "Ne":
            return relation(first, "==" if name == "Eq" else "!=", last)
        case "Subs":
            pairs = zip(items(args[1]), items(last), strict=False)
            places = (relation(variable, "==", value) for variable, value in pairs)
            return built_in("at", [first, *places], vocabulary)
    if not isinstance(first, tree.Number):  # sympy's S(1)/2
        raise Undeclared(name, "", "If it is a function, give its formula with define.")
    return first


def _plain_name(node: Node) -> tree.Name:
    if written(node) == "sqrt(phi)":  # which is how σ is read
        raise NotationError("The variable here is the variance, σ², as in d/dσ^2.")
    if not isinstance(node, tree.Name) or node.name in CONSTANTS:
        raise NotationError(f"{written(node)} cannot be the variable here. Use a plain name.")
    return node


def _derivative(body: Node, by: list[Node]) -> Node:
    order = 1
    if by[1:] and isinstance(last := by[-1], tree.Number):
        if last.value not in range(1, MAX_ORDER + 1):
            kind = TooLargeToRead if last.value > MAX_ORDER else NotationError
            raise kind("The order of a derivative must be 2, 3 or 4.")
        by, order = by[:-1], int(last.value)
    for variable in by:
        _plain_name(tree.Name(name) if (name := variable_name(variable)) else variable)
    return tree.Derivative(body, tuple(by), order)


def _place(node: Node) -> tree.Relation:
    if not is_equation(node):
        raise NotationError(f"Write it like {example('at')}.")
    squared = isinstance(node.left, tree.Power) and node.left.right == TWO
    _plain_name(node.left.children[0] if squared else node.left)
    return node


def _piecewise(pieces: list[Node]) -> Node:
    match pieces:
        case []:
            return tree.UNDEFINED
        case [tree.Tuple([value, tree.Name("True")]), *_]:
            return value
        case [tree.Tuple([value, tree.Relation(signs=[_]) as test]), *others]:
            return tree.Conditional(test, value, _piecewise(others))
    raise _misused("Piecewise")


def _over(name: str, args: list[Node], vocabulary: Vocabulary) -> tree.Binder:
    body, index, *limits = args if args[1:] else _with_index(name, args[0], vocabulary)
    if not isinstance(index, tree.Name) or index.name in CONSTANTS:
        raise NotationError(f"The index of a {name} is a plain name, as in {name}(x[i], i).")
    low, high = limits or [ONE, _last(name, index, body, vocabulary)]
    return (tree.Sum if name == "sum" else tree.Product)(body, index, low, high)


def _last(name: str, index: tree.Name, body: Node, vocabulary: Vocabulary) -> Node:
    """An index that was not declared runs along the vector that it indexes, or else as i does."""
    if index.name in vocabulary.indices:
        return vocabulary.indices[index.name]
    sizes = {
        size
        for node in body.walk()
        if isinstance(node, tree.Entry) and (shape := vocabulary.shape(node.name))
        for place, size in zip(node.indices, shape, strict=False)
        if place == index
    }
    if index.name not in vocabulary.names:
        if len(sizes) == 1:
            return number_or_name(*sizes)
        if not sizes and len(lasts := {*vocabulary.indices.values()}) == 1:
            return lasts.pop()
    raise NotationError(f"Give the limits of {index.name}, as in {name}(..., {index.name}, 1, N).")


def _with_index(name: str, body: Node, vocabulary: Vocabulary) -> list[Node]:
    """Find the one free index. With none, sum(x*y) adds the entries, as NumPy would."""
    free = sorted(body.names.intersection(vocabulary.indices))
    if len(free) == 1:
        return [body, tree.Name(free[0])]
    if not free:
        sizes = {vocabulary.shape(x) or ("", "1") for x in _whole_sequences(body, vocabulary)}
        for index, last in vocabulary.indices.items():
            if sizes and sizes <= {("", "1"), (written(last), "1")}:
                return [_entrywise(body, index, vocabulary), tree.Name(index)]
    raise NotationError(f"Say which index this {name} runs over, as in {name}(x[i], i).")


def _acts_on_entries(node: Node) -> bool:
    """Tell whether an operation takes sequences entry by entry."""
    if isinstance(node, tree.Call):
        return node.name in FUNCTIONS and FUNCTIONS[node.name].parameters in ("x", "n")
    return isinstance(node, tree.Negation | tree.Binary) and type(node) is not tree.MatrixProduct


def _whole_sequences(node: Node, vocabulary: Vocabulary) -> set[str]:
    if isinstance(node, tree.Name):
        return {node.name} if vocabulary.is_sequence(node.name) else set()
    parts = node.children if _acts_on_entries(node) else ()
    return set().union(*(_whole_sequences(part, vocabulary) for part in parts))


def _entrywise(node: Node, index: str, vocabulary: Vocabulary) -> Node:
    if isinstance(node, tree.Name) and vocabulary.is_sequence(node.name):
        return tree.Entry(node.name, (tree.Name(index, span=node.span),), span=node.span)
    if _acts_on_entries(node):
        return node.mapped(lambda part: _entrywise(part, index, vocabulary))
    return node


def bare_sum(name: str, body: Node, vocabulary: Vocabulary) -> tree.Binder:
    """Return a sum that names no index. If its term has none either, as in Σc, it runs over i."""
    has_index = body.names & vocabulary.indices.keys() or _whole_sequences(body, vocabulary)
    if has_index or "i" not in vocabulary.indices:
        return _over(name, [body], vocabulary)
    return replace(_over(name, [body, tree.Name("i")], vocabulary), no_index=True)
