"""A two-chapter book that uses each of the real book's devices, and builds in seconds."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

HEADER = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---
"""

FIRST = r"""
(ch-first)=
# First

(sec-sums)=
## It's a sum, or Σ?

```{code-cell} ipython3
import gausslik as gl
from gausslik.algebra import Notation
from gausslik.prose import num;
```

The RSS is [{eval}`num(gl.rss([1, 2], 1.5), 3)`]{#num-rss}, for 5 * 2 <b and $a_1 * b_1$.

:::{prf:theorem} Shifting
:label: thm-shift

A constant comes out $n$ times.
:::

```{proof-start}
```

```{code-cell} ipython3
:tags: [hide-input]
s = Notation(real="c", sequences="y")
s.derive("sum(y[i] + c, i)", ("sum(y[i], i) + n*c", "split the sum"), label="eq-shift")
```

```{proof-end}
```

:::{exercise} Multiply
:label: ex-multiply
:class: pen easy

What is 271 times 317?
:::

```{code-cell} ipython3
:tags: [question]
from gausslik.questions import Mistake, Number, check

Number("ex-multiply", answer=271 * 317, mistakes=[Mistake(588, "You added.", see="sec-sums")])
```

```{solution-start} ex-multiply
```

By zigzag multiplication it is {eval}`271 * 317`.

```{code-cell} ipython3
check("ex-multiply", 85907)
```

```{solution-end}
```
"""

SECOND = """
# Second

See {prf:ref}`thm-shift`, {eq}`eq-shift` and {ref}`ex-multiply`.

:::{container} with-solutions
Solutions are folded.
:::

:::{container} without-solutions
Ask your instructor.
:::

```{checks}
```
"""

PLAN = """## A constant comes out

{{ thm-shift }}

{{ eq-shift | result }}

RSS is {{ num-rss }}.

---

## Your turn

{{ ex-multiply }}

Note:

{{ ex-multiply | solution }}
"""

TOC = """format: jb-book
root: book/index
options: {numbered: 2}
chapters: [{file: book/01-first}, {file: book/02-second}]
"""


def write(folder):
    (folder / "book/lectures").mkdir(parents=True)
    shutil.copy(ROOT / "_config.yml", folder)
    files = {
        "_toc.yml": TOC,
        "book/index.md": "# Home\n",
        "book/references.bib": "",
        "book/01-first.md": HEADER + FIRST,
        "book/lectures/01-first.md": PLAN,
        "book/02-second.md": SECOND,
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def run(folder, *arguments):
    """Run a Python module in ``folder``, on its own copy of the package if it has one."""
    env = os.environ | {"PYTHONPATH": str(folder / "src"), "PYTHONUTF8": "1"}
    env.pop("GAUSSLIK_BOOK", None)
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
