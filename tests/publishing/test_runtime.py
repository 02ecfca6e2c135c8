"""What the browser runs: the pinned files, and our Python for it, tried here without a browser."""

import gzip
import hashlib
import io
import json
import lzma
import re
import runpy
import sys
import zipfile
from importlib import import_module
from pathlib import Path
from threading import Thread
from types import SimpleNamespace
from urllib.request import urlopen

import numpy as np
import pytest
import scipy.special
import sympy

from gausslik import book, cli
from gausslik.algebra import Notation
from gausslik.publishing import site
from gausslik.publishing.web.problems import derivation_problem
from gausslik.publishing.web.runtime import bundle, special
from gausslik.publishing.web.runtime.functions import check_code
from gausslik.publishing.web.runtime.rest import Rest
from gausslik.publishing.web.runtime.tasks import perform
from gausslik.questions import Function

ROOT = Path(__file__).parents[2]
renew = SimpleNamespace(**runpy.run_path(ROOT / "scripts/renew_vendored.py"))
RUNTIME = renew.OUT / "static/runtime"


def test_all_that_we_keep_of_other_peoples_is_as_the_script_made_it():
    sums = renew.digests()
    assert {n: hashlib.sha256((renew.OUT / n).read_bytes()).hexdigest() for n in sums} == sums
    folders = {Path(name).parent for name in sums}
    files = {path for folder in folders for path in (renew.OUT / folder).iterdir()}
    others = {p.name for p in files - {renew.OUT / name for name in sums} if p.is_file()}
    assert {name for name in others if not name.endswith(".txt")} == {"settings.js"}  # ours
    assert renew.RELEASES["sympy"][0] == f"sympy=={sympy.__version__}", "see docs/working.md"
    notice = (RUNTIME / "NOTICE.txt").read_text(encoding="utf-8").lower()
    for name in ("pyodide", "sympy", "mpmath", "numpy"):
        assert re.sub("==|@", " ", renew.RELEASES[name][0]) in notice


def test_a_release_that_is_not_the_pinned_one_is_refused(tmp_path):
    (tmp_path / f"sympy-{sympy.__version__}-py3-none-any.whl").write_bytes(b"another")
    with pytest.raises(ValueError, match="not the release that is pinned"):
        renew.release("sympy", tmp_path)


def test_every_module_is_in_the_first_download_or_is_known_to_be_in_the_rest():
    def modules(name, decompress):
        return set(map(renew.module, renew.unzipped(decompress((RUNTIME / name).read_bytes()))))

    rest = modules("rest.zip.xz.bin", lzma.decompress)
    first = modules("sympy.zip.xz.bin", lzma.decompress)
    first |= modules("python_stdlib.zip.gz.bin", gzip.decompress)
    assert rest == set(json.loads((RUNTIME / "rest.json").read_bytes()))
    assert not first & rest and {name.rpartition(".")[0] for name in first} <= {"", *first}
    home = Path(sympy.__file__).parents[1]
    installed = {path.relative_to(home) for path in home.glob("sympy/**/*.py")}
    needed = {path for path in installed if not {"tests", "benchmarks"} & set(path.parts)}
    assert {renew.module(f"{path.as_posix()}c") for path in needed} <= first | rest


def test_an_import_from_the_rest_is_noted_until_the_rest_is_there(tmp_path, monkeypatch):
    rest = Rest(["rare", "rare.inner"], str(tmp_path / "rest.zip"))
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, rest])
    for name, missed in [("not_anywhere", ""), ("rare.inner", "rare")]:
        with pytest.raises(ModuleNotFoundError):
            import_module(name)
        assert rest.missed == missed
    rest.archive.write_bytes(renew.zipped({"rare/__init__.py": b"", "rare/inner.py": b"x = 1"}))
    assert import_module("rare.inner").x == 1
    del sys.modules["rare"], sys.modules["rare.inner"]


def test_the_package_that_is_shipped_holds_code_alone():
    names = zipfile.ZipFile(io.BytesIO(bundle.package())).namelist()
    assert all(name.endswith(".py") and "coursework" not in name for name in names)


def test_the_server_names_the_types_that_a_worker_needs(monkeypatch):
    monkeypatch.setattr("mimetypes.guess_type", lambda *_, **__: ("text/plain", None))
    with site.server(RUNTIME, 0) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with urlopen(f"http://127.0.0.1:{server.server_port}/pyodide.js") as response:
            assert response.headers["Content-Type"] == "text/javascript"
        server.shutdown()


@pytest.mark.parametrize("options", [[], ["--no-solutions"]])
def test_the_command_that_a_build_suggests_serves_that_edition(options, monkeypatch, capsys):
    editions = []
    monkeypatch.setattr(site, "run_sphinx", lambda solutions: editions.append(solutions) or Path())
    monkeypatch.setattr(site, "folders", lambda: (Path.cwd(), None))
    monkeypatch.setattr(site.ThreadingHTTPServer, "serve_forever", lambda _: None)
    assert cli.main(["build", *options]) == 0
    suggested = capsys.readouterr().out.partition("run: gausslik")[2].split()
    assert cli.main([*suggested, "--port", "0"]) == 0
    assert editions == [not options] * 2


def test_the_special_functions_agree_with_scipy():
    df, p = np.array([[1], [2.5], [48], [3000]]), np.array([1e-9, 0.025, 0.5, 0.6, 0.975])
    arguments = {"stdtrit": (df, p), "stdtr": (df, [-30, -1, 0, 2]), "ndtr": ([-9, 0.3],)}
    for name in special.__all__:
        ours, theirs = (
            getattr(x, name)(*arguments.get(name, (p,))) for x in (special, scipy.special)
        )
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-15)


