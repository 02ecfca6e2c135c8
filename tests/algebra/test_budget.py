"""No line takes unbounded time or memory, and nothing is stopped from outside."""

import subprocess
import sys

import pytest

from gausslik.algebra import Notation, NotationError, decision
from gausslik.algebra.budget import Budget, BudgetExceeded
from gausslik.algebra.chains import Chain

S = Notation(real="a b c d t", positive="u", sequences="x")


def nested(template, times, inside="a"):
    for _ in range(times):
        inside = template.format(inside)
    return inside


VAST = [
    "diff(d^2, d, 1000000000)",
    "(a + b + c + d + t + u)^150",
    "exp(exp(exp(exp(exp(10)))))",
    "sum(2^k/k!, k, 10^9, oo)",
    "sum(sum(sum(1/(a + i + j + k), i, 1, 10^6), j, 1, 10^6), k, 1, 10^6)",
    "at(diff(a 2^b, a), b = 10^12)",
    "binomial(10^12, 10^11) + (10^12)! + polygamma(400, a)",
    "log(u^1000000000 - 3u + 1)",
    "sqrt(10^4000 + 1)",
    "integral((exp(t) + exp(a t) + exp(b t) + exp(c t) + exp(d t))^24, t, 0, 1)",
    nested("diff(exp(sin({})), a, 4)", 8),
    nested("at(a^2 + a + 1, a = {})", 40),
    nested(r"\sqrt[3]{{{}}}", 40),
    nested("tanh(sqrt({}))", 20, "-1"),
    nested("log(1 + 2 log({}))", 15, "3"),
]


def test_a_part_cannot_outspend_the_whole():
    whole = Budget(10)
    with pytest.raises(BudgetExceeded), whole.part(1000) as part:
        part.spend(10**9)
    assert whole.left < 0


@pytest.mark.parametrize("line", VAST, ids=lambda line: line[:30])
def test_a_vast_line_is_refused_or_decided_within_the_budget(line):
    budget, chain = Budget(), Chain(S.vocabulary, ())
    try:
        before, after = S._parse(line), S._parse(f"({line})(b + 1) - b({line})")
        assert chain.check(before, "==", after, budget).status != "refuted"
    except NotationError as error:
        assert any(word in str(error) for word in ("order", "digits", "too deeply"))
    assert budget.spent < 1_200_000


def test_a_proof_that_needs_more_than_its_budget_is_undecided(monkeypatch):
    claim = "((a + b + c)^2 - 1)^6 = (a + b + c - 1)^6 (a + b + c + 1)^6"
    assert S.check(claim)
    monkeypatch.setattr(decision, "PROOF_WORK", 1000)
    assert "more work than is allowed" in S.check(claim).reason


def test_the_checker_needs_no_signal_tracer_or_thread_and_little_memory():
    script = f"""
import signal, sys, threading
import sympy
sys.modules["ctypes"] = threading.Thread.start = signal.signal = sys.settrace = None
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from gausslik.algebra import attempt
print(*attempt("(a + b)**2 = a*a + 2*a*b + b*b = a*a + b*b").statuses)
for line in {VAST[:4]!r}:
    try:
        attempt(line + " = 1")
    except ValueError:
        pass
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "proved refuted\n"
