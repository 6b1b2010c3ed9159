"""The widget that plays a creature, a race or a match in the terminal."""

import functools
import gc
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from textual import events
from textual.message import Message

from lollop.errors import LollopError
from lollop.playback.display_options import DEFAULTS, DisplayOptions
from lollop.playback.match_player import Side
from lollop.playback.player import Player
from lollop.playback.playlist import Clip
from lollop.replay.subject import Subject
from lollop.text import printable
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import short_number
from lollop_tui.drawing.map_view import MapView
from lollop_tui.drawing.palette import ACCENT, FAINT, GREEN, MUTED, RED, from_rgb
from lollop_tui.drawing.scene import draw_labels, draw_scene
from lollop_tui.drawing.solids import DARK, LIGHT, draw_filled
from lollop_tui.widgets.picture import Picture
from lollop_viewer.camera import Camera
from lollop_viewer.stage import PREBUFFER_SECONDS, Stage

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)
MARGIN, GRID_SCALE = 1.15, 3.5  # with so few dots, the view is tight and the ground's squares large
LOAD_DELAY_SECONDS = 0.2  # so that a held key loads only where it stops
SCOREBOARD_ROWS = 10  # the least height of a panel that names a match's creatures
FRAMES_PER_SECOND = {"preview": 8, "large": 12, "full": 20}
# Other limits on that rate: about this many cells are drawn, and at most this many bytes sent.
CELLS_PER_SECOND = {"preview": 3500, "large": 35_000, "full": 80_000, "low bandwidth": 1500}
BYTES_PER_SECOND = {"preview": 24_000, "large": 120_000, "full": 200_000, "low bandwidth": 1000}


@functools.cache
def _freeze_once() -> None:
    """Exempts numba's many objects from garbage collection, which would otherwise delay keys.

    This is done only once, since frozen objects are never freed.
    """
    gc.freeze()


