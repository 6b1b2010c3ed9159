"""An evolution that is saved as it goes."""

import contextlib
import datetime
import importlib.metadata
import os
import platform
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from lollop.errors import AlreadyExistsError, InputError, RunInUseError
from lollop.numerics.threads import thread_count
from lollop.run.evolution import Evolution
from lollop.run.founders import import_founders
from lollop.run.replay import model_warning
from lollop.run.settings import Settings, load_settings, stored_settings
from lollop.store.generation import Generation
from lollop.store.history import History
from lollop.store.reader import RunReader
from lollop.store.records import Change, Header
from lollop.store.saves import find_file, fresh_paths
from lollop.store.writer import RunWriter
from lollop.text import printable

SNAPSHOT_EVERY = 50


class Engine:
    """Use `start` or `resume` in a `with` block, and call `step` until it is `finished`."""

    def __init__(self, evolution: Evolution, writer: RunWriter) -> None:
        self._evolution, self._writer = evolution, writer
        self.path = writer.path

    @classmethod
    def start(
        cls,
        source: str | Path,
        changes: Mapping[str, Any],
        *,
        out: Path | None = None,
        founders: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        overwrite: bool = False,
    ) -> Self:
        """`source` is a preset's name or a settings file. Everything is checked before any work."""
        settings = load_settings(source, changes, seed=secrets.randbelow(10**9))
        founders_path = None if founders is None else find_file(founders, "run or genome")
        header = _header(settings, Path(source).stem, founders_path)
        evolution = Evolution(settings, header, thread_count(threads))
        if out is not None:
            return cls(evolution, RunWriter.begin(out, header, overwrite))
        paths = fresh_paths(f"{header.name}-{settings.seed}")
        while True:
            with contextlib.suppress(AlreadyExistsError, RunInUseError):
                return cls(evolution, RunWriter.begin(next(paths), header, overwrite=False))

    @classmethod
    def resume(
        cls,
        path: Path,
        changes: Mapping[str, Any],
        *,
        threads: int | None = None,
        cut_damage: bool = False,
    ) -> Self:
        reader = RunReader(path)
        writer = RunWriter(path)
        try:
            reader.refresh()  # the last engine may have written more before we had the lock
            settings = stored_settings(reader.settings, path)
            if warning := model_warning(reader.header.model_version, settings, path):
                raise InputError(f"{warning} Start a new run from it, with --from.")
            wanted = settings.changed(changes)
            _refuse_going_back(wanted, reader.generations)
            last = stored_settings(reader.settings_at(max(reader.generations - 1, 0)), path)
            evolution = Evolution(last, reader.header, thread_count(threads))
            if reader.generations:
                evolution.recall(History(reader))
            evolution.change(settings)
            writer.carry_on(reader, cut_damage)
            engine = cls(evolution, writer)
            engine.change(changes)
        except BaseException:
            writer.close()
            raise
        return engine

    @property
    def settings(self) -> Settings:
        return self._evolution.settings

    @property
    def generation(self) -> int:
        """The next one, which is also how many are done."""
        return self._evolution.generation

    @property
    def finished(self) -> bool:
        return self.generation >= self.settings.generations

    def step(self) -> Generation:
        """Run one generation and save it. After an error, resume from the file."""
        generation = self._evolution.next_generation()
        self._writer.add_generation(generation.number, generation.to_record())
        return generation

    def change(self, changes: Mapping[str, Any]) -> None:
        """From the next generation on. It is recorded first, so the run stays repeatable."""
        settings = self.settings.changed(changes)
        _refuse_going_back(settings, self.generation)
        if settings.values != self.settings.values:
            self._writer.add_change(self.generation, Change(settings.values))
            self._evolution.change(settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()


def _refuse_going_back(settings: Settings, done: int) -> None:
    if settings.generations < done:
        raise InputError(
            f"The run already has {done} generations, more than {settings.generations}. "
            "Give the total, not the number to add."
        )


def _header(settings: Settings, name: str, founders: Path | None) -> Header:
    world = settings.make_world()
    software = {each: importlib.metadata.version(each) for each in ("lollop", "numba", "numpy")}
    return Header(
        software=software | {"python": platform.python_version()},
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        name=printable(name),
        model_version=world.model_version,
        settings=settings.values,
        traits={trait.name: trait.unit for trait in world.traits},
        mutation_kinds=list(world.mutation_kinds),
        snapshot_every=SNAPSHOT_EVERY,
        founders=import_founders(founders, settings) if founders else [],
        founders_source=printable(founders.name) if founders else "",
    )
