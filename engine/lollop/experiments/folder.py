"""An experiment's folder: its plan, its runs, and who is working on it."""

import contextlib
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lollop.errors import DamagedFileError, InputError, LollopError, TooNewError
from lollop.experiments.plan import MAX_RUNS, Plan, Slot
from lollop.run import control
from lollop.store.disk import explaining_disk_errors, write_file
from lollop.store.lock import live_holder
from lollop.store.reader import RunReader
from lollop.store.saves import MANIFEST, Listing, describe, describe_failure
from lollop.text import quoted

FORMAT_VERSION = 1
MAX_MANIFEST_BYTES = 64 << 20
PERMIT_PREFIX = ".working-"


class _Version(msgspec.Struct):
    format: int


class _Manifest(_Version):
    plan: Plan


class RunStatus(NamedTuple):
    slot: Slot
    listing: Listing  # its state may also be `missing` or `changed`

    @property
    def finished(self) -> bool:
        return self.listing.state == "finished"


class ExperimentListing(msgspec.Struct):
    """An experiment at a glance."""

    name: str
    path: str
    state: str
    world: str | None = None
    finished_runs: int = 0
    planned_runs: int | None = None
    problem: str | None = None
    runs: list[Listing] = []


def read_plan(folder: Path) -> Plan:
    path = folder / MANIFEST
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MANIFEST_BYTES)
        if msgspec.json.decode(data, type=_Version).format > FORMAT_VERSION:
            raise TooNewError(f"{path} is from a later lollop. Upgrade to read it.")
        plan = msgspec.json.decode(data, type=_Manifest).plan
        if plan.replicates * len(plan.conditions) > MAX_RUNS:
            raise ValueError
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, RecursionError):
        raise DamagedFileError(
            f"{path} is damaged. Delete it, and run the experiment again."
        ) from None
    return plan


def refuse_to_mix(plan: Plan, folder: Path) -> None:
    for slot, listing in statuses(plan, folder):
        began_with = (
            RunReader(Path(listing.path), False).header.settings
            if listing.state == "changed"
            else {}
        )
        if differs := difference(slot.settings, began_with):
            raise InputError(
                f"{listing.path} was run with {differs}. Old and new results must not mix: "
                "choose another folder with --out, or delete the old runs."
            )


def strays(plan: Plan, folder: Path) -> str | None:
    """A warning, if the folder has runs that the plan does not call for."""
    names = sorted(
        {path.name for path in folder.glob("*.msgpack")} - {slot.file_name for slot in plan.slots()}
    )
    if not names:
        return None
    return (
        f"{len(names)} more runs in {folder}, such as {names[0]}, are left out: "
        "the last command had fewer replicates, or other conditions."
    )


def adopt(plan: Plan, folder: Path) -> None:
    """Make the folder this plan's, unless it holds runs of another."""
    refuse_to_mix(plan, folder)
    manifest = msgspec.json.format(msgspec.json.encode(_Manifest(FORMAT_VERSION, plan)))
    write_file(folder / MANIFEST, [manifest], overwrite=True)


def difference(
    wanted: Mapping[str, Any], stored: Mapping[str, Any], ignored: str = ""
) -> str | None:
    """A setting that one side lacks came with a later lollop, and has its default."""
    for key in (key for key in wanted if key in stored and key != ignored):
        now, then = (msgspec.json.encode(side[key]).decode() for side in (wanted, stored))
        if now != then:
            return f"{key} = {quoted(then)}, not {quoted(now)}"
    return None


def statuses(plan: Plan, folder: Path, thorough: bool = False) -> list[RunStatus]:
    return [status_of(slot, folder, thorough) for slot in plan.slots()]


def overall_state(runs: Sequence[RunStatus]) -> str:
    """An experiment's state, from those of its runs."""
    states = {run.listing.state for run in runs}
    if states == {"finished"}:
        return "finished"
    if states & {"running", "starting"}:
        return "running"
    return next((state for state in ("suspended", "paused") if state in states), "stopped")


def describe_experiment(folder: Path) -> ExperimentListing:
    try:
        plan = read_plan(folder)
    except LollopError as error:
        state = "too-new" if isinstance(error, TooNewError) else "damaged"
        return ExperimentListing(folder.name, str(folder), state, problem=str(error))
    runs = statuses(plan, folder)
    return ExperimentListing(
        name=folder.name,
        path=str(folder),
        state=overall_state(runs),
        world=plan.conditions[0].settings.get("world"),
        finished_runs=sum(run.finished for run in runs),
        planned_runs=len(runs),
        runs=[run.listing for run in runs],
    )


def status_of(slot: Slot, folder: Path, thorough: bool = False) -> RunStatus:
    path = folder / slot.file_name
    if not os.path.lexists(path):
        planned = slot.settings.get("generations")
        return RunStatus(
            slot, Listing(path.stem, str(path), "missing", planned_generations=planned)
        )
    try:
        reader = RunReader(path, thorough)
        listing = describe(reader)
    except LollopError as error:
        return RunStatus(slot, describe_failure(path, error))
    for number, (_, settings) in enumerate(reader.changes):
        # The stop rule lowers the number of generations.
        stopped = number and settings.get("stagnation_limit")
        if differs := difference(slot.settings, settings, "generations" if stopped else ""):
            listing.state = "changed"
            listing.problem = f"{path} has {differs}. Delete it to run it afresh."
    return RunStatus(slot, listing)


@contextlib.contextmanager
def permit(folder: Path) -> Iterator[Path]:
    """A file without which no worker goes on. Removing it stops them all, on any machine."""
    path = folder / f"{PERMIT_PREFIX}{secrets.token_hex(6)}"
    with explaining_disk_errors(path):
        path.touch()
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def withdraw_permits(folder: Path) -> int:
    """Gives how many there were."""
    paths = list(folder.glob(f"{PERMIT_PREFIX}*"))
    for path in paths:
        path.unlink(missing_ok=True)
    return len(paths)


def abandon_generations(runs: Iterable[Path]) -> list[str]:
    """Have these runs' engines stop at once. Gives the reason of each that cannot."""
    refusals = []
    for run in filter(live_holder, runs):
        try:
            control.send(run, control.Request("abandon"))
        except LollopError as error:
            if live_holder(run):  # otherwise it has stopped meanwhile
                refusals.append(f"{run.name}: {error}")
    return refusals
