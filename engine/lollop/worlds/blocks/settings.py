"""The blocks world's settings. The text gives no values, so all are ours."""

from typing import Annotated

from msgspec import field

from lollop.schema import Table, about
from lollop.worlds.checks import check_ranges, count_steps

_Side = Annotated[float, about("m", ge=0.01, le=10)]


class Legal(Table):
    blocks: Annotated[int, about("A body with more is too large.", ge=2, le=40)] = 10
    side: Annotated[tuple[_Side, _Side], about("Of a block, from and to, in m.")] = (0.04, 0.9)
    proportion: Annotated[
        float, about("The most for a block's longest side over its shortest.", ge=1, le=1000)
    ] = 8.0
    span: Annotated[float, about("A longer body is too large; in m.", ge=0.02, le=100)] = 2.5
    overlap: Annotated[float, about("The most that two blocks may, in m.", ge=0, le=100)] = 0.0


class Joints(Table):
    limit: Annotated[float, about("To each side, in °.", ge=1, le=80)] = 55.0
    strength: Annotated[
        float, about("Torque for each m³ of the smaller block, in N m.", ge=0, le=1e7)
    ] = 4000.0
    give: Annotated[float, about("The error that calls for all of it, in °.", ge=0.1, le=360)] = (
        25.0
    )
    speed: Annotated[float, about("At which damping takes all of it, in °/s.", ge=1, le=1e6)] = (
        300.0
    )
    inertia: Annotated[
        float, about("Seconds that a free joint takes to gather speed.", ge=0.001, le=10)
    ] = 0.03


class Brain(Table):
    interval: Annotated[float, about("Seconds between its steps.", ge=1e-4, le=10)] = 0.02
    fastest: Annotated[float, about("Frequency of any oscillator, in Hz.", ge=0, le=50)] = 1.5
    smoothing: Annotated[float, about("Seconds that a motor takes to follow.", ge=0, le=10)] = 0.08
    warm_up: Annotated[float, about("Seconds in which motors come to life.", gt=0, le=100)] = 1.0


class Light(Table):
    distance: Annotated[
        float, about("From the start, in m. With 0 there is none.", ge=0, le=1e4)
    ] = 0.0
    spread: Annotated[
        float, about("In °. Above 0 there are three trials: ahead, left, right.", ge=0, le=180)
    ] = 0.0


class Physics(Table):
    seconds: Annotated[float, about("Length of a trial, in s.", gt=0, le=100_000)] = 10.0
    time_step: Annotated[float, about("Length of a step, in s.", ge=1e-5, le=0.1)] = 0.01
    settling: Annotated[
        float, about("Seconds before measuring starts; half the trial at most.", ge=0, le=1000)
    ] = 2.0
    gravity: Annotated[float, about("In m/s².", ge=0, le=1000)] = 9.8
    friction: Annotated[float, about("Coulomb's coefficient.", ge=0.01, le=10)] = 1.0
    density: Annotated[float, about("Of a block, in kg/m³.", ge=1, le=100_000)] = 400.0
    water: Annotated[bool, about("Float in water, with no gravity and no ground.")] = False
    water_density: Annotated[float, about("In kg/m³.", ge=0, le=100_000)] = 1000.0
    self_collision: Annotated[bool, about("Blocks that share no joint collide.")] = True


class Breeding(Table):
    grafting: Annotated[float, about("Share of matings that graft, not cross.", ge=0, le=1)] = 0.5
    tuning: Annotated[float, about("Changes of a number in a child, on average.", ge=0, le=100)] = (
        3.0
    )
    rewiring: Annotated[float, about("Changes of its neurons, on average.", ge=0, le=100)] = 0.8
    reshaping: Annotated[float, about("Changes of its graph, on average.", ge=0, le=100)] = 0.4


class BlocksSettings(Table):
    legal: Legal = field(default_factory=Legal)
    joints: Joints = field(default_factory=Joints)
    brain: Brain = field(default_factory=Brain)
    light: Light = field(default_factory=Light)
    physics: Physics = field(default_factory=Physics)
    breeding: Breeding = field(default_factory=Breeding)

    def __post_init__(self) -> None:
        count_steps(self.physics.seconds, self.physics.time_step)
        check_ranges({"legal.side": self.legal.side})
