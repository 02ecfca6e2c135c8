"""An assumption in words gives a proof no more than it says, and a counterexample no less."""

import pytest

from gausslik.algebra import Notation, attempt


@pytest.mark.parametrize(
    ("working", "given", "status"),
    [
        ("sqrt(m^2) = m", "m is an integer", "refuted"),
        ("m^2 >= 1", "m is a whole number", "refuted"),
        ("sqrt(m^2) = m", "m is a positive integer", "proved"),
        ("cos(2 pi m) = 1", "m integer", "proved"),
        ("sum(k, k, 1, m) = m(m + 1)/2", "m integer", "proved"),
        ("sum(x_i^2) >= sum(x_i)", "x_i integers", "undecided"),
        ("sum(x_i^2) <= sum(x_i)", "x_i integers", "refuted"),
        ("A x = A y\nx = y", "A is invertible", "undecided"),
        ("A'x = 0\nx = 0", "A is invertible", "undecided"),
        ("A x = b\nx = A b", "A is invertible", "refuted"),
        ("X'X b = 0\nb = 0", "X has full column rank", "undecided"),
        ("X'X b = 0\nb = 0", "X'X is invertible", "undecided"),
        ("x'A x >= 0", "A is positive semidefinite", "undecided"),
        ("det(A) > 0", "A is positive definite", "undecided"),
        ("x'A x <= 0", "A is positive definite", "refuted"),
        ("Cov(z, a + b x + u) = b Cov(z, x)", "u is independent of x and z", "proved"),
        ("Cov(z, a + b x + u) = Cov(z, x)", "u is independent of x and z", "refuted"),
        ("Cov(X, Y) = 0", "X and Z uncorrelated, Y and Z uncorrelated", "refuted"),
        ("Cov(X, Z) = 0", "X and Y independent; Z and W independent", "refuted"),
        ("Cov(x_i, z_i) = 0", "u_i is independent of x_i and z_i", "undecided"),
        ("E(X Y Z) = E(X) E(Y) E(Z)", "X, Y, Z pairwise independent", "undecided"),
        ("E(X Y Z) = E(X) E(Y) E(Z)", "X, Y, Z independent", "proved"),
        ("E(u x^2) = E(u) E(x^2)", "u is independent of x and z; x, z independent", "proved"),
        ("abs(b) = b", "independent a and b; c > 0", "refuted"),
        ("a + b = 2", "a, b = c = 1", "proved"),
    ],
)
def test_an_assumption_means_what_it_says(working, given, status):
    assert attempt(working, given=given).statuses == [status]


def test_an_integer_keeps_the_sign_that_it_was_declared_with():
    names = Notation(nonnegative="m")
    assert names.check("abs(m) = m", given="m integer")
    assert names.check("m >= 1", given="m integer").status == "refuted"
