"""What instruments and programs write is read whole, or refused with advice that reads it whole."""

import numpy as np
import pytest
from datasets.advice import read_as_advised
from hypothesis import given, settings
from hypothesis import strategies as st
from references import ABSENT, FOLDER

from gausslik.datasets import read_csv, read_rows

BODY = "1,2.5\n2,4.5\n3,6.25\n4,8.5\n"
VALUES = [[1, 2.5], [2, 4.5], [3, 6.25], [4, 8.5]]
SPACED = BODY.replace(",", "  ")
UNNAMED = {"names": ["column_1", "column_2"]}
SPRING = "mass,length\n50,12.1\n100,14.0\n150,16.2\n200,17.9\n250,20.1\n300,22.0\n"


@pytest.fixture
def save(tmp_path):
    def write(text):
        (tmp_path / "data.txt").write_text(text, encoding="utf-8")
        return tmp_path / "data.txt"

    return write


@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ";"])
@pytest.mark.parametrize("header", ["t y", "t,y", "t, y", "t\ty", "A run of the pendulum\nt  y"])
def test_names_behind_a_hash(tmp_path, header, delimiter):
    np.savetxt(tmp_path / "a.txt", VALUES, delimiter=delimiter, header=header, footer="the end")
    table = read_csv(tmp_path / "a.txt")
    assert (list(table), table.to_numpy().tolist()) == (["t", "y"], VALUES)


@pytest.mark.parametrize("header", ["# t y", "#\tt\ty", "#t y"])
def test_a_hash_is_never_a_column(save, header):
    path = save(header + "\n0 1.5 0.1\n1 3.1 0.1\n2 4.75 0.2\n")
    with pytest.raises(ValueError, match="line 2: .* 3 columns"):
        read_csv(path)
    assert read_csv(path, names=["t", "y", "sd"])["y"].tolist() == [1.5, 3.1, 4.75]


@pytest.mark.parametrize(
    "text",
    [
        '# a 5" pipe, "bent\n# by day, in May\nx,y\n' + BODY,
        "x,y\n# calibrated\n" + BODY.replace("3,", "#9,9.5\n3,"),
        "% Model: a rod\n% x  y\n" + SPACED,
        "#x y\n#s mV\n" + SPACED,
        "Points: 4\nb1 = 500 250\n\nData:  x  y\n" + SPACED,
        "x,y\n(furlongs),[kg]\n" + BODY,
        "x,y\ns,m/s^2\n\n" + BODY,
        "x,y\n,-\n" + BODY,
        "Run 1,Run 1\nx,y\n" + BODY,
        "x y\n--- ---\n" + SPACED,
        '"x" "y"\n' + SPACED,
        "# air, dried\n#\n# x y\n" + SPACED,
        "x y\n" + SPACED.replace("4.5", "4.5*"),
    ],
)
def test_read_at_once(save, text):
    table = read_csv(save(text))
    assert (list(table), table.to_numpy().tolist()) == (["x", "y"], VALUES)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (BODY, UNNAMED),
        ("Gain,10\n[Data]\n" + BODY, UNNAMED),
        ("X,CH1,Start,Increment\nSequence,Volt,-0.006,1e-5\n" + BODY, {"names": ["X", "CH1"]}),
        ("##SITE=Bath, England\n" + BODY, UNNAMED),
        ("4\n" + SPACED, UNNAMED | {"skip": [1]}),
        ("Samples,4,4\nEnd\nn,x,y\n" + "".join(f",{row}\n" for row in BODY.split()), {}),
        ("x,x\n" + BODY, {"names": ["x_1", "x_2"]}),
        ("Growth, by day\nx,y\n" + BODY, {"header": 2}),
        ("x,y\n" + BODY + "\nGain,10\nMode,fast\n", {"skip": [7, 8]}),
        ("x,y\n" + BODY.replace("3,", "Paused\n3,") + "Mean,5.4\n", {"skip": [4, 7]}),
        (BODY + "Mean,5.4\n", UNNAMED | {"skip": [5]}),
    ],
)
def test_one_step_of_advice_loses_no_row(save, text, options):
    table, used = read_as_advised(save(text))
    assert (table.dropna(axis=1).to_numpy().tolist(), used) == (VALUES, options)


