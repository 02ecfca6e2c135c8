"""Turn each way of calling a built-in function into the one that the checker reads."""

import ast

from .shapes import number_or_name
from .syntax import (
    CALLS,
    NotationError,
    Undeclared,
    call,
    called,
    free_indices,
    items,
    names_in,
    written,
)
from .vocabulary import Vocabulary
from .words import SHORTHANDS

_ONE, _TWO = ast.Constant("1"), ast.Constant("2")


def built_in(name: str, args: list[ast.expr], vocabulary: Vocabulary) -> ast.expr:
    """Return the tree of a call, with a sum's index and limits filled in."""
    if name in SHORTHANDS:
        if len(args) != SHORTHANDS[name]:
            raise NotationError(f"{name} takes {SHORTHANDS[name]} in brackets, not {len(args)}.")
        return _shorthand(name, args, vocabulary)
    if name == "log" and len(args) == 2:
        return ast.BinOp(call("log", args[0]), ast.Div(), call("log", args[1]))
    if name == "Cov" and len(args) == 1:
        return call("Var", *args)
    if name in ("sum", "prod", "integral", "diff") and args[1:] and isinstance(args[-1], ast.Tuple):
        # sympy gives each variable in brackets with its limits, innermost first.
        body = built_in(name, args[:-1], vocabulary) if args[2:] else args[0]
        args = [body, *items(args[-1])]
    if name == "diff" and args[2:] and written(args[2]) == "1":
        args = args[:2]
    counts, example = CALLS[name]
    if len(args) not in counts:
        raise NotationError(f"Cannot read this {name}. Write it like {example}.")
    return _over(name, args, vocabulary) if name in ("sum", "prod") else call(name, *args)


def _shorthand(name: str, args: list[ast.expr], vocabulary: Vocabulary) -> ast.expr:
    first, last = args[0], args[-1]
    match name:
        case "log2" | "log10":
            return built_in("log", [first, ast.Constant(name[3:])], vocabulary)
        case "log1p":
            return call("log", ast.BinOp(_ONE, ast.Add(), first))
        case "expm1":
            return ast.BinOp(call("exp", first), ast.Sub(), _ONE)
        case "square" | "Pow" | "pow" | "power":
            return ast.BinOp(first, ast.Pow(), last if args[1:] else _TWO)
        case "mean":
            total = _over("sum", args, vocabulary)
            return ast.BinOp(total, ast.Div(), total.args[3])
        case "transpose":
            return ast.Attribute(first, "T")
        case "Rational":
            return ast.BinOp(first, ast.Div(), last)
        case "Eq":
            return ast.Compare(first, [ast.Eq()], [last])
        case "Subs":
            pairs = zip(items(args[1]), items(last), strict=False)
            return call("at", first, *(ast.Compare(x, [ast.Eq()], [value]) for x, value in pairs))
    if not isinstance(first, ast.Constant):  # sympy's S(1)/2
        raise Undeclared(name, "", "If it is a function, give its formula with define.")
    return first


def _over(name: str, args: list[ast.expr], vocabulary: Vocabulary) -> ast.Call:
    body, *rest = args
    if not rest:
        body, index = _with_index(name, body, vocabulary)
        rest = [ast.Name(index)]
    if not isinstance(rest[0], ast.Name) or rest[0].id in ("pi", "oo", "inf"):
        raise NotationError(f"The index of a {name} is a plain name, as in {name}(x[i], i).")
    limits = rest[1:] or [_ONE, _last(name, rest[0].id, body, vocabulary)]
    return call(name, body, rest[0], *limits)


def _last(name: str, index: str, body: ast.expr, vocabulary: Vocabulary) -> ast.expr:
    """An index that was not declared runs along the vector that it indexes, or else as i does."""
    if index in vocabulary.lasts:
        return vocabulary.lasts[index]
    sizes = {
        size
        for node in ast.walk(body)
        if isinstance(node, ast.Subscript) and (shape := vocabulary.shape(written(node.value)))
        for place, size in zip(items(node.slice), shape, strict=False)
        if written(place) == index
    }
    if index not in vocabulary.names:
        if len(sizes) == 1:
            return number_or_name(*sizes)
        if not sizes and len({*vocabulary.indices.values()}) == 1:
            return next(iter(vocabulary.lasts.values()))
    raise NotationError(f"Give the limits of {index}, as in {name}(..., {index}, 1, N).")


def _with_index(name: str, body: ast.expr, vocabulary: Vocabulary) -> tuple[ast.expr, str]:
    """Find the one free index. With none, sum(x*y) adds the entries, as NumPy would."""
    free = sorted(free_indices(body, vocabulary.indices))
    if len(free) == 1:
        return body, free[0]
    if not free:
        sizes = {vocabulary.shape(x) or ("", "1") for x in _whole_sequences(body, vocabulary)}
        for index, last in vocabulary.indices.items():
            if sizes and sizes <= {("", "1"), (last, "1")}:
                return _entrywise(body, index, vocabulary), index
    raise NotationError(f"Say which index this {name} runs over, as in {name}(x[i], i).")


def _acts_on_entries(node: ast.expr) -> list[ast.expr]:
    """Return the operands of an operation that takes sequences entry by entry."""
    match node:
        case ast.UnaryOp():
            return [node.operand]
        case ast.BinOp() if not isinstance(node.op, ast.MatMult):
            return [node.left, node.right]
        case ast.Call() if called(node) in ("log", "exp", "sqrt", "abs", "sign", "factorial"):
            return node.args
    return []


def _whole_sequences(node: ast.expr, vocabulary: Vocabulary) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id} if vocabulary.is_sequence(node.id) else set()
    return set().union(*(_whole_sequences(part, vocabulary) for part in _acts_on_entries(node)))


def _entrywise(node: ast.expr, index: str, vocabulary: Vocabulary) -> ast.expr:
    if isinstance(node, ast.Name) and vocabulary.is_sequence(node.id):
        return ast.Subscript(node, ast.Name(index))
    parts = [_entrywise(part, index, vocabulary) for part in _acts_on_entries(node)]
    match node:
        case ast.UnaryOp():
            node.operand = parts[0]
        case ast.BinOp() if parts:
            node.left, node.right = parts
        case ast.Call() if parts:
            node.args = parts
    return node


def is_constant_term(body: ast.expr, vocabulary: Vocabulary) -> bool:
    """Tell whether nothing in a sum's term says what the sum runs over."""
    return not (names_in(body) & vocabulary.indices.keys() or _whole_sequences(body, vocabulary))
