from collections import Counter

import numpy as np
import pytest

from lollop.numerics.streams import stream_keys
from lollop.worlds.offspring import Child
from lollop.worlds.springs.language import DEFAULT_SET, INSTRUCTION, MAX_GENOME_LENGTH, Op
from lollop.worlds.springs.settings import MUTATION_KINDS
from tests.samples import springs_world


def offspring(text, count, **tables):
    world = springs_world(**tables)
    parent, keys = world.from_text(text, ""), stream_keys(0, "test", np.arange(count))
    genomes, mutations = world.breed([[parent]] * count, keys)
    return list(map(Child, genomes, mutations.by_birth()))


def only(kind):
    return {each: float(each == kind) for each in MUTATION_KINDS} | {"site_rate": 1}


def test_kinds_and_places_come_at_their_rates():
    mutations = [m for child in offspring("split(up)\n" * 9, 20_000) for m in child.mutations]
    places = Counter(mutation.place for mutation in mutations)
    assert [places[place] for place in range(9)] == pytest.approx([2000] * 9, rel=0.08)
    assert places[-1] == pytest.approx(100, rel=0.3)
    kinds = np.bincount([mutation.kind for mutation in mutations if mutation.place >= 0])
    assert kinds / kinds.sum() == pytest.approx([0.05, 0.05, 0.1, 0.4, 0.4], abs=0.01)


def test_an_empty_genome_gains_an_instruction_one_time_in_twenty():
    assert sum(bool(c.genome) for c in offspring("", 20_000)) == pytest.approx(1000, rel=0.1)


def test_what_each_kind_does():
    world, text = springs_world(), "push-d\ntop-d\n"

    def lines(kind):
        return world.to_text(offspring(text, 1, mutation=only(kind))[0].genome).splitlines()

    assert lines("duplication") == ["push-d", "push-d", "top-d", "top-d"]
    assert lines("deletion") == []
    assert lines("insertion")[1::2] == ["push-d", "top-d"]
    assert len(lines("replacement")) == 2
    assert not {"push-d", "top-d"} & set(lines("replacement"))
    assert lines("parameter") == ["push-d", "top-d"]


def test_a_nudge_scales_one_component_and_stays_in_range():
    children = offspring("split(0.5, 1, -1)", 3000, mutation=only("parameter"))
    ratios = np.array([INSTRUCTION.unpack(c.genome)[2:] for c in children]) / (0.5, 1, -1)
    nudged = ratios[(ratios == 1).sum(axis=1) >= 2]
    assert len(nudged) / 3000 == pytest.approx(0.65, abs=0.03)
    assert nudged.min(axis=0) == pytest.approx([1 / 1.1] * 3, abs=0.005)
    assert nudged.max(axis=0) == pytest.approx([1.1, 1, 1], abs=0.005)


def test_any_instruction_can_be_switched():
    language = {"enable": ["Loop"], "disable": ["split_dup", "merge"]}
    children = offspring("nop", 2000, mutation=only("replacement"), language=language)
    assert {c.genome[0] for c in children} == {*DEFAULT_SET, Op.LOOP} - {Op.SPLIT_DUP, Op.MERGE}


def test_growth_stops_at_the_length_limit():
    (child,) = offspring("nop\n" * (MAX_GENOME_LENGTH - 3), 1, mutation=only("duplication"))
    assert len(child.genome) == MAX_GENOME_LENGTH * INSTRUCTION.size
