"""The form for a new run, with its choice of presets."""

from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult

from lollop.presets import preset_purpose
from lollop.run.creation import draw_seed
from lollop.settings.resolve import load_settings
from lollop.settings.task_layers import task_parts
from lollop_tui.gallery import FIRST_PRESETS, presets_by_world
from lollop_tui.screens.form import SettingsForm
from lollop_tui.widgets.rows import RowList, Span


class NewRunForm(SettingsForm):
    help_text = (
        "A preset is a complete set of settings, and the bold ones are where to begin in each "
        "world. Choose one on the left, and press s to start it. To change a setting first, press "
        "enter to go to the list on the right, and enter again to edit a row."
    )

    def __init__(self, start: Callable[[str, dict[str, Any]], object], preset: str | None) -> None:
        self._presets = [name for names in presets_by_world().values() for name in names]
        self._preset, seed = preset or "quick", draw_seed()
        base = load_settings(self._preset, seed=seed)

        def submit(typed: dict[str, str]) -> None:
            start(self._preset, {"seed": seed, **typed})

        super().__init__("new run", base, submit, fixed=("world",))

    def extra_panels(self) -> ComposeResult:
        presets = RowList(id="presets", classes="panel")
        presets.border_title = "Preset"
        cursor = self._presets.index(self._preset)
        presets.show(len(self._presets), self._preset_row, cursor=cursor)
        yield presets

    def _preset_row(self, index: int) -> list[Span]:
        """The preset to begin with in each world heads that world's others."""
        name = self._presets[index]
        return [Span(name, bold=True) if name in FIRST_PRESETS else Span(f" {name}")]

    def offered_keys(self) -> list[str]:
        keys = super().offered_keys()
        return keys if task_parts(self.base.values["world"]) is None else ["task", *keys]

    def explanation(self) -> str:
        choosing = self.focused is None or self.focused.id == "presets"
        return preset_purpose(self._preset) if choosing else super().explanation()

    def on_row_list_moved(self, moved: RowList.Moved) -> None:  # type: ignore[override]
        if moved.rows.id == "presets":
            self._preset = self._presets[moved.rows.cursor]
            self.base = load_settings(self._preset, seed=self.base.seed)
            self.check_settings()
