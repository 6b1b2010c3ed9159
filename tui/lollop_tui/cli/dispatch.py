"""The `lollop` command group, and the exit status of each kind of error.

Each command imports the engine only when it runs, so that `--help` and `ls` stay quick.
"""

import contextlib
import itertools
import logging
import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from lollop.errors import LollopError, SaveError
from lollop_tui.cli import (
    assay,
    attach,
    check,
    completion,
    doctor,
    experiment,
    export,
    ls,
    match,
    meddle,
    plot,
    report,
    run,
    show,
    view,
)
from lollop_tui.cli.options import low_bandwidth_option
from lollop_tui.cli.output import NoticeHandler, print_error

FAILURE, BAD_INPUT, BROKEN_PIPE = 1, 2, 141
# As --help lists them.
COMMANDS: dict[str, tuple[click.Command, ...]] = {
    "Evolve": (
        *(ls.presets, ls.tasks, run.run, attach.pause, attach.stop, run.resume, run.fork),
        *(run.breed, experiment.experiment, meddle.meddle),
    ),
    "Look": (attach.attach, ls.ls, show.show, view.view),
    "Check": (check.simulate, match.match, check.verify, check.audit, assay.assay),
    "Publish": (view.render, plot.plot, report.report, export.export),
    "Set up": (doctor.doctor, completion.completion),
}


@contextlib.contextmanager
def _exit_on_broken_pipe() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise click.exceptions.Exit(BROKEN_PIPE) from None


class _Group(click.Group):
    """Lists the commands by purpose, and exits with 141 on a closed pipe, as in `lollop … | head`.

    Click alone would exit with 1.
    """

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for purpose, commands in COMMANDS.items():
            with formatter.section(purpose):
                formatter.write_dl(
                    [
                        (str(each.name).ljust(width), each.get_short_help_str(80))
                        for each in commands
                    ]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_on_broken_pipe():  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_on_broken_pipe():
            return super().invoke(ctx)


@click.group(
    cls=_Group,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="lollop", message="lollop %(version)s")
@low_bandwidth_option
@click.pass_context
def lollop(context: click.Context, low_bandwidth: bool) -> int:
    """A terminal lab for evolving virtual creatures. With no command, it opens the dashboard.

    \b
    RUN   a run's path, or its name in the saves folder (./saves or LOLLOP_SAVES)
    DIR   an experiment's folder, or its name there
    FILE  a creature file, or a genome as text
    WHO   an individual: its id, best, best-ever, best@GENERATION or mrca;
          in a pond, its id, oldest or most-prolific
    """
    if context.invoked_subcommand is None:
        if attach.on_a_terminal():
            return attach.open_dashboard(None, low_bandwidth)
        click.echo(context.get_help())
    return 0


for _command in (*itertools.chain(*COMMANDS.values()), view.send):
    lollop.add_command(_command)
    completion.add_completion(_command)


def dispatch(arguments: list[str] | None) -> int:
    """Run the command that the arguments name, and return its exit status."""
    # Otherwise importing numpy starts a thread for every core of a shared server.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    logger = logging.getLogger("lollop")
    logger.setLevel(logging.INFO)
    logger.handlers = [NoticeHandler()]
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        return int(lollop.main(arguments, "lollop", standalone_mode=False) or 0)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "lollop"
        cause = " ".join(error.format_message().split())
        full_stop = "" if cause.endswith((".", "?", "?)")) else "."
        print_error(f"{cause}{full_stop} See '{command} --help'.")
        return BAD_INPUT
    except LollopError as error:
        print_error(str(error), *getattr(error, "__notes__", ()))
        return FAILURE if isinstance(error, SaveError) else BAD_INPUT
    except OSError as error:
        print_error(f"{error.filename or 'Output'}: {error.strerror}.")
        return FAILURE
    except click.Abort:
        raise KeyboardInterrupt from None
    finally:
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """Discard output that cannot be flushed. Python would retry at exit, and change the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
