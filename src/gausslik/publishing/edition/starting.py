"""Start an edition in a folder of the lecturer's."""

import shutil
from pathlib import Path

from gausslik.publishing.edition.yaml_lines import EditionError

_STARTER = Path(__file__).with_name("starter")


def start(folder: Path) -> list[str]:
    """Write the first files of an edition, and return their names. None may exist already."""
    names = sorted(path.relative_to(_STARTER).as_posix() for path in _STARTER.rglob("*.*"))
    if taken := [name for name in names if (folder / name).exists()]:
        raise EditionError(
            f"{folder} already has {', '.join(taken)}, and nothing is ever replaced. "
            "Choose a new folder."
        )
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_STARTER / name, folder / name)
    return names
