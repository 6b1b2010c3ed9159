"""The `export` command, which writes a run or an individual in formats for other programs."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from lollop.errors import InputError
from lollop.exports.formats import FORMATS, GENOME_FORMATS, Format
from lollop_tui.cli.options import preset_option, replace_option, task_option
from lollop_tui.cli.output import notify
from lollop_tui.cli.show import open_saved_run

EXPERIMENT_FORMATS = ("stats", "individuals", "champions")


@click.command()
@click.argument("name", metavar="RUN|DIR|FILE")
@click.argument("who", required=False)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS, case_sensitive=False),
    metavar="FORMAT",
    required=True,
    help="One of those above.",
)
@click.option(
    "-o", "--out", type=Path, metavar="FILE", help="Write to this file. Default: standard output."
)
@click.option("--pruned", is_flag=True, help="Keep only the living and their ancestors in a tree.")
@preset_option
@task_option
@click.option(
    "--interval",
    type=float,
    metavar="S",
    help="The seconds between a trajectory's samples. Default: 0.05.",
)
@replace_option
def export(
    name: str,
    who: str | None,
    file_format: Format,
    out: Path | None,
    pruned: bool,
    preset: str | None,
    task: str | None,
    interval: float | None,
    force: bool,
) -> None:
    """Write a run, or one individual, for other programs.

    \b
    stats        CSV, a row for each generation of a RUN, or of all a DIR's runs
    individuals  CSV, a row for each birth of a RUN, or of all a DIR's runs
    champions    CSV, a row for the champion of each run of a DIR
    matches      CSV, a row for each match of a contest
    lineage      CSV, a row for each ancestor of WHO
    alife        the family tree, as the ALife standard's CSV
    newick       the family tree, in Newick format
    genome       WHO's genome as text
    condensed    that text, without the parts that do not change its fitness
    creature     WHO as a small file that replays on its own
    config       the settings as TOML, which repeat the run
    mjcf         WHO's body for MuJoCo, in the blocks world
    layers       WHO as layers of letters to edit, in the voxels world
    trajectory   WHO's motion as numpy arrays, in an .npz file

    In a contest, give a species as WHO to get that species' table or tree.
    """
    from lollop.exports import export
    from lollop.reading import file_kind, find_experiment, find_file, open_subject
    from lollop.store.disk import write_file

    if task is not None and file_format not in GENOME_FORMATS:
        raise InputError(f"--task is for the formats {', '.join(GENOME_FORMATS)}.")
    if interval is not None and file_format != "trajectory":
        raise InputError("--interval is for the format trajectory.")
    if pruned and file_format == "trajectory":
        raise InputError("--pruned is for the formats alife and newick.")
    if folder := find_experiment(name):
        if file_format not in EXPERIMENT_FORMATS or who or pruned:
            raise InputError(
                "An experiment is exported as stats, individuals or champions. "
                "For the rest, name one of its runs."
            )
        chunks = _whole_experiment(folder, file_format)
    elif file_format == "trajectory":
        subject = open_subject(find_file(name, "run or file"), who, preset).doing(task)
        if subject.warning:
            notify(subject.warning)
        chunks = export.export_trajectory(subject, interval)
    elif file_format in GENOME_FORMATS and (
        file_kind(path := find_file(name, "run or file")) != "run" or task is not None
    ):
        chunks = export.export_subject(open_subject(path, who, preset).doing(task), file_format)
    elif preset:
        raise InputError("--preset is for a genome or a creature file. A run has its own settings.")
    else:
        chunks = export.export(open_saved_run(name), file_format, who, pruned)
    if out is None or str(out) == "-":
        if file_format in ("creature", "trajectory") and sys.stdout.isatty():
            raise InputError(f"A {file_format} file is not text. Name a file with -o.")
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    elif file_kind(out) == "run":
        raise InputError(f"{out} is a run, which an export never replaces. Choose another name.")
    else:
        write_file(out, chunks, overwrite=force)
        notify(f"Wrote {out}")


def _whole_experiment(folder: Path, file_format: Format) -> Iterable[bytes]:
    from lollop.analysis.tables import to_csv
    from lollop.experiments.table import tidy_table
    from lollop.numerics.threads import thread_count
    from lollop.reports.champions import champions_table
    from lollop.reports.study import study_of_experiment

    if file_format == "champions":
        study = study_of_experiment(folder, threads=thread_count())
        parts, warnings = iter([champions_table(study)]), study.warnings
    else:
        parts, warnings = tidy_table(folder, "stats" if file_format == "stats" else "individuals")
    for warning in warnings:
        notify(warning)
    return to_csv(parts)
