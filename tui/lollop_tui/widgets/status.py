"""The lines at the top of a run: its state and pace, its tabs, and anything that is wrong."""

from collections.abc import Iterable

from lollop.run import control
from lollop_tui.drawing.charts import brief
from lollop_tui.drawing.palette import ACCENT, FAINT, GOLD, GREEN, MUTED, PLAIN, RED
from lollop_tui.formatting import clock
from lollop_tui.models.run import RunModel
from lollop_tui.widgets.rows import Span, breadcrumbs, fitted

WIDE = 110  # columns, from which screens have room for more
_STATE_COLORS = {
    "running": GREEN,
    "starting": GREEN,
    "paused": GOLD,
    "finished": ACCENT,
    "stopped": MUTED,
    "missing": FAINT,
}


def state_color(state: str) -> int:
    return _STATE_COLORS.get(state, RED)


def progress_bar(done: int, planned: int, width: int, state: str) -> list[Span]:
    filled = min(width * done // planned, width)
    return [Span("━" * filled, state_color(state)), Span("─" * (width - filled) + " ", FAINT)]


def state_line(run: RunModel, wide: bool) -> tuple[list[Span], list[Span]]:
    left = breadcrumbs(fitted(run.name, 40 if wide else 22).rstrip())
    left += (
        Span(f"  ● {run.state} ", state_color(run.state)),
        Span(f"{run.generations}/{run.planned}"),
    )
    right = progress_bar(run.generations, run.planned, 30 if wide else 10, run.state)
    if run.state == "running" and run.generations:
        seconds, rate = run.pace()
        right += [
            Span(f"{brief(rate)}{' individuals' * wide}/s ", MUTED),
            Span(f"{clock(seconds * (run.planned - run.generations))} left "),
        ]
    return left, right


def tabs_line(run: RunModel, tabs: Iterable[str], shown: str) -> tuple[list[Span], list[Span]]:
    left: list[Span] = []
    for number, tab in enumerate(tabs, 1):
        action = f"screen.tab('{tab}')"
        label, color = (tab.upper(), ACCENT) if tab == shown else (tab, PLAIN)
        left += (
            Span(f" {number}", MUTED, action=action),
            Span(f" {label} ", color, tab == shown, action),
        )
    held = [Span("0 follows ", MUTED, action="screen.follow"), Span(f"@{run.cursor} ", GOLD)]
    return left, [] if run.cursor is None else held


def trouble(run: RunModel) -> str | None:
    if run.problem:
        return f"{run.problem} Press r to resume."
    if (
        run.holder
        and run.holder.activity != "starting"
        and (reason := control.obstacle(run.holder))
    ):
        return f"Watching only. {reason}"
    return " ".join(run.statistics.pitfalls.warnings.values()) or None
