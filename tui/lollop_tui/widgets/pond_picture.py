"""The widget that plays a pond, with a caption above it and a timeline below."""

import time

import numpy as np
from textual import events

from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import ACCENT, FAINT, GOLD, GREEN, MUTED, PLAIN
from lollop_tui.drawing.pond import draw_pond
from lollop_tui.models.pond import PondModel
from lollop_tui.widgets.picture import Picture
from lollop_tui.widgets.replay import BYTES_PER_SECOND, SPEEDS
from lollop_viewer.pond.camera import PAN, PondCamera

DOTS_PER_METRE = 5.0  # at first, in a picture 84 dots high; a larger one zooms in a little
# Limits on the frame rate. Water is mostly blank, so a cell is cheaper than in a replay.
CELLS_PER_SECOND, LOW_BYTES_PER_SECOND = 120_000, 1700


class PondPicture(Picture, can_focus=True):
    BINDINGS = [
        bind("space", "play", "Freeze the picture, or play on"),
        bind("tab", "another", "Follow another swimmer near the middle", "swimmer"),
        bind("left", "pan(-1, 0)", "Look left", "look", "←→↑↓"),
        bind("right", "pan(1, 0)", "Look right"),
        bind("up", "pan(0, -1)", "Look up"),
        bind("down", "pan(0, 1)", "Look down"),
        bind("plus,equals_sign", "zoom(1.25)", "Zoom in", "zoom", "+-"),
        bind("minus", "zoom(0.8)", "Zoom out"),
        bind("z", "whole_pond", "Show the whole pond, or go close up again"),
        bind("full_stop", "speed(1)", "Play faster"),
        bind("comma", "speed(-1)", "Play slower"),
    ]

    def __init__(self, run: PondModel) -> None:
        super().__init__(classes="panel")
        self.run, self._ticked_at, self._timeline = run, 0.0, (0, 1)
        self._dragged, self._frame_bytes = False, 0
        self.border_title = "The pond"

    def on_mount(self) -> None:
        self._clock = self.set_interval(1 / 20, self._tick, pause=True)

    def on_show(self) -> None:
        self._clock.resume()

    def on_hide(self) -> None:
        self._clock.pause()

    def _tick(self) -> None:
        app, run, now = app_of(self), self.run, time.monotonic()
        if not (self.screen.is_active and run.playing and run.player) or run.busy:
            return
        budget = LOW_BYTES_PER_SECOND if app.low_bandwidth else BYTES_PER_SECOND["full"]
        interval = max(self.size.area / CELLS_PER_SECOND, self._frame_cost() / budget)
        if (elapsed := now - self._ticked_at) >= interval and not run.player.ended:
            self._ticked_at, run.playing = now, False
            with app.explaining_errors():  # after an error, the picture stays frozen
                run.play(min(elapsed, interval + 0.15), app.seconds_per_champion)
                run.playing = True
            self.repaint()
            self._frame_bytes = 0

    def _frame_cost(self) -> int:
        """The bytes of the last frame. A repaint between frames resets `bytes_sent`."""
        self._frame_bytes = max(self._frame_bytes, self.bytes_sent)
        return self._frame_bytes

    def paint(self, canvas: Canvas) -> None:
        run, app = self.run, app_of(self)
        if not (player := run.player):
            canvas.paragraph(run.failure or "Loading the physics…", MUTED)
            return
        span, aspect = (canvas.height * 84) ** 0.5 / DOTS_PER_METRE, canvas.width / canvas.height
        if not run.camera or run.camera.aspect != aspect:
            run.camera = PondCamera(player.size, span, aspect)
            run.aim()
        draw_pond(canvas, player, run.camera, app.background_mode == "light", app.low_bandwidth)
        for row in (0, canvas.rows - 1):
            canvas.text(0, row, " " * canvas.columns)
        column, signs = canvas.text(1, 0, player.activity(), PLAIN), player.vital_signs()
        if signs and len(" · ".join(signs)) + column + 3 > canvas.columns:
            signs.pop(0)  # the age matters least
        while signs and column + len(" · ".join(signs)) + 3 > canvas.columns:
            signs.pop()
        canvas.text(canvas.columns - len(" · ".join(signs)) - 1, 0, " · ".join(signs), MUTED)
        if player.ended:
            canvas.paragraph(player.ending(), GOLD)
        self._paint_timeline(canvas, len(player.snapshot.ids))

    def _paint_timeline(self, canvas: Canvas, living: int) -> None:
        run, row = self.run, canvas.rows - 1
        state = "…" if run.busy else "▶" if run.playing else "■"
        clock = f"epoch {run.seconds // run.epoch_seconds:.0f}, {run.seconds:,.0f} s"
        left = canvas.text(0, row, f" {state} ×{run.speed:g} {clock} ".ljust(27), MUTED)
        when, color = "the past; press 0 for now", GOLD
        if run.at_present:
            is_saved = run.seconds <= run.present
            when, color = "the present" if is_saved else "later than the saved run", GREEN
        elif run.skips_ahead:
            when, color = "skipping ahead", MUTED
        count = f" {living:,} alive "
        width = max(canvas.columns - left - len(when) - len(count) - 3, 1)
        self._timeline, duration = (left, width), max(run.present, run.seconds, 1e-9)
        played = np.arange(width) < round(width * run.seconds / duration)
        canvas.text(left, row, "".join(np.where(played, "━", "─")), np.where(played, ACCENT, FAINT))
        for step, _ in run.saved.interventions():
            if (share := run.saved.seconds(step) / duration) <= 1:
                canvas.text(left + round(share * (width - 1)), row, "◆", GOLD)
        canvas.text(canvas.text(left + width + 1, row, when, color), row, f" ·{count}")

    def action_play(self) -> None:
        self.run.playing = not self.run.playing
        self.repaint()

    def action_speed(self, change: int) -> None:
        self.run.speed = SPEEDS[max(0, min(SPEEDS.index(self.run.speed) + change, len(SPEEDS) - 1))]
        self.repaint()

    def action_another(self) -> None:
        if (player := self.run.player) and (camera := self.run.camera):
            self.run.follow(player.another(camera.center, camera.following), not self.run.playing)
            self.repaint()

    def action_pan(self, right: float, down: float) -> None:
        if self.run.camera:
            self.run.camera.pan(right * PAN, down * PAN)
            self.repaint()

    def action_zoom(self, factor: float) -> None:
        if self.run.camera:
            self.run.camera.zoom_by(factor)
            self.run.aim()
            self.repaint()

    def action_whole_pond(self) -> None:
        if self.run.camera:
            self.run.camera.toggle_whole_pond()
            self.run.aim()
            self.repaint()

    def on_mouse_scroll_up(self) -> None:
        self.action_zoom(1.25)

    def on_mouse_scroll_down(self) -> None:
        self.action_zoom(0.8)

    def on_mouse_down(self) -> None:
        self._dragged = False

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == 1 and (event.delta_x or event.delta_y):
            self._dragged, step = True, -1 / (PAN * self.size.height)
            self.action_pan(event.delta_x * step / 2, event.delta_y * step)

    def on_click(self, event: events.Click) -> None:
        run, offset = self.run, event.get_content_offset(self)
        if self._dragged or offset is None or not (run.player and run.camera):
            return
        if offset.y == self.size.height - 1:
            left, width = self._timeline
            share = (offset.x - left) / max(width - 1, 1)
            if 0 <= share <= 1:
                run.go_to(share * max(run.present, run.seconds))
        else:
            place = run.camera.to_place((2 * offset.x + 1, 4 * offset.y + 2), 4 * self.size.height)
            run.follow(run.player.nearest(place), jump=False)
        self.repaint()
