"""Base widgets that draw quickly.

Textual draws every line of a widget again whenever its focus, its title or the layout changes, and
works out the border anew for each line. On a large screen that takes most of the time after a key.
"""

from collections.abc import Iterable, Sequence

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from lollop_tui.base_app import app_of


class Backdrop(Widget):
    """A layer without a border behind other widgets. All its lines are the same blank one.

    List it after another base class, since Textual takes the styles from the first.
    """

    def render_line(self, y: int) -> Strip:
        return Strip.blank(self.size.width, self.rich_style)

    def render_lines(self, crop: Region) -> list[Strip]:
        return super().render_lines(crop._replace(y=0, height=1)) * crop.height


class Panel(Backdrop):
    """Keeps the lines within its border until `forget` is called, or its size or colours change."""

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._contents: dict[int, list[Segment]] = {}  # by line, as the filters left them
        self._framed: dict[int, Strip] = {}  # the same, between the sides of the border
        self._contents_for: object = None
        self._sides: tuple[list[Segment], list[Segment]] = [], []

    def prepare(self, size: Size) -> None:
        """Called before each frame. A subclass may `forget` lines here."""

    def draw_lines(self, lines: Sequence[int], width: int) -> Iterable[list[Segment]]:
        """The contents of these lines, each exactly `width` cells long."""
        return [[Segment(" " * width, self.rich_style)]] * len(lines)

    def forget(self, lines: Iterable[int] | None = None) -> None:
        """Draw these lines, or all, anew for the next frame that shows them."""
        for line in list(self._contents) if lines is None else lines:
            self._contents.pop(line, None)
            self._framed.pop(line, None)

    def redraw(self) -> None:
        self.forget()
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        (width, height), gutter = self.region.size, self.styles.gutter
        size = Size(width - gutter.width, height - gutter.height)
        if min(size) <= 0:
            return Widget.render_lines(self, crop)

        def by_textual(top: int, count: int) -> list[Strip]:
            return Widget.render_lines(self, Region(0, top, width, count)) if count else []

        *above, blank = by_textual(0, gutter.top + 1)
        sides = list(blank.crop(0, gutter.left)), list(blank.crop(width - gutter.right, width))
        if sides != self._sides:
            self._sides, self._framed = sides, {}
        self._update_contents(size)
        for line, content in self._contents.items():
            if line not in self._framed:
                self._framed[line] = Strip([*sides[0], *content, *sides[1]], width)
        within = [self._framed[line] for line in range(size.height)]
        strips = [*above, *within, *by_textual(height - gutter.bottom, gutter.bottom)]
        if crop.width < width:
            strips = [strip.crop(crop.x, crop.right) for strip in strips]
        return strips[crop.y : crop.bottom]

    def _update_contents(self, size: Size) -> None:
        app = app_of(self)
        if self._contents_for != (wanted := (size, app.glyphs, app.background_mode)):
            self._contents_for = wanted
            self.forget()
        self.prepare(size)
        if missing := [line for line in range(size.height) if line not in self._contents]:
            filters, background = self.get_line_filters(), self.background_colors[1]
            for line, segments in zip(missing, self.draw_lines(missing, size.width), strict=True):
                self._contents[line] = segments
                for line_filter in filters:
                    self._contents[line] = line_filter.apply(self._contents[line], background)
