"""The built editions of the book, shared by every test that reads them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def gausslik_in_checkout():
    """Run the command in the checkout, one at a time, as the editions share their pages."""

    def run(*arguments):
        (ROOT / "_build").mkdir(exist_ok=True)
        with FileLock(ROOT / "_build" / "tests.lock"):
            command = [sys.executable, "-m", "gausslik", *map(str, arguments)]
            done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr

    return run


@pytest.fixture(scope="session")
def site(gausslik_in_checkout, tmp_path_factory):
    if "GAUSSLIK_TEST_SITE" in os.environ:
        return Path(os.environ["GAUSSLIK_TEST_SITE"])
    out = tmp_path_factory.mktemp("site")
    gausslik_in_checkout("build", "--out", out)
    return out


@pytest.fixture(scope="session")
def site_no_solutions(gausslik_in_checkout, tmp_path_factory):
    out = tmp_path_factory.mktemp("site-no-solutions")
    gausslik_in_checkout("build", "--no-solutions", "--out", out)
    return out
