"""Put each step that the book proves to stock sympy, and hold the count on the checking page.

``pytest tests/algebra/test_stock_sympy.py --refresh`` writes that count anew.
"""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest
import stock

from gausslik import book
from gausslik.algebra import Notation, chains
from gausslik.algebra.budget import Budget
from gausslik.algebra.decision import decide
from gausslik.algebra.language.canonical_order import canonical
from gausslik.algebra.language.parsing import parse
from gausslik.algebra.language.to_latex import typeset
from gausslik.algebra.language.to_text import written
from gausslik.algebra.language.vocabulary import Step

BOOK = Path(__file__).parents[2] / "book"
PAGE = BOOK / "checking.md"
TABLE = re.compile(r"(?<=\n)\| Kind of step .*?\n\n", re.DOTALL)

METHODS = {
    "declare",
    "define",
    "derive",
    "optimise",
    "optimize",
    "solve",
    "claim",
    "check",
    "attempt",
}
KINDS = {
    "identity": ("Two sides are equal", "Does their difference simplify to zero?"),
    "ordering": ("One side is larger", "Has their difference that sign?"),
    "equation": ("Two equations or inequalities say the same", "Does each give the other?"),
    "optimum": ("An optimum", "Is the slope zero there, or do both objectives slope the same way?"),
}


def statements(page):
    """Yield a page's code, with the results that its prose quotes."""
    for cell in book.cells(page):
        quoted = re.findall(r"\{eval\}`([^`]+)`", cell.source)
        for source in [cell.source] if cell.cell_type == "code" else quoted:
            yield from ast.parse(source if cell.cell_type == "code" else f"({source})").body


def uses_algebra(statement):
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Attribute))
    return any(
        c.attr in METHODS and getattr(c.value, "attr", "") != "linalg" for c in calls
    ) or any(getattr(node, "id", "") == "attempt" for node in ast.walk(statement))


def algebra_of(page):
    """Return the statements that prove something, and those that they need. The rest is slow."""
    code, kept, needed = list(statements(page)), [], set()
    helpers = {s.name for s in code if isinstance(s, ast.FunctionDef) and uses_algebra(s)}
    for statement in reversed(code):
        nodes = list(ast.walk(statement))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        bound |= {(n.asname or n.name).split(".")[0] for n in nodes if isinstance(n, ast.alias)}
        bound.add(getattr(statement, "name", None))
        helped = any(node.id in helpers for node in names)
        if helped or uses_algebra(statement) or bound & needed:
            kept.append(statement)
            local = bound if isinstance(statement, ast.For | ast.FunctionDef) else set()
            needed |= {node.id for node in names if isinstance(node.ctx, ast.Load)} - local
    return ast.Module(kept[::-1], [])


def proved_steps(page, monkeypatch):
    """Run a page's algebra, and return each different step that the checker proves."""
    found, check = {}, chains.decide

    def recorded(step, budget):
        decision = check(step, budget)
        if decision.status == "proved":
            found[step.relation, *map(written, [step.before, step.after, *step.given])] = step
        return decision

    with monkeypatch.context() as patch:
        patch.setattr(chains, "decide", recorded)
        patch.chdir(BOOK)
        exec(compile(algebra_of(page), page.name, "exec"), {"display": lambda *_: None})
    return found


def shown_lines(page, monkeypatch):
    """Run a page's algebra, and return the lines of each derivation with their vocabulary."""
    found, run = [], chains.Chain.run

    def recorded(chain, lines, *others):
        found.extend((line.tree, chain.vocabulary) for line in lines)
        return run(chain, lines, *others)

    with monkeypatch.context() as patch:
        patch.setattr(chains.Chain, "run", recorded)
        patch.chdir(BOOK)
        exec(compile(algebra_of(page), page.name, "exec"), {"display": lambda *_: None})
    return found


