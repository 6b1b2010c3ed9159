"""The walkers world's settings. Ventrella gives no values, so the defaults are lollop's."""

from typing import Annotated

from msgspec import field

from lollop.schema import Table, about
from lollop.worlds.genes import Breeding
from lollop.worlds.setting_checks import count_steps


class WalkerBody(Table):
    leg: Annotated[float, about("Length of a leg at rest, in m.", ge=0.01, le=100)] = 1.0
    head_mass: Annotated[float, about("Mass of the head, in kg.", ge=0.001, le=1000)] = 1.0
    foot_mass: Annotated[float, about("Mass of a foot, in kg.", ge=0.001, le=1000)] = 0.08
    stiffness: Annotated[float, about("Stiffness of a leg, in N/m.", ge=0, le=1e6)] = 200.0
    damping: Annotated[float, about("Damping of a leg, in N s/m.", ge=0, le=1e4)] = 6.0


class WalkerMotor(Table):
    slowest: Annotated[float, about("Frequency of a gene of 0, in Hz.", ge=0, le=20)] = 0.8
    fastest: Annotated[float, about("Frequency of a gene of 1, in Hz.", ge=0, le=20)] = 2.0
    swing: Annotated[float, about("The most that a leg swings, as a slope.", ge=0, le=10)] = 0.5
    kick: Annotated[float, about("The largest share that a leg shortens.", ge=0, le=0.9)] = 0.2
    response: Annotated[float, about("The greatest gain from tilt.", ge=0, le=100)] = 2.0
    lead: Annotated[
        float, about("The most seconds of the head's speed that count as tilt.", ge=0, le=10)
    ] = 0.3
    stiffness: Annotated[float, about("Turns a leg to its aim, in N/radian.", ge=0, le=1e5)] = 30.0
    damping: Annotated[float, about("Damping of a leg's turning, in N s/m.", ge=0, le=1e4)] = 2.0
    strength: Annotated[float, about("The most force that turns a leg, in N.", ge=0, le=1e5)] = 3.0


class Desire(Table):
    pull: Annotated[float, about("Pull on the head per m to the food, in N.", ge=0, le=1e4)] = 1.0
    most: Annotated[float, about("The greatest pull on the head, in N.", ge=0, le=1e5)] = 1.5


class Food(Table):
    start: Annotated[float, about("The food's distance at the start, in m.", ge=0, le=1000)] = 3.0
    reach: Annotated[float, about("Nearer food is eaten; in m.", ge=0.01, le=100)] = 0.5
    pause: Annotated[float, about("The fewest seconds between meals.", ge=0, le=1000)] = 2.0
    repulsion: Annotated[
        float, about("The food's acceleration at 1 m, per meal so far, in m/s².", ge=0, le=1000)
    ] = 0.1
    drag: Annotated[float, about("Drag on the food, in 1/s.", ge=0, le=100)] = 2.0
    veer: Annotated[
        float,
        about("The angle at which the food flees, left and right by turns, in °.", ge=0, le=90),
    ] = 20.0


class Energy(Table):
    start: Annotated[float, about("Full energy, in seconds of kicking.", ge=0, le=1e6)] = 10.0
    meal: Annotated[float, about("Seconds that a meal restores.", ge=0, le=1e6)] = 6.0


class WalkerPhysics(Table):
    seconds: Annotated[float, about("Longest evaluation, in s.", gt=0, le=100_000)] = 60.0
    time_step: Annotated[float, about("Length of a step, in s.", ge=1e-5, le=0.1)] = 0.004
    gravity: Annotated[float, about("Gravity, in m/s².", ge=0, le=1000)] = 9.8
    friction: Annotated[float, about("Coulomb's coefficient on the ground.", ge=0, le=10)] = 1.2
    fallen: Annotated[
        float, about("Share of a leg's length below which the head has fallen.", ge=0, le=1)
    ] = 0.5


class WalkersSettings(Table):
    body: WalkerBody = field(default_factory=WalkerBody)
    motor: WalkerMotor = field(default_factory=WalkerMotor)
    desire: Desire = field(default_factory=Desire)
    food: Food = field(default_factory=Food)
    energy: Energy = field(default_factory=Energy)
    physics: WalkerPhysics = field(default_factory=WalkerPhysics)
    breeding: Breeding = field(default_factory=Breeding)

    def __post_init__(self) -> None:
        count_steps(self.physics.seconds, self.physics.time_step)
