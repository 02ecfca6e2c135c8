"""Set a parsed line in LaTeX, in the author's order of terms, as a textbook would."""

import ast
import re
from dataclasses import dataclass

from .names import latex_name, picture
from .syntax import CONSTANTS, RELATIONS, called, in_brackets, items
from .vocabulary import Vocabulary

RELATION_LATEX = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}

# How tightly a piece holds together.
SUM, NEGATION, PRODUCT, FRACTION, FUNCTION, POWER, ATOM = range(7)

_OPERATORS = {
    **{name: "\\" + name for name in ["log", "exp", "sin", "cos", "tan", "det", "max", "min"]},
    **{name: rf"\operatorname{{{name}}}" for name in ["sign", "erf", "diag", "E", "Var", "Cov"]},
    "trace": r"\operatorname{tr}",
}
_TALL = re.compile(r"\\(frac|binom|sum|prod|int)(?![a-z])")


@dataclass(frozen=True)
class Piece:
    """Some LaTeX, and what may stand next to it without brackets."""

    text: str
    level: int
    greedy: bool = False  # it ends in an operator, such as a sum, that would take in a next factor
    may_call: bool = False  # it ends in a name that brackets after it would turn into a call


def typeset(tree: ast.expr, vocabulary: Vocabulary) -> str:
    r"""Return the LaTeX of a tree. Two trees that differ in meaning differ in their picture.

    >>> from gausslik.algebra.language.parser import parse
    >>> print(typeset(parse("-n/2*log(2*pi*phi)", Vocabulary(), ("n", "phi")), Vocabulary()))
    -\frac{n}{2} \log(2 \pi \phi)
    """
    return _Typesetter(vocabulary).piece(tree).text


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    if _TALL.search(text):
        return rf"\left{left} {text} \right{right}"
    return f"{left} {text} {right}" if left.startswith("\\") else f"{left}{text}{right}"


def _bracketed(piece: Piece) -> Piece:
    return Piece(_fenced(piece.text), ATOM)


def _at_least(level: int, piece: Piece) -> Piece:
    return piece if piece.level >= level else _bracketed(piece)


def _apart(piece: Piece) -> Piece:
    """Bracket a value at a point, whose bar does not show where it starts."""
    return _bracketed(piece) if piece.text.startswith(r"\left.") else piece


