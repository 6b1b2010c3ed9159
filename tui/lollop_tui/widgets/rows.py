"""Widgets for coloured text: a one-line banner, and a list that builds only its visible rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from lollop.errors import LollopError
from lollop.text import printable
from lollop_tui.base_app import BaseApp, app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import ACCENT, FAINT, MUTED, PLAIN, RED
from lollop_tui.widgets.panel import Panel

WHEEL_ROWS = 2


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


def render_spans(
    app: BaseApp, spans: Sequence[Span], width: int, highlighted: bool = False
) -> list[Segment]:
    """One line of `width` cells. If it is cut short, it ends in an ellipsis."""
    style = app.style_for
    line = [Segment(printable(s.text), style(s.color, s.bold, highlighted)) for s in spans]
    text = "".join(segment.text for segment in line)
    if (gap := width - cell_len(text)) > 0:
        return [*line, Segment(" " * gap, style(PLAIN, False, highlighted))]
    if cell_len(text.rstrip()) > width > 0:
        ellipsis = Segment("…", style(MUTED, False, highlighted))
        return [*Segment.adjust_line_length(line, width - 1), ellipsis]
    return Segment.adjust_line_length(line, width) if gap else line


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
        return Strip(render_spans(app_of(self), self._spans(), self.size.width))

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


class RowList(Panel, can_focus=True):
    """A scrolling list with a cursor, and an optional fixed heading.

    It draws its own scroll bar, since Textual's would lay the screen out again whenever the number
    of rows changes.
    """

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
    top = 0  # the first row in view
    width = 0  # of a row, beside the cursor's mark and the scroll bar, when it was last shown
    on_new_width: Callable[[], object] | None = None  # may change the rows; must not read a file
    _seeks_cursor = _drawn_focused = False
    _drawn_page = 0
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
        resized = count + bool(heading) != self.count + bool(self._heading)
        self.count, self._row, self._heading = count, row, heading
        self.cursor = max(0, min(self.cursor if cursor is None else cursor, count - 1))
        self._seeks_cursor |= resized or cursor is not None
        self.forget()
        self.refresh(layout=resized and self.styles.auto_dimensions)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self.count + bool(self._heading)

    @property
    def _page(self) -> int:
        """The number of rows that fit."""
        return max(self.size.height - bool(self._heading), 1)

    def _line_of(self, row: int) -> int:
        return row - self.top + bool(self._heading)

    def _set_top(self, top: int) -> None:
        if (top := max(0, min(top, self.count - self._page))) != self.top:
            self.top = top
            self.forget()

    def prepare(self, size: Size) -> None:
        if self.width != (width := max(size.width - 2, 0)):
            self.width = width
            if self.on_new_width:
                self.on_new_width()
        page, top = self._page, self.top
        if (self._seeks_cursor or page != self._drawn_page) and not top <= self.cursor < top + page:
            top = self.cursor - page // 2  # half a page, because each scroll sends the whole list
        self._set_top(top)
        if self.has_focus != self._drawn_focused:
            self.forget([self._line_of(self.cursor)])
        self._seeks_cursor, self._drawn_page, self._drawn_focused = False, page, self.has_focus

    def move_to(self, row: int) -> None:
        row = max(0, min(row, self.count - 1))
        if row != self.cursor:
            lines = [self._line_of(self.cursor), self._line_of(row)]
            self.cursor, self._seeks_cursor = row, True
            self.forget(lines)
            if self.top <= row < self.top + self._page:
                self.refresh(*(Region(0, line, self.size.width, 1) for line in lines))
            else:
                self.refresh()
            self.post_message(self.Moved(self))

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(self.size.height - 2, 1))

    def action_pick(self) -> None:
        if self.count:
            self.post_message(self.Picked(self))

    def _scroll_to_row(self, top: int) -> None:
        before = self.top
        self._set_top(top)
        if self.top != before:
            self.refresh()

    def on_mouse_scroll_down(self) -> None:
        self._scroll_to_row(self.top + WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_to_row(self.top - WHEEL_ROWS)

    def _is_on_bar(self, event: events.MouseEvent) -> bool:
        offset = event.get_content_offset(self)
        return offset is not None and offset.x > self.width and self.count > self._page

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._is_on_bar(event):
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self.app.mouse_captured is self:
            share = event.get_content_offset_capture(self).y / max(self.size.height - 1, 1)
            self._scroll_to_row(round(share * (self.count - self._page)))

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None or self._is_on_bar(event):
            return
        row = offset.y + self.top - bool(self._heading)
        if self._heading and offset.y == 0:
            self.post_message(self.HeadingClicked(offset.x))
        elif row == self.cursor:
            self.action_pick()
        elif row < self.count:
            self.move_to(row)

    def _thumb(self) -> range:
        """The lines that the scroll bar marks. There are none if all rows fit."""
        height, page = self.size.height, self._page
        if self.count <= page:
            return range(0)
        length = max(height * page // self.count, 1)
        start = round((height - length) * self.top / (self.count - page))
        return range(start, start + length)

    def draw_lines(self, lines: Sequence[int], width: int) -> Iterator[list[Segment]]:
        app, thumb, first = app_of(self), self._thumb(), self._line_of(0)
        for line in lines:
            row = line - first
            is_heading = bool(self._heading) and line == 0
            spans = self._heading if is_heading else self._spans(row)
            highlighted = self.has_focus and row == self.cursor < self.count and not is_heading
            segments = render_spans(app, spans, width - bool(thumb), highlighted)
            if thumb:
                segments.append(Segment("█" if line in thumb else " ", app.style_for(FAINT)))
            yield segments

    def _spans(self, row: int) -> list[Span]:
        if row >= self.count:
            return []
        try:
            spans = self._row(row)
        except LollopError as error:  # the file was damaged after it was opened
            spans = [Span(str(error), RED)]
        return [Span("›" if row == self.cursor else " ", ACCENT, True), *spans]
