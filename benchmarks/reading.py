"""Time how soon a chapter can be read on a slow phone, and how far its text moves meanwhile.

    python benchmarks/reading.py _build/html [ANOTHER_BUILT_SITE]

The phone is Chromium at 375 px and a quarter speed, with an empty cache. A page is readable at
the first frame after its formulas are set and fitted. With a second site, such as an earlier
release, the two take turns and the last column is the ratio of their times.
"""

import argparse
import shutil
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from threading import Thread

from playwright.sync_api import sync_playwright

from gausslik.publishing.site import server

CHAPTERS = ["03-loglik-rss", "06-coefficients", "08-uncertainty"]
WATCH = """
window.moved = 0;
new PerformanceObserver((list) => list.getEntries().forEach((shift) => (moved += shift.value)))
  .observe({ type: "layout-shift", buffered: true });
window.readable = new Promise((resolve) => {
  const stop = () => resolve(performance.now());
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)))
    .observe(document, { subtree: true, attributeFilter: ["data-ready"] });
});
"""


def load(browser, address):
    """Return the seconds until a page is readable, and its cumulative layout shift."""
    with browser.new_context(viewport={"width": 375, "height": 667}) as window:
        page = window.new_page()
        page.wait_for_timeout(1500)  # a new window is busy with its own toolbar at first
        page.add_init_script(WATCH)
        window.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        page.goto(address, wait_until="commit")
        seconds = page.evaluate("readable") / 1000
        page.wait_for_timeout(300)
        return seconds, page.evaluate("moved")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--chapters", nargs="+", default=CHAPTERS)
    options = parser.parse_args()
    with ExitStack() as stack:
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        bases = []
        for site in options.sites:
            running = stack.enter_context(server(site, 0))
            running.RequestHandlerClass.func.log_message = lambda *_: None
            Thread(target=running.serve_forever, daemon=True).start()
            stack.callback(running.shutdown)
            bases.append(f"http://127.0.0.1:{running.server_port}")
        for chapter in options.chapters:
            rounds = [
                [load(browser, f"{base}/book/{chapter}.html") for base in bases]
                for _ in range(options.repeats)
            ]
            loads = list(zip(*rounds, strict=True))
            times = [median(seconds for seconds, _ in site) for site in loads]
            shifts = [max(shift for _, shift in site) for site in loads]
            columns = [f"{t:5.2f} s, shift {s:.3f}" for t, s in zip(times, shifts, strict=True)]
            ratio = f"ratio {times[0] / times[1]:.2f}" if len(times) > 1 else ""
            print(f"{chapter:18}", *columns, ratio, sep="   ")


if __name__ == "__main__":
    main()