@pytest.mark.parametrize("row", ["0,OVER", "0,1.5o", "0,", "0,1.5,7", "NA,NA"])
@pytest.mark.parametrize("top", ["", "x,y\n"])
def test_a_faulty_first_row_is_not_lost(save, top, row):
    table, _ = read_as_advised(save(f"{top}{row}\n{BODY}"))
    assert (len(table), table.to_numpy()[1:, :2].tolist()) == (5, VALUES)


@pytest.mark.parametrize("stray", [",loose clamp", ",,slope,2.03"])
def test_stray_cells_get_columns_of_their_own(save, stray):
    table = read_csv(save("x,y\n" + BODY.replace("4.5", "4.5" + stray)))
    assert table[["x", "y"]].to_numpy().tolist() == VALUES
    assert table.iloc[:, -1].count() == 1


def test_settings_above_a_table_of_labels(save):
    table, _ = read_as_advised(save("By,Ann\nGain,10\n\nid,y\nA,1.5\nB,2.5\n#3,4.5\nD,5.5\n"))
    assert table.to_dict("list") == {"id": ["A", "B", "#3", "D"], "y": [1.5, 2.5, 4.5, 5.5]}


@pytest.mark.parametrize("row", range(4))
@pytest.mark.parametrize("cell", ["NA", "", "failed"])
def test_a_sample_labelled_with_a_hash_is_kept_without_its_number(save, row, cell):
    lines = [f"#{i + 1},{cell if i == row else y}\n" for i, (_, y) in enumerate(VALUES)]
    path = save("id,y\n#calibrated\n# by Ann, in May\n" + "".join(lines))
    table, used = read_as_advised(path)
    assert used == ({"missing": ["failed"]} if cell == "failed" else {})
    assert table["id"].tolist() == ["#1", "#2", "#3", "#4"]
    assert table["y"].isna().tolist() == [i == row for i in range(4)]


@pytest.mark.parametrize("row", range(3))
@pytest.mark.parametrize("label", ["!Kung", "% fat", "# of cars", "#Smith", "//x"])
def test_a_row_that_starts_like_a_comment_is_asked_about(save, label, row):
    labels = [label if i == row else name for i, name in enumerate("ABCD")]
    path = save("id,y\n" + "".join(f"{name},{i}.5\n" for i, name in enumerate(labels)))
    with pytest.raises(ValueError, match=f"line {row + 2}: this is marked as a comment"):
        read_csv(path)
    assert read_csv(path, keep=[row + 2])["id"].tolist() == labels
    assert len(read_csv(path, skip=[row + 2])) == 3


@pytest.mark.parametrize("label", ["A", "C", "m"])
def test_a_first_label_without_its_number_is_no_unit(save, label):
    table = read_csv(save(f"plot,y\n{label},\nP,2.25\nQ,3.5\nR,4.75\n"))
    assert table["plot"].tolist() == [label, "P", "Q", "R"]


def test_a_first_sample_labelled_with_a_hash_is_kept_without_a_header(save):
    table = read_csv(save("#1,NA\n#2,4.5\n#3,6.25\n"), names=["id", "y"])
    assert table["id"].tolist() == ["#1", "#2", "#3"]


@pytest.mark.parametrize("foot", ["\n175,17.05\n93.54,3.72", "σ,93.54", "Uncertainty,0.1"])
def test_summaries_do_not_bend_the_line(save, foot):
    table, used = read_as_advised(save(SPRING + foot))
    assert list(used) == ["skip"]
    assert np.polyfit(table["mass"], table["length"], 1)[0] == pytest.approx(0.0397, abs=5e-5)


@pytest.mark.parametrize("line", ["# paused for now", "Z ERR ERR"])
def test_words_among_labelled_rows_are_not_taken_for_names(save, line):
    rows = [f"{label} {row}" for label, row in zip("ABCD", SPACED.splitlines(), strict=True)]
    table, _ = read_as_advised(save("\n".join([rows[0], line, *rows[1:]])))
    assert table.dropna().iloc[:, 1:].to_numpy().tolist() == VALUES


