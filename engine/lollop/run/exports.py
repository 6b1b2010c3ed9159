"""A run, or one of its individuals, in forms that other programs read."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from lollop.analysis import tables
from lollop.errors import InputError
from lollop.run.settings import stored_settings
from lollop.store.creature import encode_creature
from lollop.store.history import History
from lollop.store.reader import RunReader

Format: TypeAlias = Literal["stats", "individuals", "genome", "creature", "config", "mjcf"]


def export(reader: RunReader, form: Format, who: str | None) -> Iterable[bytes]:
    history = History(reader)
    if form == "genome":
        return [genome_text(history, who or "best").encode()]
    if form == "creature":
        return [encode_creature(history.creature(who or "best"))]
    if form == "mjcf":
        creature = history.creature(who or "best")
        world = stored_settings(creature.settings, reader.path).make_world()
        if form not in world.export_formats:
            raise InputError(f"The world {reader.settings['world']} has no {form}. Try genome.")
        return [world.export(world.from_text(world.to_text(creature.genome), ""), form).encode()]
    if who is not None:
        raise InputError(f"The format {form} covers the whole run, so there is nobody to choose.")
    if form == "config":
        return [config_text(reader).encode()]
    history.last_generation()
    parts = [tables.statistics(reader)] if form == "stats" else tables.individuals(history)
    return tables.to_csv(parts)


def genome_text(history: History, who: int | str) -> str:
    creature = history.creature(who)
    settings = stored_settings(creature.settings, history.reader.path)
    return settings.make_world().to_text(creature.genome)


def config_text(reader: RunReader) -> str:
    """The settings that the run began with, and in comments whatever else repeats it."""
    heading = [f"The settings of {reader.path.name}. Repeat it with: lollop run THIS_FILE"]
    if reader.header.founders:
        heading.append(f"It started from {reader.header.founders_source}: add that with --from.")
    first = before = reader.settings_at(0)
    for generation in sorted({generation for generation, _ in reader.changes}):
        after = reader.settings_at(generation)
        heading += [
            f"From generation {generation} on it had {key} = {value}."
            for key, value in after.items()
            if key != "generations" and before.get(key) != value
        ]
        before = after
    planned = {"generations": reader.settings["generations"]}
    return stored_settings(first | planned, reader.path).to_toml(heading)
