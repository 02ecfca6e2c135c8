import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gausslik.algebra import limit
from gausslik.algebra.limit import within


def nothing():
    pass


def endless():
    while True:
        try:
            nothing()
        except Exception:
            continue


def calls(count):
    def work():
        for _ in range(count):
            nothing()
        return "done"

    return work


def test_an_endless_loop_is_stopped_though_it_catches_exceptions():
    tracer = sys.gettrace()
    assert within(0.05, endless) is None
    assert within(0.05, lambda: within(600, endless) or "the inner limit swallowed it") is None
    assert within(0.5, lambda: within(0.01, endless) or "inner") == "inner"
    assert sys.gettrace() is tracer


def test_the_limit_is_a_count_of_calls_with_a_timer_without_one_and_in_a_thread(monkeypatch):
    def outcomes():
        return [within(0.05, calls(count)) for count in (49_990, 5_000_000)]

    with ThreadPoolExecutor() as pool:
        assert outcomes() == pool.submit(outcomes).result() == ["done", None]
    monkeypatch.setattr(limit, "_has_timer", lambda: False)
    assert [within(0.05, calls(count)) for count in (49_990, 50_010)] == ["done", None]


def test_an_error_in_the_work_comes_through():
    with pytest.raises(ZeroDivisionError):
        within(1, lambda: 1 / 0)


def test_the_checker_needs_no_threads_signals_or_ctypes():
    script = """
import signal, sys, threading
import sympy
sys.modules["ctypes"] = threading.Thread.start = None
del signal.setitimer, signal.SIGVTALRM
sys.platform = "emscripten"
from gausslik.algebra import Notation, decisions
decisions.SECONDS_TO_PROVE = 0.2
s = Notation(real="a b c d")
print(*s.attempt("(a + b)**2", "a*a + 2*a*b + b*b", "a*a + b*b").statuses)
s.define("t", "a + b + c + d")
print(s.check("(t**2 - 1)**40 = (t - 1)**40*(t + 1)**40").status)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["proved", "refuted", "undecided"]
