"""Write resolved document nodes as the plain Markdown that any notebook program shows."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from gausslik import book
from gausslik.coursework.attachments import with_pictures
from gausslik.publishing import numbering

_SKIPPED = (nodes.Invisible, nodes.raw, nodes.label, nodes.system_message)


def heading_text(title: nodes.Element) -> str:
    """Return a heading as its author typed it, which is how links spell it."""
    return title.astext().translate(str.maketrans("‘’“”", "''\"\""))


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


class Markdown:
    """Writes the nodes of one page. ``prefix`` leads from its folder to the other pages."""

    def __init__(self, env: BuildEnvironment, docname: str, prefix: str = "") -> None:
        self.env, self.docname, self.prefix = env, docname, prefix

    def number(self, node: nodes.Element) -> str:
        return numbering.number(self.env, self.docname, node)

    def link(self, node: nodes.reference) -> str:
        """Point a link at the nearest heading, the only anchor that a notebook has."""
        address = urlsplit(node.get("refuri") or f"#{node.get('refid', '')}")
        if address.scheme:
            return node["refuri"]
        page = PurePosixPath(address.path or self.docname).stem
        heading = self.env.metadata[f"book/{page}"].get("headings", {}).get(address.fragment)
        if heading is None:
            return f"{self.prefix}{page}.ipynb"
        link = book.notebook_link(page, heading)
        own_page = f"book/{page}" == self.docname
        return link[link.index("#") :] if own_page else self.prefix + link

    def spans(self, node: nodes.Element) -> str:
        return "".join(self.span(child) for child in node.children)

    def span(self, node: nodes.Node) -> str:
        match node:
            case nodes.Text():
                text = re.sub(r"([\\*_`<\[\]])", r"\\\1", node.astext())
                return text.replace("$", r"\\$").replace("\n", " ")
            case nodes.math():
                return f"${' '.join(node.astext().split())}$"
            case nodes.literal():
                code = node.astext()
                return f"`` {code} ``" if "`" in code else f"`{code}`"
            case nodes.strong():
                return f"**{self.spans(node)}**"
            case nodes.emphasis():
                return f"*{self.spans(node)}*"
            case nodes.image():
                return self.picture(node)
            case addnodes.download_reference():  # a file that lies beside the notebook
                return f"[{self.spans(node)}](<{node['reftarget']}>)"
            case nodes.reference():
                return f"[{self.spans(node)}]({self.link(node)})"
            case nodes.Element() if not isinstance(node, _SKIPPED):
                return self.spans(node)
        return ""

    def picture(self, node: nodes.image) -> str:
        """Write a picture into the text, which then needs no file beside it."""
        path = Path(self.env.srcdir, node["uri"])
        alt = re.sub(r"[][<\n]", " ", node.get("alt", ""))
        return with_pictures(f"![{alt}](<{path.name}>)", path.parent)

    def title(self, box: nodes.Element) -> str:
        """Return a box's title, such as "Theorem 3.1 (The ordering)", in bold."""
        titles = [child for child in box.children if isinstance(child, nodes.title)]
        text = self.spans(titles[0]) if titles else str(box.tagname).capitalize()
        words = f"{numbering.box_name(self.env, self.docname, box)} {text}".split()
        tags = numbering.tags(box)
        return f"**{' '.join(words)}**" + (f" · *{tags}*" if tags else "")

    def blocks(self, children: list[nodes.Node]) -> str:
        return "\n\n".join(filter(None, map(self.block, children)))

    def block(self, node: nodes.Node) -> str:
        match node:
            case nodes.math_block():
                latex = " ".join(node.astext().split())
                if "&" in latex and r"\begin" not in latex:
                    latex = rf"\begin{{aligned}} {latex} \end{{aligned}}"
                number = self.number(node)
                return f"$${latex}$$" if not number else rf"$${latex} \tag{{{number}}}$$"
            case nodes.literal_block() | nodes.doctest_block():
                # Tildes, because an example of MyST holds fences of backquotes.
                return f"~~~{node.get('language', 'python')}\n{node.astext()}\n~~~"
            case nodes.bullet_list() | nodes.enumerated_list():
                return self.items(node)
            case nodes.table():
                return self.table(node)
            case nodes.term() | nodes.field_name() | nodes.rubric() | nodes.title():
                return f"**{self.spans(node)}**"
            case addnodes.desc_signature():
                return f"**`{node.astext()}`**"
            case addnodes.desc():  # an Admonition to docutils, but no box
                return self.blocks(node.children)
            case nodes.block_quote():
                return quoted(self.blocks(node.children))
            case nodes.Admonition() if isinstance(node, nodes.Element):
                body = [child for child in node.children if not isinstance(child, nodes.title)]
                return quoted(f"{self.title(node)}\n\n{self.blocks(body)}")
            case nodes.Element() if isinstance(node, _SKIPPED):
                return ""
            case nodes.TextElement() | nodes.Text() | nodes.image():
                return self.span(node).strip()
        return self.blocks(list(node.children))

    def items(self, node: nodes.Element) -> str:
        lines = []
        for number, item in enumerate(node.children, node.get("start", 1)):
            bullet = f"{number}. " if isinstance(node, nodes.enumerated_list) else "- "
            text = self.blocks(list(item.children))
            lines.append(bullet + text.replace("\n", "\n" + " " * len(bullet)))
        return "\n".join(lines)

    def table(self, node: nodes.table) -> str:
        rows = [
            [self.block(entry).replace("\n", " ").replace("|", r"\|") for entry in row.children]
            for row in node.findall(nodes.row)
        ]
        rows.insert(1, [":--"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
