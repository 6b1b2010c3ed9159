"""The `lollop` command. Each command imports what it needs only when it runs."""

import logging
import os
import sys

import click

from lollop.errors import LollopError, SaveError
from lollop_tui.cli import (
    checking,
    completing,
    doctoring,
    evolving,
    experimenting,
    exporting,
    listing,
    reporting,
    showing,
    viewing,
    watching,
)
from lollop_tui.cli.output import NoticeHandler, complain

FAILURE, MISTAKE, INTERRUPTED = 1, 2, 130


@click.group(
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="lollop", message="lollop %(version)s")
@watching.low_bandwidth_option
@click.pass_context
def lollop(context: click.Context, low_bandwidth: bool) -> int:
    """A terminal lab for evolving virtual creatures. With no command, it opens the dashboard.

    RUN is a path, or a name in the saves folder (./saves, or LOLLOP_SAVES).
    WHO is an id, best, best@GENERATION or mrca.
    """
    if context.invoked_subcommand is None:
        if watching.on_a_terminal():
            return watching.open_dashboard(None, low_bandwidth)
        click.echo(context.get_help())
    return 0


for _command in (
    evolving.run,
    evolving.resume,
    evolving.fork,
    evolving.breed,
    watching.attach,
    watching.pause,
    watching.stop,
    viewing.view,
    viewing.render,
    viewing.send,
    listing.ls,
    listing.presets,
    showing.show,
    checking.simulate,
    checking.verify,
    exporting.export,
    experimenting.experiment,
    reporting.report,
    checking.audit,
    doctoring.doctor,
    completing.completion,
):
    lollop.add_command(_command)
    completing.add_completion(_command)


def main(arguments: list[str] | None = None) -> int:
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
        complain(f"{cause}{'.' * (not cause.endswith(('.', '?', '?)')))} See '{command} --help'.")
        return MISTAKE
    except LollopError as error:
        complain(str(error), *getattr(error, "__notes__", ()))
        return FAILURE if isinstance(error, SaveError) else MISTAKE
    except OSError as error:
        complain(f"{error.filename or 'Output'}: {error.strerror}.")
        return FAILURE
    except click.Abort:
        return INTERRUPTED
