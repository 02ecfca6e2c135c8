"""Set a parsed line in LaTeX, in the author's order of terms, as a textbook would."""

import ast
import re
from dataclasses import dataclass

from .names import latex_name
from .syntax import RELATIONS, called, items

RELATION_LATEX = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}

# How tightly a piece holds together.
SUM, NEGATION, PRODUCT, FRACTION, FUNCTION, POWER, ATOM = range(7)

_OPERATORS = {
    **{name: "\\" + name for name in ["log", "exp", "sin", "cos", "det", "max", "min"]},
    "sign": r"\operatorname{sign}",
    "erf": r"\operatorname{erf}",
    "diag": r"\operatorname{diag}",
    "trace": r"\operatorname{tr}",
}
_TALL = re.compile(r"\\(frac|sum|prod|int)(?![a-z])")


@dataclass(frozen=True)
class Piece:
    """Some LaTeX, and what may stand next to it without brackets."""

    text: str
    level: int
    greedy: bool = False  # it ends in an operator, such as a sum, that would take in a next factor


def typeset(tree: ast.expr, latex: dict[str, str]) -> str:
    r"""Return the LaTeX of a tree. ``latex`` overrides the spelling of names.

    >>> from gausslik.algebra.language.syntax import parse
    >>> print(typeset(parse("-n/2*log(2*pi*phi)", {}), {}))
    -\frac{n}{2} \log(2 \pi \phi)
    """
    return _Typesetter(latex).piece(tree).text


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    if _TALL.search(text):
        return rf"\left{left} {text} \right{right}"
    return f"{left} {text} {right}" if left.startswith("\\") else f"{left}{text}{right}"


def _bracketed(piece: Piece) -> Piece:
    return Piece(_fenced(piece.text), ATOM)


def _at_least(level: int, piece: Piece) -> Piece:
    return piece if piece.level >= level else _bracketed(piece)


def _in_brackets(child: ast.expr, parent: ast.expr) -> bool:
    """Tell whether the author put brackets round a left operand."""
    return child.col_offset > parent.col_offset


class _Typesetter:
    def __init__(self, latex: dict[str, str]) -> None:
        self.latex = latex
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
                return Piece(latex_name(name, self.latex), ATOM)
            case ast.Subscript(value=ast.Name(id=name)):
                parts = [self.script(index) for index in items(node.slice)]
                letters = all(len(part) == 1 and part.isalpha() for part in parts)
                return Piece(
                    latex_name(name, self.latex, ("" if letters else ",").join(parts)), ATOM
                )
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
        return self.call(called(node), node.args)

    def operation(self, node: ast.BinOp) -> Piece:
        if isinstance(node.op, ast.Pow):
            return self.raised(node.left, self.script(node.right))
        if isinstance(node.op, ast.Add | ast.Sub):
            left, right = self.piece(node.left), _at_least(PRODUCT, self.piece(node.right))
            if left.level == SUM and _in_brackets(node.left, node):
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
        grouped = left.level == PRODUCT and _in_brackets(node.left, node)
        if left.greedy and not self.followed:
            left = self.closed(node.left)
        if left.greedy or left.level < PRODUCT or grouped:
            left = _bracketed(left)
        if not (right.level == PRODUCT and called(node.right)):
            right = _at_least(FRACTION, right)
        # A dot is needed where 2 3 would read as 23, and 2 \frac{1}{2} as two and a half.
        mixed = re.search(r"(^|\s)[\d.]+$", left.text) and re.match(r"\\frac\{\d", right.text)
        gap = r" \cdot " if right.text[0] in "0123456789." or mixed else " "
        if gap == " " and (
            right.text.startswith(r"\mathrm") or re.search(r"\\mathrm\{\w+\}$", left.text)
        ):
            gap = r" \, "
        return Piece(left.text + gap + right.text, PRODUCT, right.greedy)

    def closed(self, node: ast.expr) -> Piece:
        """Set a piece that a factor follows: a log then needs brackets round its argument."""
        was, self.followed = self.followed, True
        piece = self.piece(node)
        self.followed = was
        return piece

    def raised(self, base: ast.expr, exponent: str) -> Piece:
        return Piece(f"{_at_least(ATOM, self.piece(base)).text}^{{{exponent}}}", POWER)

    def operand(self, node: ast.expr) -> str:
        """Set what a sum, an integral or a derivative acts on."""
        piece = self.piece(node)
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
            case "eye":
                return Piece(f"I_{{{self.text(first)}}}", ATOM)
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
            below = rf"\partial {self.text(by[0])}^{{{times}}}"
        else:
            times, below = str(len(by)), r" \, ".join(rf"\partial {self.text(v)}" for v in by)
        above = r"\partial" if times == "1" else rf"\partial^{{{times}}}"
        if isinstance(body, ast.Name | ast.Subscript):
            return Piece(rf"\frac{{{above} {self.text(body)}}}{{{below}}}", FRACTION)
        return Piece(rf"\frac{{{above}}}{{{below}}} {self.operand(body)}", PRODUCT, True)


def _negated(piece: Piece) -> Piece:
    inside = _at_least(PRODUCT, piece)
    return Piece(f"-{inside.text}", NEGATION, inside.greedy)


def _without_minus(node: ast.expr) -> ast.expr | None:
    """Return a*b/c for -a*b/c, whose minus sign Python attaches to the a."""
    if isinstance(node, ast.UnaryOp):
        return node.operand
    if not isinstance(node, ast.BinOp) or isinstance(node.op, ast.Add | ast.Sub | ast.Pow):
        return None
    left = None if _in_brackets(node.left, node) else _without_minus(node.left)
    return left and ast.BinOp(left, node.op, node.right, col_offset=left.col_offset)
