"""Put this package beside the runtime in the site, and list the files that the worker fetches."""

import json
from pathlib import Path

from sphinx.application import Sphinx

from gausslik.edits import checksum
from gausslik.packing import learner_files, pack

IN_BROWSER = ("tasks.py", "functions.py", "rest.py", "special.py", "workbench.py")


def package() -> bytes:
    """Return the zip of ours that the browser imports. It holds no question and no solution."""
    files = learner_files(["algebra", "questions", "likelihood.py"])
    for folder in ("publishing", "publishing/web", "publishing/web/runtime"):
        files[f"gausslik/{folder}/__init__.py"] = b""  # the real ones import Sphinx
    for part in ("datasets", "figures", "fitting"):  # they need SciPy, pandas or matplotlib
        message = f"The page has no gausslik.{part}. For that, use the chapter's notebook"
        files[f"gausslik/{part}/__init__.py"] = f"raise ImportError({message!r})".encode()
    for name in IN_BROWSER:
        source = Path(__file__).with_name(name).read_text(encoding="utf-8")
        files[f"gausslik/publishing/web/runtime/{name}"] = source.encode()
    return pack(files)


def write(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    folder = Path(app.outdir, "_static", "runtime")
    (folder / "gausslik.zip").write_bytes(package())
    files = {  # with digests, so that no cache is stale
        path.name: {"size": path.stat().st_size, "digest": checksum(path.read_bytes())[:12]}
        for path in sorted(folder.iterdir())
        if path.suffix in (".bin", ".js", ".json", ".zip") and path.name != "files.json"
    }
    (folder / "files.json").write_text(json.dumps(files))
