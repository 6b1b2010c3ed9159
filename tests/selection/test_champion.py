from itertools import pairwise

import numpy as np

import lollop
from lollop.store.history import History
from lollop.store.reader import RunReader


def test_a_share_are_mutants_of_the_best_which_keeps_its_slot_and_the_rest_are_random():
    settings = {"selection.scheme": "champion", "physics.seconds": 1}
    run = lollop.evolve("thesis", seed=1, generations=8, population=20, settings=settings)
    generations = list(History(RunReader(run.path)))
    for before, now in pairwise(generations[1:]):
        alive = before.members.alive
        best = before.living[before.members.jittered_fitness[alive].argmax()]
        assert now.parents[:, 0].tolist() == [best] * 6 + [-1] * 14
        assert len(now.living) == 20
    assert (np.diff([each.members.jittered_fitness.max() for each in generations]) >= 0).all()
    assert run.individuals()["genome_length"][-14:].min() > 0  # founders would be empty
