"""The cells world's settings. Chang gives few values, so nearly all defaults are lollop's."""

from typing import Annotated

from msgspec import field

from lollop.errors import SettingError
from lollop.schema import Table, about
from lollop.worlds.genes import Breeding
from lollop.worlds.setting_checks import check_ranges, count_steps

_Length = Annotated[float, about("m", ge=0.001, le=10)]
_Frames = Annotated[int, about("frames", ge=1, le=10_000)]
_Frequency = Annotated[float, about("Hz", ge=0, le=100)]


class Growth(Table):
    distance: Annotated[tuple[_Length, _Length], about("Range of cell gaps, in m.")] = (0.1, 0.26)
    divisions: Annotated[int, about("The most cells that one cell makes.", ge=1, le=20)] = 5
    stop: Annotated[float, about("Share of genes that stop growth.", ge=0, le=1)] = 0.15
    room: Annotated[float, about("The least gap between cells, in m.", ge=0.001, le=10)] = 0.09
    cohesion: Annotated[float, about("Nearer cells are joined, in m.", ge=0.001, le=10)] = 0.27
    depth: Annotated[int, about("The most rounds of cell division.", ge=1, le=50)] = 4
    cells: Annotated[int, about("The most cells that a body may have.", ge=1, le=5000)] = 400
    stop_at_limit: Annotated[
        bool, about("A body stops growing at growth.cells, and is not too large.")
    ] = False


class Nerves(Table):
    signal: Annotated[float, about("The charge that a synapse gives.", ge=0, le=1000)] = 1.0
    leak: Annotated[float, about("Share of a cell's charge lost in a frame.", ge=0, le=1)] = 0.01
    threshold: Annotated[float, about("The charge to fire, when rested.", ge=0, le=1000)] = 0.8
    rise: Annotated[float, about("Rise of the threshold on firing.", ge=0, le=1000)] = 1.0
    recovery: Annotated[float, about("Share of that rise lost in a frame.", ge=0, le=1)] = 0.2
    fatigue: Annotated[int, about("Frames after firing without response.", ge=0, le=10_000)] = 5
    learning: Annotated[float, about("Rate of Hebbian learning; 0 is none.", ge=0, le=1)] = 0.0
    patience: Annotated[
        int, about("Frames within which a muscle must fire; 0 is no limit.", ge=0, le=10**7)
    ] = 50


class Brain(Table):
    pairs: Annotated[
        int, about("Pairs of nerves with genes of their own; 0 is no brain.", ge=0, le=32)
    ] = 0
    frequency: Annotated[
        tuple[_Frequency, _Frequency], about("Range of the brain's rhythm, in Hz.")
    ] = (0.5, 4.0)
    weight: Annotated[float, about("The largest weight of a nerve's input.", ge=0, le=100)] = 3.0
    birth_share: Annotated[
        float, about("Share of births that change the brain, and not the body.", ge=0, le=1)
    ] = 0.5
    rate: Annotated[float, about("Chance that a brain's gene mutates.", ge=0, le=1)] = 0.1


class Muscles(Table):
    contraction: Annotated[float, about("Share by which springs shorten.", ge=0, le=0.9)] = 0.65
    contracting: Annotated[int, about("Frames that a contraction takes.", ge=1, le=10_000)] = 3
    relaxing: Annotated[
        tuple[_Frames, _Frames], about("Frames to relax: a gene's range, or twice the same.")
    ] = (6, 24)
    relay: Annotated[bool, about("Muscles pass signals on; unused with a brain.")] = True


class Sensors(Table):
    gain: Annotated[
        float, about("Charge in a frame, right at the light; unused with a brain.", ge=0, le=1000)
    ] = 0.3
    shade: Annotated[float, about("Radius of a cell's shadow, in m.", ge=0, le=10)] = 0.05
    compare_gain: Annotated[
        float,
        about("A gain that amplifies the differences between lit eyes; 0 is off.", ge=0, le=1e6),
    ] = 0.0
    blind: Annotated[bool, about("Sensors keep seeing what they saw at birth.")] = False
    pressure: Annotated[bool, about("A gene may make a sensor feel pressure.")] = False
    pressure_gain: Annotated[
        float, about("Charge in a frame, for each unit of squeeze.", ge=0, le=1000)
    ] = 3.0


