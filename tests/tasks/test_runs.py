"""Tasks in settings, runs and commands, done by the marbles of tests/marbles.py."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop import presets
from lollop.errors import InputError
from lollop.experiments.folder import status_of
from lollop.experiments.plan import load_plan
from lollop.playback import remote
from lollop.playback.playlist import ChangedSource, Clip, Playlist, PlaylistSource, ViewOptions
from lollop.reading import open_subject
from lollop.run.creation import create_run_from_settings
from lollop.run.engine import Engine
from lollop.settings.resolve import load_settings, stored_settings
from lollop.tasks import BUILT_IN, items
from lollop.tasks.table import Task
from lollop.worlds import WORLDS
from lollop_tui.screens.new_run import NewRunForm
from tests.dashboard.driving import answer, dashboard, piloted, until
from tests.marbles import Marbles
from tests.samples import ROOT

MANUAL = (ROOT / "docs" / "tasks.md").read_text()
RISING = {"task.difficulty": 0.2, "task.raise_by": 0.3, "task.raise_at": 1, "task.seconds": 3}


@pytest.fixture(autouse=True)
def marbles(monkeypatch, tmp_path):
    (preset := tmp_path / "marbles.toml").write_text(
        '# Marbles.\nworld = "marbles"\nseed = 1\npopulation = 12\ngenerations = 6\n'
        'fitness = "drive"\nbreeding.rate = 0.4\nphysics.seconds = 2\n'
    )
    paths = presets._paths()
    monkeypatch.setitem(WORLDS, "marbles", "tests.marbles:Marbles")
    monkeypatch.setattr(presets, "_paths", lambda: paths | {"marbles": preset})


def written(text, name="mine.toml"):
    Path(name).write_text(text)
    return name


def evolve(task, **options):
    return lollop.evolve("marbles", task=task, threads=1, **options)


def test_the_manual_s_example_word_for_word(cli):
    text = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
    assert len(text.splitlines()) < 20
    reply = cli("run", "marbles", "--task", written(text, "uphill.toml"), "--out", "up.msgpack")
    assert reply.status == 0, reply.err
    Path("uphill.toml").unlink()
    traits = lollop.open_run("up.msgpack").simulate().traits
    assert traits["targets_reached"] == 1 and traits["time_left"] > 1 and traits["climb"] > 0.5
    assert cli("verify", "up.msgpack").status == 0


def test_the_manual_names_every_key_kind_and_trait():
    kinds = items.PIECES | items.OBSTACLES | items.OBJECTS | items.TARGETS
    traits = load_settings("marbles", {"task": "dribble"}).trait_names[1:]
    assert not [n for n in (*Task.__struct_fields__, *kinds, *traits) if f"`{n}`" not in MANUAL]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_task_prints_as_a_file_and_tells_founders_apart(name, cli):
    assert re.search(rf"^{name} ", cli("tasks").out, re.MULTILINE)
    printed = written(cli("tasks", name).out)
    assert load_settings("marbles", {"task": printed}) == load_settings("marbles", {"task": name})
    run = evolve(printed, generations=1)
    assert len(np.unique(run.individuals()["jittered_fitness"])) >= 4


def test_the_task_s_formula_and_length_are_defaults():
    def chosen(source, **changes):
        values = load_settings(source, changes).values
        assert values["physics.seconds"] == values.get("task.seconds", 2)
        return values["fitness"], values["physics.seconds"]

    own = written('preset = "marbles"\nfitness = "climb"\n[task]\nbase = "jump"\ntrials = 3')
    assert chosen("marbles") == ("drive", 2)
    assert chosen("marbles", task="run") == chosen("marbles", **{"task.trials": 2})
    assert chosen("marbles", task="run", **{"physics.seconds": 5}) == ("progress", 5)
    assert (chosen(own), chosen(own, task="run")) == (("climb", 4), ("climb", 10))
    assert load_settings(own, {"task": "run"}).values["task.trials"] == 1
    seek = load_settings("marbles", {"task": "seek"})
    assert seek.changed({"task.fitness": "climb"}).values["fitness"] == "climb"
    assert seek.changed({"physics.seconds": 3}).values["task.seconds"] == 3
    assert load_settings(written(seek.to_toml())) == seek
    assert chosen(written(seek.to_toml().replace("progress +", "climb +")))[0].startswith("climb")


def test_a_run_s_traits_follow_from_its_task():
    def traits(**changes):
        return set(load_settings("marbles", changes).trait_names)

    assert traits() == {"drive"}
    assert not any("task" in key for key in load_settings("marbles").values)
    assert traits(task="seek") - traits(task="run") == {"targets_reached", "time_left"}
    assert traits(task="push") - traits(task="run") == {"object_travel", "object_progress"}
    with pytest.raises(InputError, match="cannot gain a task"):
        lollop.resume(evolve(None), settings={"task": "run", "fitness": "drive"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('obstacles = "wall x=0.5"', "line 2: The creature would be born inside this wall"),
        ('ground = """\nflat\n\nstep height=nan\n"""', "line 5: height must be a number from"),
        ('ground = "profile heights=1, inf"', "line 2: Each height must be a number"),
        ('ground = "profile heights=0,5 1,5"', "line 2: .*Write a list as"),
        ('ground = "step height=0,5"', "line 2: height must be .* not '0,5'"),
        ('ground = "stairs count=1000000"', "line 2: count must be a whole number from 1 to 200"),
        ('ground = """\nhills count=200\ngaps count=200"""', "line 4: .* 2,000 corners at most"),
        ('objects = """\n' + "ball x=3\n" * 100_000 + '"""', "line 11: .* 8 lines at most"),
        ('ground = "stares"', "line 2: .*Did you mean 'stairs'"),
        ('ground = "step hieght=1"', "line 2: .*Did you mean 'height'"),
        ('ground = "step 0.2"', "line 2: .*as in 'step height=3'"),
        ('targets = "point z=1"', "line 2: A point needs x"),
        ('targets = "point x=1 x=2"', "line 2: x is given twice"),
        ("targets = [[1, 2]]", "line 2: task.targets must be text"),
        ("[[task.objects]]\nx = 3", r"line 2: task.objects must be text"),
        ('reached_by = "object"', "line 2: There is no object"),
        ('trials = 2\ncombine = "best"', "line 3: Unknown task.combine.* mean, minimum, median"),
        ("dificulty = 2", "line 2: .*Did you mean 'difficulty'"),
        ('terrain = "hills"', "line 2: .*Choose from name, ground, obstacles"),
        ("population = 5", "line 2: .*Did you mean 'population'"),
        ('ground = {kind = "hills"}', "line 2: task.ground is a single setting, not a table"),
        ("variation = 20", "line 2: task.variation must be a number from 0 to 0.5,"),
        ("raise_by = 0.1", "line 2: .*cannot rise"),
        ('obstacles = "box x=3"', "line 2: 'box' belongs in task.objects"),
        ('targets = "x=3 z=1"', "line 2: Begin the line with its kind: point, trail"),
        ('targets = "point x=3 max_speed=1"', "line 2: Unknown point value 'max_speed'"),
        ('ground = "flat, stairs"', "line 2: Put 'stairs' on a line of its own"),
        ('ground = "flat length=2; step height=1"', "line 2: Put 'step' on a line of its own"),
        ('ground = "flat\nstep"', "line 2: .*Close its quotes"),
        ('ground = """\nflat\nslope rise=1\ntrials = 2', "line 2: .*never closed"),
        ('trials = x\nground = """\nflat', "line 2: Cannot read 'trials = x'. Write"),
        ('targets = """\n# home\npoint x=0.5"""', "line 4: The creature would start within"),
        ('targets = "trail distance=0.5"', "line 2: The creature would start within"),
        (
            'objects = "ball x=3"\nreached_by = "object"\ntargets = "point x=3.5"',
            "line 4: The object would start within",
        ),
        ('fitness = "progres"', "line 2: .*Did you mean 'progress'"),
        ('base = "hils"', "line 2: .*Did you mean 'hills'"),
        ("[physics]\nseconds = 3", "line 3: .* outside the .task. table"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_task_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=f"^mine.toml, {message}"):
        load_settings("marbles", {"task": written(f"[task]\n{text}\n")})


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('ground = "hills"', r"Begin the file with the line \[task\]"),
        ('[tasks]\nground = "hills"', r"Begin the file with the line \[task\]"),
        ('trials = 2\n[task]\nground = "hills"', r"Move it below the line \[task\]"),
        ('task = "hills"', 'base = "hills"'),
        ('preset = "marbles"\n[task]\nground = "hills"', "Put it in a settings file"),
        ('```toml\n[task]\nground = "hills"\n```', "Remove the lines of backticks"),
    ],
)
def test_a_file_that_is_not_just_a_task_table_gets_advice(text, advice):
    with pytest.raises(InputError, match=advice):
        load_settings("marbles", {"task": written(text)})


