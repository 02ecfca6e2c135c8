"""The book in σ²: the rewriting, the pages that it gives, and typing back what they print."""

import ast
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import minibook
import nbformat
import pytest

from gausslik import book, variance
from gausslik.algebra import Notation, attempt
from gausslik.figures import explore
from gausslik.publishing.web.problems import derivation_problem
from gausslik.publishing.web.runtime.tasks import perform
from gausslik.questions import check, hint
from gausslik.questions.exercises import find
from gausslik.variance import in_sigma

OUTPUTS = Path(__file__).parent / "outputs"

_SIGMA = r"(?:\\sigma|σ)(?:\^\{?2\}?|²)?"
FAULTS = {
    "a φ": r"\\phi(?![a-zA-Z])|[φϕ]",
    "σ² = σ²": rf"(?:^|[$,:]|[a-z] )\s*({_SIGMA})\s*=\s*\1\s*(?:$|[$,.]| [a-z]{{2}})",
    "a double superscript": r"(?:\^\d|\^\{[^{}]*\}|[²⁴⁶])(?:_\w|_\{\w+\})?[\^²³⁻]",
    "the root of a square": r"\\sqrt\{\\sigma\^2\}|√σ²",
}


def faults(text):
    """Return what no one who wrote with σ² would have written."""
    return [
        (name, text[max(0, found.start() - 30) : found.end() + 30])
        for name, pattern in FAULTS.items()
        for found in re.finditer(pattern, text, re.MULTILINE)
    ]


@pytest.fixture
def sigma(monkeypatch):
    monkeypatch.setattr(variance, "_used", None)  # so that the choice ends with the test
    variance.use_symbol("sigma^2")


REWRITINGS = {
    r"N(0, \phi)": r"N(0, \sigma^2)",
    r"2\phi^2 + \phi^{3}": r"2\sigma^4 + \sigma^6",
    r"\sqrt{\phi} + \sqrt\phi + \sqrt{\phi}v": r"\sigma + \sigma + \sigma v",
    r"\sqrt{\phi v}": r"\sqrt{\sigma^2 v}",
    r"\hat\phi + \hat{\phi}^{2}": r"\hat\sigma^2 + \hat{\sigma}^4",
    r"\phi_i + \phi_{ab}^2": r"\sigma_i^2 + \sigma_{ab}^4",
    r"1/\phi + \phi^{-1/2} + \phi^n": r"1/\sigma^2 + (\sigma^2)^{-1/2} + (\sigma^2)^n",
    r"\phi^{25} + \phi^{2n}": r"(\sigma^2)^{25} + (\sigma^2)^{2n}",
    r"(2\pi\phi)^{n/2}": r"(2\pi\sigma^2)^{n/2}",
    r"\frac{\partial}{\partial \phi}": r"\frac{\partial}{\partial \sigma^2}",
    r"\frac{\partial^{2}}{\partial \phi^{2}}": r"\frac{\partial^{2}}{\partial (\sigma^2)^{2}}",
    r"\int \phi \, d\phi": r"\int \sigma^2 \, d(\sigma^2)",
    r"\max_\phi e^\phi \frac1\phi": r"\max_{\sigma^2} e^{\sigma^2} \frac1{\sigma^2}",
    r"the variance $\phi = \sigma^2$": r"the variance $\sigma^2$",
    r'"$\\hat\\phi + \\sqrt{\\phi} + \\phi^4$"': r'"$\\hat\\sigma^2 + \\sigma + (\\sigma^2)^4$"',
    "2πφ, φ², √φ, φ̂, φᵢ, φ⁻¹, φ = σ²": "2πσ², σ⁴, σ, σ̂², σᵢ², (σ²)⁻¹, σ²",
    "∂ℓ/∂φ, ∂²ℓ/∂φ², and φ² too": "∂ℓ/∂σ², ∂²ℓ/∂(σ²)², and σ⁴ too",
    "**It is φ**. It is φ!": "**It is σ²**. It is σ²!",
    "n/(2*phi) + sqrt(phi) + phihat^2": "n/(2*sigma^2) + sigma + sigmahat^4",
    "phi**2 + phi**(-n) + phi**2.5": "sigma**4 + (sigma**2)**(-n) + (sigma**2)**2.5",
}


