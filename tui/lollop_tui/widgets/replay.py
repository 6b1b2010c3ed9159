"""A creature or a race, moving. It needs no OpenGL and knows no world."""

import functools
import gc
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from lollop.errors import LollopError
from lollop.playback.display_options import DisplayOptions
from lollop.playback.player import Player
from lollop.playback.playlist import Clip
from lollop.replay.subject import Subject
from lollop.text import printable
from lollop_tui.base_app import lab_of
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import brief
from lollop_tui.drawing.palette import ACCENT, FAINT, GREEN, MUTED, RED
from lollop_tui.drawing.plan import Plan
from lollop_tui.drawing.scene import draw_labels, draw_scene
from lollop_tui.drawing.solids import DARK, LIGHT, draw_filled
from lollop_tui.widgets.picture import Picture
from lollop_viewer.camera import Camera
from lollop_viewer.track import Track

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)
FIRST_LOOK_SECONDS = 0.3  # usually enough to know how it ends
MARGIN, GRID_SCALE = 1.15, 3.5  # with so few dots, the view is tight and the ground's squares large
LOAD_DELAY_SECONDS = 0.2  # so that a held key loads only where it stops
# Frames are spaced so that about this many cells are drawn in a second, and no more bytes sent.
CELLS_A_SECOND = {"preview": 3500, "full": 80_000, "low bandwidth": 1500}
BYTES_A_SECOND = {"preview": 24_000, "full": 200_000, "low bandwidth": 1000}


@functools.cache
def _freeze_once() -> None:
    """Numba brings so many objects that a full collection would stall a key.

    Only once, since what is frozen is never collected.
    """
    gc.freeze()


