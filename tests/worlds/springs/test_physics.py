import math

import numpy as np
import pytest

from lollop.numerics.streams import Stream
from lollop.worlds.springs.batch import SimdBatch
from lollop.worlds.springs.builder import SpringBody
from lollop.worlds.springs.compiled_model import compile_body
from lollop.worlds.springs.evaluation import CachingEvaluator
from lollop.worlds.springs.packing import BodyInput
from lollop.worlds.springs.settings import SpringsPhysics, SpringsSettings
from lollop.worlds.status import Status
from tests.reference import springs as twin
from tests.samples import CASES, FOUNDER, springs_world

BLOW_UP = "split(up)\nsplit(up)\n" + "add-line(0,0,0)\nadd-line(up)\n" * 1000


def body_of(points, ends=(), fluctuation=(0, 0, 0)):
    springs = len(ends)
    return SpringBody(
        np.array(points, float),
        np.array(ends, np.int64).reshape(-1, 2),
        np.full(springs, 9.8),
        np.tile(np.array(fluctuation, float), (springs, 1)),
    )


def random_body(rng):
    """With duplicate springs, springs to the same point, still ones and several waves."""
    points, springs = rng.integers(2, 12), rng.integers(1, 50)
    positions = rng.uniform(-1, 1, (points, 3))
    positions[:, 1] = np.maximum(positions[:, 1], 0)
    waves = rng.uniform(-1, 1, (4, 3)) * [[0], [1], [1], [1]]
    ends = rng.integers(0, points, (springs, 2))
    return SpringBody(
        positions, ends, rng.uniform(5, 10, springs), waves[rng.integers(0, 4, springs)]
    )


def start(body, **settings):
    physics = SpringsPhysics(**settings)
    return SimdBatch([BodyInput(compile_body(body, physics), None)], physics, 8)


def positions_after(body, steps, **settings):
    batch = start(body, **settings)
    batch.advance(steps)
    return batch.positions(0)


@pytest.mark.parametrize(
    "settings", [{}, {"half_step": False, "mass": 0.5}, {"gravity": (1.0, -5.0, -2.0)}]
)
def test_random_bodies_move_as_in_the_twin(settings):
    rng = np.random.default_rng(1)
    for body in [random_body(rng) for _ in range(40)]:
        expected = twin.simulate(body, 50, **settings)
        np.testing.assert_allclose(positions_after(body, 50, **settings), expected, atol=1e-4)


def test_long_runs_travel_as_far_as_in_the_twin():
    rng = np.random.default_rng(2)
    bodies = [random_body(rng) for _ in range(16)]

    def travel(run):
        return np.mean([np.linalg.norm((run(b, 1500) - b.points).mean(0)[::2]) for b in bodies])

    assert travel(positions_after) == pytest.approx(travel(twin.simulate), rel=0.15)


@pytest.mark.parametrize(("half_step", "g"), [(True, 4.9), (False, 9.8)])
def test_free_fall(half_step, g):
    height = positions_after(body_of([(0, 20, 0)]), 150, drag=0, half_step=half_step)[0, 1]
    assert 20 - height == pytest.approx(g * 1.5 * 1.51 / 2, rel=1e-5)  # Σ n = N (N + 1) / 2


def test_terminal_velocity():
    before, after = (positions_after(body_of([(0, 900, 0)]), n)[0, 1] for n in (3000, 3500))
    assert (before - after) / 5 == pytest.approx(math.sqrt(0.2 * 9.8 / 0.01), rel=1e-3)


def test_the_period_of_one_spring():
    # A wave with no rate holds the rest length at 1.045, so the spring starts squeezed.
    body = body_of([(0, 1, 0), (1, 1, 0)], [(0, 1)], (0.1, 0.5, 0))
    batch, stretch = start(body, gravity=(0, 0, 0), drag=0), []
    for _ in range(3000):
        batch.advance(1)
        stretch.append(np.ptp(batch.positions(0)[:, 0]) - 1.045)
    crossings = np.flatnonzero(np.diff(np.sign(stretch)) > 0)
    # The reduced mass is m / 2, and the half step doubles it.
    assert np.diff(crossings).mean() * 0.01 == pytest.approx(math.tau * (0.2 / 9.8) ** 0.5, 2e-3)


def test_the_oscillator_keeps_time_for_a_whole_evaluation():
    batch = start(body_of([(0, 0, 0), (1, 0, 0)], [(0, 1)], (1, 0.3, -0.9)))
    batch.finish()
    sine = batch.state.waves["sine"][0, 0]
    assert sine == pytest.approx(math.sin(-0.9 * 120 + 0.3 * math.pi), abs=1e-4)


