"""Forking: starting a new run from a generation or an individual of another run."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lollop.errors import InputError
from lollop.reading.files import open_with_warning
from lollop.replay.subject import model_warning
from lollop.run.creation import draw_seed, new_header, save_new
from lollop.run.founders import living_genomes
from lollop.settings.resolve import check_total_generations
from lollop.store import framing
from lollop.store.framing import Kind
from lollop.store.reader import RunReader
from lollop.store.records import Change
from lollop.text import printable


def fork_run(
    parent: Path,
    changes: Mapping[str, Any],
    *,
    generation: int | None = None,
    who: int | str | None = None,
    out: Path | None = None,
    overwrite: bool = False,
) -> Path:
    """Returns the path of the fork. A fork from a generation copies the history up to it.

    A fork from an individual, or from a run of another model version, starts at generation 0.
    """
    run, stem = open_with_warning(parent), f"{parent.stem}-fork"
    reader = RunReader(parent, check_all=False)  # for its header and records, as they are stored
    if out is not None and out.exists() and out.samefile(parent):
        raise InputError("A fork cannot replace the run it comes from. Choose another name.")
    if who is not None and generation is not None:
        raise InputError("Fork from a generation or from an individual, not both.")
    best = "best" if generation is None else f"best@{generation}"
    individual, number = run.find(best if who is None else who)
    before, latest = run.settings(number), run.setting_values()
    from_scratch = who is not None or model_warning(reader.header, before, parent)
    # A stop for stagnation lowers the total, so then the latest total is not the planned one.
    total = before.generations if latest["stagnation_limit"] else latest["generations"]
    if not from_scratch and total <= number + 1:  # nothing is left to do, so run as many again
        total += number + 1
    rise = {} if from_scratch else before.rise_in_difficulty(run.measures_at(number))
    settings = before.changed(
        {"seed": draw_seed(), "generations": total, **rise, **changes},
        fixed=("world",) if from_scratch else ("world", "descriptors", "extra_traits"),
    )
    header = new_header(settings, reader.header.name)
    if from_scratch:
        header.founders_source = printable(f"{parent.name}, generation {number}")
        if who is None:
            header.founders = living_genomes(run, number, settings)
        else:
            header.founders = [run.subject(individual).genome]
            header.founders_source += f", individual {individual}"
        return save_new(header, lambda: (), stem, out, overwrite)

    check_total_generations(settings, number + 1)
    change = framing.encode(Kind.CHANGE, number + 1, Change(settings.values))
    header = replace(reader.header, created=header.created)
    return save_new(
        header, lambda: itertools.chain(reader.raw_through(number), [change]), stem, out, overwrite
    )
