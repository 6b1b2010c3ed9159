"""The commands that start an engine: `run`, `resume`, `fork` and `breed`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lollop.errors import InputError
from lollop.presets import DEFAULT_PRESET, preset_names
from lollop.text import normal_name, quoted
from lollop_tui.cli.attach import on_a_terminal, open_dashboard, show_screen
from lollop_tui.cli.options import (
    UnboundedOption,
    detach_option,
    founders_option,
    low_bandwidth_option,
    out_option,
    replace_option,
    seed_option,
    set_option,
    task_option,
    threads_option,
)
from lollop_tui.cli.output import notify, print_path, print_table
from lollop_tui.formatting import shell_path, step_name

if TYPE_CHECKING:
    from lollop.run.creation import RunPreview

F = TypeVar("F", bound=Callable[..., Any])

headless_option = click.option(
    "--headless", is_flag=True, help="Run in the foreground, with a progress bar and no dashboard."
)


def engine_options(command: F) -> F:
    options = set_option, threads_option, headless_option, detach_option, low_bandwidth_option
    for option in reversed(options):
        command = option(command)
    return command


@dataclass
class EngineLauncher:
    """The options that `run`, `resume` and `fork` share, and starting an engine with them."""

    assignments: tuple[str, ...]
    threads: int | None = None
    headless: bool = False
    detach: bool = False
    low_bandwidth: bool = False
    seed: str | None = None
    generations: str | None = None
    population: str | None = None
    task: str | None = None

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
                expected = "--set needs KEY=VALUE, as in population=100"
                raise InputError(f"{expected}, not {quoted(assignment)}.")
            changes[normal_name(key)] = value
        named = {"seed": self.seed, "generations": self.generations, "population": self.population}
        named["task"] = self.task
        return changes | {key: value for key, value in named.items() if value is not None}

    @property
    def in_the_foreground(self) -> bool:
        return self.headless or not (self.detach or on_a_terminal())

    def start(
        self, path: Path, changes: dict[str, str] | None = None, cut_damage: bool = False
    ) -> int:
        if self.in_the_foreground:
            from lollop.run.resuming import resume_engine
            from lollop_tui.cli.foreground import run_to_the_end

            engine = resume_engine(path, changes, threads=self.threads, cut_damage=cut_damage)
            self._save_hints(path)
            return run_to_the_end(engine)
        from lollop.run import daemon

        daemon.launch(path, changes, self.threads, cut_damage)
        self._save_hints(path)
        return self.watch(path)

    def _save_hints(self, path: Path) -> None:
        """Record where lollop is installed, for remote viewers, and the threads, for resuming."""
        from lollop.playback.remote import record_python_path
        from lollop.reading import open_saved
        from lollop_tui.preferences import save_threads

        record_python_path()
        save_threads(open_saved(path, check_all=False).info, self.threads)

    def watch(self, path: Path) -> int:
        """Open the dashboard on a run whose engine is in the background, or say how to."""
        from lollop.reading import run_status
        from lollop.run.daemon import logout_warning

        if warning := logout_warning():
            notify(warning)
        status = run_status(path)
        if self.detach or self.in_the_foreground:
            state = "Finished" if status.state == "finished" else "Going on its own"
            notify(f"{state}, with seed {status.seed}. To watch: lollop attach {shell_path(path)}")
            print_path(path)
            return 0
        notify(f"{path}: seed {status.seed}")
        if self.threads:  # for the engines that the dashboard starts
            os.environ["LOLLOP_THREADS"] = str(self.threads)
        return open_dashboard(path, self.low_bandwidth)


@click.command()
@click.argument("source", metavar="[PRESET | FILE.toml]", default=DEFAULT_PRESET)
@seed_option
@click.option(
    "--generations", metavar="N", help="The number of generations, or of a pond's epochs."
)
@click.option(
    "--population", metavar="N", help="Individuals in each generation, or a pond's founders."
)
@task_option
@founders_option
@out_option
@replace_option
@engine_options
@click.option(
    "--dry-run", is_flag=True, help="Check the settings and say what would run, and start nothing."
)
def run(source: str, founders: str | None, out: Path | None, force: bool, **options: Any) -> int:
    """Start a run. 'lollop presets' lists the presets, and the default is 'thesis'."""
    from lollop.run.creation import create_run, preview_run

    dry_run, launcher = options.pop("dry_run"), EngineLauncher(**options)
    changes = launcher.changes()
    if dry_run:
        _print_preview(preview_run(source, changes, founders=founders, out=out, overwrite=force))
        return 0
    return launcher.start(create_run(source, changes, founders=founders, out=out, overwrite=force))


def _print_preview(preview: "RunPreview") -> None:
    settings = preview.settings
    values = settings.values
    rows = {
        "world": values["world"],
        "task": settings.task and values["task.name"],
        "species": settings.contest and settings.contest.species,
        "fitness": values.get("fitness"),
        "selection": values.get("selection.scheme"),
        "population": values["population"],
        f"{step_name(settings.is_ecosystem)}s": settings.generations,
        "seed": "drawn at the start" if preview.seed is None else preview.seed,
        "founders": preview.founders_source,
        "file": preview.path,
    }
    print_table([(name, value) for name, value in rows.items() if value not in (None, "")])
    notify("The settings are valid. Nothing was started or saved.")


@click.command()
@click.argument("name", metavar="RUN")
@click.option("--generations", metavar="TOTAL", help="A new total, to extend the run.")
@click.option(
    "--force",
    is_flag=True,
    help="If the file is damaged, drop the first damaged generation and all later ones.",
)
@engine_options
def resume(name: str, force: bool, **options: Any) -> int:
    """Carry on a run that was stopped or paused."""
    from lollop.reading import find_file
    from lollop.run import control
    from lollop.store.lock_status import live_holder

    path, launcher = find_file(name), EngineLauncher(**options)
    holder = live_holder(path)
    if holder and holder.activity == "paused":
        control.send(path, control.Request("change", dict(launcher.changes())))
        control.send(path, control.Request("continue"))
        if launcher.threads:
            notify("A paused engine keeps its threads. To change them, stop it and then resume.")
        return launcher.watch(path)
    return launcher.start(path, launcher.changes(), cut_damage=force)


@click.command()
@click.argument("name", metavar="RUN")
@click.option(
    "--generation",
    cls=UnboundedOption,
    type=click.IntRange(min=0),
    metavar="N",
    help="Branch off after this generation. Default: the last.",
)
@click.option(
    "--from",
    "who",
    metavar="WHO",
    help="Found a new run with this individual, and keep no history.",
)
@seed_option
@click.option(
    "--generations",
    metavar="TOTAL",
    help="The new total. Default: the original's, or as many again if it has finished.",
)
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
    """Start another run from this one. The fork keeps the history up to where it branches."""
    from lollop.reading import find_file
    from lollop.run.forking import fork_run

    launcher = EngineLauncher(**options)
    source, changes = find_file(name), launcher.changes()
    path = fork_run(source, changes, generation=generation, who=who, out=out, overwrite=force)
    return launcher.start(path)


@click.command()
@click.argument("source", metavar="[PRESET | FILE.toml | RUN]", default="sticks")
@seed_option
@click.option(
    "--population",
    type=click.IntRange(2, 9),
    default=6,
    metavar="N",
    help="The creatures on the screen. Default: 6.",
)
@task_option
@founders_option
@set_option
@out_option
@replace_option
@low_bandwidth_option
def breed(source: str, founders: str | None, out: Path | None, force: bool, **options: Any) -> int:
    """Choose the parents yourself. The default preset is 'sticks'. Name a RUN to go on with it."""
    from lollop.reading import SavedRun, file_kind, find_file
    from lollop.run.creation import create_run
    from lollop.settings.checking import world_named
    from lollop.settings.layers import layers_of
    from lollop.store.run_lock import release_locks
    from lollop.worlds import ECOSYSTEMS
    from lollop_tui.screens.breeding import BreedingScreen

    if not on_a_terminal():
        raise InputError("This needs a terminal (over SSH, use ssh -t).")
    low_bandwidth = options.pop("low_bandwidth")
    is_preset = normal_name(source) in map(normal_name, preset_names())
    if is_preset or file_kind(path := find_file(source, "preset, file or run")) != "run":
        if (world := world_named(layers_of(source))) in ECOSYSTEMS:
            raise InputError(f"A {world} cannot be bred by eye: its creatures choose their mates.")
        by_eye = {"selection.scheme": "by-eye", "generations": 1}
        changes = EngineLauncher(**options).changes() | by_eye
        path = create_run(source, changes, founders=founders, out=out, overwrite=force)
    elif SavedRun(path, check_all=False).setting_values().get("selection.scheme") != "by-eye":
        raise InputError(
            f"{path} was not bred by eye. Start from it: lollop breed PRESET --from RUN"
        )
    status = show_screen(lambda: BreedingScreen(path), low_bandwidth)
    release_locks()  # the user may have quit in mid-generation
    notify(f"To go on: lollop breed {shell_path(path)}")
    return status
