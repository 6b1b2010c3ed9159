"""Packing creatures into the lanes of a batch, and running it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.lanes import aligned_zeros
from lollop.worlds.interface import Film, Shooting
from lollop.worlds.springs import physics
from lollop.worlds.springs.packing import Rigs, distinct, fill_lanes
from lollop.worlds.springs.physics import Model, State
from lollop.worlds.springs.poses import MEASURES, film, measure_poses
from lollop.worlds.springs.rig import Rig
from lollop.worlds.springs.settings import Physics

FILM_INTERVAL, TOUCHING = 0.2, 0.02  # s; and m, since a point on the ground keeps hopping


class Entrant(NamedTuple):
    """One evaluation: a body of at least one point, and the stream that jitters it, if any."""

    rig: Rig
    jitter_key: int | None


class Batch:
    """Up to `width` creatures that move in step."""

    def __init__(self, entrants: Sequence[Entrant], settings: Physics, width: int) -> None:
        self.steps = settings.steps
        self.step, self._time_step = 0, settings.time_step
        self._constants = physics.constants(settings)
        self._point_counts = np.array([len(entrant.rig.points) for entrant in entrants])
        self.state, self.model = _pack(entrants, settings.jitter, width)
        # At the start, halfway and at the end.
        self._poses = np.zeros((3, len(entrants), MEASURES))
        self._measure(0)

    def advance(self, steps: int) -> None:
        last, halfway = min(self.step + steps, self.steps), self.steps // 2
        if self.step < halfway <= last or self.step == halfway == 0:
            self._advance_to(halfway)
            self._measure(1)
        self._advance_to(last)

    def finish(self) -> Floats:
        """Run to the end. Gives (creatures, 3, MEASURES): the poses at start, halfway and end."""
        self.advance(self.steps)
        self._measure(2)
        return self._poses.transpose(1, 0, 2)

    def films(self) -> list[Film]:
        """From step 0 to the end."""
        shooting = Shooting.of(self.steps, self._time_step, FILM_INTERVAL)
        counts = self._point_counts
        places = np.empty((len(counts), shooting.moments + 1, counts.max(), 3), np.float32)
        film(self.state, self.model, self._constants, 0, 0, places[:, :1])
        self.advance(shooting.first)
        film(self.state, self.model, self._constants, shooting.first, shooting.every, places[:, 1:])
        self.step, floors = self.steps, np.full(counts.max(), TOUCHING)
        interval = shooting.every * self._time_step
        return [
            Film(np.ascontiguousarray(own[:, :count]), floors[:count], interval)
            for own, count in zip(places, counts, strict=True)
        ]

    def positions(self, lane: int) -> Floats:
        points = self.state.points["position"][: self._point_counts[lane], :, lane]
        with np.errstate(invalid="ignore"):  # opposite infinities, after a blow-up
            positions: Floats = points.astype(float) + self.state.origin["position"][0, :, lane]
        return positions

    def set_displacement(self, lane: int, point: int, displacement: Floats) -> None:
        self.state.points["displacement"][point, :, lane] = displacement

    def snapshot(self) -> tuple[int, list[Records]]:
        return self.step, [array.copy() for array in (*self.state, self._poses)]

    def restore(self, snapshot: tuple[int, list[Records]]) -> None:
        self.step, saved = snapshot
        for array, values in zip((*self.state, self._poses), saved, strict=True):
            array[...] = values

    def _advance_to(self, step: int) -> None:
        if step > self.step:
            physics.advance(self.state, self.model, self._constants, self.step, step)
            self.step = step

    def _measure(self, moment: int) -> None:
        measure_poses(self.state.points, self.state.origin, self._point_counts, self._poses[moment])


def _pack(entrants: Sequence[Entrant], jitter: float, width: int) -> tuple[State, Model]:
    *columns, _ = zip(*(entrant.rig for entrant in entrants), strict=True)
    counts = np.array([list(map(len, column)) for column in columns])
    rigs, records = Rigs._make([*map(np.concatenate, columns), counts]), physics.layout(width)
    most_points, *_, most_waves = counts.max(axis=1).tolist()
    pair_keys, drive_keys = distinct(rigs.pair_keys), distinct(rigs.drive_keys)
    state = State(
        aligned_zeros(most_points, records.point),
        aligned_zeros(most_waves, records.wave),
        aligned_zeros(1, records.origin),
    )
    sizes = most_points, len(pair_keys), len(drive_keys), len(drive_keys)
    model = Model(
        aligned_zeros(len(pair_keys), records.pair),
        aligned_zeros(len(drive_keys), records.drive),
        *(np.empty(size, np.uint32) for size in sizes),
    )
    keys = np.array([key or 0 for _, key in entrants], np.uint64)
    shakes = np.array([0.0 if key is None else jitter for _, key in entrants])
    fill_lanes(rigs, keys, shakes, pair_keys, drive_keys, state, model)
    return state, model
