"""Comparing gaits by their descriptors. `rows` always has a column for each of `GAIT_TRAITS`."""

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.gaits.descriptors import Gait, by_name

CLUSTER_RADIUS = 0.35  # in the space of `coordinates`
COMPARED = ("air", "contact", "slip", "rolling", "straightness", "steadiness")  # and the period


def coordinates(rows: Floats) -> Floats:
    """Returns a point for each gait, from 0 to 1 on every axis. A non-traveller lies at 0."""
    gaits = by_name(rows)
    shares = [np.minimum(gaits[f"gait_{name}"], 1.0) for name in COMPARED]
    points = np.column_stack([*shares, gaits["gait_period"] / (1 + gaits["gait_period"])])
    return np.where(gaits["gait"][:, None] > Gait.ONE_PUSH, points, 0.0)


def clusters(rows: Floats) -> Ints:
    """Returns each row's cluster: the first with its label whose founding row is near enough."""
    points, labels, cluster = coordinates(rows), by_name(rows)["gait"], np.full(len(rows), -1)
    while len(left := np.flatnonzero(cluster < 0)):
        near = np.linalg.norm(points[left] - points[left[0]], axis=1) <= CLUSTER_RADIUS
        cluster[left[near & (labels[left] == labels[left[0]])]] = cluster.max() + 1
    return cluster


def most_different(rows: Floats, count: int) -> list[int]:
    """Returns row 0, then each time the row farthest from those chosen, preferring new labels."""
    one_hot_labels = by_name(rows)["gait"][:, None] == np.arange(len(Gait))
    points = np.column_stack([coordinates(rows), one_hot_labels])
    chosen, gaps = [0], np.full(len(rows), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
        if not gaps.max():
            break
        chosen.append(int(gaps.argmax()))
    return chosen
