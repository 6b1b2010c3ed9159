"""The options that several commands share, so that each has one name and one explanation."""

from pathlib import Path
from typing import Any

import click


class UnboundedOption(click.Option):
    """Leaves out of `--help` a range that would tell the user nothing, such as x>=0."""

    def get_help_extra(self, ctx: click.Context) -> Any:
        return {name: text for name, text in super().get_help_extra(ctx).items() if name != "range"}


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threads_option = click.option(
    "--threads", type=int, metavar="N", help="The threads to use. Default: one for each core."
)
task_option = click.option(
    "--task",
    metavar="NAME|FILE.toml",
    help="Give the creatures this task. 'lollop tasks' lists the built-in ones.",
)
preset_option = click.option(
    "--preset",
    metavar="NAME|FILE.toml",
    help="Simulate with these settings. Default: the creature's own, or its world's.",
)
key_option = click.option(
    "--key",
    cls=UnboundedOption,
    type=click.IntRange(0, 2**62),
    metavar="K",
    help="The random seed of a match's starting places.",
)
low_bandwidth_option = click.option(
    "--low-bandwidth",
    is_flag=True,
    # The flag may also come before the command's name.
    callback=lambda context, _, on: on or context.find_root().params.get("low_bandwidth", False),
    help="Update the dashboard rarely, and play animations only on request.",
)
detach_option = click.option("--detach", is_flag=True, help="Leave it going in the background.")
set_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a setting, such as physics.seconds=30. 'lollop presets NAME' lists them.",
)
founders_option = click.option(
    "--from",
    "founders",
    metavar="RUN|FILE",
    help="Start from this run's last population, or from this creature.",
)
seed_option = click.option(
    "--seed", metavar="N", help="The random seed. Default: one is drawn and printed."
)
out_option = click.option(
    "-o",
    "--out",
    type=Path,
    metavar="FILE",
    help="Save the run here. Default: a new name in the saves folder.",
)
replace_option = click.option("--force", is_flag=True, help="Replace the file named by --out.")
