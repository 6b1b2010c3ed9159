"""The real window on a virtual screen, worked with real keys and a real pointer."""

import contextlib
import signal
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from Xlib.display import Display
from Xlib.protocol.event import ClientMessage

from benchmarks.terminal import Terminal
from lollop_viewer import style
from tests.samples import FOUNDER, LOLLOP, WALKER, eventually
from tests.viewer.pixels import count, difference, gold


@contextlib.contextmanager
def window(screen, *arguments):
    with subprocess.Popen(
        [*LOLLOP, "view", *map(str, arguments)], stderr=subprocess.PIPE
    ) as viewer:
        try:
            eventually(lambda: screen.title() or viewer.poll() is not None)
            assert viewer.poll() is None, viewer.stderr.read()
            yield viewer
        finally:
            viewer.kill()


def press(screen, keys, until):
    screen.do("key", *keys.split())
    eventually(lambda: until in screen.title())


def press_the_close_button(name, window_id):
    """As a window manager would. Debian's xdotool cannot."""
    display = Display(name)
    target, atom = display.create_resource_object("window", window_id), display.intern_atom
    options = 32, [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]
    target.send_event(ClientMessage(window=target, client_type=atom("WM_PROTOCOLS"), data=options))
    display.sync()
    display.close()


def test_keys_and_a_drag_change_the_state_and_the_pixels(screen):
    with window(screen, WALKER) as viewer:
        press(screen, "space Home", "paused at 0.00 s")
        start = screen.picture()
        points = gold(start)
        assert len(points) > 500

        press(screen, "period period comma", "paused at 0.04 s")
        press(screen, "Right", "paused at 2.44 s")
        assert difference(screen.picture(), start) > 0.01
        press(screen, "Up b", "paused at 0.00 s")  # it played backwards, and came to rest
        press(screen, "End", "ended")
        eventually(lambda: count(screen.picture(), style.GOOD) > 20)
        press(screen, "r", "playing at 2x")
        press(screen, "Down space Home", "paused at 0.00 s")
        eventually(lambda: difference(screen.picture(), start) == 0)

        x, y = points[points[:, 1].argmin()]
        screen.do("mousemove", x, y + 8, "mousedown", 1, "mousemove", x + 200, 90)
        eventually(lambda: "hands on" in screen.title())
        eventually(lambda: gold(screen.picture())[:, 1].min() < y - 40)
        assert count(screen.picture(), style.TUG) > 100
        screen.do("mouseup", 1, "mousemove", 30, 300)
        press(screen, "r space Home", "paused at 0.00 s · follow")
        eventually(lambda: difference(screen.picture(), start) == 0)

        screen.do("mousemove", 659, 690, "click", 1)  # the middle of the timeline
        eventually(lambda: "paused at 60.00 s" in screen.title())
        before = screen.picture()
        screen.do("mousemove", 30, 300, "mousedown", 1, "mousemove", 200, 340, "mouseup", 1)
        eventually(lambda: difference(screen.picture(), before) > 0.01)
        press(screen, "c c", "top camera")
        top = screen.picture()
        screen.do("key", "question")
        eventually(lambda: count(screen.picture(), style.PANEL) > 150_000)
        Path("lollop-1.png").write_text("mine")
        screen.do("key", "Escape", "s")
        eventually(Path("lollop-2.png").exists)
        assert difference(Image.open("lollop-2.png"), top) == 0
        assert Path("lollop-1.png").read_text() == "mine"

        screen.do("key", "Escape")
        assert (viewer.wait(), viewer.stderr.read()) == (0, b"")


@pytest.mark.parametrize(
    "ending", ["button", "windowclose", "windowkill", signal.SIGINT, signal.SIGHUP]
)
def test_a_race_closes_cleanly_by_any_means(screen, finished, ending):
    with window(screen, finished.path, "best", "0", "best@30") as viewer:
        assert "Race of 3" in screen.title()
        # The title may reach the X server before the picture does, so pause and wait for that.
        press(screen, "comma Home", "paused at 0.00 s")
        colors = [style.actor_color(number) for number in range(3)]
        eventually(lambda: all(count(screen.picture(), color) for color in colors))
        if ending in ("windowclose", "windowkill"):
            screen.do(ending, *screen.windows())
        else:
            screen.do("key", "space")
            if ending == "button":
                press_the_close_button(screen.display, int(screen.windows()[0]))
            else:
                viewer.send_signal(ending)
        status = 0 if isinstance(ending, str) else 128 + ending
        assert (viewer.wait(), viewer.stderr.read()) == (status, b"")


def test_a_watched_genome_is_shown_anew_when_it_is_saved(screen):
    genome = Path("mine.genome")
    genome.write_text(WALKER.read_text())
    with window(screen, genome, "--watch"):
        press(screen, "space Home", "paused")
        genome.write_text("nonsense")
        eventually(lambda: count(screen.picture(), style.WARNING) > 20)
        assert "paused" in screen.title()
        genome.write_text(FOUNDER.read_text())
        eventually(lambda: "playing" in screen.title())


def test_the_dashboard_opens_one_window_that_follows_the_selection(screen, finished):
    with Terminal([*LOLLOP, "attach", str(finished.path)]) as terminal:
        terminal.wait_for("mean")
        terminal.type("w")
        eventually(lambda: "generation 59" in screen.title())
        (first,) = screen.windows()
        terminal.type("/")
        terminal.wait_for("Find")
        terminal.type("333\r")
        eventually(lambda: "#333 " in screen.title())
        assert screen.windows() == [first]
        assert len(gold(screen.picture()))
        terminal.type("w")
        eventually(lambda: not screen.windows())
        terminal.type("q")
        assert terminal.process.wait() == 0


def test_a_display_without_opengl_or_without_a_server_is_explained(screen, finished, monkeypatch):
    def complaint():
        reply = subprocess.run([*LOLLOP, "view", WALKER], capture_output=True, text=True)
        assert (reply.returncode, "Traceback" in reply.stderr) == (2, False)
        assert "lollop render" in reply.stderr
        return reply.stderr

    monkeypatch.setenv("LIBGL_DRIVERS_PATH", "missing")
    monkeypatch.setenv("GALLIUM_DRIVER", "missing")
    assert "OpenGL does not work" in complaint()
    with Terminal([*LOLLOP, "attach", str(finished.path)]) as terminal:
        terminal.wait_for("mean")
        terminal.type("w")
        terminal.wait_for("OpenGL does not work")
    screen.__exit__()
    assert "does not answer" in complaint()
