"""An act's creatures on the ground: each in its lane, and all heading the same way."""

import math

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.playback.display_options import DisplayOptions
from lollop.playback.player import Player
from lollop.playback.playlist import Clip
from lollop_viewer import look
from lollop_viewer.camera import Camera, Lens, Mode
from lollop_viewer.lane import Lane
from lollop_viewer.scene import Rods, Scene, Solids, Strokes, all_solids, joined, strokes

FIRST_LOOK_SECONDS = 0.3  # of scouting before the first picture, to learn which way each goes
SURROUNDINGS = np.array([(4, 0, 4), (-4, 0, -4), (4, 0, -4), (-4, 0, 4)])  # m
GROUND_REACH = 1.5  # body sizes within which the ground is kept in view
NEAR_LURE = 2.5  # m within which a lure is kept in view; for a small body, as many body sizes


class Track:
    caveat = "Hands on: this is no longer the recorded evaluation. Press r to reset."

    def __init__(
        self,
        act: Clip,
        first_look: float = FIRST_LOOK_SECONDS,
        staging: DisplayOptions | None = None,
    ) -> None:
        self.title, self.heading = act.title, f"Race of {len(act.subjects)}"
        playbacks = [Player(subject, staging=staging) for subject in act.subjects]
        for playback in playbacks:
            playback.look_ahead(first_look / len(playbacks))
        self.lanes = [Lane(playback, number) for number, playback in enumerate(playbacks)]
        self.duration = max(playback.duration for playback in playbacks)
        self.flat = playbacks[0].frame.flat
        self.time = 0.0
        self.followed: Lane | None = None  # otherwise all
        spans = np.array([_span(lane) for lane in self.lanes])
        # Bodies swell and turn, so they are measured at a few moments.
        scouted = self.is_race and all(playback.scouted for playback in playbacks)
        for share in (0.02, 0.1, 0.45, 1, 0) if scouted else ():
            self.seek(share * self.duration)
            spans = np.maximum(spans, [_span(lane) for lane in self.lanes])
        self._widths = np.maximum(spans, spans.max() / 2.5)
        for lane, width, edge in zip(self.lanes, self._widths, self._widths.cumsum(), strict=True):
            if self.is_race:
                lane.middle, lane.leeway = edge - width / 2, width / 5
                lane.update()

    @property
    def is_race(self) -> bool:
        return len(self.lanes) > 1

    @property
    def tugged(self) -> bool:
        return any(lane.tugged for lane in self.lanes)

    @property
    def ended(self) -> bool:
        return self.time >= self.duration and not self.tugged

    def camera(self, mode: Mode | None = None) -> Camera:
        default: Mode = "flat" if self.flat and not self.is_race else "follow"
        camera = Camera(mode or default, flat_from="top" if self.flat in ("top", "map") else "side")
        if self.is_race or self.flat in ("top", "map"):
            camera.yaw, camera.pitch = 0.22, 0.55
        return camera

    def seek(self, seconds: float) -> None:
        """It undoes any tug."""
        self.time = max(0.0, min(seconds, self.duration))
        for lane in self.lanes:
            lane.reset()
            lane.playback.seek(self.time)
            lane.update()

    def run_on(self, seconds: float) -> None:
        if not self.tugged:
            self.seek(self.time + seconds)
            return
        self.time += seconds
        for lane in self.lanes:
            lane.playback.run_on(seconds)
            lane.update()

    def change_view(self) -> None:
        for lane in self.lanes:
            lane.playback.change_view()
            lane.update()

    @property
    def first(self) -> Player:
        """All lanes are of one world, so it has the trials and views of all."""
        return self.lanes[0].playback

    @property
    def leader(self) -> Lane:
        return max(self.lanes, key=lambda lane: lane.merit)

    def follow_next(self) -> None:
        """Each lane of a race in turn, and then all."""
        turns: list[Lane | None] = [None, *self.lanes] if self.is_race else [None]
        self.followed = turns[(turns.index(self.followed) + 1) % len(turns)]

    def summary(self) -> tuple[str, str]:
        """Who went farthest in a race, and whether all ended as recorded."""
        differing = [lane.name for lane in self.lanes if lane.playback.matches_record is False]
        exact = "All replays end exactly as recorded."
        said = f"Not as recorded: {' '.join(differing)}" if differing else exact
        return f"Farthest: {self.leader.label}, {self.leader.travel}.", said

    def troubles(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (lane.playback.trouble() for lane in self.lanes))))

    def look_ahead(self, seconds: float) -> None:
        for lane in self.lanes:
            lane.playback.look_ahead(seconds / len(self.lanes))

    def aim(self, camera: Camera, aspect: float, seconds: float) -> None:
        """A following camera keeps to the bodies; one from above takes in their paths too."""
        overview = camera.mode == "top" or (camera.mode == "flat" and self.flat == "map")
        points = []
        sound = [lane for lane in self.lanes if not lane.playback.failed] or self.lanes
        for lane in [self.followed] if self.followed else sound:
            body = np.vstack([lane.body.points(), lane.center])
            size = max(float(np.ptp(body, axis=0).max()), 0.1)
            below = np.clip(lane.center[1], -GROUND_REACH * size, GROUND_REACH * size)
            points += [body, lane.center[None] - (0, below, 0)]
            if not lane.open:  # enough of the map to see what the creature is up to
                points.append(lane.center + SURROUNDINGS)
            if (lure := lane.playback.frame.lure) is not None and not lane.loose:
                way = lane.place(lane.playback.frame.handles[[lure]]) - lane.center
                near = NEAR_LURE * (3 if self.flat else min(size, 1))  # a flat picture has no depth
                # The view lets go of it gradually, and ignores it from twice as far.
                away = max(math.hypot(*way[0]), near)
                points.append(lane.center + way * max(2 * near - away, 0) / away)
            if overview:
                points += [lane.solids.points(), lane.trail()]
        camera.keep_in_view(np.concatenate(points), aspect, seconds)

    def solids(self) -> Solids:
        return all_solids([lane.solids for lane in self.lanes])

    def scene(self, lens: Lens, rope: Rods | None = None) -> Scene:
        solids = self.solids()
        if rope:
            solids = solids._replace(rods=joined([solids.rods, rope]))
        marks = [self.lane_lines(lens)]
        hair = min(lens.size / 170, max(self._widths.max() / 50, lens.size / 400))
        for lane in self.lanes:
            trail, color = lane.trail(), look.lane_color(lane.number)
            contacts = lane.place(lane.playback.frame.contacts)[:, None].repeat(2, axis=1)
            radii = lane.body.rods.radii
            glow = 1.7 * max(float(np.quantile(radii, 0.8)) if len(radii) else 0.0, hair)
            marks += [
                strokes(np.stack([trail[:-1], trail[1:]], axis=1), hair, color),
                strokes(trail[[0, 0]], 2.4 * hair, color),
                strokes(contacts, glow, look.CONTACT, blur=glow / 2),
            ]
        return Scene.of(solids, joined(marks))

    def lane_edges(self) -> Floats:
        """m across."""
        drawn = self.is_race and self.lanes[0].open and not self.lanes[0].loose
        return np.append(0.0, self._widths.cumsum()) if drawn else np.zeros(0)

    def lane_lines(self, lens: Lens) -> Strokes:
        edges = self.lane_edges()
        if not len(edges):
            return Strokes()
        far = max(float(lens.target[0]) + look.FADE * lens.size * 0.7, 0.0)
        near = max(float(lens.target[0]) - look.FADE * lens.size * 0.7, 0.0)
        ends = [[(near, 0, edge), (far, 0, edge)] for edge in edges]
        ends.append([(0, 0, edges[0]), (0, 0, edges[-1])])
        return strokes(ends, lens.size / 400, (*look.INK[:3], 0.33))


def _span(lane: Lane) -> float:
    """How much room it needs across the track, in m."""
    if lane.open and lane.playback.failed:
        return 1.0
    points = np.concatenate([(lane.body if lane.open else lane.solids).points(), lane.center[None]])
    length, _, across = np.ptp(points, axis=0)
    return max(float(across), 0.3 * length * lane.open, 1.0)
