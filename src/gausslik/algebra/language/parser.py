"""Read a line as a tree. Python's order of operations holds, and a product needs no sign.

Where people would read a line in two ways, as they do 1/2x, it asks which is meant.
"""

import ast
import re

from . import operators
from .calls import built_in
from .shapes import UNSIZED, Shapes, give_size, is_unsized, number_or_name
from .stream import Tokens, ambiguous
from .syntax import CALLS, RELATIONS, NotationError, call, in_brackets, typed, written
from .tokens import OPENERS, SPLIT, Token
from .vocabulary import Vocabulary
from .words import PREFIXES

MAX_DEPTH = 100
MAX_NODES = 20_000

_COMPARISONS = {sign: kind for kind, sign in RELATIONS.items()}
_OPERATORS = ("∑", "∏", "∫", "∂", "argmax", "argmin")
_TOO_DEEP = "The line is nested too deeply, or has too many terms."


def parse(
    text: str, vocabulary: Vocabulary, parameters: tuple[str, ...] = (), strict: bool = True
) -> ast.expr:
    """Return the tree of a line, or raise `NotationError`.

    ``parameters`` are further names. Unless ``strict``, any other word is a name too.

    >>> written(parse("R − 2φ ln k", Vocabulary(), ("R", "phi", "k")))
    'R - 2*phi*log(k)'
    """
    if not isinstance(text, str):
        raise NotationError(f"Write each line as a string, such as 'm*x[i] + b', not {text!r:.60}.")
    parser = Parser(Tokens(text, vocabulary, parameters, strict))
    if re.search(r"[\w)]!=", text) and parser.tokens.left.count(Token("sign", "!")):
        raise ambiguous("! = (a factorial)", "≠")
    if root := re.search(r"\^(-?1)/(\d+)", text):  # x^1/2 is seldom meant as half of x
        raise ambiguous(f"x^({root[1]}/{root[2]})", f"(x^{root[1]})/{root[2]}")
    try:
        tree = parser.listed("")
    except RecursionError:
        raise NotationError(_TOO_DEEP) from None
    _finish(tree, vocabulary)
    return tree


def _finish(tree: ast.expr, vocabulary: Vocabulary) -> None:
    """Refuse a tree that is too large to work with, and size an I that met no other matrix."""
    level: list[ast.expr] = [tree]
    nodes: list[ast.expr] = []
    for _ in range(MAX_DEPTH + 1):
        nodes += level
        level = [c for node in level for c in ast.iter_child_nodes(node) if isinstance(c, ast.expr)]
        if not level or len(nodes) > MAX_NODES:
            break
    if level:
        raise NotationError(_TOO_DEEP)
    if any(map(is_unsized, nodes)):
        sizes = sorted({size for shape in vocabulary.shapes.values() for size in shape} - {"1"})
        if sizes[1:]:
            raise ambiguous(*(f"I_{size}" for size in sizes[:2]))
        give_size(tree, sizes[0])


