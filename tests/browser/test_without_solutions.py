"""The edition without solutions shows the options, and gives nothing away in any file."""

import json

from bs4 import BeautifulSoup


def test_options_show_with_no_checker(visit, site_no_solutions):
    opened = visit("book/03-loglik-rss.html", folder=site_no_solutions)
    assert opened.page.locator("#ex-what-cancels .option").count() == 4
    assert opened.page.locator("article form, .solution, .start-working").count() == 0
    assert opened.faults() == {}


def test_it_promises_no_solution_and_no_check(site_no_solutions):
    html = (site_no_solutions / "book/running.html").read_text(encoding="utf-8")
    text = " ".join(BeautifulSoup(html, "html.parser").article.get_text().split())
    assert [w for w in ("Worked solutions", "check(", "whether you are right") if w in text] == []


def secrets(site):
    """Return the plain runs of words that stand only in solutions or in named mistakes."""
    hidden, public = set(), []
    for path in (site / "book").glob("*.html"):
        page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for form in page.select(".question, .start-working"):
            problem = json.loads(form["data-problem"])
            cases = problem.get("cases") or problem["source"]["mistakes"]
            hidden |= {case["message"].removeprefix("Not right. ") for case in cases if case["see"]}
        for solution in page.select(".solution"):
            hidden |= {text for p in solution.select("p") for text in p.stripped_strings}
            solution.decompose()
        public.append(page.get_text())
    shown = " ".join(" ".join(public).split())
    lines = {line.strip() for text in hidden for line in text.splitlines()}
    return {line for line in lines if len(line) > 30 and line.isascii() and line not in shown}


def leaks(folder, lines):
    texts = [
        path.read_text(encoding="utf-8")
        for path in folder.rglob("*")
        if path.suffix in {".html", ".js", ".ipynb", ".md", ".txt", ".json"}
    ]
    # Dropping the long runs of picture data keeps the search quick.
    words = " ".join(word for text in texts for word in text.split() if len(word) < 500)
    return {line for line in lines if line in words}


def test_no_file_holds_a_solution(site, site_no_solutions):
    lines = secrets(site)
    assert leaks(site, lines), "the search must find them where they are"
    assert leaks(site_no_solutions, lines) == set()
    assert not (site_no_solutions / "objects.inv").exists()  # compressed, so not searched above


def test_only_the_derivations_of_the_text_can_be_worked(site, site_no_solutions):
    def problems(path, selector):
        page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        return [json.loads(part["data-problem"]).get("source") for part in page.select(selector)]

    for path in (site_no_solutions / "book").glob("*.html"):
        public = problems(site / "book" / path.name, ".work-it:not(.solution *)")
        assert problems(path, "[data-problem]") == public, path.name
