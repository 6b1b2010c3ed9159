"""The `report` command, which writes a run's or an experiment's figures as a web page."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lollop.errors import InputError
from lollop_tui.cli.output import notify, threads_option

if TYPE_CHECKING:
    from lollop.reports.parts import ReportPart


@click.command()
@click.argument("name", metavar="RUN|DIR")
@click.option("-o", "--out", type=Path, metavar="FILE.html", required=True)
@click.option(
    "--files", type=Path, metavar="DIR", help="Also save each figure, and its data as CSV."
)
@click.option(
    "--format",
    "figure_format",
    type=click.Choice(("svg", "pdf", "png"), case_sensitive=False),
    default="svg",
    help="The format of the figures in --files. Default: svg.",
)
@click.option(
    "--bin",
    "bin_width",
    type=click.FloatRange(0, 1e9),
    default=0.0,
    metavar="WIDTH",
    help="Class phenotypes in bins. Default: by exact value.",
)
@click.option("--log", is_flag=True, help="Put swept numbers on a log axis.")
@click.option("--no-knockouts", is_flag=True, help="Leave out condensed genomes, which are slow.")
@threads_option
@click.option("--force", is_flag=True, help="Replace what is there.")
def report(
    name: str,
    out: Path,
    files: Path | None,
    figure_format: str,
    bin_width: float,
    log: bool,
    no_knockouts: bool,
    threads: int | None,
    force: bool,
) -> None:
    """Write a run's or an experiment's figures and tables as one web page."""
    from lollop.numerics.threads import thread_count
    from lollop.reading import find_experiment, find_file
    from lollop.reports import contents, page, study
    from lollop.store.disk import explaining_disk_errors, prepare_path, write_file
    from lollop_tui.cli.progress import progress_counter
    from lollop_viewer.portrait import draw_poses

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"End the name {out} with .html")
    if math.isnan(bin_width):
        raise InputError("--bin needs a number.")
    options = contents.ReportOptions(not no_knockouts, log, thread_count(threads))
    folder = find_experiment(name)
    path = folder or find_file(name, "run or experiment")
    with explaining_disk_errors(out):
        prepare_path(out, force)
        if files:
            prepare_path(files / "summary.csv", force)
    with progress_counter("runs") as count:
        if folder:
            data = study.study_of_experiment(path, bin_width, count)
        else:
            data = study.study_of_run(path, bin_width)
    if problems := data.warnings:
        more = f" The report names all {len(problems)}." if len(problems) > 1 else ""
        notify(problems[0] + more)
    planned = list(contents.sections(data, options, draw_poses))
    sections: list[tuple[str, list[ReportPart]]] = []
    with progress_counter("sections") as count:
        for title, parts in planned:
            count(len(sections), len(planned) + 1)
            sections.append((title, list(parts)))
        write_file(out, [page.page(data.name, sections)], force)
        count(len(planned) + 1, len(planned) + 1)
    if files:
        _save_files([part for _, parts in sections for part in parts], files, figure_format, force)
    notify(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB)")


def _save_files(parts: list["ReportPart"], folder: Path, figure_format: str, force: bool) -> None:
    from lollop.reports.figures import draw_figure
    from lollop.reports.page import as_csv
    from lollop.reports.parts import Figure, ReportTable
    from lollop.store.disk import write_file

    for part in parts:
        if isinstance(part, Figure | ReportTable):
            write_file(folder / f"{part.name}.csv", as_csv(part), force)
        if isinstance(part, Figure):
            picture = draw_figure(part, figure_format)
            write_file(folder / f"{part.name}.{figure_format}", [picture], force)
