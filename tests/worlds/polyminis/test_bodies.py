"""Decoding and motion, against cases worked out beforehand and against the plain twin."""

import numpy as np
import pytest

from lollop.numerics.streams import Stream, stream_keys
from lollop.replay.subject import Subject
from lollop.settings.fields import fill
from lollop.settings.resolve import load_settings
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.settings import PolyminisSettings
from lollop.worlds.status import Status
from tests.reference import polyminis as twin
from tests.samples import example, traits_of, world_of

ROOM = "\n".join(["." * 9] * 4 + ["....S...."] + ["." * 9] * 4)
HALF = "1"  # a bias that gives an output of 1 / (1 + 1)


def subject(text, **changes):
    values = {"scenario.map": ROOM, "scenario.steps": 1} | {
        key.replace("__", "."): value for key, value in changes.items()
    }
    settings = load_settings("polyminis", values)
    return Subject(settings.make_world().from_text(text.replace(";", "\n"), ""), settings)


def traits(text, names, **changes):
    outcome = subject(text, **changes).simulate(False)
    return [outcome.traits[name] for name in names.split()]


def squares(text, **changes):
    """Where its cells end up, from the start; x right and y down."""
    simulation = subject(text, **changes).start(False)
    simulation.finish()
    return [complex(x - 4.5, z - 4.5) for x, _, z in simulation.frame().handles]


def comments(text):
    own = subject(text)
    lines = own.settings.make_world().to_text(own.genome).splitlines()
    return [line.partition("# ")[2] or line for line in lines if line.startswith(("cell", "spare"))]


def test_decoding_reproduces_table_1():
    def function(*genes):
        return comments(f"cell - 8 0 0 {' '.join(map(str, genes))}")[0].split()[1]

    first = ["vertical"] * 2 + ["horizontal"] * 2 + ["speed"] * 2 + ["structural"] * 9
    second = ["horizontal+speed"] * 2 + ["vertical+speed"] * 2 + ["structural"] * 11
    assert [function(gene) for gene in range(15)] == first
    assert [function(0b1111, gene) for gene in range(15)] == second
    assert (function(15, 15, 0), function(0b1010_0010)) == ("structural", "horizontal")


def test_a_contradiction_is_ignored_and_unreachable_bytes_are_kept():
    # The third cell's link up and the second's link left lead to squares that are taken.
    body = "cell rd 8 0 0 9; cell dl 8 0 0 9; cell ur 8 0 0 9; cell - 8 0 0 9; cell r 8 0 0 2"
    places = ["0,0", "1,0", "0,1", "1,1"]
    assert comments(body) == [*(f"{place} structural" for place in places), "spare 130 0 2"]
    assert comments(body.replace("cell - ", "cell r "))[-1] == "2,1 horizontal"


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        (f"cell - 8 0 0 0; biases {HALF}", [-1j]),  # thrust 0.5 up, over the threshold of 0.3
        (f"cell - 8 0 0 2; biases -{HALF}", [-1]),
        ("cell - 8 0 0 2; biases 0.4", [0]),  # 0.4 / 1.4 = 0.29
        ("cell r 8 0 0 2; cell - 8 0 0 0; biases 1 3", [-1j, 1 - 1j]),  # the greater thrust wins
        # A lever of 2 squares and a thrust of 0.75: up one, then anticlockwise, as 1.5 > 1.
        ("cell r 8 0 0 9; cell r 8 0 0 9; cell - 8 0 0 0; biases 3", [-1j, -2j, -3j]),
        # A couple: no thrust, and a torque of 0.75 + 0.75 clockwise.
        ("cell rl 8 0 0 9; cell - 8 0 0 0; cell - 8 0 0 0; biases -3 3", [0, 1j, -1j]),
    ],
)
def test_worked_bodies_move_and_turn(text, ends):
    assert squares(text) == ends


def test_thrust_turns_with_the_body_so_a_lever_walks_a_square():
    lever = "cell r 8 0 0 9; cell r 8 0 0 9; cell - 8 0 0 0; biases 3"
    roots = [squares(lever, scenario__steps=steps)[0] for steps in range(1, 5)]
    assert roots == [-1j, -1 - 1j, -1, 0]


