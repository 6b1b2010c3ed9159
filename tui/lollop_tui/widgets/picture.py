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
from lollop_tui.base_app import lab_of
from lollop_tui.drawing.canvas import RIGHT_HALF, Canvas, as_shown
from lollop_tui.drawing.palette import PLAIN, RED, two_colors

SMALLEST = 10, 3  # columns and rows; in less, nothing can be read
_BLANK = ord(" ")
_BYTES_A_COLOR = 28  # the escape codes around a run of characters


class Picture(Widget):
    _chars: Ints = np.zeros((0, 0), np.int64)
    _colors: Ints = np.zeros((0, 0), np.int64)
    _backgrounds: Ints = np.zeros((0, 0), np.int64)
    _drawn_in = ("", "")  # the glyphs and the ground
    bytes_sent = 0  # since the last repaint; an estimate, which errs on the high side

    def paint(self, canvas: Canvas) -> None:
        """Subclasses draw here."""

    def repaint(self) -> None:
        chars, colors, backgrounds = self._chars, self._colors, self._backgrounds
        self.bytes_sent = 0
        self._draw()
        if chars.shape != self._chars.shape:
            self.refresh()
            return
        changed = (chars != self._chars) | ((colors != self._colors) & (chars != _BLANK))
        changed |= backgrounds != self._backgrounds
        changed[:, 1:] |= changed[:, :-1] & (self._chars[:, 1:] == RIGHT_HALF)
        regions = []
        for row in np.flatnonzero(changed.any(axis=1)).tolist():
            first, last = np.flatnonzero(changed[row])[[0, -1]].tolist()
            regions.append(Region(first, row, last - first + 1, 1))
        if regions:
            self.refresh(*regions)

    def _draw(self) -> None:
        canvas, lab = Canvas(*self.size), lab_of(self)
        if canvas.columns >= SMALLEST[0] and canvas.rows >= SMALLEST[1]:
            try:
                self.paint(canvas)
            except LollopError as error:  # the file was damaged after it was opened
                canvas.paragraph(printable(str(error)), RED)
        self._chars, self._colors = canvas.cells(lab.glyphs)
        self._backgrounds, self._drawn_in = canvas.backgrounds, (lab.glyphs, lab.ground)

    def render_line(self, y: int) -> Strip:
        lab = lab_of(self)
        if self._chars.shape != self.size[::-1] or self._drawn_in != (lab.glyphs, lab.ground):
            self._draw()
        if y >= len(self._chars):
            return Strip.blank(self.size.width)
        # Blanks join the run before them, so that a row needs few changes of colour.
        inked, papers = np.flatnonzero(self._chars[y] != _BLANK), self._backgrounds[y]
        begins = np.append(True, papers[1:] != papers[:-1])
        colors, runs = self._colors[y, inked], begins.cumsum()[inked]
        begins[inked[1:][(colors[1:] != colors[:-1]) & (runs[1:] == runs[:-1])]] = True
        starts = np.flatnonzero(begins)
        inks = np.append(colors, PLAIN)[inked.searchsorted(starts)]
        text = self._chars[y].astype("<u4").tobytes().decode("utf-32-le")
        spans = itertools.pairwise([*starts.tolist(), len(text)])
        segments = [
            Segment(as_shown(text[a:b]), lab.ink(ink) if paper == PLAIN else two_colors(ink, paper))
            for (a, b), ink, paper in zip(
                spans, inks.tolist(), papers[starts].tolist(), strict=True
            )
        ]
        self.bytes_sent += len(text.encode()) + _BYTES_A_COLOR * len(segments)
        return Strip(segments, len(text))
