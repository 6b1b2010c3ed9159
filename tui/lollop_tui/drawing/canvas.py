"""A canvas for terminal pictures: 2 × 4 dots in each character cell, with text on top."""

import functools
import re

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.text import printable
from lollop_tui.drawing.glyphs import DOT_BITS, Glyphs, code_points
from lollop_tui.drawing.palette import PLAIN

# A cell holds one code point. Private-use code points, which `printable` keeps out of text, encode
# the right half of a wide character, and each letter with combining marks seen so far.
RIGHT_HALF = 0xF0000
_PRIVATE_TEXT = {RIGHT_HALF: ""}
_PRIVATE_CODE = re.compile("[\U000f0000-\U0010ffff]")
BLANK = ord(" ")


@functools.cache
def _codes_of_letter(letter: str) -> tuple[int, ...]:
    code = ord(letter) if len(letter) == 1 else RIGHT_HALF + len(_PRIVATE_TEXT)
    if len(letter) > 1:
        _PRIVATE_TEXT[code] = letter
    return (code, *[RIGHT_HALF] * (cell_len(letter) - 1))


@functools.lru_cache(maxsize=2048)  # most rows of a chart are the same as in the last frame
def _codes(text: str) -> tuple[int, ...]:
    """A code point for each cell that the text covers."""
    letters: list[str] = []
    for char in printable(text):
        if cell_len(char):
            letters.append(char)
        elif letters:
            letters[-1] += char
    return tuple(code for letter in letters for code in _codes_of_letter(letter))


def as_shown(cells: str) -> str:
    """The text to send to the terminal, from the code points of a row of cells."""
    return cells.translate(_PRIVATE_TEXT) if _PRIVATE_CODE.search(cells) else cells


class Canvas:
    """`columns` and `rows` count cells, and `width` and `height` count dots, which are square.

    A cell can show only one colour, which is that of its dot with the highest `rank`.
    """

    def __init__(self, columns: int, rows: int) -> None:
        self.columns, self.rows = columns, rows
        self.width, self.height = 2 * columns, 4 * rows
        self._dots = np.zeros((self.height, self.width), bool)
        self._ranks = np.full(rows * columns, -np.inf)
        self._colors = np.full((rows, columns), PLAIN)
        self._text = np.zeros((rows, columns), np.int64)
        self._text_colors = np.full((rows, columns), PLAIN)
        self.backgrounds = np.full((rows, columns), PLAIN)

    def dots(self, positions: Floats, color: ArrayLike, rank: ArrayLike = 0) -> None:
        """Draw dots at (n, 2) positions, counted from the top left."""
        visible = ((positions >= 0) & (positions < (self.width, self.height))).all(axis=1)
        xs, ys = positions[visible].astype(int).T
        colors = np.broadcast_to(color, len(positions))[visible]
        ranks = np.broadcast_to(rank, len(positions))[visible]
        self._dots[ys, xs] = True
        cells = ys // 4 * self.columns + xs // 2
        np.maximum.at(self._ranks, cells, ranks.astype(float))
        wins = ranks >= self._ranks[cells]
        self._colors.ravel()[cells[wins]] = colors[wins]

    def fill(self, chars: Ints, colors: Ints, backgrounds: Ints) -> None:
        """Set whole rows of cells, from the top. Text written over them clears the background."""
        rows = slice(len(chars))
        self._text[rows], self._text_colors[rows] = chars, colors
        self.backgrounds[rows] = backgrounds

    def erase(self, covered: Bools) -> None:
        """Remove the dots under a (height, width) mask."""
        self._dots &= ~covered

    def lines(
        self, start: ArrayLike, end: ArrayLike, color: ArrayLike, rank: ArrayLike = 0, gap: int = 1
    ) -> None:
        """Draw lines between (n, 2) dot positions. `gap` above 1 makes them dotted."""
        first = np.asarray(start, float).reshape(-1, 2)
        span = np.asarray(end, float).reshape(-1, 2) - first
        # Clip to the canvas first, so that a line of any length costs only what is seen.
        slope = np.where(span == 0, 1e-9, span)
        near, far = -first / slope, ((self.width, self.height) - first) / slope
        enter = np.maximum(np.minimum(near, far).max(axis=1), 0.0)
        leave = np.minimum(np.maximum(near, far).min(axis=1), 1.0)
        reach = np.abs(span).max(axis=1) * np.maximum(leave - enter, 0)
        counts = np.where(enter <= leave, np.ceil(reach / gap) + 1, 0).astype(int)
        line = np.arange(len(counts)).repeat(counts)
        step = np.arange(len(line)) - (counts.cumsum() - counts)[line]
        share = enter[line] + (leave - enter)[line] * step / np.maximum(counts - 1, 1)[line]
        positions = first[line] + span[line] * share[:, None]
        colors, ranks = (np.broadcast_to(values, len(counts))[line] for values in (color, rank))
        self.dots(positions, colors, ranks)

    def text(self, column: int, row: int, text: str, color: ArrayLike = PLAIN) -> int:
        """Write text in one colour, or in one per cell. Returns the column after the text."""
        column, codes = max(column, 0), _codes(text)
        end = min(column + len(codes), self.columns)
        if 0 <= row < self.rows and column < end:
            line, count = self._text[row], end - column
            # A wide character that loses either half becomes a blank.
            if line[column] == RIGHT_HALF:
                line[column - 1] = BLANK
            if end < self.columns and line[end] == RIGHT_HALF:
                line[end] = BLANK
            line[column:end] = codes[:count]
            if count < len(codes) and codes[count] == RIGHT_HALF:
                line[end - 1] = BLANK
            self.backgrounds[row, column:end] = PLAIN
            self._text_colors[row, column:end] = np.broadcast_to(color, len(codes))[:count]
        return column + len(codes)

    def paragraph(self, message: str, color: int, row: int | None = None) -> None:
        """Write wrapped, centred text, starting at `row` or else in the middle of the canvas."""
        wrapped = Text(printable(message)).wrap(Console(), self.columns - 2)
        lines = [line.plain.rstrip() for line in wrapped]
        top = (self.rows - len(lines)) // 2 if row is None else row
        for line_row, line in enumerate(lines, top):
            self.text((self.columns - cell_len(line)) // 2, line_row, line, color)

    def cells(self, glyphs: Glyphs) -> tuple[Ints, Ints]:
        """Each cell's code point and colour."""
        grid = self._dots.reshape(self.rows, 4, self.columns, 2)
        patterns = sum(grid[:, y, :, x] * bit for (y, x), bit in np.ndenumerate(DOT_BITS))
        has_text = self._text > 0
        chars = np.where(has_text, self._text, code_points(glyphs)[patterns])
        return chars, np.where(has_text, self._text_colors, self._colors)
