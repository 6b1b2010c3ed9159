"""Making a run file from a part of another."""

import itertools
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lollop.errors import InputError
from lollop.replay.subject import Subject, model_warning
from lollop.run.creation import draw_seed, header_of, save_new
from lollop.run.founders import living_genomes
from lollop.settings.resolve import refuse_going_back, settings_of_run
from lollop.store import framing
from lollop.store.framing import Kind
from lollop.store.history import History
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
    """Go on from a generation with all history up to it; or start afresh from one individual."""
    history = History(RunReader(parent))
    reader, stem = history.reader, f"{parent.stem}-fork"
    if reader.damage:
        logging.getLogger("lollop").warning(reader.damage)
    if out is not None and out.exists() and out.samefile(parent):
        raise InputError("A fork cannot replace the run it comes from. Choose another name.")
    if who is not None and generation is not None:
        raise InputError("Fork from a generation or from an individual, not both.")
    individual, number = history.find(
        f"best@{generation}" if generation is not None else "best" if who is None else who
    )
    before = settings_of_run(reader, number)
    afresh = who is not None or model_warning(reader.header, before, parent)
    # The stop rule lowers the total, which is not what was planned.
    total = (before.values if reader.settings["stagnation_limit"] else reader.settings)[
        "generations"
    ]
    if not afresh and total <= number + 1:  # nothing is left to do, so as many again
        total += number + 1
    settings = before.changed(
        {"seed": draw_seed(), "generations": total, **changes},
        fixed=("world",) if afresh else ("world", "descriptors", "extra_traits"),
    )
    header = header_of(settings, reader.header.name)
    if afresh:
        header.founders_source = printable(f"{parent.name}, generation {number}")
        if who is None:
            header.founders = living_genomes(history, number, settings)
        else:
            header.founders = [Subject.from_creature(history.creature(individual), parent).genome]
            header.founders_source += f", individual {individual}"
        return save_new(header, lambda: (), stem, out, overwrite)

    refuse_going_back(settings, number + 1)
    change = framing.encode(Kind.CHANGE, number + 1, Change(settings.values))
    header = replace(reader.header, created=header.created)
    return save_new(
        header, lambda: itertools.chain(reader.raw_through(number), [change]), stem, out, overwrite
    )
