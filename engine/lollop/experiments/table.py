"""A whole experiment as one tidy table."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lollop.analysis.tables import Columns, statistics
from lollop.errors import InputError
from lollop.experiments.folder import read_plan, statuses, strays
from lollop.store.reader import RunReader


def tidy_table(folder: Path) -> tuple[Iterator[Columns], list[str]]:
    """A row for each generation of each finished run; and warnings."""
    found = statuses(plan := read_plan(folder), folder, thorough=True)
    finished = [each for each in found if each.finished]
    if not finished:
        raise InputError(f"No run of {folder} is finished yet.")
    # Conditions may differ in their measures, as when only some record gaits.
    samples = {each.slot.condition.name: Path(each.listing.path) for each in finished}
    measures = dict.fromkeys(
        name for path in samples.values() for name in RunReader(path, False).measures(0)
    )

    def parts() -> Iterator[Columns]:
        for slot, listing in finished:
            own = statistics(RunReader(Path(listing.path), thorough=False))
            swept = {
                key: v if isinstance(v, int | float) else str(v)
                for key, v in slot.condition.swept.items()
            }
            keys = {
                "condition": slot.condition.name,
                **swept,
                "replicate": slot.replicate,
                "seed": slot.seed,
            }
            rows = len(own["generation"])
            columns: Columns = {key: np.full(rows, value, object) for key, value in keys.items()}
            yield columns | {
                name: own.get(name, np.full(rows, np.nan)) for name in ("generation", *measures)
            }

    unfinished = ", ".join(f"{e.listing.name} ({e.listing.state})" for e in found if not e.finished)
    warnings = unfinished and f"Left out, as not finished: {unfinished}", strays(plan, folder)
    return parts(), list(filter(None, warnings))
