"""A contest in the dashboard, worked with keys."""

import pytest

from lollop.reading import SavedRun
from lollop_tui.tabs.progress import CiaoPlot, ProgressTab
from lollop_tui.widgets.replay import Replay
from tests.dashboard.driving import answer, dashboard, piloted, shown, until


async def played(pilot):
    """Waits for the tournament and the replay, and returns the tab and the replay's subject."""
    await until(pilot, "mean score")
    tab = pilot.app.screen.query_one(ProgressTab)
    replay = tab.query_one(Replay)
    await until(pilot, lambda: replay.showing == tab.pairing and replay.is_ready)
    await until(pilot, lambda: "to play" not in shown(pilot.app))
    return tab, replay.player.subject


@piloted
async def test_choosing_a_cell_plays_that_match(duel):
    path = duel(**{"physics.roles": True}).path
    cats, mice = SavedRun(path).all_species()
    async with dashboard(path).run_test() as pilot:
        await until(pilot, "7 progress")
        await pilot.press("7")
        await played(pilot)
        await pilot.press("down", "right")
        tab, subject = await played(pilot)
        own, other = tab.pairing
        assert (own, other) == (6, 1)
        assert subject.match[:2] == (cats.champion(own), mice.champion(other))
        assert subject.simulate(False).fitness == tab.scores()[tab.cursor]
        assert f"{tab.scores()[-1].mean():.2f} ━" in shown(pilot.app)
        await pilot.click(CiaoPlot, offset=(7, 2))
        assert (await played(pilot))[0].pairing == (7, 0)

        await pilot.press("S")
        await until(pilot, "↑ mouse")
        await pilot.press("0")
        assert (await played(pilot))[1].match[:2] == (cats.champion(0), mice.champion(7))
        await pilot.press("down", "enter")
        await until(pilot, f"Individual #{mice.summary(6).best_id} ")


@pytest.mark.parametrize("species", [1, 2])
@piloted
async def test_the_ordinary_tabs_show_the_species(duel, species):
    run = SavedRun(duel(**{"contest.species": species}).path, side=species - 1)
    async with dashboard(run.path).run_test() as pilot:
        await until(pilot, "the opponents change")
        await pilot.press("S")
        for key in "234567":
            await pilot.press(key)
            await pilot.pause()
        assert pilot.app.screen.tab == "progress"
        await pilot.press("5")
        await until(pilot, f"fitness {run.summary().best.fitness:.4g}")
        await pilot.press("/")
        await answer(pilot, "orange/3")
        await until(pilot, "Press S" if species == 2 else "Individual #3 ")
