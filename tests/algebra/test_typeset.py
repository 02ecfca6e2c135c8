"""The printer is part of the proof, so its output is read back as a textbook's reader would."""

import random
import re
import shutil
import subprocess

import pytest
import sympy as sp

from gausslik.algebra import Notation
from gausslik.algebra.budget import Budget
from gausslik.algebra.proving.terms import Multiplied, Summed
from gausslik.algebra.proving.to_sympy import Translator

s = Notation(real="a b mu", sequences="x", indices={"i": "n"})
TOKEN = re.compile(r"\\[a-zA-Z]+|\d+\.?\d*|\S")
NAMES = {
    name.replace("mu", r"\mu"): s._vocabulary.symbols[name] for name in ("a", "b", "mu", "n", "i")
}
FUNCTIONS = {r"\log": sp.log, r"\exp": sp.exp}
ENDS = {"", "+", "-", ")", "]", "}", r"\rvert", "="}


class Eye:
    """Reads LaTeX by the usual conventions, and refuses what they leave ambiguous."""

    def __init__(self, latex):
        self.tokens = TOKEN.findall(re.sub(r"\\left|\\right|\\,", " ", latex)) + [""]

    def take(self, *wanted):
        for token in wanted:
            assert self.tokens.pop(0) == token

    def took(self, token):
        return self.tokens[0] == token and bool(self.tokens.pop(0))

    def until(self, closer):
        value = -self.term() if self.took("-") else self.term()
        while self.tokens[0] in ("+", "-"):
            value += self.term() if self.tokens.pop(0) == "+" else -self.term()
        self.take(closer)
        return value

    def group(self):
        self.take("{")
        return self.until("}")

    def term(self):
        value = self.factor()
        while self.tokens[0] not in ENDS:
            if self.took("/"):
                value /= self.factor()
                assert self.tokens[0] in ENDS, "a/b c is ambiguous"
            else:
                assert self.took(r"\cdot") or not self.tokens[0][0].isdigit(), "2 3 reads as 23"
                value *= self.factor()
        return value

    def factor(self):
        token = self.tokens.pop(0)
        if token in (r"\sum", r"\prod"):
            self.take("_", "{", "i", "=")
            first = self.until("}")
            self.take("^")
            last = self.group()
            return (Summed if token == r"\sum" else Multiplied)(
                self.term(), NAMES["i"], first, last
            )
        if token in FUNCTIONS:
            bracketed = self.took("(")
            value = FUNCTIONS[token](self.until(")") if bracketed else self.factor())
            assert bracketed or self.tokens[0] in ENDS, "log a b is ambiguous"
            assert self.tokens[0] != "^", "log(a)^2 is ambiguous"
            return value
        if token == r"\frac":
            return self.group() / self.group()
        if token == r"\sqrt":
            return sp.sqrt(self.group())
        value = self.simple(token)
        return value ** self.group() if self.took("^") else value

    def simple(self, token):
        if token in ("(", "["):
            return self.until(")" if token == "(" else "]")
        if token == r"\lvert":
            return sp.Abs(self.until(r"\rvert"))
        if token == "x":
            self.take("_")
            return s._vocabulary.symbols["x"][self.group()]
        return NAMES[token] if token in NAMES else sp.Rational(token)


