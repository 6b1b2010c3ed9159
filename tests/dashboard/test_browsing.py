import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop.errors import InputError
from lollop.playback.playlist import Clip, Playlist, PlaylistSource
from lollop.reading import open_subject
from lollop.worlds.frame import Boxes, Frame, Tiles
from lollop_tui.app import Dashboard
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.scene import draw_scene
from lollop_tui.screens import run_base
from lollop_tui.screens.replay import ReplayScreen
from lollop_tui.screens.run import TABS
from lollop_tui.tabs.descent import DescentTab
from lollop_tui.tabs.individual import IndividualTab
from lollop_tui.tabs.lineage import LineageTab
from lollop_tui.tabs.population import PopulationTab
from lollop_tui.widgets.replay import Replay
from lollop_viewer.camera import Camera
from lollop_viewer.stage import Stage
from tests.dashboard.driving import answer, dashboard, piloted, shown, strips, until
from tests.samples import WALKER, small_run


@piloted
async def test_a_warning_takes_two_lines_of_the_overview_alone(dials):
    async with dashboard(dials(fitness="x - 10").path).run_test(size=(80, 24)) as pilot:
        await until(pilot, "negative or zero")
        assert shown(pilot.app).splitlines()[3].rstrip().endswith("tournament or rank.")
        await pilot.press("4")
        await until(pilot, "12 alive")
        assert "negative or zero" not in shown(pilot.app)


@piloted
async def test_the_overview_s_cursor_measures_and_zoom(finished):
    stats = finished.statistics()
    async with dashboard(finished.path).run_test(size=(160, 45)) as pilot:
        app, screen = pilot.app, pilot.app.screen
        await pilot.press("left", "left", "shift+left")
        assert screen.run.generation == 54
        assert f"mean {stats['mean_fitness'][54]:.3g}" in shown(app)
        assert f"genomes differ by {100 * stats['dissimilarity'][54]:.3g}%" in shown(app)
        await pilot.press("m", *"genotype_simp", "enter", "z")
        await until(pilot, f"this run {stats['genotype_simpson'][54]:.3g}  by chance")
        assert "Fitness of the living" not in shown(app)
        await pilot.press("escape")
        await until(pilot, "Fitness of the living")
        await pilot.click(app.focused, offset=(7, 5))
        assert screen.run.generation == 0
        await pilot.press("right", "enter")
        await until(pilot, "Generation 1: 20 alive")
        await pilot.press("0")
        await until(pilot, "Generation 59")


@piloted
async def test_walking_the_tree(finished):
    everyone = finished.individuals()
    parent, fitness = everyone["parent"], everyone["fitness"]
    async with dashboard(finished.path).run_test() as pilot:
        run = pilot.app.screen.run
        best = run.selected
        await pilot.press("2", "left", "left")
        assert run.selected == parent[parent[best]]
        await pilot.press("right", "right")
        assert run.selected == best
        await pilot.press("down", "up", "up", "down", "plus", "plus")
        assert pilot.app.screen.query_one(LineageTab).zoom == 4
        assert everyone["generation"][run.selected] == 59
        before = run.selected
        await pilot.press("up")
        await pilot.press("down" if run.selected == before else "plus")
        assert run.selected != before
        await pilot.press("m")
        assert run.selected == run.saved.summary(59).mrca_id
        await pilot.press("comma")
        assert run.selected < run.saved.summary(59).mrca_id
        assert fitness[run.selected] != fitness[parent[run.selected]]
        await pilot.press("slash")
        await answer(pilot, 99999)
        assert "no individual 99999" in shown(pilot.app)
        await answer(pilot, 3)
        assert (run.selected, run.generation) == (3, 59)
        assert "no parent" in shown(pilot.app)


@piloted
async def test_two_parents_and_newcomers(steady):
    run = small_run("run", 12, **{"selection.scheme": "steady", "population": 6})
    everyone = run.individuals()
    child = np.flatnonzero(everyone["second_parent"] != everyone["parent"])[-1]
    async with dashboard(run.path).run_test(size=(120, 40)) as pilot:
        await pilot.press("2", "slash")
        await answer(pilot, child)
        assert f"#{everyone['parent'][child]} and #{everyone['second_parent'][child]}" in shown(
            pilot.app
        )
        await pilot.press("o")
        assert pilot.app.screen.run.selected == everyone["second_parent"][child]
        await pilot.press("3", "home")
        await until(pilot, "◆ no parent")
        await pilot.press("4", "end", "5")
        await until(pilot, "Genome")


