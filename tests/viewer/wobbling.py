"""A made-up creature of voxels that bounds along, for tests of how meshes are drawn."""

import itertools
from dataclasses import replace

import numpy as np

from lollop.reading import open_subject
from lollop.worlds.frame import Frame, Mesh, Spheres
from tests.samples import WALKER

TISSUES = np.array([(0.92, 0.30, 0.28), (0.98, 0.70, 0.25), (0.35, 0.70, 0.95), (0.92, 0.90, 0.84)])
SPEED, TARGET = 1.5, np.array([[100.0, 0.1, 0]])


def skin(filled):
    """The lattice's corners, two triangles for each exposed face, and each triangle's voxel."""
    corners = np.argwhere(np.ones(np.add(filled.shape, 1)))
    padded, triangles, voxels = np.pad(filled, 1), [], []
    for voxel, axis, side in itertools.product(np.argwhere(filled), range(3), (1, -1)):
        if not padded[tuple(voxel + 1 + side * np.eye(3, dtype=int)[axis])]:
            square = [(side > 0, u, v) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))][::side]
            places = voxel + np.roll(square, axis, axis=1)
            a, b, c, d = np.ravel_multi_index(places.T, np.add(filled.shape, 1))
            triangles += [(a, b, c), (a, c, d)]
            voxels += [voxel, voxel]
    return corners, np.array(triangles), np.array(voxels)


def wobbling(monkeypatch, shape=(5, 4, 4)):
    """A subject that is simulated as the example walker, and shown as the made-up creature."""
    filled = np.ones(shape, bool)
    filled[1:-1, :2] = filled[:, 0, 1:-1] = filled[:-2, -1] = False
    corners, triangles, voxels = skin(filled)
    tissues = np.select([voxels[:, 1] == shape[1] - 1, voxels[:, 1] >= 2], [2, voxels[:, 0] % 2], 3)
    subject = open_subject(WALKER, None, None)

    def center(simulation):
        return np.array([SPEED * simulation.step * simulation.time_step, shape[1] / 20, 0])

    def frame(simulation):
        seconds = simulation.step * simulation.time_step
        x, y, z = (0.1 * corners - (shape[0] / 20, 0, shape[2] / 20)).T
        stroke = np.sin(14 * seconds)
        bent = x * (1 + stroke * (0.35 - y)), y + 0.05 * (1 + stroke) - 0.5 * stroke * x * x, z
        vertices = np.column_stack(bent) + center(simulation) * (1, 0, 0)
        colors = TISSUES[tissues] * (0.9 + 0.1 * np.sin(14 * seconds + voxels[:, :1]))
        target = Spheres(TARGET, np.array([0.1]), np.array([(0.5, 1.0, 0.5)]))
        layers = {"skin": Mesh(vertices, triangles, colors)}
        whole = Frame(seconds, center(simulation), layers, vertices[vertices[:, 1] < 0.01], TARGET)
        return replace(whole, scenery={"target": target}, lure=0)

    kind = type(subject.start(False))
    monkeypatch.setattr(kind, "center", center)
    monkeypatch.setattr(kind, "frame", frame)
    return subject
