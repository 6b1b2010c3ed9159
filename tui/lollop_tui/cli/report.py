"""The `report` command, which writes a run's or an experiment's figures as a web page."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lollop.errors import InputError
from lollop_tui.cli.options import UnboundedOption, threads_option
from lollop_tui.cli.output import notify

if TYPE_CHECKING:
    from lollop.reports.parts import ReportPart
    from lollop.reports.study import Study


@click.command()
@click.argument("name", metavar="RUN|DIR")
@click.option(
    "-o", "--out", type=Path, metavar="FILE.html", required=True, help="The page to write."
)
@click.option(
    "--sections",
    metavar="NAMES",
    help="The sections to write, such as answer,methods or all. A run gets all by default, "
    "and a comparison of conditions gets a few.",
)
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
    cls=UnboundedOption,
    type=click.FloatRange(0, 1e9),
    default=0.0,
    metavar="WIDTH",
    help="In measures of diversity, count values within a bin of this width as equal.",
)
@click.option("--log", is_flag=True, help="Put swept numbers on a log axis.")
@click.option("--no-knockouts", is_flag=True, help="Leave out condensed genomes, which are slow.")
@threads_option
@click.option("--force", is_flag=True, help="Replace files that already exist.")
def report(
    name: str,
    out: Path,
    sections: str | None,
    files: Path | None,
    figure_format: str,
    bin_width: float,
    log: bool,
    no_knockouts: bool,
    threads: int | None,
    force: bool,
) -> None:
    """Write a web page of figures and tables. It is about one run or one experiment."""
    from lollop.numerics.threads import thread_count
    from lollop.reports import contents, page
    from lollop.store.disk import explaining_disk_errors, prepare_path, write_file
    from lollop_tui.cli.progress import progress_counter
    from lollop_viewer.portrait import draw_ancestors, draw_poses

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"End the name {out} with .html")
    if math.isnan(bin_width):
        raise InputError("--bin needs a number.")
    asked = None if sections is None else contents.parse_sections(sections)
    with explaining_disk_errors(out):
        prepare_path(out, force)
        if files:
            prepare_path(files / "summary.csv", force)
    study = open_study(name, bin_width, threads := thread_count(threads))
    # Scripts that were written before experiments had questions expect every section's files.
    wants_all_files = files and study.plan and not study.plan.question.measure
    short = study.plan is not None and len(study.plan.conditions) > 1 and not wants_all_files
    chosen = contents.chosen_sections(study, asked, short)
    if no_knockouts:
        chosen.pop("condensed", None)
    source = contents.Report(study, log, threads, draw_poses, draw_ancestors)
    written: list[tuple[str, list[ReportPart]]] = []
    with progress_counter("sections") as count:
        for section in chosen.values():
            count(len(written), len(chosen) + 1)
            written.append((section.title, list(section.parts(source))))
        write_file(out, [page.page(study.name, written)], force)
        count(len(chosen) + 1, len(chosen) + 1)
    if files:
        _save_files([part for _, parts in written for part in parts], files, figure_format, force)
    if "answer" in chosen:
        for line in (source.answer.sentence, *source.answer.warnings):
            notify(line)
    more = " For case studies and more, add --sections all." if short and not asked else ""
    notify(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).{more if study.has_fitness else ''}")


def open_study(name: str, bin_width: float, threads: int) -> "Study":
    """Reads a run or an experiment, and prints a warning if runs are left out."""
    from lollop.reading import find_experiment, find_file
    from lollop.reports.study import study_of_experiment, study_of_run
    from lollop_tui.cli.progress import progress_counter

    if folder := find_experiment(name):
        with progress_counter("runs read") as count:
            study = study_of_experiment(folder, bin_width, count, threads)
    elif name.lower().endswith(".toml"):
        raise InputError(
            f"{name} holds no results. Name the folder that `lollop experiment` printed, or a run."
        )
    else:
        study = study_of_run(find_file(name, "run or experiment"), bin_width, threads)
    if problems := study.warnings:
        more = f" A report names all {len(problems)}." if len(problems) > 1 else ""
        notify(problems[0] + more)
    return study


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
