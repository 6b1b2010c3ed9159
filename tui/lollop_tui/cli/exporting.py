"""`lollop export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lollop.errors import InputError
from lollop_tui.cli.output import notify
from lollop_tui.cli.showing import open_reader

if TYPE_CHECKING:
    from lollop.run.exports import Format

FORMATS = ("stats", "individuals", "genome", "creature", "config", "mjcf")


@click.command()
@click.argument("name", metavar="RUN")
@click.argument("who", required=False)
@click.option("--format", "form", type=click.Choice(FORMATS, case_sensitive=False), required=True)
@click.option("-o", "--out", type=Path, metavar="FILE", help="Default: standard output.")
@click.option("--force", is_flag=True, help="Replace FILE.")
def export(name: str, who: str | None, form: "Format", out: Path | None, force: bool) -> None:
    """Write a run, or one individual, for other programs.

    \b
    stats        CSV, a row a generation
    individuals  CSV, a row a birth
    genome       WHO's genome as text
    creature     WHO as a small file that replays on its own
    config       the settings as TOML, which repeat the run
    mjcf         WHO's body for MuJoCo, in the blocks world
    """
    from lollop.run import exports
    from lollop.store.disk import write_file
    from lollop.store.framing import Kind, kind_of_file

    chunks = exports.export(open_reader(name), form, who)
    if out is None or str(out) == "-":
        if form == "creature" and sys.stdout.isatty():
            raise InputError("A creature file is not text. Name a file with -o.")
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    elif kind_of_file(out) is Kind.RUN:
        raise InputError(f"{out} is a run, which an export never replaces. Choose another name.")
    else:
        write_file(out, chunks, overwrite=force)
        notify(f"Wrote {out}")
