"""`lollop attach`, `pause`, `stop` and `view`, and opening the dashboard."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lollop.errors import InputError
from lollop_tui.cli.output import argument, notify

if TYPE_CHECKING:
    from textual.screen import Screen

low_bandwidth_option = click.option(
    "--low-bandwidth",
    is_flag=True,
    help="Update the dashboard rarely, and animate nothing unasked.",
)


def on_a_terminal() -> bool:
    return (
        sys.stdin.isatty()
        and sys.stdout.isatty()
        and sys.stderr.isatty()
        and os.environ.get("TERM") != "dumb"
    )


def open_dashboard(path: Path | None, low_bandwidth: bool) -> int:
    """On one run, or on the list of all."""
    from lollop.store.lock import live_holder
    from lollop.store.saves import run_files
    from lollop_tui.screens.home import Home
    from lollop_tui.screens.run import RunScreen
    from lollop_tui.watch import Watch

    watch = Watch(path) if path else None
    status = _show(lambda: RunScreen(watch) if watch else Home(), low_bandwidth)
    for run in {each.resolve(): each for each in [*run_files(), *filter(None, [path])]}.values():
        if holder := live_holder(run):
            notify(f"{run.stem} is {holder.activity}. To watch it: lollop attach {argument(run)}")
    return status


def _show(screen: "Callable[[], Screen[None]]", low_bandwidth: bool) -> int:
    import logging

    from lollop_tui.app import Dashboard

    logging.getLogger("lollop").handlers = [logging.NullHandler()]
    app = Dashboard(screen, low_bandwidth)
    app.run()
    return app.return_code or 0


def _need_a_terminal(instead: str) -> None:
    if not on_a_terminal():
        raise InputError(
            f"This needs a terminal (over SSH, use ssh -t). Without one, use {instead}."
        )


@click.command()
@click.argument("name", metavar="RUN")
@low_bandwidth_option
def attach(name: str, low_bandwidth: bool) -> int:
    """Open a run in the dashboard, going or not."""
    from lollop.store.saves import find_file

    path = find_file(name)
    _need_a_terminal("lollop show")
    return open_dashboard(path, low_bandwidth)


@click.command()
@click.argument("name", metavar="RUN")
def pause(name: str) -> None:
    """Pause a run after its generation in progress."""
    _interrupt(name, pausing=True)


@click.command()
@click.argument("name", metavar="RUN")
def stop(name: str) -> None:
    """End a run's engine after its generation in progress."""
    _interrupt(name, pausing=False)


def _interrupt(name: str, pausing: bool) -> None:
    from lollop.run import control
    from lollop.store.reader import RunReader
    from lollop.store.saves import describe, find_file

    reader = RunReader(find_file(name), thorough=False)
    control.send(reader.path, control.Request("pause" if pausing else "stop"))
    control.wait_until_idle(reader.path, paused_will_do=pausing)
    reader.refresh()
    notify(
        f"{describe(reader).state.capitalize()} with {reader.generations} generations saved. "
        f"To go on: lollop resume {argument(reader.path)}"
    )


@click.command()
@click.argument("name", metavar="RUN|FILE")
@click.argument("who", required=False)
@click.option("--terminal", is_flag=True, expose_value=False, help="Play it in the terminal.")
@low_bandwidth_option
def view(name: str, who: str | None, low_bandwidth: bool) -> int:
    """Watch an individual of a run, a creature file or a genome move."""
    from lollop.run.replay import Subject
    from lollop.store.saves import find_file

    path = find_file(name, "run or file")
    subject = Subject.from_file(path, who, None)
    _need_a_terminal("lollop simulate")
    from lollop_tui.screens.replay import ReplayScreen

    title = f"{path.stem} › #{subject.id}" if subject.record else path.name
    return _show(lambda: ReplayScreen(title, lambda: subject), low_bandwidth)
