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
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import RED
from lollop_tui.lab import lab_of

SMALLEST = 10, 3  # columns and rows; in less, nothing can be read
_BLANK = ord(" ")


class Picture(Widget):
    _chars: Ints = np.zeros((0, 0), np.int64)
    _colors: Ints = np.zeros((0, 0), np.int64)
    _drawn_in = ""

    def paint(self, canvas: Canvas) -> None:
        """Subclasses draw here."""

    def repaint(self) -> None:
        chars, colors = self._chars, self._colors
        self._draw()
        if chars.shape != self._chars.shape:
            self.refresh()
            return
        changed = (chars != self._chars) | ((colors != self._colors) & (chars != _BLANK))
        regions = []
        for row in np.flatnonzero(changed.any(axis=1)).tolist():
            first, last = np.flatnonzero(changed[row])[[0, -1]].tolist()
            regions.append(Region(first, row, last - first + 1, 1))
        if regions:
            self.refresh(*regions)

    def _draw(self) -> None:
        canvas, glyphs = Canvas(*self.size), lab_of(self).glyphs
        if canvas.columns >= SMALLEST[0] and canvas.rows >= SMALLEST[1]:
            try:
                self.paint(canvas)
            except LollopError as error:  # the file was damaged after it was opened
                canvas.paragraph(printable(str(error)), RED)
        (self._chars, self._colors), self._drawn_in = canvas.cells(glyphs), glyphs

    def render_line(self, y: int) -> Strip:
        lab = lab_of(self)
        if self._chars.shape != self.size[::-1] or self._drawn_in != lab.glyphs:
            self._draw()
        if y >= len(self._chars):
            return Strip.blank(self.size.width)
        # Blanks join the run before them, so that a row needs few changes of colour.
        inked = np.flatnonzero(self._chars[y] != _BLANK)
        colors = self._colors[y, inked]
        changes = np.flatnonzero(colors[1:] != colors[:-1]) + 1
        text = self._chars[y].astype("<u4").tobytes().decode("utf-32-le")
        spans = itertools.pairwise([0, *inked[changes].tolist(), len(text)])
        inks = [*colors[:1].tolist(), *colors[changes].tolist()] or [-1]
        segments = [
            Segment(text[a:b], lab.ink(ink)) for (a, b), ink in zip(spans, inks, strict=True)
        ]
        return Strip(segments, len(text))
