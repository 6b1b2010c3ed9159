"""Small questions. Escape always cancels."""

import functools
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, Static

from lollop.errors import LollopError
from lollop.text import printable
from lollop_tui.drawing.palette import ACCENT
from lollop_tui.widgets.rows import RowList, Span

T = TypeVar("T")


class Notice(Static):
    """A problem, as plain text. It takes no room while there is none."""

    def __init__(self) -> None:
        super().__init__(markup=False)
        self.display = False

    def show(self, problem: str | None) -> None:
        if printable(problem or "") != self.content:
            self.update(printable(problem or ""))
        self.display = bool(problem)


def text_input(value: str = "", placeholder: str = "", id: str | None = None) -> Input:
    field = Input(printable(value), placeholder, id=id)
    field.cursor_blink = False  # a blink is traffic
    return field


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "cancel")]

    def __init__(self, title: str, question: str = "") -> None:
        super().__init__()
        self._title, self._question = title, question

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title, box.border_subtitle = self._title, "esc closes"
            if self._question:
                yield Static(printable(self._question), markup=False, id="question")
            yield from self.body()

    def body(self) -> ComposeResult:
        yield RowList()


class ChoiceDialog(Dialog[str]):
    """Gives the key of the option chosen. Put the harmless one first."""

    def __init__(self, title: str, question: str, options: dict[str, str]) -> None:
        super().__init__(title, question)
        self._options = list(options.items())

    def on_mount(self) -> None:
        lines = [[Span(f"{key}  ", ACCENT, True), Span(text)] for key, text in self._options]
        self.query_one(RowList).show(len(lines), lines.__getitem__)

    def on_key(self, event: events.Key) -> None:
        if event.key in dict(self._options):
            event.stop()
            self.dismiss(event.key)

    def on_row_list_picked(self, picked: RowList.Picked) -> None:
        self.dismiss(self._options[picked.rows.cursor][0])


class TextDialog(Dialog[bool]):
    """A line of text. It stays open, with the reason, for as long as `use` refuses the answer."""

    def __init__(self, title: str, question: str, value: str, use: Callable[[str], object]) -> None:
        super().__init__(title, question)
        self._value, self._use = value, use

    def body(self) -> ComposeResult:
        yield text_input(self._value)
        yield Notice()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        try:
            self._use(submitted.value.strip())
        except LollopError as error:
            self.query_one(Notice).show(str(error))
        else:
            self.dismiss(True)


class SearchDialog(Dialog[int]):
    """One of many, narrowed by typing. Gives its index."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("up", "move(-1)"), Binding("down", "move(1)")]

    def __init__(self, title: str, options: Sequence[str]) -> None:
        super().__init__(title)
        self._options = options
        self._matches: list[int] = []

    def body(self) -> ComposeResult:
        yield text_input(placeholder="Type to search")
        yield RowList()

    def on_mount(self) -> None:
        self._narrow("")

    def on_input_changed(self, changed: Input.Changed) -> None:
        self._narrow(changed.value)

    def _narrow(self, typed: str) -> None:
        words, options = typed.lower().split(), self._options
        self._matches = [
            n for n, text in enumerate(options) if all(w in text.lower() for w in words)
        ]
        rows = self.query_one(RowList)

        def row(index: int) -> list[Span]:
            return [
                Span(f" {options[self._matches[index]]}", ACCENT if index == rows.cursor else -1)
            ]

        rows.show(len(self._matches), row, cursor=0)

    def action_move(self, rows: int) -> None:
        self.query_one(RowList).action_move(rows)

    def on_input_submitted(self) -> None:
        self.query_one(RowList).action_pick()

    def on_row_list_picked(self, picked: RowList.Picked) -> None:
        self.dismiss(self._matches[picked.rows.cursor])


class KeyHelp(NamedTuple):
    keys: str
    text: str
    run: Callable[[], Awaitable[Any]]


def described_bindings(screen: Screen[Any]) -> list[KeyHelp]:
    """The keys that work on a screen right now, the most local first."""
    found: dict[tuple[int, str], KeyHelp] = {}
    for node, binding, _, _ in screen.active_bindings.values():
        text = binding.tooltip or binding.description
        # Textual's own keys for scrolling and copying do nothing here.
        if (
            binding.system
            or not text
            or binding.action.startswith(("scroll_", "page_", "screen.copy"))
        ):
            continue
        key = screen.app.get_key_display(Binding(binding.key, ""))
        earlier = found.get((id(node), binding.action))
        run = functools.partial(screen.app.run_action, binding.action, node)
        found[id(node), binding.action] = KeyHelp(
            f"{earlier.keys} {key}" if earlier else key, text, run
        )
    return list(found.values())


class HelpDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "dismiss")]

    def __init__(self, bindings: Sequence[KeyHelp]) -> None:
        super().__init__("Keys")
        self.lines = [
            [Span(f"{keys:>17}  ", ACCENT, True), Span(text)] for keys, text, _ in bindings
        ]

    def on_mount(self) -> None:
        self.query_one(RowList).show(len(self.lines), self.lines.__getitem__)
