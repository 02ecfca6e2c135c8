"""Make ``static/runtime`` from the makers' releases. See docs/working.md for when and how.

It runs alone, under the version of Python that Pyodide holds, because it writes bytecode:
compiling sympy would otherwise take most of a reader's first wait.
"""

import ast
import hashlib
import importlib.util
import io
import json
import marshal
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path, PurePosixPath

OUT = Path(__file__).resolve().parents[1] / "src/gausslik/publishing/static/runtime"
PYODIDE = "pyodide-314.0.8.tgz"
SYMPY = "sympy-1.14.0-py3-none-any.whl"
MPMATH = "mpmath-1.3.0-py3-none-any.whl"
NUMPY = "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
SHA256 = {
    PYODIDE: "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    SYMPY: "e091cc3e99d2141a0ba2847328f5479b05d94a6635cb96148ccb3f34671bd8f5",
    MPMATH: "a0b2b9fe80bbcd81a6647ff13108738cfb482d481d826cc0e02f5b35e5c88d2c",
    NUMPY: "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
}
# Pyodide fetches two files by fixed names, so their folder bears its version: no cache is stale.
CORE = PYODIDE.removesuffix(".tgz")
COPIED = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": f"{CORE}/pyodide.asm.mjs",
    "pyodide.asm.wasm": f"{CORE}/pyodide.asm.wasm",
}

Files = dict[str, bytes]


def release(folder: Path, name: str) -> bytes:
    data = (folder / name).read_bytes()
    if hashlib.sha256(data).hexdigest() != SHA256[name]:
        raise ValueError(f"{name} is not the release that is pinned.")
    return data


def unzipped(data: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}


def bytecode(name: str, source: bytes, docstrings: bool) -> bytes:
    tree = ast.parse(source)
    for node in ast.walk(tree):  # not by -OO, which would drop the assertions too
        documented = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documented and not docstrings and ast.get_docstring(node):  # type: ignore[arg-type]
            node.body[0].value.value = ""  # type: ignore[attr-defined]
    # The header says that there is no source to compare with.
    header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
    return header + marshal.dumps(compile(tree, name, "exec", dont_inherit=True))


def compiled(files: Files, docstrings: bool = False) -> bytes:
    """Return a zip of what runs, with bytecode in place of each source."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in sorted(files.items()):
            path = PurePosixPath(name)
            is_spare = {"tests", "benchmarks", "f2py", "include"} & set(path.parts)
            if is_spare or path.suffix not in (".py", ".so", ".json"):
                continue
            if path.suffix == ".py":
                name, data = name + "c", bytecode(name, data, docstrings)
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)
    return out.getvalue()


def licences(wheel: Files) -> bytes:
    names = sorted(name for name in wheel if "LICENSE" in name or "COPYING" in name)
    return b"\n".join(f"==== {name}\n\n".encode() + wheel[name] for name in names)


def renew(folder: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(release(folder, PYODIDE))) as archive:
        streams = {PurePosixPath(m.name).name: archive.extractfile(m) for m in archive}
        pyodide = {name: stream.read() for name, stream in streams.items() if stream}
    info = json.loads(pyodide["pyodide-lock.json"])["info"]
    if info["python"].split(".")[:2] != [str(part) for part in sys.version_info[:2]]:
        raise ValueError(f"Run this under Python {info['python']}, as Pyodide holds that.")
    sympy, mpmath, numpy = (unzipped(release(folder, name)) for name in (SYMPY, MPMATH, NUMPY))
    files = {new: pyodide[old] for old, new in COPIED.items()} | {
        "pyodide-lock.json": json.dumps({"info": info, "packages": {}}).encode(),
        "python_stdlib.zip": compiled(unzipped(pyodide["python_stdlib.zip"])),
        "sympy.zip": compiled(sympy | mpmath),
        "numpy.zip": compiled(numpy, docstrings=True),  # it edits them as it loads
        "LICENSE-sympy.txt": licences(sympy | mpmath),
        "LICENSE-numpy.txt": licences(numpy),
    }
    for old in OUT.glob("pyodide-*/"):
        shutil.rmtree(old)
    (OUT / CORE).mkdir()
    for name, data in files.items():
        (OUT / name).write_bytes(data)
    sums = [f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items()]
    (OUT / "SHA256SUMS").write_bytes("".join(sums).encode())


if __name__ == "__main__":
    renew(Path(sys.argv[1]))
