"""Set a parsed line in LaTeX, in the author's order of terms, as a textbook would."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from . import tree
from .functions import CONSTANTS, FUNCTIONS
from .latex_names import latex_name, picture
from .tree import Node
from .vocabulary import Vocabulary

RELATION_LATEX = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
RELATION_LATEX |= {"∝": r"\propto", "≈": r"\approx"}

# How tightly a piece holds together.
SUM, NEGATION, PRODUCT, FRACTION, FUNCTION, POWER, ATOM = range(7)

_TALL = re.compile(r"\\(frac|binom|sum|prod|int)(?![a-z])")


@dataclass(frozen=True)
class Piece:
    """Some LaTeX, and what may stand next to it without brackets."""

    text: str
    level: int
    greedy: bool = False  # it ends in an operator, such as a sum, that would take in a next factor
    may_call: bool = False  # it ends in a name that brackets after it would turn into a call


def typeset(line: Node, vocabulary: Vocabulary) -> str:
    r"""Return the LaTeX of a tree. Two trees that differ in meaning differ in their picture.

    >>> from gausslik.algebra.language.parsing import parse
    >>> print(typeset(parse("-n/2*log(2*pi*phi)", Vocabulary(), ("n", "phi")), Vocabulary()))
    -\frac{n}{2} \log(2 \pi \phi)
    """
    return _Typesetter(vocabulary).piece(line).text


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
        self._set: dict[tuple[int, bool, bool], tuple[Node, Piece]] = {}

    def text(self, node: Node) -> str:
        return self.piece(node).text

    def script(self, node: Node) -> str:
        was, self.small = self.small, True
        text = self.text(node)
        self.small = was
        return text

    def listed(self, nodes: Iterable[Node]) -> str:
        return ", ".join(map(self.text, nodes))

    def piece(self, node: Node) -> Piece:
        """Set a node once in each style. Setting it again would double the work at each level."""
        if (key := (id(node), self.small, self.followed)) not in self._set:
            self._set[key] = node, self._piece(node)
        return self._set[key][1]

    def _piece(self, node: Node) -> Piece:
        match node:
            case tree.Number(digits):
                mantissa, _, exponent = digits.lower().partition("e")
                if not exponent:
                    return Piece(digits, ATOM)
                scale = "" if mantissa == "1" else rf"{mantissa} \times "
                return Piece(f"{scale}10^{{{int(exponent)}}}", PRODUCT if scale else POWER)
            case tree.Name(name):
                return self.name(name)
            case tree.Entry(name, indices):
                return self.entry(name, list(map(self.script, indices)))
            case tree.Transpose(operand):
                return self.raised(operand, r"\mathsf{T}")
            case tree.Tuple(items):
                return Piece(_fenced(self.listed(items)), ATOM)
            case tree.Relation([first, *others], signs):
                text = self.text(first)
                for sign, side in zip(signs, others, strict=True):
                    text += f" {RELATION_LATEX[sign]} {self.text(side)}"
                return Piece(text, SUM)
            case tree.Negation(operand):
                return _negated(self.piece(operand))
            case tree.Binary():
                return self.operation(node)
            case tree.Call("exp", [power], as_power=True):
                exponent = self.script(power)
                return Piece("e", ATOM) if exponent == "1" else Piece(f"e^{{{exponent}}}", POWER)
            case tree.Call(name, args):
                return self.call(name, args)
            case tree.Derivative():
                return self.derivative(node)
            case tree.Conditional(test, then, otherwise):
                above = rf"{self.text(then)} & \text{{if }} {self.text(test)}"
                below = rf"{self.text(otherwise)} & \text{{otherwise}}"
                return Piece(rf"\begin{{cases}} {above} \\ {below} \end{{cases}}", SUM)
        return Piece(self.large_operator(node), PRODUCT, greedy=True)

    def large_operator(self, node: Node) -> str:
        body = self.operand(node.children[0])
        if isinstance(node, tree.Optimum):
            under = ",".join(map(self.text, node.variables))
            return rf"\operatorname*{{arg\,{node.name[3:]}}}_{{{under}}} \, {body}"
        scripts = list(map(self.script, node.children[1:]))
        if isinstance(node, tree.Substitution):
            places = r",\, ".join(scripts)
            return rf"\left. {body} \right|_{{{places}}}"
        variable, low, high = scripts
        if isinstance(node, tree.Integral):
            return rf"\int_{{{low}}}^{{{high}}} {body} \, d{variable}"
        return rf"\{node.head}_{{{variable}={low}}}^{{{high}}} {body}"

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

    def operation(self, node: tree.Binary) -> Piece:
        if isinstance(node, tree.Power):
            return self.raised(node.left, self.script(node.right))
        if isinstance(node, tree.Add | tree.Subtract):
            left, right = self.piece(node.left), _at_least(PRODUCT, self.piece(node.right))
            if left.level == SUM and node.left.bracketed:
                left = _bracketed(left)
            return Piece(f"{left.text} {node.symbol} {right.text}", SUM)
        if (positive := _without_minus(node)) is not None:
            return _negated(self.piece(positive))
        left, right = self.piece(node.left), self.piece(node.right)
        if isinstance(node, tree.Divide):
            if not self.small:
                return Piece(rf"\frac{{{left.text}}}{{{right.text}}}", FRACTION)
            top = _bracketed(left) if left.greedy else _at_least(PRODUCT, left)
            return Piece(f"{top.text}/{_at_least(POWER, right).text}", PRODUCT, greedy=True)
        grouped = left.level == PRODUCT and node.left.bracketed
        if left.greedy and not self.followed:
            left = self.closed(node.left)
        if left.greedy or left.level < PRODUCT or grouped:
            left = _bracketed(left)
        right = _apart(right)
        if not (right.level == PRODUCT and node.right.head):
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

    def closed(self, node: Node) -> Piece:
        """Set a piece that a factor follows: a log then needs brackets round its argument."""
        was, self.followed = self.followed, True
        piece = self.piece(node)
        self.followed = was
        return piece

    def raised(self, base: Node, exponent: str) -> Piece:
        piece = _at_least(ATOM, self.piece(base))
        if picture(f"{piece.text}^{exponent}") in self.taken:
            piece = _bracketed(piece)
        return Piece(f"{piece.text}^{{{exponent}}}", POWER)

    def operand(self, node: Node) -> str:
        """Set what a sum, an integral or a derivative acts on."""
        piece = _apart(self.piece(node))
        if piece.level >= PRODUCT:
            return piece.text
        return _fenced(piece.text, "[", "]") if "(" in piece.text else _fenced(piece.text)

    def call(self, name: str, args: tuple[Node, ...]) -> Piece:
        first = args[0] if args else tree.Tuple(())
        match name:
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
            case "log" if not self.followed:
                inside = self.piece(first)
                short = isinstance(first, tree.Name | tree.Entry | tree.Number)
                if (short and inside.level == ATOM) or isinstance(first, tree.Sum | tree.Product):
                    return Piece(rf"\log {inside.text}", FUNCTION, greedy=True)
        if name not in FUNCTIONS or name in ("Gamma", "eye"):
            return Piece(latex_name(name, self.latex) + _fenced(self.listed(args)), ATOM)
        operator = FUNCTIONS[name].latex or rf"\operatorname{{{name}}}"
        return Piece(operator + _fenced(self.listed(args)), FUNCTION)

    def derivative(self, node: tree.Derivative) -> Piece:
        body, by = node.body, node.variables
        if node.order > 1:
            below = rf"\partial {_at_least(ATOM, self.piece(by[0])).text}^{{{node.order}}}"
        else:
            below = r" \, ".join(rf"\partial {self.text(variable)}" for variable in by)
        times = node.order * len(by)
        above = r"\partial" if times == 1 else rf"\partial^{{{times}}}"
        if isinstance(body, tree.Name | tree.Entry):
            return Piece(rf"\frac{{{above} {self.text(body)}}}{{{below}}}", FRACTION)
        return Piece(rf"\frac{{{above}}}{{{below}}} {self.operand(body)}", PRODUCT, True)


def _negated(piece: Piece) -> Piece:
    inside = _at_least(PRODUCT, piece)
    return Piece(f"-{inside.text}", NEGATION, inside.greedy, inside.may_call)


def _without_minus(node: Node) -> Node | None:
    """Return a*b/c for -a*b/c, whose minus sign Python attaches to the a."""
    if isinstance(node, tree.Negation):
        return node.operand
    if not isinstance(node, tree.Multiply | tree.MatrixProduct | tree.Divide):
        return None
    left = None if node.left.bracketed else _without_minus(node.left)
    return left and type(node)(left, node.right)
