"""The page gives the notebook's verdicts and counterexamples, however slow the device."""

import claims
import pytest
from playwright.sync_api import expect

from gausslik.publishing.web.runtime.workbench import examine

# Throttling does not reach a worker. So its clocks run fast: to Python, that is a slow device.
SLOWLY = """
for (const clock of [Date, performance]) {
  const now = clock.now.bind(clock), start = now();
  clock.now = () => start + 1e5 * (now() - start);
}
"""
IS_SLOW = "import time\nstart = time.time()\nsum(range(10**5))\nprint(time.time() - start > 20)"
EXAMINE = "tasks => Promise.all(tasks.map(fields => checker.ask({ name: 'examine', fields })))"


def fields(case):
    sign = "" if case.before.count("=") else case.relation
    working = f"{case.before}\n{sign} {case.after}"
    blank = dict.fromkeys(["random", "independent", "arrays"], "")
    return blank | {"working": working, "given": "; ".join(case.given)}


@pytest.mark.parametrize("slow", [False, True])
def test_the_page_replies_as_python_does(visit, site, slow):
    page = visit("book/03-loglik-rss.html", source="server").page
    worker = SLOWLY * slow + (site / "_static/work/worker.js").read_text(encoding="utf-8")
    page.context.route(
        "**/worker.js", lambda route: route.fulfill(body=worker, content_type="text/javascript")
    )
    form = page.locator("#ex-backwards form")
    form.get_by_role("textbox").fill(IS_SLOW)
    form.get_by_role("button", name="Check").click()
    expect(form.locator("samp")).to_have_text(str(slow))

    tasks = [fields(case) for case in claims.cases(60)]
    replies = page.evaluate(EXAMINE, tasks)
    assert replies == [examine(task) for task in tasks]
    assert {reply["verdict"].get("correct") for reply in replies} == {True, False, None}
