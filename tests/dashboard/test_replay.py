"""How creatures are drawn and paced in the terminal."""

import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from rich.color import ColorSystem

from lollop.playback.playlist import Clip, Playlist, PlaylistSource, ViewOptions, open_source
from lollop.reading import open_subject
from lollop_tui.app import Dashboard
from lollop_tui.cli import view
from lollop_tui.drawing.solids import DARK, LIGHT, block_cells
from lollop_tui.screens.replay import ReplayScreen
from lollop_tui.widgets import replay as replay_module
from lollop_tui.widgets.replay import Replay
from tests.dashboard.driving import piloted, shown, strips, until
from tests.samples import EXAMPLES, WALKER
from tests.viewer.wobbling import wobbling


def app_for(subject, colors=ColorSystem.EIGHT_BIT, **options):
    app = Dashboard(
        lambda: ReplayScreen(PlaylistSource(Playlist([Clip("", [subject])]))), **options
    )
    app.console._color_system, app.glyphs = colors, "braille"
    return app


async def paused(pilot):
    replay = pilot.app.screen.query_one(Replay)
    replay.playing = False
    await until(pilot, lambda: replay.player)
    await pilot.pause()
    return replay


def backgrounds(app):
    """(rows, columns, 3)."""
    return np.array(
        [
            [each.style.bgcolor.get_truecolor() for each in strip for _ in each.text]
            for strip in strips(app)
        ]
    )


@piloted
async def test_a_race_plays_together_and_one_racer_can_be_followed(finished):
    source = open_source(finished.path, ViewOptions(["best", "best@20"]))
    names = [f"#{subject.id} " for subject in source.playlist.clips[0].subjects]
    async with Dashboard(lambda: ReplayScreen(source)).run_test() as pilot:
        replay = await paused(pilot)
        await pilot.press("end")
        assert all(f"■ {name}" in shown(pilot.app) for name in names)
        assert "All replays end exactly as recorded" in shown(pilot.app)
        assert all(actor.player.ended for actor in replay.stage.actors)
        await pilot.press("tab", "tab")
        fitness = source.playlist.clips[0].subjects[1].record.clean.fitness
        assert f"fitness {fitness:.6g} recorded" in shown(pilot.app)


@pytest.mark.parametrize("ground", ["dark", "light"])
@pytest.mark.parametrize("colors", [ColorSystem.EIGHT_BIT, ColorSystem.TRUECOLOR])
@piloted
async def test_a_running_mesh_is_large_and_filled_over_a_moving_ground(monkeypatch, ground, colors):
    app = app_for(wobbling(monkeypatch), colors)
    app.background_mode, greys = ground, {"dark": DARK, "light": LIGHT}[ground]
    async with app.run_test(size=(80, 24)) as pilot:
        replay, grounds = await paused(pilot), set()
        for seconds in np.arange(0, 2, 0.05):
            replay._seek(seconds, jump=False)
            picture = backgrounds(app)[2:21, 1:79]
            rows, columns = np.nonzero(np.ptp(picture, axis=2) > 30)
            assert np.ptp(rows) >= 7
            assert np.ptp(columns) >= 20
            assert 8 < columns.min() < columns.max() < 70
            assert (picture[10:] == greys.shadow).all(axis=2).sum() > 10
            grounds.add(picture[-1].tobytes())
        assert len(grounds) > 20
        used = [each.style.bgcolor for strip in strips(app) for each in strip]
        assert any(color.triplet for color in used) == (colors == ColorSystem.TRUECOLOR)


@pytest.mark.parametrize("terminal", ["no colour", "16 colours", "ascii"])
@piloted
async def test_poor_terminals_get_a_mesh_in_dots(monkeypatch, terminal):
    if terminal == "no colour":
        monkeypatch.setenv("NO_COLOR", "1")
    colors = ColorSystem.STANDARD if terminal == "16 colours" else ColorSystem.EIGHT_BIT
    app = app_for(wobbling(monkeypatch), colors)
    app.glyphs = "ascii" if terminal == "ascii" else "braille"
    async with app.run_test(size=(80, 24)) as pilot:
        await paused(pilot)
        assert not any("▂" <= char <= "▟" for char in shown(app))
        dense = [c for c in shown(app) if c == "#" or (c > "⠀" and (ord(c) & 255).bit_count() > 4)]
        assert len(dense) > 100


@pytest.mark.parametrize(
    ("red", "char"), [(np.s_[2:], "▄"), (np.s_[3:], "▂"), (np.s_[:, 0], "▌"), (np.s_[:2, 1], "▝")]
)
def test_a_cell_gets_the_block_and_the_two_colours_that_fit_it(red, char):
    image = np.full((4, 2, 4), (0, 0, 255, 0), np.uint8)
    image[red] = 255, 0, 0, 0
    assert [each.item() for each in block_cells(image)] == [ord(char), 196, 21]


@pytest.mark.parametrize("example", ["thesis", "blocks"])
@piloted
async def test_a_low_bandwidth_replay_sends_about_a_kilobyte_a_second(monkeypatch, example):
    subject = open_subject(EXAMPLES / f"{example}.creature", None, None)
    async with app_for(subject, low_bandwidth=True).run_test(size=(80, 24)) as pilot:
        replay = await paused(pilot)
        clock = SimpleNamespace(now=time.monotonic(), monotonic=lambda: clock.now)
        monkeypatch.setattr(replay_module, "time", clock)
        replay.playing, replay.speed, sent, before = True, 0.25, 0, strips(pilot.app)
        for _ in range(60):
            clock.now += 0.5
            replay._tick()
            after = strips(pilot.app)
            changed = [new for old, new in zip(before, after, strict=True) if old != new]
            sent += sum(len(row.render(pilot.app.console).encode()) for row in changed)
            before = after
        assert 200 < sent / 30 < 1500


def test_low_bandwidth_also_counts_before_the_command(cli, monkeypatch):
    asked = []
    monkeypatch.setattr(view, "on_a_terminal", lambda: True)
    monkeypatch.setattr(view, "show_screen", lambda _, sparing: asked.append(sparing) or 0)
    for options in ([], ["--low-bandwidth"]):
        cli(*options, "view", WALKER, "--terminal")
    assert asked == [False, True]


def test_the_dashboard_starts_without_the_rasteriser():
    code = "import sys, lollop_tui.app; print({'numba', 'PIL', 'vispy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
