"""Printing for commands. Results go to standard output, and messages to standard error."""

import contextlib
import logging
import sys
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

import click

from lollop.text import printable, text_width


def notify(message: str) -> None:
    with contextlib.suppress(OSError):  # a lost terminal must not stop a run
        print(printable(message), file=sys.stderr, flush=True)


def print_error(message: str, *notes: str) -> None:
    for line in (f"lollop: {message}", *notes):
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
    """`right` holds the indices of the columns to align on the right."""
    table = [[cell_text(value) for value in row] for row in ([heading, *rows] if heading else rows)]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    for index, row in enumerate(table):
        gaps = [" " * (width - _width(text)) for text, width in zip(row, widths, strict=True)]
        cells = [gaps[n] + text if n in right else text + gaps[n] for n, text in enumerate(row)]
        click.secho("  ".join(cells).rstrip(), bold=True if heading and index == 0 else None)


def print_path(path: Path) -> None:
    """Print a command's result, for scripts."""
    click.echo(printable(str(path)))


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "-" if value is None else printable(str(value))


def _width(text: str) -> int:
    return text_width("".join(char for char in text if not unicodedata.combining(char)))
