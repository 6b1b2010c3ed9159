"""The `plot` command, which draws one measure of a run or an experiment as a figure for print."""

import math
import re
import shlex
from pathlib import Path

import click

from lollop.errors import InputError
from lollop_tui.cli.options import replace_option, threads_option
from lollop_tui.cli.output import notify
from lollop_tui.cli.report import open_study

WIDTHS = {"column": 85.0, "page": 178.0}  # mm, as in most journals with two columns
MIN_SIZE, MAX_SIZE = 20, 400  # mm
_MM_PER_UNIT = {"mm": 1, "cm": 10, "in": 25.4}
_NUMBER = r"(\d{1,6}(?:\.\d+)?)"
_SCALES = click.Choice(("linear", "log"), case_sensitive=False)


def _parse_size(_: click.Context, __: click.Parameter, text: str) -> list[float]:
    """Returns a width, and perhaps a height, in mm."""
    if (text := text.lower().replace(" ", "")) in WIDTHS:
        return [WIDTHS[text]]
    if not (match := re.fullmatch(rf"{_NUMBER}(?:[x×]{_NUMBER})?(mm|cm|in)?", text)):
        raise click.BadParameter("give column, page, or a size such as 120, 85x60 or 3.5x2in.")
    sides = [float(side) * _MM_PER_UNIT[match[3] or "mm"] for side in match.groups()[:2] if side]
    if not all(MIN_SIZE <= side <= MAX_SIZE for side in sides):
        raise click.BadParameter(f"each side must be from {MIN_SIZE} to {MAX_SIZE} mm.")
    return sides


@click.command()
@click.argument("name", metavar="RUN|DIR")
@click.argument("measure", required=False)
@click.option(
    "-o", "--out", type=Path, metavar="FILE", required=True, help="The figure: .pdf, .svg or .png."
)
@click.option(
    "--against",
    metavar="AXIS",
    help="The x axis: generation, evaluations, condition, or a setting of the grid.",
)
@click.option(
    "--only",
    metavar="CONDITION",
    multiple=True,
    help="Show this condition. Repeat it to show several, in order.",
)
@click.option(
    "--label",
    "labels",
    nargs=2,
    multiple=True,
    metavar="CONDITION TEXT",
    help="Rename a condition.",
)
@click.option(
    "--size",
    default="column",
    callback=_parse_size,
    metavar="SIZE",
    help="column (85 mm, the default), page (178 mm), WIDTH or WIDTHxHEIGHT in mm.",
)
@click.option(
    "--font-size", type=click.FloatRange(4, 40), default=8, metavar="POINTS", help="Default: 8."
)
@click.option("--title", metavar="TEXT", help="Default: no title.")
@click.option("--xlabel", metavar="TEXT", help="Default: the name of the x axis.")
@click.option("--ylabel", metavar="TEXT", help="Default: the measure, and any budget.")
@click.option("--xscale", type=_SCALES, default="linear", help="Default: linear.")
@click.option("--yscale", type=_SCALES, default="linear", help="Default: linear.")
@threads_option
@replace_option
def plot(
    name: str,
    measure: str | None,
    out: Path,
    against: str | None,
    only: tuple[str, ...],
    labels: tuple[tuple[str, str], ...],
    size: list[float],
    font_size: float,
    title: str | None,
    xlabel: str | None,
    ylabel: str | None,
    xscale: str,
    yscale: str,
    threads: int | None,
    force: bool,
) -> None:
    """Draw a figure for a paper. It shows one measure of a run or an experiment.

    MEASURE is a column of `lollop export --format stats`, or a champion's result on fresh trials,
    such as held_out_fitness. The default is an experiment's primary measure.
    """
    from lollop.numerics.threads import thread_count
    from lollop.reports.figures import PlotStyle, draw_plot
    from lollop.reports.plots import figure_warnings, measure_figure
    from lollop.store.disk import explaining_disk_errors, prepare_path, write_file

    if (kind := out.suffix.lower().lstrip(".")) not in ("pdf", "svg", "png"):
        raise InputError(f"End the name {out} with .pdf, .svg or .png")
    if math.isnan(font_size):
        raise InputError("--font-size needs a number.")
    with explaining_disk_errors(out):
        prepare_path(out, force)
    study = open_study(name, 0, thread_count(threads))
    figure = measure_figure(study, measure, against, only, dict(labels))
    height = size[1] if len(size) > 1 else None
    logs = xscale == "log", yscale == "log"
    style = PlotStyle(size[0], height, font_size, title, xlabel, ylabel, *logs)
    write_file(out, [draw_plot(figure, kind, style)], force)
    for warning in figure_warnings(study, figure, only):
        notify(warning)
    notify(f"Wrote {out}")
    if len(study.groups) > 1:
        sizes = " or ".join(map(str, sorted({len(group.runs) for group in study.groups})))
        shapes = "A box or a band spans the middle half of the runs, and its line is their median."
        advice = f"For the test and a methods paragraph: lollop report {shlex.quote(name)} -o FILE"
        notify(f"For the caption: n = {sizes} runs of each condition. {shapes}")
        notify(f"{advice}.html")
