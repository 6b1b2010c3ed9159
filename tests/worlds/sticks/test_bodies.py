import numpy as np
import pytest

import lollop
from lollop.numerics.streams import Stream, stream_keys
from lollop.worlds.status import Status
from tests.samples import example, traits_of, world_of


@pytest.mark.parametrize("body", [{"parts": [1, 1]}, {"length": [0, 0]}])
def test_a_degenerate_body_is_not_viable_and_can_be_drawn(body):
    world = world_of("sticks", body=body)
    simulation = world.start(example("sticks"))
    results = simulation.finish()
    assert results.status[0] == Status.NOT_VIABLE
    assert np.isfinite(results.traits).all()
    assert np.isfinite(simulation.frame().layers["parts"].ends).all()


@pytest.mark.parametrize("seed", range(10))
def test_a_constrained_body_is_its_own_mirror_image(seed):
    world = world_of("sticks-head")
    nodes = world.start(world.founder(Stream(seed))).frame().handles
    gaps = np.linalg.norm(nodes[:, None] - nodes * (1, 1, -1), axis=2)
    assert gaps.min(axis=1).max() < 1e-6
    assert np.abs(nodes[:, 2]).max() > 1e-3


def test_a_flat_body_is_five_segments_in_a_row_and_keeps_to_its_plane():
    simulation = world_of("sticks-2d").start(example("sticks-2d"))
    simulation.finish()
    nodes = simulation.frame().handles
    assert np.linalg.norm(np.diff(nodes, axis=0), axis=1) == pytest.approx([0.5] * 5)
    assert not nodes[:, 2].any()


def test_a_forked_body_is_a_trunk_and_two_limbs():
    world = world_of("sticks-2d", body={"embryology": "forked"})
    frame = world.start(world.founder(Stream(1))).frame()
    assert np.array_equal(frame.layers["parts"].ends[:, 0], frame.handles[[0, 1, 2, 1, 4]])


@pytest.mark.parametrize("seed", range(6))
def test_an_upright_biped_starts_with_its_centre_of_mass_above_its_feet(seed):
    world = world_of("sticks-biped", body={"parts": [4, 4]})
    simulation = world.start(world.founder(Stream(seed)))
    feet = simulation.frame().handles[3:]
    assert simulation.center()[::2] == pytest.approx(feet.mean(axis=0)[::2], abs=1e-9)
    assert simulation.center()[1] > feet[0, 1]


def test_only_a_constrained_body_can_start_upright():
    with pytest.raises(lollop.LollopError, match="Only a constrained body has limbs"):
        world_of("sticks", body={"upright": True})


def test_time_and_distance_up_end_when_more_than_a_foot_touches():
    world = world_of("sticks-biped", body={"parts": [4, 4], "bend": 30})
    for seed in range(4):
        simulation = world.start(world.founder(Stream(seed)))
        start = last = simulation.center()
        while not simulation.sample().contacts[:3].any():  # the spine's ends and the head
            last = simulation.center()
            simulation.advance(1)
        traits = traits_of(world, world.founder(Stream(seed)))
        assert traits["time_up"] == pytest.approx((simulation.step - 1) * 0.01)
        assert traits["distance_up"] == pytest.approx(np.linalg.norm((last - start)[::2]))
        assert 0 < traits["time_up"] < 5


def test_the_tips_of_an_unconstrained_body_are_its_feet():
    world = world_of("sticks-2d", body={"embryology": "forked"}, motor={"amplitude": 0})
    # The trunk points down, and the legs part by 24° to each side.
    standing = "part0.z angle=0.125\npart1.z angle=0.4\npart3.z angle=0.6"
    up = [traits_of(world, world.from_text(text, ""))["time_up"] for text in (standing, "body")]
    assert up == pytest.approx([28, 0])


def test_a_child_has_runs_of_each_parent_s_genes_and_the_mutations_on_record():
    world, keys = world_of("sticks"), stream_keys(1, "test", np.arange(300))
    mother, father = (np.full(len(example("sticks")) // 2, gene, "<u2") for gene in (2000, 8000))
    children, mutations = world.breed([[mother.tobytes(), father.tobytes()]] * 300, keys)
    for child, own in zip(children, mutations.by_birth(), strict=True):
        crosses, struck = np.zeros((2, len(mother)), bool)
        for kind, place in own:
            (struck if kind else crosses)[place] = True
        expected = np.where(crosses.cumsum() % 2, father, mother)
        assert (np.frombuffer(child, "<u2") == expected)[~struck].all()
    assert (mutations.kinds == 0).sum() / 300 == pytest.approx(3, rel=0.1)
    assert (mutations.kinds > 0).sum() / 300 / len(mother) == pytest.approx(0.04, rel=0.1)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("prat1 length=0.5", "part1"),
        ("part1 lenght=0.5", "length"),
        ("part1 length=1.5", "from 0 to 1"),
        ("part1 length=nan", "from 0 to 1"),
        ("part1 length", "name=value"),
        ("part1 length=0.1 length=0.2", "twice"),
    ],
)
def test_a_mistake_in_the_text_is_refused_with_its_line(line, says):
    with pytest.raises(lollop.LollopError, match=f"mine, line 2: .*{says}"):
        world_of("sticks").from_text(f"world sticks\n{line}", "mine")


def test_a_range_that_runs_backwards_is_refused():
    with pytest.raises(lollop.LollopError, match=r"body\.length runs from 2 down to 1"):
        world_of("sticks", body={"length": [2, 1]})


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"physics.water": True},
        {"motor.strength": 10, "physics.bounce": 0.5, "senses.stimulus": "canals"},
    ],
)
def test_bodies_of_all_sizes_fare_in_a_batch_as_they_do_alone(changes):
    world = world_of("sticks", **{"body.parts": [1, 12], "physics.seconds": 3} | changes)
    genomes = [world.founder(Stream(seed)) for seed in range(35)]  # more than one batch
    together, films = world.film_batch(genomes)
    assert set(together.status) == {Status.OK, Status.NOT_VIABLE}
    assert np.array_equal(world.evaluate(genomes, None, 1).clean.traits, together.traits)
    for genome, traits, film in zip(genomes, together.traits, films, strict=True):
        alone = world.start(genome)
        np.testing.assert_equal(alone.film(), film)
        assert np.array_equal(alone.finish().traits[0], traits)
