"""Printing. Results go to standard output and all else to standard error, as plain text."""

import contextlib
import logging
import sys
import unicodedata
from collections.abc import Collection, Sequence

import click

from lollop.text import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threads_option = click.option(
    "--threads", type=int, metavar="N", help="Default: all the cores that this job may use."
)


def notify(message: str) -> None:
    with contextlib.suppress(OSError):  # a lost terminal must not stop a run
        print(printable(message), file=sys.stderr, flush=True)


def complain(*lines: str) -> None:
    notify(f"lollop: {lines[0]}")
    for line in lines[1:]:
        notify(line)


class NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notify(record.getMessage())


def print_json(content: object) -> None:
    import json

    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(content), indent=2))


def print_table(
    rows: Sequence[Sequence[object]], heading: Sequence[str] = (), right: Collection[int] = ()
) -> None:
    """`right` names the columns to align on the right."""
    table = [[cell(value) for value in row] for row in ([heading, *rows] if heading else rows)]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    for index, row in enumerate(table):
        gaps = [" " * (width - _width(text)) for text, width in zip(row, widths, strict=True)]
        cells = [gaps[n] + text if n in right else text + gaps[n] for n, text in enumerate(row)]
        click.secho("  ".join(cells).rstrip(), bold=True if heading and index == 0 else None)


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "-" if value is None else printable(str(value))


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
    )
