"""Experiments, overlays, the zoo, gaits, and breeding by eye."""

from pathlib import Path

import pytest

import lollop
from lollop.playback.playlist import ViewOptions, open_source
from lollop.reading import SavedRun
from lollop.run.creation import create_run
from lollop_tui.app import Dashboard
from lollop_tui.screens.breeding import BreedingScreen
from lollop_tui.tabs.individual import IndividualTab
from lollop_tui.tabs.zoo import ZooTab
from lollop_tui.widgets.replay import Replay
from tests.dashboard.driving import answer, dashboard, piloted, shown, until
from tests.samples import SWEEP


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    axes = ["gait_contact 0 0.6 6", "gait_slip 0 2 5", "parts 4 11 2"]
    settings = {
        "descriptors": True,
        "physics.seconds": 8,
        "selection": {"scheme": "map-elites", "axes": axes},
    }
    return lollop.evolve(
        "sticks",
        seed=1,
        generations=6,
        population=60,
        settings=settings,
        out=tmp_path_factory.mktemp("zoo") / "zoo",
    )


@piloted
async def test_an_experiment_is_listed_compared_and_entered_and_its_runs_overlaid(cli):
    Path("sweep.toml").write_text(SWEEP)
    cli("experiment", "sweep.toml", "--shard=1/2", "--threads=1")
    async with dashboard().run_test(size=(160, 45)) as pilot:
        await until(pilot, "sweep/")
        await pilot.press("enter")
        await until(pilot, "2/4 runs")
        assert shown(pilot.app).count("missing") == 2
        cli("experiment", "sweep.toml", "--threads=1")
        await until(pilot, "4/4 runs")
        reported = lollop.open_experiment("sweep").statistics()
        last = reported["generation"] == 3
        for line in pilot.app.screen.experiment.series("best_fitness"):
            low, high = sorted(
                reported["best_fitness"][last & (reported["breeding.rate"] == float(line.name))]
            )
            drawn = [line.band[0][-1], line.values[-1], line.band[1][-1]]
            assert drawn == pytest.approx(
                [low + (high - low) * share for share in (0.25, 0.5, 0.75)]
            )
        assert "medians and quartiles" in shown(pilot.app)
        await pilot.press("m")
        await answer(pilot, "mean_path")
        await until(pilot, "Mean path")
        await pilot.press("c", "down", "c")
        await until(pilot, "Mutations: the share that helped")
        await pilot.press("escape", "enter")
        await until(pilot, "OVERVIEW")
        assert pilot.app.screen.run.saved.setting_values()["breeding.rate"] == 0.5
        await pilot.press("escape")
        await until(pilot, "4/4 runs")


@piloted
async def test_the_zoo_shows_the_archive_and_plays_the_cell_under_the_cursor(archive):
    async with dashboard(archive.path).run_test(size=(120, 36)) as pilot:
        await pilot.press("6")
        await until(pilot, f"{archive.statistics()['ok_count'][-1]} cells filled")
        zoo = pilot.app.screen.query_one(ZooTab)
        for keys, axis in (
            (["left", "right"], 0),
            (["down", "up"], 1),
            (["comma", "full_stop"], 2),
        ):
            await pilot.press(*keys[:1] * 6)
            before = zoo.cells[zoo.cursor]
            await pilot.press(keys[1])
            await until(pilot, lambda b=before, a=axis: zoo.cells[zoo.cursor][a] > b[a])
        replay = zoo.query_one(Replay)
        await until(
            pilot, lambda: replay.player and replay.player.subject.id == zoo.ids[zoo.cursor]
        )


def test_a_parade_is_of_good_creatures_that_differ(archive):
    records = [
        each.record.clean
        for each in open_source(archive.path, ViewOptions(parade=True)).playlist.clips[0].subjects
    ]
    assert (
        records[0].fitness
        == archive.statistics()["best_fitness"][-1]
        <= 5 * min(e.fitness for e in records)
    )
    assert len(records) == 8
    assert len({each.traits["gait"] for each in records}) > 1
    assert archive.statistics()["behaviour_richness"][-1] > 1


@piloted
async def test_gaits_and_the_instructions_that_matter_are_shown(finished):
    async with dashboard(finished.path).run_test(size=(120, 36)) as pilot:
        await pilot.press("5")
        await until(pilot, "fitness changes without it")
        await until(pilot, "s of footfalls")
        marked = pilot.app.screen.query_one(IndividualTab).essential_lines
        assert 0 < len(marked) < len(finished.genome().splitlines())
        await pilot.press("2", "a")
        await until(
            pilot, lambda: "■ still" in shown(pilot.app) or "■ one-push" in shown(pilot.app)
        )


@piloted
async def test_picks_choose_the_parents_and_repeat_the_run():
    settings = {"seed": 1, "population": 6, "generations": 1, "selection.scheme": "by-eye"}
    path = create_run("sticks", settings)
    async with Dashboard(lambda: BreedingScreen(path)).run_test(size=(120, 36)) as pilot:
        for number, keys in enumerate([["2", "5", "enter"], ["6", "enter"], ["n"]]):
            await until(pilot, f"generation {number}")
            await pilot.press(*keys)
        await until(pilot, "generation 3")
    run = lollop.open_run(path)
    born = run.individuals()
    assert [set(born["parent"][born["generation"] == n]) for n in (1, 2, 3)] == [{1, 4}, {9}, {-1}]
    again = lollop.evolve("sticks", settings=settings)
    for _, recorded in SavedRun(path).setting_changes[1:]:
        again = lollop.resume(again.path, settings=recorded)
    assert again.digest == run.digest
