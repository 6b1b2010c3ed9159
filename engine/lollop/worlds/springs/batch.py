"""One batch, taken a step at a time: for a replay or a film."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.interface import Film, SampleTimes
from lollop.worlds.springs import physics
from lollop.worlds.springs.packing import POINTS, Entrant, Lineup, Room, pack, packed
from lollop.worlds.springs.poses import MEASURES, film, measure_poses
from lollop.worlds.springs.settings import Physics

FILM_INTERVAL, TOUCHING = 0.2, 0.02  # s; and m, since a point on the ground keeps hopping


class Batch:
    """Up to `width` creatures that move in step."""

    def __init__(self, entrants: Sequence[Entrant], settings: Physics, width: int) -> None:
        self.steps = settings.steps
        self.step, self._time_step = 0, settings.time_step
        self._constants = physics.constants(settings)
        lineup = Lineup.of(entrants, settings.jitter)
        room, self._point_counts = Room.of(lineup, width), lineup.counts[POINTS]
        self.state, self.model = packed(room, pack(lineup, 0, len(entrants), room))
        # At the start, halfway and at the end.
        self._poses = np.zeros((3, len(entrants), MEASURES))
        self._measure(0)

    def advance(self, steps: int) -> None:
        last, halfway = min(self.step + steps, self.steps), self.steps // 2
        if self.step < halfway <= last:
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
        times = SampleTimes.of(self.steps, self._time_step, FILM_INTERVAL)
        counts = self._point_counts
        places = np.empty((len(counts), times.moments + 1, counts.max(), 3), np.float32)
        film(self.state, self.model, self._constants, 0, 0, places[:, :1])
        self.advance(times.first)
        film(self.state, self.model, self._constants, times.first, times.every, places[:, 1:])
        self.step, floors = self.steps, np.full(counts.max(), TOUCHING)
        interval = times.every * self._time_step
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
