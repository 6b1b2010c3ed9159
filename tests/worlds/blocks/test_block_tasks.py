"""Blocks on the courses of tasks."""

import mujoco
import numpy as np
import pytest

import lollop
from lollop.contract import WorldChecks, check_replays
from lollop.numerics.streams import Stream
from lollop.tasks import BUILT_IN
from lollop.worlds.blocks import genome
from lollop.worlds.interface import Pull
from lollop.worlds.status import Status
from lollop.worlds.trials import traits_of
from tests.samples import EXAMPLES, example, world_of

RUNNER = example("blocks")
# A still creature, whose root's neurons report what it senses.
STATUE = "block 0 rigid\nlink top to=1\n{}\nblock 1 x length=0.1\nneuron sum 0 motor=1"
EVERYTHING = {
    "ground": "step height=0.05\nhills count=1 height=0.2 length=2\ngaps count=2 length=1",
    "obstacles": "wall x=5 scatter=0.5",
    "objects": "ball x=1.3 size=0.3\nbox x=2.5 size=0.4 density=0.1",
    "targets": "point x=2\npoint x=4 z=2 speed=0.2",
    "trials": 2,
}


def measured(task, creature=RUNNER, **tables):
    world = world_of("blocks", **({"task": task} if task else {}), **tables)
    results = world.start(creature).finish()
    assert results.ok[0]
    return dict(zip((trait.name for trait in traits_of(world)), results.traits[0], strict=True))


def statue(task, *senses, **tables):
    world = world_of("blocks", task=task, **tables)
    neurons = "\n".join(f"neuron sum {sense}" for sense in senses)
    return world.start(world.from_text(STATUE.format(neurons), ""))


def test_a_level_course_is_the_old_floor():
    old, new = measured(None), measured("run")
    assert {name: new[name] for name in old} == pytest.approx(old, rel=0.02)
    assert new["progress"] == pytest.approx(old["distance"], rel=0.02)
    assert new["air_time"] == pytest.approx(8 * new["airborne"])


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_built_in_task_tells_founders_apart(name):
    run = lollop.evolve("blocks", task=name, seed=1, generations=1, population=6, threads=1)
    assert len(np.unique(run.individuals()["jittered_fitness"])) >= 4


def test_a_runner_climbs_stairs_moves_a_ball_and_reaches_a_target():
    stairs = measured("stairs")
    assert 3 < stairs["progress"] < measured("run")["progress"] and stairs["climb"] > 0.2
    assert measured("dribble")["object_travel"] > 1
    arrived = measured({"targets": "point x=5 radius=1.5"})
    assert arrived["targets_reached"] == 1 and 2 < arrived["time_left"] < 8


def test_the_contract_holds_with_a_task(tmp_path):
    changes = {f"task.{key}": value for key, value in EVERYTHING.items()}
    changes |= {"physics.seconds": 1.2, "physics.settling": 0.2, "brain.warm_up": 0.1}
    checks = WorldChecks("blocks", changes, EXAMPLES / "blocks.creature")
    checks.check_batches()
    checks.check_genomes()
    checks.check_repeats()
    check_replays(checks.run(tmp_path / "run.msgpack", 1).path)


@pytest.mark.parametrize(
    ("task", "senses", "expected"),
    [
        ({"targets": "point x=0 z=-3"}, "heading.0 heading.1 target.1 target.3", [0, 1, 1, 0.25]),
        ({"objects": "box x=-4 size=0.2"}, "object.0 object.1 object.3 heading.0", [-1, 0, 0.2, 1]),
        ({"ground": "step height=-0.1"}, "ground.0 ground.2 touch target.0", [0, -0.4, 1, 0]),
        ({"obstacles": "wall x=1.1 length=0.4"}, "ground.1 ground.2", [0, 1]),
    ],
)
def test_blocks_sense_the_course(task, senses, expected):
    simulation = statue(task | {"variation": 0}, *senses.split())
    simulation.advance(50)
    assert simulation._activity.outputs[:-1] == pytest.approx(expected, abs=0.02)


def test_only_the_senses_that_a_task_feeds_are_bred():
    def sources(**task):
        world = world_of("blocks", **task)
        graphs = [genome.Graph.decode(world.founder(Stream(key))) for key in range(40)]
        neurons = [n for graph in graphs for block in graph.descriptions for n in block.neurons]
        return {genome.SOURCES[i.source] for n in neurons for i in n.inputs if i.source > 10}

    assert sources() == set()
    assert sources(task="gaps") == {"heading", "ground"}
    assert sources(task="dribble") == {"heading", "object", "target"}


