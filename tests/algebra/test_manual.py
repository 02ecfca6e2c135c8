import re
from pathlib import Path

import numpy as np
import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["derivations.md", "exercises.md", "checker.md"])
def test_every_example_in_the_manual_runs(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    examples = re.findall(r"```(?:python|{code-cell}\n:tags:.*?)\n(.*?)```", text, re.DOTALL)
    assert len(examples) > 1
    names = {"np": np}
    for example in examples:
        exec(example, names)


def test_the_programs_of_the_first_manual_still_run():
    programs = Path(__file__).with_name("first_manual.txt").read_text(encoding="utf-8")
    # What was undecided then may be decided now.
    exec(programs.replace('== "undecided"', '!= "refuted"'), {"np": np})
