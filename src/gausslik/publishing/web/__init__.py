"""Write the book as a website. The styles and scripts are in ``../static``."""

from sphinx.application import Sphinx

from gausslik.publishing.web import blocks, derivations, maths, pages, questions, search
from gausslik.publishing.web.runtime import shipping


def setup(app: Sphinx) -> None:
    for part in (blocks, derivations, maths, pages, questions, search, shipping):
        part.setup(app)
