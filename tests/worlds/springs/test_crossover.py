import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lollop
from lollop.errors import SettingError
from lollop.numerics.streams import Stream, stream_keys
from lollop.reading import SavedRun
from lollop.validation.verify import verify
from lollop.worlds.springs.crossover import CROSSOVER, cross
from lollop.worlds.springs.language import MAX_GENOME_LENGTH, Op, Parameter, instruction
from tests.samples import small_run, springs_world

CROSSING = {"selection.crossover": 0.5, "mutation.crossover": True}
FIRST_RELEASES_DIGEST = "9d1a49743259de4e3474bb54fdb903ff205b866efad77534270e5bdced45ca91"
NUMBERS = st.lists(st.integers(0, 5), max_size=12)


def genome(*numbers):
    return b"".join(instruction(Op.SPLIT, Parameter.VECTOR, number / 100) for number in numbers)


def children(first, second):
    return {cross(first, second, Stream(key)).genome for key in range(200)}


@given(NUMBERS, NUMBERS, st.integers(0, 2**64 - 1))
def test_a_child_is_the_first_parents_start_and_the_seconds_end(first, second, key):
    child, ((kind, cut),) = cross(genome(*first), genome(*second), Stream(key))
    start = genome(*first[:cut])
    assert kind == CROSSOVER
    assert child in [start + genome(*second[place:]) for place in range(len(second) + 1)]
    assert cross(genome(*first), genome(*first), Stream(key)).genome == genome(*first)


def test_relatives_are_cut_at_an_instruction_that_they_share():
    found = children(genome(10, 11, 12, 1, 13, 2), genome(1, 20, 21, 2, 22))
    assert found == {genome(10, 11, 12, 1, 20, 21, 2, 22), genome(10, 11, 12, 1, 13, 2, 22)}


def test_strangers_are_cut_at_the_same_share_of_their_lengths():
    found = children(genome(1), genome(20, 21))
    assert found == {genome(20, 21), genome(21), genome(1, 21), genome(1)}


def test_a_child_is_never_longer_than_a_genome_may_be():
    filler = MAX_GENOME_LENGTH - 1
    child = cross(genome(2) * filler + genome(1), genome(1) + genome(3) * filler, Stream(0))
    assert child.genome == genome(2) * filler + genome(1)


def test_births_with_one_parent_are_the_same_with_and_without_the_setting():
    keys, lone = stream_keys(0, "test", np.arange(50)), [[genome(1, 2, 3)]] * 50
    expected = springs_world().breed(lone, keys)
    found = springs_world(mutation={"crossover": True}).breed(lone, keys)
    assert found.genomes == expected.genomes
    assert found.mutations.by_birth() == expected.mutations.by_birth()


def test_a_run_records_its_crossovers_and_verifies_and_resumes(tmp_path):
    whole = small_run(tmp_path / "whole.msgpack", 8, threads=2, **CROSSING)
    part = small_run(tmp_path / "part.msgpack", 4, **CROSSING)
    assert lollop.resume(part.path, generations=8, threads=1).digest == whole.digest
    assert not verify(whole.path, 5, 1).problems
    run = SavedRun(whole.path)
    everyone = [run.individual(number) for number in range(run.born_by())]
    crossed = [one.id for one in everyone if "crossover" in dict(one.mutations)]
    assert crossed == [one.id for one in everyone if len(one.parents) == 2]
    assert len(crossed) == whole.statistics()["crossover_count"].sum() > 40
    assert not run.warnings()


def test_without_the_setting_mates_are_ignored_as_in_the_first_release_but_with_a_warning(tmp_path):
    run = small_run(tmp_path / "old.msgpack", 4, **{"selection.crossover": 0.5})
    assert run.digest == FIRST_RELEASES_DIGEST
    (warning,) = SavedRun(run.path).warnings()
    assert "mutation.crossover = true" in warning
    with pytest.raises(SettingError, match=r"keeps its mutation.crossover.*--from"):
        lollop.resume(run.path, generations=6, settings={"mutation.crossover": True})
    lollop.resume(run.path, generations=6, settings={"selection.crossover": 0})
    assert not SavedRun(run.path).warnings()
    problem = lollop.Problem("quick")
    with pytest.warns(UserWarning, match="mutation.crossover = true"):
        problem.cross(problem.random(1), problem.random(1))


def test_the_setting_warns_if_no_birth_has_a_second_parent(tmp_path):
    run = small_run(tmp_path / "lone.msgpack", 1, **{"mutation.crossover": True})
    assert "Set selection.crossover above 0" in " ".join(SavedRun(run.path).warnings())
