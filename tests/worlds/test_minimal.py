"""A plug-in needs only the required members, and a duck-typed plug-in only the released ones."""

import json
from pathlib import Path

import pytest

import lollop
from lollop import extend, presets
from lollop.playback.player import Player
from lollop.playback.playlist import ViewOptions, open_source
from lollop.reading import open_subject
from lollop.worlds import WORLDS
from lollop.worlds.interface import MinimalSimulation, MinimalWorld
from lollop_viewer.state import ViewerState
from tests.dashboard.driving import dashboard, piloted, until
from tests.samples import ROOT
from tests.worlds.minimal import Balls, Roll

RELEASED = (ROOT / "tests" / "data" / "interface.txt").read_text().splitlines()


def released_members(base, source):
    """The members that were released on `base`, as `source` has them."""
    prefix = f"lollop.extend.{base}."
    names = [line[len(prefix) :].partition("(")[0] for line in RELEASED if line.startswith(prefix)]
    return {name: getattr(source, name) for name in names if hasattr(source, name)}


DuckRoll = type("DuckRoll", (), released_members("Simulation", Roll) | {"__init__": Roll.__init__})
DuckBalls = type(
    "DuckBalls",
    (),
    released_members("World", Balls)
    | {
        "__init__": lambda self, settings: None,
        "start": lambda self, genome, jitter_key=None: DuckRoll(genome),
    },
)


@pytest.fixture(params=["tests.worlds.minimal:Balls", "tests.worlds.test_minimal:DuckBalls"])
def run(request, monkeypatch, tmp_path):
    (preset := tmp_path / "ball.toml").write_text('world = "balls"\nfitness = "distance"\n')
    paths = presets._paths()
    monkeypatch.setitem(WORLDS, "balls", request.param)
    monkeypatch.setattr(presets, "_paths", lambda: paths | {"ball": preset})
    return lollop.evolve("ball", seed=1, generations=4, population=8, threads=1)


def test_the_minimal_world_supplies_nothing_optional():
    for cls, required in ((Balls, MinimalWorld), (Roll, MinimalSimulation)):
        public = {name for name in vars(cls) if not name.startswith("_")}
        assert public <= {*vars(required), *required.__annotations__}


def test_it_keeps_the_contract(run):
    extend.check_world("ball")


def test_every_command_works(run, cli, undrawn_figures):
    for arguments in [
        ["show", run.path, "best"],
        ["ls"],
        ["presets", "ball"],
        ["verify", run.path],
        *(
            ["export", run.path, "--format", form, "-o", form]
            for form in ("genome", "creature", "config", "stats", "individuals", "lineage")
        ),
        ["fork", run.path, "--generations=5", "--out=fork.msgpack"],
        ["resume", "fork.msgpack", "--generations=6"],
        ["run", "ball", "--generations=2", "--population=4", "--set=descriptors=true"],
        ["render", run.path, "--parade", "-o", "a.gif", "--size=96x64", "--speed=10", "--plain"],
        ["report", run.path, "-o", "report.html"],
    ]:
        reply = cli(*arguments)
        assert reply.status == 0, (arguments, reply.err)
    replayed = json.loads(cli("simulate", "genome", "--json").out)
    assert replayed["distance"] == run.simulate().traits["distance"] > 0
    assert "Behaviour" in Path("report.html").read_text()


def test_a_command_that_needs_an_absent_ability_says_so(run, cli):
    for arguments, says in [
        (["audit", run.path], "no time step to vary"),
        (["simulate", run.path, "--seconds=9"], "fixed length"),
        (["export", run.path, "--format=mjcf"], "no mjcf form"),
        (["export", run.path, "--format=condensed"], "no condensed form"),
        (["render", run.path, "-o", "a.png", "--grow"], "Leave out --grow"),
        (["render", run.path, "-o", "a.png", "--view=x"], "only one view"),
        (["render", run.path, "-o", "a.png", "--trial=x"], "only one trial"),
    ]:
        reply = cli(*arguments)
        assert reply.status != 0
        assert says in reply.err


def test_a_replay_rewinds_without_snapshots(run):
    player = Player(open_subject(run.path, None, None))
    for seconds in (2, 0.5, 1.5, 0):
        player.seek(seconds)
        expected = run.simulate().traits["distance"] * seconds / 2
        assert player.frame.center[0] == pytest.approx(expected)


def test_the_window_says_that_the_creature_cannot_be_dragged(run):
    state = ViewerState(open_source(run.path, ViewOptions()), (1280, 720))
    actor, view = state.stage.actors[0], state.view
    pixel = view.to_pixels(view.to_camera(actor.to_stage(actor.player.frame.handles[0])))
    assert not state.grab_at(pixel)
    assert "cannot be dragged" in state.notice


@piloted
async def test_every_screen_of_the_dashboard_works(run):
    async with dashboard(run.path).run_test(size=(160, 45)) as pilot:
        await until(pilot, "redraw")
        signs = ("cells filled", "Family tree", "mutation", "distance", "speed")
        for key, sign in zip("62345", signs, strict=True):
            await pilot.press(key)
            await until(pilot, sign)
        await pilot.press("v")
        await until(pilot, lambda: pilot.app.screen.query("Replay"))
        await pilot.press("end")
        await until(pilot, "exactly as recorded")
        assert not pilot.app._notifications
