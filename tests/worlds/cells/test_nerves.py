import numpy as np
import pytest

from lollop.numerics.streams import Stream
from lollop.worlds.cells import evaluation, nerves, senses
from lollop.worlds.cells.state import MUSCLE, NERVE, SENSOR, STRUCTURE
from tests.reference.cells import lit
from tests.worlds.cells.bench import assembled


def firing(params, creature, frames, flashes):
    """For each cell, the frames in which it fires. `flashes` has the lit sensors, by frame."""
    fired = [[] for _ in range(creature.state["cells"][0])]
    for frame in range(frames):
        creature.cells["light"] = 0
        creature.cells["light"][flashes.get(frame, [])] = 100
        nerves.update_nerves(params, creature)
        nerves.learn(params, creature)
        for cell in np.flatnonzero(creature.cells["fired_at"][: len(fired)] == frame):
            fired[cell].append(frame)
    return fired


@pytest.mark.parametrize(("inputs", "output"), [([], []), ([0], [1]), ([1], [1]), ([0, 1], [])])
def test_xor(inputs, output):
    net = assembled([SENSOR, SENSOR, NERVE], weights=[1, -1, 1], joins=[(0, 2), (1, 2)])
    assert firing(*net, 30, {0: inputs})[2] == output


def test_a_loop_remembers_until_the_same_input_cancels_it():
    # Springs carry signals both ways, so 7 to 11 are a valve: their weights cancel going back.
    ring = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 7), (6, 8)]
    valve = [(7, 9), (7, 10), (8, 10), (8, 11), (9, 0), (10, 0), (11, 0)]
    weights = [1, 1, 1, 1, 1, 1, 1, 1, -1, 1, -1, 1, -2]

    def receiver(flashes):
        kinds, joins = [NERVE] * 12 + [SENSOR], [*ring, *valve, (12, 0)]
        net = assembled(kinds, weights=weights, joins=joins, nerves={"recovery": 0.4})
        return firing(*net, 500, {frame: [12] for frame in flashes})[0]

    assert receiver([]) == []
    assert receiver([0]) == list(range(1, 500, 9))
    assert receiver([0, 90]) == list(range(1, 90, 9))


def test_charge_accumulates_fatigue_follows_and_the_threshold_sinks_with_rest():
    def nerve(flashes, **changes):
        net = assembled([SENSOR, NERVE], joins=[(0, 1)], nerves=changes)
        return firing(*net, 100, {frame: [0] for frame in flashes})[1]

    assert nerve([0, 10, 20], signal=0.35) == [21]
    assert nerve(range(20)) != nerve(range(20), rise=0) == [1, 7, 13, 19]
    assert (nerve([0, 6]), nerve([0, 20])) == ([1, 10], [1, 21])


@pytest.mark.parametrize("relay", [True, False])
def test_a_muscle_only_contracts_must_relax_first_and_relays_if_set_to(relay):
    params, creature = assembled(
        [SENSOR, MUSCLE, NERVE],
        joins=[(0, 1), (1, 2)],
        muscles={"relay": relay},
        nerves={"rise": 0, "fatigue": 2},
    )
    rests = []
    for _ in range(16):
        creature.cells["light"] = 100
        nerves.update_nerves(params, creature)
        rests.append(creature.bundles["rest"][0, :2].tolist())
    flexed = [0, 1 / 3, 2 / 3, 1, *np.linspace(0.9, 0, 10), 0, 0]
    assert np.array(rests) == pytest.approx(np.outer(1 - 0.65 * np.array(flexed), (1, 1)), abs=1e-6)
    assert (creature.cells["fired_at"][2] == 2) == relay


def test_hebbian_learning_strengthens_what_causes_firing_and_weakens_the_rest():
    params, creature = assembled([SENSOR, NERVE], joins=[(0, 1)], nerves={"learning": 0.2})
    firing(params, creature, 100, {frame: [0] for frame in range(0, 100, 20)})
    onward, back = creature.synapses["strength"][:2]
    assert (onward, back) == pytest.approx((2 - 0.8**5, 0.9**5))


def seen(kinds, places, **light):
    params, creature = assembled(kinds, places, light=light)
    senses.sense_light(params, creature)
    return creature.cells["light"][: len(kinds)].tolist()


@pytest.mark.parametrize("kind", [STRUCTURE, NERVE, MUSCLE])
def test_an_eye_behind_a_cell_is_blocked(kind):
    assert seen([SENSOR, kind], [(0, 0), (0.2, 0.04)])[0] == 0
    assert seen([SENSOR, kind], [(0, 0), (0.2, 0.06)])[0] > 0
    assert seen([SENSOR, kind], [(0, 0), (-0.2, 0)])[0] > 0


def test_a_compound_eye_sees_through_itself_and_light_weakens_with_distance():
    assert seen([SENSOR] * 3, [(-1, 0), (0, 0), (1, 0)], ahead=2, range=1) == pytest.approx(
        [0.1, 0.2, 0.5]
    )


@pytest.mark.parametrize("distance", [0.1, 0.7, 3, 100])
def test_shadows_are_those_of_testing_every_cell_from_any_side(distance):
    stream = Stream(1)
    for turn in np.linspace(0, 2 * np.pi, 17):
        places, kinds = 3 * stream.uniforms(200).reshape(100, 2), stream.integers(2, 100) * SENSOR
        light = distance * np.array([np.cos(turn), np.sin(turn)])
        expected = lit(places, kinds, places.mean(axis=0) + light, 0.05) & (kinds == SENSOR)
        assert (
            np.array(seen(kinds, places, ahead=float(light[0]), left=float(light[1]))) > 0
        ).tolist() == expected.tolist()


def test_a_pressure_sensor_fires_when_squeezed_and_not_in_the_light():
    def fires(gap):
        params, creature = assembled(
            [SENSOR, STRUCTURE], [(0, 0), (-0.2, 0)], physics={"stiffness": 0}
        )
        creature.cells["feels_pressure"][0], creature.motion[1, 0] = 1, -gap
        evaluation.advance(params, creature, 20)
        return creature.cells["fired_at"][0] >= 0

    assert [fires(gap) for gap in (0.15, 0.2, 0.3)] == [True, False, False]
