"""A simulation that can be shown at any moment, in any order."""

import math

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.run.replay import Subject

CHECKPOINTS = 120


class Playback:
    """It runs to the end once, which takes milliseconds, and keeps checkpoints to return to."""

    def __init__(self, subject: Subject, jittered: bool = False) -> None:
        self._simulation = simulation = subject.start(jittered)
        self._stride = math.ceil(simulation.steps / CHECKPOINTS)
        self._checkpoints, centers = [], []
        for _ in range(simulation.steps // self._stride + 1):
            self._checkpoints.append(simulation.snapshot())
            centers.append(simulation.frame().center)
            simulation.advance(self._stride)
        self._centers = np.array(centers)
        self.outcome = subject.outcome_of(simulation.finish())
        self.matches_record = subject.matches_record(self.outcome, jittered)
        self.duration = simulation.steps * simulation.time_step
        self.seek(0.0)

    def seek(self, seconds: float) -> None:
        simulation = self._simulation
        self.time = max(0.0, min(seconds, self.duration))
        step = round(self.time / simulation.time_step)
        if not 0 <= step - simulation.step <= self._stride:
            simulation.restore(self._checkpoints[step // self._stride])
        simulation.advance(step - simulation.step)
        self.frame = simulation.frame()

    @property
    def ended(self) -> bool:
        return self.time >= self.duration

    @property
    def distance(self) -> float:
        """Along the ground, from the start."""
        return math.hypot(*(self.frame.center - self._centers[0])[::2])

    def trail(self) -> Floats:
        """Where the centre of mass has been."""
        return self._centers[: self._simulation.step // self._stride + 1]
