import numba
import numpy as np
import pytest

from lollop.numerics import draws
from lollop.numerics.streams import Stream, stream_keys
from lollop.settings.resolve import load_settings
from lollop.worlds.polyminis.settings import MUTATION_KINDS
from tests.reference.polyminis import read_brain

QUIET = {"breeding.flips": 0, "breeding.weights": 0, "breeding.resize": 0}
SMALL = "color 1 1 1\ncell - 8 0 0 0\nneuron 1 1 1 1 1 -> 1\nbiases 1"
LARGE = "color 2 2 2\ncell r 8 0 0 0\ncell - 8 0 0 2\nneuron 2 2 2 2 2 -> 2 2\nbiases 2 2"


def brood(texts, changes, count=600):
    world = load_settings("polyminis", QUIET | changes).make_world()
    parents = [world.from_text(text, "") for text in texts]
    genomes, mutations = world.breed([parents] * count, stream_keys(0, "test", np.arange(count)))
    named = [[(MUTATION_KINDS[kind], place) for kind, place in own] for own in mutations.by_birth()]
    return parents, list(zip(genomes, named, strict=True))


def body(genome):
    return genome[5 : 5 + int.from_bytes(genome[:2], "little")]


def weights(genome):
    neurons, biases = read_brain(genome)
    return [w for bias, ins, outs in neurons for w in (bias, *ins, *outs)] + biases


def test_without_mutation_one_parent_is_copied():
    (parent,), children = brood([LARGE], {})
    assert children == [(parent, [])] * 600


def test_a_splice_is_a_head_of_the_first_and_a_tail_of_the_second():
    (first, second), children = brood([SMALL, LARGE], {})
    cuts = set()
    for child, ((kind, place), *_) in children:
        head, tail = body(child)[: place - 5], body(child)[place - 5 :]
        assert (kind, body(first).startswith(head), body(second).endswith(tail)) == (
            "splice",
            True,
            True,
        )
        cuts.add((len(head), len(tail)))
    assert cuts == {(a, b) for a in range(7) for b in range(10) if a + b >= 3}


@pytest.mark.parametrize("grafting", [False, True])
def test_a_brain_is_one_parent_s_and_new_weights_are_small_or_grafted(grafting):
    _, children = brood([SMALL, LARGE], {"breeding.grafting": grafting})
    swapped, grown = 0, []
    for child, mutations in children:
        other = "other_brain" in dict(mutations)
        swapped += other
        ((bias, inputs, outputs),), biases = read_brain(child)
        assert {bias, *inputs, *outputs[:1], *biases[:1]} == {2 if other else 1}
        grown += [] if other else outputs[1:2] + biases[1:2]
    assert swapped == pytest.approx(300, abs=45)
    assert len(grown) > 20
    assert set(grown) == {2} if grafting else 0.03 < max(map(abs, grown)) <= 0.05


def test_flips_and_weight_changes_come_at_their_rates_and_where_they_are_said_to():
    rates = {"breeding.flips": 1.5, "breeding.weights": 2, "breeding.weight_step": 0.25}
    (parent,), children = brood([LARGE + "\nspare" + " 9" * 60], rates)
    kinds = [kind for _, mutations in children for kind, _ in mutations]
    assert [kinds.count("flip") / 600, kinds.count("weight") / 600] == pytest.approx(
        [1.5, 2], rel=0.1
    )
    for child, mutations in children:
        changed = {
            5 + n for n, (a, b) in enumerate(zip(body(parent), body(child), strict=True)) if a != b
        }
        assert changed <= {place for kind, place in mutations if kind == "flip"}
        if len(child) == len(parent):
            change = np.abs(np.subtract(weights(child), weights(parent))).sum()
            assert change <= 0.25 * len(mutations)
    assert sum(body(child) != body(parent) for child, _ in children) > 400


def test_the_hidden_layer_grows_and_shrinks_within_its_limits():
    def sizes(neurons):
        text = "cell - 8 0 0 0\n" + "neuron 1 1 1 1 1 -> 1\n" * neurons
        limits = {"breeding.resize": 1, "limits.hidden": 3, "founders.hidden": 1}
        return {len(read_brain(child)[0]) for child, _ in brood([text], limits, 40)[1]}

    assert [sizes(1), sizes(2), sizes(3)] == [{1, 2}, {1, 3}, {2, 3}]


def test_kernels_draw_the_same_numbers_as_streams():

    state, stream = np.array([2**64 - 5], np.uint64), Stream(2**64 - 5)
    draw = numba.njit(lambda state: draws.uniform(state))
    assert [draw(state) for _ in range(5)] == [stream.uniform() for _ in range(5)]


def test_each_birth_draws_one_step_size_for_all_its_weights():
    rates = {"breeding.weights": 40, "breeding.weight_step": 1, "breeding.step_halvings": 7}
    neurons = "\nneuron 0 0 0 0 0 -> 0 0" * 11
    (parent,), children = brood([LARGE.replace("\nbiases", neurons + "\nbiases")], rates)
    largest = [np.abs(np.subtract(weights(child), weights(parent))).max() for child, _ in children]
    # Two changes may fall on one weight, so the largest change is a little above the step.
    halvings = np.clip(np.ceil(-np.log2(largest)), 0, 7).astype(int)
    assert np.bincount(halvings) == pytest.approx([75] * 8, abs=35)


def test_a_lone_parent_s_body_grows_and_shrinks_by_a_splice_with_itself():
    (parent,), children = brood([LARGE], {"breeding.self_splice": 0.5})
    spliced = [child for child, mutations in children if mutations]
    assert len(spliced) == pytest.approx(300, abs=45)
    assert min(map(len, map(body, spliced))) < len(body(parent)) < max(map(len, map(body, spliced)))
    assert all(set(body(child)) <= set(body(parent)) for child in spliced)
