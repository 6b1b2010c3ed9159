"""Creating a run file that holds only its header. An engine then resumes it."""

import contextlib
import datetime
import itertools
import os
import platform
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import asdict

from lollop.errors import AlreadyExistsError, RunInUseError
from lollop.replay.match import contest_in, side_names
from lollop.run.founders import import_founders
from lollop.settings.resolve import Settings, check_can_evolve, load_settings
from lollop.store import framing
from lollop.store.contest_records import CONTEST, ContestHeader
from lollop.store.disk import check_could_write
from lollop.store.ecosystem_records import PROCESS, EcosystemHeader
from lollop.store.framing import EVOLUTION_FORMAT, INTERACTION_FORMAT, Kind
from lollop.store.lock_status import live_holder
from lollop.store.records import Header
from lollop.store.saves import find_file, fresh_paths
from lollop.store.writer import write_run
from lollop.text import printable
from lollop.worlds.ecosystem import Cause, Origin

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
    check_can_evolve(settings)
    return create_run_of(settings, Path(source).stem, founders, out, overwrite)


def create_run_of(
    settings: Settings,
    name: str,
    founders: str | os.PathLike[str] | list[bytes] | None,
    out: Path | None,
    overwrite: bool,
) -> Path:
    """`founders` is a file to import them from, or the genomes themselves."""
    header = _header_with_founders(settings, name, founders)
    return save_new(header, lambda: (), f"{header.name}-{settings.seed}", out, overwrite)


class RunPreview(NamedTuple):
    settings: Settings
    seed: int | None  # None if the run would draw one
    founders_source: str
    path: Path  # with SEED in place of a seed that is yet to be drawn


def preview_run(
    source: str | Path,
    changes: Mapping[str, Any],
    *,
    founders: str | os.PathLike[str] | None = None,
    out: Path | None = None,
    overwrite: bool = False,
) -> RunPreview:
    """Makes the checks of `create_run`, and returns what that would create. It writes nothing."""
    settings = load_settings(source, changes, seed=(drawn := draw_seed()))
    check_can_evolve(settings)
    header = _header_with_founders(settings, Path(source).stem, founders)
    seed = None if settings.seed == drawn else settings.seed
    names = fresh_paths(f"{header.name}-{'SEED' if seed is None else seed}")
    path = out or next(name for name in names if not os.path.lexists(name))
    check_could_write(path, overwrite)
    if live_holder(path):
        raise RunInUseError(f"Another engine is running {path}. Attach to it, or stop it.")
    return RunPreview(settings, seed, header.founders_source, path)


def _header_with_founders(
    settings: Settings, name: str, founders: str | os.PathLike[str] | list[bytes] | None
) -> Header | EcosystemHeader:
    header = any_new_header(settings, name)
    if isinstance(founders, list):
        header.founders, header.founders_source = founders, "genomes given in Python"
    elif founders is not None:
        path = find_file(founders, "run or genome")
        set_founders(header, import_founders(path, settings))
        header.founders_source = printable(path.name)
    return header


def set_founders(header: Header | EcosystemHeader, by_species: Sequence[list[bytes]]) -> None:
    header.founders = by_species[0]
    if isinstance(header, ContestHeader) and len(by_species) == len(header.species) == 2:
        header.second_founders = by_species[1]


def create_run_from_settings(settings: Settings, name: str, out: Path) -> Path:
    return save_new(any_new_header(settings, name), lambda: (), name, out, overwrite=False)


def save_new(
    header: Header | EcosystemHeader,
    records: Callable[[], Iterable[bytes]],
    stem: str,
    out: Path | None,
    overwrite: bool,
) -> Path:
    """Writes the header and `records()` to `out`, or else under a free name made from `stem`."""
    format_number = EVOLUTION_FORMAT if type(header) is Header else INTERACTION_FORMAT
    first = [framing.encode(Kind.RUN, format_number, header)]
    if out is not None:
        return write_run(out, itertools.chain(first, records()), overwrite)
    paths = fresh_paths(stem)
    while True:
        with contextlib.suppress(AlreadyExistsError, RunInUseError):
            return write_run(next(paths), itertools.chain(first, records()), overwrite=False)


def any_new_header(settings: Settings, name: str) -> Header | EcosystemHeader:
    if not settings.is_ecosystem:
        return new_header(settings, name)
    world = settings.make_ecosystem()
    return EcosystemHeader(
        process=PROCESS,
        model_version=world.model_version,
        platform="",
        epoch_steps=world.epoch_steps,
        step_seconds=world.time_step,
        mutation_kinds=list(world.mutation_kinds),
        origins=[origin.name.lower() for origin in Origin],
        causes=[cause.name.lower().replace("_", "-") for cause in Cause],
        **_common_fields(settings, name),
    )


def new_header(settings: Settings, name: str) -> Header:
    world = settings.make_world()
    header = Header(
        model_version=world.model_version,
        mutation_kinds=list(world.mutation_kinds),
        snapshot_every=SNAPSHOT_EVERY,
        platform=world.platform(),
        **_common_fields(settings, name),
    )
    if not settings.contest:
        return header
    return ContestHeader(
        **asdict(header),
        process=CONTEST,
        species=list(side_names(settings))[: settings.contest.species],
        match_traits={trait.name: trait.unit for trait in contest_in(settings).traits},
        second_founders=[],
    )


def _common_fields(settings: Settings, name: str) -> dict[str, Any]:
    software = {package: version(package) for package in ("lollop", "numba", "numpy")}
    return {
        "software": software | {"python": platform.python_version()},
        "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds"),
        "name": printable(name),
        "settings": settings.values,
        "traits": {trait.name: trait.unit for trait in settings.traits},
        "founders": [],
        "founders_source": "",
    }