class Replay(Picture, can_focus=True):
    """A preview loops, and rests with the dashboard. A full replay plays once, until paused."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play", "play", tooltip="Play or pause the replay"),
        Binding("left", "scrub(-0.02)", "scrub", key_display="←→", tooltip="Scrub back"),
        Binding("right", "scrub(0.02)", "Scrub forward", show=False),
        Binding("home", "scrub(-1)", "Go to the replay's start", show=False),
        Binding("end", "scrub(1)", "Go to the replay's end", show=False),
        Binding("up", "speed(1)", "speed", key_display="↑↓", tooltip="Play faster"),
        Binding("down", "speed(-1)", "Play slower", show=False),
        Binding("h", "orbit(-0.2, 0)", "orbit", key_display="hjkl", tooltip="Orbit left"),
        Binding("l", "orbit(0.2, 0)", "Orbit right", show=False),
        Binding("k", "orbit(0, 0.15)", "Orbit up", show=False),
        Binding("j", "orbit(0, -0.15)", "Orbit down", show=False),
        Binding("plus,equals_sign", "zoom(1.25)", "zoom", key_display="+-", tooltip="Zoom in"),
        Binding("minus", "zoom(0.8)", "Zoom out", show=False),
        Binding("tab", "follow", "Follow the next lane of a race", show=False),
        Binding("x", "trial", "trial", tooltip="Play the next trial"),
        Binding("a", "view", "view", tooltip="Show the anatomy or the springs"),
        Binding("g", "grow", "grow", tooltip="Begin with the body growing, or not"),
    ]

    rests = True

    @dataclass
    class Loaded(Message):
        result: Track | str

    def __init__(
        self, preview: bool = True, classes: str = "panel", staging: DisplayOptions | None = None
    ) -> None:
        super().__init__(classes=classes)
        self.track: Track | None = None
        self.camera, self.speed, self.playing = Camera(), 1.0, True
        self._plan, self._staging = Plan(), staging or DisplayOptions()
        self._camera_for: object = None  # the kind of track, so that the user's view outlasts one
        self._aspect = 1.0
        self.showing: object = None
        self.handled = False  # whether the user has paused or scrubbed what is showing
        self._preview, self._message = preview, ""
        self._wanted: Callable[[], Subject | Clip] | None = None
        self._wanted_at = self._ticked_at = 0.0
        self._loading = False
        self._title, self._timeline = "", (0, 0)
        self.border_title = "Replay"

    def on_mount(self) -> None:
        self._clock = self.set_interval(1 / 8 if self._preview else 1 / 20, self._tick, pause=True)

    def on_show(self) -> None:
        self._clock.resume()

    def on_hide(self) -> None:
        self._clock.pause()

    def play(self, key: object, load: Callable[[], Subject | Clip], title: str) -> None:
        """`load` runs on a thread, and only if `key` is not what is showing."""
        if key != self.showing:
            self.showing, self._wanted, self._wanted_at = key, load, time.monotonic()
            self._title, self.handled = title, False

    @property
    def playback(self) -> Player | None:
        """In a race, that of the first lane."""
        return self.track.first if self.track else None

    @property
    def is_ready(self) -> bool:
        """Whether it shows what was last asked for."""
        return not (self._wanted or self._loading)

    def clear(self, message: str) -> None:
        self.showing = self._wanted = self.track = None
        self._message, self.border_title = message, "Replay"
        self.repaint()

    def _load(self, load: Callable[[], Subject | Clip]) -> None:
        result: Track | str
        try:
            loaded = load()
            act = loaded if isinstance(loaded, Clip) else Clip("", [loaded])
            result = Track(act, FIRST_LOOK_SECONDS, self._staging)
            if len(result.solids().faces.corners):  # the rasteriser may need compiling
                draw_filled(Canvas(1, 1), result, Camera().lens(2, 4), DARK)
        except LollopError as error:
            result = printable(str(error))
        _freeze_once()
        self.post_message(self.Loaded(result))

    def on_replay_loaded(self, loaded: Loaded) -> None:
        self._loading = False
        if self._wanted or self.showing is None:
            return
        self.border_title = self._title
        self.track = loaded.result if isinstance(loaded.result, Track) else None
        self._message = loaded.result if isinstance(loaded.result, str) else ""
        if self.track and (kind := (self.track.flat, self.track.is_race)) != self._camera_for:
            self.camera, self._camera_for = self.track.camera(), kind
            self.camera.margin, self.camera.grid_scale = MARGIN, GRID_SCALE
        trial = None if self._staging.grow else self._staging.trial
        self._seek(self.playback.span_of(trial)[0] if self.playback else 0.0, snap=True)
        self.refresh_bindings()

    def _tick(self) -> None:
        now, lab = time.monotonic(), lab_of(self)
        if not (self.screen.is_active and self.size):
            return
        if (
            self._wanted
            and not self._loading
            and now - self._wanted_at > LOAD_DELAY_SECONDS * self._preview
        ):
            load, self._wanted, self._loading = self._wanted, None, True
            # Not a Textual worker: quitting would wait for a first compile.
            threading.Thread(target=self._load, args=(load,), daemon=True).start()
        elapsed = now - self._ticked_at
        mode = "low bandwidth" if lab.low_bandwidth else "preview" if self._preview else "full"
        interval = max(
            min(self.size.area / CELLS_A_SECOND[mode], 2.0 if lab.low_bandwidth else 0.24),
            self.bytes_sent / BYTES_A_SECOND[mode],
        )
        resting = self._preview and lab.resting and self.rests
        if self.track and self.playing and not resting and elapsed >= interval:
            ended = self.track.ended
            if (self._preview and self.track.duration) or not ended:
                step = min(elapsed, interval + 0.15) * self.speed
                self._seek(0.0 if ended else self.track.time + step, snap=ended)

    def _seek(self, seconds: float, snap: bool) -> None:
        self._ticked_at = time.monotonic()
        if track := self.track:
            passed = math.inf if snap else abs(seconds - track.time)
            track.seek(seconds)
            track.aim(self.camera, self._aspect, passed)
        self.repaint()

    def paint(self, canvas: Canvas) -> None:
        if not (track := self.track):
            canvas.paragraph(self._message or "Loading the physics…", MUTED)
            return
        if track.flat == "map" and not track.is_race:
            self._plan.draw(canvas, track.first.frame, track.first.trail(), self.camera.zoom)
        else:
            self._paint_scene(canvas, track)
        self._paint_timeline(canvas, track)
        playbacks = [
            lane.playback for lane in ([track.followed] if track.followed else track.lanes)
        ]
        alone, differs = len(playbacks) == 1, any(e.matches_record is False for e in playbacks)
        if alone and playbacks[0].outcome and playbacks[0].failed:
            canvas.text(1, 0, playbacks[0].outcome.status, RED)
        if track.ended and not self._preview:
            verdict = playbacks[0].verdict() if alone else " ".join(track.summary())
            canvas.text(1, 1, verdict, RED if differs or (alone and playbacks[0].failed) else GREEN)
        elif differs:
            canvas.text(1, 1, "This replay differs from the record.", RED)
        if not self._preview and (troubles := track.troubles()):
            canvas.paragraph(printable(troubles[0]), RED, row=2)

    def _paint_scene(self, canvas: Canvas, track: Track) -> None:
        lab, height = lab_of(self), canvas.height - 4  # the last row is the timeline's
        if self._aspect != canvas.width / height:
            self._aspect = canvas.width / height
            track.aim(self.camera, self._aspect, math.inf)
        lens = self.camera.lens(canvas.width, height)
        colorful = not lab.no_color and lab.console.color_system != "standard"
        solid = any(len(lane.body.faces.corners) for lane in track.lanes)
        if solid and colorful and lab.glyphs != "ascii":
            greys = LIGHT if lab.ground == "light" else DARK
            draw_filled(canvas, track, lens, greys, lab.console.color_system == "truecolor")
        else:
            draw_scene(canvas, track, lens, 5 if lab.glyphs == "blocks" or canvas.rows < 8 else 2)
        if track.is_race:
            draw_labels(canvas, track, lens)
        if not self._preview:
            grid = f" trial: {track.first.trial} ·" * bool(track.first.trial)
            grid += f" grid {lens.grid_step:g} m "
            canvas.text(canvas.columns - len(grid), 0, grid, MUTED)

    def _paint_timeline(self, canvas: Canvas, track: Track) -> None:
        leader, bottom = track.followed or track.leader, canvas.rows - 1
        state = "▶" if self.playing and not track.ended else "■"
        speed = "" if self.speed == 1 else f" ×{self.speed:g}"
        left = canvas.text(0, bottom, f" {state} {track.time:.1f}s{speed} ", MUTED)
        travel = f" {brief(round(leader.playback.distance, 2))} m ".rjust(9)
        room = max(canvas.columns - left - len(travel), 0)
        played = round(room * track.time / (track.duration or 1))
        self._timeline = left, room
        canvas.text(
            left,
            bottom,
            "━" * played + "─" * (room - played),
            np.where(np.arange(room) < played, ACCENT, FAINT),
        )
        canvas.text(left + room, bottom, travel)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "follow":
            return bool(self.track and self.track.is_race)
        needs = {"trial": "trials", "view": "views", "grow": "grows"}
        return action not in needs or bool(getattr(self.playback, needs[action], False))

    def action_follow(self) -> None:
        if self.track:
            self.track.follow_next()
            self._seek(self.track.time, snap=True)

    def action_trial(self) -> None:
        if self.playback:
            self._staging = self._staging._replace(trial=self.playback.next_trial)
            self.handled = self.playing = True
            self._seek(self.playback.span_of(self._staging.trial)[0], snap=True)

    def action_view(self) -> None:
        if self.track:
            self.track.change_view()
            self._staging = self._staging._replace(view=self.track.first.staging.view)
            self.repaint()

    def action_grow(self) -> None:
        if self.track:
            act = Clip("", [lane.playback.subject for lane in self.track.lanes])
            self._staging = self._staging._replace(grow=not self._staging.grow)
            self._wanted, self.playing = lambda: act, True

    def action_play(self) -> None:
        self.handled = True
        if self.track and self.track.ended:
            self.playing = True
            self._seek(0.0, snap=True)
        else:
            self.playing = not self.playing
            self.repaint()

    def action_scrub(self, share: float) -> None:
        self.handled = True
        if self.track:
            self._seek(self.track.time + share * self.track.duration, snap=True)

    def action_speed(self, change: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + change, len(SPEEDS) - 1))]
        self.repaint()

    def action_orbit(self, yaw: float, pitch: float) -> None:
        self.camera.orbit(yaw, pitch)
        self._seek(self.track.time if self.track else 0.0, snap=True)

    def action_zoom(self, factor: float) -> None:
        self.camera.zoom = max(0.2, min(self.camera.zoom * factor, 20.0))
        self.repaint()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == 1:
            self.action_orbit(-0.05 * event.delta_x, 0.1 * event.delta_y)

    def on_mouse_scroll_up(self) -> None:
        self.action_zoom(1.25)

    def on_mouse_scroll_down(self) -> None:
        self.action_zoom(0.8)

    def on_click(self, event: events.Click) -> None:
        place = event.get_content_offset(self)
        if self.track and place and place.y == self.size.height - 1:
            left, room = self._timeline
            self._seek((place.x - left) / max(room - 1, 1) * self.track.duration, snap=True)
