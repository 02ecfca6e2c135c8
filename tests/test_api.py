"""The API page: it lists every public name, and each example runs in an empty notebook."""

import doctest
import inspect
import pkgutil
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import gausslik as gl

PAGE = (Path(__file__).parents[1] / "book" / "api.md").read_text(encoding="utf-8")
ENTRIES = re.findall(r"\.\. auto\w+:: ([\w.]+).*((?:\n +:.*)*)", PAGE)


def docstrings():
    for name, options in ENTRIES:
        thing = pkgutil.resolve_name(name)
        yield name, inspect.getdoc(thing)
        if members := re.search(r":members:(.*)", options):
            public = [member for member in dir(thing) if not member.startswith("_")]
            for member in re.findall(r"\w+", members[1]) or public:
                yield f"{name}.{member}", inspect.getdoc(getattr(thing, member))


EXAMPLES = {name: text for name, text in docstrings() if ">>>" in (text or "")}


def test_every_public_name_is_on_the_page():
    listed = {name for name, _ in ENTRIES}
    assert {f"gausslik.{name}" for name in gl.__all__ if name != "datasets"} <= listed
    assert len(EXAMPLES) > 25


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_needs_nothing_but_itself(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(EXAMPLES[name], {}, name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    plt.close("all")
    assert result.attempted and not result.failed
