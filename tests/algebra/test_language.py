"""What people type, and how it is read. The three tables are the language's full manual."""

import ast
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gausslik.algebra import Notation, NotationError, attempt
from gausslik.algebra.language.canonical_order import canonical
from gausslik.algebra.language.lines import split_lines
from gausslik.algebra.language.parsing import parse
from gausslik.algebra.language.to_text import written

s = Notation(
    real="a b m R mu beta0 betahat_1 theta",
    positive="phi sigma lam S_xx",
    counts="N",
    sequences="x y w",
    functions="g",
    random="X Y",
)
s.define("f(m)", "m**2")
s.define("xbar", "sum(x[i], i)/n")
t = Notation(
    positive="sigma2 lam",
    vectors={"y": "n", "beta": "p", "eps": "n"},
    matrices={"X": "n p"},
    random="eps",
)
t.define("H", "X@inv(X.T@X)@X.T")
t.define("betahat", "inv(X.T@X)@X.T@y")

# Each reading, with the ways of typing it.
READ = {
    "R - 2*phi*log(k)": [
        *("R - 2phi*log(k)", "R - 2 phi log(k)", "R − 2·φ·ln(k)", "R - 2φ log k", "R-2philogk"),
        *(r"R - 2\phi\log k", "R - 2*phi*np.log(k)", r"$R - 2\,\varphi \ln\left(k\right)$."),
        *("R - 2 × ϕ × math.log(k)", r"\[ R - 2 \cdot \phi \log{k} \]", "R\u00a0–\u00a02φ ln k"),
    ],
    "a**2 + 2*a*b + b**2": ["a² + 2ab + b²", "a^2+2ab+b^2", "a^{2} + 2 a b + b^{2}"],
    "a**2*b": ["a^2b", "a²b"],
    "a**(-1)": ["a⁻¹", "a^-1", "a^{-1}", "pow(a, -1)"],
    "m*(a + b)": ["m(a + b)", "m (a+b)", "m[a + b]", r"m\{a+b\}", r"m \bigl(a+b\bigr)"],
    "(a + b)*(a - b)": ["(a+b)(a-b)"],
    "f(m + 1)": ["f(m+1)", "f (m+1)"],
    "n*(n + 1)/2": ["n(n+1)/2", r"\frac{n(n+1)}{2}", r"\dfrac{n (n+1)}2"],
    "1/2*a": ["½a", r"\frac12 a", "(1/2)a", "sp.Rational(1, 2)*a", "S(1)/2*a", "\frac{1}{2}a"],
    "-n/2*log(2*pi*phi)": ["-n/2 log(2πφ)", "-n/2 log 2πφ", "-n/2*sp.log(2*np.pi*phi)"],
    "1/(2*phi)*(a - b)**2": ["1/(2φ) (a-b)²"],
    "log(a)*log(b)": ["log a log b"],
    "log(a)/log(2)": ["log a / log 2", "log(a, 2)", "log2(a)", r"\log_2 a", "np.log2(a)"],
    "log(a**2)": ["log a^2", "ln a²"],
    "log(a)**2": ["log(a)^2", "log^2 a", "LN(a)^2", "(ln a)²"],
    "log(abs(a))": ["ln|a|", r"\log\left|a\right|", r"\log \lvert a \rvert"],
    "abs(a)*abs(b)*abs(m)": ["|a||b||m|"],
    "abs(abs(a) - abs(b))": ["||a| - |b||"],
    "sqrt(2*pi*phi)": ["√(2πφ)", r"\sqrt{2\pi\phi}"],
    "sigma/sqrt(n)": ["σ/√n"],
    "a**(1/4)": [r"\sqrt[4]{a}"],
    "sign(a)*abs(a)**(1/3)": [r"\sqrt[3]{a}"],
    "exp(-lam)*lam**k/factorial(k)": ["e^-λ λ^k/k!", r"e^{-\lambda}\lambda^k / k!"],
    "a*exp(b)": ["ae^b", "a*np.e**b", r"a\exp\{b\}", "a exp[b]"],
    "factorial(n - k)": ["(n-k)!", "math.factorial(n-k)"],
    "binomial(n, k)": [r"\binom{n}{k}", "math.comb(n, k)"],
    "x[i]*y[i]": ["x_i y_i", "x_iy_i", "xᵢyᵢ", "x_{i}y_{i}", "xi*yi"],
    "x[i]**2": ["x_i^2", "xᵢ²", "x^2_i", "x^{2}_{i}"],
    "x[i - 1]": ["x_{i-1}", "x_(i-1)", "xᵢ₋₁"],
    "x[1] + x[n]": ["x1 + x_n", "x₁ + xₙ"],
    "x[2*i]": ["x_{2i}"],
    "w[i, j]": ["w_ij", "w_{ij}", "w_{i,j}"],
    "n*xbar**2": ["n x̄²", r"n\bar{x}^2", r"n \overline x^2", "nx_bar^2"],
    "sum(y[i], i, 1, n)/n": ["ȳ", r"\bar y", "ybar", "np.mean(y)"],
    "beta0 + betahat_1": ["β₀ + β̂₁", r"\beta_0 + \hat\beta_1", r"\beta_{0}+\hat{\beta_1}"],
    "S_xx": ["Sxx", "S_{xx}", "Sₓₓ"],
    "sum(x[i]*y[i], i, 1, n)": [
        *("sum(x[i]*y[i], i)", "sum(x_i y_i)", "Σ x_i y_i", "Σxᵢyᵢ", "∑_i x_i y_i", "Σxy"),
        *(r"\sum_{i=1}^n x_i y_i", r"\sum\limits_{i=1}^{n}x_iy_i", "sum_{i=1}^n x_i y_i"),
        *("Sum(x[i]*y[i], (i, 1, n))", "np.sum(x*y)", "Σᵢ xᵢyᵢ", r"\sum_ix_iy_i", "sum x_i y_i"),
    ],
    "sum(x[i]*y[i], i, 1, n)/sum(x[i]**2, i, 1, n)": ["Σxy / Σx²", r"\sum_i x_iy_i/\sum_i x_i^2"],
    "sum((x[i] - xbar)**2, i, 1, n) + a": ["Σ(xᵢ − x̄)² + a", r"\sum_{i=1}^n(x_i-\bar x)^2+a"],
    "1/n*sum(x[i], i, 1, n)": ["1/n Σ x_i", "1/n sum(x_i)"],
    "sum(x[t], t, 1, N)": [r"\sum_{t=1}^N x_t", "sum(x_t, t, 1, N)"],
    "sum(x[n], n, 1, N)": [r"\sum_{n=1}^{N} x_n"],
    "sum(t*(t + 1), t, 1, n)": ["sum(t(t+1), t)"],
    "sum(sum(w[i, j], j, 1, n), i, 1, n)": [r"\sum_i\sum_j w_{ij}", r"\sum_{i,j} w_{ij}"],
    "sum(a**k, k, 0, oo)": [r"\sum_{k=0}^\infty a^k"],
    "prod(g(x[i]), i, 1, n)": ["Π g(x_i)", r"\prod_{i=1}^n g(x_i)"],
    "diff(f, m)": [
        "df/dm",
        "∂f/∂m",
        r"\frac{\partial f}{\partial m}",
        "d/dm f",
        "Derivative(f, m)",
    ],
    "diff(a*m**2, m) + b": [r"\frac{d}{dm} a m^2 + b", r"\frac{\mathrm{d}}{\mathrm{d}m}(am²)+b"],
    "diff(f, m, 2)": ["∂²f/∂m²", r"\frac{d^2 f}{dm^2}", "Derivative(f, (m, 2))"],
    "diff(f, m, b)": [r"\frac{\partial^2 f}{\partial m \partial b}"],
    "diff(f, sigma**2)": ["∂f/∂σ²"],
    "at(f, m = 0)": [r"\left. f \right|_{m=0}", "Subs(f, m, 0)"],
    "integral(t*exp(-t), t, 0, oo)": [r"\int_0^\infty t e^{-t} \, dt", "∫_0^∞ te^(-t) dt"],
    "argmin(f, m, b)": [r"\arg\min_{m,b} f", "argmin_{m, b} f"],
    "E(X**2) - E(X)**2": ["E[X²] − E[X]²", r"\mathbb{E}[X^2] - (\mathbb E[X])^2", "𝔼(X²)-E(X)²"],
    "a*E(X*Y)": ["aE[XY]"],
    "Var(X) + 2*Cov(X, Y)": ["var(X) + 2cov(X,Y)", r"\operatorname{Var}[X] + 2\text{Cov}(X, Y)"],
    "a <= b": ["a ≤ b", r"a \le b", r"a &\leq b \\"],
    "n != 3": ["n!=3", "n ≠ 3"],
}
READ_WITH_MATRICES = {
    "inv(X.T@X)@X.T@y": [
        *("(X'X)^-1 X'y", "(XᵀX)⁻¹Xᵀy", r"(X^\top X)^{-1} X^\top y", "(X^TX)^{-1}X^Ty"),
        *("inv(X.T*X)*X.T*y", "np.linalg.inv(X.T @ X) @ X.T @ y", "(X^{T} X)^(-1) X^{T} y"),
    ],
    "(y - X@beta).T@(y - X@beta)": ["(y − Xβ)'(y − Xβ)", r"(\mathbf{y}-X\beta)^T(y-X\beta)"],
    "norm(y - X@betahat)**2": ["||y - Xβ̂||²", r"\|y - X\hat\beta\|_2^2"],
    "trace(eye(n) - H@H)": ["tr(I - H²)", "tr(I_n - HH)"],
    "X.T@X + lam*eye(p)": ["X'X + λI"],
    "Var(eps) = sigma2*eye(n)": ["Var(ε) = σ²I", r"\mathrm{Var}(\varepsilon) = \sigma^2 I"],
    "2*n*sigma2**2": ["2nσ⁴"],
    "sum(beta[t], t, 1, p)": ["sum(beta_t, t)"],
}
ASKED = {
    "1/2a": "(1/2)*a or 1/(2*a)",
    "R/2 phi": "(R/2)*phi or R/(2*phi)",
    "a/bm": "(a/b)*m or a/(b*m)",
    "1/(a+1)(a-1)": "or 1/((a + 1)*(a - 1))",
    "log a b": "log(a*b) or log(a)*b",
    "log a/2": "log(a/2) or log(a)/2",
    "log a (1-a)": "log(a*(1 - a)) or",
    "√2π": "sqrt(2*pi) or sqrt(2)*pi",
    "e^2a": "e^(2*a) or e^2*a",
    "m^ab": "m^(a*b) or m^a*b",
    "2½": "2*(1/2) or 2 + 1/2",
    "Π x_i / n": "or prod(x[i], i, 1, n)/n",
    "a / Σ x_i * b": "or sum(x[i], i, 1, n)*b",
    "e^-a^2/2": "e^(-a**2/...) or",
    "d/dm (m^2) a": "diff(m**2*a, m) or diff(m**2, m)*(...)",
    "a2": "a^2 or 2*a",
    "n!=n(n-1)!": "factorial",
}
REFUSED = {
    "a 2": "Put a sign",
    "(a + b": ") is missing",
    "a + b)": "Check the brackets",
    "a +": "stops after +",
    "a + * b": "Cannot read * after +",
    "|a": "no partner",
    "E(X | Y)": "Conditional",
    "log": "Write it like log(x)",
    "x(i)": "x[i]",
    "2phy": "Did you mean phi",
    "nu": "nu is not declared",
    "heavy(a)": "give its formula",
    "S(a)": "give its formula",
    r"x_1 + \dots + x_n": "Write a sum",
    r"\href{a}{b}": r"command \href",
    "sum(x[m], m)": "Give the limits of m",
    r"\sum_{i=2} x_i": "both limits",
    r"\int a da": "limits",
    "a\nb": "Two lines have run together",
    "a ≈ b": "may start a line of working",
    "1e99999": "so large",
    "__import__('os').system('x')": "Cannot read",
}


