"""Read the signs that stand for a call: bars, roots, fractions, Σ, ∫ and ∂."""

import ast
from typing import Any

from .calls import built_in, is_constant_term
from .spelling import JOIN
from .stream import ambiguous
from .syntax import NotationError, call, called, in_brackets, items, names_in, written
from .tokens import Token
from .words import letters

Parser = Any  # parser.Parser, which calls this module

_DERIVATIVE = "Write a derivative as diff(f, m), d/dm f or ∂f/∂m."


def read(parser: Parser, sign: str) -> ast.expr:
    """Read what follows a sign that has just been taken."""
    tokens = parser.tokens
    match sign:
        case "∞":
            return ast.Name("oo")
        case "|":
            return call("abs", parser.listed("|"))
        case "‖":
            inside = parser.listed("‖")
            if tokens.left[0].text.replace(JOIN, "") == "_2":
                del tokens.left[0]
            return call("norm", inside)
        case "√":
            return _root(parser)
        case "⒞":
            return call("binomial", _braced(parser), _braced(parser))
        case "⅟":
            tokens.expect("{")
            if tokens.next.text == "∂":
                tokens.take()
                return _derivative(parser, ["}", "{"], "}")
            fraction = ast.BinOp(parser.listed("}"), ast.Div(), _braced(parser))
            fraction.is_fraction = True  # type: ignore[attr-defined]
            return fraction
        case "∂":
            return _derivative(parser, ["/"], "")
        case "⟬":
            body = parser.listed("⟭")
            return built_in("at", [body, *_below(parser)], parser.vocabulary)
        case "∫":
            return _integral(parser)
        case "argmax" | "argmin":
            variables = _below(parser)
            return built_in(sign, [parser.term(), *variables], parser.vocabulary)
    return _over(parser, "sum" if sign == "∑" else "prod")


def _braced(parser: Parser) -> ast.expr:
    parser.tokens.expect("{")
    return parser.listed("}")


def _root(parser: Parser) -> ast.expr:
    if not parser.tokens.took("["):
        return parser.function("sqrt")
    order, inside = parser.listed("]"), _braced(parser)
    share = ast.BinOp(ast.Constant("1"), ast.Div(), order)
    if isinstance(order, ast.Constant) and str(order.value)[-1] in "13579":
        # A negative number has an odd root, but no fractional power.
        size = ast.BinOp(call("abs", inside), ast.Pow(), share)
        return ast.BinOp(call("sign", inside), ast.Mult(), size)
    return ast.BinOp(inside, ast.Pow(), share)


def _open_subscript(parser: Parser) -> bool:
    """Rewrite the _i of an operator as {i}, and tell whether it has a subscript at all."""
    left = parser.tokens.left
    if left[0].kind != "word" or not left[0].text.startswith("_"):
        return False
    word = left.pop(0).text[1:]
    if not word:
        return parser.tokens.at("{", "(")
    # Without braces a subscript is a known name or else one letter, as in Σ_ix_i.
    spelt = "".join(letters(word))
    whole = JOIN in word or spelt.isdigit() or parser.words.known(parser.words.plain(spelt))
    below, rest = (word.replace(JOIN, ""), "") if whole else (word[0], word[1:])
    inside = [Token("number" if below.isdigit() else "word", below)]
    if below.isalpha() and JOIN in word and not parser.words.known(parser.words.plain(below)):
        inside = [
            token for letter in below for token in (Token("word", letter), Token("sign", ","))
        ]
    left[:0] = [
        Token("sign", "{"),
        *inside,
        Token("sign", "}"),
        *[Token("word", rest)] * bool(rest),
    ]
    return True


def _below(parser: Parser) -> list[ast.expr]:
    if not _open_subscript(parser):
        return []
    return items(parser.listed("}" if parser.tokens.take().text == "{" else ")"))


def _above(parser: Parser) -> ast.expr | None:
    tokens = parser.tokens
    if not tokens.took("^"):
        return None
    if tokens.took("{", "("):
        return parser.listed("}" if tokens.previous.text == "{" else ")")
    return ast.Name(tokens.take().text) if tokens.next.kind == "name" else parser.primary()


def _indices_ahead(parser: Parser) -> tuple[str, ...]:
    """Find the indices under a Σ, which need no declaration."""
    if not _open_subscript(parser):
        return ()
    left, found = parser.tokens.left, []
    for opener, token in zip(left[::2], left[1::2], strict=False):
        if token.kind != "word" or opener.text not in ("{", "(", ","):
            break
        found.append(parser.words.plain(token.text))
    left.insert(0, Token("word", "_"))
    return tuple(found)


def _over(parser: Parser, name: str) -> ast.expr:
    vocabulary, indices = parser.vocabulary, _indices_ahead(parser)
    with parser.tokens.binding(*indices):
        below = _below(parser)
    above = _above(parser)
    with parser.tokens.binding(*indices):
        body = parser.term(indices)
    match below, above:
        case [], None:
            usual = "i" in vocabulary.indices and is_constant_term(body, vocabulary)
            node = built_in(name, [body, ast.Name("i")] if usual else [body], vocabulary)
            node.has_no_index = usual  # type: ignore[attr-defined]
        case [ast.Compare(left=index, ops=[ast.Eq()], comparators=[first])], ast.expr():
            node = built_in(name, [body, index, first, above], vocabulary)
        case [ast.Name() as index], ast.expr():
            node = built_in(name, [body, index, ast.Constant("1"), above], vocabulary)
        case _, None if all(isinstance(index, ast.Name) for index in below):
            node = body
            for index in reversed(below):
                node = built_in(name, [node, index], vocabulary)
        case _:
            raise NotationError(
                f"Give both limits, as in {name}(x[i], i, 1, n). For i ≠ j, take every i and j, "
                "and then take away the terms with i = j."
            )
    if name == "prod":
        _refuse_loose_end(node)
    return node


