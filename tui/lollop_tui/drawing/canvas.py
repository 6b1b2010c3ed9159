"""A picture of dots, 2 × 4 to a cell, with text on top."""

import textwrap

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len

from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.text import printable
from lollop_tui.drawing.glyphs import DOT_BITS, Glyphs, code_points
from lollop_tui.drawing.palette import PLAIN


def narrow(text: str) -> str:
    """A user's words, with a stand-in for each character that is not one cell wide."""
    return "".join(char if cell_len(char) == 1 else "?" for char in printable(text))


class Canvas:
    """Dots are square. A cell has one colour: that of its dot with the highest `rank`."""

    def __init__(self, columns: int, rows: int) -> None:
        self.columns, self.rows = columns, rows
        self.width, self.height = 2 * columns, 4 * rows
        self._dots = np.zeros((self.height, self.width), bool)
        self._ranks = np.full(rows * columns, -np.inf)
        self._colors = np.full((rows, columns), PLAIN)
        self._text = np.zeros((rows, columns), np.int64)
        self._text_colors = np.full((rows, columns), PLAIN)

    def dots(self, spots: Floats, color: ArrayLike, rank: ArrayLike = 0) -> None:
        """At (n, 2) positions, counted in dots from the top left."""
        seen = ((spots >= 0) & (spots < (self.width, self.height))).all(axis=1)
        xs, ys = spots[seen].astype(int).T
        colors, ranks = (np.broadcast_to(each, len(spots))[seen] for each in (color, rank))
        self._dots[ys, xs] = True
        cells = ys // 4 * self.columns + xs // 2
        np.maximum.at(self._ranks, cells, ranks.astype(float))
        wins = ranks >= self._ranks[cells]
        self._colors.ravel()[cells[wins]] = colors[wins]

    def erase(self, covered: Bools) -> None:
        """(height, width): the dots that something solid hides."""
        self._dots &= ~covered

    def lines(
        self,
        start: ArrayLike,
        end: ArrayLike,
        color: ArrayLike,
        rank: ArrayLike = 0,
        every: int = 1,
    ) -> None:
        """From and to (n, 2) dot positions. `every` above 1 makes them dotted."""
        first = np.asarray(start, float).reshape(-1, 2)
        span = np.asarray(end, float).reshape(-1, 2) - first
        # Clip to the canvas first, so that a line of any length costs only what is seen.
        slope = np.where(span == 0, 1e-9, span)
        near, far = -first / slope, ((self.width, self.height) - first) / slope
        enter = np.maximum(np.minimum(near, far).max(axis=1), 0.0)
        leave = np.minimum(np.maximum(near, far).min(axis=1), 1.0)
        reach = np.abs(span).max(axis=1) * np.maximum(leave - enter, 0)
        counts = np.where(enter <= leave, np.ceil(reach / every) + 1, 0).astype(int)
        line = np.arange(len(counts)).repeat(counts)
        step = np.arange(len(line)) - (counts.cumsum() - counts)[line]
        share = enter[line] + (leave - enter)[line] * step / np.maximum(counts - 1, 1)[line]
        spots = first[line] + span[line] * share[:, None]
        colors, ranks = (np.broadcast_to(each, len(counts))[line] for each in (color, rank))
        self.dots(spots, colors, ranks)

    def text(self, column: int, row: int, text: str, color: ArrayLike = PLAIN) -> int:
        """One cell a character; see `narrow`. Gives the column after them."""
        column = max(column, 0)
        shown = text[: max(self.columns - column, 0)]
        if 0 <= row < self.rows and shown:
            place = row, slice(column, column + len(shown))
            self._text[place] = [ord(char) for char in shown]
            self._text_colors[place] = np.broadcast_to(color, len(text))[: len(shown)]
        return column + len(text)

    def paragraph(self, message: str, color: int, row: int | None = None) -> None:
        """From a row, or in the middle."""
        lines = textwrap.wrap(narrow(message), self.columns - 2)
        for own, line in enumerate(lines, (self.rows - len(lines)) // 2 if row is None else row):
            self.text((self.columns - len(line)) // 2, own, line, color)

    def cells(self, glyphs: Glyphs) -> tuple[Ints, Ints]:
        """Each cell's code point and colour."""
        grid = self._dots.reshape(self.rows, 4, self.columns, 2)
        patterns = sum(grid[:, y, :, x] * bit for (y, x), bit in np.ndenumerate(DOT_BITS))
        has_text = self._text > 0
        chars = np.where(has_text, self._text, code_points(glyphs)[patterns])
        return chars, np.where(has_text, self._text_colors, self._colors)
