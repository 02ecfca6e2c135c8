"""Read the signs that stand for a call: bars, roots, fractions, Σ, ∫ and ∂."""

from dataclasses import replace
from typing import Any

from .. import tree
from ..errors import NotationError, Unrelated
from ..to_text import written
from ..tree import ONE, Node, call, items
from .calls import built_in
from .lexicon import in_ascii
from .preprocessor import JOIN
from .token_stream import ambiguous
from .tokenizer import Token

Parser = Any  # parser.Parser, which calls this module

_DERIVATIVE = "Write a derivative as diff(f, m), d/dm f or ∂f/∂m."


def read(parser: Parser, sign: str) -> Node:
    """Read what follows a sign that has just been taken."""
    tokens = parser.tokens
    match sign:
        case "∞":
            return tree.Name("oo")
        case "|":
            return call("abs", parser.listed("|"))
        case "‖":
            inside = parser.listed("‖")
            if tokens.left[0].text.replace(JOIN, "") == "_2":
                tokens.skip(1)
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
            return tree.Divide(parser.listed("}"), _braced(parser), stacked=True)
        case "∂":
            return _derivative(parser, ["/"], "")
        case "∇":
            return _gradient(parser)
        case "⟬":
            body = parser.listed("⟭")
            return built_in("at", [body, *_below(parser)], parser.vocabulary)
        case "∫":
            return _integral(parser)
        case "argmax" | "argmin":
            variables = _below(parser)
            return built_in(sign, [parser.term(), *variables], parser.vocabulary)
    return _over(parser, "sum" if sign == "∑" else "prod")


def _braced(parser: Parser) -> Node:
    parser.tokens.expect("{")
    return parser.listed("}")


def _root(parser: Parser) -> Node:
    if not parser.tokens.took("["):
        return parser.function("sqrt")
    order, inside = parser.listed("]"), _braced(parser)
    share = tree.Divide(ONE, order)
    if isinstance(order, tree.Number) and order.digits[-1] in "13579":
        # A negative number has an odd root, but no fractional power.
        return tree.Multiply(call("sign", inside), tree.Power(call("abs", inside), share))
    return tree.Power(inside, share)


def _open_subscript(parser: Parser) -> bool:
    """Rewrite the _i of an operator as {i}, and tell whether it has a subscript at all."""
    left = parser.tokens.left
    if left[0].kind != "word" or not left[0].text.startswith("_"):
        return False
    origins, word = left[0].origins, left.pop(0).text[1:]
    if not word:
        return parser.tokens.at("{", "(")
    # Without braces a subscript is a known name or else one letter, as in Σ_ix_i.
    spelt = in_ascii(word)
    whole = JOIN in word or spelt.isdigit() or parser.words.known(parser.words.plain(spelt))
    below, rest = (word.replace(JOIN, ""), "") if whole else (word[0], word[1:])
    inside = [Token("number" if below.isdigit() else "word", below)]
    if below.isalpha() and JOIN in word and not parser.words.known(parser.words.plain(below)):
        inside = [
            token for letter in below for token in (Token("word", letter), Token("sign", ","))
        ]
    cut = len(origins) - len(rest)
    braced = [Token("sign", "{"), *inside, Token("sign", "}")]
    left[:0] = [
        *(token._replace(origins=origins[:cut]) for token in braced),
        *[Token("word", rest, "", origins[cut:])] * bool(rest),
    ]
    return True


def _below(parser: Parser) -> list[Node]:
    if not _open_subscript(parser):
        return []
    return [*items(parser.listed("}" if parser.tokens.take().text == "{" else ")", True))]


def _above(parser: Parser) -> Node | None:
    tokens = parser.tokens
    if not tokens.took("^"):
        return None
    if tokens.took("{", "("):
        return parser.listed("}" if tokens.previous.text == "{" else ")")
    return tree.Name(tokens.take().text) if tokens.next.kind == "name" else parser.primary()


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


def _over(parser: Parser, name: str) -> Node:
    vocabulary, indices = parser.vocabulary, _indices_ahead(parser)
    with parser.tokens.binding(*indices):
        below = _below(parser)
    above = _above(parser)
    with parser.tokens.binding(*indices):
        body = parser.term(indices)
    match below, above:
        case [], None:
            node = built_in(name, [body], vocabulary)
        case [tree.Relation([index, first], ["=="])], Node():
            node = built_in(name, [body, index, first, above], vocabulary)
        case [tree.Name() as index], Node():
            node = built_in(name, [body, index, ONE, above], vocabulary)
        case _, None if all(isinstance(index, tree.Name) for index in below):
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


def operand(parser: Parser) -> Node:
    """Read a divisor, or the argument of a log, where it matters how far a Σ reaches."""
    reaches = parser.tokens.next.kind == "sign" and parser.tokens.at("∑")
    node = parser.signed()
    if reaches:
        _refuse_loose_end(node)
    return node


