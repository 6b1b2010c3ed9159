"""The dashboard on a pseudo-terminal: opening, keys, its cost to an engine, and idling.

    python -m benchmarks.dashboard FOLDER [PART ...]

The parts are open, keys, long-keys, watch, idle, first and bandwidth.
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
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import lollop
from benchmarks.speed import LOLLOP
from benchmarks.terminal import Terminal
from lollop.experiments.folder import revoke_leases
from lollop.reading import SavedRun
from lollop.run import control, daemon
from lollop.run.forking import fork_run
from lollop_tui.base_app import IDLE_AFTER_SECONDS

PARTS = ("open", "keys", "long-keys", "watch", "idle", "first", "bandwidth")
SMALL, SIZE = (80, 24), (160, 45)
ESCAPE, CTRL_P = "\x1b", "\x10"
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
KEYS = {
    "overview": ("1", [LEFT] * 10 + [RIGHT] * 5),
    "lineage": ("2", [LEFT] * 6 + [UP, DOWN, RIGHT, ",", ".", "m", RIGHT, "+", "-"]),
    "descent": ("3", [UP] * 10 + [",", ".", DOWN]),
    "population": ("4", [DOWN] * 8 + [RIGHT, RIGHT, "o", "[", "[", "]"]),
    "individual": ("5", [LEFT] * 8 + [RIGHT] * 4),
}
QUIET_SECONDS = 0.12  # a key's output has ended when nothing comes for this long
OPENINGS = 3  # of the dashboard, since each opens a tab for the first time only once
SLOWEST = (DOWN,) * 3  # so that a replay lasts for the whole measurement


class LiveScreen(NamedTuple):
    keys: Sequence[str] = ""  # that lead to it
    text: str = ""  # which shows that they have
    command: str = "attach live"


def tabs(*names: str) -> dict[str, LiveScreen]:
    return {name: LiveScreen(str(number), name.upper()) for number, name in enumerate(names, 1)}


ALL_RUNS = {"all runs": LiveScreen(text="Runs", command="")}
LIVE_SCREENS = {
    "voxels": {
        **tabs("overview", "lineage", "descent", "population", "individual", "zoo"),
        "replay": LiveScreen(("v", *SLOWEST), "×0.125"),
        "help": LiveScreen("?", "Help"),
        "export": LiveScreen("x", "Export"),
        "settings": LiveScreen("c", "change settings"),
        "search for keys": LiveScreen(CTRL_P, "Keys"),
        **ALL_RUNS,
        "gallery": LiveScreen("w", "Choose a world", ""),
        "new run": LiveScreen("n", "Preset", ""),
        "breeding": LiveScreen(command="breed"),
        "view --follow": LiveScreen(command="view live --follow --terminal"),
    },
    "voxels-tag": {
        **tabs("overview"),
        "progress": LiveScreen("7", "PROGRESS"),
        "match": LiveScreen(("v", *SLOWEST), "×0.125"),
    },
    "pond": tabs("pond", "history", "life") | ALL_RUNS,
    "quick": {
        "front": LiveScreen("7", "FRONT"),
        "comparison": LiveScreen(("c", DOWN, "c"), "Mean fitness", ""),
    },
}
TWO_OBJECTIVES = {"selection.scheme": "nsga2", "selection.objectives": ["fitness", "-points"]}
EXPERIMENT = 'preset = "quick"\nreplicates = 20\n[grid]\nmutation.genome_rate = [0.5, 2, 8]\n'
TRAFFIC_SECONDS, WINDOW_SECONDS, WINDOWS = 60.0, 5.0, 12


def open_dashboard(path: Path, *options: str, size: tuple[int, int] = SIZE) -> Terminal:
    terminal = Terminal([*LOLLOP, "attach", str(path), *options], size)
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


def print_times(label: str, answers: Sequence[float | None]) -> None:
    times = [milliseconds for milliseconds in answers if milliseconds]
    summary = f"{statistics.median(times):.0f} ms, {max(times):.0f} worst of {len(times)}"
    print(f"{label}: {summary}", flush=True)


def print_answers(label: str, terminal: Terminal, keys: Sequence[str]) -> None:
    print_times(label, [answer_time(terminal, key) for key in keys])


def measure_keys(path: Path, size: tuple[int, int]) -> None:
    times: dict[str, list[float | None]] = defaultdict(list)
    for _ in range(OPENINGS):
        # In low-bandwidth mode nothing is animated, so all output is caused by the key.
        with open_dashboard(path, "--low-bandwidth", size=size) as terminal:
            time.sleep(4)
            presses = []
            for name, (tab, keys) in KEYS.items():
                presses += [("opening a tab for the first time", tab)] * (tab != "1")
                presses += [(f"keys in {name}", key) for key in keys]
            presses += [("opening a tab for the first time", "6")]
            presses += [("changing tab", tab) for tab in "123456" + "1"]
            presses += [("opening the help", "?"), ("closing the help", "?")] * 3
            for key in "xf/m" + CTRL_P:
                presses += [("opening a small dialog", key), ("closing it with esc", ESCAPE)]
            for kind, key in presses:
                times[kind].append(answer_time(terminal, key))
    for kind in sorted(times):
        print_times(f"{path.stem} at {size[0]} × {size[1]}, {kind}", times[kind])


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


def open_screens(
    stack: contextlib.ExitStack, saves: str, screens: Mapping[str, LiveScreen]
) -> dict[str, Terminal]:
    terminals = {}
    for name, screen in screens.items():
        arguments = [*LOLLOP, "--low-bandwidth", *screen.command.split()]
        terminals[name] = stack.enter_context(Terminal(arguments, SIZE, {"LOLLOP_SAVES": saves}))
        terminals[name].wait_for("quit")
    for name, screen in screens.items():
        for key in screen.keys:
            terminals[name].type(key)
            time.sleep(0.5)
    return terminals


def print_traffic(
    label: str, screens: Mapping[str, LiveScreen], terminals: Mapping[str, Terminal]
) -> None:
    time.sleep(20)
    sent = {name: len(terminal.received) for name, terminal in terminals.items()}
    time.sleep(TRAFFIC_SECONDS)
    for name, terminal in terminals.items():
        assert terminal.process.poll() is None, f"The dashboard of {name} has ended."
        assert screens[name].text.encode() in terminal.received, f"The keys did not reach {name}."
        rate = (len(terminal.received) - sent[name]) / TRAFFIC_SECONDS / 1e3
        print(f"{label}, {name}: {rate:.1f} kB/s", flush=True)


def measure_run_traffic(folder: Path, preset: str) -> None:
    """What each screen sends in low-bandwidth mode, while its run goes on. Each has a terminal."""
    with tempfile.TemporaryDirectory(dir=folder) as saves, contextlib.ExitStack() as stack:
        runs = [Path(saves) / "live.msgpack"]
        settings = TWO_OBJECTIVES if "front" in LIVE_SCREENS[preset] else {}
        lollop.evolve(preset, seed=1, generations=2, settings=settings, out=runs[0])
        if "comparison" in LIVE_SCREENS[preset]:
            runs.append(Path(saves) / "other.msgpack")
            lollop.evolve(preset, seed=2, generations=2, out=runs[1])
        terminals = open_screens(stack, saves, LIVE_SCREENS[preset])
        for live in runs:
            resume = ["resume", str(live), "--generations=5000", "--threads=1", "--detach"]
            subprocess.run([*LOLLOP, *resume], check=True, capture_output=True)
            stack.callback(control.wait_until_idle, live, accept_paused=False)
            stack.callback(control.send, live, control.Request("stop"))
        print_traffic(preset, LIVE_SCREENS[preset], terminals)


def measure_experiment_traffic(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as saves, contextlib.ExitStack() as stack:
        plan, out = Path(saves) / "plan.toml", Path(saves) / "live"
        plan.write_text(EXPERIMENT)
        command = [*LOLLOP, "experiment", str(plan), f"--out={out}", "--threads=1"]
        quiet = subprocess.DEVNULL
        launcher = stack.enter_context(subprocess.Popen(command, stdout=quiet, stderr=quiet))
        stack.callback(revoke_leases, out)
        while not any(out.glob("*.msgpack")) and launcher.poll() is None:
            time.sleep(0.5)
        screens = {"its screen": LiveScreen(text="medians and quartiles"), **ALL_RUNS}
        print_traffic("an experiment", screens, open_screens(stack, saves, screens))
        assert launcher.poll() is None, "The experiment ended before the measurement did."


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
        for size in (SMALL, SIZE):
            measure_first_screens(voxels, size)
    if "bandwidth" in options.parts:
        for preset in LIVE_SCREENS:
            measure_run_traffic(options.folder, preset)
        measure_experiment_traffic(options.folder)
    if set(options.parts) <= {"first", "bandwidth"}:
        return
    if not thesis.exists():
        lollop.evolve(seed=1, out=thesis)
    if {"open", "long-keys"} & set(options.parts) and not long.exists():
        # Short evaluations, since only the file's size matters here.
        lollop.evolve(seed=1, generations=5000, settings={"physics.seconds": 0.1}, out=long)
    if "open" in options.parts:
        for path in (thesis, long):
            measure_opening(path)
    if "keys" in options.parts:
        for size in (SIZE, SMALL):
            measure_keys(thesis, size)
    if "long-keys" in options.parts:
        measure_keys(long, SIZE)
    if "watch" in options.parts:
        measure_watching(thesis, WINDOWS)
        measure_watching(thesis, 0, "--low-bandwidth")
    if "idle" in options.parts:
        measure_idling(thesis)


if __name__ == "__main__":
    main()
