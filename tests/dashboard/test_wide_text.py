"""Characters that take two cells of a terminal, or none."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from lollop_tui.drawing.canvas import Canvas, as_shown
from lollop_tui.drawing.charts import Series, line_chart
from tests.dashboard.driving import dashboard, piloted, shown, until
from tests.samples import SWEEP

TEXTS = st.lists(st.sampled_from([*"a 低重🐸é\x1b", "\u0301", "น้ำ", "❤️"]), max_size=9).map("".join)


def rows(canvas):
    return [as_shown("".join(map(chr, row))) for row in canvas.cells("braille")[0]]


@given(st.lists(st.tuples(st.integers(-2, 13), TEXTS), max_size=5))
def test_a_row_keeps_its_width_however_texts_overlap_or_overflow(writes):
    canvas = Canvas(12, 1)
    for column, text in writes:
        canvas.text(column, 0, text)
    assert cell_len(rows(canvas)[0]) == 12


@pytest.mark.parametrize("name", ["低重力", "น้ำ", "e\u0301te\u0301", "🐸"])
def test_a_legend_shows_the_name(name):
    canvas = Canvas(40, 8)
    line_chart(canvas, [Series(name, np.arange(3.0), 1), Series("b", np.ones(3), 2)], 3, None)
    assert rows(canvas)[0].rstrip() == f" {name} 2  b 1"


def test_a_legend_shortens_wide_names_to_fit():
    canvas, names = Canvas(26, 8), ["低重力の長い名前", "高重力の長い名前"]
    line_chart(canvas, [Series(name, np.full(3, 7.0), 1) for name in names], 3, None)
    assert rows(canvas)[0].split() == ["低重力の", "7", "高重力の", "7"]


def test_a_paragraph_wraps_by_cells():
    canvas = Canvas(12, 4)
    canvas.paragraph("no 低重力の長い名前", 1)
    assert "".join(rows(canvas)).replace(" ", "") == "no低重力の長い名前"


@piloted
async def test_an_experiment_names_its_conditions_in_the_list_and_the_legend(cli):
    name = "低重力の長い名前"
    Path("sweep.toml").write_text(f'{SWEEP.partition("[grid]")[0]}[conditions]\n"{name}" = {{}}\n')
    cli("experiment", "sweep.toml", "--threads=1")
    async with dashboard().run_test(size=(160, 45)) as pilot:
        await until(pilot, "sweep/")
        await pilot.press("enter")
        await until(pilot, "2/2 runs")
        await until(pilot, "Best fitness")
        assert shown(pilot.app).count(name) == 3
        assert {cell_len(line) for line in shown(pilot.app).splitlines()} == {160}
