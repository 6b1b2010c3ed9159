"""Making a run file, new or forked from another. An engine then resumes it."""

import contextlib
import datetime
import importlib.metadata
import itertools
import os
import platform
import secrets
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lollop.errors import AlreadyExistsError, InputError, RunInUseError
from lollop.run.founders import import_founders, living_genomes
from lollop.run.replay import Subject, model_warning
from lollop.run.settings import Settings, load_settings, refuse_going_back, stored_settings
from lollop.store import framing
from lollop.store.framing import FORMAT_VERSION, Kind
from lollop.store.history import History
from lollop.store.reader import RunReader
from lollop.store.records import Change, Header
from lollop.store.saves import find_file, fresh_paths
from lollop.store.writer import write_run
from lollop.text import printable

SNAPSHOT_EVERY = 50


def draw_seed() -> int:
    return secrets.randbelow(10**9)


def create_run(
    source: str | Path,
    changes: Mapping[str, Any],
    *,
    founders: str | os.PathLike[str] | None = None,
    out: Path | None = None,
    overwrite: bool = False,
) -> Path:
    """`source` is a preset's name or a settings file. Everything is checked first."""
    settings = load_settings(source, changes, seed=draw_seed())
    header = header_of(settings, Path(source).stem)
    if founders is not None:
        path = find_file(founders, "run or genome")
        header.founders, header.founders_source = (
            import_founders(path, settings),
            printable(path.name),
        )
    return _save(header, lambda: (), f"{header.name}-{settings.seed}", out, overwrite)


def create_from(settings: Settings, name: str, out: Path) -> Path:
    return _save(header_of(settings, name), lambda: (), name, out, overwrite=False)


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
    if out is not None and out.exists() and out.samefile(parent):
        raise InputError("A fork cannot replace the run it comes from. Choose another name.")
    if who is not None and generation is not None:
        raise InputError("Fork from a generation or from an individual, not both.")
    individual, number = history.find(
        f"best@{generation}" if generation is not None else "best" if who is None else who
    )
    before = stored_settings(reader.settings_at(number), parent)
    afresh = who is not None or model_warning(reader.header, before, parent)
    total = reader.settings["generations"]
    if not afresh and total <= number + 1:  # nothing is left to do, so as many again
        total += number + 1
    settings = before.changed(
        {"seed": draw_seed(), "generations": total, **changes},
        fixed=("world",) if afresh else ("world", "descriptors"),
    )
    header = header_of(settings, reader.header.name)
    if afresh:
        header.founders_source = printable(f"{parent.name}, generation {number}")
        if who is None:
            header.founders = living_genomes(history, number, settings)
        else:
            header.founders = [Subject.from_creature(history.creature(individual), parent).genome]
            header.founders_source += f", individual {individual}"
        return _save(header, lambda: (), stem, out, overwrite)

    refuse_going_back(settings, number + 1)
    change = framing.encode(Kind.CHANGE, number + 1, Change(settings.values))
    header = replace(reader.header, created=header.created)
    return _save(
        header, lambda: itertools.chain(reader.raw_through(number), [change]), stem, out, overwrite
    )


def _save(
    header: Header,
    records: Callable[[], Iterable[bytes]],
    stem: str,
    out: Path | None,
    overwrite: bool,
) -> Path:
    first = [framing.encode(Kind.RUN, FORMAT_VERSION, header)]
    if out is not None:
        return write_run(out, itertools.chain(first, records()), overwrite)
    paths = fresh_paths(stem)
    while True:
        with contextlib.suppress(AlreadyExistsError, RunInUseError):
            return write_run(next(paths), itertools.chain(first, records()), overwrite=False)


def header_of(settings: Settings, name: str) -> Header:
    world = settings.make_world()
    software = {each: importlib.metadata.version(each) for each in ("lollop", "numba", "numpy")}
    return Header(
        software=software | {"python": platform.python_version()},
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds"),
        name=printable(name),
        model_version=world.model_version,
        settings=settings.values,
        traits={trait.name: trait.unit for trait in world.traits},
        mutation_kinds=list(world.mutation_kinds),
        snapshot_every=SNAPSHOT_EVERY,
        founders=[],
        founders_source="",
        platform=world.platform(),
    )