@pytest.mark.parametrize(("speed_cells", "moves"), [(0, 1), (1, 2), (2, 3), (3, 3)])
def test_speed_is_capped_at_3(speed_cells, moves):
    body = "cell d 8 0 0 2;" + "cell d 8 0 0 4;" * speed_cells
    assert traits(f"{body} biases 1", "moves speed_cells") == [moves, speed_cells]


def test_the_stop_rules():
    runner, names = "cell - 8 0 0 2; biases 1", "distance collisions goal time to_goal"
    assert traits(runner, names, scenario__steps=50) == [4, 2, 0, 50, 0]
    assert traits(runner, names, scenario__steps=9, scenario__stop_after=0) == [4, 5, 0, 9, 0]
    assert traits(runner, names, scenario__steps=50, energy__budget=0.11) == [2, 0, 0, 50, 0]
    arrives = traits(runner, names, scenario__steps=50, scenario__map="S..G")
    assert arrives == pytest.approx([3, 0, 1, 2 + 1 / 3, 0])
    assert traits(runner, names, scenario__steps=50, scenario__map="S.#G\n....") == [1, 2, 0, 50, 4]


def test_a_shape_is_matched_from_the_root():
    body = "cell rd 8 0 0 9; cell - 8 0 0 9; cell - 8 0 0 9"
    assert traits(body, "shape_match", target__shape="#S#\n..#") == pytest.approx([2 / 5])


EVERYTHING = {
    "translation.table": "1 2 vertical\n1 2 horizontal\n1 1 speed\n1 1 color-sensor+touch-sensor\n"
    "1 1 color-actuator\n2 7 horizontal+vertical+speed",
    "translation.gene_bits": 3,
    "scenario.stimuli": ["clock", "x", "y", "goal-x", "goal-y", "orientation", "last-move"],
    "scenario.width": 21,
    "scenario.height": 15,
    "scenario.generators": "scatter 20 2\ntiles 3 rtg.\ngoal 16 2 2 2\nwall 12 8 1 1",
    "scenario.steps": 30,
    "energy.budget": 9,
    "limits.cells": 9,
}


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("polyminis", EVERYTHING),
        ("polyminis-maze", {}),
        ("polyminis-tiles", {"scenario.steps": 20}),
    ],
)
def test_the_kernel_agrees_with_the_twin(preset, changes):
    settings, keys = load_settings(preset, changes), stream_keys(1, "test", np.arange(300))
    world, arena = settings.make_world(), Arena.of(fill(PolyminisSettings, settings.values))
    founders = [world.founder(Stream(key)) for key in keys.tolist()]
    genomes = founders + world.breed(list(zip(founders, founders[::-1], strict=True)), keys).genomes
    results, names = world.evaluate(genomes, keys, 2).clean, [trait.name for trait in world.traits]
    for genome, status, row in zip(genomes, results.status, results.traits, strict=True):
        label, expected = twin.evaluate(
            genome, arena.squares.tolist(), arena.start, settings.values
        )
        assert Status(status).label == label
        if expected:
            found = {name: row[names.index(name)] for name in expected}
            assert found == pytest.approx(expected, rel=1e-6, abs=1e-6)
    reached = dict(zip(names, results.traits[results.ok].max(axis=0), strict=True))
    assert min(reached["turns"], reached["collisions"], reached["distance"]) > 3
    assert changes is not EVERYTHING or (reached["goal"], len(set(results.status))) == (1, 4)


SPIRAL = """world polyminis
color 1 1 1
cell u 8 0 0 15 0
cell - 8 0 0 15 2
neuron -0.016 0 -1 0 0 -> 30 0
neuron -0.024 -1 0 0 0 -> 0 30
neuron 0.948 30 0 0 0 -> -0.66 0.228
neuron -0.923 0 30 0 0 -> -0.817 -0.58
"""


def test_a_spiral_winds_and_stripes_do_not():
    world = world_of("polyminis-explore")
    spiral = traits_of(world, world.from_text(SPIRAL, ""))
    stripes = traits_of(world, example("polyminis-explore"))
    assert (spiral["visited"], spiral["winding"] > 8) == (451, True)
    assert (stripes["visited"] > 400, stripes["winding"] < 2) == (True, True)
