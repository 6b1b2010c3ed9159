"""Runs one spring creature step by step, and draws it, for replays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints, Records
from lollop.numerics.lanes import native_width
from lollop.numerics.portable import TAU, sin_turns
from lollop.tasks.course import Course, ground_heights
from lollop.worlds.compiled import BodySample, CompiledSimulation
from lollop.worlds.frame import Frame, Links, Shapes, Spheres, drawable
from lollop.worlds.interface import Film, Pull
from lollop.worlds.scenery import scenery
from lollop.worlds.springs.batch import SimdBatch
from lollop.worlds.springs.builder import Builder, SpringBody
from lollop.worlds.springs.contact_batch import TerrainBatch, level_batch
from lollop.worlds.springs.packing import BodyInput
from lollop.worlds.springs.phenotypes import Phenotype, sizes_of
from lollop.worlds.springs.scoring import Thresholds, score
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import MEASURES, TRAIT_LIMIT, TRAITS, add_task_traits
from lollop.worlds.trials import TASK_TRAITS

POINT_RADIUS, SPRING_RADIUS = 0.017, 0.0046  # for drawing only: shares of the body's diagonal
TUG_SECONDS = 0.04  # the time in which a dragged point covers most of the way to the mouse
CONTACT_HEIGHT = 0.005  # m; a resting point hops by a tenth of this
POINT_COLOR = (0.95, 0.80, 0.35)
# A spring's colour shows its length as a share of its length as built.
STRETCHES = (0.5, 1.0, 1.5)
STRETCH_COLORS = np.array([(0.25, 0.55, 1.00), (0.80, 0.82, 0.85), (1.00, 0.35, 0.25)])

_NO_BODY = SpringBody(np.zeros((0, 3)), np.zeros((0, 2), np.int64), np.zeros(0), np.zeros((0, 3)))


class SpringsSimulation(CompiledSimulation):
    drag_interval, trait_limit = 1, TRAIT_LIMIT

    def __init__(
        self,
        genome: bytes,
        phenotype: Phenotype,
        jitter_key: int | None,
        settings: SpringsSettings,
        course: Course | None = None,
    ) -> None:
        """On a task's `course`, the jitter comes from that course's key."""
        traits = TRAITS + TASK_TRAITS if course else TRAITS
        super().__init__(traits, settings.physics.time_step, settings.physics.steps)
        self._settings, self._course = settings, course
        self._sizes = sizes_of([phenotype], [genome])[0]
        self._body = Builder(settings).build(genome) or _NO_BODY
        self._batch: SimdBatch | None = None
        built = drawable(self._body.points)
        self._built_lengths = _lengths(built[self._body.ends])
        self._diagonal = max(float(np.linalg.norm(np.ptp(built, axis=0))) if len(built) else 0, 1)
        if phenotype.model and course:
            self._batch = TerrainBatch(
                [phenotype.model], [course], settings.physics, native_width()
            )
        elif phenotype.model:
            inputs = [BodyInput(phenotype.model, jitter_key)]
            self._batch = level_batch(inputs, settings.physics, native_width())

    @property
    def failed(self) -> bool:
        return self._batch is None

    def run_until(self, step: int) -> None:
        if self._batch:
            self._batch.step, self._batch.steps = self.step, self.steps  # after a restore or tug
            self._batch.advance(step - self.step)

    def drag(self, pull: Pull, steps: int) -> None:
        if self._batch:
            gap = pull.target - self._points()[pull.handle]
            share = min(self.time_step / TUG_SECONDS, 1.0)
            self._batch.state.points["displacement"][pull.handle, :, 0] = gap * share

    def state_arrays(self) -> Sequence[Records]:
        return self._batch.state_arrays() if self._batch else []

    def measure(self, result: Any) -> None:
        measurements = self._batch.finish()[0] if self._batch else np.zeros((3, MEASURES))
        score(measurements, self._sizes, Thresholds.of(self._settings), result)
        if isinstance(self._batch, TerrainBatch):
            add_task_traits(self._batch.changing.traits[0], result)

    def film(self) -> Film | None:
        if not self._batch:
            return None
        self._batch.step, self.step = self.step, self.steps
        return self._batch.films()[0]

    def _points(self) -> Floats:
        return drawable(self._batch.positions(0) if self._batch else self._body.points)

    def center(self) -> Floats:
        points = self._points()
        center: Floats = points.sum(axis=0) / max(len(points), 1)
        return center

    def _touching(self, points: Floats) -> Bools:
        ground = ground_heights(self._course.ground, points[:, 0]) if self._course else 0.0
        return np.asarray(points[:, 1] - ground < CONTACT_HEIGHT)

    @cached_property
    def _waves(self) -> tuple[Floats, Ints]:
        """The distinct pairs of start and rate, and the index of each spring's pair."""
        waves, indices = np.unique(self._body.fluctuations[:, 1:], axis=0, return_inverse=True)
        return waves, indices.ravel()

    def sample(self) -> BodySample:
        """A spring's activation is the change of its rest length, as a share of that length."""
        (waves, indices), time, points = self._waves, self.step * self.time_step, self._points()
        sines = np.array(
            [sin_turns(start / 2 + rate * time / TAU) for start, rate in waves.tolist()]
        )
        amplitudes = self._settings.physics.stroke * np.abs(self._body.fluctuations[:, 0])
        return BodySample(points, self._touching(points), amplitudes * sines[indices])

    def frame(self) -> Frame:
        points = self._points()
        ends, built = points[self._body.ends], self._built_lengths
        stretch = np.divide(_lengths(ends), built, out=np.ones(len(built)), where=built > 0)
        colors = [np.interp(stretch, STRETCHES, channel) for channel in STRETCH_COLORS.T]
        count = len(points)
        thickness, radius = SPRING_RADIUS * self._diagonal, POINT_RADIUS * self._diagonal
        layers: dict[str, Shapes] = {
            "springs": Links(ends, np.full(len(ends), thickness), np.column_stack(colors)),
            "points": Spheres(points, np.full(count, radius), np.tile(POINT_COLOR, (count, 1))),
        }
        shapes = scenery(self._course, score=None) if self._course else {}  # it has no targets
        return self.make_frame(layers, points[self._touching(points)], points, scenery=shapes)


def _lengths(ends: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    return lengths
