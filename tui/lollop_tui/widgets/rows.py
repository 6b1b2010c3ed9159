"""Lines of coloured text: one line, and a list that makes only the rows it shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from lollop.errors import LollopError
from lollop.text import printable
from lollop_tui.base_app import BaseApp, lab_of
from lollop_tui.drawing.palette import ACCENT, MUTED, PLAIN, RED


class Span(NamedTuple):
    """Always shown as text, whatever it holds."""

    text: str
    color: int = PLAIN
    bold: bool = False
    action: str = ""  # what a click on it runs


def fitted(text: str, width: int) -> str:
    text = printable(text)
    return (
        set_cell_size(text, width - 1) + "…"
        if cell_len(text) > width
        else set_cell_size(text, width)
    )


def strip_of(spans: Sequence[Span], width: int, lab: BaseApp, highlighted: bool = False) -> Strip:
    segments = [
        Segment(printable(span.text), lab.ink(span.color, span.bold, highlighted)) for span in spans
    ]
    return Strip(segments).adjust_cell_length(width, lab.ink(PLAIN, highlighted=highlighted))


class Banner(Widget):
    """One line. What is on the right gives way when there is no room."""

    _left: Sequence[Span] = ()
    _right: Sequence[Span] = ()

    def show(self, left: Sequence[Span], right: Sequence[Span] = ()) -> None:
        if (left, right) != (self._left, self._right):
            self._left, self._right = left, right
            self.refresh()

    def _spans(self) -> list[Span]:
        right = list(self._right)
        while (
            gap := self.size.width - sum(cell_len(s.text) for s in [*self._left, *right])
        ) < 1 and right:
            right.pop(0)
        return [*self._left, Span(" " * gap), *right]

    def render_line(self, y: int) -> Strip:
        return strip_of(self._spans(), self.size.width, lab_of(self))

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
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Row above", show=False),
        Binding("down,j", "move(1)", "Row below", show=False),
        Binding("pageup", "turn(-1)", "Page up", show=False),
        Binding("pagedown", "turn(1)", "Page down", show=False),
        Binding("home", "move(-1_000_000_000)", "First row", show=False),
        Binding("end", "move(1_000_000_000)", "Last row", show=False),
        Binding("enter", "pick", "Open or choose this row", show=False),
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
        self.count, self._row, self._heading = count, row, heading
        size = Size(0, count + bool(heading))
        if size != self.virtual_size:
            self.virtual_size = size
            self.refresh(layout=True)
            self.call_after_refresh(self._reveal)
        self.cursor = max(0, min(self.cursor if cursor is None else cursor, count - 1))
        if cursor is not None:
            self._reveal()
        self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self.virtual_size.height

    def on_resize(self) -> None:
        self._reveal()

    def _reveal(self) -> None:
        room, top = self.size.height - bool(self._heading), self.scroll_offset.y
        if room > 0 and not top <= self.cursor < top + room:
            # Half a page at a time: every scroll sends the whole list again.
            self.scroll_to(y=self.cursor - room // 2, animate=False, immediate=True)

    def move_to(self, row: int) -> None:
        row = max(0, min(row, self.count - 1))
        if row != self.cursor:
            for changed in (self.cursor, row):
                y = changed - self.scroll_offset.y + bool(self._heading)
                self.refresh(Region(0, y, self.size.width, 1))
            self.cursor = row
            self._reveal()
            self.post_message(self.Moved(self))

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_turn(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(self.size.height - 2, 1))

    def action_pick(self) -> None:
        if self.count:
            self.post_message(self.Picked(self))

    def on_click(self, event: events.Click) -> None:
        if (place := event.get_content_offset(self)) is None:
            return
        row = place.y + self.scroll_offset.y - bool(self._heading)
        if self._heading and place.y == 0:
            self.post_message(self.HeadingClicked(place.x))
        elif row == self.cursor:
            self.action_pick()
        elif row < self.count:
            self.move_to(row)

    def render_line(self, y: int) -> Strip:
        row, width = y + self.scroll_offset.y - bool(self._heading), self.size.width
        if self._heading and y == 0:
            return strip_of(self._heading, width, lab_of(self))
        if row >= self.count:
            return strip_of((), width, lab_of(self))
        is_cursor = row == self.cursor
        try:
            spans = self._row(row)
        except LollopError as error:  # the file was damaged after it was opened
            spans = [Span(str(error), RED)]
        marker = Span("›" if is_cursor else " ", ACCENT, True)
        return strip_of([marker, *spans], width, lab_of(self), is_cursor and self.has_focus)
