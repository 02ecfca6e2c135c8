"""Give each entry of the glossary an anchor, and the page a row of letters."""

from docutils import nodes
from sphinx import addnodes

PAGE = "book/glossary"


def index_glossary(document: nodes.document) -> None:
    entries = document.next_node(nodes.definition_list)
    if document.settings.env.docname != PAGE or entries is None:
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
