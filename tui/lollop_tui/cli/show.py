"""The `show` command, and the descriptions of runs and outcomes that other commands print."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lollop.errors import InputError
from lollop.text import printable
from lollop_tui.cli import show_ecosystem
from lollop_tui.cli.options import json_option
from lollop_tui.cli.output import cell_text, notify, print_json, print_table
from lollop_tui.formatting import duration_text, origin_rows, shell_path

if TYPE_CHECKING:
    from lollop.reading import AnyRun, BestEver, Outcome, SavedRun

RECORD_NOT_ALIVE = "The record holder is no longer alive, but it is saved."
TWO_RESULTS = (
    "Selection used the jittered results, which come from randomly varied trials.\n"
    "The dashboard and replays show the clean ones."
)


def open_saved_run(name: str) -> "AnyRun":
    from lollop.reading import find_file
    from lollop.reading.files import file_kind, open_saved, warn_of_damage

    if file_kind(path := find_file(name)) == "creature":
        advice = "Use view, simulate or export on it."
        raise InputError(f"{path} is a creature file, not a run file. {advice}")
    return warn_of_damage(open_saved(path))


def outcome_values(outcome: "Outcome") -> dict[str, Any]:
    """Status, fitness and traits in one dictionary, with the gait by name."""
    traits: dict[str, Any] = {
        name: int(value) if value.is_integer() else value for name, value in outcome.traits.items()
    }
    if "gait" in traits:
        from lollop.worlds.gaits.descriptors import gait_name

        traits["gait"] = gait_name(traits["gait"])
    values = {"fitness": outcome.fitness, **traits}
    # NaN, which JSON lacks, marks a value that only the run's Python function could give.
    known = {name: None if value != value else value for name, value in values.items()}
    return {"status": outcome.status, **known}


def with_units(values: dict[str, Any], units: dict[str, str]) -> list[tuple[str, str]]:
    if values.get("status", "ok") != "ok":
        values = values | {"fitness": None}  # a failure is stored as 0, which is not a score
    return [
        (name, f"{cell_text(value)} {units.get(name, '')}".strip())
        for name, value in values.items()
    ]


@click.command()
@click.argument("name", metavar="RUN")
@click.argument("who", required=False)
@json_option
def show(name: str, who: str | None, as_json: bool) -> None:
    """Describe a run, or one individual. An individual is printed with its genome."""
    from lollop.reading import SavedEcosystem

    run = open_saved_run(name)
    if isinstance(run, SavedEcosystem):
        show_ecosystem.show(run, who, as_json)
    elif who is None:
        _show_run(run, as_json)
    else:
        _show_individual(*run.resolve(who), as_json)


def _show_run(run: "SavedRun", as_json: bool) -> None:
    from msgspec.structs import asdict

    status, done, record = run.status(), run.generations, run.best_ever()
    last = run.summary() if done else None
    best, everyone = _best_of(run) if last else None, run.all_species()
    seconds = sum(one.summary(number).seconds for one in everyone for number in range(done))
    born = sum(one.born_by(done - 1) for one in everyone)
    for warning in run.warnings():
        notify(warning)
    if as_json:
        details = {
            "created": run.info.created,
            "model_version": run.info.model_version,
            "individuals": born,
            "seconds": seconds,
            "mrca": last and last.mrca_id,
            "digest": last and last.digest,
            "best": best,
            "best_ever": record and record._asdict(),
            "forked_from": run.info.forked_from or None,
        }
        if run.species and done:
            details["species"] = {run.species[one.side]: _best_of(one) for one in run.all_species()}
        print_json(asdict(status) | details)
        return
    rows = [
        ("run", status.path),
        ("world", f"{status.world}, from {run.info.preset}, seed {status.seed}"),
        *origin_rows(run.info),
        *_goal_rows(run.setting_values()),
        ("state", f"{status.state}, {done} of {status.planned_generations} generations"),
        ("born", f"{born:,} in {duration_text(seconds)}"),
        _contest_row(run) if run.species else ("record", record and _record_in_words(record)),
        ("digest", last and last.digest),
    ]
    print_table(rows)
    if best:
        click.secho(f"\nThe best of generation {done - 1}", bold=True)
        columns = [with_units(_best_of(one, done - 1), run.info.traits) for one in everyone]
        table = [
            (cells[0][0], *(text for _, text in cells)) for cells in zip(*columns, strict=True)
        ]
        print_table(table, ("", *run.species) if len(everyone) > 1 else ())
    if run.species and done:
        click.echo(f"\n{_about_progress(run.path)}")
    if record and best and (best["status"] != "ok" or record.fitness > best["fitness"]):
        click.echo(f"\n{RECORD_NOT_ALIVE} {_how_to_watch(run.path)}")


def _goal_rows(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    task = [("task", values["task.name"])] if "task.name" in values else []
    without_comments = re.sub("#.*", "", values["fitness"])
    return [*task, ("formula", " ".join(without_comments.split()))]


def _best_of(run: "SavedRun", generation: int | None = None) -> dict[str, Any]:
    summary = run.summary(generation)
    return {"id": summary.best_id, **outcome_values(summary.best)}


def _contest_row(run: "SavedRun") -> tuple[str, str]:
    values, who = run.setting_values(), " against ".join(run.species)
    rules = (
        f"opponents: {values.get('contest.opponents')}, matches: {values.get('contest.matches')}"
    )
    return "contest", f"{who if len(run.species) > 1 else 'one species'}; {rules}"


def _about_progress(path: Path) -> str:
    advice = f"To see its progress: lollop report {shell_path(path)}, or the dashboard's last tab"
    return printable(f"Scores in a contest are against changing opponents. {advice}.")


def _record_in_words(record: "BestEver") -> str:
    text = f"fitness {record.fitness:.6g}, by individual {record.id}"
    text += f" in generation {record.generation}"
    if record.since:
        text += f" (counting from the change of settings in generation {record.since})"
    return text


def _how_to_watch(path: Path) -> str:
    return printable(f"To watch it: lollop view {shell_path(path)} best-ever")


def final_summary(path: Path) -> str:
    """How a run ended: its last best fitness and its record, or an ecosystem's population."""
    from lollop.reading import SavedEcosystem, open_saved

    run = open_saved(path, check_all=False)
    if isinstance(run, SavedEcosystem):
        return show_ecosystem.final_summary(run)
    if run.species:
        return _about_progress(path)
    best, record = run.summary().best, run.best_ever()
    if record is None:
        return f"Every creature failed. To see how: lollop show {shell_path(path)}"
    about_record = f"record is {_record_in_words(record)}. {_how_to_watch(path)}"
    if best.status == "ok" and best.fitness >= record.fitness:
        return f"The {about_record}"
    ending = f"fitness {best.fitness:.6g}" if best.status == "ok" else "failures only"
    return f"The run ended on {ending}, but its {about_record}"


