"""Read a line as a tree. Python's order of operations holds, and a product needs no sign.

Where people would read a line in two ways, as they do 1/2x, it asks which is meant.
"""

import re
from dataclasses import replace

from .. import tree
from ..errors import NotationError, TooLargeToRead
from ..functions import BARE, CONSTANTS, FUNCTIONS, example, unescaped
from ..shapes import UNSIZED, Shapes, number_or_name, sized
from ..to_text import enclosed, written
from ..tree import Node, Span, call
from ..vocabulary import Vocabulary
from . import operators
from .calls import SHORTHANDS, built_in
from .token_stream import Tokens, ambiguous
from .tokenizer import OPENERS, SPLIT, Token

MAX_DEPTH = 100
MAX_SIZE = 10_000  # names and numbers

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_OPERATORS = ("∑", "∏", "∫", "∂", "∇", "argmax", "argmin")
_TOO_DEEP = "The line is nested too deeply, or has too many terms."


def parse(
    text: str, vocabulary: Vocabulary, parameters: tuple[str, ...] = (), strict: bool = True
) -> Node:
    """Return the tree of a line, or raise `NotationError`.

    ``parameters`` are further names. Unless ``strict``, any other word is a name too.

    >>> written(parse("R − 2φ ln k", Vocabulary(), ("R", "phi", "k")))
    'R - 2*phi*log(k)'
    """
    if not isinstance(text, str):
        raise NotationError(f"Write each line as a string, such as 'm*x[i] + b', not {text!r:.60}.")
    parser = Parser(Tokens(text, vocabulary, parameters, strict))
    if re.search(r"[\w)]!=", text) and any(token.text == "!" for token in parser.tokens.left):
        raise ambiguous("! = (a factorial)", "≠")
    if root := re.search(r"\^(-?1)/(\d+)", text):  # x^1/2 is seldom meant as half of x
        raise ambiguous(f"x^({root[1]}/{root[2]})", f"(x^{root[1]})/{root[2]}")
    try:
        line = parser.listed("")
    except RecursionError:
        raise TooLargeToRead(_TOO_DEEP) from None
    _refuse_inner_lines(line)
    if UNSIZED not in line.names:
        return line
    sizes = sorted({size for shape in vocabulary.shapes.values() for size in shape} - {"1"})
    if sizes[1:]:
        raise ambiguous(f"I_{sizes[0]}", f"I_{sizes[1]}")
    return sized(line, sizes[0])


def _refuse_inner_lines(line: Node) -> None:
    """Only an expression may be a part of another, so refuse 1 + (a < b)."""
    for node in line.walk():
        if isinstance(node, tree.Substitution):
            parts = [node.body, *(place.right for place in node.places)]
        elif isinstance(node, tree.Conditional):
            parts = [*node.test.sides, node.then, node.otherwise]
        else:
            parts = [] if node is line and isinstance(node, tree.Relation) else [*node.children]
        for part in parts:
            if isinstance(part, tree.Relation) and re.search(
                r"\bPr?\}? ?(\\left)?[(\[]", part.span.text
            ):
                raise NotationError("The checker has no probabilities of events, such as P(X > 1).")
            if isinstance(part, tree.Tuple) and isinstance(node, tree.Tuple):
                raise NotationError(
                    "The checker has no matrices of numbers, such as [[1, 0], [0, 1]]."
                )
            if not isinstance(part, tree.Expr):
                raise NotationError(f"{written(part):.80} can only be a whole line.")


def _placed(node: Node, span: Span) -> Node:
    """Give a span to a node, and to any part of it that was not typed, as the n of Σx is not."""
    if any(child.span.text != span.text for child in node.children):
        node = node.mapped(
            lambda part: part if part.span.text == span.text else _placed(part, span)
        )
    return replace(node, span=span)


