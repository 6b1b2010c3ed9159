"""What `show` prints for an ecosystem, and the summary at the end of its run."""

from typing import TYPE_CHECKING

import click

from lollop.text import printable
from lollop_tui.cli.output import cell_text, print_json, print_table
from lollop_tui.explaining.measures import measure_phrase
from lollop_tui.formatting import counted, duration_text, origin_rows, shell_path

if TYPE_CHECKING:
    from lollop.reading import SavedEcosystem

CHILDREN_SHOWN = 12


def show(run: "SavedEcosystem", who: str | None, as_json: bool) -> None:
    if who is None:
        _show_run(run, as_json)
    else:
        _show_life(run, who, as_json)


def final_summary(run: "SavedEcosystem") -> str:
    summary, watch = run.summary(), f"To watch it: lollop attach {shell_path(run.path)}"
    if not summary.living:
        return printable(f"{summary.ending} {watch}")
    depth = run.measures_at(run.last_generation()).get("mean_depth") or 0
    return printable(
        f"{summary.living:,} of {run.born_by():,} are alive, on average {depth:.1f} generations "
        f"from the founders. {watch}"
    )


def _show_run(run: "SavedEcosystem", as_json: bool) -> None:
    from msgspec.structs import asdict

    status, done = run.status(), run.generations
    seconds = sum(run.summary(epoch).seconds for epoch in range(done))
    digest = run.summary().digest if done else None
    measures, meddled = run.measures_at(done - 1) if done else {}, len(run.interventions())
    if as_json:
        details = {
            "created": run.info.created,
            "model_version": run.info.model_version,
            "individuals": run.born_by(),
            "seconds": seconds,
            "digest": digest,
            "interventions": meddled,
            "measures": measures,
            "forked_from": run.info.forked_from or None,
        }
        print_json(asdict(status) | details)
        return
    rows = [
        ("run", status.path),
        ("world", f"{status.world}, from {run.info.preset}, seed {status.seed}"),
        *origin_rows(run.info),
        ("state", f"{status.state}, {done} of {status.planned_generations} epochs"),
        ("ending", done and run.summary().ending),
        ("born", f"{run.born_by():,} in {duration_text(seconds)}"),
        (
            "meddled",
            meddled and f"{counted(meddled, 'time')}. See: lollop meddle {shell_path(run.path)}",
        ),
        ("digest", digest),
    ]
    print_table([row for row in rows if row[1]])
    if measures:
        click.secho(f"\nEpoch {done - 1}", bold=True)
        traits = {f"mean_{trait.name}": trait for trait in run.world().heritable_traits}
        meanings = {name: f"mean: {trait.meaning}" for name, trait in traits.items()}
        print_table(
            [(*row, meanings.get(row[0], measure_phrase(row[0]))) for row in measures.items()]
        )


def _show_life(run: "SavedEcosystem", who: str, as_json: bool) -> None:
    life = run.life(who)
    genome, born = run.genome_text(life.id), run.seconds(life.birth_time)
    died = None if life.death_time is None else run.seconds(life.death_time)
    if as_json:
        mutations = [mutation._asdict() for mutation in life.mutations]
        converted = {"birth_time": born, "death_time": died, "mutations": mutations}
        print_json(life._asdict() | converted | {"genome": genome})
        return
    children = ", ".join(map(str, life.children[:CHILDREN_SHOWN])) or "none"
    if len(life.children) > CHILDREN_SHOWN:
        children += f", … ({len(life.children)} in all)"
    fate = "not yet" if died is None else f"at {died:,.10g} s, {life.cause}"
    changes = ", ".join(f"{kind} at {place}" for kind, place in life.mutations)
    rows = [
        ("id", life.id),
        ("origin", f"{life.origin}, at {born:,.10g} s"),
        ("parents", ", ".join(map(str, life.parents)) or "none"),
        ("mutations", changes or "none"),
        ("species", life.species),
        ("depth", f"{life.depth:.1f} generations"),
        ("children", children),
        ("died", fate + ("" if life.killer is None else f" by {life.killer}")),
    ]
    print_table(rows)
    click.echo()
    traits = [
        t for t in (*run.world().heritable_traits, *run.world().traits) if t.name in life.traits
    ]
    print_table([(t.name, f"{cell_text(life.traits[t.name])} {t.unit}", t.meaning) for t in traits])
    if died is None:
        click.echo("\nIt is alive at the end of the run, so its meals have not been saved.")
    click.secho("\nGenome", bold=True)
    click.echo(genome, nl=False)
