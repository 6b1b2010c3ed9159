"""`lollop run`, `resume`, `fork` and `breed`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from lollop.errors import InputError
from lollop.presets import DEFAULT_PRESET
from lollop.text import normal_name, printable, quoted
from lollop_tui.cli.attach import low_bandwidth_option, on_a_terminal, open_dashboard
from lollop_tui.cli.output import notify, threads_option
from lollop_tui.formatting import argument

F = TypeVar("F", bound=Callable[..., Any])

_ENGINE_OPTIONS = (
    click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="KEY=VALUE",
        help="Change a setting, such as physics.seconds=30. 'lollop presets NAME' lists them.",
    ),
    threads_option,
    click.option("--headless", is_flag=True, help="Show only progress, in the foreground."),
    click.option("--detach", is_flag=True, help="Leave it going in the background."),
    low_bandwidth_option,
)
seed_option = click.option("--seed", metavar="N", help="Default: one is drawn and printed.")
out_option = click.option(
    "--out", type=Path, metavar="PATH", help="Default: a new name in the saves folder."
)
replace_option = click.option("--force", is_flag=True, help="Replace the file named by --out.")


def engine_options(command: F) -> F:
    for option in reversed(_ENGINE_OPTIONS):
        command = option(command)
    return command


@dataclass
class Launch:
    """The options that all three commands share."""

    assignments: tuple[str, ...]
    threads: int | None
    headless: bool
    detach: bool
    low_bandwidth: bool
    seed: str | None = None
    generations: str | None = None
    population: str | None = None

    def __post_init__(self) -> None:
        from lollop.numerics.threads import thread_count

        thread_count(self.threads)  # a wrong number is refused before any file is made
        if self.headless and self.detach:
            raise InputError("Choose --headless or --detach, not both.")

    def changes(self) -> dict[str, str]:
        changes = {}
        for assignment in self.assignments:
            key, equals, value = assignment.partition("=")
            if not equals:
                raise InputError(
                    f"--set needs KEY=VALUE, as in population=100, not {quoted(assignment)}."
                )
            changes[normal_name(key)] = value
        named = {"seed": self.seed, "generations": self.generations, "population": self.population}
        return changes | {key: value for key, value in named.items() if value is not None}

    @property
    def in_the_foreground(self) -> bool:
        return self.headless or not (self.detach or on_a_terminal())

    def go(
        self, path: Path, changes: dict[str, str] | None = None, cut_damage: bool = False
    ) -> int:
        if self.in_the_foreground:
            from lollop.run.engine import Engine
            from lollop_tui.cli.foreground import run_to_the_end

            engine = Engine.resume(path, changes, threads=self.threads, cut_damage=cut_damage)
            self._leave_notes(path)
            return run_to_the_end(engine)
        from lollop.run import daemon

        daemon.launch(path, changes, self.threads, cut_damage)
        self._leave_notes(path)
        return self.watch(path)

    def _leave_notes(self, path: Path) -> None:
        """For later commands: where lollop is installed, and this run's threads."""
        from lollop.playback.remote import leave_a_pointer
        from lollop.store.reader import RunReader
        from lollop_tui.preferences import remember_threads

        leave_a_pointer()
        remember_threads(RunReader(path, thorough=False).header, self.threads)

    def watch(self, path: Path) -> int:
        from lollop.run.daemon import logout_warning
        from lollop.store.reader import RunReader

        if warning := logout_warning():
            notify(warning)
        reader = RunReader(path, thorough=False)
        seed, done = reader.settings["seed"], reader.generations >= reader.settings["generations"]
        if self.detach or self.in_the_foreground:
            state = "Finished" if done else "Going on its own"
            notify(f"{state}, with seed {seed}. To watch: lollop attach {argument(path)}")
            click.echo(printable(str(path)))
            return 0
        notify(f"{path}: seed {seed}")
        if self.threads:  # for the engines that the dashboard starts
            os.environ["LOLLOP_THREADS"] = str(self.threads)
        return open_dashboard(path, self.low_bandwidth)


