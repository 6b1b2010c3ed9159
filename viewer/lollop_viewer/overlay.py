"""The words over a picture: who it is, how far it has come, and how it ended."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from lollop.numerics.arrays import Floats
from lollop_viewer import look
from lollop_viewer.camera import Lens
from lollop_viewer.keys import help_rows
from lollop_viewer.lane import Lane
from lollop_viewer.look import Color
from lollop_viewer.show import Show
from lollop_viewer.stamps import Icon, Stamp, icon, lettering, panel, wrapped
from lollop_viewer.track import Track

EDGE, SMALL, BODY, LARGE = 22, 14, 16, 28  # in units, which are pixels in a picture 720 high


class Overlay:
    def __init__(self, lens: Lens, foot: float = 0) -> None:
        """`foot` is kept free of messages."""
        self.lens, self.stamps = lens, list[Stamp]()
        self.unit = max(min(lens.height / 720, lens.width / 1000), 0.8)
        self.width, self.height = lens.width / self.unit, lens.height / self.unit
        self._floor = self.height - foot  # of the next message

    def put(self, mask: Image.Image, x: float, y: float, color: Color, anchor: float = 0) -> None:
        """`anchor` is 0 for its left edge, and 1 for its right."""
        left = round(x * self.unit - anchor * mask.width)
        self.stamps.append(Stamp(mask, left, round(y * self.unit), color))

    def text(
        self, words: str, x: float, y: float, size: int, color: Color, anchor: float = 0
    ) -> None:
        self.put(lettering(words, round(size * self.unit)), x, y, color, anchor)

    def text_width(self, words: str, size: int) -> float:
        return lettering(words, round(size * self.unit)).width / self.unit

    def box(self, x: float, y: float, width: float, height: float, color: Color) -> None:
        mask = panel(*(round(each * self.unit) for each in (width, height, 9)))
        self.put(mask, x, y, color)

    def spot(self, point: Floats) -> tuple[float, float] | None:
        """Where a point of the scene is, if in the picture."""
        seen = self.lens.view(point)
        x, y = self.lens.pixels(seen) / self.unit
        inside = seen[2] > self.lens.near and 0 < x < self.width and 0 < y < self.height
        return (x, y) if inside else None

    def message(self, lines: Sequence[tuple[str, Color]], size: int = BODY) -> None:
        """At the foot, above any before it."""
        room = round(size * self.unit), round((self.width - 4 * EDGE) * self.unit)
        rows = [(row, color) for words, color in lines for row in wrapped(words, *room)]
        width = max(self.text_width(row, size) for row, _ in rows) + 32
        height = len(rows) * size * 1.45 + 18
        if height > self._floor:  # a thumbnail has no room for words
            return
        self._floor -= height + 8
        left = (self.width - width) / 2
        self.box(left, self._floor, width, height, look.PANEL)
        for number, (row, color) in enumerate(rows):
            y = self._floor + 9 + number * size * 1.45
            self.text(row, left + 16, y, size, color)


def captioned(track: Track, lens: Lens, remark: str, foot: float = 0) -> Overlay:
    """What films and the window have in common."""
    overlay, lane = Overlay(lens, foot), track.followed or track.lanes[0]
    _ruler(overlay, track)
    name, details = names(track)
    overlay.text(name, EDGE, EDGE - 6, LARGE, look.INK)
    overlay.text(details, EDGE, EDGE + 30, SMALL, look.MUTED)
    right, grid = overlay.width - EDGE, f"grid {lens.grid_step:g} m"
    if track.is_race:
        _lane_labels(overlay, track)
    leader = track.followed or track.leader
    overlay.text("" if leader.loose else leader.travel, right, EDGE - 6, LARGE, look.INK, 1)
    trial = track.first.trial and f"trial: {track.first.trial}"
    overlay.text(
        " · ".join(filter(None, [trial, remark, grid])), right, EDGE + 30, SMALL, look.MUTED, 1
    )
    if track.tugged:
        overlay.message([(track.caveat, look.HAND)])
    elif track.ended and track.is_race and not track.followed:
        overlay.message(_race_summary(track), SMALL)
    elif track.ended:
        overlay.message([(lane.playback.verdict(), _verdict_color([lane]))])
    if troubles := track.troubles():
        more = f" {len(troubles) - 1} more failed." if len(troubles) > 1 else ""
        overlay.message([(troubles[0] + more, look.WARNING)], SMALL if track.is_race else BODY)
    return overlay


def film_overlay(track: Track, lens: Lens, speed: float) -> list[Stamp]:
    pace = "" if speed == 1 else f" at {speed:g}x"
    return captioned(track, lens, f"{track.time:.1f} s{pace}").stamps


def pose_overlay(track: Track, lens: Lens) -> list[Stamp]:
    overlay, leader = Overlay(lens), track.leader
    top = overlay.height - EDGE - BODY
    overlay.text(f"{track.time:.3g} s", EDGE, top, BODY + 2, look.MUTED)
    overlay.text(leader.travel, overlay.width - EDGE, top, BODY + 2, look.INK, 1)
    if track.is_race:
        _lane_labels(overlay, track)
    return overlay.stamps


def window_overlay(show: Show, lens: Lens) -> list[Stamp]:
    overlay = captioned(show.track, lens, f"{show.camera.mode} camera", foot=62)
    _transport(overlay, show)
    for words, color in (
        (show.problem or show.programme.bill.warning, look.WARNING),
        (show.remark, look.INK),
    ):
        if words:
            overlay.message([(words, color)])
    if show.helping:
        _help(overlay)
    return overlay.stamps


def timeline(lens: Lens) -> tuple[float, float, float]:
    """Its left, its right and the top of its reach, in pixels."""
    unit = Overlay(lens).unit
    return 178 * unit, lens.width - 140 * unit, lens.height - 52 * unit


def names(track: Track) -> tuple[str, str]:
    lane = track.followed or track.lanes[0]
    if track.is_race and not track.followed:
        return track.heading, track.title
    if record := lane.playback.subject.record:
        return lane.name, f"generation {record.generation} · {track.title}"
    return track.title, ""


def verdicts(track: Track) -> list[str]:
    """The farthest first."""
    return [
        f"{lane.label} · {lane.travel} · " * track.is_race + lane.playback.verdict()
        for lane in sorted(track.lanes, key=lambda lane: -lane.merit)
    ]


def _verdict_color(lanes: Sequence[Lane]) -> Color:
    wrong = any(lane.playback.failed or lane.playback.matches_record is False for lane in lanes)
    return look.WARNING if wrong else look.GOOD


def _race_summary(track: Track) -> list[tuple[str, Color]]:
    """Two lines, so that the finish stays in view. The labels tell the rest."""
    differing = [lane for lane in track.lanes if lane.playback.matches_record is False]
    colors = look.lane_color(track.leader.number), _verdict_color(differing)
    return list(zip(track.summary(), colors, strict=True))


def _ruler(overlay: Overlay, track: Track) -> None:
    """Distances from the start, on the grid's heavy lines."""
    if not track.lanes[0].open or track.lanes[0].loose:
        return
    lens, edges = overlay.lens, track.lane_edges()
    step, reach = 5 * lens.grid_step, look.FADE * lens.size * 0.6
    across = edges[-1] if len(edges) and not track.followed else lens.target[2] + 0.72 * lens.size
    first = math.ceil((lens.target[0] - reach) / step)
    for mark in step * np.arange(max(first, 0), first + 2 * reach / step):
        if (spot := overlay.spot(np.array([mark, 0, across]))) and spot[1] < overlay.height - 70:
            overlay.text(f"{mark:g} m", spot[0], spot[1], SMALL, look.MUTED, 0.5)


