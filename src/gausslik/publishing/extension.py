"""The Sphinx extension that ``_config.yml`` names."""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from gausslik import book
from gausslik.publishing import export, freshness, latex, solutions, structure, tally, web
from gausslik.publishing.patches import myst_nb, sphinx


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ[book.ROOT_VARIABLE] = str(app.srcdir)
    app.add_config_value("gausslik_solutions", True, "html")
    app.add_directive("proof-start", structure.ProofGate)
    app.add_directive("proof-end", structure.ProofGate)
    app.add_transform(structure.Gather)
    app.add_post_transform(structure.DisplayFormulas)
    app.add_post_transform(solutions.DropSolutions)
    app.add_post_transform(solutions.HideChecks)
    for part in (myst_nb, sphinx, export, freshness, tally, web, latex):
        part.setup(app)
    static = str(Path(__file__).parent / "static")
    app.connect("config-inited", lambda app, config: config.html_static_path.append(static))
    return {"parallel_read_safe": True, "parallel_write_safe": True}
