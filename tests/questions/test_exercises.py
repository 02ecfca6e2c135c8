import pytest

from gausslik import book
from gausslik.questions import check

PAGE = """\
---
kernelspec: {name: python3, display_name: Python 3}
---
(sec-two)=
## The factor two

```{code-cell}
raise RuntimeError("only question cells run")
```

```{code-cell}
:tags: [question]
from gausslik.questions import Mistake, Number
phi = 2
Number("ex-first", answer=1 / phi, mistakes=[Mistake(1, "Halve it.", see="sec-two")])
```

```{code-cell}
:tags: [question]
Number("ex-second", answer=phi, mistakes=[Mistake(1, "No.", see="sec-moved")])
```

```{code-cell}
:tags: [question]
raise RuntimeError("later cells do not run")
```
"""


@pytest.fixture(autouse=True)
def page(tmp_path, monkeypatch):
    monkeypatch.setenv(book.ROOT_VARIABLE, str(tmp_path))
    (tmp_path / "book").mkdir()
    path = tmp_path / "book" / "03-rss.md"
    path.write_text(PAGE, encoding="utf-8")
    return path


def test_question_cells_share_a_namespace():
    assert check("ex-second", 2).correct
    assert check("ex-first", 0.5).correct


def test_a_mistake_links_to_its_section():
    verdict = check("ex-first", 1)
    assert repr(verdict) == "Not right. Halve it. See chapter 3, “The factor two”."
    assert "(03-rss.ipynb#The-factor-two)" in verdict._repr_markdown_()


def test_a_missing_section_costs_only_the_link():
    assert repr(check("ex-second", 1)) == "Not right. No."


def test_an_edited_page_is_read_again(page):
    assert check("ex-second", 2).correct
    page.write_text(PAGE.replace("phi = 2", "phi = 4"), encoding="utf-8")
    assert check("ex-second", 4).correct


def test_an_unknown_label_is_an_error():
    with pytest.raises(ValueError, match="ex-third"):
        check("ex-third", 1)
