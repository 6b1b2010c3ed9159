"""`lollop run` and `lollop resume`."""

from pathlib import Path

import click

from lollop.errors import InputError
from lollop.presets import DEFAULT_PRESET
from lollop.text import normal_name, quoted
from lollop_tui.cli.output import threads_option

set_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a setting, such as physics.seconds=30. 'lollop presets NAME' lists them.",
)
headless_option = click.option(
    "--headless", is_flag=True, expose_value=False, help="Show only progress, in the foreground."
)


@click.command()
@click.argument("source", metavar="[PRESET | FILE.toml]", default=DEFAULT_PRESET)
@click.option("--seed", metavar="N", help="Default: one is drawn and printed.")
@click.option("--generations", metavar="N", help="Run generations 0 to N-1.")
@click.option("--population", metavar="N", help="Individuals in each generation.")
@set_option
@click.option(
    "--from", "founders", metavar="RUN|FILE", help="Start from this population or genome."
)
@click.option("--out", type=Path, metavar="PATH", help="Default: a new name in the saves folder.")
@click.option("--force", is_flag=True, help="Replace the file named by --out.")
@threads_option
@headless_option
def run(
    source: str,
    assignments: tuple[str, ...],
    founders: str | None,
    out: Path | None,
    force: bool,
    threads: int | None,
    **shortcuts: str | None,
) -> int:
    """Start a run, by default of the preset 'thesis'."""
    from lollop.run.engine import Engine
    from lollop_tui.cli.foreground import run_to_the_end

    changes = _changes(assignments, shortcuts)
    return run_to_the_end(
        lambda: Engine.start(
            source, changes, out=out, founders=founders, threads=threads, overwrite=force
        )
    )


@click.command()
@click.argument("name", metavar="RUN")
@click.option("--generations", metavar="TOTAL", help="A new total, to extend the run.")
@set_option
@click.option("--force", is_flag=True, help="Drop everything from a damaged generation on.")
@threads_option
@headless_option
def resume(
    name: str,
    assignments: tuple[str, ...],
    force: bool,
    threads: int | None,
    **shortcuts: str | None,
) -> int:
    """Carry a run on from its last generation."""
    from lollop.run.engine import Engine
    from lollop.store.saves import find_file
    from lollop_tui.cli.foreground import run_to_the_end

    path, changes = find_file(name), _changes(assignments, shortcuts)
    return run_to_the_end(lambda: Engine.resume(path, changes, threads=threads, cut_damage=force))


def _changes(assignments: tuple[str, ...], shortcuts: dict[str, str | None]) -> dict[str, str]:
    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(
                f"--set needs KEY=VALUE, as in population=100, not {quoted(assignment)}."
            )
        changes[normal_name(key)] = value
    return changes | {key: value for key, value in shortcuts.items() if value is not None}