def test_a_sigma_among_labels(save):
    rows = [f"{label},{row}" for label, row in zip("nABCDEF", SPRING.split(), strict=True)]
    table, used = read_as_advised(save("\n".join([*rows, "σ,93.54,3.72"])))
    assert (len(table), used) == (6, {"skip": [8]})


def test_data_after_an_empty_line_are_asked_about_and_kept(save):
    table, used = read_as_advised(save(SPRING + "\n350,24.1\n"))
    assert (len(table), used) == (7, {"keep": [9]})


def test_a_second_run_after_an_empty_line_is_not_a_summary(save):
    assert len(read_as_advised(save(SPRING + "\n50,12.1\n175,17.4\n"))[0]) == 8


def test_one_column_with_decimal_commas(save):
    assert read_as_advised(save("mass\n2,5\n3,25\n"))[0].to_dict("list") == {"mass": [2.5, 3.25]}


def test_advice_repeats_the_lists_that_it_adds_to(save):
    with pytest.raises(ValueError, match=r"pass skip=\[2, 8\]$"):
        read_csv(save(SPRING + "Mean,17"), skip=[2])


def test_names_take_the_place_of_the_files_own(save):
    path = save("x,y\ns,m\n" + BODY)
    assert read_csv(path, names=["t", "h"]).to_numpy().tolist() == VALUES
    assert read_rows(path, names=["t", "h"], header=1).header == ["t", "h"]
    with pytest.raises(ValueError, match="each of 2 columns"):
        read_csv(path, names=["t"])
    with pytest.raises(ValueError, match="list of names"):
        read_csv(path, names="ty")


@pytest.mark.skipif(not (FOLDER / "nist").exists(), reason=ABSENT)
def test_every_nist_file_is_read_at_once():
    for path in sorted(FOLDER.glob("nist/*/*.dat")):
        table = read_csv(path)
        assert list(table)[0] == "y", path.name
        np.testing.assert_array_equal(table, np.loadtxt(path, skiprows=60), err_msg=path.name)


@st.composite
def layouts(draw):
    """Return the text of a file, and the rows of numbers that are in it."""

    def one_of(*options):
        return draw(st.sampled_from(options))

    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    separator, decimal = one_of(",.", ";,", ";.", "\t.", "\t,", " .", "|.")
    width, style = draw(st.integers(2, 4)), one_of(".2f", ".3f", ".6e")
    values = rng.normal(20, 30, (draw(st.integers(6, 15)), width))
    values = np.array([[float(format(value, style)) for value in row] for row in values])
    label = one_of(None, None, "S{}", "2024-05-{:02}")

    def line(first, cells):
        return separator.join([first] * bool(label) + list(cells))

    def numbers(first, row):
        return line(first, (format(value, style).replace(".", decimal) for value in row))

    names, units = line("id", "wxyz"[:width]), line("-", ["s", "mV", "(K)", "kg"][:width])
    settings = [f"Gain{separator}10", f"Mode{separator}fast", ""]
    above = one_of([], ["Cooling curve of a cup of tea"], ["# made in May, 2024", "#"], settings)
    heading = one_of([names], [names, units], ["# " + names], [names + separator + "extra"], [])
    rows = [numbers((label or "").format(i + 1), row) for i, row in enumerate(values)]
    rows[3] += one_of("", "", separator + "checked", separator)
    rows[2:2] = one_of([], [], ["# paused"], [""], heading)
    mean, sd = values.mean(axis=0), values.std(axis=0, ddof=1)
    summaries = [numbers("Mean", mean), numbers("σ", sd)]
    foot = one_of([], ["End of run"], ["", *summaries], summaries if label else [])
    return one_of("\n", "\r\n").join(above + heading + rows + foot), values


@settings(derandomize=True, deadline=None, max_examples=200)
@given(layouts())
def test_any_layout_is_read_whole_at_once_or_as_advised(tmp_path_factory, layout):
    text, values = layout
    path = tmp_path_factory.getbasetemp() / "layout.txt"
    path.write_bytes(text.encode())
    table, _ = read_as_advised(path)
    np.testing.assert_array_equal(table.select_dtypes("number").dropna(axis=1), values)