def starts_again(parser: Parser, indices: tuple[str, ...]) -> bool:
    """Tell whether a Σ over the same index is next, as the second one is in Σxy / Σx²."""
    tokens = parser.tokens
    sign = [tokens.left.pop(0)] if tokens.at("*", "/", "@") else []
    again = tokens.next.kind == "sign" and tokens.at("∑", "∏")
    if again:
        operator = tokens.left.pop(0)
        ahead = _indices_ahead(parser)
        again = not ahead or ahead == indices
        tokens.left.insert(0, operator)
    tokens.left[:0] = sign
    return again


def enclosed(parser: Parser) -> ast.expr:
    """Read a divisor, or the argument of a log, where it matters how far a Σ reaches."""
    reaches = parser.tokens.next.kind == "sign" and parser.tokens.at("∑")
    node = parser.signed()
    if reaches:
        _refuse_loose_end(node)
    return node


def _refuse_loose_end(node: ast.expr) -> None:
    """Ask whether a last factor that has no index, as in Πx_i / n, stands inside or outside."""
    if not isinstance(node, ast.Call) or called(node) not in ("sum", "prod"):
        return
    body, index, *limits = node.args
    if (
        isinstance(body, ast.BinOp)
        and isinstance(body.op, ast.Mult | ast.Div)
        and not in_brackets(body)
        and not getattr(body, "is_fraction", False)
        and written(index) in names_in(body.left) - names_in(body.right)
    ):
        outside = ast.BinOp(call(called(node), body.left, index, *limits), body.op, body.right)
        raise ambiguous(node, outside)


def _integral(parser: Parser) -> ast.expr:
    tokens, below, above = parser.tokens, _below(parser), _above(parser)
    left, words = tokens.left, parser.words
    for place in tokens.outermost() if len(below) == 1 and above else ():
        kind, text, _ = left[place]
        if text in ("d", "∂") and left[place + 1].kind == "word":
            variable, length = left[place + 1].text, 2
        elif kind == "word" and text[0] == "d" and text[1:] and not words.known(words.plain(text)):
            variable, length = text[1:], 1
        else:
            continue
        left[place : place + length] = [Token("sign", "d")]
        with tokens.binding(name := words.plain(variable)):
            body = parser.listed("d")
        assert above
        return call("integral", body, ast.Name(name), below[0], above)
    raise NotationError("Give an integral its limits and variable, as in integral(f, t, 0, oo).")


def _derivative(parser: Parser, line: list[str], closer: str) -> ast.expr:
    """Read ∂²f/∂m∂b or d/dm f, after the first ∂. ``line`` divides the top from the bottom."""
    tokens, order = parser.tokens, _above(parser)
    body = None if tokens.at(line[0]) else parser.power()
    if not all(map(tokens.took, line)):
        raise NotationError(_DERIVATIVE)
    by: list[ast.expr] = []
    times = written(order) if order else "1"
    with tokens.binding("∂"):
        while len(by) < (1 if times == "1" else 2) and tokens.next.text == "∂":
            tokens.take()
            by.append(parser.power())
            last = by[-1]
            if (
                order
                and isinstance(last, ast.BinOp)
                and written(last.right) == times
                and not by[1:]
            ):
                by = [last.left, last.right]
    if len(by) != (1 if times == "1" else 2) or (closer and not tokens.took(closer)):
        raise NotationError(_DERIVATIVE)
    if times not in ("1", "2") and not isinstance(by[1], ast.Constant):
        raise NotationError(_DERIVATIVE)
    if isinstance(body, ast.Name) and _is_unrelated(parser, body.id, by[0]):
        top, bottom = written(body), written(by[0])
        raise NotationError(
            f"Nothing says how {top} depends on {bottom}. Put its formula in place of {top}, "
            f"or write f({bottom}) for a function."
        )
    return call("diff", body or _operand(parser, by), *by)


def _is_unrelated(parser: Parser, name: str, by: ast.expr) -> bool:
    """Tell whether the y of dy/dx is a number of its own, whose derivative would only be 0."""
    vocabulary = parser.vocabulary
    formula = name in vocabulary.definitions or vocabulary.is_function(name)
    return name in vocabulary.symbols and not formula and name not in names_in(by)


def _operand(parser: Parser, by: list[ast.expr]) -> ast.expr:
    """Read what follows d/dx. In d/dx (f) g, as the product rule leaves it, g may stand outside."""
    first = body = parser.term()
    while isinstance(first, ast.BinOp) and not (
        in_brackets(first) or isinstance(first.op, ast.Pow)
    ):
        first = first.left
    if first is not body and in_brackets(first):
        raise ambiguous(call("diff", body, *by), f"{written(call('diff', first, *by))}*(...)")
    return body
