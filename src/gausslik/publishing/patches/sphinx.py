"""Changes to Sphinx 7.4, and to its extensions sphinx-proof 0.4 and multitoc-numbering 0.1."""

from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.parallel import make_chunks
from sphinx_proof.domain import ProofDomain

from gausslik.publishing.numbering import chapter_prefix


def share_out_chapters(app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
    """Let the chapters run side by side."""
    # Neither of these two keeps anything that needs merging, but they do not declare so.
    app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True
    ProofDomain.merge_domaindata = lambda *_: None
    # Sphinx hands out the pages in runs. Deal the long ones evenly among the first runs, so that
    # no worker is left with chapters when the others have finished.
    workers = max(app.parallel, 1)
    names.sort(key=lambda name: -Path(env.doc2path(name)).stat().st_size)
    dealt = sum(map(len, make_chunks(names, workers)[:workers]))
    names[:dealt] = [name for start in range(workers) for name in names[start:dealt:workers]]


def keep_environment(app: Sphinx) -> None:
    """After a failure Sphinx deletes what it knew, so one slip would run every chapter again."""
    saved = Path(app.doctreedir, ENV_PICKLE_FILENAME)
    known: list[bytes] = []

    def remember(*_: Any) -> None:
        known[:] = [saved.read_bytes()] if saved.exists() else []

    remember()
    app.connect("write-started", remember)  # by now every page has run without a fault
    app.connect("build-finished", lambda _, error: error and known and saved.write_bytes(known[0]))


def load_targets_once(app: Sphinx, *_: Any) -> None:
    """Sphinx loads a whole page again for each numbered reference to it."""
    pages: Any = copy(app.env)
    pages.get_doctree = cache(app.env.get_doctree)
    domain: Any = app.env.get_domain("std")
    resolve = type(domain)._resolve_numref_xref
    domain._resolve_numref_xref = lambda _, *reference: resolve(domain, pages, *reference)


def count_afresh(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Count from 1 on each page that has no number. Sphinx counts on through all of them."""
    for docname, kinds in env.toc_fignumbers.items():
        if not chapter_prefix(env, docname):
            for numbers in kinds.values():
                numbers.update({name: (k,) for k, name in enumerate(numbers, 1)})
    return []


def mend_roles(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Docutils still writes a role that ARIA has withdrawn."""
    context["body"] = context.get("body", "").replace('role="doc-biblioentry"', 'role="listitem"')


def setup(app: Sphinx) -> None:
    app.connect("env-before-read-docs", share_out_chapters)
    app.connect("builder-inited", keep_environment)
    app.connect("write-started", load_targets_once)
    app.connect("env-get-updated", count_afresh, priority=800)  # after Sphinx's own numbering
    app.connect("html-page-context", mend_roles)
