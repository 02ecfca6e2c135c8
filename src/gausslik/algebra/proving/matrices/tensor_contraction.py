"""Products of entries, as a network: each matrix is an edge between two labelled ends.

To sum over a label that two ends share is to multiply their matrices, or to take a trace.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import sympy as sp

from ..terms import Stuck, Summed
from .noncommutative import Letter, MatrixSum, WordRules, size_symbol

MAX_TERMS = 2000

LOOSE = sp.S.One  # the label of an end of size 1


class Edge(NamedTuple):
    """The number ``matrix[row, col]``."""

    row: sp.Expr
    matrix: MatrixSum
    col: sp.Expr

    @property
    def T(self) -> "Edge":
        return Edge(self.col, self.matrix.T, self.row)


def products(expr: sp.Expr, chosen: Callable[[sp.Expr], bool]) -> list[list[sp.Expr]]:
    """Multiply out the chosen parts of an expression, and list the factors of each term."""
    repeated = expr.is_Pow and expr.exp in range(2, 9)
    if not (repeated or expr.is_Add or expr.is_Mul) or not chosen(expr):
        return [[expr]]
    if expr.is_Add:
        return [factors for arg in expr.args for factors in products(arg, chosen)]
    found: list[list[sp.Expr]] = [[]]
    for arg in [expr.base] * int(expr.exp) if repeated else expr.args:
        more = products(arg, chosen)
        if len(found) * len(more) > MAX_TERMS:
            raise Stuck("the expansion is too long")
        found = [a + b for a in found for b in more]
    return found


def edge_of(words: WordRules, factor: sp.Expr) -> Edge | None:
    """Return the edge of a number that is made of matrices, if it is one."""
    if found := words.as_entry(factor):
        row, word, col = found
        return Edge(row, words.of(word), col)
    kind, word = words.scalars.get(factor, ("", ()))
    unreduced = MatrixSum(words, ("1", "1"), {word: sp.S.One})
    return Edge(LOOSE, unreduced, LOOSE) if kind == "number" else None


def joined(edges: list[Edge], label: sp.Expr, size: str | None = None) -> list[Edge]:
    """Sum over a label, which must stand at just two ends."""
    touching = [edge for edge in edges if label in (edge.row, edge.col)]
    others = [edge for edge in edges if label not in (edge.row, edge.col)]
    if [end for edge in touching for end in (edge.row, edge.col)].count(label) != 2:
        raise Stuck("an index does not join two matrices")
    first = touching[0] if touching[0].col == label else touching[0].T
    second = touching[-1] if touching[-1].row == label else touching[-1].T
    if not first.matrix.shape[1] == second.matrix.shape[0] == (size or first.matrix.shape[1]):
        raise Stuck("an index does not run over a whole matrix")
    words = first.matrix.words
    if len(touching) == 1:
        return [*others, Edge(LOOSE, words.of(()) * words.trace(first.matrix), LOOSE)]
    return [*others, Edge(first.row, first.matrix @ second.matrix, second.col)]


def as_matrix(words: WordRules, edges: list[Edge], row: sp.Expr, col: sp.Expr) -> MatrixSum:
    """Return the matrix whose entry at two labels is the product of the edges."""
    factor, pieces = sp.S.One, {}
    for edge in edges:
        start, matrix, end = edge.T if edge.row == col or edge.col == row else edge
        if start != row and end != col:
            factor *= words.entry(matrix, start, end)
            continue
        sides = (start == row, matrix.shape[0]), (end == col, matrix.shape[1])
        if (start != row) in pieces or not all(outer or size == "1" for outer, size in sides):
            raise Stuck("it mixes a vector with its entries")
        pieces[start != row] = matrix
    ordered = [pieces[key] for key in sorted(pieces)] or [words.of(())]
    if len(ordered) == 2 and ordered[0].shape[1] != ordered[1].shape[0]:
        raise Stuck("it mixes a vector with its entries")
    return reduce(MatrixSum.__matmul__, ordered) * factor


def network(
    words: WordRules, factors: list[sp.Expr], sizes: dict[sp.Expr, str], edges: list[Edge]
) -> tuple[sp.Expr, list[Edge]]:
    """Split a product into a constant and edges, whose ends have the labels in ``sizes``."""
    words.budget.spend(10 * len(factors))
    constant, edges, weights, deltas = sp.S.One, list(edges), [], []
    for factor in factors:
        base, times = factor.as_base_exp()
        if factor.free_symbols.isdisjoint(sizes):
            constant *= factor
        elif isinstance(factor, sp.KroneckerDelta):
            deltas.append(factor.args)
        elif (edge := edge_of(words, factor)) and _plainly_labelled(edge, sizes):
            edges.append(edge)
        elif times in range(-4, 5) and isinstance(base, sp.Indexed) and base.indices[0] in sizes:
            weights.append((base, int(times)))
        else:
            raise Stuck("a factor is not an entry of a matrix")
    known = {
        end: size for e in edges for end, size in zip((e.row, e.col), e.matrix.shape, strict=True)
    } | sizes
    for row, col in deltas:  # an identity matrix, if both of its indices are within one size
        if row not in known or known[row] != known.get(col):
            raise Stuck("a factor is not an entry of a matrix")
        edges.append(Edge(row, words.of((), known[row]), col))
    for weight, times in weights:  # a diagonal matrix, put in at one of the label's ends
        label, inner = weight.indices[0], sp.Dummy()
        edge = next((e for e in edges if label in (e.row, e.col)), None)
        if edge is None or len(weight.indices) > 1:
            raise Stuck("a factor is not an entry of a matrix")
        edges.remove(edge)
        edge = edge if edge.row == label else edge.T
        step = words.diagonal_of(weight.base, sizes[label])
        step = step if times > 0 else words.inverse(step)
        scale = Edge(label, reduce(MatrixSum.__matmul__, [step] * abs(times)), inner)
        edges = joined([*edges, scale, edge._replace(row=inner)], inner)
    return constant, edges


def _plainly_labelled(edge: Edge, sizes: dict[sp.Expr, str]) -> bool:
    ends = all(end in sizes or not end.has(*sizes) for end in (edge.row, edge.col))
    return ends and not edge.matrix.words.mentions(edge.matrix, *sizes)


def gathered(words: WordRules, expr: sp.Expr) -> sp.Expr:
    """Write sums over entries as products of matrices: the sum of H[i, i] is a trace."""
    if not expr.has(Summed):
        return expr
    expr = expr.func(*(gathered(words, arg) for arg in expr.args))
    if not isinstance(expr, Summed) or expr.args[2] != 1:
        return expr
    body, index, _, last = expr.args
    size, done, left = str(last), [], []
    if not (size.isidentifier() or size.isdigit()) or last != size_symbol(size) or size == "1":
        return expr
    for factors in products(body, lambda part: index in part.free_symbols):
        try:
            constant, edges = network(words, factors, {index: size}, [])
            ends = [words.entry(m, row, col) for row, m, col in joined(edges, index, size)]
            done.append(sp.Mul(constant, *ends))
        except Stuck:
            left.append(sp.Mul(*factors))
    return sp.Add(*done, *[Summed(sp.Add(*left), index, 1, last)] * bool(left)) if done else expr


def cut(
    words: WordRules, edge: Edge, at: Callable[[Letter], bool]
) -> tuple[list[Edge], dict[sp.Expr, str]]:
    """Cut the chosen vectors out of an edge with one word. Each leaves a labelled end."""
    [(word, c)] = edge.matrix.terms.items()
    edges, ends, start, piece = [], {}, edge.row, []
    for letter in word:
        if not at(letter):
            piece.append(letter)
            continue
        ends[label := sp.Dummy()] = letter.name
        stop, restart = (LOOSE, label) if letter.flipped else (label, LOOSE)
        edges.append(Edge(start, words.of(tuple(piece), letter.rows), stop))
        start, piece = restart, []
    return [*edges, Edge(start, words.of(tuple(piece), edge.matrix.shape[1]) * c, edge.col)], ends
