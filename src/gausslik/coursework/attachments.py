"""Find the data files and pictures that an assignment names, in the folder beside it."""

import ast
import base64
import glob
import mimetypes
import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from gausslik.book import Cell

# ![words](path "title"), ![words](<a path>), <img src="path"> and [name]: path.png
_PICTURE = re.compile(
    r"""(!\[[^\]]*\]\(\s*|<img\b[^>]*?\bsrc=["']|^\[[^\]]+\]:\s*(?=\S+\.(?:png|jpe?g|gif|svg)\b))"""
    r"""(?!https?:|data:)(<[^>]+>|[^)"'\n]+?)(?=\s*[)"']|\s*$)""",
    re.MULTILINE,
)
_MENTION = re.compile(r"`([^`\n]+)`|(?<!!)\[[^\]]*\]\(<?([^)>]+)>?\)")


def named_in(cells: Iterable[Cell], assignment: Path, *, pictures: bool = True) -> list[Path]:
    """Return the files that these cells name, by their paths from the assignment's folder."""
    folder, names = assignment.parent, set()
    for cell in cells:
        if cell.cell_type == "code":
            names |= _strings(cell.source, folder)
        else:
            for span, link in _MENTION.findall(cell.source):
                names |= {span, unquote(link), *_strings(span, folder)}
            if pictures:
                names |= {_picture_name(found) for found in _PICTURE.finditer(cell.source)}
    # Unlike Path.is_file, this takes any text for a name.
    found = {Path(os.path.normpath(name)) for name in names if os.path.isfile(folder / name)}
    return sorted(path for path in found if not (folder / path).samefile(assignment))


def with_pictures(markdown: str, folder: Path) -> str:
    """Return Markdown with its pictures written into it, in a way that Colab shows too."""

    def embed(found: re.Match[str]) -> str:
        path = folder / _picture_name(found)
        if not os.path.isfile(path):
            raise ValueError(f"The assignment shows the picture {path}, which does not exist.")
        content = base64.b64encode(path.read_bytes()).decode()
        return f"{found[1]}data:{mimetypes.guess_type(path)[0]};base64,{content}"

    return _PICTURE.sub(embed, markdown)


def _picture_name(found: re.Match[str]) -> str:
    return unquote(found[2].strip("<>"))


def _strings(source: str, folder: Path) -> set[str]:
    """Return the paths that code may mean: "a.csv", Path("data") / "a.csv" and f"site-{k}.csv"."""
    try:
        nodes = list(ast.walk(ast.parse(re.sub(r"(?m)^[%!].*", "", source))))
    except SyntaxError:
        return set()
    texts = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    inner = [text for text in texts if re.search(r"\w", text) and os.path.isdir(folder / text)]
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            parts = [getattr(part, "value", None) for part in node.values]
            pattern = "".join(glob.escape(x) if isinstance(x, str) else "*" for x in parts)
            # f"{name}.csv" could be any file, the key among them, so its start must be written.
            if re.fullmatch(r"\w.*\.\w+", pattern):
                for start in ["", *inner]:
                    texts |= set(glob.glob(pattern, root_dir=folder / start))
    return texts | {f"{start}/{text}" for start in inner for text in texts}
