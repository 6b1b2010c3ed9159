"""Each stated limit, at it and from just past it."""

import math
import struct
import zlib
from pathlib import Path

import pytest
from msgspec import inspect

import lollop
from lollop import LollopError
from lollop.experiments import folder
from lollop.experiments.plan import load_plan
from lollop.numerics.threads import thread_count
from lollop.playback.playlist import ViewOptions
from lollop.selection import SCHEMES, scheme_type
from lollop.settings.fields import fields_of
from lollop.settings.formula import Formula
from lollop.settings.resolve import load_settings
from lollop.store import columns, framing
from lollop.store.framing import Kind
from lollop.store.records import Column
from lollop.text import read_text
from lollop.worlds import WORLDS, world_type
from lollop_viewer.animation import Animation
from tests.samples import world_of

FIELDS = {
    **{w: load_settings(world_type(w).default_preset).fields for w in WORLDS},
    **{s: fields_of(scheme_type(s).settings_type, "selection.") for s in SCHEMES},
}


def edges(kind):
    """Pairs of the last value allowed and the first refused."""
    if isinstance(kind, inspect.Metadata):
        return edges(kind.type)
    if isinstance(kind, inspect.TupleType):
        count = len(kind.item_types)
        return [([last] * count, [past] * count) for last, past in edges(kind.item_types[0])]
    if isinstance(kind, inspect.IntType):
        return [(kind.ge, kind.ge - 1), (kind.le, kind.le + 1)]
    if isinstance(kind, inspect.FloatType):
        lowest = kind.ge if kind.gt is None else math.nextafter(kind.gt, math.inf)
        below, above = math.nextafter(lowest, -math.inf), math.nextafter(kind.le, math.inf)
        return [(lowest, below), (kind.le, above), (kind.le, math.nan)]
    return []


@pytest.mark.parametrize("owner", FIELDS)
def test_every_number_among_the_settings_has_both_its_limits(owner):
    for key, field in FIELDS[owner].items():
        for last, past in edges(inspect.type_info(field.annotation)):
            field.convert(last)
            with pytest.raises(LollopError, match=f"{key} must be"):
                field.convert(past)


def written(text):
    Path("mine.toml").write_text(text)
    return "mine.toml"


def grid(count):
    return f'preset = "walker"\nreplicates = 1\n[grid]\npopulation = {list(range(1, count + 1))}'


def blocks(text):
    return world_of("blocks").from_text(f"world blocks\n{text}", "mine")


def archive(cells):
    axes = [f"height 0 1 {cells}", "points 0 1 1"]
    return load_settings("thesis", {"selection": {"scheme": "map-elites", "axes": axes}})


def map_of(rows):
    return load_settings("polyminis", {"scenario.map": "\n".join(rows)})


def time_steps(preset):
    return lambda n: load_settings(preset, {"physics": {"seconds": n / 1e4, "time_step": 1e-4}})


LIMITS = {
    "text": (4 << 20, lambda n: read_text(Path(written("#" * n)))),
    "formula length": (2000, lambda n: Formula("a".ljust(n), ["a"])),
    "formula depth": (200, lambda n: Formula("-" * n + "a", ["a"])),
    "springs steps": (10**7, time_steps("thesis")),
    "sticks steps": (10**7, time_steps("sticks")),
    "walker steps": (10**7, time_steps("walker")),
    "instructions": (10_000, lambda n: world_of("thesis").from_text("nop\n" * n, "mine")),
    "descriptions": (16, lambda n: blocks("".join(f"block {each} x\n" for each in range(n)))),
    "neurons of a block": (6, lambda n: blocks("block 0 x\n" + "neuron sum\n" * n)),
    "repeats": (8, lambda n: blocks(f"block 0 x repeat={n}")),
    "map width": (256, lambda n: map_of(["S".ljust(n, ".")])),
    "map height": (256, lambda n: map_of(["S", *"." * (n - 1)])),
    "archive": (100_000, archive),
    "conditions": (1000, lambda n: load_plan(written(grid(n)))),
    "replicates": (10_000, lambda n: load_plan(written(grid(1)), n)),
    "runs": (5000, lambda n: load_plan(written(grid(20)), n)),
    "racers": (50, lambda n: ViewOptions(["best"] * n).check()),
    "film": (45_000, lambda n: Animation(None, (64, 64), 0, n / 25, 1, None, None).times()),
    "threads": (1024, thread_count),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_the_last_that_is_taken(name):
    limit, attempt = LIMITS[name]
    attempt(limit)
    with pytest.raises(LollopError):
        attempt(limit + 1)


@pytest.mark.parametrize(("dtype", "most"), [("|u1", 2**30), ("|i1", 2**27), ("<f4", 2**27)])
def test_a_column_that_would_pass_a_gigabyte_in_memory_is_not_unpacked(dtype, most):
    with pytest.raises(ValueError, match="over the size limit"):
        columns.unpack(Column(dtype, [most + 1], zlib.compress(b"")))
    with pytest.raises(ValueError, match="reshape"):
        columns.unpack(Column(dtype, [most], zlib.compress(b"")))


@pytest.mark.parametrize(("size", "fault"), [(2**30, "cut short"), (2**30 + 1, "damaged")])
def test_a_declared_size_is_not_believed(size, fault):
    record = framing.encode(Kind.RUN, 1, "x" * 99)
    at = record.index(b"size") + 5
    Path("run").write_bytes(record[:at] + struct.pack(">I", size) + record[at + 4 : -1])
    with pytest.raises(LollopError, match=fault):
        lollop.open_run("run")


def test_a_record_past_the_limit_is_not_written(monkeypatch):
    monkeypatch.setattr(framing, "MAX_RECORD_BYTES", 102)
    framing.encode(Kind.RUN, 1, bytes(100))
    with pytest.raises(LollopError, match="the limit"):
        framing.encode(Kind.RUN, 1, bytes(101))


def test_a_manifest_is_read_only_so_far(monkeypatch):
    folder.store_plan(load_plan(written(grid(1))), Path())
    monkeypatch.setattr(folder, "MAX_MANIFEST_BYTES", Path("experiment.json").stat().st_size - 1)
    with pytest.raises(LollopError, match="damaged"):
        folder.read_plan(Path())
