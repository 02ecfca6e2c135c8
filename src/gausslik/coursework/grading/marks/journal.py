"""Entries that were made outside a spreadsheet, kept so that a spreadsheet cannot undo them.

A spreadsheet saves the sheet as it was when it was opened. So entries are numbered, each row's key
ends in the last number that the row has seen, and any later ones are entered again on reading.
"""

import contextlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

NAME = "marking.log"


@dataclass(frozen=True)
class Entry:
    number: int
    key: str
    id: str
    column: str
    old: str
    new: str


def read(folder: Path) -> list[Entry]:
    entries: list[Entry] = []
    for line in (folder / NAME).read_bytes().splitlines() if (folder / NAME).exists() else ():
        with contextlib.suppress(ValueError):  # a power cut may leave half a line
            fields = json.loads(line)
            if entries:  # two markers at once may have chosen one number
                fields["number"] = max(fields["number"], entries[-1].number + 1)
            entries.append(Entry(**fields))
    return entries


def append(folder: Path, entries: list[Entry]) -> None:
    with (folder / NAME).open("a", encoding="ascii") as file:
        file.write("".join(f"\n{json.dumps(asdict(entry))}" for entry in entries))
        file.flush()
        os.fsync(file.fileno())
