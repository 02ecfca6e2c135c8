"""Copy built files into a folder of the user's, and never over their work."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

# Records the digest of each file as we wrote it.
MANIFEST = ".gausslik.json"
FORMAT = 1


@dataclass(frozen=True)
class Delivery:
    """The files that are now current, and those left alone because they are not ours."""

    current: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _read_manifest(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes())["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}  # with no record, every file counts as the user's


def deliver(source: Path, target: Path) -> Delivery:
    """Bring ``target`` up to date with ``source``.

    A file is replaced, or removed when ``source`` no longer has it, only if it is
    byte for byte what an earlier delivery wrote.
    """
    target.mkdir(parents=True, exist_ok=True)
    recorded = _read_manifest(target)
    present = {p.relative_to(target).as_posix(): p for p in target.rglob("*") if p.is_file()}
    ours = {name for name in recorded.keys() & present if _digest(present[name]) == recorded[name]}
    files = {p.relative_to(source).as_posix(): p for p in source.rglob("*") if p.is_file()}

    delivery = Delivery()
    for name in sorted((recorded.keys() & present) - files.keys()):
        if name in ours:
            present[name].unlink()
            del recorded[name]
        else:
            delivery.kept.append(name)
    for name, path in sorted(files.items()):
        content, destination = path.read_bytes(), target / name
        if name in present and name not in ours and destination.read_bytes() != content:
            delivery.kept.append(name)
            continue
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.write_bytes(content)
        recorded[name] = _digest(path)
        delivery.current.append(name)
    (target / MANIFEST).write_text(json.dumps({"format": FORMAT, "files": recorded}, indent=1))
    return delivery
