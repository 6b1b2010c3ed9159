"""`lollop show`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lollop.errors import InputError
from lollop.text import printable
from lollop_tui.cli.output import cell, json_option, notify, print_json, print_table
from lollop_tui.formatting import argument, clock

if TYPE_CHECKING:
    from lollop.store.best_ever import BestEver
    from lollop.store.reader import RunReader
    from lollop.store.records import Outcome


def open_reader(name: str) -> "RunReader":
    from lollop.store.framing import Kind, kind_of_file
    from lollop.store.reader import RunReader
    from lollop.store.saves import find_file

    if kind_of_file(path := find_file(name)) is Kind.CREATURE:
        raise InputError(
            f"{path} is a creature file, not a run file. Use view, simulate or export on it."
        )
    reader = RunReader(path)
    if reader.damage:
        notify(reader.damage)
    return reader


def flat(outcome: "Outcome") -> dict[str, Any]:
    traits: dict[str, Any] = {
        name: int(value) if value.is_integer() else value for name, value in outcome.traits.items()
    }
    if "gait" in traits:
        from lollop.worlds.gaits.descriptors import gait_name

        traits["gait"] = gait_name(traits["gait"])
    return {"status": outcome.status, "fitness": outcome.fitness, **traits}


def with_units(values: dict[str, Any], units: dict[str, str]) -> list[tuple[str, str]]:
    if values.get("status", "ok") != "ok":
        values = values | {"fitness": None}  # the stored 0 is no score
    return [
        (name, f"{cell(value)} {units.get(name, '')}".strip()) for name, value in values.items()
    ]


@click.command()
@click.argument("name", metavar="RUN")
@click.argument("who", required=False)
@json_option
def show(name: str, who: str | None, as_json: bool) -> None:
    """Describe a run and its best, or one individual and its genome."""
    reader = open_reader(name)
    if who is None:
        _show_run(reader, as_json)
    else:
        _show_individual(reader, who, as_json)


def _show_run(reader: "RunReader", as_json: bool) -> None:
    from msgspec.structs import asdict

    from lollop.analysis.pitfalls import Pitfalls
    from lollop.store.best_ever import BestEverIndex
    from lollop.store.saves import describe

    listing, done = describe(reader), reader.generations
    last = reader.summary(done - 1) if done else None
    best = {"id": last.best_id, **flat(last.best)} if last else None
    facts = {
        "individuals": reader.born_by(done - 1),
        "seconds": sum(reader.summary(generation).seconds for generation in range(done)),
        "mrca": last.mrca_id if last else None,
        "digest": last.digest if last else None,
    }
    record = BestEverIndex(reader).at(done - 1)
    pitfalls = Pitfalls()
    for number in range(done):
        for warning in pitfalls.check(number, reader.measures(number), reader.settings_at(number)):
            notify(warning)
    if as_json:
        made = {"created": reader.header.created, "model_version": reader.header.model_version}
        print_json(
            asdict(listing)
            | made
            | facts
            | {"best": best, "best_ever": record and record._asdict()}
        )
        return
    print_table(
        [
            ("run", listing.path),
            ("world", f"{listing.world}, from {reader.header.name}, seed {listing.seed}"),
            ("state", f"{listing.state}, {done} of {listing.planned_generations} generations"),
            ("born", f"{facts['individuals']:,} in {clock(facts['seconds'])}"),  # type: ignore[arg-type]
            ("record", record and _record_in_words(record)),
            ("digest", facts["digest"]),
        ]
    )
    if best:
        click.secho(f"\nThe best of generation {done - 1}", bold=True)
        print_table(with_units(best, reader.header.traits))
    if record and best and record.fitness > best["fitness"]:
        click.echo(
            f"\nThe run has lost its best creature. {_how_to_watch(reader.path, 'best-ever')}"
        )


def _record_in_words(record: "BestEver") -> str:
    since = f" (counting from the change of settings in generation {record.since})"
    return (
        f"fitness {record.fitness:.6g}, by individual {record.id} in generation "
        f"{record.generation}{since * bool(record.since)}"
    )


def _how_to_watch(path: Path, who: str) -> str:
    return printable(f"To watch it: lollop view {argument(path)} {who}")


def how_it_ended(path: Path) -> str:
    """The best of a run's last generation, and the record if that was higher."""
    from lollop.store.history import History
    from lollop.store.reader import RunReader

    history = History(RunReader(path, thorough=False))
    last = history.last_generation()
    summary, record = history.reader.summary(last), history.best_ever(last)
    if record is None:
        return f"Every creature failed. To see how: lollop show {argument(path)}"
    if summary.best.status == "ok" and summary.best.fitness >= record.fitness:
        return f"The record is {_record_in_words(record)}. {_how_to_watch(path, 'best-ever')}"
    ending = (
        f"fitness {summary.best.fitness:.6g}" if summary.best.status == "ok" else "failures only"
    )
    return (
        f"The run ended on {ending}, but its record is {_record_in_words(record)}. "
        + _how_to_watch(path, "best-ever")
    )


def _show_individual(reader: "RunReader", who: str, as_json: bool) -> None:
    from lollop.exports.export import genome_text
    from lollop.selection.interface import NOBODY
    from lollop.store.history import History

    history = History(reader)
    creature, genome = history.creature(who), genome_text(history, who)
    birth, row = history.birth(creature.id)
    parents = [parent for parent in birth.parents[row].tolist() if parent != NOBODY]
    mutations = [
        {"kind": reader.header.mutation_kinds[kind], "place": place}
        for kind, place in history.mutations(creature.id)
    ]
    clean, jittered = flat(creature.clean), flat(creature.jittered)
    identity = {"id": creature.id, "generation": creature.generation}
    if as_json:
        rest = {"parents": parents, "mutations": mutations, "jittered": jittered, "genome": genome}
        print_json(identity | clean | rest)
        return
    changes = ", ".join(f"{each['kind']} at {each['place']}" for each in mutations)
    descent = {"parents": ", ".join(map(str, parents)) or "none", "mutations": changes or "none"}
    print_table(list((identity | descent).items()))
    click.echo()
    units = reader.header.traits
    columns = zip(with_units(clean, units), with_units(jittered, units), strict=True)
    print_table([(*left, right) for left, (_, right) in columns], ("", "clean", "jittered"))
    click.secho("\nGenome", bold=True)
    click.echo(genome or "(empty)\n", nl=False)
