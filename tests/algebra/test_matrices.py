import re

import pytest

from gausslik.algebra import DerivationError, Notation, NotationError
from gausslik.algebra.budget import Budget
from gausslik.algebra.language.vocabulary import Step
from gausslik.algebra.proving import holds_at_sizes


def notation():
    s = Notation(
        positive="phi lam c",
        positive_sequences="w",
        vectors={"y": "n", "eps": "n", "beta": "p", "d": "p", "x0": "p"},
        matrices={"X": "n p", "A": "p p", "B": "p p", "D": "p n", "V": "n n", "L": "n n"},
        symmetric="V",
        indices={"j": "p", "k": "p"},
    )
    for name, meaning in {
        "e": "y - X@beta",
        "RSS(beta)": "norm(e)**2",
        "ell(beta, phi)": "-n/2*log(2*pi*phi) - RSS(beta)/(2*phi)",
        "G": "inv(X.T@X)",
        "betahat": "G@X.T@y",
        "H": "X@G@X.T",
        "ehat": "y - X@betahat",
        "W": "diag(w)",
        "ridge": "inv(X.T@X + lam*eye(p))@X.T@y",
    }.items():
        s.define(name, meaning)
    return s


TRUE = """
RSS(beta) = y.T@y - 2*beta.T@X.T@y + beta.T@X.T@X@beta
RSS(beta) = sum(e[i]**2, i)
RSS(beta) = sum((y[i] - sum(X[i, j]*beta[j], j))**2, i)
RSS(beta) = RSS(betahat) + norm(X@(beta - betahat))**2
RSS(beta) = RSS(betahat) + (beta - betahat).T@X.T@X@(beta - betahat)
RSS(betahat) + norm(X@(beta - betahat))**2 >= RSS(betahat)
RSS(beta) >= 0
d.T@X.T@X@d >= 0
diff(RSS, beta) = -2*X.T@e
diff(ell, beta) = X.T@(y - X@beta)/phi
diff(ell, beta, beta.T) = -X.T@X/phi
diff(ell, beta, phi) = -X.T@e/phi**2
diff(ell, phi, beta) = -X.T@e/phi**2
diff(ell, phi) = -n/(2*phi) + RSS/(2*phi**2)
diff(RSS, beta[k]) = -2*sum(X[i, k]*e[i], i)
at(diff(RSS, beta), beta=betahat) = 0
X.T@ehat = 0
H@H = H
H.T = H
(eye(n) - H)@X = 0
trace(H) = p
trace(eye(n) - H) = n - p
trace(A@B) = trace(B@A)
eps.T@V@eps = trace(V@eps@eps.T)
y.T@y = norm(H@y)**2 + norm(ehat)**2
at(betahat, y=X@beta + eps) = beta + G@X.T@eps
at(RSS(betahat), y=X@beta + eps) = eps.T@(eye(n) - H)@eps
G@X.T@(phi*eye(n))@(G@X.T).T = phi*G
inv(X.T@X/phi) = phi*G
(G@X.T + D)@(G@X.T + D).T = G + D@D.T | D@X = 0
RSS(beta + d) = RSS(beta) + norm(X@d)**2 | X.T@(y - X@beta) = 0
inv(A@B) = inv(B)@inv(A)
betahat = beta + G@X.T@eps | y = X@beta + eps
RSS(betahat) = eps.T@(eye(n) - H)@eps | y = X@beta + eps
det(c*A@B) = c**p*det(A)*det(B)
log(det(phi*V)) = n*log(phi) + log(det(V)) | det(V) > 0
e.T@inv(L@L.T)@e = norm(inv(L)@e)**2
e.T@W@e = sum(w[i]*e[i]**2, i)
log(det(W)) = sum(log(w[i]), i)
X.T@(y - X@ridge) = lam*ridge
argmax(ell, beta) = argmin(RSS, beta)
argmin(RSS, beta) = betahat
argmax(ell, beta) = betahat
argmin(RSS + lam*norm(beta)**2, beta) = ridge
argmin(e.T@W@e, beta) = inv(X.T@W@X)@X.T@W@y
argmax(ell, phi) = RSS/n | RSS > 0
argmax(ell(betahat, phi), phi) = RSS(betahat)/n | RSS(betahat) > 0
""".strip().splitlines()