@pytest.mark.parametrize("phi", REWRITINGS)
def test_rewriting(phi):
    assert in_sigma(phi) == REWRITINGS[phi]
    assert in_sigma(in_sigma(phi)) == in_sigma(phi)
    assert not faults(in_sigma(phi))


@pytest.mark.parametrize("text", [r"\Phi(z)", "Φ(z)", r"\varphi(z)", "Sphinx", "fit.phi", "phis"])
def test_other_letters_and_words_are_left(text):
    assert in_sigma(text) == text


@pytest.mark.parametrize(
    "text",
    [r"$\phi$", "2φ", r"$\sigma^2 = \sigma^2$", "so σ = σ.", r"\sigma^2^{-1}", "σ²²", "√σ²"],
)
def test_the_scan_can_fail(text):
    assert faults(text)


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["phi", "phi", "phihat", "m", "2", "sqrt(phi)"])
    shapes = ["{} + {}", "{}*{}", "({})/({})", "({})*({})", "log({})", "sqrt({})", "m**({})"]
    shapes += [f"({{}})**{power}" for power in ("2", "3", "4", "n", "(-1/2)")]
    shapes += ["phi**2*{}", "phi**(-1)*{}", "diff(phi*({}), phi)", "diff(phi*({}), phi, 2)"]
    shapes += ["at({}, phi=m)"]
    return rng.choice(shapes).format(*(random_formula(rng, rng.randrange(depth)) for _ in "ab"))


def test_what_is_printed_is_read_back_as_the_same_formula():
    names, rng = Notation(positive="phi phihat m"), random.Random(0)
    for _ in range(400):
        formula = random_formula(rng, 3)
        latex = names.preview(formula)
        assert not faults(in_sigma(latex)), formula
        assert names.preview(in_sigma(formula)) == latex
        assert names.preview(in_sigma(latex)) == names.preview(latex), formula


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("σ^3", "phi^(3/2)"),
        ("σ⁻²", "1/phi"),
        ("sigma**-4", "1/phi^2"),
        (r"\sigma^{-n}", "phi^(-n/2)"),
        ("σ^(2n)", "phi^n"),
        ("2mσ^3", "2*m*phi^(3/2)"),
        ("σ^2^3", "phi^4"),
        ("n log σ̂", "n/2*log(phihat)"),
        ("log σ^n", "n/2*log(phi)"),
    ],
)
def test_any_power_of_sigma_is_one_of_the_variance(typed, meant):
    names = Notation(positive="phi phihat m", sequences="y")
    assert names.check(f"{typed} = {meant}")
    assert not names.check(f"{typed} = phi*({meant})")


@pytest.mark.parametrize(("typed", "said"), [("σ", "square is missing"), ("sqrt(σ²)", "root")])
def test_a_slip_in_sigma_is_named_as_it_was_typed(typed, said, sigma):
    assert said in check("ex-five-seven", f"1/{typed}").message


def test_a_derivative_in_sigma_is_told_what_varies():
    with pytest.raises(ValueError, match="the variance, σ²"):
        Notation(positive="phi").preview("d/dσ log σ")


def test_a_wrong_symbol_is_refused(monkeypatch):
    monkeypatch.setenv(variance.VARIABLE, "sigma")
    with pytest.raises(ValueError, match=r"GAUSSLIK_VARIANCE must be phi or sigma\^2, not 'sigma'"):
        book.read(book.pages()[0])


def test_only_a_page_that_asks_is_rewritten():
    page = "---\n{}---\nThe overdispersion is $\\phi$.\n"
    assert book.in_symbol("sigma^2", page.format("")) == page.format("")
    assert "$\\sigma^2$" in book.in_symbol("sigma^2", page.format("variance: phi\n"))


