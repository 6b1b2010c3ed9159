import re
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import pytest

from lollop.reports.figures import draw_figure
from lollop.reports.page import page
from lollop.reports.panels import BoxPlot, LinePlot, SweepPlot
from lollop.reports.parts import Figure

RUNS = np.array([[1.0, 2, 4], [2, 3, 4]])


def words(figure):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        picture = ET.fromstring(draw_figure(figure, "svg"))
    return ["".join(each.itertext()) for each in picture.iterfind(".//{*}text")]


def sweep(values, log=True):
    line = dict.fromkeys(values, 10000000.0 * RUNS[:, 0])
    return Figure("sweep", "", [SweepPlot("best", "rate", {"mean": line}, log)])


def named(name):
    groups = {name: RUNS, "earth": RUNS + 1}
    panels = [
        LinePlot("best", groups),
        BoxPlot("last", {key: e[:, 0] for key, e in groups.items()}),
    ]
    return Figure("named", "", panels)


@pytest.mark.parametrize(
    ("values", "log", "ticks"),
    [
        ([0.5, 2, 8], True, ["0.5", "2", "8"]),
        ([0, 0.001, 0.1], True, ["0", "0.001", "0.1"]),
        ([-10, 1, 100], True, ["-10", "1", "100"]),
        ([1_000_000, 3_000_001], True, ["1000000", "3000001"]),
        ([1, 2, 3], False, ["1", "2", "3"]),
    ],
)
def test_a_sweep_has_ticks_at_the_swept_values(values, log, ticks):
    found = words(sweep(values, log))
    assert found[: found.index("rate")] == ticks


def test_a_dense_sweep_labels_only_as_many_values_as_fit():
    found = words(sweep(range(1, 301)))
    ticks = [int(each) for each in found[: found.index("rate")]]
    assert (ticks[0], ticks[-1], 4 <= len(ticks) <= 12) == (1, 300, True)


def test_a_user_s_matplotlibrc_brings_no_raw_mathtext():
    with matplotlib.rc_context({"axes.formatter.use_mathtext": True}):
        assert "$" not in "".join(words(sweep([1, 2])))


@pytest.mark.parametrize("fonts", ["with_chinese_font", "without_system_fonts"])
def test_chinese_names_look_different_from_each_other(fonts, request, caplog):
    request.getfixturevalue(fonts)
    assert draw_figure(named("低重力"), "png") != draw_figure(named("高重力"), "png")
    assert caplog.text.count("No installed font has 低重力") == (fonts == "without_system_fonts")


def test_without_a_font_the_browser_draws_the_name(without_system_fonts, caplog):
    assert len(re.findall(">低重力</text>", draw_figure(named("低重力"), "svg").decode())) == 2
    html = page("report", [("figures", [named("低重力"), named("moon")])]).decode()
    assert re.findall("data:image/([^;]*)", html) == ["svg+xml", "png"]
    assert not caplog.text


def test_names_are_abridged_by_their_width_and_not_their_length():
    groups = {f"{name}, breeding.rate=0.001": RUNS[:, 0] for name in ("低重力", "高重力")}
    assert BoxPlot("last", groups).names() == ["低重力, 0.001", "高重力, 0.001"]
