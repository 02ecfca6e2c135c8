"""Write the book as a website. The styles and scripts are in ``../static``."""

from sphinx.application import Sphinx

from gausslik.publishing.web import blocks, derivations, maths, pages, questions, search


def setup(app: Sphinx) -> None:
    for part in (blocks, derivations, maths, pages, questions, search):
        part.setup(app)
