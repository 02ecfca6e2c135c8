"""Digests of answers and keys, which tell a regrading whether either has changed.

They are made from source and recorded values alone, so that they are the same in every release.
"""

import ast
from functools import lru_cache

from gausslik.coursework import attachments
from gausslik.coursework.assignment import role
from gausslik.coursework.course import Course
from gausslik.coursework.grading.intake.submission import AnswerCell
from gausslik.coursework.grading.scoring.dataflow import names_in, parse
from gausslik.coursework.student.records import digest, normal_id, source_digest
from gausslik.edits import checksum


def answer_digest(course: Course, label: str, student: str, cell: AnswerCell) -> str:
    """Return the digest of an answer and its key. To run the cell again does not change it."""
    record = cell.record
    given = record and (record.data, record.values, record.used, record.text, record.problem)
    # With no values to go by, the code is the answer.
    in_code = not record or record.values is None or cell.edited
    code = (source_digest(cell.source), cell.error) if in_code else None
    return digest(_key_digests(course)[label], normal_id(student), given, code)


@lru_cache(maxsize=1)
def _key_digests(course: Course) -> dict[str, str]:
    """Return the digest of each question's cell, with the data, helpers and keys that it uses."""
    assignment, paper = course.assignment, course.paper("")
    code_cells = [cell for cell in assignment.cells if role(cell) in ("data", "question")]
    paths = attachments.named_in(code_cells, assignment.path)
    files = [checksum((course.folder / path).read_bytes()) for path in paths]
    data = source_digest(assignment.code["data"][0])
    keys: dict[str, str] = {}
    cells = assignment.code["question"]
    for place, label in enumerate(paper.questions):
        code = "\n".join([*_code_used(cells[place], cells[:place]), cells[place]])
        earlier = [keys[other] for other in paper.earlier(label)]
        keys[label] = digest(data, files, source_digest(code), earlier)
    return keys


def _code_used(cell: str, above: list[str]) -> list[str]:
    """Return the statements of the question cells above that may bear on this one.

    `k = 2` does so only if k is used. Any other kind, such as `seen.append(k)`, always may.
    """
    statements = [(source, node) for source in above for node in parse(source)[:-1]]
    used, found = set(parse(cell)), 0
    while found < len(used):
        found, needed = len(used), set().union(*(names_in(node)[0] for node in used))
        for _, node in statements:
            sets = names_in(node)[1] if isinstance(node, ast.Assign | ast.FunctionDef) else None
            ours = isinstance(node, ast.ImportFrom) and str(node.module).startswith("gausslik")
            if not ours and (not sets or sets & needed):
                used.add(node)
    return [ast.get_source_segment(text, node) or "" for text, node in statements if node in used]
