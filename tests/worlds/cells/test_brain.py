import numpy as np
import pytest

import lollop
from lollop.numerics.streams import Stream, stream_keys
from lollop.settings.resolve import load_settings
from lollop.worlds.cells.genome import BODY_SIZE
from lollop.worlds.cells.state import MUSCLE
from tests.samples import EXAMPLES, example, traits_of, world_of

# The embryo, a muscle, makes a sensor on each side, and each of those a muscle behind it.
BODY = """gene0 type=0.6 divisions=0 angle=0.25 child=0.15
gene1 type=1 stop=1 divisions=0 angle=0.5 child=0.25
gene2 type=0.6 stop=0
"""
ONE_PAIR = {"pairs": 1, "weight": 1, "frequency": [2, 2]}


def activities(genes, frames=50, **tables):
    """Returns the activity of each nerve in each frame, in a body that its muscles cannot move."""
    tables = {"brain": ONE_PAIR, "muscles": {"contraction": 0}, **tables}
    world = world_of("cells-follow", physics={"least_speed": 0}, **tables)
    simulation, rows = world.start(world.from_text(BODY + genes, "")), []
    for _ in range(frames):
        simulation.advance(1)
        rows.append(simulation._creature.brain["activity"].copy())
    return np.array(rows)


@pytest.mark.parametrize(("alternate", "lag"), [(0, 0), (1, 0.5)])
def test_a_pair_follows_the_rhythm_in_step_or_in_turn(alternate, lag):
    turns = 2 * 0.02 * np.arange(50)[:, None] + 0.1 + (0, lag)
    found = activities(f"brain alternate={alternate}\npair0 rhythm=0.9 phase=0.1 bias=0.75")
    assert found == pytest.approx(np.clip(0.25 + 0.8 * np.sin(2 * np.pi * turns), 0, 1), abs=1e-6)


@pytest.mark.parametrize(
    ("contrast", "left", "active"), [(1, 4, [0]), (1, -4, [1]), (0, 4, [1]), (1, 0, [])]
)
def test_a_gene_decides_which_side_answers_the_brighter_eye(contrast, left, active):
    (found,) = activities(
        f"pair0 contrast={contrast}", 1, light={"left": left}, sensors={"shade": 0}
    )
    assert np.flatnonzero(found > 0.01).tolist() == active


def test_comparing_the_eyes_amplifies_their_difference():
    def contrast(gain):
        return activities("pair0 contrast=1", 1, sensors={"shade": 0, "compare_gain": gain})[0, 0]

    assert contrast(4) == pytest.approx(2 * contrast(2), rel=1e-4)
    assert contrast(2) > 10 * contrast(0) > 0


def test_a_synapse_carries_the_last_frame_s_activity_from_the_mirrored_source():
    genes = "brain alternate=1\npair0 rhythm=1\npair1 source=0.3 weight=1"
    found = activities(genes, brain=ONE_PAIR | {"pairs": 2})
    assert found[1:, [3, 2]] == pytest.approx(found[:-1, :2])
    assert found[:, 0].max() > 0.9


def test_a_muscle_is_no_quicker_than_in_a_twitch():
    world = world_of("cells-follow", brain=ONE_PAIR | {"weight": 100}, physics={"least_speed": 0})
    simulation, lengths = world.start(world.from_text(BODY + "pair0 rhythm=1", "")), []
    for _ in range(40):
        simulation.advance(1)
        lengths.append(simulation.sample().activations)
    changes = np.diff(lengths, axis=0)
    assert (changes.min(), changes.max()) == pytest.approx((-0.65 / 3, 0.65 / 6), abs=1e-6)


def test_a_birth_changes_the_body_or_the_brain_and_reports_where():
    world = world_of("cells-sprint")
    first, second = (world.founder(Stream(key)) for key in (1, 2))
    keys = stream_keys(1, "test", np.arange(200))
    for parents in ([first], [first, second]):
        children, mutations = world.breed([parents] * len(keys), keys)
        changed = world.genes.values(children) != world.genes.values([first])
        in_body, in_brain = changed[:, :BODY_SIZE].any(axis=1), changed[:, BODY_SIZE:].any(axis=1)
        assert not (in_body & in_brain).any()
        assert min(in_body.sum(), in_brain.sum()) > 50
        if len(parents) == 1:
            for row, own in zip(changed, mutations.by_birth(), strict=True):
                assert set(np.flatnonzero(row).tolist()) <= {mutation.place for mutation in own}
                assert len({mutation.place < BODY_SIZE for mutation in own}) <= 1


@pytest.mark.parametrize(
    ("own", "other", "message"),
    [
        ("cells-sprint", "cells-swim", "has 5 pairs of nerves, but brain.pairs is 0"),
        ("cells-sprint", "cells-follow", "has 5 pairs of nerves, but brain.pairs is 3"),
        ("cells-swim", "cells-sprint", "has 0 pairs of nerves, but brain.pairs is 5"),
    ],
)
def test_a_genome_with_another_number_of_pairs_is_refused(own, other, message, cli):
    with pytest.raises(lollop.LollopError, match=message):
        world_of(other).from_text(world_of(own).to_text(example(own)), "mine")
    assert message in cli("run", other, "--from", EXAMPLES / f"{own}.creature").err


def test_a_run_keeps_its_number_of_pairs():
    with pytest.raises(lollop.LollopError, match=r"A run keeps its brain\.pairs"):
        load_settings("cells-follow").changed({"brain.pairs": 4})


def test_the_anatomy_draws_a_line_from_a_nerve_to_every_muscle():
    simulation = world_of("cells-sprint").start(example("cells-sprint"))
    simulation.advance(40)
    layers = simulation.frame().layers
    kinds = simulation._creature.cells["type"][: len(layers["cells"].centers)]
    starts, ends = ({*map(tuple, layers["axons"].ends[:, end])} for end in (0, 1))
    assert ends == {*map(tuple, layers["cells"].centers[kinds == MUSCLE])}
    assert starts <= {*map(tuple, layers["nerves"].centers)}
    assert "nerves" not in simulation.embryo(0).layers


def test_length_and_width_are_those_of_the_body_at_rest():
    world, genome = world_of("cells-sprint", physics={"seconds": 0.1}), example("cells-sprint")
    along, _, across = np.ptp(world.start(genome).frame().layers["cells"].centers, axis=0)
    traits = traits_of(world, genome)
    assert (traits["length"], traits["width"]) == pytest.approx((along, across), abs=1e-5)
    assert along > 2 * across


def test_the_follower_finds_lights_that_it_never_met_but_not_when_blind():
    def approach(blind):
        world = world_of("cells-follow", light={"directions": 5}, sensors={"blind": blind})
        return traits_of(world, example("cells-follow"))["approach"]

    assert approach(False) > max(2 * approach(True), 0.4)


def test_lights_in_several_directions_are_evenly_spaced_and_name_their_trials():
    world = world_of("cells-follow", light={"ahead": 2, "left": 0, "directions": 4})
    simulation, offsets = world.start(example("cells-follow")), []
    start = simulation.center()
    for trial in range(4):
        simulation.advance(trial * simulation.trial_steps() + 1 - simulation.step)
        offsets.append(simulation.frame().scenery["light"].centers[0] - start)
    assert simulation.trials == ("ahead", "left-90", "behind", "right-90")
    expected = np.array([(2, 0, 0), (0, 0, -2), (-2, 0, 0), (0, 0, 2)])
    assert np.array(offsets) == pytest.approx(expected, abs=1e-6)
