"""A widget that shows a canvas, and sends the terminal only the cells that changed."""

import functools
from collections.abc import Sequence

import numpy as np
from rich.segment import Segment
from textual.geometry import Region, Size

from lollop.errors import LollopError
from lollop.numerics.arrays import Bools, Ints
from lollop.text import printable
from lollop_tui.base_app import app_of
from lollop_tui.drawing.canvas import BLANK, RIGHT_HALF, Canvas, as_shown
from lollop_tui.drawing.palette import PLAIN, RED, two_colors
from lollop_tui.widgets.panel import Panel

MIN_SIZE = 10, 3  # columns and rows; a smaller picture is left blank
_BYTES_PER_COLOR = 28  # the escape codes around a run of characters


class Picture(Panel):
    _chars: Ints = np.zeros((0, 0), np.int64)
    _colors: Ints = np.zeros((0, 0), np.int64)
    _backgrounds: Ints = np.zeros((0, 0), np.int64)
    _drawn_for: object = None  # the size, the glyph set and the background
    bytes_sent = 0  # a generous estimate, since the last repaint

    def paint(self, canvas: Canvas) -> None:
        """Subclasses draw here."""

    def repaint(self) -> None:
        """Draw again, and refresh only the changed part of each row."""
        self.bytes_sent = 0
        if not (size := self.size) or size != self._chars.shape[::-1]:  # draw it when it is shown
            self._drawn_for = None
            self.refresh()
            return
        changed = self._draw(size)
        rows = np.flatnonzero(changed.any(axis=1))
        starts, ends = changed.argmax(axis=1), size.width - changed[:, ::-1].argmax(axis=1)
        spans = zip(rows.tolist(), starts[rows].tolist(), ends[rows].tolist(), strict=True)
        if regions := [Region(start, row, end - start, 1) for row, start, end in spans]:
            self.refresh(*regions)

    def prepare(self, size: Size) -> None:
        app = app_of(self)
        if self._drawn_for != (size, app.glyphs, app.background_mode):
            self._draw(size)

    def _draw(self, size: Size) -> Bools:
        """Paint a new canvas. Returns which cells have changed."""
        canvas, app = Canvas(*size), app_of(self)
        if canvas.columns >= MIN_SIZE[0] and canvas.rows >= MIN_SIZE[1]:
            try:
                self.paint(canvas)
            except LollopError as error:  # the file was damaged after it was opened
                canvas.paragraph(printable(str(error)), RED)
        chars, colors = canvas.cells(app.glyphs)
        changed = np.ones(chars.shape, bool)
        if chars.shape == self._chars.shape:
            changed = (chars != self._chars) | ((colors != self._colors) & (chars != BLANK))
            changed |= canvas.backgrounds != self._backgrounds
            changed[:, 1:] |= changed[:, :-1] & (chars[:, 1:] == RIGHT_HALF)
        self._chars, self._colors, self._backgrounds = chars, colors, canvas.backgrounds
        self._drawn_for = size, app.glyphs, app.background_mode
        self.forget(np.flatnonzero(changed.any(axis=1)).tolist())
        return changed

    def draw_lines(self, lines: Sequence[int], width: int) -> list[list[Segment]]:
        chars, colors, backgrounds = (
            cells[lines].ravel() for cells in (self._chars, self._colors, self._backgrounds)
        )
        starts, run_colors = _runs(chars, colors, backgrounds, width)
        text = chars.astype("<u4").tobytes().decode("utf-32-le")
        self.bytes_sent += len(text.encode()) + _BYTES_PER_COLOR * len(starts)
        style_for, first = functools.cache(app_of(self).style_for), starts.tolist()
        runs = first, [*first[1:], len(text)], run_colors.tolist(), backgrounds[starts].tolist()
        segments: list[list[Segment]] = [[] for _ in lines]
        for start, end, color, background in zip(*runs, strict=True):
            style = style_for(color) if background == PLAIN else two_colors(color, background)
            segments[start // width].append(Segment(as_shown(text[start:end]), style))
        return segments


def _runs(chars: Ints, colors: Ints, backgrounds: Ints, width: int) -> tuple[Ints, Ints]:
    """The start and the colour of each run of cells in one style, in rows laid end to end.

    Blanks join the run before them, to save escape codes.
    """
    starts_run = np.append(True, backgrounds[1:] != backgrounds[:-1])
    starts_run[::width] = True
    visible = np.flatnonzero(chars != BLANK)
    inks, runs = colors[visible], starts_run.cumsum()[visible]
    starts_run[visible[1:][(inks[1:] != inks[:-1]) & (runs[1:] == runs[:-1])]] = True
    starts = np.flatnonzero(starts_run)
    following = visible.searchsorted(starts)  # each run's first visible cell, or a later one
    in_row = np.append(visible, len(chars))[following] // width == starts // width
    return starts, np.where(in_row, np.append(inks, PLAIN)[following], PLAIN)
