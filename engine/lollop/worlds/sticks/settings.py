"""The sticks world's settings. Ventrella gives no values, so the defaults are lollop's."""

from typing import Annotated

from msgspec import field

from lollop.errors import SettingError
from lollop.schema import Table, about
from lollop.tasks.table import Task
from lollop.worlds.genes import Breeding
from lollop.worlds.setting_checks import check_ranges, chosen, count_steps

MAX_PARTS = 12  # a genome has genes for this many
EMBRYOLOGIES = ("fine", "constrained", "chain", "forked")
STIMULI = ("none", "target", "inner-ear", "canals")

_Parts = Annotated[int, about("parts", ge=1, le=MAX_PARTS)]
_Length = Annotated[float, about("m", ge=0, le=10)]
_Radius = Annotated[float, about("m", ge=0.005, le=1)]
_Frequency = Annotated[float, about("Hz", ge=0, le=10)]


class StickBody(Table):
    embryology: Annotated[str, about(f"How genes make a body: {', '.join(EMBRYOLOGIES)}.")] = "fine"
    flat: Annotated[bool, about("Build and move in one upright plane.")] = False
    parts: Annotated[
        tuple[_Parts, _Parts], about("The fewest parts (unless constrained) and the most.")
    ] = (4, 10)
    length: Annotated[tuple[_Length, _Length], about("Range of part lengths, in m.")] = (0.2, 0.7)
    radius: Annotated[tuple[_Radius, _Radius], about("Range of part radii, in m.")] = (0.03, 0.03)
    bend: Annotated[float, about("A joint's largest rest angle, in °.", ge=0, le=180)] = 120.0
    density: Annotated[float, about("Density of a part, in kg/m³.", ge=1, le=100_000)] = 1000.0
    pairs: Annotated[int, about("The most pairs of limbs, if constrained.", ge=1, le=4)] = 4
    upright: Annotated[
        bool, about("If constrained: limbs hang down, and the body starts balanced on them.")
    ] = False


class StickMotor(Table):
    frequency: Annotated[tuple[_Frequency, _Frequency], about("Joints' range, in Hz.")] = (0.4, 1.0)
    amplitude: Annotated[float, about("The most that a joint swings, in °.", ge=0, le=180)] = 30.0
    warm_up: Annotated[float, about("Seconds until joints swing fully.", gt=0, le=1000)] = 1.5
    strength: Annotated[
        float, about("A joint's most torque about each axis, in N m; 0 is no limit.", ge=0, le=1e6)
    ] = 0.0


class StickSenses(Table):
    stimulus: Annotated[str, about(f"What joints respond to: {', '.join(STIMULI)}.")] = "none"
    amplitude: Annotated[float, about("A sense's largest gain on a swing.", ge=0, le=10)] = 1.0
    phase: Annotated[float, about("A sense's largest phase shift, in °.", ge=0, le=360)] = 60.0
    bend: Annotated[float, about("A sense's largest bend of a joint, in °.", ge=0, le=180)] = 30.0
    lag: Annotated[float, about("Seconds that a sense takes to follow.", gt=0, le=100)] = 0.2
    lead: Annotated[
        float, about("The most seconds of turning that the inner ear adds to tilt.", ge=0, le=10)
    ] = 0.4
    from_birth: Annotated[bool, about("Senses bend joints fully even during the warm-up.")] = False


class MovingTarget(Table):
    start: Annotated[float, about("The target's distance at the start, in m.", ge=0, le=1000)] = 2.0
    speed: Annotated[float, about("The target's speed away, in m/s.", ge=0, le=100)] = 0.15
    weave: Annotated[float, about("The target's swerve to each side, in m.", ge=0, le=1000)] = 4.0
    period: Annotated[float, about("Period of that swerving, in s.", gt=0, le=100_000)] = 30.0


class StickPhysics(Table):
    seconds: Annotated[float, about("Length of an evaluation, in s.", gt=0, le=100_000)] = 30.0
    time_step: Annotated[float, about("Length of a step, in s.", ge=1e-5, le=0.1)] = 0.01
    settling: Annotated[
        float, about("Seconds before measuring starts; half the evaluation at most.", ge=0, le=1000)
    ] = 2.0
    gravity: Annotated[float, about("Gravity, in m/s².", ge=0, le=1000)] = 9.8
    friction: Annotated[float, about("Coulomb's coefficient on the ground.", ge=0, le=10)] = 1.0
    bounce: Annotated[
        float, about("The share of its speed with which a part rebounds.", ge=0, le=1)
    ] = 0.0
    drop: Annotated[float, about("The body's starting height, in m.", ge=0, le=1e4)] = 0.0
    iterations: Annotated[int, about("Passes over the contacts in a step.", ge=1, le=200)] = 4
    spin_limit: Annotated[
        float,
        about("A body that spins faster has diverged; in rad/s, or 0 for none.", ge=0, le=1e6),
    ] = 0.0
    water: Annotated[bool, about("Float in water, with no gravity and no ground.")] = False
    water_density: Annotated[float, about("Density of water, in kg/m³.", ge=0, le=100_000)] = 1000.0
    drag_across: Annotated[float, about("Drag coefficient across a part.", ge=0, le=100)] = 1.2
    drag_along: Annotated[float, about("Drag coefficient along a part.", ge=0, le=100)] = 0.03


class SticksSettings(Table):
    body: StickBody = field(default_factory=StickBody)
    motor: StickMotor = field(default_factory=StickMotor)
    senses: StickSenses = field(default_factory=StickSenses)
    target: MovingTarget = field(default_factory=MovingTarget)
    physics: StickPhysics = field(default_factory=StickPhysics)
    breeding: Breeding = field(default_factory=Breeding)
    task: Task | None = None

    def __post_init__(self) -> None:
        count_steps(self.physics.seconds, self.physics.time_step)
        self.body.embryology = chosen("body.embryology", self.body.embryology, EMBRYOLOGIES)
        self.senses.stimulus = chosen("senses.stimulus", self.senses.stimulus, STIMULI)
        body = self.body
        ranges = {"body.parts": body.parts, "body.length": body.length, "body.radius": body.radius}
        check_ranges(ranges | {"motor.frequency": self.motor.frequency})
        if body.embryology == "constrained" and body.parts[1] < 4:
            raise SettingError(
                "A constrained body has 4 parts or more. Raise body.parts.",
                "body.parts",
                "body.embryology",
            )
        if body.upright and body.embryology != "constrained":
            raise SettingError(
                "Only a constrained body has limbs to stand on. Change body.embryology.",
                *("body.upright", "body.embryology"),
            )
        if self.task and self.physics.water:
            raise SettingError(
                "A task needs ground, and sticks in water have none. Choose a preset on land.",
                *("physics.water", "task.name", "task"),
            )
