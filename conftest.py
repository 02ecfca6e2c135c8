"""Run every page of the book under nbval, against the outputs in tests/outputs/.

``pytest book --refresh`` writes those outputs anew.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from nbformat import from_dict
from nbformat.v4 import new_code_cell, new_notebook
from nbval.plugin import IPyNbCell, IPyNbFile

from gausslik import book

ROOT = Path(__file__).parent
EVAL = re.compile(r"\{eval\}`([^`]+)`")
COMPARED = ("text/plain", "text/markdown")


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite the chapters' outputs")


def pytest_collect_file(file_path, parent):
    is_page = file_path.parent == ROOT / "book" and file_path.suffix == ".md"
    return Page.from_parent(parent, path=file_path) if is_page else None


def pytest_itemcollected(item):
    """Whatever needs the whole book built, or a browser, is left to `make test-built`."""
    if {"gausslik_in_checkout", "chromium"} & set(getattr(item, "fixturenames", ())):
        item.add_marker("built")


def sources(page):
    """Give the code of each cell, and of each result that the prose or a caption quotes."""
    for cell in book.cells(page):
        if cell.cell_type == "code":
            # nbval keeps no history, without which IPython ignores a closing semicolon.
            yield re.sub(r";\s*$", "; pass", cell.source)
            prose = cell.metadata.get("mystnb", {}).get("figure", {}).get("caption", "")
        else:
            prose = cell.source
        if quoted := EVAL.findall(prose):
            yield "\n".join(f"display({' '.join(code.split())})" for code in quoted)


def text_only(output):
    if output["output_type"] == "stream":
        return {key: output[key] for key in ("output_type", "name", "text")}
    data = {kind: text for kind, text in output.get("data", {}).items() if kind in COMPARED}
    return {"output_type": "display_data", "data": data}


class Cell(IPyNbCell):
    def compare_outputs(self, test, ref, skip_compare=None):
        if self.config.option.refresh:
            self.parent.fresh.append([text_only(output) for output in test])
            return True
        if self.parent.problem:
            self.comparison_traceback = [self.parent.problem]
            return False
        return super().compare_outputs([from_dict(text_only(output)) for output in test], ref)


class Page(IPyNbFile):
    def collect(self):
        self.nb = new_notebook(metadata={"kernelspec": {"name": "python3", "display_name": ""}})
        self.stored = ROOT / "tests" / "outputs" / f"{self.path.stem}.json"
        self.code, self.fresh, self.problem = list(sources(self.path)), [], None
        expected = json.loads(self.stored.read_bytes()) if self.stored.exists() else []
        if len(expected) != len(self.code):
            self.problem = f"The outputs are out of date: pytest book/{self.path.name} --refresh"
            expected = [[]] * len(self.code)
        for number, (source, outputs) in enumerate(zip(self.code, expected, strict=True)):
            cell = new_code_cell(source, execution_count=number + 1)
            cell.outputs = from_dict(outputs)
            options = defaultdict(bool, check=True)
            yield Cell.from_parent(
                self, name=f"Cell {number}", cell_num=number, cell=cell, options=options
            )

    def teardown(self):
        super().teardown()
        if len(self.fresh) == len(self.code):  # every cell ran, and under --refresh
            text = json.dumps(self.fresh, indent=1, ensure_ascii=False)
            self.stored.write_text(text + "\n", encoding="utf-8")


@pytest.fixture(autouse=True)
def _own_book(monkeypatch):
    """Keep a build in one test from redirecting the book of the next."""
    monkeypatch.setenv(book.ROOT_VARIABLE, str(ROOT))
