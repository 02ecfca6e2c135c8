import re

from gausslik.figures.interactive import Explorer, Frame, Panel, Slider, Trace


def test_the_still_picture_has_the_ticks_of_the_interactive_one():
    def draw(time):
        return Frame([Trace([1, 2], time, "dots")], {})

    panel = Panel("student", (0.1, 2.9), "time", (19.4, 21))
    figure = Explorer("Two timings", [Slider("time", [20, 20.5], start=20)], [panel], draw)
    (ax,) = figure.still().axes
    assert ax.get_xticks().tolist() == [1, 2]
    assert ax.get_yticks().tolist() == [19.5, 20, 20.5, 21]
    assert re.findall(r">([\d.]+)</text>", figure.page()) == ["1", "2", "19.5", "20", "20.5", "21"]