@pytest.mark.parametrize(
    "page",
    [
        page if page.stem[:2] in ("03", "10") else pytest.param(page, marks=pytest.mark.built)
        for page in sorted(BOOK.glob("*.md"))
        if ".derive(" in page.read_text(encoding="utf-8")
    ],
    ids=lambda page: page.stem,
)
def test_what_a_page_prints_is_read_back_as_that_line(page, monkeypatch):
    lines = shown_lines(page, monkeypatch)
    assert lines
    for line, vocabulary in lines:
        read = parse(typeset(line, vocabulary), vocabulary)
        if canonical(read, vocabulary) != canonical(line, vocabulary):  # a name for the same thing
            assert decide(Step(vocabulary, line, "==", read), Budget()), typeset(line, vocabulary)


def table(steps, confirmed):
    rows = [[*words, steps[kind], confirmed[kind]] for kind, words in KINDS.items()]
    head = [
        ["Kind of step", "What sympy is asked", "Steps", "Confirmed"],
        ["---"] * 2 + ["--:"] * 2,
    ]
    foot = ["All", "", steps.total(), confirmed.total()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [*head, *rows, foot]) + "\n"


@pytest.mark.parametrize("page", sorted(BOOK.glob("0[2-5]-*.md")), ids=lambda page: page.stem)
def test_sympy_is_asked_about_every_step_that_leads_to_least_squares(page, monkeypatch):
    verdicts = {
        lines: stock.verdict(step) for lines, step in proved_steps(page, monkeypatch).items()
    }
    assert len(verdicts) > 20
    assert {lines: verdict for lines, verdict in verdicts.items() if verdict != "confirmed"} == {}


@pytest.mark.built
def test_sympy_contradicts_no_proved_step_and_the_page_has_the_count(monkeypatch, request):
    refresh, steps, confirmed = request.config.option.refresh, Counter(), Counter()
    for page in sorted(BOOK.glob("*.md")):
        for lines, step in proved_steps(page, monkeypatch).items():
            verdict = stock.verdict(step)
            assert verdict != "contradicted", (page.name, lines)
            steps[stock.kind_of(step)] += 1
            confirmed[stock.kind_of(step)] += verdict == "confirmed"
    text = PAGE.read_text(encoding="utf-8")
    if refresh:
        PAGE.write_text(text := TABLE.sub(table(steps, confirmed), text), encoding="utf-8")
    shown = TABLE.search(text)[0]
    claimed = Counter(dict(zip(KINDS, map(int, re.findall(r"(\d+) \|\n", shown)), strict=False)))
    assert shown == table(steps, claimed), "The book has changed. Run this test with --refresh."
    assert claimed <= confirmed


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("sum((y[i] + c)**2, i) = sum(y[i]**2, i) + 2*c*sum(y[i], i) + n*c**2", "confirmed"),
        ("sum((y[i] + c)**2, i) = sum(y[i]**2, i) + 2*c*sum(y[i], i) + c**2", "contradicted"),
        ("Var(inv(X.T@X)@X.T@eps) = phi*inv(X.T@X)", "confirmed"),
        ("Var(inv(X.T@X)@X.T@eps) = phi*X.T@X", "contradicted"),
        ("Var(eps.T@eps) = 2*n*phi**2", "confirmed"),
        ("log(phi + 1) = log(phi)", "contradicted"),
        ("c**2 + phi > 0", "confirmed"),
        ("c + phi > 0", "unsettled"),
        ("argmin((c - phi)**2, c) = phi", "confirmed"),
        ("argmin((c - phi)**2, c) = 2*phi", "unsettled"),
        ("argmin((c - phi)**2, c) = argmax((c - phi)**2, c)", "unsettled"),
    ],
)
def test_sympy_tells_true_steps_from_false(claim, verdict):
    s = Notation(
        real="c",
        positive="phi",
        sequences="y",
        vectors={"eps": "n"},
        matrices={"X": "n p"},
        random="eps",
        normal="eps",
        moments=["E(eps) = 0", "Var(eps) = phi*eye(n)"],
    )
    tree = s._parse(claim)
    step = Step(s.vocabulary, tree.left, tree.sign, tree.right, s.vocabulary.moments)
    assert stock.verdict(step) == verdict