def test_a_task_s_name_in_place_of_a_preset_gets_advice():
    with pytest.raises(InputError, match="voxels --task hills"):
        load_settings("hills")


@pytest.mark.parametrize("targets", ["point x=3\npoint x=0", "point x=0 scatter=5"])
def test_a_later_or_scattered_target_may_be_at_the_birthplace(targets):
    assert Task(targets=targets).layout.targets[-1].x == 0


def test_lines_are_read_as_people_type_them():
    typed = "Stairs: Count = 3.0, height= .2  # steep\n\n\tprofile heights=[1, 2,] spacing=2"
    assert Task(ground=typed).layout.ground == (items.Stairs(3, 0.2), items.Profile((1, 2), 2))


def test_a_world_refuses_what_it_cannot_do(monkeypatch):
    with pytest.raises(InputError, match=r"^Task run: The world polyminis does no tasks.*marbles"):
        load_settings("polyminis", {"task": "run"})
    monkeypatch.setattr(Marbles, "task_parts", ("ground",))
    load_settings("marbles", {"task": "hills"})
    with pytest.raises(InputError, match="marbles cannot simulate loose objects"):
        load_settings("marbles", {"task": "push"})


def test_births_get_fresh_trials_that_replay_exactly_on_any_threads():
    run = evolve("seek")
    assert run.digest == lollop.evolve("marbles", task="seek", threads=2).digest
    everyone = run.individuals()
    assert (everyone["progress"] != everyone["jittered_progress"]).all()
    assert run.simulate(40, jittered=True).traits["progress"] == everyone["jittered_progress"][40]
    simulation = open_subject(run.path, "40", None).start(False)
    simulation.advance(100)
    snapshot, center = simulation.snapshot(), simulation.center()
    results = simulation.finish()
    simulation.restore(snapshot)
    assert (simulation.center() == center).all() and simulation.trials == ["1", "2"]
    assert simulation.finish().traits.tolist() == results.traits.tolist()
    assert results.traits[0, 1] == everyone["progress"][40]