def cases(table, notation):
    return [(notation, text, reading) for reading in table for text in [reading, *table[reading]]]


@pytest.mark.parametrize(
    ("notation", "text", "reading"),
    cases(READ, s) + cases(READ_WITH_MATRICES, t),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_line_is_read_as_people_mean_it(notation, text, reading):
    assert written(parse(text, notation.vocabulary)) == reading


@pytest.mark.parametrize(("text", "words"), [*ASKED.items(), *REFUSED.items()])
def test_a_line_that_is_not_clear_says_why(text, words):
    with pytest.raises(NotationError, match=re.escape(words)):
        s.preview(text)


@pytest.mark.parametrize(("notation", "table"), [(s, READ), (t, READ_WITH_MATRICES)])
def test_what_is_shown_back_reads_as_the_same_line(notation, table):
    def shape(text):
        return canonical(parse(text, notation.vocabulary), notation.vocabulary)

    for reading in table:
        assert shape(notation.latex(reading)) == shape(reading), reading


def test_a_word_that_splits_in_two_ways_is_asked_about():
    with pytest.raises(NotationError, match=r"abc mean (ab\*c or a\*bc|a\*bc or ab\*c)"):
        Notation(real="a ab bc c").preview("abc")
    with pytest.raises(NotationError, match=r"beta_0 mean beta0 or beta\[0\]"):
        Notation(real="beta0", sequences="beta").preview("β₀")


def test_a_declared_name_wins_over_every_custom():
    mine = Notation(real="ab e I T ln x_i sum_x gamma dx φ phi a b E", sequences="x")
    line = "ab + e**T + I*ln + x_i + sum_x + gamma*(a + 1) + dx/a + φ - phi + E**2"
    assert written(parse(line.replace("gamma*", "gamma"), mine.vocabulary)) == line


LEAVES = "a b lambda 2 0.5 .5 1. 1e-3 2E3 x[i] x[i+1] w[i,j] pi f xbar"


def python_line(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(LEAVES.split())
    shapes = "{}+{} {}-{} {}*{} {}@{} {}/{} {}/{} {}**{} {}^{} ({}) -{} ({}).T log({}) f({},)"
    shapes += " max({},{}) sum({},i,2,{}) (g)({}) at({},m={}) diff({},m,2)"
    shape = rng.choice(shapes.split())
    shape = shape if rng.random() < 0.7 else re.sub(r"(\{\})", r" \1 ", shape)
    return shape.format(python_line(rng, depth - 1), python_line(rng, depth - 1))


def test_a_line_of_python_means_what_it_does_in_python():
    class Evaluated(ast.NodeTransformer):
        def visit_Constant(self, node):
            return ast.Constant(float(node.value))

    def in_python(text):
        python = re.sub(r"m ?=", "m==", text.replace("^", "**").replace("lambda", "lam")).strip()
        return ast.dump(Evaluated().visit(ast.parse(python, mode="eval")))

    for seed in range(1000):
        text = python_line(random.Random(seed), 4)
        tree = parse(text, s.vocabulary)
        assert in_python(written(tree)) == in_python(text), text
        assert parse(f"({written(tree)})", s.vocabulary) == tree


PIECES = sorted(
    {
        piece
        for table in (READ, READ_WITH_MATRICES)
        for text in [*sum(table.values(), []), *ASKED, *REFUSED]
        for piece in re.findall(r"\\[a-zA-Z]+|[a-zA-Z]+|.", text, re.DOTALL)
    }
)


def damaged(rng):
    """Return a line of the tables with a few pieces lost, added or changed, or else a jumble."""
    text = rng.choice(sum([*READ.values(), *READ_WITH_MATRICES.values()], []))
    pieces = re.findall(r"\\[a-zA-Z]+|[a-zA-Z]+|.", text)
    for _ in range(rng.choice([1, 1, 2, 3, 12])):
        place = rng.randrange(len(pieces) + 1)
        pieces[place : place + rng.randrange(2)] = rng.sample(PIECES, rng.randrange(2))
    return "".join(pieces)


def reads_or_says_why(text):
    for read in (s.preview, t.preview, s.latex, lambda line: Notation.guess(line).preview(line)):
        try:
            assert read(text)
        except NotationError as error:
            assert len(str(error)) < 300


def test_a_damaged_line_gives_a_tree_or_a_short_message():
    for seed in range(400):
        reads_or_says_why(damaged(random.Random(seed)))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text())
def test_any_text_gives_a_tree_or_a_short_message(text):
    reads_or_says_why(text)


@pytest.mark.parametrize(
    "piece", ["(", "-", "a^", "a+", "|", "√", "Σ", "log ", "ab", "_{", "H²", "x_i", "9", "\\hat{"]
)
def test_the_longest_lines_give_a_tree_or_a_short_message(piece):
    reads_or_says_why(piece * (3990 // len(piece)) + "a")


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("a*b/2 - m", "-m + 0.5*b*a + 0", True),
        ("sum(x[i], i)/n", "1/n*sum(x[j], j)", True),
        ("a < b", "b > a", True),
        ("2*(a + b)", "2*a + 2*b", False),
        ("a + a", "2*a", False),
        ("a - b", "b - a", False),
        ("sum(sum(w[i, j], j), i)", "sum(sum(w[j, i], j), i)", False),
    ],
)
def test_the_canonical_order_forgets_only_order_and_padding(first, second, same):
    shapes = [canonical(parse(text, s.vocabulary), s.vocabulary) for text in (first, second)]
    assert (shapes[0] == shapes[1]) == same


def test_matrices_keep_their_order_in_an_canonical():
    first, second = (parse(text, t.vocabulary) for text in ("H@X@X.T", "X@X.T@H"))
    assert canonical(first, t.vocabulary) != canonical(second, t.vocabulary)


@pytest.mark.parametrize(
    ("working", "statuses"),
    [
        ("(a+b)^2\n= a^2 + 2ab + b^2  # expand\n= a^2 + b^2", "proved refuted"),
        ("(x+1)(x-1) = x² - 1\n= x² + 1", "proved refuted"),
        ("2x + 4 = 10\n2x = 6\n⇒ x = 4", "proved refuted"),
        ("2x = 6 => x = 3", "proved"),
        ("2x + 4 = 10\nx = 6/2 = 3", "proved proved"),
        (r"\begin{align*} (u+v)^2 &= u^2 + 2uv \\ &+ v^2 \\ &\ge 0 \end{align*}", "proved proved"),
        ("Σ(x_i - x̄) = Σx_i - n x̄ = 0", "proved proved"),
        ("d/dx (x^3 + rate*x) = 3x^2 + rate", "proved"),
        ("Σ(y_i - a - bx_i) = 0\nΣy_i - na - bΣx_i = 0\na = ȳ - b x̄", "proved proved"),
        ("x + 1 = 3; So x = 2  # take 1; easy", "proved"),
        ("sigma^2\n= σ²", "proved"),
        ("Var(aX + b) = a² Var(X) = a Var(X)", "proved refuted"),
        ("f(a + b) = f(a) + f(b)", "refuted"),
        ("sqrt(k^2) = k", "refuted"),
        ("sqrt(n^2) = n", "refuted"),
        ("sum(c, t, 1, T) = cT", "proved"),
        # What is summed varies, however its subscript is written or left out.
        ("Σxy = Σx Σy / n", "refuted"),
        ("Σd² = (Σd)²/n", "refuted"),
        ("Σ(x - x̄ + c) = nc", "proved"),
        ("sum(x_t^2, t, 1, T) = sum(x_t, t, 1, T)^2/T", "refuted"),
        (r"\sum_{t=1}^T (x_t - x_{t-1}) = x_T - x_0", "proved"),
        (r"\sum_{i=1}^3 x_i = x_1 + x_2 + x_3", "proved"),
        ("ln x = 1\nx = e", "proved"),
        ("e + 1 > 3", "refuted"),
        ("2 sigma2 = σ² + σ²", "proved"),
        ("SE^2 = SE*SE", "proved"),
        ("Var(X + ε) = Var(X)", "refuted"),
        ("E(Y β̂) = β̂ E(Y)", "refuted"),
        ("Var(b x + u) = b² Var(x)", "refuted"),
        ("m(2) + b = 2m + b", "proved"),
        ("n 2^(n-1) = n 2^n/2", "proved"),
        ("x+-2 = x - 2", "proved"),
        # A title is no claim, unless something is known of it.
        ("y = 2x + 4\n= 2(x + 2)", "proved"),
        ("L(p) = p(1 - p) = p - p² = p", "proved refuted"),
        ("x = 2x\n= x + x", "refuted proved"),
        ("y = 2x", "refuted"),
        ("(a - b)²\n= a² + b²\n    - 2ab", "proved"),
        ("-(a - b)\n= b - a\n-a + b", "proved proved"),
        ("1. - p\n= -p + 1", "proved"),
        ("d/dx x² = 0\nd/dx x² = 2x = 0", "proved proved"),
        ("2x = 0\nx = 0/2 = 0", "proved proved"),
    ],
)
def test_working_needs_no_declarations(working, statuses):
    assert attempt(working).statuses == statuses.split()


@pytest.mark.parametrize(
    ("working", "words"),
    [
        ("x² = 4\nx = 2 or x = -2", "Line 2: or is not declared. Write x = 1 or"),
        (r"\sum_{i=1}^N (x_i - \bar x) = 0", "runs to N"),
        ("x^1/2 = √x", "Do you mean"),
        ("E(c) = c", "what is random"),
        ("Var(a + b) = 0", "what is random"),
    ],
)
def test_what_would_be_misread_is_refused(working, words):
    with pytest.raises(NotationError, match=words):
        attempt(working)


@pytest.mark.parametrize(
    ("working", "status"),
    [
        ("E(β0 + β1 x_i + ε_i) = β0 + β1 x_i + E(ε_i)", "proved"),
        ("E(X β + ε) = X β + E(ε)", "proved"),
        ("Var(m x + b + u) = Var(u)", "proved"),
        ("E(Σ x_i y_i) = Σ x_i E(y_i)", "proved"),
        ("E(A x) = A E(x)", "proved"),
        ("E(C X) = C E(X)", "proved"),
        ("Cov(x, y) = E(x y) - E(x) E(y)", "proved"),
        ("E(x y) = E(x) E(y)", "refuted"),
        ("E(X Y) = X E(Y)", "refuted"),
        ("E(y^2) = y E(y)", "refuted"),
        ("Cov(x, ε) = 0", "refuted"),
        ("Var(x + ε) = Var(x) + Var(ε)", "refuted"),
    ],
)
def test_covariates_and_what_is_taken_outside_are_guessed_to_be_fixed(working, status):
    assert attempt(working).statuses == [status]


def test_the_verdict_says_what_was_guessed_to_be_random():
    assert attempt("E(a X) = a E(X)").note.endswith("It takes only $X$ to be random.")


def test_lines_are_split_however_they_were_saved():
    assert split_lines("\ufeffa\r\n\r\n# a remark\r\n= b +\r\n  c\r\n...") == ["a", "= b + c"]


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        ("xlnx + x", "x(lnx + 1)", "x(lnx - 1)"),
        ("nlogn - n", "n(logn - 1)", "n logn"),
        ("sin2x", "2 sinx cosx", "2 sinx tanx"),
        ("sin2t", "2 cost sint", "2 sint sint"),
        ("sin(2 theta)", "2 sintheta costheta", "2 sintheta sintheta"),
        ("log(k^2) log(m)", "2 logk logm", "2 logk logk"),
        ("(sinx + cosx)^2", "1 + 2sinxcosx", "1 + sinxcosx"),
        ("n ln0.9", "ln(0.9^n)", "ln(0.9 n)"),
        ("10!/(3! 7!)", "120", "240"),
    ],
)
def test_a_function_may_run_on_into_its_argument(left, right, wrong):
    assert attempt(f"{left} = {right}").statuses == ["proved"]
    assert attempt(f"{left} = {wrong}").statuses == ["refuted"]


@pytest.mark.parametrize("given", ["all quantities > 0", "all > 0", "all a > 0", "each a>0"])
def test_all_is_no_factor_in_an_assumption(given):
    assert attempt("sqrt(a^2) = a", given=given).statuses == ["proved"]