def line(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(["a", "b", "mu", "n", "2", "3", "0.5", "x[i]", "x[i+1]"])
    shapes = "{}+{} {}-{} {}*{} {}*{} {}/{} {}/{} ({}) ({}) -{} ({})**2 a**({}) log({}) exp({})"
    shapes += " sqrt({}) abs({}) sum({},i) prod({},i,2,n-1)"
    return rng.choice(shapes.split()).format(line(rng, depth - 1), line(rng, depth - 1))


def number(expr):
    """Evaluate at one point, with the sums written out."""
    if isinstance(expr, Summed | Multiplied):
        body, index, first, last = expr.args
        terms = [
            number(bind(body, index, k))
            for k in range(int(number(first).real), int(number(last).real) + 1)
        ]
        return sum(terms) if isinstance(expr, Summed) else complex(sp.prod(terms))
    if isinstance(expr, sp.Indexed):
        return 0.7 + number(expr.indices[0]) / 3
    if expr.is_Symbol:
        return {"a": 1.3, "b": 0.6, "mu": 2.1, "n": 4, "i": 2}[expr.name] + 0j
    return complex(expr.func(*map(number, expr.args)) if expr.args else expr)


def bind(expr, index, k):
    if isinstance(expr, Summed | Multiplied) and expr.args[1] == index:
        return expr
    if expr == index:
        return sp.Integer(k)
    return expr.func(*(bind(arg, index, k) for arg in expr.args)) if expr.has(index) else expr


def test_what_is_printed_reads_back_as_what_is_proved():
    compared = 0
    for seed in range(400):
        text = line(random.Random(seed), 3)
        printed, proved = (
            Eye(s.latex(text)).until(""),
            Translator(s.vocabulary, Budget()).scalar(s._parse(text), {}),
        )
        try:
            pair = number(printed), number(proved)
        except (TypeError, OverflowError):
            continue
        if pair[1] == pair[1]:
            assert pair[0] == pytest.approx(pair[1]), (text, s.latex(text))
            compared += 1
    assert compared > 350


SET = {
    "-n/2*log(2*pi*phi) - RSS/(2*phi)": (
        r"-\frac{n}{2} \log(2 \pi \phi) - \frac{\mathrm{RSS}}{2 \phi}"
    ),
    "b + m*x[i]": "b + m x_{i}",
    "(y[i] - ybar) + (ybar - mu)": r"(y_{i} - \bar{y}) + (\bar{y} - \mu)",
    "log(exp(a))": r"\log(\exp(a))",
    "log(phi)*a": r"\log(\phi) a",
    "a*log(phi)*b": r"a \log(\phi) b",
    "-a^2": "-a^{2}",
    "(-a)^2": "(-a)^{2}",
    "a^b^2": "a^{b^{2}}",
    "(2*pi*phi)**(-n/2)": r"(2 \pi \phi)^{-n/2}",
    "2*(1/2)": r"2 \cdot \frac{1}{2}",
    "2.50 + 1e-40": "2.50 + 10^{-40}",
    "sum(x[i])*a": r"\left( \sum_{i=1}^{n} x_{i} \right) a",
    "betahat_1 + lambda*S_xx": r"\hat{\beta}_{1} + \lambda S_{xx}",
    "diff(ell, m, b)": r"\frac{\partial^{2} \ell}{\partial m \, \partial b}",
    "diff(ell(m), m, 2)": r"\frac{\partial^{2}}{\partial m^{2}} \ell(m)",
    "at(diff(ell, m), m=0)": r"\left. \frac{\partial \ell}{\partial m} \right|_{m = 0}",
    "integral(f(t), t, -oo, oo)": r"\int_{-\infty}^{\infty} f(t) \, dt",
    "integral(f(mu), mu, 0, 1)": r"\int_{0}^{1} f(\mu) \, d\mu",
    "argmax(L, m, b)": r"\operatorname*{arg\,max}_{m,b} \, L",
    "inv(X.T@X)@X.T@y": r"(X^{\mathsf{T}} X)^{-1} X^{\mathsf{T}} y",
    "norm(y - X@beta)**2": r"\lVert y - X \beta \rVert^{2}",
    "trace(eye(n) - H)": r"\operatorname{tr}(I_{n} - H)",
    "mstar**2 + xprime[i]**2": r"{m^{*}}^{2} + {x'}_{i}^{2}",
    "abs(a/b) <= Gamma(nu)": r"\left\lvert \frac{a}{b} \right\rvert \le \Gamma(\nu)",
}


@pytest.mark.parametrize(("text", "latex"), SET.items())
def test_a_line_is_set_as_written(text, latex):
    assert s.latex(text) == latex


@pytest.mark.built
@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
def test_xelatex_accepts_every_construct(tmp_path):
    awkward = s.derive("a", ("a", r"50% of a_b & {c} #1 ~ ^ \ and $\frac{1}{2}$")).latex
    formulas = [awkward, *SET.values(), *(s.latex(line(random.Random(k), 4)) for k in range(60))]
    body = "\n".join(rf"\[{formula}\]" for formula in formulas)
    source = (
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    command = ["xelatex", "-no-pdf", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-1000:]
