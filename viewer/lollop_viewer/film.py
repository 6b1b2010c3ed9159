"""Filming a track: which moments, and from where."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from lollop.errors import InputError
from lollop.numerics.arrays import Floats
from lollop_viewer import look
from lollop_viewer.camera import Lens, Mode
from lollop_viewer.overlay import film_overlay, pose_overlay
from lollop_viewer.stamps import stamp_onto
from lollop_viewer.studio import Artist
from lollop_viewer.track import Track

FRAME_RATE = 25  # a GIF's delays come in hundredths of a second
MAX_FRAMES = 30 * 60 * FRAME_RATE
RUN_UP = 3.0  # s before a film's start, in which the camera finds its pace


@dataclass(frozen=True)
class Take:
    track: Track
    size: tuple[int, int]
    start: float
    end: float
    speed: float
    mode: Mode | None
    report: Callable[[int, int], None]  # with the frames done, and all

    def times(self) -> Floats:
        count = math.ceil((self.end - self.start) / self.speed * FRAME_RATE - 1e-9)
        if count > MAX_FRAMES:
            raise InputError("That film would last over 30 minutes. Raise --speed, or set --end.")
        times: Floats = self.start + np.arange(count + 1) * self.speed / FRAME_RATE
        return np.minimum(times, self.end)

    def lenses(self, times: Floats) -> Iterator[Lens]:
        """The track is at each time in turn. The camera eases as it does in the window."""
        track, aspect = self.track, self.size[0] / self.size[1]
        camera = track.camera(self.mode)
        if self.mode == "free":  # it stands still, and takes in the whole take
            camera.keep_in_view(self._everywhere(times), aspect, math.inf)
        run_up = np.arange(max(times[0] - RUN_UP, 0), times[0], 1 / FRAME_RATE)
        before = -math.inf
        for number, seconds in enumerate([*run_up, *times], -len(run_up)):
            track.seek(seconds)
            if self.mode != "free":
                track.aim(camera, aspect, seconds - before)
            before = seconds
            if number >= 0:
                yield camera.lens(*self.size)

    def _everywhere(self, times: Floats) -> Floats:
        points = []
        for seconds in np.linspace(times[0], times[-1], 40):
            self.track.seek(seconds)
            points += [self.track.solids().points(), *(e.center[None] for e in self.track.lanes)]
        return np.concatenate(points)

    def picture(self, lens: Lens, draw: Artist) -> Image.Image:
        stamps = film_overlay(self.track, lens, self.speed)
        return stamp_onto(draw(self.track.scene(lens), lens), stamps)

    def frames(self, draw: Artist) -> Iterator[Image.Image]:
        times = self.times()
        for done, lens in enumerate(self.lenses(times), 1):
            yield self.picture(lens, draw)
            self.report(done, len(times))

    def samples(self, draw: Artist, count: int) -> list[Image.Image]:
        times = np.linspace(self.start, self.end, count)
        return [self.picture(lens, draw) for lens in self.lenses(times)]

    def still(self, draw: Artist) -> Image.Image:
        return self.picture(next(self.lenses(np.array([self.start]))), draw)

    def strip(self, draw: Artist, poses: int) -> Image.Image:
        """Side by side, each of the take's size, and all to one scale."""
        times, (width, height) = np.linspace(self.start, self.end, poses), self.size
        lenses = [next(self.lenses(np.array([seconds]))) for seconds in times]
        if self.mode == "free":
            lenses = list(self.lenses(times))
        widest = max(lenses, key=lambda lens: lens.size)
        picture = Image.new("RGB", (width * poses, height))
        for number, (seconds, own) in enumerate(zip(times, lenses, strict=True)):
            self.track.seek(seconds)
            lens = replace(widest, target=own.target)
            pose = stamp_onto(draw(self.track.scene(lens), lens), pose_overlay(self.track, lens))
            if number:
                pose.paste(tuple(round(255 * each) for each in look.BACKDROP), (0, 0, 2, height))
            picture.paste(pose, (number * width, 0))
            self.report(number + 1, poses)
        return picture
