import numpy as np

from lollop.worlds.interface import Pull
from lollop.worlds.status import Status
from tests.samples import world_of

STILL = "world polyminis\ncell - 8 0 0 14\n"


def test_a_huge_trait_is_kept_and_is_no_failure():
    scenario = {"steps": 100_000, "stop_after": 0}
    world = world_of("polyminis", scenario=scenario, energy={"cell_cost": 1000})
    genome = world.from_text("cell r 8 0 0 14\n" * 12, "mine")
    column = [trait.name for trait in world.traits].index("energy")
    for results in (world.evaluate([genome], None, 1).clean, world.start(genome).finish()):
        assert results.status.tolist() == [Status.OK]
        assert results.traits[0, column] == 1.2e9


def test_a_drag_takes_one_square_a_step_and_a_snapshot_undoes_it():
    world = world_of("polyminis")
    simulation = world.start(world.from_text(STILL, "mine"))
    start, saved = simulation.center(), simulation.snapshot()
    simulation.tug(Pull(0, simulation.frame().handles[0] + (3, 0, 0)))
    shifts = []
    for _ in range(5):
        simulation.advance(1)
        shifts.append((simulation.center() - start)[0])
    assert shifts == [1, 2, 3, 3, 3]
    simulation.restore(saved)
    np.testing.assert_array_equal(simulation.center(), start)
