"""A game of tag: creatures that follow a lure share one ground, and lure one another."""

import math

import numpy as np

from lollop.errors import InputError
from lollop.numerics.arrays import Floats
from lollop.playback.display_options import DisplayOptions
from lollop.playback.playlist import Clip
from lollop_viewer.actor import Actor
from lollop_viewer.stage import PREBUFFER_SECONDS, Stage

COPIES_OF_ONE = 3  # a single creature plays against copies of itself
START_RADIUS, MAX_LURE = 2.5, 3.0  # m: from the middle to each start; from a creature to its lure
REPULSION = 3.0  # m by which a hunter that is 1 m away pushes the lure
CENTERING = 0.25  # m by which the lure is pulled back, for each m from the middle
LURE_SECONDS = 0.04  # between moves of the lures


class Chase(Stage):
    """Each creature chases the next and flees the one before. Of two, the first only chases."""

    tug_notice = "A game of tag: these are not the recorded evaluations."

    def __init__(self, clip: Clip, options: DisplayOptions) -> None:
        subjects = [*clip.subjects] * (COPIES_OF_ONE if len(clip.subjects) == 1 else 1)
        super().__init__(Clip(clip.title, subjects), 0.0, DisplayOptions(view=options.view))
        players = [actor.player for actor in self.actors]
        if any(player.frame.lure is None or not player.can_tug for player in players):
            raise InputError("Only creatures that follow something can chase. Try a walker.")
        self.heading = f"Chase of {len(self.actors)}"
        self._restart()

    def _restart(self) -> None:
        super().seek(0.0)
        radius = max(START_RADIUS, len(self.actors) / 2)
        for actor in self.actors:
            angle = math.tau * actor.number / len(self.actors)
            position = radius * np.array([math.cos(angle), 0, math.sin(angle)])
            actor.roam_from(position, angle + math.pi * 0.75)

    def seek(self, seconds: float) -> None:
        if seconds < self.time or not seconds:
            self._restart()
        self.advance(min(seconds, max(self.duration, self.time)) - self.time)

    def advance(self, seconds: float) -> None:
        if seconds < 0:
            self.seek(max(self.time + seconds, 0.0))
            return
        moves = math.ceil(seconds / LURE_SECONDS - 1e-9)
        for _ in range(moves):
            for actor in self.actors:
                actor.lure(actor.center + self._lure_offset(actor))
            super().advance(seconds / moves)

    def _lure_offset(self, actor: Actor) -> Floats:
        count = len(self.actors)
        prey, hunter = (self.actors[(actor.number + side) % count].center for side in (1, -1))
        offset = -CENTERING * actor.center
        if count > 2 or actor.number == 0:
            offset = offset + prey - actor.center
        if count > 2 or actor.number == 1:
            away = actor.center - hunter
            offset = offset + REPULSION * away / max(float(away @ away), 0.1)
        return offset * (1, 0, 1) * MAX_LURE / max(math.hypot(*offset), MAX_LURE)


def make_stage(clip: Clip, options: DisplayOptions, prebuffer: float = PREBUFFER_SECONDS) -> Stage:
    return Chase(clip, options) if options.chase else Stage(clip, prebuffer, options)
