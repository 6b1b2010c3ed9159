"""The experiments and runs of the saves folder."""

from pathlib import Path

from lollop.store.saves import experiment_folders, run_files
from lollop_tui.models.experiment import ExperimentModel
from lollop_tui.models.listed_run import ListedRun


class RunIndex:
    def __init__(self) -> None:
        self._entries: dict[Path, ExperimentModel | ListedRun] = {}

    def refresh(self) -> bool:
        """Gives whether anything changed."""
        before, self._entries, changed = self._entries, {}, False
        for kind, paths in ((ExperimentModel, experiment_folders()), (ListedRun, run_files())):
            for path in paths:
                entry = self._entries[path] = before.get(path) or kind(path)
                changed |= entry.refresh()
                entry.let_go()
        return changed or before.keys() != self._entries.keys()

    def entries(self) -> list[ExperimentModel | ListedRun]:
        return list(self._entries.values())
