"""A line's tree is frozen, equal to its like, and knows where each part was typed."""

import dataclasses
import random

import pytest

from gausslik.algebra import Notation, NotationError
from gausslik.algebra.language import tree
from gausslik.algebra.language.parsing import parse
from gausslik.algebra.language.to_text import written

S = Notation(real="a b m RSS betahat_1", positive="phi sigma2", sequences="x y")
M = Notation(vectors={"y": "n"}, matrices={"X": "n p"})


def typed(text, notation=S):
    return {written(node): node.span.typed for node in parse(text, notation.vocabulary).walk()}


@pytest.mark.parametrize(
    ("text", "part", "as_typed"),
    [
        ("a + 2 b*m - 1", "2*b*m", "2 b*m"),
        ("2mx_i + b", "m", "m"),
        ("2mx_i + b", "x[i]", "x_i"),
        ("nlogφ - a", "log(phi)", "logφ"),
        ("a − (b + m)²", "(b + m)**2", "(b + m)²"),
        (r"a + \frac{\mathrm{RSS}}{2\phi}", "RSS/(2*phi)", r"\frac{\mathrm{RSS}}{2\phi}"),
        (r"a + \frac{\mathrm{RSS}}{2\phi}", "2*phi", r"2\phi"),
        (r"b\left(a + \hat{\beta}_1\right)", "a + betahat_1", r"\left(a + \hat{\beta}_1\right)"),
        (r"1 + \sum_{i=1}^n x^2_i", "x[i]**2", "x^2_i"),
        (r"1 + \sum_{i=1}^n x^2_i", "sum(x[i]**2, i, 1, n)", r"\sum_{i=1}^n x^2_i"),
        ("a/σ² + b", "sigma2", "σ²"),
        ("b + x̄", "n", "x̄"),  # a part that was not typed stands where its whole did
        ("a + ½ b", "1/2", "½"),
        ("a + 0,5 b", "0.5", "0,5"),
    ],
)
def test_a_node_knows_how_it_was_typed(text, part, as_typed):
    assert typed(text)[part] == as_typed


def test_a_transpose_ends_at_its_letter():
    assert typed("2 X^Ty", M)["X.T"] == "X^T"


def line(rng, depth):
    if not depth:
        return rng.choice(["a", "φ", r"\phi", "x_i", "y[1]", "2.5", r"\mathrm{RSS}", "b²"])
    shapes = [
        "{} + {}",
        "({}) − ({})",
        "({})·({})",
        r"\frac{{{}}}{{{}}}",
        r"\left({}\right)^{{{}}}",
    ]
    shapes += ["ln({})", r"\sqrt{{{}}}", "max({}, {})", "diff({}, a)"]
    return rng.choice(shapes).format(line(rng, depth - 1), line(rng, rng.randrange(depth)))


def test_each_node_stands_inside_its_parent_and_its_text_reads_as_itself():
    for seed in range(200):
        for node in parse(line(random.Random(seed), 3), S.vocabulary).walk():
            for child in node.children:
                assert node.span.start <= child.span.start < child.span.end <= node.span.end
            if node.children and not isinstance(node, tree.Entry):
                assert parse(node.span.typed, S.vocabulary) == node, seed


def test_nodes_are_frozen_and_equal_however_they_were_typed():
    first, second = (parse(text, S.vocabulary) for text in ("(a + b)²", r" {a+b}^{2}"))
    assert first == second and hash(first) == hash(second) and first.span != second.span
    assert first != parse("(b + a)^2", S.vocabulary)
    with pytest.raises(dataclasses.FrozenInstanceError):
        first.left = tree.ONE


def test_each_kind_of_line_has_its_type():
    kinds = {"a + 1": tree.Expr, "a < 1": tree.Relation, "argmin(a^2, a)": tree.Optimum}
    for text, kind in (kinds | {"(a, 1)": tree.Tuple}).items():
        assert isinstance(parse(text, S.vocabulary), kind)
    for text in ("1 + (a < 1)", "2 argmin(a^2, a)", "log((a, 1), 2)"):
        with pytest.raises(NotationError, match="whole line"):
            parse(text, S.vocabulary)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("0,5a", "0.5*a"),
        ("(0,5 + a)^2", "(0.5 + a)**2"),
        ("exp(-1,25 a)", "exp(-1.25*a)"),
        ("log(0,5)", "log(0.5)"),
        ("max(0,5) + 0,5", "max(0, 5) + 0.5"),
        ("(1,2)", "(1, 2)"),
        ("Sum(x[i],(i,1,3))", "sum(x[i], i, 1, 3)"),
    ],
)
def test_a_comma_is_a_decimal_mark_where_it_can_part_nothing(text, reading):
    assert written(parse(text, S.vocabulary)) == reading
