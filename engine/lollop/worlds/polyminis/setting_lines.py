"""Parses settings whose value is several lines of text, such as a translation table."""

import contextlib
import re
from collections.abc import Iterator

from lollop.errors import InputError, SettingError
from lollop.text import quoted
from lollop.worlds.genome_lines import code_lines


def setting_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yields each line's row, from 0, and its words. Skips comments and blank lines."""
    for number, line in code_lines(text.replace(",", " ")):
        yield number - 1, line.split()


@contextlib.contextmanager
def setting_errors(key: str, row: int | None = None, *others: str) -> Iterator[None]:
    """Reports an `InputError` as a fault of the setting `key`, at this row of its value."""
    try:
        yield
    except InputError as error:
        raise SettingError(str(error), key, *others, row=row) from None


def read_integer(word: str, what: str, lowest: int, highest: int) -> int:
    if re.fullmatch(r"[+-]?\d{1,10}(\.0*)?", word, re.ASCII) and lowest <= float(word) <= highest:
        return int(float(word))
    raise InputError(f"{what} is a whole number from {lowest} to {highest}, not {quoted(word)}.")
