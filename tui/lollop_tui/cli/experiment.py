"""The `experiment` command, which runs all the conditions and replicates of a plan."""

import contextlib
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lollop.errors import InputError, SaveError
from lollop_tui.cli.options import detach_option, threads_option
from lollop_tui.cli.output import notify, print_path, print_table
from lollop_tui.formatting import shell_path
from lollop_tui.signals import STOPPING, catching_signals

if TYPE_CHECKING:
    from lollop.experiments.folder import PlannedRunStatus

LOG_NAME = "log.txt"


def _parse_shard(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text or "1/1")
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("give K/N, with K from 1 to N, as in 3/10.")
    return int(match[1]), int(match[2])


@click.command()
@click.argument("source", metavar="[NAME | FILE.toml]", required=False)
@click.option("--replicates", type=int, metavar="N", help="The number of runs of each condition.")
@click.option(
    "-o",
    "--out",
    type=Path,
    metavar="DIR",
    help="Save the runs here. Default: the experiment's name, in the saves folder.",
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster. DIR must be on a shared disk."
)
@click.option(
    "--shard",
    metavar="K/N",
    callback=_parse_shard,
    help="Split the runs into N parts, and do only part K. K counts from 1.",
)
@threads_option
@detach_option
@click.option("--dry-run", is_flag=True, help="Check it and print the estimate, and start nothing.")
def experiment(source: str | None, **options: Any) -> int:
    """Compare settings over many runs.

    Given again, this does only the runs that are missing. With no name, it lists the built-in
    experiments.
    """
    from lollop.experiments.plan import BUILT_IN, built_in_names

    if source is None:
        texts = {name: (BUILT_IN / f"{name}.toml").read_text() for name in built_in_names()}
        print_table([(name, texts[name].splitlines()[0].removeprefix("# ")) for name in texts])
        return 0
    with contextlib.ExitStack() as cleanup:
        return _Launcher(source, **options).launch(cleanup)


