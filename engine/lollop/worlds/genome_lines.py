"""The line reader that every world uses to parse a genome from text."""

from collections.abc import Iterator

from lollop.errors import InputError
from lollop.text import plain


def code_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields each line's number, from 1, and its text. Skips `#` comments and blank lines."""
    for number, line in enumerate(text.split("\n"), 1):
        if code := line.partition("#")[0].strip():
            yield number, code


class GenomeLines:
    """Iterates over a genome's lines, without comments, blank lines and the line `world NAME`.

    An `InputError` that is raised inside the `with` block gets the source and line as a prefix:

        with GenomeLines(text, "mine.genome", "springs") as lines:
            instructions = [parse(line) for line in lines]

    `number` is the current line. Set it before raising an error about an earlier line.
    """

    def __init__(self, text: str, source: str, world: str | None = None) -> None:
        self._text, self._source, self._world = text, source, world
        self.number = 1

    def __iter__(self) -> Iterator[str]:
        for number, code in code_lines(plain(self._text)):
            self.number = number
            if code.lower().split() != ["world", self._world]:
                yield code

    def __enter__(self) -> "GenomeLines":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            raise InputError(f"{self._source}, line {self.number}: {error}") from None
