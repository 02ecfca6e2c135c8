"""Gradescope: the scripts that start an autograder, and whose a submission is."""

from typing import Any

from gausslik.coursework.platforms.platform import Platform, Sender

SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
# The image's own Python may be too old, so uv brings one if it must.
python3 -m venv tools || (apt-get update; apt-get install -y python3-venv; python3 -m venv tools)
tools/bin/pip install --quiet uv
tools/bin/uv venv --python {python} venv
tools/bin/uv pip install --python venv --requirements requirements.txt
"""
RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
PYTHONPATH=source source/venv/bin/python -m gausslik.coursework.grading.exports.autograder
"""


class Gradescope(Platform):
    name = "gradescope"
    folder = "/autograder/submission/"  # it holds one student's files

    def sender(self, file: str) -> Sender | None:
        rest = file.removeprefix(self.folder)
        return Sender(self.name, "", rest) if rest != file else None

    def ids(self, users: list[dict[str, Any]]) -> list[str]:
        """Return what the senders may have typed, or nothing if the course records no ids."""
        given = [str(user[key]) for user in users for key in ("sid", "email") if user.get(key)]
        known = any(user.get("sid") for user in users)
        return [text for whole in given for text in (whole, whole.partition("@")[0]) if known]
