"""Running an engine in this process, until it is done or asked to stop."""

from pathlib import Path

import click

from lollop.errors import SaveError
from lollop.run.engine import Engine
from lollop.run.server import Server
from lollop.text import printable
from lollop_tui.cli.output import notify
from lollop_tui.cli.progress import progress_display
from lollop_tui.cli.show import how_it_ended
from lollop_tui.formatting import argument
from lollop_tui.signals import STOPPING, catching_signals, exit_now


def run_to_the_end(engine: Engine) -> int:
    """Gives the exit status."""
    path, settings = engine.path, engine.settings
    caught: list[int] = []

    def report_stop() -> int:
        notify(f"Stopped with {engine.generation} generations saved. {_resume_advice(path)}")
        return 128 + caught[0] if caught else 0

    def stop() -> None:
        notify(STOPPING)
        server.stop()

    with engine:
        server = Server(engine, exit_process=lambda: exit_now(report_stop()))
        if engine.finished:
            notify(f"{path} is finished. To extend it, give a larger total with --generations.")
            return 0
        with catching_signals(stop, server.abandon) as caught:
            notify(
                f"{path}: seed {settings.seed}, population {settings.values['population']}, "
                f"generations {engine.generation} to {settings.generations - 1}"
            )
            try:
                with progress_display(engine) as report:
                    server.run(report)
            except SaveError as error:
                error.add_note(f"All finished generations are safe. {_resume_advice(path)}")
                raise
        if not engine.finished:
            return report_stop()
    cause = ", at its stagnation_limit" * engine.stagnant
    notify(f"Finished{cause}. {how_it_ended(path)}")
    click.echo(printable(str(path)))
    return 0


def _resume_advice(path: Path) -> str:
    return f"To go on: lollop resume {argument(path)}"
