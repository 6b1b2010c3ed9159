"""The commands that simulate stored creatures again: `simulate`, `verify` and `audit`."""

import math

import click

from lollop.text import printable
from lollop_tui.cli.options import (
    UnboundedOption,
    json_option,
    preset_option,
    task_option,
    threads_option,
)
from lollop_tui.cli.output import notify, print_json, print_table
from lollop_tui.cli.show import outcome_values, with_units
from lollop_tui.formatting import step_name

MISMATCH = FLAGGED = 1
PROBLEMS_SHOWN = 10
SAMPLED_INDIVIDUALS, SAMPLED_EPOCHS = 200, 20


@click.command()
@click.argument("name", metavar="RUN|FILE")
@click.argument("who", required=False)
@preset_option
@task_option
@click.option("--seconds", type=float, metavar="S", help="Simulate for this long.")
@click.option(
    "--jittered", is_flag=True, help="Replay the randomly disturbed trial that selection used."
)
@json_option
def simulate(
    name: str,
    who: str | None,
    preset: str | None,
    task: str | None,
    seconds: float | None,
    jittered: bool,
    as_json: bool,
) -> int:
    """Simulate one creature, and print its results."""
    from lollop.reading import find_file, open_subject

    subject = open_subject(find_file(name, "file"), who, preset).doing(task).lasting(seconds)
    if subject.warning:
        notify(subject.warning)
    outcome = subject.simulate(jittered)
    if as_json:
        print_json(outcome_values(outcome))
    else:
        units = {trait.name: trait.unit for trait in subject.settings.traits}
        print_table(with_units(outcome_values(outcome), units))
    if subject.settings.uses_python_fitness and not subject.settings.contest:
        known = "is as recorded" if math.isfinite(outcome.fitness) else "is unknown here"
        notify(f"Its fitness {known}: it comes from a Python function, which no file holds.")
    matches = subject.matches_record(outcome, jittered)
    if matches is not None:
        verdict = "ends exactly on" if matches else "DIFFERS from"
        what = "scores" if subject.settings.contest else "traits"
        notify(f"The replay {verdict} the recorded {what}.")
    return MISMATCH if matches is False else 0


@click.command()
@click.argument("name", metavar="RUN")
@click.option(
    "--sample",
    cls=UnboundedOption,
    type=click.IntRange(min=0),
    metavar="N",
    help="Simulate N individuals or matches again, besides the champion. Default: 200. "
    "In a pond, N counts epochs, and the default is 20.",
)
@threads_option
def verify(name: str, sample: int | None, threads: int | None) -> int:
    """Check that a run's file is whole and repeats exactly.

    This reads every record, and simulates a sample again. It exits with 1 on a mismatch.
    """
    from lollop.numerics.threads import thread_count
    from lollop.reading import find_file, is_ecosystem
    from lollop.validation import verify as checks
    from lollop.validation.verify_ecosystem import verify_ecosystem

    path, threads = find_file(name), thread_count(threads)
    if of_ecosystem := is_ecosystem(path):
        report = verify_ecosystem(path, SAMPLED_EPOCHS if sample is None else sample, threads)
    else:
        report = checks.verify(path, SAMPLED_INDIVIDUALS if sample is None else sample, threads)
    for note in report.notes:
        notify(note)
    for problem in report.problems[:PROBLEMS_SHOWN]:
        click.echo(printable(problem))
    unit = "epochs" if of_ecosystem else report.unit
    verdict = f"FAILED with {len(report.problems)} problem(s)" if report.problems else "OK"
    click.echo(
        f"{verdict}: {report.generations} {step_name(of_ecosystem)}s and {report.individuals:,} "
        f"individuals checked, {report.simulated:,} {unit}".rstrip()
        + " simulated again."
    )
    return MISMATCH if report.problems else 0


@click.command()
@click.argument("name", metavar="RUN|FILE")
@click.argument("who", required=False)
@preset_option
@task_option
@json_option
@threads_option
def audit(
    name: str,
    who: str | None,
    preset: str | None,
    task: str | None,
    as_json: bool,
    threads: int | None,
) -> int:
    """Check that a champion's skill is real.

    This simulates it again with fresh disturbances, with half the time step, and for twice as long.
    It exits with 1 if the creature owes its fitness to luck or to a flaw of the physics.
    """
    from lollop.numerics.threads import thread_count
    from lollop.reading import find_file, open_subject
    from lollop.validation import audit as checks

    subject = open_subject(find_file(name, "run or file"), who, preset).doing(task)
    if subject.warning:
        notify(subject.warning)
    if subject.settings.uses_python_fitness:
        notify(
            "Its fitness is a Python function, which no file holds, so speed is compared instead."
        )
    result = checks.audit(subject, thread_count(threads))
    if as_json:
        print_json(result)
    else:
        rows = []
        for key in ("clean", "fresh_jitter", "half_time_step", "twice_as_long", "unseen_trials"):
            if (trial := getattr(result, key)) is None:
                continue
            speeds = f"{trial.speed:.3f}", f"{trial.late_speed:.3f}"
            fitness = "-" if trial.fitness is None else f"{trial.fitness:.4g}"
            rows.append((key.replace("_", " "), fitness, trial.gait, *speeds))
        print_table(rows, ("", "fitness", "gait", "m/s", "late m/s"), right=(1, 3, 4))
        reasons = [f"{flag}: {checks.FLAGS[flag]}" for flag in result.flags]
        click.echo("\n".join(["", *(reasons or [result.verdict])]))
    return 0 if result.passes else FLAGGED
