"""Creating a run file that holds only its header. An engine then resumes it."""

import contextlib
import datetime
import itertools
import os
import platform
import secrets
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lollop.errors import AlreadyExistsError, RunInUseError
from lollop.run.founders import import_founders
from lollop.settings.resolve import Settings, load_settings
from lollop.store import framing
from lollop.store.framing import FORMAT_VERSION, Kind
from lollop.store.records import Header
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
    """Returns the new file's path. `source` is a preset's name or a settings file."""
    settings = load_settings(source, changes, seed=draw_seed())
    header = new_header(settings, Path(source).stem)
    if founders is not None:
        path = find_file(founders, "run or genome")
        header.founders = import_founders(path, settings)
        header.founders_source = printable(path.name)
    return save_new(header, lambda: (), f"{header.name}-{settings.seed}", out, overwrite)


def create_run_from_settings(settings: Settings, name: str, out: Path) -> Path:
    return save_new(new_header(settings, name), lambda: (), name, out, overwrite=False)


def save_new(
    header: Header,
    records: Callable[[], Iterable[bytes]],
    stem: str,
    out: Path | None,
    overwrite: bool,
) -> Path:
    """Writes the header and `records()` to `out`, or else under a free name made from `stem`."""
    first = [framing.encode(Kind.RUN, FORMAT_VERSION, header)]
    if out is not None:
        return write_run(out, itertools.chain(first, records()), overwrite)
    paths = fresh_paths(stem)
    while True:
        with contextlib.suppress(AlreadyExistsError, RunInUseError):
            return write_run(next(paths), itertools.chain(first, records()), overwrite=False)


def new_header(settings: Settings, name: str) -> Header:
    world = settings.make_world()
    software = {package: version(package) for package in ("lollop", "numba", "numpy")}
    return Header(
        software=software | {"python": platform.python_version()},
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds"),
        name=printable(name),
        model_version=world.model_version,
        settings=settings.values,
        traits={trait.name: trait.unit for trait in settings.traits},
        mutation_kinds=list(world.mutation_kinds),
        snapshot_every=SNAPSHOT_EVERY,
        founders=[],
        founders_source="",
        platform=world.platform(),
    )