class Parser:
    """One method for each level of the grammar, from the loosest to the tightest."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.words = tokens, tokens.words
        self.vocabulary = self.words.vocabulary
        self.shapes = Shapes(self.vocabulary)
        self.closers = [""]  # what each open bracket or bar is waiting for

    def arguments(self, closer: str) -> tuple[list[ast.expr], bool]:
        """Read up to a closing bracket. Also tell whether there was a comma."""
        tokens, found, comma = self.tokens, [], False
        self.closers.append(closer)
        if len(self.closers) > MAX_DEPTH:
            raise NotationError(_TOO_DEEP)
        while not (tokens.at(closer) and closer not in "|‖"):
            sides, signs = [self.sum()], []
            while tokens.took(*_COMPARISONS):
                signs.append(_COMPARISONS[tokens.previous.text]())
                sides.append(self.sum())
                self.shapes.match(*sides[-2:])
            found.append(ast.Compare(sides[0], signs, sides[1:]) if signs else sides[0])
            if not tokens.took(","):
                break
            comma = True
            if tokens.left[0].kind == "end":
                break
        if closer:
            tokens.expect(closer)
        elif tokens.left[0].kind != "end":
            raise tokens.unexpected()
        self.closers.pop()
        return found, comma

    def listed(self, closer: str) -> ast.expr:
        found, comma = self.arguments(closer)
        if not found:
            raise NotationError("Cannot read brackets with nothing in them.")
        return ast.Tuple(found) if comma else found[0]

    def sum(self) -> ast.expr:
        left = self.term()
        while self.tokens.took("+", "-"):
            sign = ast.Add() if self.tokens.previous.text == "+" else ast.Sub()
            right = self.term()
            self.shapes.match(left, right)
            left = ast.BinOp(left, sign, right)
        return left

    def term(self, indices: tuple[str, ...] | None = None) -> ast.expr:
        """Read a product. That of a Σ over ``indices`` stops at the next Σ over them."""
        tokens, left, divided = self.tokens, self.signed(), False
        while tokens.at("*", "/", "@") or self.factor_follows():
            if indices is not None and operators.starts_again(self, indices):
                break
            if tokens.took("/"):
                left, divided = ast.BinOp(left, ast.Div(), operators.enclosed(self)), True
            elif tokens.took("*", "@"):
                sign = tokens.previous.text
                left, divided = self.shapes.product(left, self.signed(), sign), False
            else:
                left, divided = self.side_by_side(left, divided), False
        return left

    def side_by_side(self, left: ast.expr, divided: bool) -> ast.expr:
        before, token, named = self.tokens.previous, self.tokens.next, self.function_follows()
        if token.gap == "\n":
            raise NotationError("Two lines have run together. Give each as a step of its own.")
        right = self.power()
        product = self.shapes.product(left, right)
        raised = isinstance(right, ast.BinOp) and before.kind != "number"  # as in n 2^(n-1)
        if token.kind == "number" and not (raised and token.gap == " "):
            raise NotationError(f"Put a sign, such as * or ^, before the number {token.text[:20]}.")
        if before.kind == "number" and re.fullmatch(r"[\d.]+ \d+/\d+", _pair(left, right)):
            raise ambiguous(product, ast.BinOp(left, ast.Add(), right))
        apart = token.gap == " " and (named or before.text in OPENERS.values())
        if divided and not apart and token.text not in ("∑", "∏", "∫"):
            assert isinstance(left, ast.BinOp)
            raise ambiguous(
                f"({written(left)})*{_closed(right)}",
                ast.BinOp(left.left, ast.Div(), ast.BinOp(left.right, ast.Mult(), right)),
            )
        return product

    def factor_follows(self) -> bool:
        token = self.tokens.left[0]
        if token.kind != "sign":
            return token.kind != "end"
        if token.text in ("|", "‖"):
            return token.text != self.closers[-1]
        return token.text in (*OPENERS, *_OPERATORS, "√", "∞", "⅟", "⒞")

    def function_follows(self) -> bool:
        token = self.tokens.next
        return token.kind == "function" or self.tokens.at(*_OPERATORS)

    def signed(self) -> ast.expr:
        if self.tokens.took("-"):
            return ast.UnaryOp(ast.USub(), self.signed())
        return self.signed() if self.tokens.took("+") else self.power()

    def power(self) -> ast.expr:
        """Read one factor, with the powers, factorial signs and transposes that follow it."""
        tokens = self.tokens
        euler = tokens.next.kind == "euler"
        node = self.primary()
        while tokens.took("^", "!", ".T", "'"):
            sign = tokens.previous.text
            if sign == "!":
                if tokens.at("!"):
                    raise NotationError("Cannot read a double factorial.")
                node = call("factorial", node)
            elif sign == "'" and not self.shapes.of(node) and tokens.strict:
                raise NotationError("A prime is a transpose. Write a derivative as diff(f, x).")
            elif sign != "^" or self.took_transpose(node):
                node = ast.Attribute(node, "T")
            else:
                exponent = self.exponent(node, euler or isinstance(node, ast.Constant))
                node = _exp(exponent) if euler else self.shapes.power(node, exponent)
            euler = False
        return node

    def took_transpose(self, base: ast.expr) -> bool:
        """Take the T of X^T or X^{T}, unless X is a number and T is a name."""
        left = self.tokens.left
        braced = [token.text for token in left[:3]] == ["{", "T", "}"]
        word = left[braced]
        spare = self.vocabulary.shapes and not self.words.known(self.words.plain(word.text))
        if word.kind != "word" or word.text[0] != "T" or not (self.shapes.of(base) or spare):
            return False
        left[: 1 + 2 * braced] = [Token("word", word.text[1:])] if word.text[1:] else []
        return True

    def exponent(self, base: ast.expr, constant: bool) -> ast.expr:
        if self.tokens.took("{"):
            exponent = self.listed("}")
            if self.tokens.at("^"):
                raise NotationError("Put brackets round a power of a power.")
            return exponent
        exponent = self.signed()
        token = self.tokens.next
        bell = isinstance(exponent, ast.UnaryOp) and isinstance(exponent.operand, ast.BinOp)
        if bell and hasattr(base, "as_power") and self.tokens.at("/") and not in_brackets(exponent):
            raise ambiguous(f"e^({written(exponent)}/...)", f"e^({written(exponent)})/...")
        touching = constant and not token.gap and token.kind == "name"
        if (token.gap == SPLIT or touching) and self.tokens.previous.text != ")":
            start, rest = _closed(base).replace("exp(1)", "e"), written(self.power())
            raise ambiguous(
                f"{start}^({written(exponent)}*{rest})", f"{start}^{_closed(exponent)}*{rest}"
            )
        return exponent

    def primary(self) -> ast.expr:
        tokens = self.tokens
        if tokens.next.kind in ("sign", "end") and not (self.factor_follows() or tokens.at("|")):
            raise tokens.unexpected()
        kind, text, _ = tokens.take()
        match kind:
            case "number":
                return ast.Constant(text)
            case "name":
                return self.named(text)
            case "function":
                return self.function(text)
            case "euler":
                return _exp(ast.Constant("1"))
            case "identity":
                return call("eye", number_or_name(text or UNSIZED))
        if text not in ("(", "[", "{"):
            return operators.read(self, text)
        node = self.listed(OPENERS[text])
        if isinstance(node, ast.Name) and tokens.at("(", "["):
            return self.named(node.id)
        node.in_brackets = True  # type: ignore[attr-defined]
        return node

    def named(self, name: str) -> ast.expr:
        """Read a name with its arguments or subscripts. Brackets after a number are a factor."""
        tokens, words = self.tokens, self.words
        unknown = not words.known(name) and name not in ("pi", "oo", "inf")
        if tokens.took("_") or (unknown and name.endswith("_") and tokens.at("{")):
            closer = OPENERS[tokens.take().text]
            stem = name.removesuffix("_") if unknown else name
            return ast.Subscript(ast.Name(stem), self.listed(closer))
        if tokens.at("(") and (unknown or words.is_function(name)):
            tokens.take()
            return call(name, *self.arguments(")")[0])
        if tokens.at("[") and words.is_function(name) and not self.vocabulary.shape(name):
            tokens.take()
            return call(name, *self.arguments("]")[0])
        if tokens.at("[") and (unknown or words.is_sequence(name) or self.subscript_follows()):
            tokens.take()
            return ast.Subscript(ast.Name(name), self.listed("]"))
        if tokens.at("(") and words.is_sequence(name) and not self.vocabulary.shape(name):
            inside = "".join(token.text for token in tokens.left[1:3])
            if re.fullmatch(r"\w\)", inside) and self.words.is_whole(inside[0]):
                raise NotationError(
                    f"Write an entry of {typed(name)} as {typed(name)}[{inside[0]}]."
                )
        return ast.Name(name)

    def subscript_follows(self) -> bool:
        """Tell whether the square brackets that follow hold whole numbers alone."""
        for token in self.tokens.left[1:]:
            if token.text == "]":
                break
            if token.kind != "sign" and not (
                token.text.isdigit() or self.words.is_whole(token.text)
            ):
                return False
        return True

    def function(self, name: str) -> ast.expr:
        tokens, power = self.tokens, None
        if name in PREFIXES and tokens.took("^"):
            power = self.primary()
            if not isinstance(power, ast.Constant):
                raise NotationError(f"Write the power after the brackets, as in {name}(x)^2.")
        if tokens.took("(", "[", "{"):
            closer = OPENERS[tokens.previous.text]
            binds = name in ("sum", "prod", "integral")
            with tokens.binding(*(self.variables_ahead() if binds else ())):
                node = built_in(name, self.arguments(closer)[0], self.vocabulary)
        elif name in (*PREFIXES, "log2", "log10") and (self.factor_follows() or tokens.at("|")):
            node = built_in(name, [self.bare_argument(name)], self.vocabulary)
        else:
            example = CALLS[name][1] if name in CALLS else f"{name}(x)"
            raise NotationError(f"{name} is a function. Write it like {example}.")
        return ast.BinOp(node, ast.Pow(), power) if power else node

    def variables_ahead(self) -> list[str]:
        """Find the variable of sum(f, t, 1, N), or those of Sum(f, (t, 1, N)), before f is read."""
        left = self.tokens.left
        commas = [place for place in self.tokens.outermost() if left[place].text == ","]
        sympy = [left[place + 2] for place in commas if left[place + 1].text == "("]
        ahead = [left[place + 1] for place in commas[:1] if left[place + 1].kind == "word"] or sympy
        return [self.words.plain(token.text) for token in ahead if token.kind == "word"]

    def bare_argument(self, name: str) -> ast.expr:
        """Read the 2πφ of log 2πφ: the factors that touch, as far as the next function."""
        tokens, argument = self.tokens, operators.enclosed(self)
        while self.factor_follows() and not self.function_follows():
            token = tokens.next
            if name == "sqrt" and token.gap == " ":
                return argument
            following = self.power()
            longer = self.shapes.product(argument, following)
            if token.gap not in ("", SPLIT) or token.kind != "name" or name == "sqrt":
                shorter = ast.BinOp(call(name, argument), ast.Mult(), following)
                raise ambiguous(call(name, longer), shorter)
            argument = longer
        if name != "sqrt" and tokens.at("*", "/"):
            sign = tokens.take()
            if not self.function_follows():
                kind, following = ast.Mult() if sign.text == "*" else ast.Div(), self.signed()
                raise ambiguous(
                    call(name, ast.BinOp(argument, kind, following)),
                    ast.BinOp(call(name, argument), kind, following),
                )
            tokens.left.insert(0, sign)
        return argument


def _exp(exponent: ast.expr) -> ast.expr:
    node = call("exp", exponent)
    node.as_power = True  # type: ignore[attr-defined]
    return node


def _closed(node: ast.expr) -> str:
    plain = isinstance(node, ast.Name | ast.Constant | ast.Call | ast.Subscript)
    return written(node) if plain else f"({written(node)})"


def _pair(left: ast.expr, right: ast.expr) -> str:
    """Spell a number and the fraction after it, which may be a mixed number such as 2½."""
    mixed = isinstance(left, ast.Constant) and not in_brackets(right)
    return f"{written(left)} {written(right)}" if mixed else ""
