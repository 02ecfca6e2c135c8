import shutil

import pytest
from coursework.classroom import FORMAT_1, Classroom


@pytest.fixture
def room(tmp_path):
    """A course of a tiny assignment: 6 automatic points, and 4 for the written answer."""
    return Classroom(shutil.copytree(FORMAT_1 / "course", tmp_path / "course"))
