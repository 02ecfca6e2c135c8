from hypothesis import given, settings
from hypothesis import strategies as st

from gausslik.prose import num, table


@settings(derandomize=True)
@given(st.floats(-1e9, 1e9), st.integers(0, 5))
def test_a_number_reads_back_as_its_rounded_value(value, decimals):
    text = num(value, decimals)
    assert float(text.replace("−", "-").replace(",", "")) == round(value, decimals)
    assert text.startswith("−") == (round(value, decimals) < 0)


def test_a_bar_stays_inside_its_cell():
    assert repr(table({"a": ["$|e|$"], "n": [3]})).splitlines()[-1] == r"| $\|e\|$ | 3 |"