@pytest.mark.parametrize(("static_friction", "moves"), [(2.0, False), (0.75, True)])
def test_a_resting_point_holds_against_a_small_force(static_friction, moves):
    settings = {"gravity": (1, -9.8, 0), "static_friction": static_friction}
    assert (positions_after(body_of([(0, 0, 0)]), 1, **settings)[0, 0] != 0) == moves


def test_the_origin_follows_a_body_that_has_gone_far():
    near = random_body(np.random.default_rng(4))
    drifts = []
    for shift in (0, 4096):
        batch = start(near._replace(points=np.round(near.points * 64) / 64))
        batch.state.points["position"][:, 0, 0] += shift
        batch.advance(256)
        assert abs(batch.state.points["position"][:, 0, 0]).max() < 8
        drifts.append(batch.positions(0)[:, 0].mean() - shift)
    assert drifts[1] == pytest.approx(drifts[0], abs=0.3)


def test_results_do_not_depend_on_batch_mates_width_or_threads():
    settings, world = SpringsSettings(physics=SpringsPhysics(seconds=10)), springs_world()
    texts = [path.read_text() for path in sorted(CASES.glob("*.genome"))] + [BLOW_UP]
    genomes = [world.from_text(text, "") for text in texts]
    genomes += world.breed(
        [[genomes[n % 12]] for n in range(40)], np.arange(40, dtype="u8")
    ).genomes
    keys = np.arange(len(genomes), dtype=np.uint64)
    alone = [
        CachingEvaluator(settings, 8).evaluate([g], keys[[n]], 1) for n, g in enumerate(genomes)
    ]
    for width, threads in ((8, 1), (16, 2), (4, 3)):
        together = CachingEvaluator(settings, width).evaluate(genomes, keys, threads)
        for kind in ("clean", "jittered"):
            rows, results = [getattr(each, kind) for each in alone], getattr(together, kind)
            assert results.traits.tobytes() == b"".join(row.traits.tobytes() for row in rows)
            assert results.status.tolist() == [row.status[0] for row in rows]
    assert (together.clean.traits != together.jittered.traits).any()


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("", Status.NOT_VIABLE),
        ("split(up)", Status.OK),
        ("split(up)\n" * 129, Status.TOO_LARGE),
        ("split(spring-constants)\n" * 4, Status.OUT_OF_BOUNDS),
        (BLOW_UP, Status.DIVERGED),
        (
            "split(up)\npush(spring-constants)\n" + "mult(stack-a)\n" * 8 + "split(stack-a)",
            Status.DIVERGED,
        ),
    ],
    ids=["empty", "point", "many", "wide", "stiff", "beyond-float32"],
)
def test_statuses_come_with_finite_traits_and_frames(text, status):
    world = springs_world(physics={"seconds": 5})
    simulation = world.start(world.from_text(text, ""))
    results = simulation.finish()
    assert results.status[0] == status
    assert np.isfinite(results.traits).all()
    assert np.isfinite(simulation.frame().layers["springs"].colors).all()


def test_a_simulation_ends_on_the_evaluation_however_it_is_scrubbed():
    world = springs_world(physics={"seconds": 10})
    genome = world.from_text(FOUNDER.read_text(), "")
    evaluated = world.evaluate([genome], np.array([5], np.uint64), 1).jittered
    simulation = world.start(genome, 5)
    simulation.advance(333)
    early, seen = simulation.snapshot(), simulation.frame()
    simulation.advance(600)
    simulation.restore(early)
    assert simulation.frame().time == pytest.approx(3.33)
    assert (simulation.frame().layers["points"].centers == seen.layers["points"].centers).all()
    while simulation.step < simulation.steps:
        simulation.advance(37)
    assert simulation.finish().traits.tobytes() == evaluated.traits.tobytes()


def test_each_distinct_body_is_measured_clean_once(monkeypatch):
    from lollop.worlds.springs import evaluation

    simulated, real = [], evaluation.simulate_all
    monkeypatch.setattr(
        evaluation,
        "simulate_all",
        lambda these, *rest: simulated.extend(these) or real(these, *rest),
    )
    world = springs_world(physics={"seconds": 1})
    genomes = [world.from_text(FOUNDER.read_text() + "nop\n" * n, "") for n in range(5)]
    for _ in range(3):
        world.evaluate(genomes, np.arange(5, dtype=np.uint64), 1)
    assert [item.jitter_key for item in simulated].count(None) == 1
    assert len(simulated) == 16


def test_the_cache_keeps_a_body_in_use_and_forgets_the_others():
    world = springs_world()
    evaluator, stream = world._evaluator, Stream(1)
    genomes = [world.mature_genome(stream) for _ in range(30)]
    kept, forgotten = evaluator.phenotypes(genomes[:2])
    for genome in genomes[2:]:
        assert evaluator.phenotypes([genomes[0], genome])[0] is kept
    (again,) = evaluator.phenotypes(genomes[1:2])
    assert again is not forgotten
    assert again.model == forgotten.model
