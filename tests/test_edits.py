import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gausslik.edits import MANIFEST, deliver


def fill(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != MANIFEST}


def texts(mark):
    return st.dictionaries(st.sampled_from("abcd"), st.sampled_from([f"{mark}1", f"{mark}2"]))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(texts("ours"), texts("theirs")), min_size=1, max_size=4))
def test_the_users_files_survive_and_the_rest_follow_the_source(rounds):
    with tempfile.TemporaryDirectory() as name:
        target, theirs = Path(name, "target"), {}
        for number, (ours, edits) in enumerate(rounds):
            fill(target, edits)
            theirs |= edits
            delivery = deliver(fill(Path(name, str(number)), ours), target)
            assert contents(target) == ours | theirs
            assert set(delivery.current) == ours.keys() - theirs.keys()
            assert set(delivery.kept) >= ours.keys() & theirs.keys()


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"files": 3}'])
def test_a_damaged_record_loses_nothing(tmp_path, damage):
    target = fill(tmp_path / "target", {"a": "mine", MANIFEST: damage})
    assert deliver(fill(tmp_path / "source", {"a": "new", "b": "new"}), target).kept == ["a"]
    assert contents(target) == {"a": "mine", "b": "new"}


def test_a_record_cannot_remove_a_file_outside_its_folder(tmp_path):
    source = fill(tmp_path / "source", {"a": "same"})
    deliver(source, tmp_path / "target")
    record = tmp_path / "target" / MANIFEST
    record.write_text(record.read_text().replace('"a"', '"../source/a"'))
    deliver(source, tmp_path / "target")
    assert contents(source) == {"a": "same"}


def test_a_file_behind_a_linked_folder_is_the_users_too(tmp_path):
    fill(fill(tmp_path / "source", {}) / "inner", {"a": "new"})
    elsewhere = fill(tmp_path / "elsewhere", {"a": "mine"})
    (fill(tmp_path / "target", {}) / "inner").symlink_to(elsewhere)
    assert deliver(tmp_path / "source", tmp_path / "target").kept == ["inner/a"]
    assert contents(elsewhere) == {"a": "mine"}


def test_one_file_shares_a_folder_with_a_site_and_keeps_its_edits(tmp_path):
    printed, target = fill(tmp_path / "printed", {"pdf": "1", "log": "x"}), tmp_path / "target"
    deliver(printed, target, only="pdf")
    deliver(fill(tmp_path / "site", {"page": "2"}), target)
    assert sorted(path.name for path in target.glob("[!.]*")) == ["page", "pdf"]
    fill(target, {"pdf": "annotated"})
    assert deliver(printed, target, only="pdf").kept == ["pdf"]
