"""Settings that are little lists of their own, with an entry a line."""

import contextlib
import re
from collections.abc import Iterator

from lollop.errors import InputError, SettingError
from lollop.text import quoted
from lollop.worlds.genome_lines import code_lines


def entries(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's row and words. Comments and blank lines are left out."""
    for number, line in code_lines(text.replace(",", " ")):
        yield number - 1, line.split()


@contextlib.contextmanager
def blaming(key: str, row: int | None = None, *others: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise SettingError(str(error), key, *others, row=row) from None


def whole(word: str, what: str, lowest: int, highest: int) -> int:
    if re.fullmatch(r"[+-]?\d{1,10}(\.0*)?", word, re.ASCII) and lowest <= float(word) <= highest:
        return int(float(word))
    raise InputError(f"{what} is a whole number from {lowest} to {highest}, not {quoted(word)}.")
