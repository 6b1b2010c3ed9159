"""Modal dialogs, which Escape always cancels, and the line that shows a problem."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from lollop.errors import LollopError
from lollop.text import printable
from lollop_tui.base_app import app_of
from lollop_tui.bindings import KeyHelp
from lollop_tui.drawing.palette import ACCENT, MUTED, PLAIN
from lollop_tui.widgets.panel import Backdrop, Panel
from lollop_tui.widgets.rows import RowList, Span

T = TypeVar("T")

LONGEST_ALIGNED = 26  # characters of an option. The remark after a longer one starts further right


class Notice(Static):
    """Shows a problem as plain text. It is hidden while there is none."""

    def __init__(self) -> None:
        super().__init__(markup=False)
        self.display = False

    def show(self, problem: str | None, is_hint: bool = False) -> None:
        self.set_class(is_hint, "hint")
        if printable(problem or "") != self.content:
            self.update(printable(problem or ""))
        self.display = bool(problem)


def text_input(value: str = "", placeholder: str = "", id: str | None = None) -> Input:
    field = Input(printable(value), placeholder, id=id)
    field.cursor_blink = False  # blinking would send output constantly
    return field


class Dialog(ModalScreen[T | None]):
    BINDINGS = [Binding("escape", "dismiss", "cancel")]
    HORIZONTAL_BREAKPOINTS = []  # no dialog needs them, and they cost a second layout
    HINT = "enter confirms, esc closes"

    def __init__(self, title: str, question: str = "") -> None:
        super().__init__()
        self._title, self._question = title, question

    def compose(self) -> ComposeResult:
        with Panel(id="box") as box:
            box.border_title, box.border_subtitle = self._title, self.HINT
            if self._question:
                yield Static(printable(self._question), markup=False, id="question")
            yield from self.body()

    def on_resize(self, event: events.Resize) -> None:
        if event.size == self.outer_size:  # Textual would lay a new dialog out once more
            event.prevent_default()
            event.stop()

    def body(self) -> ComposeResult:
        yield RowList()

    def ask(self, on_answer: Callable[[T], object]) -> None:
        """Open the dialog. Unless it is cancelled, call `on_answer` once it has closed."""
        app = app_of(self)

        def closed(answer: T | None) -> None:
            if answer is not None:
                with app.explaining_errors():
                    on_answer(answer)

        app.push_screen(self, closed)


class ChoiceDialog(Dialog[str]):
    """A few options, each with a key. The answer is that key. Put the harmless option first."""

    def __init__(self, title: str, question: str, options: dict[str, str]) -> None:
        super().__init__(title, question)
        self._options = list(options.items())

    def on_mount(self) -> None:
        lines = [[Span(f" {key}  ", ACCENT, True), Span(text)] for key, text in self._options]
        self.query_one(RowList).show(len(lines), lines.__getitem__)

    def on_key(self, event: events.Key) -> None:
        if event.key in dict(self._options):
            event.stop()
            self.dismiss(event.key)

    def on_row_list_picked(self, picked: RowList.Picked) -> None:
        self.dismiss(self._options[picked.rows.cursor][0])


class TextDialog(Dialog[bool]):
    """Asks for a line of text. If `submit` raises a LollopError, it stays open and shows why."""

    def __init__(self, title: str, prompt: str, value: str, submit: Callable[[str], Any]) -> None:
        super().__init__(title, prompt)
        self._value, self._submit = value, submit

    def body(self) -> ComposeResult:
        yield text_input(self._value)
        yield Notice()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        try:
            self._submit(submitted.value.strip())
        except LollopError as error:
            self.query_one(Notice).show(str(error))
        else:
            self.dismiss(True)


class SearchDialog(Dialog[int]):
    """A long list of options, filtered by typing. The answer is the chosen option's index."""

    BINDINGS = [Binding("up", "move(-1)"), Binding("down", "move(1)")]

    def __init__(
        self, title: str, options: Sequence[str], remark: Callable[[str], str] = lambda _: ""
    ) -> None:
        super().__init__(title)
        self._options, self._remark = options, remark
        self._matches: list[int] = []
        self._width = min(max(map(len, options), default=0), LONGEST_ALIGNED)

    def body(self) -> ComposeResult:
        yield text_input(placeholder="Type to search")
        rows = RowList()
        rows.styles.height = len(self._options)  # so that the dialog stays put while one types
        yield rows

    def on_mount(self) -> None:
        self._filter_options("")

    def on_input_changed(self, changed: Input.Changed) -> None:
        self._filter_options(changed.value)

    def _filter_options(self, typed: str) -> None:
        words, rows = typed.lower().split(), self.query_one(RowList)
        options = enumerate(map(str.lower, self._options))
        self._matches = [n for n, option in options if all(word in option for word in words)]

        def row(index: int) -> list[Span]:
            color = ACCENT if index == rows.cursor else PLAIN
            option = self._options[self._matches[index]]
            return [Span(f" {option:{self._width}}  ", color), Span(self._remark(option), MUTED)]

        heading = [] if self._matches else [Span("  Nothing matches.", MUTED)]
        rows.show(len(self._matches), row, heading, cursor=0)

    def action_move(self, rows: int) -> None:
        self.query_one(RowList).action_move(rows)

    def on_input_submitted(self) -> None:
        self.query_one(RowList).action_pick()

    def on_row_list_picked(self, picked: RowList.Picked) -> None:
        self.dismiss(self._matches[picked.rows.cursor])


class HelpDialog(Dialog[None], Backdrop):
    """Explains the focused panel, and then lists the keys."""

    BINDINGS = [Binding("question_mark,q", "dismiss")]
    HINT = "↑↓ scroll, esc closes"

    def __init__(self, explanation: str, bindings: Sequence[KeyHelp]) -> None:
        super().__init__("Help")
        self._explanation = "\n".join(map(printable, explanation.split("\n")))
        width = max((len(key.keys) for key in bindings), default=0)
        self.lines = [
            [Span(f"{key.keys:>{width}}  ", ACCENT, True), Span(key.text)] for key in bindings
        ]

    def body(self) -> ComposeResult:
        yield Static(self._explanation, markup=False, id="explanation")
        rows = RowList()  # filled before it is mounted, which saves laying the screen out again
        rows.show(len(self.lines), self.lines.__getitem__)
        yield rows