def test_the_difficulty_rises_alike_in_a_whole_run_a_killed_one_and_a_fork(monkeypatch, cli):
    whole = evolve("stairs", settings=RISING)
    assert whole.settings["task.difficulty"] == 1
    assert "task.difficulty = 0.5" in cli("export", whole.path, "--format", "config").out
    never = evolve("stairs", settings=RISING | {"task.raise_at": 99})
    assert never.settings["task.difficulty"] == 0.2 and never.digest != whole.digest

    with monkeypatch.context() as patch:  # the engine dies before it can record a rise
        patch.setattr(Engine, "_raise_difficulty", lambda *_: None)
        killed = evolve("stairs", settings=RISING, generations=1)
    assert lollop.resume(killed, generations=6).digest == whole.digest
    cli("fork", whole.path, "--generation", 1, "--seed", 1, "--out", "fork.msgpack")
    assert lollop.open_run("fork.msgpack").digest == whole.digest

    harder = lollop.resume(whole, generations=7, settings={"task.difficulty": 9})
    best = harder.statistics()["best_fitness"]
    assert best[6] < best[5] and cli("verify", harder.path).status == 0


def test_any_creature_goes_on_any_course(cli):
    run = evolve(None)
    expected = lollop.simulate(run.genome(), task="push")
    reply = cli("simulate", run.path, "--task", "push", "--json")
    assert reply.status == 0 and expected.traits["object_progress"]
    assert json.loads(reply.out)["fitness"] == expected.fitness
    assert "slope0" in cli("export", run.path, "--format", "mjcf", "--task", "hills").out
    assert cli("export", run.path, "--format", "stats", "--task", "hills").status == 2
    printed = cli("presets", "marbles", "--task", "seek").out
    assert "trail count" in printed and '"drive"' not in printed
    for task in ("run", "stairs"):
        options = "--plain", "--size", "96x64", "-o", f"{task}.png"
        assert cli("render", run.path, "--task", task, *options).status == 0
    assert Path("run.png").read_bytes() != Path("stairs.png").read_bytes()


