"""One creature's place in the picture."""

import math
from collections import deque

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.playback.player import Player
from lollop.worlds.interface import Pull
from lollop_viewer.scene import Diagonals, all_solids, solids_of

WAKE = 300  # points of a path that are kept once a creature is tugged


class Lane:
    """Where one playback is put. Only the picture is moved and turned, never the simulation."""

    def __init__(self, playback: Player, number: int) -> None:
        self.playback, self.number = playback, number
        frame, route = playback.frame, playback.route() * (1, 0, 1)
        subject = playback.subject
        self.name = f"#{subject.id}" if subject.record else ""
        self.label = f"{self.name} gen {subject.record.generation}" if subject.record else ""
        self.open = frame.flat != "map"  # a map has directions of its own
        x, _, z = route[-1] - route[0] if self.open and not playback.trials else (1.0, 0.0, 0.0)
        self._rotation = _turn(-math.atan2(z, x))
        self._origin: Floats = route[0] if self.open else np.zeros(3)
        self.middle, self.leeway = 0.0, math.inf  # m across: its line, and how far it may stray
        self.tugged = self.loose = self._held = False
        self._wake: deque[Floats] = deque(maxlen=WAKE)  # its path since it was tugged
        self._diagonals: Diagonals = {}
        offsets = solids_of(frame.layers.values(), self._diagonals).points() - frame.center
        self._radius = float(np.linalg.norm(offsets, axis=1).max(initial=0.0))  # m, at the start
        self.update()

    def reset(self) -> None:
        self.tugged = self._held = False

    def set_loose(self, place: Floats, heading: float) -> None:
        """Out of its lane, and without its own scenery."""
        self._rotation, self._shift, self.loose, self.tugged = _turn(heading), place, True, True
        self._wake.clear()
        self.update()

    def update(self) -> None:
        frame = self.playback.frame
        body = solids_of(frame.layers.values(), self._diagonals)
        scenery = solids_of([] if self.loose else frame.scenery.values(), self._diagonals)
        if not self.tugged:  # or the body would slip under the hand
            self._shift = self._steered(frame.center) - self._rotation @ frame.center
        if frame.floating and not self._held:  # the floor is only drawn, so it gives way
            usual = self._radius - frame.center[1]  # room to turn, or the body would bob
            self._shift[1] = max(usual, -body.bottom(), -scenery.bottom(), 0.0)
        self.center, self.body = self.place(frame.center), body.placed(self._rotation, self._shift)
        if self.playback.lost:  # it stays out of the picture, and of the camera's reckoning
            self.center, self.body = np.array([0.0, 0.0, self.middle]), solids_of([])
        self.solids = self.body
        if self.tugged and not (self._wake and np.abs(self._wake[-1] - self.center).max() < 0.05):
            self._wake.append(self.center)
        if frame.scenery and not self.loose:
            self.solids = all_solids([self.body, scenery.placed(self._rotation, self._shift)])

    def _steered(self, centers: Floats) -> Floats:
        """Where centres of mass are shown: in a race, as far along as they are from home."""
        shown: Floats = (centers - self._origin) @ self._rotation.T
        if self.open and self.leeway < math.inf:
            shown[..., 0] = np.hypot(shown[..., 0], shown[..., 2])
            shown[..., 2] = self.leeway * np.tanh(shown[..., 2] / self.leeway)
        shown[..., 2] += self.middle
        return shown

    def place(self, points: Floats) -> Floats:
        placed: Floats = points @ self._rotation.T + self._shift
        return placed

    @property
    def front(self) -> float:
        """How far along the track its body reaches, in m."""
        return float(self.body.points()[:, 0].max(initial=self.center[0]))

    def trail(self) -> Floats:
        if self.tugged:
            return np.array([*self._wake, self.center])
        return self.center[None] if self.playback.lost else self._steered(self.playback.trail())

    @property
    def merit(self) -> float:
        """For the order of a race."""
        return -1.0 if self.playback.lost else self.playback.distance * (not self.playback.failed)

    @property
    def travel(self) -> str:
        return "lost" if self.playback.lost else f"{self.playback.distance:.1f} m"

    def tug(self, handle: int | None, target: Floats) -> None:
        if not self.tugged:
            self._wake = deque(self.trail(), WAKE)
        self.tugged, self._held = True, handle is not None
        own = (target - self._shift) @ self._rotation
        self.playback.tug(None if handle is None else Pull(handle, own))

    def lure(self, target: Floats) -> None:
        """Unless the user is holding it."""
        if not self._held:
            self.tug(self.playback.frame.lure, target)
            self._held = False


def _turn(angle: float) -> Floats:
    """About the vertical, from x towards z."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])
