"""Starting a run from a genome, a creature or another run's population."""

import logging
from pathlib import Path

from lollop.errors import InputError
from lollop.replay.genome_text import genome_from_text, read_genome_text
from lollop.selection.interface import best_first
from lollop.settings.resolve import Settings
from lollop.store.creature import read_creature
from lollop.store.framing import Kind, kind_of_file
from lollop.store.history import History
from lollop.store.reader import RunReader


def import_founders(path: Path, settings: Settings) -> list[bytes]:
    kind = kind_of_file(path)
    if kind is None:
        return [genome_from_text(read_genome_text(path), str(path), settings)]
    if kind is Kind.CREATURE:
        creature = read_creature(path)
        _check_world(path, creature.settings.get("world"), settings)
        return _checked([creature.genome], settings, path)
    history = History(RunReader(path))
    if history.reader.damage:
        logging.getLogger("lollop").warning(history.reader.damage)
    _check_world(path, history.reader.settings.get("world"), settings)
    return living_genomes(history, history.last_generation(), settings)


def living_genomes(history: History, number: int, settings: Settings) -> list[bytes]:
    """The best first, so that a smaller population takes the best. A larger one repeats them."""
    generation = history.generation(number)
    living, members = history.population(generation.living), generation.members
    order = best_first(members.fitness[members.alive], living.clean.ok)
    genomes = [living.genomes[row] for row in order[: settings.values["population"]]]
    return _checked(genomes, settings, history.reader.path)


def _checked(genomes: list[bytes], settings: Settings, path: Path) -> list[bytes]:
    """Through text, as a user's own would be."""
    world = settings.make_world()
    return [world.from_text(world.to_text(genome), str(path)) for genome in genomes]


def _check_world(path: Path, world: object, settings: Settings) -> None:
    if world != settings.values["world"]:
        raise InputError(
            f"{path} is from the world {world}, not {settings.values['world']}. "
            "Choose a preset of its own world."
        )
