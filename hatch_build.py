"""Say what a wheel holds: the package and the book, or for an editable install a path."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Contents(BuildHookInterface):
    def initialize(self, version, build_data):
        files = {name: f"gausslik/_book/{name}" for name in ("book", "_config.yml", "_toc.yml")}
        files["src/gausslik"] = "gausslik"
        if version == "editable":
            # In escapes, because Windows reads this file as cp1252 and would lose a folder Zoë.
            self.scratch = TemporaryDirectory()
            path = Path(self.scratch.name, "gausslik.pth")
            path.write_text(f"import sys; sys.path.append({str(Path(self.root, 'src'))!a})\n")
            files = {str(path): path.name}
        build_data["force_include"] |= files