def test_muscle_work_is_what_the_motors_put_in():
    """In empty space all of a motor's work goes into its joint's damping."""
    world = world_of("blocks-swim", task="run", physics={"water_density": 0, "time_step": 0.002})
    text = "block 0 rigid\nlink top to=1\nblock 1 x\nneuron wave 0.5 motor=1"
    genome = world.from_text(text, "")
    simulation, lost = world.start(genome), 0.0
    damping = mujoco.MjModel.from_xml_string(world.export(genome, "mjcf")).dof_damping[6]
    simulation.advance(1000)
    for _ in range(4000):
        simulation.advance(1)
        lost += damping * simulation.body.views.qvel[6] ** 2 * 0.002
    work = simulation.finish().traits[0, [t.name for t in traits_of(world)].index("muscle_work")]
    assert work == pytest.approx(lost, rel=0.05) and lost > 10


def test_a_block_that_rests_on_a_wall_touches_it():
    simulation = statue({"obstacles": "wall x=2 length=2 height=0.3"}, "touch")
    simulation.body.views.qpos[[0, 2]] = 2, 0.6
    simulation.advance(10)
    in_the_air = simulation._activity.outputs[0]
    simulation.advance(100)
    assert (in_the_air, simulation._activity.outputs[0]) == (0, 1)


def test_a_long_body_is_born_clear_of_the_course_or_is_too_large():
    snake = "block 0 z length=0.8 width=0.1 height=0.1 repeat=3\nlink front to=0\n"
    snake += "neuron wave 1 motor=1"
    world = world_of("blocks", task={"obstacles": "wall x=1", "ground": "step"})
    blocks = world.start(world.from_text(snake, "")).frame().layers["blocks"]
    assert blocks.centers[:, 0].max() + 0.4 == pytest.approx(0.75)
    world = world_of("blocks", task={"obstacles": "wall x=-1.2"})
    assert world.start(world.from_text(snake, "")).finish().status[0] == Status.TOO_LARGE


@pytest.mark.parametrize("seed", range(4))
def test_nothing_tunnels_through_the_ground_or_a_thin_wall(seed):
    """The creature, a ball and a box are thrown at rough ground that ends in a wall."""
    ground = "hills count=1 length=2\nstairs count=2 length=0.5\ngaps count=1 length=0.5"
    task = {"ground": ground, "obstacles": "wall x=6.5 length=0.1 width=200 height=20"}
    world = world_of("blocks", task=task | {"objects": "ball x=2 size=0.2\nbox x=3 size=0.2"})
    course, dice = world.courses(seed)[0], np.random.default_rng(seed)
    trial = world.start_trial(RUNNER if seed % 2 else world.founder(Stream(seed)), course)
    speeds, farthest = trial.body.views.qvel, 0.0
    for step in range(600):
        if step % 100 == 0:
            for first in (0, len(speeds) - 12, len(speeds) - 6):
                speeds[first : first + 3] = dice.uniform((3, -1, 0), (5, 1, 4))
        trial.advance(1)
        frame = trial.frame()
        blocks = frame.layers["blocks"]
        loose = [frame.scenery[name].centers for name in ("balls", "boxes")]
        x, y, _ = np.vstack([blocks.centers, *loose]).T
        assert (y > np.interp(x, *course.ground.T)).all() and (x < 6.45).all()
        farthest = max(farthest, x.max())
    assert farthest > 6.3 and not trial.failed


def test_a_fast_ball_is_not_the_creature_s_fault():
    simulation = statue({"objects": "ball x=2 size=0.1", "seconds": 1})
    simulation.body.views.qvel[-2] = 400
    assert simulation.finish().ok[0]


def test_a_tugged_creature_goes_on_past_its_trial():
    simulation = statue({"objects": "ball x=2", "seconds": 1, "scatter": 0.1, "trials": 2})
    simulation.tug(Pull(0, np.array([0.0, 2, 0])))
    simulation.advance(300)
    assert simulation.center()[1] > 1 and len(simulation.frame().handles) == 2


def test_the_export_holds_the_course_that_is_drawn():
    world = world_of("blocks", task=EVERYTHING)
    model = mujoco.MjModel.from_xml_string(world.export(RUNNER, "mjcf"))
    scenery = world.start(RUNNER).frame().scenery
    for body, shapes in (("object0", "balls"), ("object1", "boxes")):
        x, y, z = scenery[shapes].centers[0]
        assert model.body(body).pos == pytest.approx([x, -z, y])
    assert model.nmesh == 8


@pytest.mark.parametrize(
    ("preset", "task", "says"),
    [("blocks-swim", "stairs", "In water there is no ground"), ("blocks-follow", "run", "light")],
)
def test_a_task_that_does_not_fit_the_settings_is_refused(preset, task, says):
    with pytest.raises(lollop.LollopError, match=says):
        world_of(preset, task=task)
