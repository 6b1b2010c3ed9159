import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest

import lollop
from lollop.numerics.streams import Stream, stream_keys
from lollop.worlds.blocks import brain, wiring
from lollop.worlds.blocks.body import grow
from lollop.worlds.blocks.breeding import MUTATION_KINDS, reachable
from lollop.worlds.blocks.genome import FUNCTIONS, Graph
from lollop.worlds.blocks.mjcf import mjcf
from lollop.worlds.blocks.notation import from_text
from lollop.worlds.status import Status
from tests.samples import example, traits_of, world_of

CHAIN = """
block 0 z length=0.4 width=0.2 height=0.1 repeat=3
  link front to=0 scale=0.5
  neuron wave 1 motor=1
"""
TREE = """
block 0 yz length=0.8 width=0.1 height=0.1 repeat=3
  link left to=0 scale=0.5
  link right to=0 scale=0.5
"""
CENTIPEDE = """
block 0 rigid length=0.4 width=0.2 height=0.1 repeat=2
  link front to=0
  link left to=1
  link right to=1 mirror=1
block 1 z length=0.2 width=0.1 height=0.1
  link left to=2
  neuron wave 1 motor=1
block 2 rigid length=0.1 width=0.1 height=0.1
"""


def centers(text):
    return sorted(
        tuple(round(each, 6) for each in block.center) for block in grow(from_text(text, ""), 40)
    )


def started(text, preset="blocks", **tables):
    world = world_of(preset, **tables)
    return world.start(world.from_text(text, ""))


def test_a_link_to_itself_grows_a_chain_that_tapers():
    assert centers(CHAIN) == [(0, 0, 0), (0.3, 0, 0), (0.45, 0, 0)]


def test_two_such_links_grow_a_tree():
    twigs = [(x, y, 0) for x in (-0.125, 0.125) for y in (-0.25, 0.25)]
    assert centers(TREE) == sorted([(0, 0, 0), (0, 0.25, 0), (0, -0.25, 0), *twigs])


def test_a_limb_is_repeated_on_each_segment_and_mirrored():
    limbs = [(x, y, 0) for x in (-0.1, 0, 0.3, 0.4) for y in (-0.2, 0.2)]
    assert centers(CENTIPEDE) == sorted([(0, 0, 0), (0.4, 0, 0), *limbs])


def test_mujoco_gets_the_body_that_grew_and_mirrored_limbs_move_as_mirror_images():
    simulation = started(CENTIPEDE, "blocks-swim")
    start = simulation.frame().handles
    x, up, right = (start - start[0]).round(6).T.tolist()
    assert sorted(zip(x, np.negative(right), up, strict=True)) == centers(CENTIPEDE)
    simulation.advance(35)
    places = simulation.frame().handles
    assert np.abs(places - start).max() > 0.03
    assert np.linalg.norm(places[:, None] - places * (1, 1, -1), axis=2).min(axis=1).max() < 1e-6
    assert np.linalg.norm(places[1] - places[0]) == pytest.approx(0.4)  # the rigid joint


def test_joints_keep_to_their_limits_and_are_as_strong_as_their_smaller_block():
    simulation = started(
        CHAIN.replace("0.5", "0.8").replace("wave 1", "saw 5"), joints={"limit": 30}
    )
    angles = []
    for _ in range(500):
        simulation.advance(1)
        angles.append(np.degrees(simulation.body.views.qpos[7:]))
    assert 20 < np.abs(angles).max() < 33
    model = mujoco.MjModel.from_xml_string(mjcf(simulation._blocks, world_of("blocks")._settings))
    assert model.actuator_forcerange[:, 1] == pytest.approx(
        4000 * 0.008 * 0.8 ** np.array([3, 6]), 1e-5
    )


def outputs(text, steps):
    wired = wiring.wire(grow(from_text(text, ""), 40), 1.0)
    mind, rows = wiring.new_activity(wired), []
    for step in range(steps):
        brain.update_neurons(wired, mind, step / 4, 0.25)
        rows.append(mind.outputs.copy())
    return np.array(rows)


@pytest.mark.parametrize(
    ("source", "arrivals"), [("parent", [0, 1, 2, 3, 4]), ("front", [4, 3, 2, 1, 0])]
)
def test_a_signal_crosses_a_block_a_step(source, arrivals):
    links = [f"link front to={n + 1}" for n in range(4)] + [""]
    inputs = ["1" if arrival == 0 else f"{source}.0" for arrival in arrivals]
    text = "\n".join(f"block {n} z\n{links[n]}\nneuron sum {inputs[n]}" for n in range(5))
    assert outputs(text, 6).argmax(axis=0).tolist() == arrivals


