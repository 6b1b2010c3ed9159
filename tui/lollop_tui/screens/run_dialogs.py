"""Keeping what was found: bookmarks and exports."""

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

EXPORTS: dict[str, tuple[Format, str, str]] = {
    "g": ("genome", "This individual's genome, as text", "{run}-{id}.genome"),
    "c": ("creature", "This individual, as a file that replays on its own", "{run}-{id}.creature"),
    "s": ("stats", "The run's measures, as CSV", "{run}-stats.csv"),
    "t": ("config", "The run's settings, as TOML", "{run}.toml"),
}


def edit_bookmark(lab: BaseApp, run: RunModel, then: Callable[[], object]) -> None:
    individual = run.selected

    def note(text: str) -> None:
        run.bookmarks.set(individual, None if text == "-" else text)
        then()

    question = f"A note for #{individual}. A lone - removes the bookmark."
    lab.push_screen(
        TextDialog("Bookmark", question, run.bookmarks.read().get(individual, ""), note)
    )


def pick_bookmark(lab: BaseApp, run: RunModel, go_to: Callable[[int], object]) -> None:
    def picked(index: int | None) -> None:
        if index is not None:
            with lab.explaining_errors():
                go_to(list(notes)[index])

    with lab.explaining_errors():
        if notes := run.bookmarks.read():
            lines = [f"#{individual}  {note}" for individual, note in notes.items()]
            lab.push_screen(SearchDialog("Bookmarks", lines), picked)
        else:
            lab.say("There are no bookmarks yet. Press b to add one.")


def offer_exports(lab: BaseApp, run: RunModel) -> None:
    individual = run.selected

    def chosen(answer: str | None) -> None:
        if answer is None:
            return
        form, _, pattern = EXPORTS[answer]

        def write(name: str) -> None:
            path = typed_path(name)
            if os.path.lexists(path):
                raise AlreadyExistsError(f"{path} exists. Choose another name.")
            who = str(individual) if "{id}" in pattern else None
            write_file(path, export.export(run.reader, form, who), overwrite=False)
            lab.say(f"Wrote {path}")

        lab.push_screen(
            TextDialog("Export", "To the file:", pattern.format(run=run.name, id=individual), write)
        )

    options = {key: text for key, (_, text, _) in EXPORTS.items()}
    lab.push_screen(ChoiceDialog("Export", f"#{individual} is selected.", options), chosen)
