"""The dashboard on a 160 × 45 pseudo-terminal: opening, keys, its cost to an engine, and idling.

    python -m benchmarks.dashboard FOLDER [open] [keys] [watch] [idle] [first] [bandwidth]

The runs that it needs are made in FOLDER, once. It reads /proc, so it needs Linux.
"""

import argparse
import contextlib
import itertools
import os
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import lollop
from benchmarks.speed import LOLLOP
from benchmarks.terminal import Terminal
from lollop.reading import SavedRun
from lollop.run import control, daemon
from lollop.run.forking import fork_run
from lollop_tui.base_app import IDLE_AFTER_SECONDS

PARTS = ("open", "keys", "watch", "idle", "first", "bandwidth")
SIZE = 160, 45
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
KEYS = {
    "overview": ("1", [LEFT] * 10 + [RIGHT] * 5),
    "lineage": ("2", [LEFT] * 6 + [UP, DOWN, RIGHT, ",", ".", "m", RIGHT, "+", "-"]),
    "descent": ("3", [UP] * 10 + [",", ".", DOWN]),
    "population": ("4", [DOWN] * 8 + [RIGHT, RIGHT, "o", "[", "[", "]"]),
    "individual": ("5", [LEFT] * 8 + [RIGHT] * 4),
}
QUIET_SECONDS = 0.12  # a key's output has ended when nothing comes for this long
LIVE_SCREENS = {  # the keys that lead to each
    "voxels": {f"tab {tab}": tab for tab in "123456"} | {"replay": "v", "help": "?", "export": "x"},
    "voxels-tag": {"overview": "", "progress": "7"},
    "pond": {f"tab {tab}": tab for tab in "123"},
}
TRAFFIC_SECONDS, WINDOW_SECONDS, WINDOWS = 60.0, 5.0, 12


def open_dashboard(path: Path, *options: str) -> Terminal:
    terminal = Terminal([*LOLLOP, "attach", str(path), *options], SIZE)
    terminal.wait_for("genomes differ")  # a chart's legend
    return terminal


def measure_opening(path: Path) -> None:
    seconds = []
    for _ in range(5):
        with open_dashboard(path) as terminal:
            seconds.append(time.perf_counter() - terminal.started)
    print(f"{path.stem}: on screen in {statistics.median(seconds):.2f} s")


def answer_time(terminal: Terminal, key: str) -> float | None:
    """Milliseconds from a key press to the last change on the screen, or None if there was none.

    What comes after a pause is from work in the background, such as a replay, and does not count.
    """
    terminal.last_change()
    pressed = time.perf_counter()
    terminal.type(key)
    time.sleep(QUIET_SECONDS)
    while time.perf_counter() - terminal.arrivals[-1] < QUIET_SECONDS:
        time.sleep(0.01)
    changed = terminal.last_change()
    time.sleep(0.4)
    return changed and 1e3 * (changed - pressed)


def print_answers(label: str, terminal: Terminal, keys: Sequence[str]) -> None:
    times = [milliseconds for key in keys if (milliseconds := answer_time(terminal, key))]
    print(f"{label}: {statistics.median(times):.0f} ms, {max(times):.0f} worst of {len(times)}")


def measure_keys(path: Path) -> None:
    # In low-bandwidth mode nothing is animated, so all output is caused by the key.
    with open_dashboard(path, "--low-bandwidth") as terminal:
        time.sleep(4)
        for name, (tab, presses) in KEYS.items():
            if first := answer_time(terminal, tab):
                print(f"{path.stem}, first opening of {name}: {first:.0f} ms")
            print_answers(f"{path.stem}, keys in {name}", terminal, presses)
        print_answers(f"{path.stem}, another tab", terminal, "123456" * 2)
        print_answers(f"{path.stem}, opening and closing the help", terminal, "?" * 12)


def measure_watching(path: Path, windows: int, *options: str) -> None:
    """Compare an engine's speed with the dashboard running and suspended, in turns."""
    with tempfile.TemporaryDirectory() as folder:
        changes = {"seed": 1, "generations": 5000}
        live = fork_run(path, changes, out=Path(folder) / "live.msgpack")
        daemon.launch(live)
        run = SavedRun(live)
        pace: dict[bool, list[float]] = {True: [], False: []}
        try:
            with open_dashboard(live, *options) as terminal:
                time.sleep(8)
                # Traffic first, undisturbed: after each suspension the whole screen is sent again.
                size, before = len(terminal.received), cpu(terminal)
                time.sleep(TRAFFIC_SECONDS)
                sent, busy = len(terminal.received) - size, cpu(terminal) - before
                for watched in [True, False] * windows:
                    terminal.process.send_signal(signal.SIGCONT if watched else signal.SIGSTOP)
                    run.refresh()
                    first = run.generations
                    time.sleep(WINDOW_SECONDS)
                    run.refresh()
                    whole = range(first + 1, run.generations)
                    pace[watched].append(statistics.mean(run.summary(n).seconds for n in whole))
        finally:
            control.send(live, control.Request("stop"))
            control.wait_until_idle(live, accept_paused=False)
    label = " ".join(["watching", *options])
    print(
        f"{label}: {sent / TRAFFIC_SECONDS / 1e3:.1f} kB/s, {busy / TRAFFIC_SECONDS:.1%} of a core"
    )
    if windows:
        slowed = statistics.median(a / b for a, b in zip(pace[True], pace[False], strict=True)) - 1
        print(f"{label}: a generation takes {slowed:+.1%}")


