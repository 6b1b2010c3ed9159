import errno
import os
import shutil
from pathlib import Path

import msgpack
import numpy as np
import pytest

import lollop
from lollop.errors import DamagedFileError, ForeignFileError, SaveError, TooNewError
from lollop.store import columns, framing
from lollop.store.framing import Kind
from lollop.store.reader import RunReader
from lollop.store.records import Column
from lollop.validation.verify import verify
from tests.samples import small_run


def record_ends(path):
    with Path(path).open("rb") as file:
        unpacker = msgpack.Unpacker(file)
        return [(record["lollop"], unpacker.tell()) for record in unpacker]


@pytest.fixture
def tiny():
    """A header, two generations, a change and a third generation."""
    lollop.evolve(seed=1, population=2, generations=2, out="tiny")
    return lollop.resume("tiny", generations=3)


def test_any_msgpack_reader_can_walk_it(tiny):
    kinds = [kind for kind, _ in record_ends("tiny")]
    assert kinds == ["run", "generation", "generation", "change", "generation"]


@pytest.mark.parametrize("zeros", [0, 5000], ids=["cut", "zeros"])
def test_cut_at_any_byte_it_opens_to_its_last_whole_generation(tiny, zeros):
    ends = record_ends("tiny")
    for size in reversed(range(ends[-1][1])):
        os.truncate("tiny", size)
        os.truncate("tiny", size + zeros)
        if size >= ends[0][1]:
            reader = RunReader(tiny.path)
            assert reader.generations == sum(k == "generation" and e <= size for k, e in ends)
            assert not reader.damaged
        elif not zeros:
            with pytest.raises(DamagedFileError, match=r"cut short|empty"):
                RunReader(tiny.path)


def test_a_change_to_any_byte_is_reported_with_its_generation(tiny):
    ends, data = record_ends("tiny"), tiny.path.read_bytes()
    with tiny.path.open("r+b", buffering=0) as file:
        for place in range(ends[0][1], len(data)):
            os.pwrite(file.fileno(), bytes([data[place] ^ 0x10]), place)
            whole = sum(kind == "generation" and end <= place for kind, end in ends)
            assert f"damaged at generation {whole};" in RunReader(tiny.path).damage
            os.pwrite(file.fileno(), data[place : place + 1], place)


def test_a_torn_tail_is_cut_off_on_resume(finished):
    data = finished.path.read_bytes()
    Path("torn").write_bytes(data[: len(data) * 9 // 10] + bytes(100_000))
    assert lollop.resume("torn").digest == finished.digest
    assert RunReader(Path("torn")).torn_bytes == 0


def test_damage_is_cut_only_with_force(finished, cli):
    data = bytearray(finished.path.read_bytes())
    data[record_ends(finished.path)[55][1] + 500] ^= 1
    Path("hurt").write_bytes(data)
    with pytest.warns(UserWarning, match="damaged at generation 55"):
        assert lollop.open_run("hurt").genome() == finished.genome("best@54")
    assert cli("verify", "hurt").status == 1
    refusal = cli("resume", "hurt")
    assert (refusal.status, "--force" in refusal.err) == (2, True)
    assert Path("hurt").read_bytes() == data
    assert cli("resume", "hurt", "--force").status == 0
    assert lollop.open_run("hurt").digest == finished.digest


def test_foreign_and_too_new_files_have_their_own_errors():
    Path("foreign").write_bytes(msgpack.packb({"format": 1}))
    with pytest.raises(ForeignFileError, match="not a lollop run"):
        lollop.open_run("foreign")
    Path("new").write_bytes(framing.encode(Kind.RUN, framing.FORMAT_VERSION + 1, "anything"))
    with pytest.raises(TooNewError, match="Upgrade"):
        lollop.open_run("new")


@pytest.mark.parametrize(("call", "code"), [("pwrite", errno.ENOSPC), ("fsync", errno.EDQUOT)])
def test_a_full_disk_costs_only_the_generation_in_progress(call, code, monkeypatch):
    whole = small_run("whole", 6)
    small_run("run", 3)
    real, calls = getattr(os, call), []

    def failing(fd, *rest):
        is_the_run = os.path.samestat(os.fstat(fd), Path("run").stat())
        calls.append(is_the_run)
        if not is_the_run or sum(calls) < 4:
            return real(fd, *rest)
        if rest:
            real(fd, rest[0][:100], rest[1])
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch, pytest.raises(SaveError, match="disk is full"):
        patch.setattr(os, call, failing)
        lollop.resume("run", generations=6)
    assert 3 < lollop.open_run("run").generations < 6
    assert lollop.resume("run").digest == whole.digest


def test_reading_writes_nothing(finished, cli, saves):
    saves.mkdir()
    shutil.copy(finished.path, saves)
    for command in (["ls"], ["show", "whole"], ["show", "whole", "3"], ["verify", "whole"]):
        assert cli(*command).status == 0
    assert [path.name for path in saves.iterdir()] == ["whole.msgpack"]
    assert (saves / "whole.msgpack").read_bytes() == finished.path.read_bytes()


@pytest.mark.parametrize(
    ("column", "fault"),
    [
        ("clean.traits", "digest is wrong"),
        ("edits.inserted", "digest is wrong"),
        ("members.fitness", "fitness does not follow"),
        ("snapshot.data", "stored genomes differ"),
    ],
)
def test_verify_sees_through_a_right_checksum(finished, column, fault):
    record = RunReader(finished.path).record(49)
    record.columns[column] = columns.pack(columns.unpack(record.columns[column]) + 1)
    before = finished.path.read_bytes()[: record_ends(finished.path)[49][1]]
    Path("altered").write_bytes(before + framing.encode(Kind.GENERATION, 49, record))
    (problem,) = verify(Path("altered"), 0, 1).problems
    assert "generation 49" in problem
    assert fault in problem


def test_a_header_whose_traits_are_not_its_world_s_is_damage(tiny, cli):
    header = RunReader(tiny.path).header
    header.traits["wings"] = ""
    rest = tiny.path.read_bytes()[record_ends("tiny")[0][1] : record_ends("tiny")[2][1]]
    Path("altered").write_bytes(framing.encode(Kind.RUN, 1, header) + rest)
    assert "its traits are not" in cli("verify", "altered").out
    assert "its traits are not" in cli("resume", "altered", "--generations=4").err


def test_a_replay_that_differs_says_so(finished, monkeypatch, cli):
    from lollop.worlds.springs import physics

    real = physics.kernel_constants
    monkeypatch.setattr(
        physics, "kernel_constants", lambda p: real(p)._replace(bounce=np.float32(0.41))
    )
    verified, replayed = cli("verify", finished.path), cli("simulate", finished.path)
    assert (verified.status, "does not repeat" in verified.out) == (1, True)
    assert (replayed.status, "DIFFERS" in replayed.err) == (1, True)
    with pytest.warns(UserWarning, match="differs from the record"):
        finished.simulate()


@pytest.mark.parametrize(
    "column",
    [
        Column("|O", [1], b""),
        Column("<f8", [2**40], b""),
        Column("<f8", [3], b"not zlib"),
        Column("|u1", [3], columns.pack(np.zeros(10**6, np.uint8)).data),
    ],
)
def test_a_column_must_be_what_it_declares(column):
    with pytest.raises(ValueError, match=r"column|reshape"):
        columns.unpack(column)
