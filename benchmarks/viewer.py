"""The window's speed with software rendering, on a virtual screen. It needs Xvfb and xdotool.

python -m benchmarks.viewer RUN
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.screen import Screen
from lollop.playback.playlist import ViewOptions, open_source
from lollop.reading import SavedRun, find_file

ROUNDS, FRAMES, PAUSE_SECONDS = 5, 90, 10


def frame_rates(run: Path, races: dict[str, Sequence[str]]) -> None:
    """Whole frames, from the simulation to the screen, beside frames that are only cleared."""
    from vispy import gloo

    from lollop_viewer.state import ViewerState
    from lollop_viewer.window import SIZE, Window

    window = Window(open_source(run, ViewOptions()))
    window.canvas.show()
    states = {
        name: ViewerState(open_source(run, ViewOptions(who)), SIZE) for name, who in races.items()
    }
    rates: dict[str, list[float]] = {name: [] for name in [*states, "an empty frame"]}
    for _ in range(ROUNDS):
        for name, fps in rates.items():
            began = time.perf_counter()
            for _ in range(FRAMES):
                if name in states:
                    window.state = states[name]
                    window.state.tick(1 / 30)
                    window.draw()
                else:
                    gloo.clear()
                    gloo.flush()
                    window.canvas.swap_buffers()
            gloo.finish()
            fps.append(FRAMES / (time.perf_counter() - began))
    for name, fps in rates.items():
        print(f"{name}: {statistics.median(fps):.0f} frames/s ({min(fps):.0f}–{max(fps):.0f})")
    window.canvas.close()


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def start_and_rest(screen: Screen, run: Path, name: str, who: Sequence[str]) -> None:
    waits, share = [], 0.0
    for number in range(ROUNDS):
        began = time.perf_counter()
        with subprocess.Popen([sys.executable, "-m", "lollop_tui", "view", run, *who]) as viewer:
            while not screen.windows():
                time.sleep(0.02)
            waits.append(time.perf_counter() - began)
            screen.do("mousemove", 100, 300, "key", "space")
            if not number:
                time.sleep(1)
                before = processor_seconds(viewer.pid)
                time.sleep(PAUSE_SECONDS)
                share = (processor_seconds(viewer.pid) - before) / PAUSE_SECONDS
            screen.do("key", "q")
    spread = f"{statistics.median(waits):.2f} s ({min(waits):.2f}–{max(waits):.2f})"
    print(f"{name}: first frame after {spread}; paused, {share:.1%} of a core")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=find_file)
    run = parser.parse_args().run
    last = SavedRun(run).generations - 1
    races: dict[str, Sequence[str]] = {
        "one creature": ["best"],
        "a race of ten": [f"best@{last - number * (last // 20)}" for number in range(10)],
    }
    with Screen() as screen:
        os.environ.update(DISPLAY=screen.display, LIBGL_ALWAYS_SOFTWARE="1")
        for name, who in races.items():
            start_and_rest(screen, run, name, who)
        # In a process of its own, since X ends any client that outlives the screen.
        drawing = multiprocessing.get_context("spawn").Process(
            target=frame_rates, args=(run, races)
        )
        drawing.start()
        drawing.join()


if __name__ == "__main__":
    main()