@pytest.mark.parametrize(
    ("code", "reply"),
    [
        ("def answer(x):\n    return 2 * x", "Correct."),
        ("def one(x): return x\ndef two(x): return one(x) * 2\ncheck('ex', two)", "Correct."),
        ("from scipy.special import ndtr\nanswer = lambda x: x / ndtr(0)", "Correct."),
        ("def answer(x):\n    return x", "Not right."),
        ("def answer(x):\n    ", "cannot read line"),
        ("x = 1\ny = z", "Line 2 raised NameError"),
        ("raise SystemExit", "raised SystemExit"),
        ("2 * x", "raised NameError"),
        ("y = 2", "Define a function"),
        ("from scipy import stats", "use the chapter's notebook"),
        ("def answer(x):\n    return answer(x)", "RecursionError"),
        (
            "def answer(x):\n  while x > 0:\n    try: x += 1\n    except Exception: pass",
            "never ends",
        ),
    ],
)
def test_a_readers_code_gets_a_verdict_or_the_cause(code, reply):
    question = Function("double", answer=lambda x: 2 * x, probes=[(3.0,)])
    assert reply in check_code(question, code)[0].message


def ask(name, **task):
    return json.loads(perform(json.dumps({"name": name, **task})))


def problem_of(working):
    return derivation_problem(working._repr_mimebundle_()[book.MIME], 0)


def test_a_derivation_may_be_worked_by_another_route_but_not_by_a_leap():
    s = Notation(real="a b")
    problem = problem_of(s.derive("(a + b)**2", "a*(a + b) + b*(a + b)", "a**2 + 2*a*b + b**2"))
    own = ask("step", problem=problem, lines=["a² + ab + ba + b² = b² + 2ab + a²"])
    assert own["finished"] and [line.get("book") for line in own["lines"]] == [1]
    leap = ask("step", problem=problem, lines=["a² + 2ab + b²"])
    assert not leap["finished"] and "leaps" in leap["verdict"]["message"]
    for line in ["a² + b²", "(a + b)^2", "a +", "c"]:
        assert "lines" not in ask("step", problem=problem, lines=[line])
    lines = ["a² + 2ab + b²", "(a + b)a + ab + b²", "a² + 2ab + b²"]
    assert ask("step", problem=problem, lines=lines[:2])["verdict"]["message"] == "That follows."
    assert ask("step", problem=problem, lines=lines)["finished"]


def test_to_add_and_take_away_is_a_step_if_it_is_the_authors():
    s = Notation(real="c", random="Y")
    lines = ["E(((Y - E(Y)) + (E(Y) - c))**2)", "Var(Y) + (E(Y) - c)**2"]
    problem = problem_of(s.derive("E((Y - c)**2)", *lines))
    assert ask("step", problem=problem, lines=lines)["finished"]
    assert not ask("step", problem=problem, lines=["E((Y - c)**2) + c - c", lines[1]])["finished"]


def test_the_aim_of_a_chain_of_inequalities_is_its_whole_relation():
    working = Notation(real="a").derive("a**2 + 1", (">=", "1"), (">", "1 - 1"), "0")
    assert problem_of(working)["aim"] == "Show that the line below is $> 0$."


@pytest.mark.parametrize(("up", "down"), [("<", ">"), ("<=", ">="), ("!=", "!=")])
def test_a_chain_that_turns_back_claims_no_relation(up, down):
    working = Notation(real="a").derive("a", (up, "a + 2"), (down, "a + 1"))
    assert problem_of(working)["aim"] == "Reach $a + 1$ by any route."


def test_a_step_says_what_it_needs():
    problem = problem_of(Notation(real="a b x").derive("a*x - b = 0", "a*x = b"))
    (line,) = ask("step", problem=problem, lines=["x = b/a"])["lines"]
    assert r"a \ne 0" in line["message"]


def test_a_derivation_that_is_false_on_purpose_has_no_goal_and_no_false_hint():
    s = Notation(real="a b")
    problem = problem_of(s.derive("(a + b)**2", "(a + b)*(a + b)", "a**2 + b**2", flawed_at=[2]))
    assert len(problem["hints"]) == 1
    assert ask("step", problem=problem, lines=["a^2 + b^2"])["verdict"]["correct"] is False
    assert not ask("step", problem=problem, lines=["a(a + b) + b(a + b)", "a^2+2ab+b^2"])[
        "finished"
    ]


@pytest.mark.parametrize(
    ("fields", "correct", "words"),
    [
        ({"working": "Var(X + Y) = Var(X) + Var(Y)"}, None, "only $X, Y$ to be random"),
        ({"working": "Var(X + Y) = Var(X) + Var(Y)", "independent": "X, Y"}, True, "independent"),
        ({"working": "A B = B A", "arrays": "A: n×n; B: n x n"}, False, "matrix $A$, $B$"),
        ({"working": "|a b| = a b", "given": "a > 0 and b > 0"}, True, "given"),
        ({"working": "y'X b = b'X'y", "arrays": "y: n, b: p, X: n by p"}, True, "be: vector"),
        ({"working": "A = 2A", "arrays": "A"}, None, "Cannot read the assumption"),
        ({"working": "sigma1 + sigma2 = 2 sigma1"}, False, r"$\sigma_{1}$, $\sigma_{2}$"),
        ({"working": "a +"}, None, "Not checked."),
    ],
)
def test_the_workbench_takes_what_the_reader_says_of_the_names(fields, correct, words):
    blank = dict.fromkeys(["given", "random", "independent", "arrays"], "")
    verdict = ask("examine", fields=blank | fields)["verdict"]
    assert verdict.get("correct") is correct and words in verdict["message"], verdict
