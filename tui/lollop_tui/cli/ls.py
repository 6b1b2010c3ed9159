"""The commands that list things: `ls` for runs and experiments, `presets` and `tasks`."""

import click

from lollop.presets import preset_names, preset_path, preset_purpose
from lollop.tasks import BUILT_IN, task_path, task_purpose
from lollop.text import printable
from lollop_tui.cli.options import json_option, task_option
from lollop_tui.cli.output import notify, print_json, print_table
from lollop_tui.gallery import EXHIBITS, FIRST_PRESETS, presets_by_world


@click.command()
@json_option
@click.option("--experiments", "of_experiments", is_flag=True, help="List the experiments instead.")
def ls(as_json: bool, of_experiments: bool) -> None:
    """List the runs in the saves folder."""
    from lollop.reading import experiment_folders, list_runs, saves_folder

    if of_experiments:
        _list_experiments(as_json)
        return
    runs, experiments = list_runs(), [folder.name for folder in experiment_folders()]
    if as_json:
        print_json(runs)
    elif not (runs or experiments):
        notify(f"There are no runs in {saves_folder()} yet. Start one: lollop run quick")
    elif runs:
        rows = []
        for run in runs:
            progress = f"{run.generations}/{run.planned_generations}" if run.world else None
            best = None if run.best_fitness is None else f"{run.best_fitness:.2f}"
            if run.living is not None:
                best = f"{run.living:,} alive"
            rows.append((run.name, run.world, run.state, progress, best))
        print_table(rows, ("name", "world", "state", "generations", "best"), right=(3, 4))
        for run in runs:
            if run.problem:
                notify(f"{run.name}: {run.problem}" if run.living == 0 else run.problem)
    if experiments:
        command = "lollop ls --experiments --json" if as_json else "lollop ls --experiments"
        notify(f"Experiments: {', '.join(experiments)}. To list them: {command}")


def _list_experiments(as_json: bool) -> None:
    from lollop.experiments.folder import describe_experiment
    from lollop.reading import experiment_folders, saves_folder

    experiments = [describe_experiment(folder) for folder in experiment_folders()]
    if as_json:
        print_json(experiments)
    elif not experiments:
        notify(f"There are no experiments in {saves_folder()}. For some to try: lollop experiment")
    else:
        rows = []
        for item in experiments:
            progress = f"{item.finished_runs}/{item.planned_runs}" if item.planned_runs else None
            rows.append((item.name, item.world, item.state, progress))
        print_table(rows, ("name", "world", "state", "runs"), right=(3,))
        for item in experiments:
            for problem in filter(None, [item.problem, *(run.problem for run in item.runs)]):
                notify(problem)


@click.command()
@click.argument("name", required=False)
@task_option
def presets(name: str | None, task: str | None) -> None:
    """List the presets, or print one. It is printed as TOML, with every setting explained."""
    if name is None and task is not None:
        raise click.UsageError("--task needs the NAME of a preset.")
    if name is None:
        _list_presets()
        return
    from lollop.settings.resolve import load_settings

    settings = load_settings(preset_path(name), None if task is None else {"task": task})
    click.echo(settings.to_toml([preset_purpose(name)], with_seed=False), nl=False)


def _list_presets() -> None:
    exhibits = {exhibit.world: exhibit for exhibit in EXHIBITS}
    width = max(map(len, preset_names()))
    for world, names in presets_by_world().items():
        about = f": {exhibits[world].creatures}" if world in exhibits else ""
        click.secho(printable(world + about), bold=True)
        labels = [f"{'*' if name in FIRST_PRESETS else ' '} {name:{width}}" for name in names]
        print_table(list(zip(labels, map(preset_purpose, names), strict=True)))
        click.echo()
    click.echo(f"* marks where to begin in each world. Try: lollop run {EXHIBITS[0].preset}")


@click.command()
@click.argument("name", required=False)
def tasks(name: str | None) -> None:
    """List the built-in tasks, or print one. It is printed as TOML, for you to edit."""
    if name is None:
        print_table([(task, task_purpose(task)) for task in BUILT_IN])
    else:
        click.echo(task_path(name).read_text("utf-8"), nl=False)
