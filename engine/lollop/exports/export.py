"""A run, or one of its individuals, in forms that other programs read."""

from collections.abc import Iterable

import numpy as np

from lollop.analysis import tables
from lollop.analysis.ancestry import Ancestry
from lollop.analysis.knockouts import can_knock_out, condense
from lollop.errors import InputError
from lollop.exports.formats import Format
from lollop.exports.trees import Phylogeny
from lollop.numerics.threads import thread_count
from lollop.reading import SavedRun
from lollop.replay.gaits import gaits_of, has_gaits
from lollop.replay.subject import Subject
from lollop.settings.resolve import stored_settings
from lollop.store.creature import encode_creature
from lollop.store.history import History
from lollop.store.reader import RunReader
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, LABEL, gait_name


def export(
    run: SavedRun | RunReader, form: Format, who: str | None, pruned: bool = False
) -> Iterable[bytes]:
    reader = run._reader if isinstance(run, SavedRun) else run
    history = History(reader)
    if pruned and form not in ("alife", "newick"):
        raise InputError("--pruned is for the formats alife and newick.")
    if form in ("genome", "condensed", "creature", "mjcf", "lineage"):
        return _individual(history, form, who or "best")
    if who is not None:
        raise InputError(f"The format {form} covers the whole run, so there is nobody to choose.")
    if form == "config":
        return [config_text(reader).encode()]
    history.last_generation()
    if form == "newick":
        return Phylogeny(history, pruned).newick()
    if form == "alife":
        return tables.to_csv(Phylogeny(history, pruned).alife())
    return tables.to_csv(
        [tables.statistics(reader)] if form == "stats" else tables.individuals(history)
    )


def _individual(history: History, form: Format, who: str) -> Iterable[bytes]:
    if form == "genome":
        return [genome_text(history, who).encode()]
    creature = history.creature(who)
    if form == "creature":
        return [encode_creature(creature)]
    if form == "lineage":
        return tables.to_csv([_lineage(history, creature.id)])
    return export_subject(Subject.from_creature(creature, history.reader.path), form)


def export_subject(subject: Subject, form: Format) -> Iterable[bytes]:
    world = subject.settings.make_world()
    if form == "genome":
        return [world.to_text(subject.genome).encode()]
    if form in world.export_formats:
        return [world.export(subject.genome, form).encode()]
    if form == "condensed" and can_knock_out(world, subject.genome):
        evaluator, formula = subject.settings.make_evaluator(), subject.settings.formula
        (found,) = condense([subject.genome], evaluator, formula, thread_count())
        warning = "# What was left out matters together: this has another fitness.\n"
        return [(world.to_text(found.genome) + warning * found.epistasis).encode()]
    name = subject.settings.values["world"]
    raise InputError(f"A creature of the world {name} has no {form} form. Try genome.")


def _lineage(history: History, individual: int) -> tables.Columns:
    ancestry = Ancestry.of(history.reader, history.reader.birth_generation(individual) + 1)
    line = ancestry.line_of_descent(individual)
    columns: tables.Columns = {
        "id": line,
        "generation": ancestry.generation[line],
        "fitness": ancestry.fitness[line],
    }
    columns |= zip(history.reader.header.traits, history.results(line)[0].traits.T, strict=True)
    if has_gaits(history):
        gaits = gaits_of(history, line, thread_count())
        columns |= zip((trait.name for trait in GAIT_TRAITS), gaits.T, strict=True)
        columns[LABEL.name] = np.array(list(map(gait_name, gaits[:, -1])), object)
    return columns


def genome_text(history: History, who: int | str) -> str:
    creature = history.creature(who)
    settings = stored_settings(creature.settings, history.reader.path)
    return settings.make_world().to_text(creature.genome)


def config_text(run: SavedRun | RunReader) -> str:
    """The settings that the run began with, and in comments whatever else repeats it."""
    reader = run._reader if isinstance(run, SavedRun) else run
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