def cpu(terminal: Terminal) -> float:
    """The seconds of CPU time that the command has used."""
    fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure_idling(path: Path) -> None:
    with open_dashboard(path) as terminal:
        time.sleep(IDLE_AFTER_SECONDS + 2)  # until the champion has come to rest
        before = cpu(terminal)
        time.sleep(15)
        print(f"idle: {(cpu(terminal) - before) / 15:.1%} of a core")


def measure_low_bandwidth(folder: Path) -> None:
    """What each screen sends in low-bandwidth mode, while its run goes on. Each has a terminal."""
    for preset, screens in LIVE_SCREENS.items():
        with tempfile.TemporaryDirectory(dir=folder) as saves, contextlib.ExitStack() as stack:
            live = Path(saves) / "live.msgpack"
            lollop.evolve(preset, seed=1, generations=2, out=live)
            commands = {name: (["attach", "live"], keys) for name, keys in screens.items()}
            if preset == "voxels":
                commands |= {"all runs": ([], ""), "breeding": (["breed"], "")}
            terminals = {}
            for name, (command, keys) in commands.items():
                arguments = [*LOLLOP, "--low-bandwidth", *command]
                terminal = stack.enter_context(Terminal(arguments, SIZE, {"LOLLOP_SAVES": saves}))
                terminal.wait_for("quit")
                terminal.type(keys)
                terminals[name] = terminal
            resume = ["resume", str(live), "--generations=5000", "--threads=1", "--detach"]
            subprocess.run([*LOLLOP, *resume], check=True, capture_output=True)
            try:
                time.sleep(20)
                sent = {name: len(terminal.received) for name, terminal in terminals.items()}
                time.sleep(TRAFFIC_SECONDS)
                for name, terminal in terminals.items():
                    rate = (len(terminal.received) - sent[name]) / TRAFFIC_SECONDS / 1e3
                    print(f"{preset}, {name}: {rate:.1f} kB/s", flush=True)
            finally:
                control.send(live, control.Request("stop"))
                control.wait_until_idle(live, accept_paused=False)


def measure_first_screens(voxels: Path, size: tuple[int, int]) -> None:
    """What a newcomer sees: the gallery, and the overview of a run whose creature is solid."""
    screens: dict[str, tuple[list[str], str, dict[str, Sequence[str]]]] = {
        "gallery": ([], "Choose a world", {"arrows": [DOWN] * 7 + [UP] * 7}),
        "overview": (
            ["attach", str(voxels)],
            "genomes differ",
            {"arrows": [LEFT] * 8 + [RIGHT] * 4, "tab": "\t" * 12, "z": "zzzz"},
        ),
    }
    with tempfile.TemporaryDirectory() as no_runs:
        for (name, (command, text, keys)), low in itertools.product(screens.items(), (False, True)):
            arguments = [*LOLLOP, *["--low-bandwidth"] * low, *command]
            with Terminal(arguments, size, {"LOLLOP_SAVES": no_runs}) as terminal:
                terminal.wait_for(text)
                if command:
                    terminal.wait_for("Champion")
                time.sleep(3)
                sent, busy = len(terminal.received), cpu(terminal)
                time.sleep(10)
                label = f"{name} at {size[0]} × {size[1]}{', low bandwidth' * low}"
                rate, share = (len(terminal.received) - sent) / 1e4, (cpu(terminal) - busy) / 10
                print(f"{label}: {rate:.1f} kB/s, {share:.0%} of a core")
                for kind, presses in (keys | {"the help": "?" * 12}).items() if low else ():
                    print_answers(f"  {kind}", terminal, presses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    thesis, long = options.folder / "thesis-1.msgpack", options.folder / "long.msgpack"
    if "first" in options.parts:
        if not (voxels := options.folder / "voxels.msgpack").exists():
            lollop.evolve("voxels", seed=1, out=voxels)
        for size in ((80, 24), SIZE):
            measure_first_screens(voxels, size)
    if "bandwidth" in options.parts:
        measure_low_bandwidth(options.folder)
    if set(options.parts) <= {"first", "bandwidth"}:
        return
    if not thesis.exists():
        lollop.evolve(seed=1, out=thesis)
    if not long.exists():  # short evaluations, since only the file's size matters here
        lollop.evolve(seed=1, generations=5000, settings={"physics.seconds": 0.1}, out=long)
    for name, measure in (("open", measure_opening), ("keys", measure_keys)):
        for path in (thesis, long) if name in options.parts else ():
            measure(path)
    if "watch" in options.parts:
        measure_watching(thesis, WINDOWS)
        measure_watching(thesis, 0, "--low-bandwidth")
    if "idle" in options.parts:
        measure_idling(thesis)


if __name__ == "__main__":
    main()
