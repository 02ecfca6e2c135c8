"""Give each entry of the glossary an anchor, and the page a row of letters."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

PAGE = "book/glossary"


class IndexGlossary(SphinxPostTransform):
    default_priority = 195  # after the notebook is written, as it could not follow these links
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        entries = self.document.next_node(nodes.definition_list)
        if self.env.docname != PAGE or entries is None:
            return
        firsts: dict[str, str] = {}
        for term in entries.findall(nodes.term):
            term["ids"] = [nodes.make_id(f"term {term.astext()}")]
            firsts.setdefault(term.astext()[0].upper(), term["ids"][0])
        letters = nodes.paragraph(classes=["letters"])
        letters += [nodes.reference("", letter, refid=anchor) for letter, anchor in firsts.items()]
        glossary = addnodes.glossary()  # inside which Sphinx gives each term a link to itself
        entries.parent.replace(entries, [letters, glossary])
        glossary += entries


def setup(app: Sphinx) -> None:
    app.add_post_transform(IndexGlossary)