class _Launcher:
    """Runs what is unfinished of an experiment: here, on a cluster or in the background."""

    def __init__(self, source: str, **options: Any) -> None:
        from lollop.experiments.plan import load_plan
        from lollop.numerics.threads import thread_count
        from lollop.reading import saves_folder

        self._source, self._options = source, options
        self._plan = load_plan(source, options["replicates"])
        self._cores = thread_count(options["threads"])
        self._folder: Path = options["out"] or saves_folder() / self._plan.name
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError(f"{self._folder} is a file. Name a folder with --out.")

    def _unfinished(self, check_all: bool = False) -> list["PlannedRunStatus"]:
        from lollop.experiments.folder import status_of

        part, parts = self._options["shard"]
        shard = list(self._plan.planned_runs())[part - 1 :: parts]
        runs = (status_of(planned, self._folder, check_all) for planned in shard)
        return [run for run in runs if not run.finished]

    def launch(self, cleanup: contextlib.ExitStack) -> int:
        from lollop.experiments import cluster, folder
        from lollop.reports.answer import check_question

        address, client = self._options["scheduler"], None
        for caution in check_question(self._plan):
            notify(caution)
        if warning := folder.unplanned_runs_warning(self._plan, self._folder):
            notify(warning)
        if self._options["dry_run"]:
            folder.check_existing_runs(self._plan, self._folder)
            self._announce(self._unfinished())
            return 0
        if address:
            client = cleanup.enter_context(cluster.connect(address))
        folder.store_plan(self._plan, self._folder)
        lease = cleanup.enter_context(folder.hold_lease(self._folder))
        if client:
            self._cores = cluster.check_workers(client, lease)
        self._announce(unfinished := self._unfinished())
        if self._options["detach"] and unfinished:
            return self._detach()

        def stop() -> None:
            notify("Stopping after the generations in progress." if client else STOPPING)
            with contextlib.suppress(OSError):
                lease.unlink()

        def abandon() -> None:
            for refusal in folder.abandon_generations(Path(run.path) for _, run in unfinished):
                notify(refusal)

        caught = cleanup.enter_context(catching_signals(stop, abandon))
        self._run_jobs(unfinished, lease, client)
        return self._conclude(caught)

    def _announce(self, unfinished: Sequence["PlannedRunStatus"]) -> None:
        from lollop.experiments.estimate import estimate

        plan, (part, parts) = self._plan, self._options["shard"]
        count = len(plan.conditions)
        runs = f"{count * plan.replicates:,} runs ({count} × {plan.replicates})"
        in_part = f" in part {part}" if parts > 1 else ""
        notify(f"{self._folder}: {runs}; {len(unfinished):,} to do{in_part}")
        if unfinished:
            seconds, size = estimate(unfinished)
            cores = f"{self._cores} cores" if self._cores > 1 else "1 core"
            duration, megabytes = _rough_duration(seconds / self._cores), max(size / 1e6, 1)
            notify(f"Roughly {duration} on {cores}, and {megabytes:,.0f} MB of disk.")

    def _detach(self) -> int:
        from lollop.run.daemon import logout_warning

        given = {key: self._options[key] for key in ("replicates", "scheduler", "threads")}
        given |= {"out": self._folder, "shard": "{}/{}".format(*self._options["shard"])}
        flags = [f"--{key}={value}" for key, value in given.items() if value is not None]
        program = [sys.executable, "-P", "-m", "lollop_tui"]
        command = [*program, "experiment", *flags, "--", self._source]
        with (self._folder / LOG_NAME).open("ab") as log:
            subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        if warning := logout_warning():
            notify(warning)
        notify(f"Going on its own. To watch: lollop attach {shell_path(self._folder)}")
        print_path(self._folder)
        return 0

    def _run_jobs(self, unfinished: Sequence["PlannedRunStatus"], lease: Path, client: Any) -> None:
        from lollop.experiments.cluster import do_on_cluster
        from lollop.experiments.local import do_locally
        from lollop.experiments.worker import Job
        from lollop_tui.cli.progress import run_counter

        lease_path = str(lease.absolute())
        jobs = [
            Job(str(Path(status.path).absolute()), run.condition.name, run.settings, lease_path)
            for run, status in unfinished
            if status.state != "changed"
        ]
        disk_failure, warned_of = None, set[str]()
        with run_counter(len(jobs)) as count:
            results = do_on_cluster(jobs, client) if client else do_locally(jobs, self._cores)
            for job, result in results:
                if result.disk_failed:
                    disk_failure = disk_failure or result.problem
                    lease.unlink(missing_ok=True)
                elif result.problem:
                    notify(f"{Path(job.path).name} failed. {result.problem}")
                for cause in sorted(result.warnings.keys() - warned_of):
                    notify(f"{Path(job.path).name}: {result.warnings[cause]}")
                    warned_of.add(cause)
                if lease.exists():
                    count()
        if disk_failure:
            raise SaveError(f"{disk_failure} All runs have stopped; the same command goes on.")

    def _conclude(self, caught: Sequence[int]) -> int:
        """Report what is left to do, and return the exit status. `caught` lists the signals."""
        unfinished = self._unfinished(check_all=True)
        if not unfinished:
            part, parts = self._options["shard"]
            done = f"Part {part} of {parts} is finished" if parts > 1 else "Finished"
            command = f"lollop report {shell_path(self._folder)} -o report.html"
            notify(f"{done}. For its figures: {command}")
            print_path(self._folder)
            return 0
        for _, status in unfinished:
            if status.state == "changed":
                notify(str(status.problem))
            elif status.state in ("damaged", "unreadable"):
                notify(f"{status.path} cannot go on. Delete it to run it afresh.")
        names = ", ".join(status.name for _, status in unfinished[:5])
        if len(unfinished) > 5:
            names += ", …"
        notify(f"{len(unfinished):,} unfinished: {names}. The same command goes on with them.")
        return 128 + caught[0] if caught else 1


def _rough_duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
