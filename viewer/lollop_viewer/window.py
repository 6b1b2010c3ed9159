"""The window: its loop, its keys and its mouse."""

import io
import itertools
import logging
import os
import signal
import time
import warnings
from pathlib import Path
from typing import Any

from lollop.errors import LollopError
from lollop.playback.display_options import DisplayOptions
from lollop.playback.playlist import PlaylistSource
from lollop.store.disk import write_file
from lollop.text import printable
from lollop_viewer.camera import Mode
from lollop_viewer.display import NoWindowError
from lollop_viewer.keys import ACTIONS
from lollop_viewer.overlay import names, timeline, window_overlay
from lollop_viewer.show import NEWS_EVERY, Show
from lollop_viewer.x11 import when_the_window_is_lost

SIZE = (1280, 720)
SHORTEST_FRAME, LONGEST_FRAME = 1 / 60, 0.2  # s; after a stall the replay goes on, not ahead
_NAMED_KEYS = ("LEFT", "RIGHT", "UP", "DOWN", "HOME", "END", "TAB", "ESCAPE", "F1")


class Window:
    def __init__(
        self,
        programme: PlaylistSource,
        mode: Mode | None = None,
        chase: bool = False,
        staging: DisplayOptions | None = None,
    ) -> None:
        self._open_canvas()
        self.show = Show(programme, SIZE, mode, chase, staging)
        self.status = 0
        self._closing, self._stale, self._title = False, True, ""
        self._gesture: str | None = None
        self._pointer = (0.0, 0.0)
        self._listen()

    def _open_canvas(self) -> None:
        with warnings.catch_warnings(record=True) as complaints:  # glfw's errors come as warnings
            try:
                import glfw
                from vispy import app

                from lollop_viewer.painter import Painter

                logging.getLogger("vispy").setLevel(logging.CRITICAL)
                # We need no dpi, but without one vispy runs noisy programs to get it.
                self.canvas = app.Canvas("lollop", SIZE, app="glfw", vsync=True, dpi=96)
            except Exception as error:  # a missing library, driver or display may raise anything
                raise _explained([error, *(each.message for each in complaints)]) from None
        warnings.filterwarnings("ignore", category=glfw.GLFWError)
        self._glfw, self._handle, self._painter = glfw, glfw.get_current_context(), Painter()

    def _listen(self) -> None:
        # Our own callbacks: vispy's lose repeats and layouts, and close the window mid-event.
        glfw, handle = self._glfw, self._handle
        self._names = {getattr(glfw, f"KEY_{name}"): name.lower() for name in _NAMED_KEYS}
        glfw.set_window_size_limits(handle, 480, 300, glfw.DONT_CARE, glfw.DONT_CARE)
        glfw.set_key_callback(handle, self._on_key)
        glfw.set_char_callback(handle, lambda _, code: self._press(chr(code).lower()))
        glfw.set_mouse_button_callback(handle, self._on_button)
        glfw.set_cursor_pos_callback(handle, self._on_move)
        glfw.set_scroll_callback(handle, self._on_scroll)
        glfw.set_window_close_callback(handle, lambda _: self.close())
        glfw.set_window_refresh_callback(handle, self._spoil)
        glfw.set_window_size_callback(handle, self._spoil)

    def run(self) -> int:
        """Until it is closed. Gives the exit status."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _: self.close(128 + number))
        self.canvas.show()
        when_the_window_is_lost(self.close)
        ticked_at = time.monotonic()
        while not self._closing:
            began = time.monotonic()
            if self.show.tick(min(began - ticked_at, LONGEST_FRAME)) or self._stale:
                self.draw()
            ticked_at = began
            if self.show.moving:
                self._glfw.poll_events()
            else:
                self._glfw.wait_events_timeout(NEWS_EVERY)
                self._glfw.get_window_size(self._handle)  # only asking tells if it was destroyed
                if self.show.moving:  # the wait was no part of the replay
                    ticked_at = time.monotonic()
            time.sleep(max(began + SHORTEST_FRAME - time.monotonic(), 0))
        self.canvas.close()
        return self.status

    def close(self, status: int = 0) -> None:
        self._closing, self.status = True, status

    def draw(self) -> None:
        self._paint()
        self.canvas.swap_buffers()
        if (title := self._describe()) != self._title:
            self.canvas.title = self._title = title

    def _paint(self) -> None:
        show, size = self.show, tuple(max(side, 1) for side in self.canvas.physical_size)
        if size != show.size:
            show.size = (size[0], size[1])
            show.aim(float("inf"))
        self._stale, lens = False, show.lens
        self.canvas.set_current()
        self._painter.paint(show.scene(lens), lens, window_overlay(show, lens))

    def _describe(self) -> str:
        """For the title bar, and so for a screen reader too."""
        show, track = self.show, self.show.track
        way = " backwards" if show.backwards else ""
        rest = "ended" if track.ended else f"paused at {track.time:.2f} s"
        state = f"playing{way} at {show.speed:.2g}x" if show.moving else rest
        parts = [*names(track), state, "hands on" * track.tugged, f"{show.camera.mode} camera"]
        return printable(" · ".join(filter(None, [*parts, "lollop"])))

    def screenshot(self) -> None:
        show = self.show
        show.remark, show.helping = None, False
        self._paint()
        picture = io.BytesIO()
        self._painter.picture(show.lens).save(picture, "PNG")
        paths = (Path(f"lollop-{number}.png") for number in itertools.count(1))
        path = next(path for path in paths if not os.path.lexists(path))
        try:
            write_file(path, [picture.getvalue()], overwrite=False)
            show.say(f"Saved {path.absolute()}")
        except LollopError as error:
            show.say(str(error))

    def _spoil(self, *_: object) -> None:
        self._stale = True

    def _press(self, key: str) -> None:
        if action := ACTIONS.get("space" if key == " " else key):
            action(self)
            self._stale = True

    def _on_key(self, _: Any, key: int, code: int, action: int, modifiers: int) -> None:
        glfw = self._glfw
        if action == glfw.RELEASE:
            return
        if modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
            if key in (glfw.KEY_W, glfw.KEY_Q, glfw.KEY_C):
                self.close()
        elif key in self._names and not modifiers & glfw.MOD_ALT:
            self._press(self._names[key])

    def _on_button(self, _: Any, button: int, action: int, modifiers: int) -> None:
        show, self._stale = self.show, True
        show.let_go()
        left, right, top = timeline(show.lens)
        x, y = self._pointer
        if action == self._glfw.RELEASE:
            self._gesture = None
        elif button != self._glfw.MOUSE_BUTTON_LEFT or modifiers & self._glfw.MOD_SHIFT:
            self._gesture = "pan"
        elif y > top and x < left / 3:
            show.play_or_pause()
        elif y > top and left - 10 < x < right + 10:
            self._gesture, show.playing = "scrub", False
            self._follow_pointer(0, 0)
        else:
            self._gesture = "tug" if show.grab(self._pointer) else "orbit"

    def _on_move(self, _: Any, x: float, y: float) -> None:
        scale = self.show.size[0] / max(self.canvas.size[0], 1)  # above 1 on a dense screen
        before, self._pointer = self._pointer, (x * scale, y * scale)
        if self._gesture:
            height = self.show.size[1]
            self._follow_pointer((x * scale - before[0]) / height, (y * scale - before[1]) / height)

    def _follow_pointer(self, right: float, down: float) -> None:
        """It has moved by these shares of the picture's height."""
        show, self._stale = self.show, True
        if self._gesture == "tug":
            show.drag(self._pointer)
        elif self._gesture == "orbit":
            show.camera.orbit(-4 * right, 3 * down)
        elif self._gesture == "pan":
            show.camera.pan(-2 * right, 3 * down)
        else:
            start, end, _ = timeline(show.lens)
            show.seek((self._pointer[0] - start) / (end - start) * show.track.duration)

    def _on_scroll(self, _: Any, across: float, up: float) -> None:
        self.show.camera.magnify(1.12 ** max(-20.0, min(up, 20.0)))
        self._stale = True


def _explained(causes: list[object]) -> NoWindowError:
    said = " ".join(map(str, causes))
    if any(words in said for words in ("open display", "to display", "supported platform")):
        display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        return NoWindowError(
            f"The display {display} does not answer. Check DISPLAY, or log in again."
        )
    return NoWindowError(
        "OpenGL does not work on this display. On Debian or Ubuntu: "
        "apt install libgl1 libglx-mesa0 libgl1-mesa-dri"
    )