class CellLight(Table):
    ahead: Annotated[float, about("The light's distance ahead, in m.", ge=-1e4, le=1e4)] = 100.0
    left: Annotated[float, about("The light's offset left, or up, in m.", ge=-1e4, le=1e4)] = 0.0
    range: Annotated[float, about("Distance that halves the light, in m.", ge=0.01, le=1e5)] = 150.0
    drift: Annotated[
        float,
        about("Sideways speed in m/s. Above 0, three trials: ahead, left, right.", ge=0, le=100),
    ] = 0.0
    directions: Annotated[
        int, about("Trials, with the light spaced evenly round the creature.", ge=1, le=36)
    ] = 1
    wrong_way: Annotated[bool, about("A creature that backs away in trial 1 fails.")] = False


class CellPhysics(Table):
    seconds: Annotated[float, about("Length of a trial, in s.", gt=0, le=100_000)] = 20.0
    frame: Annotated[float, about("Seconds between steps of the nerves.", ge=1e-4, le=1)] = 0.02
    time_step: Annotated[
        float, about("Length of a step, in s. A frame is a whole number.", ge=1e-5, le=1)
    ] = 0.02
    stiffness: Annotated[float, about("Spring stiffness per mass, in 1/s².", ge=0, le=1e7)] = 600.0
    damping: Annotated[float, about("Spring damping per mass, in 1/s.", ge=0, le=1e4)] = 1.5
    cell_radius: Annotated[
        float, about("Cells of this radius collide, in m; 0 is no collisions.", ge=0, le=5)
    ] = 0.0
    drag_across: Annotated[float, about("Drag across a spring, in 1/m².", ge=0, le=1e4)] = 60.0
    drag_along: Annotated[float, about("Drag along a spring, in 1/m².", ge=0, le=1e4)] = 0.1
    sheltered: Annotated[
        float, about("Share of the drag on a spring's side that faces the body.", ge=0, le=1)
    ] = 0.0
    viscous_speed: Annotated[
        float, about("Below this, drag is linear and not quadratic; in m/s.", ge=0, le=100)
    ] = 0.05
    gravity: Annotated[float, about("In m/s². Above 0 there is a ground.", ge=0, le=1000)] = 0.0
    ground_stiffness: Annotated[float, about("Per cell mass, in 1/s².", ge=0, le=1e7)] = 4000.0
    ground_damping: Annotated[float, about("Damping of the ground, in s/m.", ge=0, le=100)] = 1.0
    friction: Annotated[float, about("Coulomb's coefficient on the ground.", ge=0, le=10)] = 0.8
    creep: Annotated[float, about("Slower slips meet less friction; in m/s.", ge=1e-4, le=10)] = 0.2
    least_speed: Annotated[
        float, about("A creature slower in trial 1's first quarter fails; in m/s.", ge=0, le=100)
    ] = 0.0


class CellsSettings(Table):
    growth: Growth = field(default_factory=Growth)
    nerves: Nerves = field(default_factory=Nerves)
    brain: Brain = field(default_factory=Brain)
    muscles: Muscles = field(default_factory=Muscles)
    sensors: Sensors = field(default_factory=Sensors)
    light: CellLight = field(default_factory=CellLight)
    physics: CellPhysics = field(default_factory=CellPhysics)
    breeding: Breeding = field(default_factory=Breeding)

    def __post_init__(self) -> None:
        physics = self.physics
        count_steps(physics.seconds, physics.time_step)
        check_ranges(
            {
                "growth.distance": self.growth.distance,
                "muscles.relaxing": self.muscles.relaxing,
                "brain.frequency": self.brain.frequency,
            }
        )
        steps = physics.frame / physics.time_step
        if abs(steps - round(steps)) > 1e-6 * steps:
            raise SettingError(
                f"A frame of {physics.frame:g} s is not a whole number of steps of "
                f"{physics.time_step:g} s. Change one of them.",
                "physics.frame",
                "physics.time_step",
            )
        if 2 * physics.cell_radius > self.growth.room:
            raise SettingError(
                f"Cells of radius {physics.cell_radius:g} m would be born overlapping, as they "
                f"grow {self.growth.room:g} m apart. Use at most half of growth.room.",
                "physics.cell_radius",
                "growth.room",
            )
        if self.light.drift and self.light.directions > 1:
            raise SettingError(
                "A light either drifts or has several directions. "
                "Set light.drift to 0, or light.directions to 1.",
                "light.directions",
                "light.drift",
            )
        if self.brain.pairs and self.nerves.learning:
            raise SettingError(
                "Only synapses along springs learn, and a creature with a brain has none. "
                "Set nerves.learning or brain.pairs to 0.",
                "nerves.learning",
                "brain.pairs",
            )
