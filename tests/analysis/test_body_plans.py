import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lollop.analysis.body_plans import (
    HEADINGS,
    SAME_PLAN,
    new_plans,
    plan_age,
    shape_distance,
    shape_of,
)

SEEDS = st.integers(0, 1000)


def body(seed, points=10):
    return np.random.default_rng(seed).uniform(-1, 1, (points, 3))


def distance(one, other):
    return shape_distance(shape_of(one), shape_of(other))


@given(SEEDS, st.integers(0, HEADINGS), st.floats(0.1, 10), st.sampled_from([1, -1]))
def test_place_size_heading_mirroring_and_order_do_not_count(seed, heading, size, mirror):
    cosine, sine = np.cos(2 * np.pi * heading / HEADINGS), np.sin(2 * np.pi * heading / HEADINGS)
    turn = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]]) * [mirror, 1, 1]
    assert distance(body(seed), size * body(seed)[::-1] @ turn + 5) == pytest.approx(0, abs=1e-9)


@given(SEEDS, SEEDS)
def test_the_distance_is_symmetric(one, other):
    assert distance(body(one), body(other, 7)) == pytest.approx(distance(body(other, 7), body(one)))


def test_a_nudged_body_or_one_more_point_is_the_same_plan_and_a_stranger_is_not():
    for seed in range(20):
        own = body(seed)
        assert 0 < distance(own, own + 0.05 * body(99)) < SAME_PLAN
        assert 0 < distance(own, np.vstack([own, body(99, 1)])) < SAME_PLAN
        assert distance(own, body(seed + 20)) > SAME_PLAN
    assert distance(np.zeros((0, 3)), body(0, 1)) == 0


def test_slow_change_adds_up_to_a_new_plan_and_a_return_is_one_too():
    slow = [shape_of((1 - share) * body(1) + share * body(2)) for share in np.linspace(0, 1, 50)]
    assert max(map(shape_distance, slow, slow[1:])) < SAME_PLAN / 2
    assert new_plans(slow)
    assert new_plans([slow[0], slow[1], slow[-1], slow[-2], slow[0]]) == [2, 4]


def test_a_plan_is_as_old_as_the_last_stretch_within_the_threshold():
    generations = np.array([9, 19, 29, 39, 49])
    assert plan_age(generations, np.array([0.1, 0.5, 0.1, 0.15, 0.0])) == 20
    assert plan_age(generations, np.array([0.5, 0.5, 0.5, 0.5, 0.0])) == 0