@piloted
async def test_the_line_of_descent_and_the_genome_s_differences(finished):
    everyone = finished.individuals()
    async with dashboard(finished.path).run_test(size=(120, 40)) as pilot:
        screen = pilot.app.screen
        await pilot.press("3", "comma")
        line, chosen = screen.query_one(DescentTab).line, screen.run.selected
        assert everyone["parent"][line].tolist() == [-1, *line[:-1]]
        parent = everyone["parent"][chosen]
        assert f"{everyone['fitness'][chosen] - everyone['fitness'][parent]:+.3g}" in shown(
            pilot.app
        )
        assert everyone["mutations"][chosen].split("@")[0] in shown(pilot.app)
        await pilot.press("enter")
        await until(pilot, "compared with its parent's")
        lines = screen.query_one(IndividualTab).lines
        for individual, left_out in ((chosen, "-"), (parent, "+")):
            kept = [text for mark, _, text in lines if mark != left_out]
            assert kept == finished.genome(individual).splitlines()
        await pilot.press("left")
        assert screen.run.selected == parent
        await pilot.press("right")
        assert screen.run.selected == chosen


@piloted
async def test_the_population_sorts_by_key_and_by_mouse_and_plays_its_selection(finished):
    everyone = finished.individuals()
    async with dashboard(finished.path).run_test(size=(160, 45)) as pilot:
        await pilot.click("#tabs", offset=(42, 0))
        await until(pilot, "20 alive")
        await pilot.press("left_square_bracket", "right", "right")
        table = pilot.app.screen.query_one(PopulationTab)
        assert sorted(table.ids) == list(range(1160, 1180))
        assert (np.diff(everyone["distance"][table.ids]) <= 0).all()
        await pilot.press("o")
        assert (np.diff(everyone["distance"][table.ids]) >= 0).all()
        await pilot.click(pilot.app.focused, offset=(8, 1))
        await pilot.click(pilot.app.focused, offset=(8, 4))
        assert pilot.app.screen.run.selected == 1177
        replay = table.query_one(Replay)
        await until(pilot, lambda: replay.border_title == "#1177")
        assert replay.player.outcome.fitness == everyone["fitness"][1177]


@piloted
async def test_a_bookmark_survives_a_restart_and_a_move_and_stays_text(finished):
    async with dashboard(finished.path).run_test() as pilot:
        await pilot.press("slash")
        await answer(pilot, 44)
        await pilot.press("b")
        await answer(pilot, "[b]x[/] \x1b[2J")
        await pilot.press("x", "g", "enter")
        assert Path("whole-44.genome").read_text() == finished.genome(44)
        await pilot.press("x", "g", "enter")
        await until(pilot, "exists")
    shutil.copy(finished.path, "moved")
    async with dashboard(Path("moved")).run_test() as pilot:
        await pilot.press("B", "enter")
        await until(pilot, r"★ [b]x[/] \x1b[2J")
        assert pilot.app.screen.run.selected == 44


@piloted
async def test_the_full_replay(finished):
    subject = open_subject(finished.path, "best", None)
    async with Dashboard(
        lambda: ReplayScreen(PlaylistSource(Playlist([Clip("best", [subject])])))
    ).run_test() as pilot:
        replay = pilot.app.screen.query_one(Replay)
        await until(pilot, lambda: replay.player and replay.player.time > 0)
        replay.playing = False
        await pilot.press("home", "right", "right", "right", "left", "up")
        assert (replay.player.time, replay.speed) == (pytest.approx(0.12), 2)
        for key in ("l", "k", "plus"):
            before = shown(pilot.app)
            await pilot.press(key)
            assert shown(pilot.app) != before
        await pilot.press("end")
        assert f"{finished.simulate().fitness:.6g} replayed: exactly as recorded" in shown(
            pilot.app
        )
        assert replay.player.distance == pytest.approx(finished.simulate().traits["distance"], 1e-4)
        await pilot.press("space")
        assert replay.playing


def test_boxes_and_tiles_are_drawn_in_their_colours(monkeypatch):
    red, blue, at = np.array([[1.0, 0, 0]]), np.array([[0, 0, 1.0]]), np.array([[0.0, 1, 0]])
    layers = {
        "body": Boxes(at, np.array([[1.0, 0.5, 0.5]]), np.eye(3)[None], red),
        "floor": Tiles(at * 0, np.array([3.0]), blue),
    }
    subject, frame = open_subject(WALKER, None, None), Frame(0.0, at[0], layers, at[:0], at)
    monkeypatch.setattr(type(subject.start(False)), "frame", lambda _: frame)
    track, camera, canvas = Stage(Clip("", [subject]), 0), Camera(), Canvas(60, 20)
    track.aim(camera, 1.5, np.inf)
    draw_scene(canvas, track, camera.view(120, 80))
    colors = canvas.cells("braille")[1]
    red_rows, blue_rows = (
        np.nonzero(np.isin(colors, 16 + n * np.arange(1, 6)))[0] for n in (36, 1)
    )
    assert min(len(red_rows), len(blue_rows)) > 40
    assert red_rows.mean() < blue_rows.mean()


