"""A widget that shows a canvas, and sends the terminal only the cells that changed."""

import itertools

import numpy as np
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from lollop.errors import LollopError
from lollop.numerics.arrays import Ints
from lollop.text import printable
from lollop_tui.base_app import app_of
from lollop_tui.drawing.canvas import BLANK, RIGHT_HALF, Canvas, as_shown
from lollop_tui.drawing.palette import PLAIN, RED, two_colors

MIN_SIZE = 10, 3  # columns and rows; a smaller picture is left blank
_BYTES_PER_COLOR = 28  # the escape codes around a run of characters


class Picture(Widget):
    _chars: Ints = np.zeros((0, 0), np.int64)
    _colors: Ints = np.zeros((0, 0), np.int64)
    _backgrounds: Ints = np.zeros((0, 0), np.int64)
    _drawn_with = ("", "")  # the glyph set and the background
    bytes_sent = 0  # a generous estimate, since the last repaint

    def paint(self, canvas: Canvas) -> None:
        """Subclasses draw here."""

    def repaint(self) -> None:
        """Draw again, and refresh only the changed part of each row."""
        chars, colors, backgrounds = self._chars, self._colors, self._backgrounds
        self.bytes_sent = 0
        self._draw()
        if chars.shape != self._chars.shape:
            self.refresh()
            return
        changed = (chars != self._chars) | ((colors != self._colors) & (chars != BLANK))
        changed |= backgrounds != self._backgrounds
        changed[:, 1:] |= changed[:, :-1] & (self._chars[:, 1:] == RIGHT_HALF)
        regions = []
        for row in np.flatnonzero(changed.any(axis=1)).tolist():
            first, last = np.flatnonzero(changed[row])[[0, -1]].tolist()
            regions.append(Region(first, row, last - first + 1, 1))
        if regions:
            self.refresh(*regions)

    def _draw(self) -> None:
        canvas, app = Canvas(*self.size), app_of(self)
        if canvas.columns >= MIN_SIZE[0] and canvas.rows >= MIN_SIZE[1]:
            try:
                self.paint(canvas)
            except LollopError as error:  # the file was damaged after it was opened
                canvas.paragraph(printable(str(error)), RED)
        self._chars, self._colors = canvas.cells(app.glyphs)
        self._backgrounds, self._drawn_with = canvas.backgrounds, (app.glyphs, app.background_mode)

    def render_line(self, y: int) -> Strip:
        app = app_of(self)
        restyled = self._drawn_with != (app.glyphs, app.background_mode)
        if restyled or self._chars.shape != self.size[::-1]:
            self._draw()
        if y >= len(self._chars):
            return Strip.blank(self.size.width)
        # A run is a stretch of cells in one style. Blanks join the run before, to save escapes.
        visible, backgrounds = np.flatnonzero(self._chars[y] != BLANK), self._backgrounds[y]
        starts_run = np.append(True, backgrounds[1:] != backgrounds[:-1])
        colors, runs = self._colors[y, visible], starts_run.cumsum()[visible]
        starts_run[visible[1:][(colors[1:] != colors[:-1]) & (runs[1:] == runs[:-1])]] = True
        starts = np.flatnonzero(starts_run)
        run_colors = np.append(colors, PLAIN)[visible.searchsorted(starts)].tolist()
        run_backgrounds = backgrounds[starts].tolist()
        text = self._chars[y].astype("<u4").tobytes().decode("utf-32-le")
        segments = []
        for run, (start, end) in enumerate(itertools.pairwise([*starts.tolist(), len(text)])):
            color, background = run_colors[run], run_backgrounds[run]
            style = app.style_for(color) if background == PLAIN else two_colors(color, background)
            segments.append(Segment(as_shown(text[start:end]), style))
        self.bytes_sent += len(text.encode()) + _BYTES_PER_COLOR * len(segments)
        return Strip(segments, len(text))