def test_a_stand_in_replaces_as_many_lines():
    page = "a\nb\nc\n% σ²: `phi`\n% σ²:\n  d\n  # σ²: e"
    assert book.in_symbol("phi", page) == "a\nb\nc\n  d"
    assert book.in_symbol("sigma^2", page) == "a\n`phi`\n  e"


def test_a_readers_own_phi_is_left(sigma):
    both = Notation(positive="phi sigma").attempt("2 phi", "phi + phi")
    for working in (both, attempt("sin(phi)^2 + cos(phi)^2 = 1")):
        assert r"\phi" in working._repr_mimebundle_()["text/markdown"]


def test_a_slip_in_a_notebook_is_quoted_in_sigma(sigma):
    working = Notation(positive="phi").attempt("phi*(phi + 2)", "phi^2 - 2*phi")
    assert "`- 2*sigma^2`" in working._repr_mimebundle_()["text/markdown"]


def test_interactive_figures(sigma):
    for figure in (explore.two_terms(), explore.line_and_surface()):
        assert "σ²" in figure.page() and "φ" not in figure.page()


@pytest.mark.parametrize(
    "page", [page for page in book.pages() if page.stem != "instructors"], ids=lambda x: x.stem
)
def test_no_page_or_stored_output_has_a_fault(page, sigma):
    assert not faults(book.read(page))
    for cell in book.cells(page):
        assert cell.cell_type != "code" or ast.parse(cell.source)
    if (stored := OUTPUTS / f"{page.stem}.json").exists():
        outputs = (output for cell in json.loads(stored.read_bytes()) for output in cell)
        shown = [text for output in outputs for text in output.get("data", {}).values()]
        assert not faults(in_sigma("\n".join(shown)))


def exercises_with_phi():
    for page in book.pages():
        for cell in book.cells(page):
            asked = re.search(r'^(?:Expression|Derivation)\(\s*"(.+?)"', cell.source, re.MULTILINE)
            if asked and re.search(r"(?<![a-z-])phi", cell.source):
                yield asked[1]


@pytest.mark.parametrize("label", list(exercises_with_phi()))
def test_an_answer_in_sigma_gets_the_same_verdict(label, sigma):
    question = find(label)
    exported = question.export()
    for answer in [exported["answer"], *(mistake["answer"] for mistake in exported["mistakes"])]:
        expected, verdict = question.check(answer), check(label, variance.data_in_sigma(answer))
        assert (verdict.correct, verdict.mistake) == (expected.correct, expected.mistake)
        assert not faults(verdict._repr_markdown_()) and "phi" not in verdict.message
    shown = question._repr_mimebundle_()[book.MIME]
    assert "phi" not in shown["wanted"] + shown["starter"] + shown.get("prompt", "")
    if shown["type"] == "derivation":
        assert "phi" not in hint(label).line and not faults(hint(label).words)


def test_answers_by_writers_who_had_seen_only_the_questions(sigma):
    """Their labels are model-labelled. One that is ``missed`` is right, but has a left side."""
    cases = Path(__file__).parent / "questions/blind_rounds/sigma.jsonl"
    for case in map(json.loads, cases.read_text(encoding="utf-8").splitlines()):
        verdict = check(case["label"], case["answer"])
        if case.get("missed"):
            assert "the formula alone" in verdict.message, case
        else:
            assert verdict.correct == case["right"] and "phi" not in verdict.message, case


def ask(name, problem, **task):
    return json.loads(perform(json.dumps({"name": name, "problem": problem, **task})))


def test_the_page_shows_sigma_and_quotes_the_reader(sigma):
    working = Notation(positive="phi").derive("phi*(phi + 2)", "phi**2 + 2*phi")
    problem = derivation_problem(working._repr_mimebundle_()[book.MIME], 0)
    variance.use_symbol("phi")  # a browser knows only what the problem says
    assert problem["names"] == ["sigma^2"]
    assert problem["start"]["text"] == "sigma^2*(sigma^2 + 2)"
    assert ask("preview", problem, text="σ + σ⁴") == {"latex": r"\sigma + \sigma^4"}
    assert ask("step", problem, lines=[problem["hints"][0]["text"]])["finished"]
    slip = ask("step", problem, lines=["phi^2 - 2 phi"])["verdict"]["slip"]
    assert slip["before"] + slip["fault"] + slip["after"] == "phi^2 - 2 phi"
    assert slip["mended"] == r"\sigma^4 + 2 \sigma^2"


