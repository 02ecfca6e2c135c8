"""Arrange a page's proofs and questions, for every output format."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.docutils import SphinxDirective
from sphinx_exercise.nodes import is_exercise_node

from gausslik.publishing.outputs import question


class proof(nodes.General, nodes.Element):
    """A proof that, unlike ``prf:proof``, can hold code cells."""


class proof_end(nodes.Invisible, nodes.Element):
    """Where a proof stops."""


class ProofGate(SphinxDirective):
    """``{proof-start}`` and ``{proof-end}``."""

    def run(self) -> list[nodes.Node]:
        node = proof() if self.name == "proof-start" else proof_end()
        self.set_source_info(node)
        return [node]


def is_cell(node: nodes.Node) -> bool:
    return isinstance(node, nodes.container) and node.get("nb_element") == "cell_code"


def _error(node: nodes.Element, message: str) -> ValueError:
    return ValueError(f"{node.source}:{node.line}: {message}")


class Gather(SphinxTransform):
    """Move each proof's blocks into it, and each question into its exercise."""

    default_priority = 11  # after sphinx-exercise has gathered its own

    def apply(self, **kwargs: Any) -> None:
        for start in list(self.document.findall(proof)):
            for block in start.parent.children[start.parent.index(start) + 1 :]:
                start.parent.remove(block)
                if isinstance(block, proof_end):
                    break
                start += block
            else:
                raise _error(start, "this proof has no {proof-end} in its section.")

        for cell in list(self.document.findall(is_cell)):
            if "tag_question" not in cell["classes"]:
                continue
            exercise, asked = cell.previous_sibling(), cell.next_node(question)
            if not (asked and is_exercise_node(exercise)):
                raise _error(cell, "a question cell follows an exercise and ends in a question.")
            if asked["data"]["label"] != exercise["label"]:
                raise _error(cell, f"the question's label must be {exercise['label']!r}.")
            asked["cell_index"] = cell["cell_index"]
            cell.parent.remove(cell)
            exercise += asked


def display_formulas(app: Sphinx, document: nodes.document) -> None:
    """Centre a computed formula that has a paragraph to itself."""
    for formula in list(document.findall(nodes.math)):
        parent = formula.parent
        is_alone = isinstance(parent, nodes.paragraph) and len(parent) == 1
        if not (is_alone and "output" in formula["classes"]):
            continue
        latex = formula.astext()
        if isinstance(parent.parent, nodes.entry):  # LaTeX allows no display in a table
            formula[0] = nodes.Text(rf"\displaystyle {latex}")
        else:
            parent.replace_self(nodes.math_block(latex, latex, nowrap=False, number=None))
