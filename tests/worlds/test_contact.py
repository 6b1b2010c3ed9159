"""Coulomb contact between points and a surface."""

import numpy as np
import pytest

from lollop.numerics.jit import no_alloc_kernel
from lollop.numerics.lanes import load, store
from lollop.worlds.contact import with_contact


@no_alloc_kernel
def collide(points, friction):
    block = points[0]
    store(
        block,
        "move",
        with_contact(load(block, "move"), load(block, "gap"), load(block, "normal"), friction),
    )


def test_contact_with_any_surface_keeps_points_outside_and_within_the_friction_cone():
    dice, fields = np.random.default_rng(1), [("move", "f4", (3, 16)), ("normal", "f4", (3, 16))]
    points = np.zeros(1, [*fields, ("gap", "f4", (16,))])
    for _ in range(20):
        move, normal = dice.normal(size=(2, 3, 16))
        normal, gap = normal / np.linalg.norm(normal, axis=0), dice.uniform(0, 0.5, 16)
        points[0] = move, normal, gap
        collide(points, 0.7)
        after = points[0]["move"]
        push = ((after - move) * normal).sum(axis=0)
        assert push == pytest.approx(np.maximum(-gap - (move * normal).sum(axis=0), 0), abs=1e-5)
        slide = move - normal * (move * normal).sum(axis=0)
        kept = np.maximum(1 - 0.7 * push / np.linalg.norm(slide, axis=0), 0)
        assert after - normal * (after * normal).sum(axis=0) == pytest.approx(
            kept * slide, abs=1e-5
        )