def test_a_viewer_puts_later_champions_on_the_course_too():
    playlist = Playlist([Clip("", [open_subject(evolve(None).path, None, None)])])
    inner = PlaylistSource(playlist, live=True)
    inner.read_update = lambda: playlist
    source = ChangedSource(inner, ViewOptions(task=written('[task]\nground = "gaps"')))
    for shown in (source.playlist, source.poll()):
        assert "ground" in shown.clips[0].subjects[0].start(False).frame().scenery


def test_the_audit_flags_a_creature_that_has_learnt_its_course(cli):
    task = written('[task]\ntargets = "point x=3 radius=0.1"\nfitness = "targets_reached"')

    def audited(steer):
        genome = written(f"world marbles\nmarble drive=0.6 steer={steer} hop=0", "m.genome")
        reply = cli("audit", genome, "--task", task, "--json")
        assert reply.out, reply.err
        return json.loads(reply.out)

    assert audited(steer=0)["flags"] == ["memorised"]
    assert audited(steer=1)["passes"] and audited(steer=1)["unseen_trials"]["fitness"] == 1


def test_an_experiment_sweeps_tasks_and_accepts_a_rising_difficulty(tmp_path):
    (tmp_path / "study").mkdir()
    written('[task]\nground = "gaps"', "study/own.toml")
    text = 'preset = "marbles"\n[settings]\ntask.trials = 3\n[grid]\ntask = ["jump", "own.toml"]\n'
    jump, own = load_plan(written(text, "study/a.toml")).conditions
    assert (jump.name, own.name) == ("task=jump", "task=own.toml")
    assert own.settings["task.trials"] == jump.settings["task.trials"] == 3
    assert own.settings["task.ground"] == "gaps" and "jump" in jump.settings["fitness"]

    rising = "\n".join(f"{key} = {value}" for key, value in RISING.items())
    text = f'preset = "marbles"\ntask = "stairs"\n[settings]\n{rising}'
    planned = next(load_plan(written(text, "b.toml")).planned_runs())
    path = tmp_path / planned.file_name
    run = lollop.resume(
        create_run_from_settings(stored_settings(planned.settings, path), "b", path)
    )
    assert run.settings["task.difficulty"] > 0.2
    assert status_of(planned, tmp_path).status.state == "finished"


@piloted
async def test_the_form_for_a_new_run_offers_a_task():
    started = []
    async with dashboard().run_test(size=(120, 60)) as pilot:
        await pilot.app.push_screen(NewRunForm(lambda *chosen: started.append(chosen), None))
        await pilot.press("end")  # the presets of other packages come last
        await until(pilot, "A task's file, or one of run")
        await pilot.press("tab", "home", "enter")
        await answer(pilot, "stairs")
        await until(pilot, "stairs count=40")
        await pilot.press("s")
    assert load_settings(*started[0]).values["fitness"] == "progress"


def test_a_task_is_applied_to_a_creature_from_another_computer(cli, monkeypatch):
    playlist = Playlist([Clip("far", [open_subject(evolve(None).path, None, None)])])
    monkeypatch.setattr(remote, "fetch_source", lambda *_: PlaylistSource(playlist))
    options = "--plain", "--size", "96x64", "-o"
    assert cli("render", "far:run", *options, "a.png").status == 0
    assert cli("render", "far:run", "--task", "hills", *options, "b.png").status == 0
    assert Path("a.png").read_bytes() != Path("b.png").read_bytes()
