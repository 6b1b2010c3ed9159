import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks import gait_weights
from lollop.reading import open_subject
from lollop.replay.gaits import gait_in_words
from lollop.replay.subject import Subject
from lollop.validation.audit import audit
from lollop.worlds.gaits.descriptors import (
    LAND_WEIGHTS,
    PERIOD,
    Gait,
    by_name,
    classify,
    describe_gaits,
    gait_name,
)
from lollop.worlds.gaits.similarity import clusters, most_different
from lollop.worlds.interface import Film
from tests.samples import EXAMPLES, WALKER

BOX = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (0, 0.6) for z in (-0.3, 0.3)])
TIMES = np.append(0, np.linspace(10, 20, 201))


def slide(t):
    return BOX + np.array([0.5 * t, 0, 0])


def hop(t):
    cycle, share = divmod(t, 1.3)
    flight = np.clip(share / 0.8, 0, 1)
    return BOX + np.array([cycle + flight, 2 * flight * (1 - flight), 0])


def roll(t):
    angles = 2 * np.pi * (np.arange(40) / 40 - t / 2.1)
    return np.column_stack(
        [np.cos(angles) + 2 * np.pi * t / 2.1, np.sin(angles) + 1, np.arange(40) % 2 * 0.3]
    )


def walk(t):
    def foot(offset, side):
        cycle, share = divmod(t / 0.9 + offset, 1)
        swing = np.clip(share / 0.4, 0, 1)
        return 0.9 * (cycle + swing - offset), 0.6 * swing * (1 - swing), side

    return np.array([(t, 1, 0), foot(0, 0.1), foot(0.5, -0.1)])


def crawl(t):
    return slide(t) + BOX * (0.3 * np.sin(2 * np.pi * t / 1.7), 0, 0)


MOTIONS = {
    "still": (lambda t: BOX, Gait.STILL, 0),
    "slide": (slide, Gait.SLIDE, 0),
    "crawl": (crawl, Gait.CRAWL, 1.7),
    "walk": (walk, Gait.WALK, 0.9),
    "hop": (hop, Gait.HOP, 1.3),
    "roll": (roll, Gait.ROLL, 2.1),
    "swim": (lambda t: crawl(t) + np.array([0, 2, 0]), Gait.SWIM, 1.7),
    "an early jump": (lambda t: hop(min(t, 2.4)), Gait.ONE_PUSH, 0),
    "a late jump": (
        lambda t: hop(np.clip(t - 13, 0, 1)) * (2, 1, 1) - BOX * (1, 0, 0),
        Gait.ONE_PUSH,
        0,
    ),
}


def described(name, heading=0.0, step=1):
    places = np.array(
        [Rotation.from_euler("y", heading).apply(MOTIONS[name][0](t))[::step] for t in TIMES]
    )
    return describe_gaits([Film(places.astype(np.float32), np.full(places.shape[1], 0.005), 0.05)])[
        0
    ]


@pytest.mark.parametrize("name", MOTIONS)
def test_a_known_motion_gets_its_label_and_period_at_any_heading_and_order_of_parts(name):
    found = described(name)
    assert (found[-1], found[PERIOD]) == pytest.approx(MOTIONS[name][1:], abs=0.02)
    for heading in (0.7, 2.0, np.pi, 4.5):
        assert described(name, heading, -1) == pytest.approx(found, abs=2e-3)


def test_the_descriptors_of_known_motions():
    assert by_name(described("hop"))["gait_air"] == pytest.approx(0.8 / 1.3, abs=0.05)
    assert by_name(described("roll"))["gait_rolling"] == pytest.approx(1, abs=0.02)
    sliding = [
        by_name(described("slide"))[f"gait_{name}"] for name in ("contact", "slip", "straightness")
    ]
    assert sliding == pytest.approx([0.5, 1, 1], abs=1e-4)


def test_like_gaits_cluster_and_a_parade_takes_unlike_ones():
    rows = np.array(
        [described(name, n) for n, name in enumerate(["hop", "hop", "roll", "walk", "roll"])]
    )
    assert clusters(rows).tolist() == [0, 0, 1, 2, 1]
    assert sorted(rows[most_different(rows, 3), -1]) == [Gait.WALK, Gait.HOP, Gait.ROLL]


def sticks(text, **changes):
    subject = Subject.from_text(f"world sticks\n{text}", "", "sticks")
    return Subject(subject.genome, subject.settings.changed(changes))


def example(preset, **changes):
    subject = open_subject(EXAMPLES / f"{preset}.creature", None, None)
    return Subject(subject.genome, subject.settings.changed(changes))


def test_the_audit_passes_steady_walkers(cli):
    assert audit(example("sticks")).passes
    reply = cli("audit", EXAMPLES / "blocks.creature", "--json")
    assert (reply.status, json.loads(reply.out)["flags"]) == (0, [])


def test_the_audit_flags_a_tower_that_falls_over():
    tower = "part0.z angle=0.87\n" + "".join(f"part{n} parent=1\n" for n in range(1, 7))
    assert audit(sticks(tower, **{"motor.amplitude": 0, "physics.settling": 0})).flags == [
        "unfolding"
    ]


def test_the_audit_flags_one_push(cli):
    reply = cli("audit", EXAMPLES / "thesis-i.creature")
    assert reply.status == 1
    assert "one-push: It goes far at first" in reply.out


def test_the_audit_flags_a_fitness_that_needs_this_very_trajectory():
    distance = example("thesis").simulate(False).traits["distance"]
    assert "luck" in audit(example("thesis", fitness=f"distance == {distance!r}")).flags


def test_the_audit_flags_a_crawler_that_needs_this_time_step():
    # The thesis's ground slows a point in every step, so more steps make it stickier.
    assert audit(open_subject(WALKER, None, None)).flags == ["integrator"]
    assert audit(example("thesis", fitness="rank(distance)")).flags == ["integrator"]


def test_the_weights_are_those_of_the_fit_and_agree_with_the_test_sample():
    assert np.array(list(LAND_WEIGHTS.values())) == pytest.approx(gait_weights.fit(), abs=0.02)
    sample = gait_weights.labelled("test")
    assert (
        np.array(list(map(gait_name, classify(sample)))) == sample["model_labelled"]
    ).sum() >= 42


def test_only_a_run_that_records_descriptors_keeps_the_first_rules():
    def label(**changes):
        subject = example("sticks")
        settings = subject.settings.for_new_run(changes).with_descriptors()
        recorded = gait_name(Subject(subject.genome, settings).simulate(False).traits["gait"])
        assert gait_in_words(Subject(subject.genome, settings)).startswith(recorded)
        return recorded

    assert label() == label(descriptors=True, gait_rules=2) == "walk"
    assert label(descriptors=True) == "crawl"
