"""Write files into a folder of the user's, and never over their work."""

import hashlib
import json
import shutil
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


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_edited(path: Path, *ours: str | None) -> bool:
    """Say whether a file exists and has none of the checksums of what we wrote."""
    return path.exists() and checksum(path.read_bytes()) not in ours


def write_new(path: Path, content: bytes, exact: bool) -> Path:
    """Write a file without replacing another. Unless the name must be `exact`, number it."""
    stem, number = path.stem, 1
    while is_edited(path, checksum(content)):
        if exact:
            raise ValueError(f"{path} already exists. Choose another name, or delete it.")
        number += 1
        path = path.with_stem(f"{stem}-{number}")
    path.write_bytes(content)
    return path


def _read_manifest(manifest: Path) -> dict[str, str]:
    try:
        recorded = dict(json.loads(manifest.read_bytes())["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}  # with no record, every file counts as the user's
    return {name: recorded[name] for name in recorded if ".." not in name and not Path(name).anchor}


def deliver(source: Path, target: Path, only: str = "") -> Delivery:
    """Bring ``target`` up to date with ``source``, or with ``only`` one file of it.

    A file is replaced, or removed when ``source`` no longer has it, only if it is
    byte for byte what an earlier delivery wrote.
    """
    target.mkdir(parents=True, exist_ok=True)
    manifest = target / (f".{only}{MANIFEST}" if only else MANIFEST)
    recorded = _read_manifest(manifest)
    files = [path for path in source.rglob(only or "*") if path.is_file()]
    fresh = {path.relative_to(source).as_posix(): checksum(path.read_bytes()) for path in files}

    delivery = Delivery()
    for name in sorted(recorded | fresh):
        path = target / name
        if is_edited(path, recorded.get(name), fresh.get(name)):
            delivery.kept.append(name)
        elif name in fresh:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, path)
            recorded[name] = fresh[name]
            delivery.current.append(name)
        else:
            path.unlink(missing_ok=True)
            del recorded[name]
    manifest.write_text(json.dumps({"format": FORMAT, "files": recorded}, indent=1))
    return delivery
