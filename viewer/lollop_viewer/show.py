"""All that a window shows and remembers, without the window."""

import math
import time
from dataclasses import dataclass

import numpy as np

from lollop.errors import LollopError
from lollop.numerics.arrays import Floats
from lollop.playback.display_options import DisplayOptions
from lollop.playback.playlist import SECONDS_AN_ANCESTOR, PlaylistSource
from lollop_viewer import look
from lollop_viewer.camera import MODES, Lens, Mode
from lollop_viewer.chase import Chase
from lollop_viewer.lane import Lane
from lollop_viewer.scene import Rods, Scene
from lollop_viewer.track import Track

SPEEDS = (1 / 16, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
STEP_SECONDS = 0.04
NEWS_EVERY, REMARK_SECONDS, SCOUTING_A_FRAME = 0.2, 4.0, 0.003
GRASP = 0.045  # how near a click must be to a handle, as a share of the picture's height


@dataclass
class Hand:
    lane: Lane
    handle: int
    depth: float
    target: Floats


class Show:
    def __init__(
        self,
        programme: PlaylistSource,
        size: tuple[int, int],
        mode: Mode | None,
        chase: bool = False,
        staging: DisplayOptions | None = None,
    ) -> None:
        self.programme, self.size = programme, size
        self.speed, self.backwards, self.helping = 1.0, False, False
        self.problem: str | None = None
        self.remark: str | None = None
        self.hand: Hand | None = None
        self.act = 0
        self._kind, self._staging = Chase if chase else Track, staging or DisplayOptions()
        self.track: Track = self._kind(programme.bill.acts[0], staging=self._staging)
        self.camera = self.track.camera(mode)
        self._asked_at = self._remarked_at = time.monotonic()
        self._begin()

    def _begin(self) -> None:
        self.playing, self.backwards, self.hand = True, False, None
        self._played, self._lingering = 0.0, False
        if self._staging.trial and not self._staging.grow:
            self.track.seek(self.track.first.span_of(self._staging.trial)[0])
        self.aim(math.inf, even_if_free=True)

    def _open(self, act: int) -> None:
        self.act, self.track = act, self._kind(self.programme.bill.acts[act], staging=self._staging)
        self._begin()

    @property
    def lens(self) -> Lens:
        return self.camera.lens(*self.size)

    @property
    def moving(self) -> bool:
        return self.playing and (self.backwards or not self.track.ended)

    def scene(self, lens: Lens) -> Scene:
        if self.hand and self.hand.handle >= len(self.hand.lane.playback.frame.handles):
            self.hand = None  # the creature has blown up
        if not (hand := self.hand):
            return self.track.scene(lens)
        held = hand.lane.place(hand.lane.playback.frame.handles[hand.handle])
        ends = np.array([(held, hand.target), (hand.target, hand.target)])
        grip = 1.2 * hand.lane.body.rods.radii.max(initial=0.02 * lens.size)
        radii = np.array([0.005 * lens.size, grip])
        return self.track.scene(lens, Rods(ends, radii, np.tile(look.HAND[:3], (2, 1))))

    def tick(self, seconds: float) -> bool:
        """Let time pass. Gives whether the picture has changed."""
        changed, now = self.moving, time.monotonic()
        if self.moving:
            self.track.run_on(seconds * self.speed * (-1 if self.backwards else 1))
            self.track.look_ahead(SCOUTING_A_FRAME)
            self.aim(seconds * max(self.speed, 1.0))
            if self.backwards and self.track.time <= 0:
                self.playing = self.backwards = False
        if self.playing and not self._lingering and self.act + 1 < len(self.programme.bill.acts):
            self._played += seconds
            if self._played >= SECONDS_AN_ANCESTOR:
                self._open(self.act + 1)
                changed = True
        if self.remark and now - self._remarked_at > REMARK_SECONDS:
            self.remark, changed = None, True
        if self.programme.live and not self.hand and now - self._asked_at >= NEWS_EVERY:
            self._asked_at = now
            changed |= self._take_news()
        return changed

    def _take_news(self) -> bool:
        try:
            if not self.programme.news(busy=not self.playing or self.track.tugged):
                return False
            self._open(0)
            self.problem = None
        except LollopError as error:
            self.problem = str(error)
        return True

    def aim(self, seconds: float, even_if_free: bool = False) -> None:
        # A camera that followed a held creature would run away with the hand.
        if (even_if_free or self.camera.mode != "free") and not self.hand:
            self.track.aim(self.camera, self.size[0] / self.size[1], seconds)

    def say(self, remark: str) -> None:
        self.remark, self._remarked_at = remark, time.monotonic()

    def seek(self, seconds: float) -> None:
        leap = abs(seconds - self.track.time)
        self.hand, self._lingering = None, True
        self.track.seek(seconds)
        self.aim(leap if leap < 0.5 and seconds > 0 else math.inf)

    def play_or_pause(self) -> None:
        if self.track.ended and not self.backwards:
            self.reset()
        else:
            self.playing, self._lingering = not self.playing, True

    def step(self, direction: int) -> None:
        self.playing = False
        if self.track.tugged and direction > 0:
            self.track.run_on(STEP_SECONDS)
        else:
            lane = self.track.lanes[0]
            self.seek(self.track.time + direction * max(STEP_SECONDS, lane.playback.time_step))

    def scrub(self, share: float) -> None:
        self.seek(self.track.time + share * self.track.duration)

    def change_speed(self, change: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + change, len(SPEEDS) - 1))]

    def reverse(self) -> None:
        self.seek(self.track.time)
        self.backwards, self.playing = not self.backwards, True

    def reset(self) -> None:
        self.seek(0.0)
        self.playing, self.backwards = True, False

    def change_act(self, change: int) -> None:
        if 0 <= self.act + change < len(self.programme.bill.acts):
            self._open(self.act + change)
        else:
            self.say(f"There is nothing {'after' if change > 0 else 'before'} this one.")

    def start_or_end_chase(self) -> None:
        try:
            self._kind = Track if self._kind is Chase else Chase
            self._open(self.act)
        except LollopError as error:
            self._kind = Track
            self.say(str(error))

    def change_trial(self) -> None:
        if (first := self.track.first).trials:
            self._staging = self._staging._replace(trial=first.next_trial)
            self.seek(first.trials[first.next_trial])
            self.playing, self.backwards = True, False
        else:
            self.say("This creature has only one trial.")

    def change_view(self) -> None:
        if self.track.first.views:
            self.track.change_view()
            self._staging = self._staging._replace(view=self.track.first.staging.view)
        else:
            self.say("This creature has only one view.")

    def show_growth_or_not(self) -> None:
        if self.track.first.grows:
            self._staging = self._staging._replace(grow=not self._staging.grow)
            self._open(self.act)
        else:
            self.say("Only creatures of cells are shown growing.")

    def change_camera(self) -> None:
        mode = self.camera.mode = MODES[(MODES.index(self.camera.mode) + 1) % len(MODES)]
        self.camera.zoom = self.camera.zoom if mode == "free" else 1.0
        self.aim(math.inf)

    def follow_next(self) -> None:
        self.track.follow_next()
        self.aim(math.inf, even_if_free=True)

    def grab(self, pixel: tuple[float, float]) -> bool:
        """Take hold of the nearest handle, if one is near."""
        lens, nearest = self.lens, GRASP * self.size[1]
        for lane in self.track.lanes:
            seen = lens.view(lane.place(lane.playback.frame.handles))
            gaps = np.linalg.norm(lens.pixels(seen) - pixel, axis=1)
            gaps[seen[:, 2] < lens.near] = math.inf
            if gaps.min(initial=math.inf) < nearest:
                handle, nearest = int(gaps.argmin()), gaps.min()
                self.hand = Hand(lane, handle, seen[handle, 2], lens.target)
        if self.hand:
            self.playing, self.backwards, self._lingering = True, False, True
            self.drag(pixel)
        return self.hand is not None

    def drag(self, pixel: tuple[float, float]) -> None:
        if hand := self.hand:
            hand.target = self.lens.point_at(pixel, hand.depth)
            hand.target[1] = max(hand.target[1], 0.0)
            hand.lane.tug(hand.handle, hand.target)

    def let_go(self) -> None:
        if self.hand:
            self.hand.lane.tug(None, self.hand.target)
        self.hand = None
