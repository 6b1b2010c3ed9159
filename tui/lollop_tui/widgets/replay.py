"""A creature, moving. It needs no OpenGL and knows no world."""

import functools
import gc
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
from lollop.run.replay import Subject
from lollop.showing.playback import Playback
from lollop.showing.staging import Staging
from lollop.text import printable
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import brief
from lollop_tui.drawing.palette import ACCENT, FAINT, GREEN, MUTED, RED
from lollop_tui.drawing.plan import Plan
from lollop_tui.drawing.scene import Camera, draw_scene
from lollop_tui.lab import lab_of
from lollop_tui.widgets.picture import Picture

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)
FIRST_LOOK_SECONDS = 0.3  # usually enough to know how it ends
ANGLES = {"side": (0.0, 0.12), "top": (0.0, np.pi / 2)}  # the yaw and pitch for a 2D world
LOAD_DELAY_SECONDS = 0.2  # so that a held key loads only where it stops
# Frames a second are set so that about this many cells are drawn in a second.
CELLS_A_SECOND = {"preview": 3500, "full": 60_000, "low bandwidth": 1500}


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
        Binding("x", "trial", "trial", tooltip="Play the next trial"),
        Binding("a", "view", "view", tooltip="Show the anatomy or the springs"),
        Binding("g", "grow", "grow", tooltip="Begin with the body growing, or not"),
    ]

    rests = True

    @dataclass
    class Loaded(Message):
        result: Playback | str

    def __init__(
        self, preview: bool = True, classes: str = "panel", staging: Staging | None = None
    ) -> None:
        super().__init__(classes=classes)
        self.playback: Playback | None = None
        self.camera, self.speed, self.playing = Camera(), 1.0, True
        self._plan, self._staging, self._flat = Plan(), staging or Staging(), ""
        self.showing: object = None
        self.handled = False  # whether the user has paused or scrubbed what is showing
        self._preview, self._message = preview, ""
        self._wanted: Callable[[], Subject] | None = None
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

    def play(self, key: object, load: Callable[[], Subject], title: str) -> None:
        """`load` runs on a thread, and only if `key` is not what is showing."""
        if key != self.showing:
            self.showing, self._wanted, self._wanted_at = key, load, time.monotonic()
            self._title, self.handled = title, False

    @property
    def is_ready(self) -> bool:
        """Whether it shows what was last asked for."""
        return not (self._wanted or self._loading)

    def clear(self, message: str) -> None:
        self.showing = self._wanted = self.playback = None
        self._message, self.border_title = message, "Replay"
        self.repaint()

    def _load(self, load: Callable[[], Subject]) -> None:
        result: Playback | str
        try:
            result = Playback(load(), staging=self._staging)
            result.look_ahead(FIRST_LOOK_SECONDS)
        except LollopError as error:
            result = printable(str(error))
        _freeze_once()
        self.post_message(self.Loaded(result))

    def on_replay_loaded(self, loaded: Loaded) -> None:
        self._loading = False
        if self._wanted or self.showing is None:
            return
        self.border_title = self._title
        self.playback = loaded.result if isinstance(loaded.result, Playback) else None
        self._message = loaded.result if isinstance(loaded.result, str) else ""
        if self.playback and (flat := self.playback.frame.flat or "") != self._flat:
            self.camera, self._flat = Camera(*ANGLES.get(flat, ())), flat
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
        interval = min(self.size.area / CELLS_A_SECOND[mode], 2.0 if lab.low_bandwidth else 0.24)
        resting = self._preview and lab.resting and self.rests
        if self.playback and self.playing and not resting and elapsed >= interval:
            self._ticked_at, ended = now, self.playback.ended
            if (self._preview and self.playback.duration) or not ended:
                step = min(elapsed, interval + 0.15) * self.speed
                self._seek(0.0 if ended else self.playback.time + step, snap=ended)

    def _seek(self, seconds: float, snap: bool) -> None:
        if self.playback:
            self.playback.seek(seconds)
            self.camera.follow(self.playback.frame, snap)
        self.repaint()

    def paint(self, canvas: Canvas) -> None:
        playback = self.playback
        if playback is None:
            canvas.paragraph(self._message or "Loading the physics…", MUTED)
            return
        crowded = lab_of(self).glyphs == "blocks" or canvas.rows < 8
        from_above = playback.frame.flat == "map"
        if from_above:
            self._plan.draw(canvas, playback.frame, playback.trail(), self.camera.zoom)
        else:
            draw_scene(canvas, playback.frame, self.camera, playback.trail(), 5 if crowded else 2)
        outcome, bottom = playback.outcome, canvas.rows - 1
        if outcome and outcome.status != "ok":
            canvas.text(1, 0, outcome.status, RED)
        state = "▶" if self.playing and not playback.ended else "■"
        speed = "" if self.speed == 1 else f" ×{self.speed:g}"
        left = canvas.text(0, bottom, f" {state} {playback.time:.1f}s{speed} ", MUTED)
        travel = f" {brief(round(playback.distance, 2))} m ".rjust(9)
        room = max(canvas.columns - left - len(travel), 0)
        played = round(room * playback.time / (playback.duration or 1))
        self._timeline = left, room
        canvas.text(
            left,
            bottom,
            "━" * played + "─" * (room - played),
            np.where(np.arange(room) < played, ACCENT, FAINT),
        )
        canvas.text(left + room, bottom, travel)
        if not (self._preview or from_above):
            grid = f"trial: {playback.trial} · " * bool(playback.trial)
            grid += f"grid {self.camera.grid_step:g} m "
            canvas.text(canvas.columns - len(grid), 0, grid, MUTED)
        if playback.ended and not self._preview:
            canvas.text(
                1,
                1,
                playback.verdict(),
                RED if playback.failed or playback.matches_record is False else GREEN,
            )
        elif playback.matches_record is False:
            canvas.text(1, 1, "This replay differs from the record.", RED)
        if not self._preview and (trouble := playback.trouble()):
            canvas.paragraph(printable(trouble), RED, row=2)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needs = {"trial": "trials", "view": "views", "grow": "grows"}
        return action not in needs or bool(getattr(self.playback, needs[action], False))

    def action_trial(self) -> None:
        if self.playback:
            self._staging = self._staging._replace(trial=self.playback.next_trial)
            self.handled = self.playing = True
            self._seek(self.playback.span_of(self._staging.trial)[0], snap=True)

    def action_view(self) -> None:
        if self.playback:
            self._staging = self._staging._replace(view=self.playback.change_view())
            self.repaint()

    def action_grow(self) -> None:
        if playback := self.playback:
            self._staging = self._staging._replace(grow=not self._staging.grow)
            self._wanted, self.playing = lambda: playback.subject, True

    def action_play(self) -> None:
        self.handled = True
        if self.playback and self.playback.ended:
            self.playing = True
            self._seek(0.0, snap=True)
        else:
            self.playing = not self.playing
            self.repaint()

    def action_scrub(self, share: float) -> None:
        self.handled = True
        if self.playback:
            self._seek(self.playback.time + share * self.playback.duration, snap=True)

    def action_speed(self, change: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + change, len(SPEEDS) - 1))]
        self.repaint()

    def action_orbit(self, yaw: float, pitch: float) -> None:
        self.camera.yaw += yaw
        self.camera.pitch = max(0.0, min(self.camera.pitch + pitch, np.pi / 2))
        self._seek(self.playback.time if self.playback else 0.0, snap=True)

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
        if self.playback and place and place.y == self.size.height - 1:
            left, room = self._timeline
            self._seek((place.x - left) / max(room - 1, 1) * self.playback.duration, snap=True)
