"""A game of tag: creatures that follow a lure share one ground, and become each other's lures."""

import math

import numpy as np

from lollop.errors import InputError
from lollop.numerics.arrays import Floats
from lollop.playback.display_options import DisplayOptions
from lollop.playback.playlist import Clip
from lollop_viewer.lane import Lane
from lollop_viewer.track import Track

PLAYERS_FROM_ONE = 3
RING = 2.5  # m from the middle to where each starts
FARTHEST_LURE, FEAR, HOMING = 3.0, 3.0, 0.25  # m; m of flight at 1 m; m for each m from the middle
TURN_SECONDS = 0.04  # between moves of the lures


class Chase(Track):
    """Each chases the next and flees the one before. Of two, the first only chases."""

    caveat = "A game of tag: these are not the recorded evaluations."

    def __init__(self, act: Clip, staging: DisplayOptions | None = None) -> None:
        alone = len(act.subjects) == 1
        players = Clip(act.title, [*act.subjects] * (PLAYERS_FROM_ONE if alone else 1))
        super().__init__(players, 0.0, DisplayOptions(view=staging.view if staging else None))
        if any(lane.playback.frame.lure is None for lane in self.lanes):
            raise InputError("Only creatures that follow something can chase. Try a walker.")
        self.heading = f"Chase of {len(self.lanes)}"
        self._restart()

    def _restart(self) -> None:
        super().seek(0.0)
        for lane in self.lanes:
            angle = math.tau * lane.number / len(self.lanes)
            place = max(RING, len(self.lanes) / 2) * np.array([math.cos(angle), 0, math.sin(angle)])
            lane.set_loose(place, angle + math.pi * 0.75)

    def seek(self, seconds: float) -> None:
        if seconds < self.time or not seconds:
            self._restart()
        self.run_on(min(seconds, max(self.duration, self.time)) - self.time)

    def run_on(self, seconds: float) -> None:
        if seconds < 0:
            self.seek(max(self.time + seconds, 0.0))
            return
        turns = math.ceil(seconds / TURN_SECONDS - 1e-9)
        for _ in range(turns):
            for lane in self.lanes:
                lane.lure(lane.center + self._way(lane))
            super().run_on(seconds / turns)

    def _way(self, lane: Lane) -> Floats:
        count = len(self.lanes)
        prey, hunter = (self.lanes[(lane.number + side) % count].center for side in (1, -1))
        way = -HOMING * lane.center
        if count > 2 or lane.number == 0:
            way = way + prey - lane.center
        if count > 2 or lane.number == 1:
            away = lane.center - hunter
            way = way + FEAR * away / max(float(away @ away), 0.1)
        level: Floats = way * (1, 0, 1) * FARTHEST_LURE / max(math.hypot(*way), FARTHEST_LURE)
        return level
