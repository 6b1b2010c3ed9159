"""The sticks world's settings. The text gives no values, so all are ours."""

from typing import Annotated

from msgspec import field

from lollop.errors import InputError, SettingError
from lollop.schema import Table, about
from lollop.text import choose
from lollop.worlds.checks import check_ranges, count_steps
from lollop.worlds.genes import Breeding

MAX_PARTS = 12  # a genome has genes for this many
EMBRYOLOGIES = ("fine", "constrained", "chain")
STIMULI = ("none", "target", "inner-ear")

_Parts = Annotated[int, about("parts", ge=1, le=MAX_PARTS)]
_Length = Annotated[float, about("m", ge=0, le=10)]
_Radius = Annotated[float, about("m", ge=0.005, le=1)]
_Frequency = Annotated[float, about("Hz", ge=0, le=10)]


class Body(Table):
    embryology: Annotated[str, about(f"How genes make a body: {', '.join(EMBRYOLOGIES)}.")] = "fine"
    flat: Annotated[bool, about("Build and move in one upright plane.")] = False
    parts: Annotated[
        tuple[_Parts, _Parts], about("The fewest (not if constrained) and the most.")
    ] = (4, 10)
    length: Annotated[tuple[_Length, _Length], about("Of a part, from and to, in m.")] = (0.2, 0.7)
    radius: Annotated[tuple[_Radius, _Radius], about("Of a part, from and to, in m.")] = (
        0.03,
        0.03,
    )
    bend: Annotated[float, about("The most that a joint is bent at rest, in °.", ge=0, le=180)] = (
        120.0
    )
    density: Annotated[float, about("In kg/m³.", ge=1, le=100_000)] = 1000.0


class Motor(Table):
    frequency: Annotated[tuple[_Frequency, _Frequency], about("From and to, in Hz.")] = (0.4, 1.0)
    amplitude: Annotated[float, about("The most that a joint swings, in °.", ge=0, le=180)] = 30.0
    warm_up: Annotated[float, about("Seconds in which the swing grows from 0.", gt=0, le=1000)] = (
        1.5
    )


class Senses(Table):
    stimulus: Annotated[str, about(f"What joints respond to: {', '.join(STIMULI)}.")] = "none"
    amplitude: Annotated[float, about("The most it changes a swing, as a share.", ge=0, le=10)] = (
        1.0
    )
    phase: Annotated[float, about("The most it shifts a swing, in °.", ge=0, le=360)] = 60.0
    bend: Annotated[float, about("The most it bends a joint, in °.", ge=0, le=180)] = 30.0
    lag: Annotated[float, about("Seconds that a sense takes to follow.", gt=0, le=100)] = 0.2
    lead: Annotated[
        float, about("The most seconds of turning that the inner ear adds to tilt.", ge=0, le=10)
    ] = 0.4


class Target(Table):
    start: Annotated[float, about("How far off it starts, in m.", ge=0, le=1000)] = 2.0
    speed: Annotated[float, about("At which it moves away, in m/s.", ge=0, le=100)] = 0.15
    weave: Annotated[float, about("How far it goes to each side, in m.", ge=0, le=1000)] = 4.0
    period: Annotated[float, about("Of its weaving, in s.", gt=0, le=100_000)] = 30.0


class Physics(Table):
    seconds: Annotated[float, about("Length of an evaluation, in s.", gt=0, le=100_000)] = 30.0
    time_step: Annotated[float, about("Length of a step, in s.", ge=1e-5, le=0.1)] = 0.01
    settling: Annotated[
        float, about("Seconds before measuring starts; half the evaluation at most.", ge=0, le=1000)
    ] = 2.0
    gravity: Annotated[float, about("In m/s².", ge=0, le=1000)] = 9.8
    friction: Annotated[float, about("Coulomb's coefficient on the ground.", ge=0, le=10)] = 1.0
    drop: Annotated[
        float, about("Height of its lowest point at the start, in m.", ge=0, le=1e4)
    ] = 0.0
    iterations: Annotated[int, about("Passes over the contacts in a step.", ge=1, le=200)] = 4
    water: Annotated[bool, about("Float in water, with no gravity and no ground.")] = False
    water_density: Annotated[float, about("In kg/m³.", ge=0, le=100_000)] = 1000.0
    drag_across: Annotated[float, about("Drag coefficient across a part.", ge=0, le=100)] = 1.2
    drag_along: Annotated[float, about("Drag coefficient along a part.", ge=0, le=100)] = 0.03


class SticksSettings(Table):
    body: Body = field(default_factory=Body)
    motor: Motor = field(default_factory=Motor)
    senses: Senses = field(default_factory=Senses)
    target: Target = field(default_factory=Target)
    physics: Physics = field(default_factory=Physics)
    breeding: Breeding = field(default_factory=Breeding)

    def __post_init__(self) -> None:
        count_steps(self.physics.seconds, self.physics.time_step)
        self.body.embryology = _chosen("body.embryology", self.body.embryology, EMBRYOLOGIES)
        self.senses.stimulus = _chosen("senses.stimulus", self.senses.stimulus, STIMULI)
        body = self.body
        ranges = {"body.parts": body.parts, "body.length": body.length, "body.radius": body.radius}
        check_ranges(ranges | {"motor.frequency": self.motor.frequency})
        if body.embryology == "constrained" and body.parts[1] < 4:
            raise SettingError(
                "A constrained body has 4 parts or more. Raise body.parts.",
                "body.parts",
                "body.embryology",
            )


def _chosen(key: str, name: str, options: tuple[str, ...]) -> str:
    try:
        return choose(name, options, key.rpartition(".")[2])
    except InputError as error:
        raise SettingError(str(error), key) from None
