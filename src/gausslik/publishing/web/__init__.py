"""Write the book as a website. The styles and scripts are in ``../static``."""

from sphinx.application import Sphinx

from gausslik.publishing.web import (
    blocks,
    derivations,
    glossary,
    maths,
    pages,
    pictures,
    questions,
    search,
    typeset,
)
from gausslik.publishing.web.runtime import shipping


def setup(app: Sphinx) -> None:
    parts = blocks, glossary, pictures, derivations, maths, typeset, pages, questions, search
    for part in (*parts, shipping):
        part.setup(app)
