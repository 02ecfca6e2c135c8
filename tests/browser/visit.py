"""Open a page as a reader would, and list what is wrong with it."""

import re
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Thread
from urllib.parse import quote, unquote, urldefrag, urlsplit

from axe_playwright_python.sync_playwright import Axe

from gausslik.publishing.site import server

FIRST_LOAD_BYTES = 2_000_000
# Each new window would spend most of a second on an address bar that nobody sees. The flag
# replaces Playwright's own, so it also names what that turns off to keep the browser quiet.
LEAN = [
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,AimEnabled,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,Translate"
]
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
PROBES = Path(__file__).with_name("probes.js").read_text(encoding="utf-8")
# What MyST or LaTeX leaves in the prose when it is not understood.
MARKUP = re.compile(r"\{[a-z:-]+\}|`|\$|\\[a-zA-Z(\[]|:::|\*\*|\]\(|\([\w-]+\)=|\?\?|np\.\w+\d\(")


@contextmanager
def served(folder):
    """Serve a folder on loopback, under a sub-path, and give its address."""
    folder = folder.resolve()
    with server(folder.parent, 0) as running:
        Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}/{quote(folder.name)}/"
        running.shutdown()


@cache
def anchors(path):
    return set(re.findall(r'\sid="([^"]+)"', path.read_text(encoding="utf-8")))


class Visit:
    """One window on the site that stands in ``folder`` and has the address ``base``."""

    def __init__(self, page, folder, base, name):
        self.page, self.folder, self.base = page, folder, base
        self.requests, self.errors = [], []
        page.route(re.compile(f"^(?!{re.escape(base)})"), lambda route: route.abort())
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.goto(base + name)
        self.wait()

    def wait(self):
        self.page.wait_for_selector("html[data-ready]", state="attached")

    def probe(self, name):
        return self.page.evaluate(f"async () => {{ {PROBES}; return {name}(); }}")

    def file(self, url):
        return self.folder / unquote(urlsplit(url.removeprefix(self.base)).path)

    def weight(self):
        """Return the bytes loaded so far, uncompressed."""
        files = {self.file(url) for url in self.requests if url.startswith(self.base)}
        return sum(path.stat().st_size for path in files if path.is_file())

    def is_broken(self, link):
        if not link.startswith(self.base):
            # A link that leaves the site must name another, not a folder or path above this one.
            return urlsplit(link)[:2] == urlsplit(self.base)[:2]
        path, anchor = self.file(link), unquote(urldefrag(link).fragment)
        return not path.is_file() or bool(anchor and anchor not in anchors(path))

    def violations(self):
        self.probe("lighten")
        # Its preloading, which no rule here needs, is an error in a folder.
        options = {"runOnly": WCAG, "resultTypes": ["violations"], "preload": False}
        found = Axe().run(self.page, options=options).response["violations"]
        return [f"{rule['id']}: {node['html'][:150]}" for rule in found for node in rule["nodes"]]

    def faults(self):
        """Return each kind of fault that the page has, as it loads or with every fold open."""
        weight, overflow = self.weight(), self.probe("overflow")
        unsized = self.probe("unsizedPictures")
        self.probe("openEverything")
        prose = self.probe("prose")
        local = (self.base, "data:", "blob:", "about:")
        found = {
            "heavy": [weight] * (weight >= FIRST_LOAD_BYTES),
            "sideways scroll": overflow + self.probe("overflow"),
            "clipped": self.probe("clipped"),
            "broken word": self.probe("brokenWords"),
            "broken maths": self.probe("brokenMaths"),
            "markup": [
                prose[max(m.start() - 30, 0) : m.end() + 30] for m in MARKUP.finditer(prose)
            ],
            "broken link": list(filter(self.is_broken, self.probe("links"))),
            "picture": unsized + self.probe("missingPictures"),
            "repeated id": [name for name, n in Counter(self.probe("ids")).items() if n > 1],
            "axe": self.violations(),
            "outside request": [url for url in self.requests if not url.startswith(local)],
            "script error": self.errors,
        }
        return {kind: cases for kind, cases in found.items() if cases}