# Runs a page's cells in IPython, and prints the data of each derivation that they show.
RUN_CELLS = """
import json, sys
from pathlib import Path
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from IPython.utils.capture import capture_output
from gausslik import book

shell, shown = InteractiveShell.instance(), []
for cell in book.cells(Path(sys.argv[1])):
    if cell.cell_type == "code":
        with capture_output() as captured:
            done = shell.run_cell(cell.source)
            done.raise_error()
            display(done.result)
        shown += [output.data[book.MIME] for output in captured.outputs if book.MIME in output.data]
print(json.dumps([data for data in shown if data["kind"] == "derivation"]))
"""


@pytest.mark.parametrize(
    "page",
    [page for page in book.pages() if re.search("# σ²:.*Notation", page.read_text("utf-8"))],
    ids=lambda page: page.stem,
)
def test_code_that_is_written_both_ways_runs(page, monkeypatch):
    monkeypatch.setenv(variance.VARIABLE, "sigma^2")
    monkeypatch.setenv("MPLBACKEND", "agg")
    done = subprocess.run([sys.executable, "-c", RUN_CELLS, page], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    derivations = json.loads(done.stdout)
    assert derivations
    for data in derivations:
        assert not faults(" ".join(str(x) for row in data["rows"] for x in row.values()))
        if data["method"] != "definition":
            names = Notation.load(data["notation"])
            for line in data["lines"]:
                assert names.preview(in_sigma(line)) == names.preview(line)


SENTENCE = r'The variance is $\phi$, and {eval}`s.claim("phi*phi = phi**2")`.'
CELL = """
```{code-cell} ipython3
from gausslik.algebra import Notation

s = Notation(positive="phi")
s.derive("phi/sqrt(phi)", ("sqrt(phi)", "cancel √φ"))
```
"""


def test_a_build_and_its_notebook(tmp_path, monkeypatch):
    folder = minibook.write(tmp_path)
    shutil.copytree(Path(book.__file__).parent, folder / "src" / "gausslik")
    header = minibook.HEADER.replace("---\n", "---\nvariance: phi\n", 1)
    second = f"# Second\n{CELL}\n{SENTENCE}\n"
    (folder / "book" / "02-second.md").write_text(header + second, encoding="utf-8")
    (folder / "book" / "01-first.md").write_text(f"{minibook.HEADER}# Own\n{CELL}", "utf-8")
    plan = "---\nvariance: phi\n---\n## The variance is $\\phi$\n"
    (folder / "book/lectures/01-first.md").write_text(plan, encoding="utf-8")
    monkeypatch.setenv(variance.VARIABLE, "sigma^2")
    done = minibook.run(folder, "gausslik", "build")
    assert done.returncode == 0, done.stderr

    site = folder / "_build" / "html"
    assert r"The variance is $\sigma^2$" in (site / "slides/01-first.md").read_text("utf-8")
    assert "φ" in (site / "book" / "01-first.html").read_text(encoding="utf-8")
    assert not faults((site / "book" / "02-second.html").read_text(encoding="utf-8"))
    notebook = nbformat.read(site / "notebooks" / "02-second.ipynb", as_version=4)
    assert r"\sigma^2 \sigma^2 = \sigma^4" in notebook.cells[-1].source

    monkeypatch.delenv(variance.VARIABLE)
    monkeypatch.setattr(variance, "_used", None)
    namespace = {}
    exec(next(cell.source for cell in notebook.cells if "use_symbol(" in cell.source), namespace)
    assert str(namespace["s"].claim("sqrt(phi) > 0")) == r"\sigma > 0"