class Replay(Picture, can_focus=True):
    """Plays a clip. A preview loops until the dashboard is idle; a full replay plays once."""

    BINDINGS = [
        bind("space", "play", "Play or pause the replay", "play/pause"),
        bind("left", "scrub(-0.02)", "Scrub back", "scrub", "←→"),
        bind("right", "scrub(0.02)", "Scrub forward"),
        bind("home", "scrub(-1)", "Go to the replay's start"),
        bind("end", "scrub(1)", "Go to the replay's end"),
        bind("up", "speed(1)", "Play faster", "speed", "↑↓"),
        bind("down", "speed(-1)", "Play slower"),
        bind("h", "orbit(-0.2, 0)", "Orbit left", "orbit", "hjkl"),
        bind("l", "orbit(0.2, 0)", "Orbit right"),
        bind("k", "orbit(0, 0.15)", "Orbit up"),
        bind("j", "orbit(0, -0.15)", "Orbit down"),
        bind("plus,equals_sign", "zoom(1.25)", "Zoom in", "zoom", "+-"),
        bind("minus", "zoom(0.8)", "Zoom out"),
        bind("tab", "follow", "Follow the next creature of a race"),
        bind("x", "trial", "Play the next trial", "trial"),
        bind("a", "view", "Show the anatomy or the springs", "view"),
        bind("g", "grow", "Begin with the body growing, or not", "grow"),
    ]

    help_text = (
        "This is the creature's trial, simulated again exactly as it went. The line at the bottom "
        "shows the time, and how far the creature is from its start. The camera follows it, so "
        "watch the ground to see its speed."
    )
    pauses_when_idle = True

    @dataclass
    class Loaded(Message):
        result: Stage | str

    def __init__(
        self, preview: bool = True, options: DisplayOptions = DEFAULTS, large: bool = False
    ) -> None:
        """A `large` preview is the main thing on its screen, and gets more frames a second."""
        super().__init__(classes="panel")
        self.stage: Stage | None = None
        self.camera, self.speed, self.playing = Camera(), 1.0, True
        self._map, self._options = MapView(), options
        self._camera_for: object = None  # kept while stages are of the same kind
        self._aspect = 1.0
        self.showing: object = None
        self.user_took_over = False  # by pausing or scrubbing
        self._preview, self._message, self._resting = preview, "", False
        self._mode = "large" if large else "preview" if preview else "full"
        self._pending: Callable[[], Subject | Clip] | None = None
        self._requested_at = self._ticked_at = 0.0
        self._loading = False
        self._title, self._timeline = "", (0, 0)
        self.border_title = "Replay"

    def on_mount(self) -> None:
        self._clock = self.set_interval(1 / FRAMES_PER_SECOND[self._mode], self._tick, pause=True)

    def on_show(self) -> None:
        self._clock.resume()

    def on_hide(self) -> None:
        self._clock.pause()

    def play(self, key: object, load: Callable[[], Subject | Clip], title: str) -> None:
        """Calls `load` on a thread and plays its result, unless `key` is already showing."""
        if key != self.showing:
            self.showing, self._pending, self._requested_at = key, load, time.monotonic()
            self._title, self.user_took_over = title, False

    @property
    def player(self) -> Player | None:
        """The player of the creature; in a race, of the first."""
        return self.stage.first if self.stage else None

    @property
    def is_ready(self) -> bool:
        """Whether the last request has been loaded."""
        return not (self._pending or self._loading)

    def clear(self, message: str) -> None:
        self.showing = self._pending = self.stage = None
        self._message, self.border_title = message, "Replay"
        self.repaint()

    def _load(self, load: Callable[[], Subject | Clip]) -> None:
        result: Stage | str
        try:
            loaded = load()
            clip = loaded if isinstance(loaded, Clip) else Clip("", [loaded])
            result = Stage(clip, PREBUFFER_SECONDS, self._options)
            if len(result.solids().faces.corners):  # the rasteriser may need compiling
                draw_filled(Canvas(1, 1), result, Camera().view(2, 4), DARK)
        except LollopError as error:
            result = printable(str(error))
        _freeze_once()
        self.post_message(self.Loaded(result))

    def on_replay_loaded(self, loaded: Loaded) -> None:
        self._loading = False
        if self._pending or self.showing is None:
            return
        self.border_title = self._title
        self.stage = loaded.result if isinstance(loaded.result, Stage) else None
        self._message = loaded.result if isinstance(loaded.result, str) else ""
        if self.stage and (kind := self.stage.camera_kind) != self._camera_for:
            self.camera, self._camera_for = self.stage.camera(), kind
            self.camera.margin, self.camera.grid_scale = MARGIN, GRID_SCALE
        trial = None if self._options.grow else self._options.trial
        self._seek(self.player.trial_span(trial)[0] if self.player else 0.0, jump=True)
        self.refresh_bindings()

    def _tick(self) -> None:
        now, app = time.monotonic(), app_of(self)
        if not (self.screen.is_active and self.size):
            return
        delay = LOAD_DELAY_SECONDS if self._preview else 0
        if self._pending and not self._loading and now - self._requested_at > delay:
            load, self._pending, self._loading = self._pending, None, True
            # Not a Textual worker: quitting would wait for a first compile.
            threading.Thread(target=self._load, args=(load,), daemon=True).start()
        elapsed = now - self._ticked_at
        mode = "low bandwidth" if app.low_bandwidth else self._mode
        drawing = min(self.size.area / CELLS_PER_SECOND[mode], 2.0 if app.low_bandwidth else 0.24)
        sharing = 1 if self.pauses_when_idle or not app.low_bandwidth else len(self.siblings) + 1
        interval = max(drawing, sharing * self.bytes_sent / BYTES_PER_SECOND[mode])
        if self._resting != (self._preview and app.previews_paused and self.pauses_when_idle):
            self._resting = not self._resting
            self.repaint()
        if self.stage and self.playing and not self._resting and elapsed >= interval:
            ended = self.stage.ended
            if (self._preview and self.stage.duration) or not ended:
                step = min(elapsed, interval + 0.15) * self.speed
                self._seek(0.0 if ended else self.stage.time + step, jump=ended)

    def _seek(self, seconds: float, jump: bool) -> None:
        self._ticked_at = time.monotonic()
        if stage := self.stage:
            passed = math.inf if jump else abs(seconds - stage.time)
            stage.seek(seconds)
            stage.aim(self.camera, self._aspect, passed)
        self.repaint()

    def paint(self, canvas: Canvas) -> None:
        if not (stage := self.stage):
            canvas.paragraph(self._message or "Loading the physics…", MUTED)
            return
        if stage.flat == "map" and not stage.is_race:
            self._map.draw(canvas, stage.first.frame, stage.first.trail(), self.camera.zoom)
        else:
            self._paint_scene(canvas, stage)
        self._paint_timeline(canvas, stage)
        actors = [stage.followed] if stage.followed else stage.actors
        players = [actor.player for actor in actors]
        single, differs = len(players) == 1, any(player.differs for player in players)
        if stage.match:
            self._paint_scoreboard(canvas, stage.match.sides())
        below = 2 if stage.match else 1  # the first row under the scoreboard or the status
        if single and players[0].outcome and players[0].failed:
            canvas.text(1, 0, players[0].outcome.status, RED)
        if stage.ended and not self._preview:
            verdict = players[0].verdict() if single else " ".join(stage.summary())
            color = RED if differs or (single and players[0].failed) else GREEN
            canvas.text(1, below, verdict, color)
        elif differs:
            canvas.text(1, below, "This replay differs from the record.", RED)
        if not self._preview and (problems := stage.problems()):
            canvas.paragraph(printable(problems[0]), RED, row=below + 1)

    def _paint_scoreboard(self, canvas: Canvas, sides: list[Side]) -> None:
        """In a low panel the names would hide the match, so the scores share one row."""
        is_low, left = canvas.rows < SCOREBOARD_ROWS, 0
        for number, (label, color, score) in enumerate(sides):
            left, row = (left, 0) if is_low else (1, number)
            left = canvas.text(left, row, "■", int(from_rgb(np.array(color))))
            left = canvas.text(left, row, f" {score:.2f} " + ("" if is_low else f"{label} "))

    def _paint_scene(self, canvas: Canvas, stage: Stage) -> None:
        app, height = app_of(self), canvas.height - 4  # the last row is the timeline's
        if self._aspect != canvas.width / height:
            self._aspect = canvas.width / height
            stage.aim(self.camera, self._aspect, math.inf)
        view = self.camera.view(canvas.width, height)
        solid = any(len(actor.body.faces.corners) for actor in stage.actors)
        too_slow = app.low_bandwidth and not self._preview  # a filled frame would take a minute
        if solid and app.has_many_colors and app.glyphs != "ascii" and not too_slow:
            greys = LIGHT if app.background_mode == "light" else DARK
            draw_filled(canvas, stage, view, greys, app.console.color_system == "truecolor")
        else:
            grid_gap = 5 if app.glyphs == "blocks" or canvas.rows < 8 else 2
            draw_scene(canvas, stage, view, grid_gap, app.background_mode == "light")
        if stage.is_race:
            draw_labels(canvas, stage, view)
        if not self._preview:
            trial = f" trial: {stage.first.trial} ·" if stage.first.trial else ""
            grid = f"{trial} grid {view.grid_step:g} m "
            canvas.text(canvas.columns - len(grid), 0, grid, MUTED)

    def _paint_timeline(self, canvas: Canvas, stage: Stage) -> None:
        leader, bottom = stage.followed or stage.leader, canvas.rows - 1
        state = "▶" if self.playing and not (stage.ended or self._resting) else "■"
        if self._resting and self._mode == "large":
            state += " v plays it " if app_of(self).low_bandwidth else " any key plays it "
        speed = "" if self.speed == 1 else f" ×{self.speed:g}"
        left = canvas.text(0, bottom, f" {state} {stage.time:.1f}s{speed} ", MUTED)
        distance_text = f" {short_number(round(leader.player.distance, 2))} m ".rjust(9)
        distance_text = " " if stage.match else distance_text
        width = max(canvas.columns - left - len(distance_text), 0)
        played = round(width * stage.time / (stage.duration or 1))
        self._timeline = left, width
        colors = np.where(np.arange(width) < played, ACCENT, FAINT)
        canvas.text(left, bottom, "━" * played + "─" * (width - played), colors)
        canvas.text(left + width, bottom, distance_text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "follow":
            return bool(self.stage and self.stage.is_race)
        needs = {"trial": "trials", "view": "views", "grow": "grows"}
        return action not in needs or bool(getattr(self.player, needs[action], False))

    def action_follow(self) -> None:
        if self.stage:
            self.stage.follow_next()
            self._seek(self.stage.time, jump=True)

    def action_trial(self) -> None:
        if self.player:
            self._options = self._options._replace(trial=self.player.next_trial)
            self.user_took_over = self.playing = True
            self._seek(self.player.trial_span(self._options.trial)[0], jump=True)

    def action_view(self) -> None:
        if self.stage:
            self.stage.change_view()
            self._options = self._options._replace(view=self.stage.first.options.view)
            self.repaint()

    def action_grow(self) -> None:
        if self.stage:
            clip = Clip("", [actor.player.subject for actor in self.stage.actors])
            self._options = self._options._replace(grow=not self._options.grow)
            self._pending, self.playing = lambda: clip, True

    def action_play(self) -> None:
        self.user_took_over = True
        if self.stage and self.stage.ended:
            self.playing = True
            self._seek(0.0, jump=True)
        else:
            self.playing = not self.playing
            self.repaint()

    def action_scrub(self, fraction: float) -> None:
        self.user_took_over = True
        if self.stage:
            self._seek(self.stage.time + fraction * self.stage.duration, jump=True)

    def action_speed(self, change: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + change, len(SPEEDS) - 1))]
        self.repaint()

    def action_orbit(self, yaw: float, pitch: float) -> None:
        self.camera.orbit(yaw, pitch)
        self._seek(self.stage.time if self.stage else 0.0, jump=True)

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
        offset = event.get_content_offset(self)
        if self.stage and offset and offset.y == self.size.height - 1:
            left, width = self._timeline
            self._seek((offset.x - left) / max(width - 1, 1) * self.stage.duration, jump=True)