FALSE = """
A@B = B@A
(A@B).T = A.T@B.T
inv(A@B) = inv(A)@inv(B)
inv(A + B) = inv(A) + inv(B)
H = eye(n)
trace(H) = n
trace(A@B) = trace(A)*trace(B)
trace(A@B@B.T) = trace(B@A@B.T)
det(c*A) = c*det(A)
d.T@A@beta = beta.T@A@d
d.T@A@d >= 0
eps.T@V@eps >= 0
diff(RSS, beta) = 2*X.T@e
diff(beta.T@A@beta, beta) = 2*A@beta
RSS(beta) = RSS(betahat)
RSS(beta) = sum(e[i], i)**2
argmax(RSS, beta) = betahat
argmin(RSS, beta) = ridge
argmax(ell, beta) = argmax(RSS, beta)
""".strip().splitlines()


def status(case):
    claim, *given = case.split(" | ")
    return notation().check(claim, given=given).status


@pytest.mark.parametrize("case", TRUE)
def test_true_claim_is_proved_for_any_size(case):
    assert status(case) == "proved"


@pytest.mark.parametrize("case", FALSE)
def test_false_claim_is_refuted(case):
    assert status(case) == "refuted"


@pytest.mark.parametrize(
    "case",
    [case for case in TRUE if " = " in case and not re.search(r"\||hat|[HG]|arg|ridge|L", case)],
)
def test_writing_out_the_entries_agrees_with_the_proof_by_words(case):
    s = notation()
    tree = s._parse(case.replace("[k]", "[1]").replace(", k]", ", 1]"))
    assert holds_at_sizes(Step(s.vocabulary, tree.left, "==", tree.right), {}, Budget())


def test_a_square_that_is_sought_after_a_vector_is_not_one_of_its_entries():
    best = "argmin(norm(beta - d)**2 + (c - 2)**2, beta, c**2)"
    assert notation().check(f"{best} = (d, 4)").status == "checked"


def test_the_normal_equations_are_solved():
    solved = notation().solve(
        "diff(ell, beta) = 0", "X.T@(y - X@beta) = 0", "X.T@X@beta = X.T@y", "beta = G@X.T@y"
    )
    assert solved.method == "proved"
    assert solved.note == (
        r"Proved symbolically for every $n$ and $p$, given $\phi > 0$, "
        "wherever each inverse exists."
    )


def test_multiplying_an_equation_by_a_singular_matrix_is_no_equivalence():
    with pytest.raises(DerivationError, match="is false"):
        notation().solve("X@beta = y", "X.T@X@beta = X.T@y")


def test_what_is_shown_only_at_fixed_sizes_says_so():
    result = notation().derive("det(eye(p) + A@B)", "det(eye(p) + B@A)")
    assert (result.method, result.statuses) == ("fixed sizes", ["checked"])
    assert result.note == "Checked exactly at $p = 2$ only."


def test_what_holds_only_for_2_by_2_matrices_is_refuted_unless_that_is_given():
    claim = "2*det(A) = trace(A)**2 - trace(A@A)"
    assert notation().check(claim).status == "refuted"
    assert notation().check(claim, given="p = 2").status == "checked"


def test_a_wrong_minimum_of_a_sum_of_entries_is_refuted():
    s = Notation(positive_sequences="w", vectors={"y": "n", "beta": "p"}, matrices={"X": "n p"})
    s.define("e", "y - X@beta")
    assert s.check("argmin(sum(w[i]*e[i]**2), beta) = inv(X.T@diag(w)@X)@X.T@y").status == "refuted"


def test_a_counterexample_shows_whole_matrices():
    words = notation().check("det(A) = trace(A)").counterexample
    assert words.startswith(r"At $p = 2$, $A = \left(\begin{smallmatrix}")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("X@X", "n by p cannot multiply one that is n by p"),
        ("y*y", "Multiply matrices with @"),
        ("y + beta", "shapes differ"),
        ("y + 1", "shapes differ"),
        ("inv(X)", "cannot take a matrix that is n by p"),
        ("log(y)", "where a number is needed"),
        ("X[i]", "takes 2 subscripts"),
        ("diff(RSS, beta, beta)", "Write a Hessian"),
    ],
)
def test_wrong_shapes_are_refused(line, words):
    with pytest.raises(NotationError, match=words):
        notation().derive(line, line)
