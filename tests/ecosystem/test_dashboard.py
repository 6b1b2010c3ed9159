"""A pond in the dashboard, worked with keys."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop.analysis.species import SpeciesHistory
from lollop.reading import SavedEcosystem
from lollop.run import daemon
from lollop.run.creation import create_run
from lollop.run.ecosystem_engine import EcosystemEngine
from lollop.worlds.ecosystem import Clone, Cull, DropFood, Introduce, SetFoodRate
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.muller import TEXTURES, largest_species, muller_plot
from lollop_tui.screens.pond import PondScreen
from tests.dashboard.driving import answer, dashboard, piloted, shown, until
from tests.samples import SMALL_POND


@pytest.fixture
def pond(meddled, saves):
    saves.mkdir()
    return Path(shutil.copy(meddled, saves / "pond.msgpack"))


def frozen(path, **options):
    """A dashboard whose picture does not play until the test presses space."""
    app = dashboard(path, **options)
    screen = app._first_screen

    def first_screen():
        (made := screen()).run.playing = False
        return made

    app._first_screen, app.glyphs = first_screen, "braille"
    return app


async def press(pilot, *keys):
    """Presses each key, and waits for any work that it starts. Returns the pond's model."""
    run = next(s.run for s in pilot.app.screen_stack if isinstance(s, PondScreen))
    await until(pilot, lambda: not run.busy)
    for key in keys:
        await pilot.press(key)
        await until(pilot, lambda: not run.busy)
    await pilot.pause()
    return run


@piloted
async def test_keys_go_to_any_time_and_any_swimmer(pond):
    pedigree = SavedEcosystem(pond).pedigree()
    async with frozen(pond).run_test() as pilot:
        run = await press(pilot)
        assert run.player.seconds == 45 and "the present" in shown(pilot.app)
        await press(pilot, "[", "[", "o")
        assert (run.player.seconds, run.player.selected) == (35, pedigree.oldest(700))
        assert f"{len(pedigree.living(700))} alive" in shown(pilot.app)
        run.playing = True
        pilot.app.screen.action_follow("prolific")
        assert not run.playing and run.player.selected == pedigree.most_prolific(700)
        await press(pilot, "2", "left", "down", "enter")
        assert (run.player.seconds, pilot.app.screen.tab) == (30, "pond")

        await press(pilot, "/")
        for typed, complaint in (("soon", "not an epoch"), ("99", "has 9 epochs"), ("#9999", "no")):
            await answer(pilot, typed)
            assert complaint in shown(pilot.app)
        await answer(pilot, "12.5 S")
        assert (await press(pilot)).player.step == 250
        await press(pilot, "0", "space")
        await until(pilot, lambda: run.player.seconds > 45.2)
    assert SavedEcosystem(pond).generations == 9  # only watching changes nothing


@piloted
async def test_the_family_tree_leads_to_both_parents_and_to_their_births(pond):
    saved = SavedEcosystem(pond)
    life = saved.life(int(np.flatnonzero(saved.pedigree().depth >= 2)[0]))
    first, second = life.parents
    async with frozen(pond).run_test() as pilot:
        run = await press(pilot, "/")
        await answer(pilot, f"#{life.id}")
        await until(pilot, f"Family of #{life.id}")
        for relative in (*saved.life(first).parents, *saved.life(second).parents):
            assert f"#{relative}" in shown(pilot.app)
        await press(pilot, "up", "right")
        assert f"[#{second}]" in shown(pilot.app) and f"#{second} was born" in shown(pilot.app)
        await press(pilot, "enter")
        assert (run.player.selected, run.player.step) == (second, saved.life(second).birth_time)


@piloted
async def test_meddling_shows_at_once_and_the_record_then_follows_the_picture(pond, cli):
    before = len(SavedEcosystem(pond).interventions())
    async with frozen(pond).run_test() as pilot:
        run = await press(pilot, "left")
        player, here = run.player, run.here
        food, living = len(player.snapshot.food), len(player.snapshot.ids)
        await press(pilot, "d")
        assert len(player.snapshot.food) == food + 30 and "You dropped" in shown(pilot.app)
        victim = player.selected
        await press(pilot, "C", "m", "F", "2", "X", "o", "I")
        await answer(pilot, "no-such-pond")
        assert "no-such-pond" in shown(pilot.app) and not isinstance(pilot.app.screen, PondScreen)
        await answer(pilot, "pond")
        await press(pilot)
        assert len(player.snapshot.ids) == living + 8 - 1 + 8 and player.place is None

        await press(pilot, ".", ".", ".", "space")
        await until(pilot, lambda: run.generations > 9)
        await press(pilot, "space")
        await until(pilot, lambda: run.generations == player.epoch and run.state == "finished")
        step, seen = player.step, player.snapshot.ids.tolist()

    saved = SavedEcosystem(lollop.resume(pond, generations=run.generations + 1, threads=1).path)
    times, done = zip(*saved.interventions()[before:], strict=True)
    assert set(times) == {900}
    assert done[:4] == (DropFood(*here), Clone(victim, 8), SetFoodRate(2), Cull((victim,)))
    assert isinstance(done[4], Introduce)
    assert saved.pedigree().living(step).tolist() == seen
    assert cli("verify", pond).status == 0