@piloted
async def test_help_and_the_search_for_keys_come_from_the_bindings(finished):
    async with dashboard(finished.path).run_test(size=(120, 50)) as pilot:
        await pilot.press("2", "question_mark")
        assert "m  Go to the most recent common ancestor" in shown(pilot.app)
        assert "Chart another" not in shown(pilot.app)
        await pilot.press("escape", "ctrl+p", *"show the popul")
        await until(pilot, "Show the population")
        await pilot.press("enter")
        await until(pilot, "20 alive")


@piloted
async def test_a_list_scrolls_by_its_bar_and_the_wheel_and_returns_to_its_cursor(finished):
    async with dashboard(finished.path).run_test() as pilot:
        await pilot.press("3")
        rows, cursor_row = pilot.app.focused, re.compile(r"^│› +\d", re.MULTILINE)
        assert cursor_row.search(shown(pilot.app))
        await pilot.click(rows, offset=(rows.region.width - 2, 1))
        assert "◆ no parent" in shown(pilot.app)
        assert not cursor_row.search(shown(pilot.app))
        rows.on_mouse_scroll_down()
        assert "◆ no parent" not in shown(pilot.app)
        await pilot.press("up")
        assert cursor_row.search(shown(pilot.app))


@piloted
async def test_settings_that_cannot_be_read_are_reported_and_the_tabs_still_open(
    finished, monkeypatch
):
    def refuse(*_):
        raise InputError("Unknown setting 'newer'.")

    monkeypatch.setattr("lollop.reading.SavedRun.settings", refuse)
    async with dashboard(finished.path).run_test() as pilot:
        await pilot.press("5", "4")
        assert "20 alive" in shown(pilot.app)
        assert [note.message for note in pilot.app._notifications] == ["Unknown setting 'newer'."]


@piloted
async def test_glyphs_are_remembered_and_ascii_is_only_ascii(finished):
    async with dashboard(finished.path).run_test() as pilot:
        assert any("⠁" <= char <= "⣿" for char in shown(pilot.app))
        await pilot.press("g")
        assert not any("⠁" <= char <= "⣿" for char in shown(pilot.app))
        await pilot.press("g")
        assert shown(pilot.app).isascii()
    async with dashboard(finished.path).run_test() as pilot:
        for key in [*"12345", "v", "escape", "c", "escape", "question_mark"]:
            await pilot.press(key)
            assert shown(pilot.app).isascii()


@piloted
async def test_no_color_and_a_light_background(finished, monkeypatch):
    def styles(app):
        return [segment.style for strip in strips(app) for segment in strip if segment.text]

    async with dashboard(finished.path).run_test() as pilot:
        await pilot.press("t")
        assert {style.bgcolor.number for style in styles(pilot.app)} == {231}
    monkeypatch.setenv("NO_COLOR", "1")
    async with dashboard(finished.path).run_test() as pilot:
        await pilot.press("4")
        colors = [color for style in styles(pilot.app) for color in (style.color, style.bgcolor)]
        assert all(color is None or color.is_default for color in colors)
        assert any(style.reverse for style in styles(pilot.app))


@pytest.mark.parametrize("size", [(80, 24), (24, 9), (300, 80)])
@piloted
async def test_one_empty_genome_at_any_size(size):

    run = lollop.evolve(population=1, generations=1, seed=1)
    async with dashboard(run.path).run_test(size=size) as pilot:
        for key, tab in zip("123456", list(TABS)[:6], strict=True):
            await pilot.press(key, "left", "right", "down", "comma")
            assert (pilot.app.screen.tab, pilot.app.screen.run.selected) == (tab, 0)
        await pilot.press("v")
        replay = pilot.app.screen.query_one(Replay)
        await until(pilot, lambda: replay.player)
        assert replay.player.outcome.status == "not-viable"


@piloted
async def test_quitting_while_a_tab_is_being_prepared_is_no_error(finished, monkeypatch):
    monkeypatch.setattr(run_base, "POLL_SECONDS", 1000)
    async with dashboard(finished.path).run_test() as pilot:
        await until(pilot, "Champion")
        screen = pilot.app.screen
        pilot.app.exit()
        await screen.poll()
    assert pilot.app.return_code == 0
