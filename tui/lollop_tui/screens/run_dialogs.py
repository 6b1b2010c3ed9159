"""The bookmark and export dialogs of a run's screen."""

import os
from collections.abc import Callable

from lollop.errors import AlreadyExistsError
from lollop.exports import export
from lollop.exports.formats import Format
from lollop.store.disk import write_file
from lollop.text import typed_path
from lollop_tui.base_app import BaseApp
from lollop_tui.models.run import RunModel
from lollop_tui.widgets.dialogs import ChoiceDialog, SearchDialog, TextDialog

# By key: the format, its description, and the proposed file name.
EXPORTS: dict[str, tuple[Format, str, str]] = {
    "g": ("genome", "This individual's genome, as text", "{run}-{id}.genome"),
    "c": ("creature", "This individual, as a file that replays on its own", "{run}-{id}.creature"),
    "s": ("stats", "The run's measures, as CSV", "{run}-stats.csv"),
    "t": ("config", "The run's settings, as TOML", "{run}.toml"),
}


def edit_bookmark(app: BaseApp, run: RunModel, on_change: Callable[[], object]) -> None:
    individual = run.selected

    def save(text: str) -> None:
        run.bookmarks.set(individual, None if text == "-" else text)
        on_change()

    question = f"A note for #{individual}. To remove the bookmark, type only a minus sign."
    note = run.bookmarks.read().get(individual, "")
    app.push_screen(TextDialog("Bookmark", question, note, save))


def pick_bookmark(app: BaseApp, run: RunModel, go_to: Callable[[int], object]) -> None:
    if notes := run.bookmarks.read():
        lines = [f"#{individual}  {note}" for individual, note in notes.items()]
        SearchDialog("Bookmarks", lines).ask(lambda index: go_to(list(notes)[index]))
    else:
        app.show_message("There are no bookmarks yet. Press b to add one.")


def offer_exports(app: BaseApp, run: RunModel) -> None:
    individual = run.selected

    def ask_for_name(key: str) -> None:
        file_format, _, pattern = EXPORTS[key]

        def write(name: str) -> None:
            path = typed_path(name)
            if os.path.lexists(path):
                raise AlreadyExistsError(f"{path} exists. Choose another name.")
            who = run.saved.name_of(individual) if "{id}" in pattern else None
            write_file(path, export.export(run.saved, file_format, who), overwrite=False)
            app.show_message(f"Wrote {path}")

        proposed = pattern.format(run=run.name, id=individual)
        app.push_screen(TextDialog("Export", "To the file:", proposed, write))

    options = {key: text for key, (_, text, _) in EXPORTS.items()}
    ChoiceDialog("Export", f"#{individual} is selected.", options).ask(ask_for_name)
