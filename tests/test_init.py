import subprocess
import sys

import pytest

import gausslik as gl


def test_fitting_a_matrix_and_reading_rows_load_nothing_heavy():
    code = (
        "import sys, gausslik as gl\n"
        "assert 'numpy' not in sys.modules\n"
        "repr(gl.fit_linear([1, 2, 3], [1, 2, 4])), gl.datasets.read_rows\n"
        "heavy = ['sympy', 'pandas', 'matplotlib', 'formulaic', 'sphinx', 'scipy.stats']\n"
        "print([name for name in heavy if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_public_name_exists_and_no_other():
    assert all(getattr(gl, name).__doc__ for name in gl.__all__)
    with pytest.raises(AttributeError, match="lstsq"):
        _ = gl.lstsq
