"""One creature's evaluation, a step at a time."""

import sys
from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.numerics.lanes import native_width
from lollop.worlds.frame import Frame, Links, Spheres, drawable
from lollop.worlds.interface import Film, Pull, Results, Simulation
from lollop.worlds.springs.batch import Batch
from lollop.worlds.springs.builder import Body
from lollop.worlds.springs.evaluation import Phenotype
from lollop.worlds.springs.packing import Entrant
from lollop.worlds.springs.poses import MEASURES
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import judge

POINT_RADIUS, SPRING_RADIUS = 0.017, 0.0046  # for drawing only: shares of the body's diagonal
TUG_SECONDS = 0.04  # in which a held point covers most of the way to the hand
CONTACT_HEIGHT = 0.005  # m; a resting point hops by a tenth of this
POINT_COLOR = (0.95, 0.80, 0.35)
# From squeezed to half its length as built, through unchanged, to stretched by half.
STRETCHES = (0.5, 1.0, 1.5)
STRETCH_COLORS = np.array([(0.25, 0.55, 1.00), (0.80, 0.82, 0.85), (1.00, 0.35, 0.25)])

_NO_BODY = Body(np.zeros((0, 3)), np.zeros((0, 2), np.int64), np.zeros(0), np.zeros((0, 3)))


class SpringsSimulation(Simulation):
    def __init__(
        self, genome: bytes, phenotype: Phenotype, jitter_key: int | None, settings: SpringsSettings
    ) -> None:
        self.time_step, self.steps = settings.physics.time_step, settings.physics.steps
        self.step = 0
        self._settings = settings
        self._sizes = np.array([phenotype.sizes(genome)])
        self._body = phenotype.body or _NO_BODY
        self._batch = None
        self._pull: Pull | None = None
        built = drawable(self._body.points)
        self._built_lengths = _lengths(built[self._body.ends])
        self._diagonal = max(float(np.linalg.norm(np.ptp(built, axis=0))) if len(built) else 0, 1)
        if phenotype.rig:
            entrant = Entrant(phenotype.rig, jitter_key)
            self._batch = Batch([entrant], settings.physics, native_width())

    def advance(self, steps: int) -> None:
        self.step = min(self.step + max(steps, 0), self.steps)
        if batch := self._batch:
            while self._pull and batch.step < self.step:
                way = self._pull.target - self._points()[self._pull.handle]
                share = min(self.time_step / TUG_SECONDS, 1.0)
                batch.set_displacement(0, self._pull.handle, way * share)
                batch.advance(1)
            batch.advance(self.step - batch.step)

    def tug(self, pull: Pull | None) -> None:
        self._pull, self.steps = pull, sys.maxsize
        if self._batch:
            self._batch.steps = self.steps

    def snapshot(self) -> object:
        return self.step, self._batch.snapshot() if self._batch else None

    def restore(self, snapshot: Any) -> None:
        self.step, saved = snapshot
        if self._batch:
            self._batch.restore(saved)

    def finish(self) -> Results:
        self.step = self.steps
        poses = self._batch.finish() if self._batch else np.zeros((1, 3, MEASURES))
        return judge(poses, self._sizes, self._settings)

    def _points(self) -> Floats:
        return drawable(self._batch.positions(0) if self._batch else self._body.points)

    def film(self) -> Film | None:
        return self._batch.films()[0] if self._batch else None

    def center(self) -> Floats:
        return _mean(self._points())

    def frame(self) -> Frame:
        points = self._points()
        ends, built = points[self._body.ends], self._built_lengths
        stretch = np.divide(_lengths(ends), built, out=np.ones(len(built)), where=built > 0)
        colors = [np.interp(stretch, STRETCHES, channel) for channel in STRETCH_COLORS.T]
        count = len(points)
        thickness, radius = SPRING_RADIUS * self._diagonal, POINT_RADIUS * self._diagonal
        return Frame(
            time=self.step * self.time_step,
            center=_mean(points),
            layers={
                "springs": Links(ends, np.full(len(ends), thickness), np.column_stack(colors)),
                "points": Spheres(points, np.full(count, radius), np.tile(POINT_COLOR, (count, 1))),
            },
            contacts=points[points[:, 1] < CONTACT_HEIGHT],
            handles=points if self._batch else points[:0],
        )


def _mean(points: Floats) -> Floats:
    mean: Floats = points.sum(axis=0) / max(len(points), 1)
    return mean


def _lengths(ends: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    return lengths
