"""`lollop simulate` and `lollop verify`."""

import click

from lollop.text import printable
from lollop_tui.cli.output import json_option, notify, print_json, print_table, threads_option
from lollop_tui.cli.showing import flat, with_units

MISMATCH = 1
PROBLEMS_SHOWN = 10


@click.command()
@click.argument("name", metavar="FILE|RUN")
@click.argument("who", required=False)
@click.option(
    "--preset", metavar="NAME", help="A preset or settings file. Default: its own, or its world's."
)
@click.option("--seconds", type=float, metavar="S", help="Simulate for this long.")
@click.option("--jittered", is_flag=True, help="Replay what selection saw, not the clean result.")
@json_option
def simulate(
    name: str,
    who: str | None,
    preset: str | None,
    seconds: float | None,
    jittered: bool,
    as_json: bool,
) -> int:
    """Simulate a genome's text, a creature file, or an individual of a run."""
    from lollop.run.replay import Subject
    from lollop.store.saves import find_file

    subject = Subject.from_file(find_file(name, "file"), who, preset).lasting(seconds)
    if subject.warning:
        notify(subject.warning)
    outcome = subject.simulate(jittered)
    if as_json:
        print_json(flat(outcome))
    else:
        units = {trait.name: trait.unit for trait in subject.settings.make_world().traits}
        print_table(with_units(flat(outcome), units))
    matches = subject.matches_record(outcome, jittered)
    if matches is not None:
        notify(
            f"The replay {'ends exactly on' if matches else 'DIFFERS from'} the recorded traits."
        )
    return MISMATCH if matches is False else 0


@click.command()
@click.argument("name", metavar="RUN")
@click.option(
    "--sample",
    type=click.IntRange(min=0),
    default=200,
    metavar="N",
    help="Simulate N individuals again, besides the best. Default: 200.",
)
@threads_option
def verify(name: str, sample: int, threads: int | None) -> int:
    """Check every record, and simulate a sample again. Exits with 1 on a mismatch."""
    from lollop.numerics.threads import thread_count
    from lollop.run import verify as checks
    from lollop.store.saves import find_file

    report = checks.verify(find_file(name), sample, thread_count(threads))
    for note in report.notes:
        notify(note)
    for problem in report.problems[:PROBLEMS_SHOWN]:
        click.echo(printable(problem))
    verdict = f"FAILED with {len(report.problems)} problem(s)" if report.problems else "OK"
    click.echo(
        f"{verdict}: {report.generations} generations and {report.individuals:,} individuals "
        f"checked, {report.simulated:,} simulated again."
    )
    return MISMATCH if report.problems else 0
