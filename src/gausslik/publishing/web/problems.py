"""Describe a question or a derivation to the scripts in ``static/work``."""

import json
import re
from html import escape
from typing import Any

from sphinx.util import logging

from gausslik import book, variance
from gausslik.algebra import Notation
from gausslik.edits import checksum
from gausslik.publishing.outputs import question
from gausslik.publishing.signs import overall_sign
from gausslik.questions import Derivation

logger = logging.getLogger(__name__)

Json = dict[str, Any]


def attribute(problem: Json) -> str:
    # In single quotes, so that JSON's many double ones need no escape.
    text = json.dumps(problem, ensure_ascii=False, separators=(",", ":"))
    return "data-problem='" + escape(text, quote=False).replace("'", "&#39;") + "'"


def _digest(value: Any) -> str:
    """Name a value. Its last digits may differ between the machines that build the book."""

    def rounded(number: str) -> float:
        return round(float(f"{float(number):.5g}"), 8) + 0.0  # which also turns -0.0 into 0.0

    steady = json.loads(json.dumps(value), parse_float=rounded)
    return checksum(json.dumps(steady).encode())[:10]


def _keys(lines: list[str]) -> list[str]:
    """Return the names that are worth a key of their own.

    >>> _keys(["sum((y[i] - ybar)**2, i)/n", "log(phi)"])
    ['log()', 'phi', 'sum(, i)', 'y[i]', 'ybar']
    """
    formulas = " ".join(line.partition("#")[0] for line in lines)
    names = set(re.findall(r"(?<![\w\\.])[^\W\d]\w*(?:\[[\w, ]+\]|\()?", formulas))
    closed = {
        re.sub(r"\($", "(, i)" if name in ("sum(", "prod(") else "()", name) for name in names
    }
    return sorted((name for name in closed if len(name) > 1), key=lambda x: (x.lower(), x))


def _signs(lines: list[str]) -> str:
    """Return the signs that some lines need, of those that a phone keeps two taps away.

    >>> _signs(["X.T@y", "x[i] > 0"])
    "+ - * / ^ ( ) , = < > _ '"
    """
    formulas = " ".join(line.partition("#")[0] for line in lines)
    needed = {"< >": "[<>≤≥]", "_": r"[_\[]", "'": r"\.T\b|@|'", "|": r"abs\(|\|"}
    return " ".join(["+ - * / ^ ( ) , =", *(x for x in needed if re.search(needed[x], formulas))])


def _in_its_symbol(problem: Json, data: Json) -> Json:
    """Show σ² in a problem's lines and keys if its page does, and have the checker reply so."""
    if "variance" not in data:
        return problem
    return variance.data_in_sigma(problem) | {"variance": data["variance"]}


def _start(latex: str, text: str) -> Json:
    return {"text": text, "latex": latex, "status": "", "message": f"typed as `{text}`"}


def derivation_name(data: Json) -> str:
    """Return the name under which a reader's working is kept. It outlasts a change of route."""
    return f"derivation-{data['label'] or _digest([data['lines'][0], data['lines'][-1]])}"


def _goal(rows: list[Json], equation: str) -> str:
    sign = overall_sign([row["relation"] for row in rows])
    if equation or sign in ("=", ""):
        return f"Reach ${equation or rows[-1]['right']}$ by any route"
    return f"Show that the line below is ${sign} {rows[-1]['right']}$"


def derivation_problem(data: Json, namesakes: int) -> Json:
    rows, (start, *texts) = data["rows"], data["lines"]
    first = len(rows) - len(texts)  # a list of equations starts with a row of its own
    whole = [f"{row['left']} {row['relation']} {row['right']}" for row in rows]
    steps = whole[1:] if first else [f"{row['relation']} {row['right']}" for row in rows]
    hints = []
    for row, (text, latex) in enumerate(zip(texts, steps, strict=True), first):
        if rows[row]["status"] not in ("proved", "checked"):
            break
        hints.append({"row": row, "text": text, "latex": latex})
        if not rows[row]["reason"]:
            hints[-1]["words"] = Derivation.from_display(data).hints[row - first][0]

    notation = Notation.load(data["notation"]) if data["given"] else Notation()
    given = " and ".join(f"${notation.latex(line)}$" for line in data["given"])
    is_sound = len(hints) == len(texts)
    aim = "The book’s steps go wrong. Try sound ones"
    if is_sound:
        aim = _goal(rows, steps[-1].removeprefix(r"\iff") if first else "")
    source = {key: data[key] for key in ("label", "notation", "given", "lines")}
    problem = {
        "label": derivation_name(data) + (f"-{namesakes + 1}" if namesakes else ""),
        "type": "sound" if is_sound else "flawed",
        "version": _digest([data["notation"], data["given"], start, texts[-1]]),
        "source": source,
        "start": _start(whole[0] if first else rows[0]["left"], start),
        "aim": aim + (f", given {given}." if given else "."),
        "hints": hints,
        "names": _keys(data["lines"]),
        "signs": _signs(data["lines"]),
    }
    return _in_its_symbol(problem, data)


def _links(node: question) -> Json:
    """Return the address and the title of each section that a mistake leads to."""
    links = {}
    for label in sorted({mistake["see"] or "" for mistake in node["data"]["export"]["mistakes"]}):
        try:
            if section := label and book.section(label):
                links[label] = {"href": section.site_link, "text": str(section)}
        except ValueError:
            logger.warning("undefined label: %r", label, location=node)
    return links


def question_problem(node: question) -> Json:
    data, source = node["data"], node["data"]["export"]
    # To rename a list's entries leaves a stored verdict standing.
    version = _digest({key: value for key, value in source.items() if key != "names"})
    problem = {"label": data["label"], "type": data["type"], "version": version}
    problem |= {"links": _links(node), "source": source}
    # A practice set names the mistake whose words a verdict has.
    problem["mistakes"] = [mistake["message"] for mistake in source["mistakes"]]
    if "cases" in data:
        problem |= {"cases": data["cases"], "otherwise": data["otherwise"]}
    if data["type"] == "expression":
        names = [f"{x}[i]" if "vector" in str(kind) else x for x, kind in source["symbols"]]
        sums = ["sum("] if any("[" in name for name in names) else []
        problem["names"] = _keys([*names, *sums, "log(", "exp(", "sqrt("])
        problem["signs"] = _signs(names)
    if data["type"] == "derivation":
        notation = Notation.load(source["notation"])
        problem["start"] = _start(notation.latex(source["start"]), source["start"])
        given = " and ".join(f"${notation.latex(line)}$" for line in source["given"])
        problem["aim"] = f"Write {data['wanted']}." + (f" You are given {given}." if given else "")
        lines = [source["start"], *source["given"], *source["answer"]]
        problem |= {"names": _keys(lines), "signs": _signs([source["start"], *source["answer"]])}
        worked = Derivation.from_export(
            **{k: x for k, x in source.items() if k not in ("type", "mistakes")}
        )
        problem["hints"] = [
            {"words": words, "text": text, "latex": worked.form.preview(text)}
            for words, text in worked.hints
        ]
    return _in_its_symbol(problem, data)
