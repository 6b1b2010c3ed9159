"""What the dashboard can do to a run: steer its engine, start one, fork it."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lollop.errors import InputError, LollopError
from lollop.run import control, daemon
from lollop.run.control import Request
from lollop.run.creation import draw_seed
from lollop.run.forking import fork_run
from lollop.settings.resolve import refuse_going_back, settings_of_run
from lollop.store.lock import live_holder
from lollop.store.reader import RunReader
from lollop.store.saves import state_of
from lollop_tui.base_app import BaseApp
from lollop_tui.formatting import argument
from lollop_tui.preferences import remember_threads, remembered_threads
from lollop_tui.screens.form import SettingsForm
from lollop_tui.widgets.dialogs import ChoiceDialog, TextDialog


def start_engine(
    lab: BaseApp,
    path: Path,
    changes: dict[str, Any] | None = None,
    cut_damage: bool = False,
    threads: int | None = None,
) -> None:
    """On a thread, since an engine needs a moment to read its run."""

    def launch() -> None:
        try:
            daemon.launch(path, changes, threads, cut_damage)
        except LollopError as error:
            lab.say(str(error), problem=True)

    threading.Thread(target=launch, name="lollop-launch").start()


class RunControls:
    """`opened` is called with a run that an engine has just been started on."""

    def __init__(self, lab: BaseApp, reader: RunReader, opened: Callable[[Path], object]) -> None:
        self._lab, self._reader, self._path, self._opened = lab, reader, reader.path, opened

    def send(self, request: Request) -> None:
        with self._lab.explaining_errors():
            control.send(self._path, request)
            if request.command == "stop":
                self._lab.say(
                    "Stopping after the generation in progress. "
                    f"To abandon it: lollop stop --now {argument(self._path)}"
                )

    def pause_or_continue(self) -> None:
        holder = live_holder(self._path)
        self.send(Request("continue" if holder and holder.activity == "paused" else "pause"))

    def resume(self) -> None:
        def cut(answer: str | None) -> None:
            if answer == "y":
                self._start(cut_damage=True)

        with self._lab.explaining_errors():
            reader = RunReader(self._path)  # the list of runs reads only some checksums
            state = state_of(reader, live_holder(self._path))
            if reader.damage:
                options = {"n": "Leave it as it is", "y": "Drop all from the damage on, and resume"}
                self._lab.push_screen(ChoiceDialog("Resume", reader.damage, options), cut)
            elif state == "finished":
                self.extend()
            elif state in ("stopped", "died"):
                self._start()
            else:
                self.send(Request("continue"))

    def extend(self) -> None:
        planned = self._reader.settings["generations"]
        question = f"The run is planned for {planned} generations. How many in all?"
        self._lab.push_screen(
            TextDialog(
                "Extend",
                question,
                str(2 * planned),
                lambda total: self._change({"generations": total}),
            )
        )

    def change_settings(self) -> None:
        with self._lab.explaining_errors():
            settings = settings_of_run(self._reader)
            self._lab.push_screen(
                SettingsForm(f"{self._path.stem} › change settings", settings, self._change)
            )

    def _change(self, changes: dict[str, str]) -> None:
        if live_holder(self._path):
            control.send(self._path, Request("change", dict(changes)))
            self._lab.say("The change applies from the next generation.")
            return
        settings = settings_of_run(self._reader).changed(changes)
        refuse_going_back(settings, self._reader.generations)
        if settings.generations == self._reader.generations:
            raise InputError("The run is finished. Give it more generations.")
        self._start(changes)

    def _start(self, changes: dict[str, Any] | None = None, cut_damage: bool = False) -> None:
        threads = remembered_threads(self._reader.header)
        start_engine(self._lab, self._path, changes, cut_damage, threads)
        self._opened(self._path)

    def fork(self, generation: int, individual: int | None = None) -> None:
        """From the individual if there is one, else from the generation."""
        seed, total = draw_seed(), self._reader.settings["generations"]
        if individual is None and total <= generation + 1:
            total += generation + 1
        proposed = {"seed": seed, "generations": total}

        def fork(typed: dict[str, str]) -> None:
            at = generation if individual is None else None
            path = fork_run(self._path, proposed | typed, generation=at, who=individual)
            threads = remembered_threads(self._reader.header)
            remember_threads(RunReader(path, thorough=False).header, threads)
            start_engine(self._lab, path, threads=threads)
            self._opened(path)

        with self._lab.explaining_errors():
            stored = settings_of_run(self._reader, generation)
            origin = f"generation {generation}" if individual is None else f"#{individual}"
            title = f"{self._path.stem} › fork from {origin}"
            self._lab.push_screen(
                SettingsForm(title, stored.changed(proposed, fixed=()), fork, ("world",))
            )


def quit_question(runs: list[Path]) -> ChoiceDialog:
    """Its answer is `l` to leave them going, or `s` to stop them."""
    names = ", ".join(run.stem for run in runs)
    question = f"Still going: {names}. {daemon.logout_warning() or ''}"
    them = "it" if len(runs) == 1 else "them"
    return ChoiceDialog(
        "Quit", question, {"l": f"Leave {them} going", "s": f"Stop {them}, to resume later"}
    )
