"""`lollop attach`, `pause` and `stop`, and opening the dashboard."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lollop.errors import InputError
from lollop_tui.cli.output import notify
from lollop_tui.cli.show import how_it_ended
from lollop_tui.formatting import argument

if TYPE_CHECKING:
    from textual.screen import Screen

    from lollop.run.control import Command

QUIET_WAIT_SECONDS = 1.0

low_bandwidth_option = click.option(
    "--low-bandwidth",
    is_flag=True,
    # It also counts before the command's name.
    callback=lambda context, _, on: on or context.find_root().params.get("low_bandwidth", False),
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
    """On one run or experiment, or on the list of all."""
    from lollop.store.lock import live_holder
    from lollop.store.saves import run_files
    from lollop_tui.models.experiment import ExperimentModel
    from lollop_tui.models.run import RunModel
    from lollop_tui.screens.experiment import ExperimentScreen
    from lollop_tui.screens.home import HomeScreen
    from lollop_tui.screens.run import RunScreen

    if path and path.is_dir():
        return show_screen(lambda: ExperimentScreen(ExperimentModel(path)), low_bandwidth)
    watch = RunModel(path) if path else None
    status = show_screen(lambda: RunScreen(watch) if watch else HomeScreen(), low_bandwidth)
    for run in {each.resolve(): each for each in [*run_files(), *filter(None, [path])]}.values():
        if holder := live_holder(run):
            notify(f"{run.stem} is {holder.activity}. To watch it: lollop attach {argument(run)}")
    if watch and watch.state == "finished" and watch.path.exists():
        notify(how_it_ended(watch.path))
    return status


def show_screen(screen: "Callable[[], Screen[None]]", low_bandwidth: bool) -> int:
    import logging

    from lollop_tui.app import Dashboard

    logging.getLogger("lollop").handlers = [logging.NullHandler()]
    app = Dashboard(screen, low_bandwidth)
    app.run()
    return app.return_code or 0


@click.command()
@click.argument("name", metavar="RUN")
@low_bandwidth_option
def attach(name: str, low_bandwidth: bool) -> int:
    """Open a run or an experiment in the dashboard, going or not."""
    from lollop.store.saves import find_experiment, find_file

    path = find_experiment(name) or find_file(name)
    if not on_a_terminal():
        raise InputError("This needs a terminal (over SSH, use ssh -t). Or use lollop show.")
    return open_dashboard(path, low_bandwidth)


@click.command()
@click.argument("name", metavar="RUN")
def pause(name: str) -> None:
    """Pause a run after its generation in progress."""
    _interrupt(name, "pause")


@click.command()
@click.argument("name", metavar="RUN")
@click.option("--now", is_flag=True, help="Abandon the generation in progress.")
def stop(name: str, now: bool) -> None:
    """End a run's engine, or all of an experiment's, after the generation in progress."""
    from lollop.experiments.folder import abandon_generations, withdraw_permits
    from lollop.store.lock import live_holder, suspension_message
    from lollop.store.saves import find_experiment

    if not (folder := find_experiment(name)):
        _interrupt(name, "abandon" if now else "stop")
        return
    runs = [run for run in folder.glob("*.msgpack") if live_holder(run)]
    if not withdraw_permits(folder) and not (now and runs):
        raise InputError(
            f"{folder} starts no more runs, but some are still going. To end them, add --now."
            if runs
            else f"Nothing is working on {folder}."
        )
    notify("Its runs are stopping. The command that started it goes on from there.")
    if now:
        problems = abandon_generations(runs)
    else:
        holders = filter(None, map(live_holder, runs))
        problems = [suspension_message(each) for each in holders if each.activity == "suspended"]
    for problem in problems:
        notify(problem)


def _interrupt(name: str, command: "Command") -> None:
    from lollop.run import control
    from lollop.store.reader import RunReader
    from lollop.store.saves import describe, find_file

    reader = RunReader(find_file(name), thorough=False)
    control.send(reader.path, control.Request(command))
    if not control.wait_until_idle(reader.path, command == "pause", QUIET_WAIT_SECONDS):
        notify(
            "Waiting for the generation in progress. "
            f"To abandon it: lollop stop --now {argument(reader.path)}"
        )
        control.wait_until_idle(reader.path, command == "pause")
    reader.refresh()
    notify(
        f"{describe(reader).state.capitalize()} with {reader.generations} generations saved. "
        f"To go on: lollop resume {argument(reader.path)}"
    )
