"""Widgets for coloured text: a one-line banner, and a list that builds only its visible rows."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from lollop.errors import LollopError
from lollop.text import printable
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import ACCENT, MUTED, PLAIN, RED


class Span(NamedTuple):
    """A piece of text in one style. It is never read as markup or escape codes."""

    text: str
    color: int = PLAIN
    bold: bool = False
    action: str = ""  # the Textual action that a click runs


def fitted(text: str, width: int) -> str:
    """Pad or cut text to exactly `width` cells."""
    text = printable(text)
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, width)


def heading_row(names: Sequence[str], widths: Sequence[int]) -> list[Span]:
    columns = zip(names, widths, strict=True)
    return [Span(" "), *(Span(fitted(name, width), MUTED) for name, width in columns)]


def render_spans(widget: Widget, spans: Sequence[Span], highlighted: bool = False) -> Strip:
    """One line, as wide as the widget. If it is cut short, it ends in an ellipsis."""
    style = functools.partial(app_of(widget).style_for, highlighted=highlighted)
    segments = [Segment(printable(span.text), style(span.color, span.bold)) for span in spans]
    line, width = Strip(segments), widget.size.width
    if line.cell_length > width and cell_len(line.text.rstrip()) > width > 0:
        return Strip([*line.crop(0, width - 1), Segment("…", style(MUTED))])
    return line.adjust_cell_length(width, style(PLAIN))


class Banner(Widget):
    """One line with a left and a right part. Spans on the right are dropped if they do not fit."""

    _left: Sequence[Span] = ()
    _right: Sequence[Span] = ()

    def show(self, left: Sequence[Span], right: Sequence[Span] = ()) -> None:
        if (left, right) != (self._left, self._right):
            self._left, self._right = left, right
            self.refresh()

    def _spans(self) -> list[Span]:
        right = list(self._right)
        gap = self.size.width - sum(cell_len(span.text) for span in [*self._left, *right])
        while gap < 1 and right:
            gap += cell_len(right.pop(0).text)
        return [*self._left, Span(" " * gap), *right]

    def render_line(self, y: int) -> Strip:
        return render_spans(self, self._spans())

    async def on_click(self, event: events.Click) -> None:
        end = 0
        for span in self._spans():
            end += cell_len(span.text)
            if event.x < end:
                if span.action:
                    await self.run_action(span.action)
                return


def breadcrumbs(*names: str) -> list[Span]:
    spans = [Span(" lollop", ACCENT, True)]
    for name in names:
        spans += Span(" › ", MUTED), Span(name, bold=True)
    return spans


class RowList(ScrollView, can_focus=True, inherit_bindings=False):
    """A scrolling list with a cursor, and an optional fixed heading."""

    BINDINGS = [
        bind("up,k", "move(-1)", "Row above"),
        bind("down,j", "move(1)", "Row below"),
        bind("pageup", "page(-1)", "Page up"),
        bind("pagedown", "page(1)", "Page down"),
        bind("home", "move(-1_000_000_000)", "First row"),
        bind("end", "move(1_000_000_000)", "Last row"),
        bind("enter", "pick", "Open or choose this row"),
    ]

    @dataclass
    class Moved(Message):
        rows: "RowList"

    @dataclass
    class Picked(Message):
        rows: "RowList"

    @dataclass
    class HeadingClicked(Message):
        x: int

    count = cursor = 0
    _heading: Sequence[Span] = ()
    _row: Callable[[int], Sequence[Span]]

    def show(
        self,
        count: int,
        row: Callable[[int], Sequence[Span]],
        heading: Sequence[Span] = (),
        cursor: int | None = None,
    ) -> None:
        """Show `count` rows. `row` builds one from its index, when it comes into view."""
        self.count, self._row, self._heading = count, row, heading
        size = Size(0, count + bool(heading))
        if size != self.virtual_size:
            self.virtual_size = size
            self.refresh(layout=True)
            self.call_after_refresh(self._scroll_to_cursor)
        self.cursor = max(0, min(self.cursor if cursor is None else cursor, count - 1))
        if cursor is not None:
            self._scroll_to_cursor()
        self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self.virtual_size.height

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def _scroll_to_cursor(self) -> None:
        height, top = self.size.height - bool(self._heading), self.scroll_offset.y
        if height > 0 and not top <= self.cursor < top + height:
            # Scroll by half a page, because every scroll sends the whole list again.
            self.scroll_to(y=self.cursor - height // 2, animate=False, immediate=True)

    def move_to(self, row: int) -> None:
        row = max(0, min(row, self.count - 1))
        if row != self.cursor:
            for changed in (self.cursor, row):
                y = changed - self.scroll_offset.y + bool(self._heading)
                self.refresh(Region(0, y, self.size.width, 1))
            self.cursor = row
            self._scroll_to_cursor()
            self.post_message(self.Moved(self))

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(self.size.height - 2, 1))

    def action_pick(self) -> None:
        if self.count:
            self.post_message(self.Picked(self))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        row = offset.y + self.scroll_offset.y - bool(self._heading)
        if self._heading and offset.y == 0:
            self.post_message(self.HeadingClicked(offset.x))
        elif row == self.cursor:
            self.action_pick()
        elif row < self.count:
            self.move_to(row)

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y - bool(self._heading)
        if self._heading and y == 0:
            return render_spans(self, self._heading)
        if row >= self.count:
            return render_spans(self, ())
        is_cursor = row == self.cursor
        try:
            spans = self._row(row)
        except LollopError as error:  # the file was damaged after it was opened
            spans = [Span(str(error), RED)]
        marker = Span("›" if is_cursor else " ", ACCENT, True)
        return render_spans(self, [marker, *spans], is_cursor and self.has_focus)
