"""`lollop match`, which stages matches between two creatures and prints the results."""

import shlex
from dataclasses import replace

import click

from lollop_tui.cli.options import json_option, key_option, preset_option, threads_option
from lollop_tui.cli.output import notify, print_json, print_table

MAX_MATCHES, MATCHES_LISTED = 10_000, 20


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--matches",
    "count",
    type=click.IntRange(1, MAX_MATCHES),
    default=10,
    metavar="N",
    help="The number of matches. Each uses the next key. Default: 10.",
)
@key_option
@preset_option
@click.option("--seconds", type=float, metavar="S", help="The length of each match.")
@json_option
@threads_option
def match(
    first: str,
    second: str,
    count: int,
    key: int | None,
    preset: str | None,
    seconds: float | None,
    as_json: bool,
    threads: int | None,
) -> None:
    """Stage matches between two creatures.

    A and B are each a FILE, a RUN or RUN:WHO, and must be of one world. The matches have A's
    settings, unless --preset names others.
    """
    from lollop.numerics.threads import thread_count
    from lollop.playback.staging import open_creature, split_creature, staged
    from lollop.replay.match import contest_in, side_names
    from lollop.worlds.matches import DRAW
    from lollop.worlds.status import Status

    key = key or 0
    subject = staged(open_creature(first, preset), open_creature(second), key).lasting(seconds)
    if subject.warning:
        notify(subject.warning)
    contest, keys = contest_in(subject.settings), range(key, key + count)
    results = contest.play([replace(subject, key=k).match for k in keys], thread_count(threads))
    names, creatures = [trait.name for trait in contest.traits], []
    for name, side in ((first, subject.side), (second, 1 - subject.side)):
        own = results[side]
        rows = zip(keys, own.status.tolist(), own.traits.tolist(), strict=True)
        matches = [
            {"key": k, "status": Status(status).label, **dict(zip(names, traits, strict=True))}
            for k, status, traits in rows
        ]
        summary = {
            "creature": name,
            "side": side_names(subject.settings)[side],
            "wins": int((own.traits[:, 0] > DRAW).sum()),
            "failures": int((~own.ok).sum()),
            "mean_score": round(float(own.traits[:, 0].mean()), 4),
        }
        creatures.append((summary, matches))
    if as_json:
        print_json([summary | {"matches": matches} for summary, matches in creatures])
        return
    if count <= MATCHES_LISTED:
        columns = [[_score_text(row) for row in matches] for _, matches in creatures]
        sides = [str(summary["side"]) for summary, _ in creatures]
        print_table(list(zip(keys, *columns, strict=True)), ("key", *sides), range(3))
        click.echo()
    totals = [list(summary.values()) for summary, _ in creatures]
    print_table(totals, ("", "side", "wins", "failures", "mean score"), right=(2, 3, 4))
    if preset is None and seconds is None:
        words = [*filter(None, split_creature(first)), "--against", second, "--key", str(key)]
        notify(f"To watch the first: lollop view {shlex.join(words)}")


def _score_text(row: dict[str, object]) -> str:
    return f"{row['score']:.3f}" if row["status"] == "ok" else str(row["status"])
