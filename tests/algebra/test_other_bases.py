"""A log is natural, but a chemist's is to base 10 and a coder's to base 2. Each is asked."""

import pytest

from gausslik.algebra import NotationError, attempt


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


def test_a_log_to_a_base_that_is_not_read_is_refused():
    with pytest.raises(NotationError, match="another base"):
        attempt("log_3(x y) = log_3(x) + log_3(y)")
