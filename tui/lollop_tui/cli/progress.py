"""Showing progress: a bar on a terminal, and plain lines elsewhere."""

import contextlib
import functools
import itertools
import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from lollop.run.resuming import AnyEngine
from lollop_tui.cli.output import notify
from lollop_tui.formatting import RECENT_GENERATIONS, duration_text, step_name

SECONDS_BETWEEN_LINES = 5.0
ShowProgress = Callable[[int, int, str], None]  # takes the number done, the total and a status


@contextlib.contextmanager
def progress_display(engine: AnyEngine) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Yields a function to call with the measures of each finished generation."""
    finish_times: deque[float] = deque(maxlen=RECENT_GENERATIONS + 1)
    is_ecosystem = engine.settings.is_ecosystem

    def status(measures: dict[str, Any]) -> str:
        finish_times.append(time.monotonic())
        text = _population_text(measures) if is_ecosystem else _fitness_text(measures)
        remaining = engine.settings.generations - engine.generation
        if len(finish_times) < 2 or engine.finished:
            return text
        pace = (finish_times[-1] - finish_times[0]) / (len(finish_times) - 1)
        return f"{text}  {duration_text(pace * remaining)} left"

    unit = f"{step_name(is_ecosystem)}s"
    with _display(engine.generation, engine.settings.generations, unit) as show:
        yield lambda latest: show(engine.generation, engine.settings.generations, status(latest))


def _fitness_text(measures: dict[str, Any]) -> str:
    if not measures["ok_count"]:
        return "no creature finished its trial"
    return f"best {measures['best_fitness']:.2f}  mean {measures['mean_fitness']:.2f}"


def _population_text(measures: dict[str, Any]) -> str:
    if not measures["living"]:
        return "all dead"
    living, depth = measures["living"], measures["mean_depth"]
    return f"{living:,} alive  {depth:.0f} generations from the founders"


@contextlib.contextmanager
def progress_counter(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the number done and the total. Shows nothing until then."""
    with contextlib.ExitStack() as stack:
        opened = functools.cache(lambda total: stack.enter_context(_display(0, total, unit)))
        yield lambda done, total: opened(total)(done, total, "")


@contextlib.contextmanager
def run_counter(total: int) -> Iterator[Callable[[], None]]:
    """Yields a function to call whenever a run ends."""
    began, counted = time.monotonic(), itertools.count(1)

    def count() -> None:
        done = next(counted)
        left = (time.monotonic() - began) / done * (total - done)
        show(done, total, f"{duration_text(left)} left" if 1 < done < total else "")

    with _display(0, total, "runs") if total else contextlib.nullcontext(_lines("")) as show:
        yield count


def _display(done: int, total: int, unit: str) -> contextlib.AbstractContextManager[ShowProgress]:
    on_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return _bar(done, total) if on_terminal else contextlib.nullcontext(_lines(unit))


def _lines(unit: str) -> ShowProgress:
    last_shown = -math.inf

    def show(done: int, total: int, status: str) -> None:
        nonlocal last_shown
        if done == total or time.monotonic() - last_shown >= SECONDS_BETWEEN_LINES:
            last_shown = time.monotonic()
            notify(f"{done}/{total} {unit}  {status}".rstrip())

    return show


@contextlib.contextmanager
def _bar(done: int, total: int) -> Iterator[ShowProgress]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    status = TextColumn("{task.description}", markup=False)
    columns = BarColumn(bar_width=None), MofNCompleteColumn(), TimeElapsedColumn(), status
    console = Console(stderr=True)
    bar = Progress(*columns, console=console, refresh_per_second=4, redirect_stdout=False)
    task = bar.add_task("", completed=done, total=total)
    bar.start()
    try:
        yield lambda n, total, text: bar.update(task, completed=n, total=total, description=text)
    finally:
        with contextlib.suppress(OSError):  # the terminal may have hung up
            bar.stop()