def _matches_of(run: "SavedRun", individual: int) -> list[dict[str, Any]]:
    played, other = run.creature(individual).matches, run.all_species()[-1 - run.side]
    assert played
    return [
        {
            "match": f"{run.name_of(individual)}/match{number}",
            "opponent": other.name_of(opponent.id),
            "score": scores[run.side],
        }
        for number, (opponent, scores) in enumerate(
            zip(played.opponents, played.scores, strict=True), 1
        )
    ]


def _print_changes(parent: str, child: str) -> None:
    import difflib

    lines = list(difflib.unified_diff(parent.splitlines(), child.splitlines(), n=0))[2:]
    if changes := [f"{line[0]} {line[1:].strip()}" for line in lines if line[0] != "@"]:
        click.secho("\nChanges from its first parent", bold=True)
        click.echo("\n".join(changes))


def _show_individual(run: "SavedRun", who: str, as_json: bool) -> None:
    individual, genome = run.individual(who), run.genome_text(who)
    clean, jittered = outcome_values(individual.clean), outcome_values(individual.jittered)
    identity: dict[str, Any] = {"species": run.species[run.side]} if len(run.species) > 1 else {}
    identity |= {"id": individual.id, "generation": individual.generation}
    if as_json:
        mutations = [mutation._asdict() for mutation in individual.mutations]
        origin = {"parents": individual.parents, "mutations": mutations}
        matches = {"matches": _matches_of(run, individual.id)} if run.species else {}
        print_json(identity | clean | origin | {"jittered": jittered, "genome": genome} | matches)
        return
    parents = ", ".join(map(str, individual.parents)) or "none"
    changes = ", ".join(f"{kind} at {place}" for kind, place in individual.mutations) or "none"
    print_table([*identity.items(), ("parents", parents), ("mutations", changes)])
    click.echo()
    units = run.info.traits
    columns = zip(with_units(clean, units), with_units(jittered, units), strict=True)
    if run.species:
        print_table(with_units(clean, units))
        click.echo()
        played = _matches_of(run, individual.id)
        print_table([list(map(cell_text, row.values())) for row in played], list(played[0]))
    else:
        meanings = {trait.name: trait.meaning for trait in run.settings().traits}
        rows = [(*left, right, meanings.get(left[0], "")) for left, (_, right) in columns]
        print_table(rows, ("", "clean", "jittered", ""))
        if clean != jittered:
            click.echo(f"\n{TWO_RESULTS}")
    if individual.parents:
        _print_changes(run.genome_text(individual.parents[0]), genome)
    click.secho("\nGenome", bold=True)
    click.echo(genome or "(empty)\n", nl=False)