# Three steps of a quarter of a second, with the inputs 0.5, 1 and -2.
EXPECTED = {
    "wave": [-2, -2.5, -2],
    "saw": [-2.5, -2.25, -2],
    "oscillator": [-1.5, -2, -2.5],
    "integrate": [0.375, 0.75, 1.125],
    "differentiate": [0.6, 0, 0],
    "smooth": [1.5 * (1 - 6**-n) for n in (1, 2, 3)],
} | {
    name: [value] * 3
    for name, value in {
        "sum": -0.5,
        "product": -1.5,
        "divide": -1.5,
        "threshold": 0,
        "greater": 0,
        "sign": -2,
        "min": -1.5,
        "max": -1,
        "abs": -0.5,
        "if": 1,
        "interpolate": -1.25,
        "memory": 0.5,
        "sin": -(0.5**0.5),
        "squash": -1 / 3,
    }.items()
}


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_neuron_function(function):
    found = outputs(f"block 0 z\nneuron {function} 0.5 1 -2", 3)[:, 0]
    assert found == pytest.approx(EXPECTED[function], abs=1e-6)


def test_blocks_sense_their_angle_the_ground_and_the_light():
    text = (
        "block 0 rigid\nlink top to=1\nneuron sum touch\nneuron sum light.0\nneuron sum light.1\n"
    )
    text += "block 1 x\nneuron sum touch\nneuron sum 0.5 motor=1\nneuron sum angle.0"
    simulation = started(text, light={"distance": 100, "spread": 90})
    simulation.advance(1500)
    assert simulation._activity.outputs == pytest.approx([1, 0, 1, 0, 0.5, 0.5], abs=0.15)


@pytest.mark.parametrize(
    ("text", "legal", "status"),
    [
        (CENTIPEDE, {}, Status.OK),
        (CENTIPEDE, {"blocks": 9}, Status.TOO_LARGE),
        (CENTIPEDE, {"span": 0.79}, Status.TOO_LARGE),
        (CENTIPEDE, {"side": [0.11, 1]}, Status.NOT_VIABLE),
        (CENTIPEDE, {"proportion": 3.9}, Status.NOT_VIABLE),
        (CENTIPEDE.replace("rigid length=0.1", "rigid length=0.31"), {}, Status.NOT_VIABLE),
        (CENTIPEDE.replace("motor=1", ""), {}, Status.NOT_VIABLE),
    ],
)
def test_legality(text, legal, status):
    simulation = started(text, legal=legal, physics={"seconds": 0.1})
    assert simulation.finish().status[0] == status
    assert len(simulation.frame().layers["blocks"].centers) > 1


def test_falling_over_earns_nothing():
    tower = "block 0 rigid length=0.1 width=0.1\nlink top to=1\n"
    tower += "block 1 y length=0.7 width=0.1 height=0.1\n"
    simulation = started(tower + "neuron sum 1 motor=1", brain={"warm_up": 0.3})
    start, results = simulation.center(), simulation.finish()
    assert np.linalg.norm((simulation.center() - start)[::2]) > 0.2
    assert results.traits[0, 0] < 0.01


def test_a_blow_up_is_a_status_and_leaves_no_trace(capfd):
    world = world_of(
        "blocks-swim",
        joints={"strength": 1e7, "give": 0.1, "inertia": 0.001},
        physics={"density": 1},
    )
    assert world.start(example("blocks-swim")).finish().status[0] == Status.DIVERGED
    assert (capfd.readouterr(), list(Path().iterdir())) == (("", ""), [])


@pytest.mark.parametrize("preset", ["blocks", "blocks-run", "blocks-swim"])
def test_the_champion_keeps_its_speed_at_half_the_time_step(preset):
    step = world_of(preset)._params.time_step
    usual, fine = (
        traits_of(world_of(preset, physics={"time_step": step / n}), example(preset))
        for n in (1, 2)
    )
    assert fine["distance"] > 0.5 * usual["distance"] > 1


def test_mating_mixes_two_graphs_and_leaves_nothing_unreachable():
    world, keys = world_of("blocks"), stream_keys(1, "test", np.arange(300))
    ours, theirs = (
        world.from_text(text, "")
        for text in (
            CENTIPEDE,
            CENTIPEDE.replace("width=0.1", "width=0.8").replace("width=0.2", "width=0.8"),
        )
    )
    children, mutations = world.breed([[ours, theirs]] * 300, keys)
    assert set(mutations.kinds) == set(range(len(MUTATION_KINDS)))
    mixed = set()
    for graph, own in zip(map(Graph.decode, children), mutations.by_birth(), strict=True):
        assert len(reachable(graph)) == len(graph.descriptions)
        if {each.size[1] > 50 for each in graph.descriptions} == {True, False}:
            mixed.add(MUTATION_KINDS[own[0].kind])
    assert mixed == {"crossover", "graft"}


def children_of(text, **tables):
    world = world_of("blocks", physics={"seconds": 0.02}, **tables)
    parents = [[world.from_text(text, "")]] * 100
    return world, world.breed(parents, stream_keys(1, "test", np.arange(100))).genomes