class _Typesetter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.latex = vocabulary, vocabulary.latex
        # beta[0] and sigma**2 must not look like the names beta0 and sigma2, if those are declared.
        self.taken = {picture(latex_name(name, self.latex)) for name in vocabulary.names}
        self.small = False  # in an exponent or a limit, where a fraction is set with a slash
        self.followed = False

    def text(self, node: ast.expr) -> str:
        return self.piece(node).text

    def script(self, node: ast.expr) -> str:
        was, self.small = self.small, True
        text = self.text(node)
        self.small = was
        return text

    def listed(self, nodes: list[ast.expr]) -> str:
        return ", ".join(map(self.text, nodes))

    def piece(self, node: ast.expr) -> Piece:
        match node:
            case ast.Constant(value=str(digits)):
                mantissa, _, exponent = digits.lower().partition("e")
                if not exponent:
                    return Piece(digits, ATOM)
                scale = "" if mantissa == "1" else rf"{mantissa} \times "
                return Piece(f"{scale}10^{{{int(exponent)}}}", PRODUCT if scale else POWER)
            case ast.Name(id=name):
                return self.name(name)
            case ast.Subscript(value=ast.Name(id=name)):
                return self.entry(name, [self.script(index) for index in items(node.slice)])
            case ast.Attribute():
                return self.raised(node.value, r"\mathsf{T}")
            case ast.Tuple():
                return Piece(_fenced(self.listed(node.elts)), ATOM)
            case ast.Compare():
                text = self.text(node.left)
                for op, side in zip(node.ops, node.comparators, strict=True):
                    text += f" {RELATION_LATEX[RELATIONS[type(op)]]} {self.text(side)}"
                return Piece(text, SUM)
            case ast.UnaryOp():
                return _negated(self.piece(node.operand))
            case ast.BinOp():
                return self.operation(node)
        assert isinstance(node, ast.Call)
        if getattr(node, "as_power", False):  # it was typed as e^x
            exponent = self.script(node.args[0])
            return Piece("e", ATOM) if exponent == "1" else Piece(f"e^{{{exponent}}}", POWER)
        return self.call(called(node), node.args)

    def name(self, name: str, subscript: str = "") -> Piece:
        text = latex_name(name, self.latex, subscript)
        level = POWER if name not in self.latex and "^{2}" in latex_name(name, {}) else ATOM
        known = name in (*self.vocabulary.names, *CONSTANTS)
        return Piece(text, level, may_call=self.vocabulary.is_function(name) or not known)

    def entry(self, name: str, places: list[str]) -> Piece:
        # X[i*j] is not X[i, j].
        places = [re.sub(r"^([a-zA-Z]) ([a-zA-Z])$", r"\1 \\cdot \2", place) for place in places]
        letters = all(len(place) == 1 and place.isalpha() for place in places)
        piece = self.name(name, ("" if letters else ",").join(places))
        if picture(piece.text) in self.taken:
            return Piece(f"{self.name(name).text}[{', '.join(places)}]", ATOM)
        return Piece(piece.text, piece.level)

    def operation(self, node: ast.BinOp) -> Piece:
        if isinstance(node.op, ast.Pow):
            return self.raised(node.left, self.script(node.right))
        if isinstance(node.op, ast.Add | ast.Sub):
            left, right = self.piece(node.left), _at_least(PRODUCT, self.piece(node.right))
            if left.level == SUM and in_brackets(node.left):
                left = _bracketed(left)
            return Piece(
                f"{left.text} {'+' if isinstance(node.op, ast.Add) else '-'} {right.text}", SUM
            )
        if (positive := _without_minus(node)) is not None:
            return _negated(self.piece(positive))
        left, right = self.piece(node.left), self.piece(node.right)
        if isinstance(node.op, ast.Div):
            if not self.small:
                return Piece(rf"\frac{{{left.text}}}{{{right.text}}}", FRACTION)
            top = _bracketed(left) if left.greedy else _at_least(PRODUCT, left)
            return Piece(f"{top.text}/{_at_least(POWER, right).text}", PRODUCT, greedy=True)
        grouped = left.level == PRODUCT and in_brackets(node.left)
        if left.greedy and not self.followed:
            left = self.closed(node.left)
        if left.greedy or left.level < PRODUCT or grouped:
            left = _bracketed(left)
        right = _apart(right)
        if not (right.level == PRODUCT and called(node.right)):
            right = _at_least(FRACTION, right)
        # A dot is needed where 2 3 would read as 23, and 2 \frac{1}{2} as two and a half.
        mixed = re.search(r"(^|\s)[\d.]+$", left.text) and re.match(r"\\frac\{\d", right.text)
        # And where f (m + 1) would read as a value of the function f.
        as_call = left.may_call and right.text.startswith(("(", r"\left("))
        gap = r" \cdot " if right.text[0] in "0123456789." or mixed or as_call else " "
        if gap == " " and (
            right.text.startswith(r"\mathrm") or re.search(r"\\mathrm\{\w+\}$", left.text)
        ):
            gap = r" \, "
        return Piece(left.text + gap + right.text, PRODUCT, right.greedy, right.may_call)

    def closed(self, node: ast.expr) -> Piece:
        """Set a piece that a factor follows: a log then needs brackets round its argument."""
        was, self.followed = self.followed, True
        piece = self.piece(node)
        self.followed = was
        return piece

    def raised(self, base: ast.expr, exponent: str) -> Piece:
        piece = _at_least(ATOM, self.piece(base))
        if picture(f"{piece.text}^{exponent}") in self.taken:
            piece = _bracketed(piece)
        return Piece(f"{piece.text}^{{{exponent}}}", POWER)

    def operand(self, node: ast.expr) -> str:
        """Set what a sum, an integral or a derivative acts on."""
        piece = _apart(self.piece(node))
        return (
            piece.text
            if piece.level >= PRODUCT
            else _fenced(piece.text, "[", "]")
            if "(" in piece.text
            else _fenced(piece.text)
        )

    def call(self, name: str, args: list[ast.expr]) -> Piece:
        first = args[0] if args else ast.Tuple([])
        match name:
            case "sum" | "prod":
                index, low, high = map(self.script, args[1:])
                return Piece(
                    rf"\{name}_{{{index}={low}}}^{{{high}}} {self.operand(first)}", PRODUCT, True
                )
            case "integral":
                variable, low, high = map(self.script, args[1:])
                return Piece(
                    rf"\int_{{{low}}}^{{{high}}} {self.operand(first)} \, d{variable}",
                    PRODUCT,
                    True,
                )
            case "diff":
                return self.derivative(first, args[1:])
            case "at":
                places = r",\, ".join(map(self.script, args[1:]))
                return Piece(rf"\left. {self.operand(first)} \right|_{{{places}}}", PRODUCT, True)
            case "argmax" | "argmin":
                under = ",".join(map(self.text, args[1:]))
                return Piece(
                    rf"\operatorname*{{arg\,{name[3:]}}}_{{{under}}} \, {self.operand(first)}",
                    PRODUCT,
                    True,
                )
            case "sqrt":
                return Piece(rf"\sqrt{{{self.text(first)}}}", FUNCTION)
            case "abs":
                return Piece(_fenced(self.text(first), r"\lvert", r"\rvert"), ATOM)
            case "norm":
                return Piece(_fenced(self.text(first), r"\lVert", r"\rVert"), ATOM)
            case "inv":
                return self.raised(first, "-1")
            case "eye" if picture(f"I_{self.text(first)}") not in self.taken:
                return Piece(f"I_{{{self.text(first)}}}", ATOM)
            case "factorial":
                return Piece(f"{_at_least(ATOM, self.piece(first)).text}!", FUNCTION)
            case "binomial":
                return Piece(rf"\binom{{{self.text(first)}}}{{{self.text(args[1])}}}", ATOM)
        if name not in _OPERATORS:
            return Piece(latex_name(name, self.latex) + _fenced(self.listed(args)), ATOM)
        if (
            name == "log"
            and isinstance(first, ast.Name | ast.Subscript | ast.Constant)
            and not self.followed
        ) and (inside := self.piece(first)).level == ATOM:
            return Piece(rf"\log {inside.text}", FUNCTION, greedy=True)
        if name == "log" and called(first) in ("prod", "sum") and not self.followed:
            return Piece(rf"\log {self.text(first)}", FUNCTION, greedy=True)
        return Piece(_OPERATORS[name] + _fenced(self.listed(args)), FUNCTION)

    def derivative(self, body: ast.expr, by: list[ast.expr]) -> Piece:
        if isinstance(by[-1], ast.Constant):
            times = str(by[-1].value)
            below = rf"\partial {_at_least(ATOM, self.piece(by[0])).text}^{{{times}}}"
        else:
            times, below = str(len(by)), r" \, ".join(rf"\partial {self.text(v)}" for v in by)
        above = r"\partial" if times == "1" else rf"\partial^{{{times}}}"
        if isinstance(body, ast.Name | ast.Subscript):
            return Piece(rf"\frac{{{above} {self.text(body)}}}{{{below}}}", FRACTION)
        return Piece(rf"\frac{{{above}}}{{{below}}} {self.operand(body)}", PRODUCT, True)


def _negated(piece: Piece) -> Piece:
    inside = _at_least(PRODUCT, piece)
    return Piece(f"-{inside.text}", NEGATION, inside.greedy, inside.may_call)


def _without_minus(node: ast.expr) -> ast.expr | None:
    """Return a*b/c for -a*b/c, whose minus sign Python attaches to the a."""
    if isinstance(node, ast.UnaryOp):
        return node.operand
    if not isinstance(node, ast.BinOp) or isinstance(node.op, ast.Add | ast.Sub | ast.Pow):
        return None
    left = None if in_brackets(node.left) else _without_minus(node.left)
    return left and ast.BinOp(left, node.op, node.right)
