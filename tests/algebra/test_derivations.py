"""Derivations from a standard text go through, for every size."""

import re
import tomllib
from pathlib import Path

import pytest

from gausslik.algebra import Notation

DERIVATIONS = tomllib.loads(Path(__file__).with_name("derivations.toml").read_text("utf-8"))


def worked(name):
    derivation = DERIVATIONS[name]
    notation = Notation(**derivation["names"])
    for definition in derivation.get("define", []):
        notation.define(*definition.split(" = "))
    start, *lines = derivation["lines"].strip().splitlines()
    steps = [tuple(line.split(" ", 1)) if re.match("[<>]", line) else line for line in lines]
    return notation.derive(start, *steps, given=derivation.get("given", []))


@pytest.mark.parametrize("name", DERIVATIONS)
def test_every_step_is_proved(name):
    assert set(worked(name).statuses) == {"proved"}