def test_scaling_resizes_all_blocks_alike_unless_the_body_is_frozen():
    text = "block 0 z length=0.8 width=0.4 height=0.4\nlink left to=1\n"
    text += "block 1 z length=0.4 width=0.2 height=0.2\nneuron wave 1 motor=1"
    breeding = {"scaling": 1, "tuning": 1, "rewiring": 0, "reshaping": 0}
    sizes, frozen = (
        np.array([[node.size for node in Graph.decode(child).descriptions] for child in children])
        for _, children in (
            children_of(text, breeding=breeding),
            children_of(text, breeding=breeding, freeze=["body"]),
        )
    )
    assert sizes[:, 0] / sizes[:, 1] == pytest.approx(2, rel=0.12)  # sizes are whole centimetres
    assert sizes[:, 0, 0].min() < 65 < 95 < sizes[:, 0, 0].max()
    assert (frozen == [(80, 40, 40), (40, 20, 20)]).all()


def test_an_illegal_child_is_bred_again():
    legal = []
    for tries in (1, 20):
        world, children = children_of(CENTIPEDE, breeding={"tries": tries, "reshaping": 2})
        legal.append(world.evaluate(children, None, 1).clean.ok.mean())
    assert (legal[0] < 0.8, legal[1]) == (True, 1)


def test_a_joint_with_trapezoidal_damping_slows_as_it_should_even_with_long_steps():
    def error(trapezoidal):
        physics = {"time_step": 0.02, "gravity": 0, "trapezoidal": trapezoidal}
        world = world_of("blocks", physics=physics, joints={"strength": 1e6})
        model = mujoco.MjModel.from_xml_string(world.export(world.from_text(CHAIN, ""), "mjcf"))
        model.actuator_gainprm[:] = model.actuator_biasprm[:] = 0
        data = mujoco.MjData(model)
        data.qvel[6] = 1
        mujoco.mj_step(model, data)
        return abs(data.qvel[6] - np.exp(-0.02 / 0.03))  # joints.inertia is 0.03 s

    assert error(True) < 0.02 < 0.08 < error(False)


def test_with_a_contact_time_of_two_steps_a_body_sinks_as_deep_at_half_the_step():
    def depth(step, **physics):
        lying = CHAIN.replace("wave 1", "wave 0").replace("scale=0.5", "")
        simulation = started(lying, physics={"time_step": step, **physics})
        simulation.advance(round(1 / step))
        return 0.05 - simulation.body.views.qpos[2]

    assert depth(0.01, contact_time=0.04) == pytest.approx(depth(0.02), rel=0.01)
    assert depth(0.01) < 0.5 * depth(0.02)


def test_most_founders_are_legal():
    world = world_of("blocks", physics={"seconds": 0.02})
    assert (
        world.evaluate([world.founder(Stream(key)) for key in range(50)], None, 1).clean.ok.mean()
        > 0.9
    )


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("block 0 z\nlink front to=1", "line 2: There is no block 1"),
        ("block 0 z\nblock 2 z", "line 2: .*this one is 1"),
        ("block 0 z\nlink frnt to=0", "line 2: .*'front'"),
        ("block 0 z length=3", "line 1: length is a number from 0.01 to 2.55"),
        ("block 0 z\nneuron wave 9", "line 2: A weight is a number from -5 to 5"),
        ("neuron wave 1", "line 1: .*Put a block line"),
        ("", "line 1: There is no block"),
    ],
)
def test_a_mistake_in_the_text_is_refused_with_its_line(text, says):
    with pytest.raises(lollop.LollopError, match=says):
        from_text(text, "mine")


def tiny_run():
    return lollop.evolve(
        "blocks", seed=1, generations=1, population=4, settings={"physics.seconds": 1}
    )


def test_the_exported_body_loads_in_mujoco(cli, finished):
    run = tiny_run()
    model = mujoco.MjModel.from_xml_string(cli("export", run.path, "--format=mjcf").out)
    traits = run.simulate().traits
    assert (model.nbody - 1, model.nu) == (traits["blocks"], traits["motors"])
    assert model.body_mass.sum() == pytest.approx(traits["mass"], 1e-4)
    assert "springs has no mjcf form" in cli("export", finished.path, "--format=mjcf").err


def test_a_run_from_another_mujoco_opens_and_says_so(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(type(world_of("blocks")), "platform", lambda _: "MuJoCo 3.0.0 on Linux vax")
        run = tiny_run()
    assert cli("show", run.path, "best").status == 0
    reply = cli("render", run.path, "--out=a.png", "--plain")
    assert reply.status == 0
    assert "made with MuJoCo 3.0.0 on Linux vax" in reply.err
    assert "fork it" in cli("resume", run.path, "--generations=2").err
    assert cli("fork", run.path, "--generations=1").status == 0


def test_mujoco_is_imported_only_to_simulate_blocks():
    code = (
        "import sys, lollop.settings.resolve as s; "
        "s.load_settings('blocks').make_world().platform(); "
        "import lollop; lollop.simulate('', seconds=1); sys.exit('mujoco' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
