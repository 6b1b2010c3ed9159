"""Packing creatures into the lanes of a batch, and running it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.lanes import aligned_zeros
from lollop.numerics.streams import uniforms
from lollop.worlds.interface import Film, Shooting
from lollop.worlds.springs import physics
from lollop.worlds.springs.physics import Model, State
from lollop.worlds.springs.poses import MEASURES, film, measure_poses
from lollop.worlds.springs.rig import POINT_RADIX, WAVE_RADIX, Rig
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
        with np.errstate(over="ignore"):  # a body beyond float32 ends as diverged
            self.state = _pack_state(entrants, settings.jitter, width)
            self.model = _pack_model([rig for rig, _ in entrants], len(self.state.points), width)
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
        shooting, counts = (
            Shooting.of(self.steps, self._time_step, FILM_INTERVAL),
            self._point_counts,
        )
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


def _pack_state(entrants: Sequence[Entrant], jitter: float, width: int) -> State:
    records = physics.layout(width)
    points = aligned_zeros(max(len(rig.points) for rig, _ in entrants), records.point)
    waves = aligned_zeros(max(len(rig.waves) for rig, _ in entrants), records.wave)
    keys = np.array([key or 0 for _, key in entrants], np.uint64)
    sizes = np.array([0.0 if key is None else jitter for _, key in entrants])
    shifts = (2.0 * uniforms(keys, 2 * len(points)) - 1.0) * sizes[:, None]
    positions = np.zeros((width, len(points), 3))
    positions[: len(entrants), :, ::2] = shifts.reshape(len(entrants), -1, 2)
    wave_values = waves.view(np.float32).reshape(-1, 3, width)
    for lane, (rig, _) in enumerate(entrants):
        positions[lane, : len(rig.points)] += rig.points
        wave_values[: len(rig.waves), :, lane] = rig.waves
    points["position"] = positions.transpose(1, 2, 0)
    return State(points, waves, aligned_zeros(1, records.origin))


def _pack_model(rigs: Sequence[Rig], point_count: int, width: int) -> Model:
    records = physics.layout(width)
    pair_keys, rows, lanes = _union([rig.pair_keys for rig in rigs])
    pairs = aligned_zeros(len(pair_keys), records.pair)
    pair_values = pairs.view(np.float32).reshape(-1, 4, width)
    pair_values[rows, :3, lanes] = np.concatenate([rig.pairs for rig in rigs])
    pairs["push"] = pairs["steady_push"]

    drive_keys, rows, lanes = _union([rig.drive_keys for rig in rigs])
    drives = aligned_zeros(len(drive_keys), records.drive)
    drives["amplitude"][rows, lanes] = np.concatenate([rig.drives for rig in rigs])

    indices = (
        pair_keys.searchsorted(np.arange(1, point_count + 1) * POINT_RADIX),
        pair_keys % POINT_RADIX,
        pair_keys.searchsorted(drive_keys // WAVE_RADIX),
        drive_keys % WAVE_RADIX,
    )
    return Model(pairs, drives, *(index.astype(np.uint32) for index in indices))


def _union(keys_by_lane: list[Ints]) -> tuple[Ints, Ints, Ints]:
    """The sorted union; and for each key given, its row in the union and its lane."""
    keys = np.concatenate(keys_by_lane)
    union = np.array(sorted(set(keys.tolist())), np.int64)
    lanes = np.arange(len(keys_by_lane)).repeat([len(own) for own in keys_by_lane])
    return union, union.searchsorted(keys), lanes
