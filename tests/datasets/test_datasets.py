from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gausslik as gl
from gausslik.datasets import read_csv, read_records, read_rows, reading

FOLDER = Path(gl.datasets.__file__).parent
CLEAN = pd.DataFrame(
    {"name": ["Zoë, A", "Bo", None], "mass": [1234.5, None, -0.125], "n": [1, 2, 3]}
)


@pytest.fixture
def save(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return tmp_path / "data.csv"

    return write


@pytest.mark.parametrize("name", gl.datasets.names())
def test_each_data_set_is_credited_and_reads_as_a_users_file(name):
    data = gl.datasets.load(name)
    assert f"| {name} | {len(data)} |" in (FOLDER / "SOURCES.md").read_text(encoding="utf-8")
    pd.testing.assert_frame_equal(read_csv(FOLDER / f"{name}.csv"), data)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ValueError, match="anscombe, cars"):
        gl.datasets.load("../cars")


@pytest.mark.parametrize(
    "text",
    [
        'name,mass,n\n"Zoë, A",1234.5,1\nBo,,2\n,-0.125,3',
        "\ufeffname;mass;n\r\nZoë, A;1.234,5;1\r\nBo;NA;2\r\n;-0,125;3\r\n",
        "name\tmass\tn\rZoë, A\t1 234,5\t1\rBo\t#N/A\t2\r\t−0,125\t3",
        'Birds, 2020\n\n name , mass ,n\n "Zoë, A", "1,234.5",1\n\nBo,n/a,2\n,,\n,-.125,3\n',
        ";Birds;;;\n;name;mass;n;\n;Zoë, A;1234.5;1;\n;Bo;;2;\n;name;mass;n;\n;;-1.25E-1;3;\n",
        "sep=|\nname|mass|n\nZoë, A|1234.5|1\nBo||2\n|-0.125|3",
    ],
)
def test_however_it_was_saved(save, text):
    pd.testing.assert_frame_equal(read_csv(save(text)), CLEAN)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=8),
    st.sampled_from([",.", ";,", "\t,"]),
)
def test_every_float_comes_back(tmp_path_factory, values, marks):
    path, table = (
        tmp_path_factory.mktemp("csv") / "a.csv",
        pd.DataFrame({"a": 0.5, "b": [1.0, *values]}),
    )
    table.to_csv(path, sep=marks[0], decimal=marks[1], index=False)
    pd.testing.assert_frame_equal(read_csv(path), table, check_exact=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,a\n1,2", "two columns are called 'a'"),
        ("red,1.5\nblue,2.5", "names every column"),
        ("a,b\n1,2\n3,4\n5,6,7", "line 4: 3 cells"),
        ("a,b\n1,2\n3,4\n5", "line 4: 1 cells"),
        ('a,b\n1,x\n2,"y\n3,z', "line 3: a quote"),
        ("a,b\n1,2\n3,4\n5,6o", "line 4, column 'b': '6o'"),
        ("a,b\nkg,m\n1,2\n3,4", "line 2, column 'a': 'kg'"),
        ("a,b\nx,2\ny,4\nTotal,6", "line 4: .* summary"),
        ("a;b\n1,234;1\n2,345;2", "decimal="),
        ('a,b\n"1,234",1\n"2,345",2', "decimal="),
        ("a;b\n1,5;1\n2.5;2", "not a number like the rest"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(save, text, message):
    with pytest.raises(ValueError, match=message):
        read_csv(save(text))


def test_the_decimal_mark_can_be_given_or_shown_by_another_column(save):
    path = save("a;b\n1,234;1")
    assert [read_csv(path, decimal=mark)["a"][0] for mark in ",."] == [1.234, 1234]
    assert read_csv(save("a;b\n1,234;0,5"))["a"][0] == 1.234


def test_files_that_cannot_be_read(save, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="no file"):
        read_csv(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="CSV UTF-8"):
        read_csv(save("é,b\n1,2", "cp1252"))
    assert list(read_csv(save("é,b\n1,2", "cp1252"), encoding="cp1252")) == ["é", "b"]
    monkeypatch.setattr(reading, "MAX_BYTES", 5)
    with pytest.raises(ValueError, match="pandas.read_csv"):
        read_csv(save("a,b\n1,2"))


def test_rows_stay_text_and_keep_their_lines(save):
    path = save('Roster\nid;note\n007;"a;\nb"\n\n8;NA\n')
    assert read_rows(path) == gl.datasets.Rows(
        ["id", "note"], [["007", "a;\nb"], ["8", "NA"]], [3, 6], ";"
    )
    assert read_records(path)[0][0] == (1, ["Roster"])


def test_spare_separators_on_some_rows_do_not_hide_the_separator(save):
    table = read_csv(save("a;b\n1;1,5;\n2;2,5\n3;3,5;\n4;4,5"))
    assert table.to_dict("list") == {"a": [1, 2, 3, 4], "b": [1.5, 2.5, 3.5, 4.5]}


def test_a_header_that_only_repeats_is_no_table(save):
    with pytest.raises(ValueError, match="no rows"):
        read_csv(save("a,b\na,b"))
