"""Opening the dashboard, and the commands for live runs: `attach`, `pause` and `stop`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lollop.errors import InputError
from lollop_tui.cli.options import low_bandwidth_option
from lollop_tui.cli.output import notify
from lollop_tui.cli.show import final_summary
from lollop_tui.formatting import (
    EXPERIMENT_STOPPING,
    abandon_advice,
    resume_advice,
    shell_path,
    step_name,
)

if TYPE_CHECKING:
    from textual.screen import Screen

    from lollop.run.control import Command

QUIET_WAIT_SECONDS = 1.0  # a longer wait is announced


def on_a_terminal() -> bool:
    streams = sys.stdin, sys.stdout, sys.stderr
    return all(stream.isatty() for stream in streams) and os.environ.get("TERM") != "dumb"


def open_dashboard(path: Path | None, low_bandwidth: bool) -> int:
    """Open on a run or an experiment, or with None on the list. Returns the exit status."""
    from lollop.reading import is_ecosystem, run_files
    from lollop.store.lock_status import live_holder
    from lollop_tui.models.experiment import ExperimentModel
    from lollop_tui.models.pond import PondModel
    from lollop_tui.models.run import RunModel
    from lollop_tui.screens.experiment import ExperimentScreen
    from lollop_tui.screens.home import HomeScreen
    from lollop_tui.screens.pond import PondScreen
    from lollop_tui.screens.run import RunScreen

    if path and path.is_dir():
        return show_screen(lambda: ExperimentScreen(ExperimentModel(path)), low_bandwidth)
    # The file is read before the dashboard starts, so that a bad one gives a plain error.
    model = path and (PondModel(path) if is_ecosystem(path) else RunModel(path))

    def first_screen() -> "Screen[None]":
        if isinstance(model, PondModel):
            return PondScreen(model)
        return RunScreen(model) if model else HomeScreen()

    status = show_screen(first_screen, low_bandwidth)
    runs = [*run_files(), path] if path else run_files()
    for run in {run.resolve(): run for run in runs}.values():
        if holder := live_holder(run):
            notify(f"{run.stem} is {holder.activity}. To watch it: lollop attach {shell_path(run)}")
    if model and model.state == "finished" and model.path.exists():
        notify(final_summary(model.path))
    return status


def show_screen(screen: "Callable[[], Screen[None]]", low_bandwidth: bool) -> int:
    import logging

    from lollop_tui.app import Dashboard

    logging.getLogger("lollop").handlers = [logging.NullHandler()]
    app = Dashboard(screen, low_bandwidth)
    app.run()
    return app.return_code or 0


@click.command()
@click.argument("name", metavar="RUN|DIR")
@low_bandwidth_option
def attach(name: str, low_bandwidth: bool) -> int:
    """Open a run or an experiment in the dashboard. It need not be running."""
    from lollop.reading import find_experiment, find_file

    path = find_experiment(name) or find_file(name)
    if not on_a_terminal():
        raise InputError("This needs a terminal (over SSH, use ssh -t). Or use lollop show.")
    return open_dashboard(path, low_bandwidth)


@click.command()
@click.argument("name", metavar="RUN")
def pause(name: str) -> None:
    """Pause a run. It finishes the generation in progress, and waits to be resumed."""
    _send_and_wait(name, "pause")


@click.command()
@click.argument("name", metavar="RUN|DIR")
@click.option("--now", is_flag=True, help="Abandon the generation in progress.")
def stop(name: str, now: bool) -> None:
    """Stop a run or an experiment. It finishes the generation in progress, and can be resumed."""
    from lollop.experiments.folder import abandon_generations, revoke_leases
    from lollop.reading import find_experiment
    from lollop.store.lock_status import live_holder, suspension_message

    if not (folder := find_experiment(name)):
        _send_and_wait(name, "abandon" if now else "stop")
        return
    runs = [run for run in folder.glob("*.msgpack") if live_holder(run)]
    was_starting_runs = revoke_leases(folder)
    if not was_starting_runs and not (now and runs):
        raise InputError(
            f"{folder} is already stopping, but some runs are running. To end them, add --now."
            if runs
            else f"Nothing is working on {folder}."
        )
    notify(EXPERIMENT_STOPPING)
    if now:
        problems = abandon_generations(runs)
    else:
        engines = filter(None, map(live_holder, runs))  # one that Ctrl-Z has frozen cannot obey
        problems = [suspension_message(one) for one in engines if one.activity == "suspended"]
    for problem in problems:
        notify(problem)


def _send_and_wait(name: str, command: "Command") -> None:
    from lollop.reading import find_file, open_saved
    from lollop.run import control

    run = open_saved(find_file(name), check_all=False)
    control.send(run.path, control.Request(command))
    paused_is_idle = command == "pause"
    if not control.wait_until_idle(run.path, paused_is_idle, QUIET_WAIT_SECONDS):
        notify(f"Waiting for the generation in progress. {abandon_advice(run.path)}")
        control.wait_until_idle(run.path, paused_is_idle)
    run.refresh()
    state = run.status().state.capitalize()
    saved = f"{run.generations} {step_name(run.is_ecosystem)}s saved"
    notify(f"{state} with {saved}. {resume_advice(run.path)}")
