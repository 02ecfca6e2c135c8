import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "derivations.md"


def test_every_example_in_the_manual_runs():
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    assert len(examples) > 5
    names = {}
    for example in examples:
        exec(example, names)
