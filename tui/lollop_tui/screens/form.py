"""The settings form, used to start a run, to fork one and to change one's settings."""

from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Static

from lollop.errors import InputError, LollopError, SettingError
from lollop.settings.resolve import Settings
from lollop.tasks import BUILT_IN
from lollop.text import printable
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import GOLD, MUTED, PLAIN, RED
from lollop_tui.screens.base import FullScreen
from lollop_tui.widgets.dialogs import Notice, text_input
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.rows import Banner, RowList, Span, breadcrumbs, fitted

KEY_WIDTH, VALUE_WIDTH = 26, 11


def as_typed(value: Any) -> str:
    """A setting's value, written as the user would type it."""
    if isinstance(value, tuple | list):
        return ", ".join(map(as_typed, value))
    return str(value).lower() if isinstance(value, bool) else str(value).replace("\n", "\\n")


class SettingsForm(FullScreen):
    """`submit` gets the edited settings as text, by key. It may refuse by raising LollopError."""

    help_text = (
        "Each row is a setting with its value, and the text under the list explains the selected "
        "one. Press enter to change a value; those that you have changed are yellow. Nothing "
        "happens until you press s."
    )
    BINDINGS = [
        bind("s", "submit", "Go ahead with these settings", "go ahead"),
        bind("e", "edit", "Edit this setting", "edit", "⏎"),
        bind("u", "undo", "Undo the change to this setting", "undo"),
        bind("escape", "back", "Cancel", "back"),
    ]

    def __init__(
        self,
        title: str,
        base: Settings,
        submit: Callable[[dict[str, str]], object],
        fixed: tuple[str, ...] | None = None,
    ) -> None:
        super().__init__()
        self._title, self._submit = title, submit
        self._fixed = base.fixed_for_a_run if fixed is None else fixed
        self.base = self.settings = base
        self.typed: dict[str, str] = {}
        self.errors: dict[str, str] = {}
        self._keys: list[str] = []

    def compose(self) -> ComposeResult:
        yield Banner()
        with Horizontal():
            yield from self.extra_panels()
            yield RowList(id="settings", classes="panel")
        yield Notice()
        yield Static(id="explanation", markup=False)
        yield text_input(id="editor")
        yield KeyBar()

    def extra_panels(self) -> ComposeResult:
        yield from ()

    @property
    def _rows(self) -> RowList:
        return self.query_one("#settings", RowList)

    @property
    def _key(self) -> str:
        return self._keys[self._rows.cursor]

    def on_mount(self) -> None:
        self.query_one(Banner).show(breadcrumbs(self._title))
        self._rows.border_title = "Settings"
        self.query_one(Input).display = False
        self.check_settings()

    def check_settings(self) -> None:
        """Apply the typed values. Leave out each invalid one with its error, until all pass."""
        remaining, self.errors = dict(self.typed), {}
        while True:
            try:
                self.settings = self.base.changed(remaining, fixed=self._fixed)
                break
            except InputError as error:
                blamed = error.keys if isinstance(error, SettingError) else ()
                for key in [key for key in remaining if key in blamed] or list(remaining):
                    self.errors[key] = str(error)
                    del remaining[key]
        offered = self.offered_keys()
        self._keys = offered + [key for key in self.errors if key not in offered]
        self._rows.show(len(self._keys), self._row)
        self._explain()

    def offered_keys(self) -> list[str]:
        return [key for key in self.settings.values if key not in self._fixed]

    def _value(self, key: str) -> str:
        return self.typed[key] if key in self.typed else as_typed(self.settings.values.get(key, ""))

    def _help(self, key: str) -> str:
        if key == "task":
            return f"A task's file, or one of {', '.join(BUILT_IN)}."
        return self.settings.fields[key].help if key in self.settings.fields else ""

    def _row(self, index: int) -> list[Span]:
        key = self._keys[index]
        value, error = self._value(key), self.errors.get(key)
        color = RED if error else GOLD if key in self.typed else PLAIN
        shown = value if len(value) > VALUE_WIDTH and not error else fitted(value, VALUE_WIDTH)
        remark = Span(f"  {self._help(key)}", MUTED)
        if error:
            remark = Span(f" ! {error.removeprefix(key).strip()}", RED)
        return [Span(fitted(key, KEY_WIDTH)), Span(shown, color, key in self.typed), remark]

    def _explain(self) -> None:
        self.query_one(Notice).show(self.errors.get(self._key))
        self.query_one("#explanation", Static).update(printable(self.explanation()))

    def explanation(self) -> str:
        return f"{self._key}: {self._help(self._key)}"

    def on_row_list_moved(self) -> None:
        self._explain()

    def on_descendant_focus(self) -> None:
        self.query_one(Input).display = isinstance(self.focused, Input)
        self._explain()

    def on_row_list_picked(self) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        if self.focused is not self._rows:
            self._rows.focus()
        elif isinstance(current := self.settings.values.get(self._key), bool):
            self._set(as_typed(not current))
        else:
            editor = self.query_one(Input)
            editor.value = self._value(self._key)
            editor.border_title = self._key
            editor.display = True
            editor.focus()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        self._set(submitted.value)
        self._rows.focus()

    def _set(self, text: str) -> None:
        self.typed[self._key] = text
        if text == as_typed(self.base.values.get(self._key)):
            del self.typed[self._key]
        self.check_settings()

    def action_undo(self) -> None:
        self.typed.pop(self._key, None)
        self.check_settings()

    def action_back(self) -> None:
        if isinstance(self.focused, Input):
            self._rows.focus()
        else:
            self.dismiss()

    def action_submit(self) -> None:
        if self.errors:
            self._rows.focus().move_to(self._keys.index(next(iter(self.errors))))
            app_of(self).show_message("Mend the marked settings first.", problem=True)
            return
        try:
            self._submit(self.typed)
        except LollopError as error:
            self.query_one(Notice).show(str(error))
        else:
            if self.is_active:
                self.dismiss()