@piloted
async def test_meddling_with_a_running_pond_pauses_it_at_the_present():
    path = create_run("pond", SMALL_POND | {"generations": 100_000})
    daemon.launch(path, threads=1)
    async with frozen(path).run_test() as pilot:
        await until(pilot, "skipping ahead")
        run = await press(pilot, "d")
        assert "Pause the run, go to the present" in shown(pilot.app)
        await press(pilot, "n")
        await until(pilot, "You dropped")
        ((time, _),) = SavedEcosystem(path).interventions()
        assert (run.state, time) == ("paused", run.saved.end_time)
        epochs = run.generations
        await press(pilot, ".", ".", ".", "space")
        await until(pilot, lambda: run.generations > epochs)
        assert run.state == "paused" and run.at_present


@piloted
async def test_repainting_does_not_keep_new_epochs_from_showing(pond):
    with EcosystemEngine.resume(pond, {"generations": 20}, threads=1) as engine:
        engine.lock.announce(activity="running")
        async with frozen(pond).run_test() as pilot:
            run = await press(pilot)
            engine.step()
            await pilot.app.screen.show()
            await pilot.app.screen.poll()
            assert (run.state, run.generations) == ("running", 10)


@piloted
async def test_a_pond_that_dies_out_says_so_and_refuses_meddling(tmp_path):
    settings = SMALL_POND | {"life.base_cost": 2000, "food.rate": 0, "food.initial": 0}
    path = lollop.evolve("pond", generations=3, settings=settings, threads=1).path
    async with frozen(path).run_test() as pilot:
        run = await press(pilot, ".", ".", ".", ".", "space")
        await until(pilot, lambda: run.player.ended)
        await press(pilot, "k")
        assert "The population died out" in shown(pilot.app)
        assert run.player.activity() == "Nothing is alive"
        await press(pilot, "o", "tab", "3", "up", "2", "1", "d")
        await until(pilot, lambda: any("died out" in n.message for n in pilot.app._notifications))


@piloted
async def test_the_home_screen_lists_and_opens_a_pond(pond):
    async with dashboard().run_test() as pilot:
        await until(pilot, f"{SavedEcosystem(pond).summary().living} alive")
        assert "swimmers" in shown(pilot.app)
        await pilot.press("enter")
        await until(pilot, "▶ ×1 epoch")
        await pilot.press("escape")
        await until(pilot, "Runs")


@pytest.mark.parametrize("keys", ["left", "2 [", "3"])
def test_the_tabs(snap_compare, meddled, keys):
    async def settle(pilot):
        await press(pilot, "[", "[", "k", *keys.split())

    assert snap_compare(frozen(meddled), run_before=settle, terminal_size=(80, 24))


def test_a_muller_plot_draws_a_species_inside_its_parent_to_scale():
    counts = np.array([(0, 10, 10, 0), (0, 4, 10, 6)])
    ids, parents = np.array([-1, 3, 4, 9]), np.array([-1, -1, -1, 3])
    history = SpeciesHistory(ids, parents, np.zeros(4), counts)
    muller_plot(canvas := Canvas(60, 12), history, 2, 0, textured=True)
    last_column = canvas.cells("ascii")[0][1:-1, -1]
    assert [TEXTURES.index(chr(code)) for code in last_column] == [1, 3, 3, 3, 1, 2, 2, 2, 2, 2]


def test_a_species_too_small_to_draw_counts_as_its_parent():
    ids, parents = np.array([-1, 3, 4, 9, 12]), np.array([-1, -1, -1, 3, 9])
    counts = np.array([(0, 19, 1, 0, 0), (0, 8, 0, 2, 10)])
    drawn = largest_species(SpeciesHistory(ids, parents, np.zeros(5), counts), 0.25)
    assert (drawn.ids.tolist(), drawn.parents.tolist()) == ([-1, 3, 12], [-1, -1, 3])
    assert drawn.counts.tolist() == [[1, 19, 0], [0, 10, 10]]
