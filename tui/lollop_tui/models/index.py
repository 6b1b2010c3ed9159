"""The model behind the home screen: the experiments and runs in the saves folder."""

from lollop.reading import experiment_folders, run_files
from lollop.reading.listed import ListedRun
from lollop_tui.models.experiment import ExperimentModel


class RunIndex:
    def __init__(self) -> None:
        self.items: list[ExperimentModel | ListedRun] = []

    def refresh(self) -> bool:
        """Returns whether anything changed."""
        known, self.items, changed = {item.path: item for item in self.items}, [], False
        for kind, paths in ((ExperimentModel, experiment_folders()), (ListedRun, run_files())):
            for path in paths:
                self.items.append(item := known.get(path) or kind(path))
                changed |= item.refresh()
                if isinstance(item, ListedRun):
                    item.close_if_idle()
        return changed or known.keys() != {item.path for item in self.items}