@click.command()
@click.argument("source", metavar="[PRESET | FILE.toml]", default=DEFAULT_PRESET)
@seed_option
@click.option("--generations", metavar="N", help="Run generations 0 to N-1.")
@click.option("--population", metavar="N", help="Individuals in each generation.")
@click.option(
    "--from", "founders", metavar="RUN|FILE", help="Start from this population or genome."
)
@out_option
@replace_option
@engine_options
def run(source: str, founders: str | None, out: Path | None, force: bool, **options: Any) -> int:
    """Start a run, by default of the preset 'thesis'."""
    from lollop.run.creation import create_run

    launch = Launch(**options)
    return launch.go(
        create_run(source, launch.changes(), founders=founders, out=out, overwrite=force)
    )


@click.command()
@click.argument("name", metavar="RUN")
@click.option("--generations", metavar="TOTAL", help="A new total, to extend the run.")
@click.option("--force", is_flag=True, help="Drop everything from a damaged generation on.")
@engine_options
def resume(name: str, force: bool, **options: Any) -> int:
    """Carry on a run that was stopped or paused."""
    from lollop.run import control
    from lollop.store.lock import live_holder
    from lollop.store.saves import find_file

    path, launch = find_file(name), Launch(**options)
    holder = live_holder(path)
    if holder and holder.activity == "paused":
        control.send(path, control.Request("change", dict(launch.changes())))
        control.send(path, control.Request("continue"))
        if launch.threads:
            notify("A paused engine keeps its threads. To change them, stop it and then resume.")
        return launch.watch(path)
    return launch.go(path, launch.changes(), cut_damage=force)


@click.command()
@click.argument("name", metavar="RUN")
@click.option("--generation", type=click.IntRange(min=0), metavar="N", help="Default: the last.")
@click.option("--from", "who", metavar="WHO", help="Start afresh from this individual.")
@seed_option
@click.option("--generations", metavar="TOTAL", help="Default: as planned, or as many again.")
@out_option
@replace_option
@engine_options
def fork(
    name: str,
    generation: int | None,
    who: str | None,
    out: Path | None,
    force: bool,
    **options: Any,
) -> int:
    """Start another run from a generation, with its history, or from an individual."""
    from lollop.run.forking import fork_run
    from lollop.store.saves import find_file

    launch = Launch(**options)
    return launch.go(
        fork_run(
            find_file(name),
            launch.changes(),
            generation=generation,
            who=who,
            out=out,
            overwrite=force,
        )
    )


@click.command()
@click.argument("source", metavar="[PRESET | FILE.toml | RUN]", default="sticks")
@seed_option
@click.option("--population", type=click.IntRange(2, 9), default=6, metavar="N", help="Default: 6.")
@click.option(
    "--from", "founders", metavar="RUN|FILE", help="Start from this population or genome."
)
@_ENGINE_OPTIONS[0]
@out_option
@replace_option
def breed(source: str, founders: str | None, out: Path | None, force: bool, **options: Any) -> int:
    """Breed by eye, by default from the preset 'sticks'. Name a RUN to go on with it."""
    from lollop.presets import preset_names
    from lollop.run.creation import create_run
    from lollop.store.framing import Kind, kind_of_file
    from lollop.store.lock import release_locks
    from lollop.store.reader import RunReader
    from lollop.store.saves import find_file
    from lollop_tui.cli.attach import show_screen
    from lollop_tui.screens.breeding import BreedingScreen

    if not on_a_terminal():
        raise InputError("This needs a terminal (over SSH, use ssh -t).")
    is_preset = normal_name(source) in map(normal_name, preset_names())
    if is_preset or kind_of_file(path := find_file(source, "preset, file or run")) is not Kind.RUN:
        changes = Launch(
            threads=None, headless=False, detach=False, low_bandwidth=False, **options
        ).changes()
        own = {"selection.scheme": "by-eye", "generations": 1}
        path = create_run(source, changes | own, founders=founders, out=out, overwrite=force)
    elif RunReader(path, thorough=False).settings.get("selection.scheme") != "by-eye":
        raise InputError(
            f"{path} was not bred by eye. Start from it: lollop breed PRESET --from RUN"
        )
    status = show_screen(lambda: BreedingScreen(path), low_bandwidth=False)
    release_locks()  # the user may have quit in mid-generation
    notify(f"To go on: lollop breed {argument(path)}")
    return status