def _refuse_loose_end(node: Node) -> None:
    """Ask whether a last factor that has no index, as in Πx_i / n, stands inside or outside."""
    if not isinstance(node, tree.Sum | tree.Product):
        return
    body = node.body
    if not isinstance(body, tree.Multiply | tree.Divide) or body.bracketed:
        return
    stacked = isinstance(body, tree.Divide) and body.stacked
    if not stacked and node.variable.name in body.left.names - body.right.names:
        raise ambiguous(node, replace(body, left=replace(node, body=body.left)))


def between_limits(parser: Parser, body: Node) -> Node:
    """Read the limits of [F(x)]_a^b, which is the integral of F' even where a limit is infinite."""
    below, above = _below(parser), _above(parser)
    variables: list[Node] = [tree.Name(name) for name in "xtuyz" if name in body.names]
    if below and isinstance(below[0], tree.Relation):
        variables, below = [below[0].left], [below[0].right]
    if len(below) != 1 or not above or not variables:
        raise NotationError("Give the variable and both limits, as in [x^2]_{x=0}^{1}.")
    slope = built_in("diff", [body, variables[0]], parser.vocabulary)
    return built_in("integral", [slope, variables[0], below[0], above], parser.vocabulary)


def _integral(parser: Parser) -> Node:
    tokens, below, above = parser.tokens, _below(parser), _above(parser)
    left, words = tokens.left, parser.words
    inner = 0  # the integrals inside this one that still wait for their dx
    for place in tokens.outermost() if len(below) == 1 and above else ():
        kind, text, *_ = left[place]
        inner += text == "∫"
        if text in ("d", "∂") and left[place + 1].kind == "word":
            variable, length = left[place + 1].text, 2
        elif kind == "word" and text[0] == "d" and text[1:] and not words.known(words.plain(text)):
            variable, length = text[1:], 1
        else:
            continue
        if (inner := inner - 1) >= 0:
            continue
        left[place : place + length] = [Token("sign", "d", "", left[place + length - 1].origins)]
        with tokens.binding(name := words.plain(variable)):
            body = parser.listed("d")
        assert above
        return built_in("integral", [body, tree.Name(name), below[0], above], parser.vocabulary)
    raise NotationError("Give an integral its limits and variable, as in integral(f, t, 0, oo).")


def _derivative(parser: Parser, line: list[str], closer: str) -> Node:
    """Read ∂²f/∂m∂b or d/dm f, after the first ∂. ``line`` divides the top from the bottom."""
    tokens, order = parser.tokens, _above(parser)
    body = None if tokens.at(line[0]) else parser.power()
    if not all(map(tokens.took, line)):
        raise NotationError(_DERIVATIVE)
    by: list[Node] = []
    times = written(order) if order else "1"
    with tokens.binding("∂"):
        while len(by) < (1 if times == "1" else 2) and tokens.next.text == "∂":
            tokens.take()
            by.append(parser.power())
            if isinstance(last := by[-1], tree.Binary) and last.right == order and not by[1:]:
                by = [last.left, last.right]
    if len(by) != (1 if times == "1" else 2) or (closer and not tokens.took(closer)):
        raise NotationError(_DERIVATIVE)
    if times not in ("1", "2") and not isinstance(by[1], tree.Number):
        raise NotationError(_DERIVATIVE)
    if isinstance(body, tree.Name) and _is_unrelated(parser, body.name, by[0]):
        raise Unrelated(written(body), written(by[0]))
    return built_in("diff", [body or _differentiated(parser, by), *by], parser.vocabulary)


def _gradient(parser: Parser) -> Node:
    """Read ∇_w f, or ∇f(w) for a function of one argument."""
    by, order = _below(parser), _above(parser)
    body = _differentiated(parser, by) if by else parser.power()
    by = by or [*(body.children or map(tree.Name, parser.vocabulary.parameters(body.head)))]
    if len(by) != 1 or order not in (None, tree.TWO):
        raise NotationError("Say what the gradient is taken by, as in ∇_w f.")
    second = tree.Transpose(by[0]) if parser.shapes.of(by[0]) else by[0]
    return built_in("diff", [body, *by, *[second] * bool(order)], parser.vocabulary)


def _is_unrelated(parser: Parser, name: str, by: Node) -> bool:
    """Tell whether the y of dy/dx is a number of its own, whose derivative would only be 0."""
    vocabulary = parser.vocabulary
    formula = name in vocabulary.definitions or vocabulary.is_function(name)
    return name in vocabulary.symbols and not formula and name not in by.names


def _is_closed(node: Node) -> bool:
    return isinstance(node, tree.Power) or (isinstance(node, tree.Divide) and node.stacked)


def _differentiated(parser: Parser, by: list[Node]) -> Node:
    """Read what follows d/dx. In d/dx (f) g, as the product rule leaves it, g may stand outside."""
    first = body = parser.term()
    while isinstance(first, tree.Binary) and not (first.bracketed or _is_closed(first)):
        first = first.left
    if first is not body and first.bracketed:
        raise ambiguous(call("diff", body, *by), f"{written(call('diff', first, *by))}*(...)")
    return body