class Parser:
    """One method for each level of the grammar, from the loosest to the tightest."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.words = tokens, tokens.words
        self.vocabulary = self.words.vocabulary
        self.shapes = Shapes(self.vocabulary)
        self.closers = [""]  # what each open bracket or bar is waiting for
        self.may_list = False  # whether a comma here can part two things, as it does in max(1,5)

    def located(self, node: Node, start: int) -> Node:
        """Note that a node is all that was read since ``start``, unless it is too large."""
        node = _placed(node, self.tokens.span(start))
        if node.depth > MAX_DEPTH or node.size > MAX_SIZE:
            raise TooLargeToRead(_TOO_DEEP)
        return node

    def arguments(self, closer: str, may_list: bool) -> tuple[list[Node], bool]:
        """Read up to a closing bracket. Also tell whether there was a comma."""
        tokens, found, comma = self.tokens, [], False
        self.closers.append(closer)
        if len(self.closers) > MAX_DEPTH:
            raise TooLargeToRead(_TOO_DEEP)
        outer, self.may_list = self.may_list, may_list
        while not (tokens.at(closer) and closer not in "|‖"):
            found.append(self.relation())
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
        self.may_list = outer
        return found, comma

    def listed(self, closer: str, may_list: bool = False) -> Node:
        start = len(self.tokens.taken)
        found, comma = self.arguments(closer, may_list)
        if not found:
            raise NotationError("Cannot read brackets with nothing in them.")
        return self.located(tree.Tuple(tuple(found)), start) if comma else found[0]

    def relation(self) -> Node:
        start = len(self.tokens.taken)
        sides, signs = [self.sum()], []
        while self.tokens.took(*_COMPARISONS):
            signs.append(self.tokens.previous.text)
            sides[-1:] = self.shapes.matched(sides[-1], self.sum())
        return self.located(tree.Relation(tuple(sides), tuple(signs)), start) if signs else sides[0]

    def sum(self) -> Node:
        start = len(self.tokens.taken)
        left = self.term()
        while self.tokens.took("+", "-"):
            kind = tree.Add if self.tokens.previous.text == "+" else tree.Subtract
            left = self.located(kind(*self.shapes.matched(left, self.term())), start)
        return left

    def term(self, indices: tuple[str, ...] | None = None) -> Node:
        """Read a product. That of a Σ over ``indices`` stops at the next Σ over them."""
        tokens, start = self.tokens, len(self.tokens.taken)
        left, divided = self.signed(), False
        while tokens.at("*", "/", "@") or self.factor_follows():
            if indices is not None and operators.starts_again(self, indices):
                break
            if tokens.took("/"):
                left, divided = tree.Divide(left, operators.operand(self)), True
            elif tokens.took("*", "@"):
                sign = tokens.previous.text
                left, divided = self.shapes.product(left, self.signed(), sign), False
            else:
                left, divided = self.side_by_side(left, divided), False
            left = self.located(left, start)
        return left

    def side_by_side(self, left: Node, divided: bool) -> Node:
        before, token, named = self.tokens.previous, self.tokens.next, self.function_follows()
        if token.gap == "\n":
            raise NotationError("Two lines have run together. Give each as a step of its own.")
        right = self.power()
        product = self.shapes.product(left, right)
        raised = isinstance(right, tree.Binary) and before.kind != "number"  # as in n 2^(n-1)
        factorials = before.text == "!" and right.head == "factorial"  # as in 3! 7!
        if token.kind == "number" and not (factorials or (raised and token.gap == " ")):
            raise NotationError(f"Put a sign, such as * or ^, before the number {token.text[:20]}.")
        if before.kind == "number" and re.fullmatch(r"[\d.]+ \d+/\d+", _pair(left, right)):
            raise ambiguous(product, tree.Add(left, right))
        apart = token.gap == " " and (named or before.text in OPENERS.values())
        if divided and token.gap == " " and all(isinstance(x, tree.Number) for x in left.children):
            apart |= left.children[0] != tree.ONE or token.text in OPENERS  # 2/5 m, or 1/4 (a + b)
        if divided and not apart and token.text not in ("∑", "∏", "∫"):
            top, bottom = left.children
            below = tree.Divide(top, tree.Multiply(bottom, right))
            # In print, 1/2 mv² is a half and Ea/RT is not, but 1/2x may be either.
            divisor = [] if top == tree.ONE else [bottom.span, right.span]
            usual = [left.span] if token.gap == " " else divisor
            raise ambiguous(f"({written(left)})*{enclosed(right)}", below, *usual)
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

    def signed(self) -> Node:
        start = len(self.tokens.taken)
        if self.tokens.took("-"):
            return self.located(tree.Negation(self.signed()), start)
        return self.signed() if self.tokens.took("+") else self.power()

    def power(self) -> Node:
        """Read one factor, with the powers, factorial signs and transposes that follow it."""
        tokens, start = self.tokens, len(self.tokens.taken)
        euler = tokens.next.kind == "euler"
        node = self.located(self.primary(), start)
        while tokens.took("^", "!", ".T", "'"):
            sign = tokens.previous.text
            if sign == "!":
                if tokens.at("!"):
                    raise NotationError("Cannot read a double factorial.")
                node = call("factorial", node)
            elif sign == "'" and not self.shapes.of(node) and tokens.strict:
                raise NotationError(
                    "A prime is a transpose, or the derivative of a function, as in f'(x)."
                )
            elif sign != "^" or self.took_transpose(node):
                node = tree.Transpose(node)
            else:
                exponent = self.exponent(node, euler or isinstance(node, tree.Number))
                # A residual e has a subscript, so e^x beside it is an exponential.
                euler |= (
                    node == tree.Name("e") and self.words.is_sequence("e") and bool(exponent.names)
                )
                node = _exp(exponent) if euler else self.shapes.power(node, exponent)
            node, euler = self.located(node, start), False
        return node

    def took_transpose(self, base: Node) -> bool:
        """Take the T of X^T or X^{T}, unless X is a number and T is a name."""
        left = self.tokens.left
        braced = [token.text for token in left[:3]] == ["{", "T", "}"]
        word = left[braced]
        spare = self.vocabulary.shapes and not self.words.known(self.words.plain(word.text))
        if word.kind != "word" or word.text[0] != "T" or not (self.shapes.of(base) or spare):
            return False
        if word.text[1:]:  # as in X^TX
            first = word._replace(text="T", origins=word.origins[:1])
            left[:1] = [first, Token("word", word.text[1:], "", word.origins[1:])]
        self.tokens.skip(1 + 2 * braced)
        return True

    def exponent(self, base: Node, constant: bool) -> Node:
        if self.tokens.took("{"):
            exponent = self.listed("}")
            if self.tokens.at("^"):
                raise NotationError("Put brackets round a power of a power.")
            return exponent
        exponent = self.signed()
        token = self.tokens.next
        bell = isinstance(exponent, tree.Negation) and isinstance(exponent.operand, tree.Binary)
        euler = isinstance(base, tree.Call) and base.as_power
        if bell and euler and self.tokens.at("/") and not exponent.bracketed:
            raise ambiguous(f"e^({written(exponent)}/...)", f"e^({written(exponent)})/...")
        touching = constant and not token.gap and token.kind == "name"
        if (token.gap == SPLIT or touching) and self.tokens.previous.text != ")":
            start, rest = enclosed(base).replace("exp(1)", "e"), written(self.power())
            raise ambiguous(
                f"{start}^({written(exponent)}*{rest})", f"{start}^{enclosed(exponent)}*{rest}"
            )
        return exponent

    def primary(self) -> Node:
        tokens = self.tokens
        if tokens.next.kind in ("sign", "end") and not (self.factor_follows() or tokens.at("|")):
            raise tokens.unexpected()
        before, (kind, text, *_) = tokens.previous, tokens.take()
        match kind:
            case "number":
                return self.number(text)
            case "name":
                return self.named(text)
            case "function":
                return self.function(text)
            case "euler":
                return _exp(tree.ONE)
            case "identity":
                return call("eye", number_or_name(text or UNSIZED))
        if text not in ("(", "[", "{"):
            return operators.read(self, text)
        node = self.listed(OPENERS[text], self.stands_alone(before))
        if text == "[" and tokens.left[0].text.startswith("_"):
            return operators.between_limits(self, node)
        if isinstance(node, tree.Name) and tokens.at("(", "["):
            return self.named(node.name)
        return replace(node, bracketed=True)

    def stands_alone(self, before: Token) -> bool:
        """Tell whether the open brackets are a whole side or argument, and so may hold a list."""
        if before.text not in ("", "==", ",") and not (before.text == "(" and self.may_list):
            return False
        after = self.tokens.left[max(self.tokens.outermost()) + 1 :]
        return not after or after[0].text in ("", "==", ",", ")")

    def number(self, digits: str) -> Node:
        """Read a number, with a decimal comma where a comma can mean nothing else."""
        tokens = self.tokens
        touching = [token for token in tokens.left[:2] if not token.gap]
        match touching:
            case [Token("sign", ","), Token("number", decimals)] if not self.may_list:
                if digits.isdigit() and re.fullmatch(r"\d+([eE].*)?", decimals):
                    if len(decimals) == 3 and re.fullmatch(r"[1-9]\d{0,2}", digits):
                        raise ambiguous(digits + decimals, f"{digits}.{decimals}")
                    tokens.skip(2)
                    return tree.Number(f"{digits}.{decimals}")
        return tree.Number(digits)

    def named(self, name: str) -> Node:
        """Read a name with its arguments or subscripts. Brackets after a number are a factor."""
        tokens, words = self.tokens, self.words
        unknown = not words.known(name) and name not in CONSTANTS
        if tokens.took("_") or (unknown and name.endswith("_") and tokens.at("{")):
            closer = OPENERS[tokens.take().text]
            stem = name.removesuffix("_") if unknown else name
            return tree.Entry(stem, tree.items(self.listed(closer, True)))
        if words.is_function(name) and tokens.at("'") and not self.vocabulary.shape(name):
            return self.primed(name)
        if tokens.at("(") and (unknown or words.is_function(name)):
            self.unconditioned()
            tokens.take()
            args = self.arguments(")", True)[0]
            definition = self.vocabulary.definitions.get(name)
            squares = definition.squares if definition else ()
            return call(name, *(_root(x) if k in squares else x for k, x in enumerate(args)))
        if tokens.at("[") and words.is_function(name) and not self.vocabulary.shape(name):
            tokens.take()
            return call(name, *self.arguments("]", True)[0])
        if tokens.at("[") and (unknown or words.is_sequence(name) or self.subscript_follows()):
            tokens.take()
            return tree.Entry(name, tree.items(self.listed("]", True)))
        if tokens.at("(") and words.is_sequence(name) and not self.vocabulary.shape(name):
            inside = "".join(token.text for token in tokens.left[1:3])
            if re.fullmatch(r"\w\)", inside) and self.words.is_whole(inside[0]):
                name = unescaped(name)
                raise NotationError(f"Write an entry of {name} as {name}[{inside[0]}].")
        return tree.Name(name)

    def unconditioned(self) -> None:
        """In the brackets of p(y | θ), the bar only parts the arguments."""
        opener = self.tokens.left.pop(0)
        bars = [place for place in self.tokens.outermost() if self.tokens.left[place].text == "|"]
        if len(bars) == 1:
            self.tokens.left[bars[0]] = self.tokens.left[bars[0]]._replace(text=",")
        self.tokens.left.insert(0, opener)

    def primed(self, name: str) -> Node:
        """Read f'(x) or f''(x), the derivatives of a function of one argument."""
        order = 0
        while self.tokens.took("'"):
            order += 1
        value = self.named(name)
        vocabulary = self.vocabulary
        parameters = vocabulary.parameters(name)
        points = value.children or tuple(map(tree.Name, parameters))
        if len(points) != 1:
            raise NotationError(f"A prime needs one argument, as in {unescaped(name)}'(x).")
        point, taken = points[0], (*vocabulary.definitions, *vocabulary.indices)
        can_vary = isinstance(point, tree.Name) and point.name not in taken
        variable = point if can_vary else tree.Name(parameters[0] if parameters else "t")
        slope = built_in("diff", [call(name, variable), variable, tree.number(order)], vocabulary)
        if can_vary:
            return slope
        return tree.Substitution(slope, (tree.relation(variable, "==", point),))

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

    def function(self, name: str) -> Node:
        tokens, power = self.tokens, None
        if name in BARE and tokens.took("^"):
            power = self.primary()
            if not isinstance(power, tree.Number):
                raise NotationError(f"Write the power after the brackets, as in {name}(x)^2.")
        if tokens.took("(", "[", "{"):
            closer = OPENERS[tokens.previous.text]
            bound = self.variables_ahead() if name in ("sum", "prod", "integral") else []
            with tokens.binding(*(["True"] if name == "Piecewise" else bound)):
                args = self.arguments(closer, self.takes_a_list(name))[0]
            node = built_in(name, args, self.vocabulary)
        elif name.partition("_")[0] in (*BARE, "log2", "log10", "E", "Var") and (
            self.factor_follows() or tokens.at("|")
        ):
            node = built_in(name, [self.bare_argument(name)], self.vocabulary)
        else:
            raise NotationError(f"{name} is a function. Write it like {example(name)}.")
        return tree.Power(node, power) if power else node

    def takes_a_list(self, name: str) -> bool:
        """Tell whether a function has several arguments. log(8,2) has a base, but not log(0,5)."""
        if name == "log":
            return self.tokens.left[0].text != "0"
        if name in FUNCTIONS:
            return "," in FUNCTIONS[name].parameters
        return SHORTHANDS.get(name, 1) > 1

    def variables_ahead(self) -> list[str]:
        """Find the variable of sum(f, t, 1, N), or those of Sum(f, (t, 1, N)), before f is read."""
        left = self.tokens.left
        commas = [place for place in self.tokens.outermost() if left[place].text == ","]
        sympy = [left[place + 2] for place in commas if left[place + 1].text == "("]
        ahead = [left[place + 1] for place in commas[:1] if left[place + 1].kind == "word"] or sympy
        return [self.words.plain(token.text) for token in ahead if token.kind == "word"]

    def bare_argument(self, name: str) -> Node:
        """Read the 2πφ of log 2πφ: the factors that touch, as far as the next function."""
        tokens, start = self.tokens, len(self.tokens.taken)
        argument = operators.operand(self)
        while self.factor_follows() and not self.function_follows():
            token = tokens.next
            if name == "sqrt" and token.gap == " ":
                return argument
            following = self.power()
            longer = self.shapes.product(argument, following)
            if token.gap not in ("", SPLIT) or token.kind != "name" or name == "sqrt":
                shorter = tree.Multiply(call(name, argument), following)
                raise ambiguous(call(name, longer), shorter, argument.span)
            argument = self.located(longer, start)
        if name not in ("sqrt", "E", "Var") and tokens.at("*", "/"):
            sign = tokens.previous = tokens.left.pop(0)
            if not self.function_follows():
                kind, following = tree.Multiply if sign.text == "*" else tree.Divide, self.signed()
                inside = call(name, kind(argument, following))
                # ln 2/k is meant as (ln 2)/k, and ln 1/k or ln x/y as the log of a ratio.
                alone = (
                    isinstance(argument, tree.Number) and argument != tree.ONE and following.names
                )
                usual = argument.span, (argument if alone else following).span
                raise ambiguous(inside, kind(call(name, argument), following), *usual)
            tokens.left.insert(0, sign)
        return argument


def _root(square: Node) -> Node:
    is_plain = isinstance(square, tree.Power) and square.right == tree.TWO
    return square.children[0] if is_plain else call("sqrt", square)


def _exp(exponent: Node) -> Node:
    return tree.Call("exp", (exponent,), as_power=True)


def _pair(left: Node, right: Node) -> str:
    """Spell a number and the fraction after it, which may be a mixed number such as 2½."""
    mixed = isinstance(left, tree.Number) and not right.bracketed
    return f"{written(left)} {written(right)}" if mixed else ""
