"""Is a champion real? It is simulated again under conditions that a true gait does not mind."""

import statistics
from operator import attrgetter

import numpy as np
from msgspec import Struct

from lollop.errors import InputError
from lollop.numerics.streams import stream_keys
from lollop.replay.subject import Subject
from lollop.settings.resolve import Settings
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, Gait, gait_name
from lollop.worlds.interface import Results
from lollop.worlds.status import Status

JITTERS = 10
KEPT = 0.5  # of its fitness, that it must keep
KEPT_UP = 0.25  # of its speed, that it must still have when given twice as long
NUDGE = 1e-6  # in a world without jitter: the share by which settings are disturbed
SPAN, STIR = 4.0, 0.25  # sizes: about a body's length, and the least that counts as travel
FLAGS = {
    "luck": "Under fresh jitter it keeps less than half of its fitness.",
    "integrator": "At half the time step it keeps less than half of its fitness.",
    "one-push": "It goes far at first, and then stops.",
    "unfolding": "It moves no farther than its own length, as by falling, and then stops.",
}


class Trial(Struct):
    """Medians over the jitters."""

    fitness: float
    gait: str
    speed: float  # m/s from birth to the end
    late_speed: float  # m/s along its path in the second half
    failures: float  # the share of the simulations whose status was not ok


class Audit(Struct):
    passes: bool
    verdict: str
    flags: list[str]
    clean: Trial
    fresh_jitter: Trial
    half_time_step: Trial
    twice_as_long: Trial


def can_audit(settings: Settings) -> bool:
    has_clock = {"physics.seconds", "physics.time_step"} <= set(settings.values)
    return has_clock and settings.make_world().has_gaits


def audit(subject: Subject, threads: int = 1) -> Audit:
    if not can_audit(subject.settings):
        raise InputError(
            "An audit is for worlds with physics. This one has no gaits, or no time step to vary."
        )
    settings = subject.settings.with_descriptors()
    seconds, step = (settings.values[f"physics.{key}"] for key in ("seconds", "time_step"))
    results = settings.make_evaluator().evaluate([subject.genome], None, 1).clean
    clean, fresh = _trial(results, settings), _jittered(subject, settings, threads)
    finer = _jittered(subject, settings.changed({"physics.time_step": step / 2}), threads)
    longer = _jittered(subject, settings.changed({"physics.seconds": 2 * seconds}), threads)

    own = _gait_columns(results)
    reach = float(own["gait_reach"][0])
    # One that chases something may rightly stop when it gets there.
    stops = longer.late_speed < KEPT_UP * fresh.speed and subject.start(False).frame().lure is None
    # Alone, it always comes first.
    merit = attrgetter("speed" if settings.formula.compares else "fitness")

    def loses(before: Trial, after: Trial) -> bool:
        # A failure scores 0, which a formula of negative values would take for a gain.
        if after.failures > 0.5 >= before.failures:
            return True
        return bool(merit(before) - merit(after) > (1 - KEPT) * abs(merit(before)))

    found = {
        "luck": loses(clean, fresh),
        "integrator": loses(fresh, finer),
        "one-push": stops and reach > SPAN,
        "unfolding": stops and STIR < reach <= SPAN,
    }
    flags = [flag for flag in FLAGS if found[flag]]
    verdict = ", ".join(flags) or ("passes" if results.ok[0] else Status(results.status[0]).label)
    return Audit(verdict == "passes", verdict, flags, clean, fresh, finer, longer)


def _jittered(subject: Subject, settings: Settings, threads: int) -> Trial:
    evaluator = settings.make_evaluator()
    world = evaluator.world
    if not world.disturbed_by:
        keys = stream_keys(subject.id, "audit", np.arange(JITTERS))
        results = evaluator.evaluate([subject.genome] * JITTERS, keys, threads).jittered
        return _trial(results, settings)
    tries = [
        settings.changed(
            {key: settings.values[key] * (1 - NUDGE * n) for key in world.disturbed_by}
        )
        for n in range(1, JITTERS + 1)
    ]
    parts = [each.make_evaluator().evaluate([subject.genome], None, 1).clean for each in tries]
    return _trial(Results.joined(parts), settings)


def _gait_columns(results: Results) -> dict[str, np.ndarray]:
    columns = results.traits[:, -len(GAIT_TRAITS) :].T
    return {trait.name: column for trait, column in zip(GAIT_TRAITS, columns, strict=True)}


def _trial(results: Results, settings: Settings) -> Trial:
    own, seconds = _gait_columns(results), settings.values["physics.seconds"]
    alone = [
        settings.formula(results.take(np.array([row])))[0] for row in range(len(results.status))
    ]
    return Trial(
        fitness=float(statistics.median(alone)),
        gait=gait_name(statistics.mode(own["gait"])) if results.ok.any() else Gait.STILL.label,
        speed=float(np.median(own["gait_reach"] * own["gait_size"])) / seconds,
        late_speed=float(np.median(own["gait_stride"] * own["gait_size"])) / (seconds / 2),
        failures=float(np.mean(~results.ok)),
    )
