"""From an act to a file, of the kind that its name asks for."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from lollop.errors import InputError
from lollop.playback.display_options import DisplayOptions
from lollop.playback.playlist import Clip
from lollop.store.disk import explaining_disk_errors, prepare, write_file
from lollop.store.framing import kind_of_file
from lollop_viewer import encoders
from lollop_viewer.camera import Mode
from lollop_viewer.chase import Chase
from lollop_viewer.film import Take
from lollop_viewer.page import page
from lollop_viewer.studio import artist
from lollop_viewer.track import Track

SIZES = {".gif": (640, 360), ".mp4": (1280, 720), ".png": (1280, 720), ".html": (1280, 720)}
POSE_SIZE = (320, 320)
GIF_SECONDS = 10.0  # of film, by default: a GIF of a whole evaluation is huge
PALETTE_SAMPLES = 6


@dataclass(frozen=True)
class Order:
    """What is None takes the default of the file's kind."""

    out: Path
    overwrite: bool
    size: tuple[int, int] | None
    start: float | None
    end: float | None
    speed: float
    mode: Mode | None
    poses: int | None
    plain: bool
    chase: bool
    staging: DisplayOptions

    @property
    def kind(self) -> str:
        return ".html" if self.out.suffix.lower() == ".htm" else self.out.suffix.lower()

    def check(self) -> None:
        if self.kind not in SIZES:
            raise InputError(f"End the name {self.out} with one of {', '.join(SIZES)}.")
        if self.poses and self.kind != ".png":
            raise InputError("--poses makes a strip, which is a .png.")
        if self.kind == ".mp4":
            encoders.need_video()
            if self.size and any(side % 2 for side in self.size):
                raise InputError("An MP4's width and height must be even. Change --size.")
        if kind_of_file(self.out):
            raise InputError(f"{self.out} is one of lollop's saves. Choose another name.")
        with explaining_disk_errors(self.out):
            prepare(self.out, self.overwrite)


def render(act: Clip, order: Order, report: Callable[[int, int], None]) -> list[str]:
    """Gives whatever the user should be warned of."""
    # It looks ahead all the way, so that a busy machine draws the same.
    track = Chase(act, order.staging) if order.chase else Track(act, math.inf, order.staging)
    size = order.size or (POSE_SIZE if order.poses else SIZES[order.kind])
    whole = (
        track.first.span_of(order.staging.trial) if order.staging.trial else (0.0, track.duration)
    )
    take = Take(track, size, *_span(order, *whole), order.speed, order.mode, report)
    write_file(order.out, _encoded(take, order), order.overwrite)
    playbacks = [lane.playback for lane in track.lanes]
    return track.troubles() + [each.verdict() for each in playbacks if each.matches_record is False]


def _span(order: Order, first: float, last: float) -> tuple[float, float]:
    """The order's times count from `first`."""
    duration = last - first
    still = order.kind == ".png" and not order.poses
    if still and order.end is not None:
        raise InputError(
            "A still shows one moment: give it with --start. For a strip, add --poses."
        )
    start = order.start if order.start is not None else duration / 2 if still else 0.0
    usual = start + GIF_SECONDS * order.speed if order.kind == ".gif" else duration
    end = min(usual if order.end is None else order.end, duration)
    if start > duration:
        raise InputError(f"The evaluation lasts {duration:g} s. Choose an earlier --start.")
    if end <= start and not still and duration:
        raise InputError(f"Nothing lies between {start:g} s and {end:g} s. Widen the span.")
    return first + start, first + end


def _encoded(take: Take, order: Order) -> Iterable[bytes]:
    if order.kind == ".html":
        return page(take)
    draw = artist(order.plain)
    if order.kind == ".gif":
        return encoders.gif(take.frames(draw), take.samples(draw, PALETTE_SAMPLES))
    if order.kind == ".mp4":
        return encoders.mp4(take.frames(draw), take.size)
    return encoders.png(take.strip(draw, order.poses) if order.poses else take.still(draw))
