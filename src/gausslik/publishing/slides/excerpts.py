"""Gather whatever has a label in a chapter, as the Markdown that a slide would show of it."""

import json
import re
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx_exercise.nodes import is_exercise_node, solution_node

from gausslik.publishing.markdown import Markdown, quoted
from gausslik.publishing.outputs import derivation, mark, question, step
from gausslik.publishing.slides.deck import PAUSE
from gausslik.publishing.slides.steps import Step, Steps
from gausslik.publishing.structure import is_cell

_IN_A_DECK = (
    '<link rel="stylesheet" href="../lib/figure.css"><script src="../lib/figure.js"></script>'
)


@dataclass
class Excerpt:
    """What a call such as ``{{ fig-name }}`` shows, and its parts, as in ``| caption``."""

    blocks: list[str | Steps]
    parts: dict[str, str] = field(default_factory=dict)


class Unlinked(Markdown):
    """A slide has no links to follow, so the title of a section stands in quotes."""

    def span(self, node: nodes.Node) -> str:
        if isinstance(node, nodes.reference):
            is_title = any("std-ref" in part["classes"] for part in node.findall(nodes.inline))
            words = self.spans(node)
            return f"“{words}”" if is_title and words[:1].isupper() else words
        return super().span(node)


class Chapter:
    """Reads one chapter, and writes its figures into the slides' folder."""

    def __init__(self, env: Any, docname: str, folder: Path) -> None:
        self.folder, self.words = folder, Unlinked(env, docname)
        executed = Path(env.mystnb_config.output_folder, f"{docname}.ipynb")
        self.cells = json.loads(executed.read_bytes())["cells"] if executed.exists() else []

    def excerpts(self, parent: nodes.Element) -> dict[str, Excerpt]:
        """Return the excerpts by label. Solutions are passed over, as a build may have none."""
        found: dict[str, Excerpt] = {}
        for node in parent.children:
            if not isinstance(node, nodes.Element) or isinstance(node, solution_node):
                continue
            if not isinstance(node, nodes.section | nodes.Invisible):
                found |= {label: self.excerpt(node) for label in _labels(node)}
            if not isinstance(node, derivation):
                found |= self.excerpts(node)
        return found

    def excerpt(self, node: nodes.Element) -> Excerpt:
        if isinstance(node, nodes.figure):
            return self.figure(node)
        if is_exercise_node(node):
            return self.exercise(node)
        if is_cell(node):
            return self.cell(node)
        if isinstance(node, derivation):
            return Excerpt([self.steps(node)])
        formulas = self.words.blocks(list(node.findall(nodes.math_block)))
        return Excerpt([self.words.block(node)], {"formulas": formulas} if formulas else {})

    def steps(self, node: derivation) -> Steps:
        rows = []
        for row in node.findall(step):
            remarks = [self.words.spans(remark) for remark in row.children]
            if row["status"] == "refuted":
                remarks.insert(len(remarks) - 1, "**False.**")
            rows.append(Step(row["left"], row["relation"], row["right"], " ".join(remarks)))
        number = self.words.number(node.next_node(nodes.math_block))
        return Steps(rows, number, is_definition=node["method"] == "definition")

    def cell(self, node: nodes.Element) -> Excerpt:
        source, *outputs = node.children
        shown = [part for output in outputs for part in output.children]
        blocks = [
            self.steps(part) if isinstance(part, derivation) else self.words.block(part)
            for part in shown
            if not isinstance(part, mark)
        ]
        return Excerpt(blocks, {"code": self.words.block(source)})

    def figure(self, node: nodes.figure) -> Excerpt:
        holder = node.parent
        while holder is not None and not is_cell(holder):
            holder = holder.parent
        caption = self.words.spans(node.next_node(nodes.caption) or nodes.caption())
        cell: Any = {"outputs": []} if holder is None else self.cells[holder["cell_index"]]
        drawn = [o["data"] for o in cell["outputs"] if "image/svg+xml" in o.get("data", ())]
        if not drawn:  # a picture that Matplotlib did not draw
            return Excerpt([self.words.block(node[0])], {"caption": caption})

        data = drawn[0]
        name = f"figures/{node['names'][0].removeprefix('fig-')}"
        files = {"svg": "".join(data["image/svg+xml"])}
        if page := re.search("srcdoc='([^']*)'", "".join(data.get("text/html", ""))):
            files["html"] = unescape(page[1]) + _IN_A_DECK
        (self.folder / "figures").mkdir(parents=True, exist_ok=True)
        for ending, text in files.items():
            (self.folder / f"{name}.{ending}").write_text(text, encoding="utf-8")
        alt = re.sub(r"[][]", "", cell["metadata"]["mystnb"].get("image", {}).get("alt", ""))
        parts = {"caption": caption, "still": f"![{alt}]({name}.svg)"}
        return Excerpt([f"![{alt}]({name}.{'html' if page else 'svg'})"], parts)

    def exercise(self, node: nodes.Element) -> Excerpt:
        """Make a question for the room. A choice has its answer on the next click."""
        blocks: list[str | Steps] = [self.words.blocks(node[1].children)]
        asked = node.next_node(question)
        if asked is not None and asked.children:
            blocks.append("\\\n".join(map(self.words.block, asked.findall(nodes.paragraph))))
            if key := asked["data"].get("export"):  # a page without solutions has none
                blocks += [PAUSE, quoted(f"**The answer is {', '.join(key['answer'])}.**")]
        solution = node.next_node(solution_node, descend=False, siblings=True)
        prose = [p for p in (solution[-1] if solution else []) if isinstance(p, nodes.paragraph)]
        return Excerpt(blocks, {"solution": self.words.blocks(list(prose))})


def _labels(node: nodes.Element) -> list[str]:
    """Equations, theorems and exercises keep their labels apart from docutils' names."""
    own = node["data"]["label"] if isinstance(node, derivation) else node.get("label")
    return list(dict.fromkeys(filter(None, [own, *node["names"]])))