def _lane_labels(overlay: Overlay, track: Track) -> None:
    """Where two would overlap, the one farther on is kept."""
    taken: list[tuple[float, float, float]] = []
    for lane in sorted(track.lanes, key=lambda lane: (lane is not track.followed, -lane.merit)):
        ahead = np.array([lane.front + 0.02 * overlay.lens.size, 0, lane.center[2]])
        if not (spot := overlay.spot(ahead)):
            continue
        facts, record = "" if lane.loose else lane.travel, lane.playback.subject.record
        if track.ended and record and lane.playback.outcome and overlay.width > 1000:
            fitness = lane.playback.outcome.fitness
            facts += f" · fitness {record.clean.fitness:.4g} recorded, {fitness:.4g} replayed"
        first = overlay.text_width(lane.label, SMALL) + 6
        width = first + overlay.text_width(facts, SMALL)
        x, y = min(spot[0] + 12, overlay.width - width - 6), spot[1] - 10
        if not any(
            abs(y - row) < SMALL and x < end and x + width > left for left, end, row in taken
        ):
            taken.append((x, x + width, y))
            overlay.text(lane.label, x, y, SMALL, look.lane_color(lane.number))
            overlay.text(facts, x + first, y, SMALL, look.INK)


def _transport(overlay: Overlay, show: Show) -> None:
    track, middle = show.track, overlay.height - 30
    state: Icon = "pause" if not show.moving else "back" if show.backwards else "play"
    overlay.put(icon(state, round(14 * overlay.unit)), EDGE, middle - 7, look.INK)
    clock = f"{track.time:.2f} / {track.duration:g} s"
    overlay.text(clock, EDGE + 28, middle - 10, SMALL, look.INK)
    left, right = (each / overlay.unit for each in timeline(overlay.lens)[:2])
    played = (right - left) * min(track.time / max(track.duration, 1e-9), 1)
    color = look.HAND if track.tugged else look.ACCENT
    overlay.box(left, middle - 2, right - left, 4, look.FAINT)
    overlay.box(left, middle - 2, played, 4, color)
    overlay.box(left + played - 6, middle - 6, 12, 12, color)
    overlay.text(f"{show.speed:.2g}x", right + 18, middle - 10, SMALL, look.INK)
    overlay.text("? keys", overlay.width - EDGE, middle - 10, SMALL, look.MUTED, 1)


def _help(overlay: Overlay) -> None:
    rows = help_rows()
    pitch = min(25, (overlay.height - 50) / len(rows))
    width, height = 430, len(rows) * pitch + 36
    left, top = (overlay.width - width) / 2, (overlay.height - height) / 2
    overlay.box(left, top, width, height, (*look.PANEL[:3], 1.0))
    for number, (keys, meaning) in enumerate(rows):
        y = top + 18 + number * pitch
        overlay.text(keys, left + 140, y, SMALL + 1, look.ACCENT, 1)
        overlay.text(meaning, left + 160, y, SMALL + 1, look.INK)
