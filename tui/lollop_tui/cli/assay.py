"""The `assay` command, which tests whether a pond's swimmers have adapted."""

import click

from lollop_tui.cli.options import UnboundedOption, json_option, threads_option
from lollop_tui.cli.output import print_json, print_table


@click.command()
@click.argument("name", metavar="RUN")
@click.option(
    "--epoch",
    cls=UnboundedOption,
    type=click.IntRange(min=0),
    metavar="N",
    help="The latest epoch to test. Default: the last.",
)
@json_option
@threads_option
def assay(name: str, epoch: int | None, as_json: bool, threads: int | None) -> None:
    """Check that a pond has adapted.

    This compares how much its founders and their descendants eat in identical fresh ponds.
    The control is a shadow run, which has the same births and deaths but no selection.
    """
    from lollop.numerics.threads import thread_count
    from lollop.reading import SavedEcosystem, find_file
    from lollop.reading.files import warn_of_damage
    from lollop.validation import assay as assaying
    from lollop_tui.cli.progress import progress_counter

    threads = thread_count(threads)
    run = warn_of_damage(SavedEcosystem(find_file(name)))
    last = assaying.last_epoch_alive(run, epoch)
    with progress_counter("groups") as count:
        result = assaying.assay(run, last, assaying.shadow_of(run, last), threads, count)
    if as_json:
        print_json(result)
        return
    rows = [group.as_row() for group in result.groups]
    print_table(rows, assaying.HEADING, right=(1, 2, 3, 4, 5))
    click.echo(
        f"\nFor one swimmer in {result.seconds:g} s, with 95% intervals over {result.ponds} ponds "
        f"of {result.swimmers}.\n{result.in_words()}"
    )
