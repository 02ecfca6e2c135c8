"""A log is natural, but a chemist's is to base 10 and a coder's to base 2. Each is asked."""

import pytest

from gausslik.algebra import attempt


@pytest.mark.parametrize(
    "working",
    [
        "pH = -log(3.2 × 10^-4)\n= 4 - log 3.2\n= 4 - 0.505",
        "A = -log(0.25)\n= 0.602",
        "log 1000\n= 3",
        "log(8) = 3",
        "H = -0.5 log 0.5 - 0.5 log 0.5\n= 1",
        "c = 0.001\npH = -log c\n= 3",
    ],
)
def test_working_that_is_sound_in_another_base_gets_a_question(working):
    checked = attempt(working)
    assert "refuted" not in checked.statuses
    assert "Do you mean $" in str(checked)
    assert "$$" not in str(checked)


@pytest.mark.parametrize(
    "working", ["log(2.0 + 3.0)\n= log 2.0 + log 3.0", "-log(0.25)\n= 0.7", "ln 1000\n= 3"]
)
def test_a_slip_in_every_base_is_false(working):
    assert attempt(working).statuses == ["refuted"]


def test_a_log_with_its_base_is_no_heading():
    assert attempt("log_10(1000) = 3").statuses == attempt("log_2(8) = 3").statuses == ["proved"]


@pytest.mark.parametrize("log", [r"\log_{10}", r"\log_{e}", "log₂", "log_e"])
def test_a_log_with_its_base_is_no_unspecified_function(log):
    assert attempt(f"{log}(x y) = {log}(x) + {log}(y)").statuses == ["proved"]


@pytest.mark.parametrize("log", ["log_3", r"\log_{16}", "log_b", r"\log_a", "log₅"])
def test_the_laws_of_logs_hold_in_any_base(log):
    assert attempt(f"{log}(x y) = {log} x + {log} y").statuses == ["proved"]
    assert attempt(f"{log}(x + y) = {log}(x) + {log}(y)").statuses == ["refuted"]
    assert attempt(f"{log}(x) = ln x").statuses == ["refuted"]


def test_a_base_is_the_name_that_the_working_uses():
    assert attempt("log_b(b^x) = x").statuses == attempt("log_3(9) = 2").statuses == ["proved"]
    assert attempt("log_b(a^x) = x").statuses == ["refuted"]


def test_a_name_that_may_be_a_log_is_not_any_function():
    assert attempt("log_k(x) + log_k(y) = log_k(x y)").statuses == ["undecided"]
